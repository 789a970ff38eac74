"""Every way in which rules that pass their tests derive some examples.

An item is some words and a subtree, with the arguments from which a stub yields them. Working upwards, the chart
cuts each subtree into a right side: terminals, variables, and slots at items that already have a nonterminal. So
every rule occurs in an example (the paper's condition 1), and only those go to the oracle (condition 2).
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple

from semgram.data.tokens import Words
from semgram.terms import Term, variable
from semgram.trees.concepts import START, Concept, Piece
from semgram.trees.oracle import OracleBudget
from semgram.trees.rules import Phrase, Skeleton, WordPattern, node, slot, substrings, subtrees, symbols, weight
from semgram.trees.stages import Cooccurrence, SearchStage

Trees = tuple[Term, ...]
RuleIdentity = tuple[tuple[Piece, ...], Skeleton, tuple[tuple[Piece, ...], ...]]

# A skeleton's tree in prefix order: None is a variable, a number is a slot of that rank, else a symbol and its rank.
_Prefix = tuple[None | int | tuple[Term, int], ...]

_JOINS_PER_STEP = 4


class CandidateRule(NamedTuple):
    """A rule whose nonterminals are concepts, and have no names yet."""

    head: Concept
    skeleton: Skeleton
    children: tuple[Concept, ...]

    @property
    def cost(self) -> int:
        """The number of terminals and slots in the tree, or of words and slots in the sentence if that is more."""
        return max(weight(self.skeleton.tree), len(self.skeleton.words))

    def identity(self) -> RuleIdentity:
        """A key for the rule that stays the same when its concepts get more tests."""
        return self.head.generators, self.skeleton, tuple([child.generators for child in self.children])


class RuleEdge(NamedTuple):
    """A use of a rule, as an edge of a hypergraph. A vertex is the number of an item with one of its nonterminals."""

    vertex: int
    rule: int
    children: tuple[int, ...]


class _StubItem:
    def __init__(self, words: Words, arguments: Trees) -> None:
        self.words, self.arguments = words, arguments
        self.vertices: dict[Concept, int] = {}


class _Cut(NamedTuple):
    """One way to write a subtree as the tree of a right side, before its variables are named."""

    prefix: _Prefix
    leaves: Trees  # what each variable stands for
    slots: tuple[_StubItem, ...]
    cost: int


class RuleChart:
    def __init__(
        self,
        concepts: Iterable[Concept],
        stage: SearchStage,
        cooccurrence: Cooccurrence,
        struck: Container[RuleIdentity],
        budget: OracleBudget,
    ) -> None:
        self.stage, self.cooccurrence, self.struck = stage, cooccurrence, struck
        self.ask, self.spend = budget.ask, budget.spend
        self.by_rank: list[list[Concept]] = [[START], *([] for _ in range(stage.r))]
        for concept in concepts:
            self.by_rank[concept.rank].append(concept)
        self.rules: list[CandidateRule] = []
        self.edges: list[RuleEdge] = []
        self.vertex_count = 0
        self._cells: dict[Phrase, dict[Trees, _StubItem]] = {}
        self._goals: dict[Phrase, int] = {}
        self._cuts: dict[Phrase, dict[int, list[_Cut]]] = defaultdict(dict)  # by the cost allowed
        self._items: dict[Phrase, list[_StubItem]] = {}
        self._heads: dict[tuple[Skeleton, tuple[Concept, ...]], list[tuple[Concept, int]]] = {}
        self._accepting: dict[Phrase, list[Concept]] = {}

    def goal(self, example: Phrase) -> int | None:
        """The vertex for the start symbol at the example, if the rules derive it."""
        spans = dict.fromkeys(example.words[start:end] for start, end in substrings(example.words))
        for subtree in subtrees(example.tree):
            for words in spans:
                if (cell := Phrase(words, subtree)) not in self._cells:
                    self._fill(cell)
        return self._goals.get(example)

    def _fill(self, cell: Phrase) -> None:
        items = self._cells[cell] = {}
        if self.cooccurrence.groups(cell.words) & ~self.cooccurrence.groups(symbols(cell.tree)):
            return
        sides: dict[tuple[_Prefix, tuple[_StubItem, ...]], list[tuple[Skeleton, Trees]]] = {}
        tried: set[tuple[_Prefix, tuple[int, ...]]] = set()
        count = -1
        while count < (count := sum(len(item.vertices) for item in items.values())):  # a slot may be at this cell
            self._cuts[cell].clear()
            self._items.pop(cell, None)
            for cut in self._cuts_of(cell, self.stage.cost + self.stage.extra):
                self.spend()
                if (cut.prefix, cut.slots) not in sides:
                    sides[cut.prefix, cut.slots] = list(self._right_sides(cell.words, cut))
                if not (found := sides[cut.prefix, cut.slots]):
                    continue
                for choice in product(*[list(item.vertices.items()) for item in cut.slots]):
                    concepts, children = zip(*choice, strict=True) if choice else ((), ())
                    if (cut.prefix, children) not in tried:
                        tried.add((cut.prefix, children))
                        for skeleton, arguments in found:
                            for head, rule in self._rules_for(skeleton, concepts):
                                self.spend()
                                self.edges.append(RuleEdge(self._vertex(cell, arguments, head), rule, children))

    def _vertex(self, cell: Phrase, arguments: Trees, concept: Concept) -> int:
        if concept is START:
            vertex = self._goals.setdefault(cell, self.vertex_count)
        else:
            if arguments not in (items := self._cells[cell]):
                items[arguments] = _StubItem(cell.words, arguments)
            vertex = items[arguments].vertices.setdefault(concept, self.vertex_count)
        self.vertex_count += vertex == self.vertex_count
        return vertex

    def _cuts_of(self, cell: Phrase, room: int) -> list[_Cut]:
        """Each way to write the cell's tree at a cost of at most `room`, with slots for some of its words."""
        known, (words, tree) = self._cuts[cell], cell
        if room not in known:
            cuts = [_Cut((None,), (tree,), (), 0)]
            if room:
                if not self.cooccurrence.groups([tree.head]) & ~self.cooccurrence.groups(words):
                    terminal = _Cut(((tree.head, len(tree.arguments)),), (), (), 1)
                    cuts += self._extended(terminal, words, tree.arguments, room)
                known[room] = cuts
                for item in self._items_within(cell) if self.stage.q else ():
                    cuts += self._extended(_Cut((len(item.arguments),), (), (item,), 1), words, item.arguments, room)
            known[room] = cuts
        return known[room]

    def _items_within(self, cell: Phrase) -> list[_StubItem]:
        if cell not in self._items:
            spans = dict.fromkeys(cell.words[start:end] for start, end in substrings(cell.words))
            self._items[cell] = [item for words in spans for item in self._cells[Phrase(words, cell.tree)].values()]
        return self._items[cell]

    def _extended(self, root: _Cut, words: Words, children: Trees, room: int) -> list[_Cut]:
        cuts, (p, q, r, _, most) = [root], self.stage[:5]
        for child in children:
            options = {cost: self._cuts_of(Phrase(words, child), room - cost) for cost in {cut.cost for cut in cuts}}
            self.spend(1 + sum([len(options[cut.cost]) for cut in cuts]) // _JOINS_PER_STEP)
            cuts = [
                _Cut(prefix + more.prefix, leaves + more.leaves, slots + more.slots, cost + more.cost)
                for prefix, leaves, slots, cost in cuts
                for more in options[cost]
                if len(slots) + len(more.slots) <= q
                and (cost + more.cost <= most or not (leaves or more.leaves))
                and len(leaves) + len(more.leaves) <= p * r
                and len({*leaves, *more.leaves}) <= r
                and (not words or _fit(words, tuple([item.words for item in slots + more.slots])))
            ]
        return cuts

    def _right_sides(self, words: Words, cut: _Cut) -> Iterator[tuple[Skeleton, Trees]]:
        """Each skeleton of the cut, with the arguments of its variables."""
        spans = tuple([item.words for item in cut.slots])
        length = len(words) - sum(map(len, spans)) + len(spans)
        if length > self.stage.cost + (0 if cut.leaves else self.stage.extra):
            return
        alike = tuple([cut.leaves.index(leaf) for leaf in cut.leaves])
        groups = self.cooccurrence.groups([part[0] for part in cut.prefix if isinstance(part, tuple)])
        for pattern in _fit(words, spans) if words else [()]:
            if self.cooccurrence.groups(pattern) != groups:
                continue
            for names, firsts in _namings(alike, self.stage.p, self.stage.r):
                arguments = tuple([cut.leaves[first] for first in firsts])
                yield Skeleton(pattern, _tree(cut.prefix, names)), arguments

    def _rules_for(self, skeleton: Skeleton, children: tuple[Concept, ...]) -> list[tuple[Concept, int]]:
        """The nonterminals whose environments accept all that the right side makes of its children's stubs."""
        self.spend()
        if (found := self._heads.get((skeleton, children))) is None:
            heads = None
            for stubs in product(*[child.stubs for child in children]):
                stub = skeleton.fill(stubs)
                if heads is None and stub not in self._accepting:
                    self._accepting[stub] = self._accept(self.by_rank[skeleton.tree.reach], stub)
                if not (heads := self._accepting[stub] if heads is None else self._accept(heads, stub)):
                    break
            found = self._heads[skeleton, children] = []
            for head in heads or ():
                if (rule := CandidateRule(head, skeleton, children)).identity() not in self.struck:
                    found.append((head, len(self.rules)))
                    self.rules.append(rule)
        return found

    def _accept(self, concepts: Sequence[Concept], stub: Phrase) -> list[Concept]:
        return [concept for concept in concepts if all(self.ask(test.plug(stub)) for test in concept.environments)]


@lru_cache(maxsize=1 << 16)
def _fit(words: Words, spans: tuple[Words, ...]) -> list[WordPattern]:
    """Each way to write the words with the number of each span in place of that span."""
    patterns: list[WordPattern] = [words]
    for number, span in enumerate(spans):
        patterns = [
            (*pattern[:start], number, *pattern[start + len(span) :])
            for pattern in patterns
            for start in range(len(pattern))
            if pattern[start : start + len(span)] == span
        ]
    return patterns


@lru_cache(maxsize=1 << 12)
def _namings(alike: tuple[int, ...], copies: int, most: int) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Each way to give leaves variables, and a leaf of each variable. Only leaves that are `alike` may share one."""
    groupings: list[tuple[int, ...]] = [()]  # each leaf has the position of the first in its group
    for position, kind in enumerate(alike):
        groupings = [
            (*grouping, first)
            for grouping in groupings
            for first in (*dict.fromkeys(grouping), position)
            if alike[first] == kind and grouping.count(first) < copies and len({*grouping, first}) <= most
        ]
    return [
        (tuple(map(firsts.index, grouping)), firsts)
        for grouping in groupings
        for firsts in permutations(dict.fromkeys(grouping))
    ]


@lru_cache(maxsize=1 << 16)
def _tree(prefix: _Prefix, names: tuple[int, ...]) -> Term:
    parts, variables, slots = iter(prefix), iter(names), iter(range(len(prefix)))

    def build() -> Term:
        if (part := next(parts)) is None:
            return variable(next(variables))
        head, rank = (slot(next(slots)), part) if isinstance(part, int) else part
        return node(head, [build() for _ in range(rank)])

    return build()
