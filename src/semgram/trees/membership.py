"""Membership (the paper's Proposition 6).

For some words and a subtree, a cell records each nonterminal that yields them, and from which arguments. Rules
delete nothing, so arguments are subtrees too. A cell depends on nothing around it, and is kept for later questions:
a shared graph takes time by its distinct subtrees, however many nodes it stands for.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from semgram.errors import LimitError
from semgram.limits import MAX_TREE_STEPS
from semgram.terms import Kind, Term
from semgram.trees.rules import Pattern, RuleSet, TreeDerivation, TreeRule
from semgram.trees.tree import Phrase, Words, subtrees

_Arguments = tuple[Term | None, ...]  # None for a variable that is not matched yet
_Record = tuple[_Arguments, TreeDerivation]
_Cell = dict[str, list[_Record]]
_Use = tuple[TreeRule, tuple[Words, ...]]  # a rule, and the words of each slot
_Match = tuple[_Arguments, tuple[TreeDerivation, ...]]

_STEPS_REMEMBERED = 1_000_000


class _Uses:
    """The rules that give some words, by the terminal at the root of their trees; None for any other root."""

    def __init__(self) -> None:
        self.heads: set[str] = set()
        self.by_root = defaultdict[Term | None, list[_Use]](list)
        self.cells: dict[Term, _Cell] = {}

    def add(self, rule: TreeRule, spans: tuple[Words, ...]) -> None:
        root = rule.skeleton.tree.head
        self.heads.add(rule.head)
        self.by_root[root if root.kind < Kind.HOLE else None].append((rule, spans))


class Recogniser:
    def __init__(self, grammar: RuleSet) -> None:
        self.grammar = grammar
        self._firsts, self._lasts = (_edge_words(grammar.rules, edge) for edge in (0, -1))
        self._by_first = defaultdict[str | None, list[TreeRule]](list)  # None where there are no words
        for rule in grammar.rules:
            for word in _words_at(rule, 0, self._firsts) if rule.skeleton.words else [None]:
                self._by_first[word].append(rule)
        self._uses: dict[Words, _Uses] = {}
        self._steps = self._last_step = 0

    def derive(self, phrase: Phrase) -> TreeDerivation | None:
        """A derivation of the phrase from a start symbol, if it has one."""
        if self._steps > _STEPS_REMEMBERED:
            self._uses, self._steps = {}, 0
        self._last_step = self._steps + MAX_TREE_STEPS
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

    def _step(self) -> None:
        self._steps += 1
        if self._steps > self._last_step:
            raise LimitError(f"deciding membership takes more than {MAX_TREE_STEPS:,} steps")

    def _uses_of(self, words: Words) -> _Uses:
        if words in self._uses:
            return self._uses[words]
        uses, units = _Uses(), list[TreeRule]()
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

    def _splits(self, rule: TreeRule, pattern: Pattern, words: Words) -> Iterator[dict[int, Words]]:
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
            self._step()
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

    def _match(self, use: _Use, pattern: Term, tree: Term, match: _Match) -> Iterator[_Match]:
        """Each extension of the match under which part of a rule's skeleton gives the tree."""
        self._step()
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

    def _match_all(self, use: _Use, patterns: tuple[Term, ...], trees: _Arguments, match: _Match) -> list[_Match]:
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
