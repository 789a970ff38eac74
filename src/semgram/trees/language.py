"""The language of a tree grammar: whether a tree belongs to it, and its members in order of size.

Both algorithms rely on the fact that rules never delete an argument.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product

from semgram.data.tokens import Words
from semgram.errors import LimitError
from semgram.limits import MAX_TREE_STEPS, Budget
from semgram.terms import Kind, Term, variable
from semgram.trees.rules import Phrase, RuleSet, TreeDerivation, TreeRule, WordPattern, size, slot, subtrees, weight

_Arguments = tuple[Term | None, ...]  # None for a variable that is not matched yet
_Derived = tuple[_Arguments, TreeDerivation]
_Cell = dict[str, list[_Derived]]
_RuleUse = tuple[TreeRule, tuple[Words, ...]]  # a rule, and the words of each slot
_Match = tuple[_Arguments, tuple[TreeDerivation, ...]]
_Buckets = dict[tuple[int, int], list[Phrase]]  # stubs by their gain and their number of words, least gain first
_Copies = dict[tuple[str, int], int]  # at least how often a nonterminal copies each argument

_STEPS_REMEMBERED = 1_000_000  # after this much work the cells are dropped, to bound their memory
_ROUNDS = 3  # of estimating _Copies; each round makes the bounds tighter


class _RuleUses:
    """The rules that can yield some words, indexed by the terminal at the root of their tree, or else by None."""

    def __init__(self) -> None:
        self.heads: set[str] = set()
        self.by_root = defaultdict[Term | None, list[_RuleUse]](list)
        self.cells: dict[Term, _Cell] = {}

    def add(self, rule: TreeRule, spans: tuple[Words, ...]) -> None:
        root = rule.skeleton.tree.head
        self.heads.add(rule.head)
        self.by_root[root if root.kind < Kind.HOLE else None].append((rule, spans))


class Recogniser:
    """Decides membership, as in the paper's Proposition 6.

    For some words and a subtree, a cell records each nonterminal that yields them, and from which arguments. Those
    arguments are subtrees too. A cell depends on nothing around it and is kept for later questions, so the time
    grows with the number of distinct subtrees, however often each is repeated.
    """

    def __init__(self, grammar: RuleSet) -> None:
        self.grammar = grammar
        self._firsts, self._lasts = (_edge_words(grammar.rules, edge) for edge in (0, -1))
        self._by_first = defaultdict[str | None, list[TreeRule]](list)  # None where there are no words
        for rule in grammar.rules:
            for word in _words_at(rule, 0, self._firsts) if rule.skeleton.words else [None]:
                self._by_first[word].append(rule)
        self._uses: dict[Words, _RuleUses] = {}
        self._budget = Budget(MAX_TREE_STEPS, f"deciding membership takes more than {MAX_TREE_STEPS:,} steps")

    def derive(self, phrase: Phrase) -> TreeDerivation | None:
        """A derivation of the phrase from a start symbol, if it has one."""
        if self._budget.spent > _STEPS_REMEMBERED:
            self._uses, self._budget.spent = {}, 0
        self._budget.limit = self._budget.spent + MAX_TREE_STEPS
        words, tree = phrase
        try:
            uses = self._uses_of(words)
            if uses.heads.isdisjoint(self.grammar.starts):
                return None
            if not words and tree.size > 100:  # children first, so that a deep tree needs no deep recursion
                for subtree in subtrees(tree, uses.cells):
                    self._cell(words, subtree)
            cell = self._cell(words, tree)
        except BaseException as error:
            self._uses = {}  # some cells are half filled
            if isinstance(error, RecursionError):
                raise LimitError("the derivation nests too deeply") from None
            raise
        return next((cell[start][0][1] for start in self.grammar.starts if start in cell), None)

    def _uses_of(self, words: Words) -> _RuleUses:
        if words in self._uses:
            return self._uses[words]
        uses, units = _RuleUses(), list[TreeRule]()
        for rule in self._by_first.get(words[0] if words else None, ()):
            if not words:
                uses.add(rule, ((),) * len(rule.children))
            elif rule.skeleton.words == (0,):
                units.append(rule)
            elif words[-1] in _words_at(rule, -1, self._lasts):
                for spans in self._splits(rule, rule.skeleton.words, words):
                    uses.add(rule, tuple([spans[number] for number in range(len(spans))]))
        while ready := [rule for rule in units if rule.children[0] in uses.heads]:
            for rule in ready:
                units.remove(rule)
                uses.add(rule, (words,))
        self._uses[words] = uses
        return uses

    def _splits(self, rule: TreeRule, pattern: WordPattern, words: Words) -> Iterator[dict[int, Words]]:
        """Each way to give the slots of the pattern words that their nonterminals derive."""
        if not pattern or not words:
            if not pattern and not words:
                yield {}
            return
        first, rest = pattern[0], pattern[1:]
        if isinstance(first, str):
            if first == words[0]:
                yield from self._splits(rule, rest, words[1:])
            return
        name = rule.children[first]
        if not rest:
            ends: Iterable[int] = [len(words)]
        else:
            lasts, following = self._lasts[name], _words_at(rule, len(rule.skeleton.words) - len(rest), self._firsts)
            ends = [end for end in range(1, len(words)) if words[end] in following and words[end - 1] in lasts]
        for end in ends:
            self._budget.spend()
            if name in self._uses_of(words[:end]).heads:
                yield from ({first: words[:end], **spans} for spans in self._splits(rule, rest, words[end:]))

    def _cell(self, words: Words, tree: Term) -> _Cell:
        uses = self._uses[words]
        if tree in uses.cells:
            return uses.cells[tree]
        cell = uses.cells[tree] = {}
        seen: set[tuple[str, _Arguments]] = set()
        # A rule with no terminal at its root reads this very cell, so those repeat until nothing is new.
        repeated, count = uses.by_root[None], -1
        pending = uses.by_root.get(tree.head, []) + repeated
        while count < (count := len(seen)):
            for use in pending:
                rule = use[0]
                for arguments, children in self._match(use, rule.skeleton.tree, tree, ((None,) * rule.rank, ())):
                    if (rule.head, arguments) not in seen:
                        seen.add((rule.head, arguments))
                        cell.setdefault(rule.head, []).append((arguments, TreeDerivation(rule, children)))
            pending = repeated
        return cell

    def _match(self, use: _RuleUse, pattern: Term, tree: Term, match: _Match) -> Iterator[_Match]:
        """Each extension of the match under which part of a rule's skeleton gives the tree."""
        self._budget.spend()
        (arguments, children), head, parts = match, pattern.head, pattern.children[1:]
        if head.kind is Kind.VARIABLE:
            if arguments[index := head.reach - 1] is None:
                yield (*arguments[:index], tree, *arguments[index + 1 :]), children
            elif arguments[index] is tree:
                yield match
        elif head.kind is Kind.HOLE:
            number = len(children)
            for trees, derivation in self._cell(use[1][number], tree).get(use[0].children[number], ()):
                yield from self._match_all(use, parts, trees, (arguments, (*children, derivation)))
        elif pattern is tree:
            yield match
        elif head is tree.head and len(pattern.children) == len(tree.children):
            yield from self._match_all(use, parts, tree.children[1:], match)

    def _match_all(self, use: _RuleUse, patterns: tuple[Term, ...], trees: _Arguments, match: _Match) -> list[_Match]:
        matches = [match]
        for pattern, tree in zip(patterns, trees, strict=True):
            assert tree is not None
            if not (matches := [new for old in matches for new in self._match(use, pattern, tree, old)]):
                break
        return matches


def _words_at(rule: TreeRule, position: int, of_nonterminals: dict[str, set[str]]) -> Collection[str]:
    part = rule.skeleton.words[position]
    return (part,) if isinstance(part, str) else of_nonterminals[rule.children[part]]


def _edge_words(rules: Sequence[TreeRule], edge: int) -> dict[str, set[str]]:
    """The words with which each nonterminal's words can start (`edge` is 0) or end (-1)."""
    found, parents = defaultdict[str, set[str]](set), defaultdict[str, list[str]](list)
    pending: list[tuple[str, str]] = []
    for rule in rules:
        if rule.skeleton.words and isinstance(part := rule.skeleton.words[edge], int):
            parents[rule.children[part]].append(rule.head)
        elif rule.skeleton.words:
            pending.append((rule.head, str(part)))
    while pending:
        name, word = pending.pop()
        if word not in found[name]:
            found[name].add(word)
            pending += [(parent, word) for parent in parents[name]]
    return found


def members(grammar: RuleSet, max_size: int, max_words: int) -> Iterator[Phrase]:
    """Each member with at most `max_size` nodes and `max_words` words, once, by nodes and then by words.

    A stub adds at least its size less its rank to any tree that it helps to derive: this is its gain. Stubs are taken
    in the order of their gain, and each is combined with those before it, as in Knuth's lightest derivations.
    """
    uses = defaultdict[str, list[tuple[TreeRule, int, int]]](list)
    done = defaultdict[str, _Buckets](dict)
    agenda: list[tuple[int, int, int, str, Phrase]] = []
    seen: set[tuple[str, Phrase]] = set()
    listed: set[Phrase] = set()
    greatest = _greatest_gains(grammar, max_size)
    budget = Budget(MAX_TREE_STEPS, f"listing takes more than {MAX_TREE_STEPS:,} steps; give a smaller size")

    def offer(rule: TreeRule, stubs: Sequence[Phrase]) -> None:
        budget.spend()
        try:
            phrase = rule.skeleton.fill(stubs)
        except RecursionError:
            raise LimitError("the trees nest too deeply; give a smaller size") from None
        gain = size(phrase.tree) - rule.rank
        if (rule.head, phrase) not in seen and len(phrase.words) <= max_words and gain <= greatest[rule.head]:
            seen.add((rule.head, phrase))
            heapq.heappush(agenda, (gain, len(phrase.words), budget.spent, rule.head, phrase))

    for rule in (rule for rule in grammar.rules if rule.head in greatest):
        room = greatest[rule.head] + rule.rank - size(rule.skeleton.tree) + len(rule.children)
        for position, child in enumerate(rule.children):
            uses[child].append((rule, position, room))
        if not rule.children:
            offer(rule, ())
    while agenda:
        gain, words, _, name, phrase = heapq.heappop(agenda)
        if name in grammar.starts and phrase not in listed:
            listed.add(phrase)
            yield phrase
        done[name].setdefault((gain, words), []).append(phrase)
        for rule, position, room in uses[name]:
            choices = [done[child] for child in rule.children]
            choices[position] = {(gain, words): [phrase]}
            for buckets in _within(choices, room, max_words - len(rule.skeleton.words) + len(rule.children)):
                for stubs in product(*buckets):
                    offer(rule, stubs)


def _within(choices: Sequence[_Buckets], room: int, max_words: int) -> Iterator[tuple[list[Phrase], ...]]:
    """Each way to take one bucket for each slot, with gains of at most `room` and at most `max_words` words in all."""
    if not choices:
        yield ()
    elif all(choices):
        least = sum(next(iter(buckets))[0] for buckets in choices[1:])
        for (gain, words), bucket in choices[0].items():
            if gain + least > room:
                break
            if words <= max_words:
                yield from ((bucket, *rest) for rest in _within(choices[1:], room - gain, max_words - words))


def _greatest_gains(grammar: RuleSet, max_size: int) -> dict[str, int]:
    """The most that each nonterminal's stubs can gain in a member. One that is always copied twice may gain half."""
    rules = defaultdict[str, list[TreeRule]](list)
    for rule in grammar.rules:
        rules[rule.head].append(rule)
    copies: _Copies = {}
    for _ in range(_ROUNDS):
        copies = {
            (name, index): min(max_size + 1, *(_occurrences(rule, copies)[variable(index)] for rule in own))
            for name, own in rules.items()
            for index in range(own[0].rank)
        }
    greatest = dict.fromkeys(grammar.starts, max_size)
    pending = list(greatest)
    while pending:
        for rule in rules[name := pending.pop()]:
            room = greatest[name] - weight(rule.skeleton.tree) + len(rule.children)
            occurrences = _occurrences(rule, copies)
            for number, child in enumerate(rule.children):
                if (gain := room // occurrences[slot(number)]) > greatest.get(child, -1):
                    greatest[child] = gain
                    pending.append(child)
    return greatest


def _occurrences(rule: TreeRule, copies: _Copies) -> Counter[Term]:
    """At least how often each variable and slot of a rule stands in what the rule yields."""
    found, stack = Counter[Term](), [(rule.skeleton.tree, 1)]
    while stack:
        tree, times = stack.pop()
        found[tree.head] += times
        name = rule.children[int(tree.head.label)] if tree.head.kind is Kind.HOLE else ""
        stack += [(child, times * copies.get((name, index), 1)) for index, child in enumerate(tree.arguments)]
    return found
