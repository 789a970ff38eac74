"""Trees, stubs, and the rules of IO context-free tree grammars.

A tree is a term without binders. A stub also has the leaves x1, x2, ..., which are the term's free variables.

A rule is the paper's A -> s[B1, ..., Bn]: a skeleton s, and a nonterminal for each slot of the skeleton. For example,
`VP(x1) -> V(x1, NP)` has a slot for V and a slot for NP. Each slot is filled with one stub, and only then are variables
copied: that is the inside-out order.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from semgram.data.tokens import Words
from semgram.terms import Kind, Term, hole
from semgram.terms.term import make

WordPattern = tuple[str | int, ...]  # words, and the numbers of slots

_SHALLOW = 200  # the size of a term that is safe to recurse on


class Phrase(NamedTuple):
    """A tree or stub with its words. A plain tree has no words, so one code serves both trees and pairs."""

    words: Words
    tree: Term


def node(symbol: Term, children: Sequence[Term]) -> Term:
    return make(Kind.APPLICATION, "", (symbol, *children)) if children else symbol


@lru_cache(maxsize=1 << 16)
def substitute(stub: Term, arguments: tuple[Term, ...]) -> Term:
    """The stub with the arguments in place of x1, x2, ..."""
    if not stub.reach:
        return stub
    if not stub.children:
        return arguments[stub.reach - 1]
    return make(
        Kind.APPLICATION, "", tuple([substitute(part, arguments) if part.reach else part for part in stub.children])
    )


def subtrees(tree: Term, known: Container[Term] = ()) -> Iterator[Term]:
    """Each distinct subtree once, children first, without entering those that are `known`."""
    seen, stack = set[Term](), [(tree, False)]
    while stack:
        subtree, is_finished = stack.pop()
        if is_finished:
            yield subtree
        elif subtree not in seen and subtree not in known:
            seen.add(subtree)
            stack.append((subtree, True))
            stack.extend([(child, False) for child in subtree.children[:0:-1]])


def replaced(tree: Term, old: Term, new: Term) -> Term:
    """The tree with `new` for each occurrence of the subtree `old`."""
    results = {old: new}
    for subtree in subtrees(tree, [old]):
        results[subtree] = node(subtree.head, [results[child] for child in subtree.arguments])
    return results[tree]


@lru_cache(maxsize=1 << 16)
def size(tree: Term) -> int:
    """The number of nodes, variables included."""
    if tree.size < _SHALLOW:
        return 1 + sum([size(child) for child in tree.children[1:]])
    sizes: dict[Term, int] = {}
    for subtree in subtrees(tree):
        sizes[subtree] = 1 + sum([sizes[child] for child in subtree.children[1:]])
    return sizes[tree]


def depth(tree: Term) -> int:
    """The number of brackets around the deepest leaf."""
    depths: dict[Term, int] = {}
    for subtree in subtrees(tree):
        depths[subtree] = 1 + max([depths[child] for child in subtree.children[1:]], default=-1)
    return depths[tree]


def copies(stub: Term) -> list[int]:
    """How often each of x1, x2, ... occurs."""
    indices = [leaf.index for leaf in stub.subterms() if leaf.kind is Kind.VARIABLE] if stub.reach else []
    return [indices.count(index) for index in range(stub.reach)]


@lru_cache(maxsize=1 << 14)
def weight(stub: Term) -> int:
    """The number of nodes that are not variables."""
    return size(stub) - sum(copies(stub))


def substrings(words: Words) -> list[tuple[int, int]]:
    """The start and end of each non-empty run of the words, shortest first. Without words, the one run is empty."""
    count = len(words)
    runs = [(start, start + length) for length in range(1, count + 1) for start in range(count - length + 1)]
    return runs or [(0, 0)]


@lru_cache(maxsize=1 << 14)
def symbols(tree: Term) -> frozenset[Term]:
    """The terminals of a tree."""
    return frozenset(subtree.head for subtree in subtrees(tree) if subtree.head.kind < Kind.HOLE)


class Skeleton(NamedTuple):
    """A right side without its nonterminals. Slots are numbered from 0 in the order in which the tree is written."""

    words: WordPattern
    tree: Term

    def fill(self, stubs: Sequence[Phrase]) -> Phrase:
        if not stubs:
            return Phrase(tuple(map(str, self.words)), self.tree)
        words = [word for part in self.words for word in (stubs[part].words if isinstance(part, int) else (part,))]
        return Phrase(tuple(words), fill_slots(self.tree, tuple([stub.tree for stub in stubs])))


class TreeRule(NamedTuple):
    head: str
    skeleton: Skeleton
    children: tuple[str, ...]

    @property
    def rank(self) -> int:
        return self.skeleton.tree.reach


class RuleSet(NamedTuple):
    """A tree grammar as plain data. In a grammar of pairs, every rule has words."""

    starts: tuple[str, ...]
    rules: tuple[TreeRule, ...]
    unfinished: str = ""  # why learning stopped early, if it did

    @property
    def has_words(self) -> bool:
        return any(rule.skeleton.words for rule in self.rules)


class TreeDerivation(NamedTuple):
    """A rule, with a derivation for each of its nonterminals."""

    rule: TreeRule
    children: tuple[TreeDerivation, ...]

    def phrase(self) -> Phrase:
        """The derivation's yield."""
        return self.rule.skeleton.fill([child.phrase() for child in self.children])


@lru_cache(maxsize=64)
def slot(number: int) -> Term:
    return hole(str(number))


@lru_cache(maxsize=1 << 16)
def fill_slots(tree: Term, stubs: tuple[Term, ...]) -> Term:
    """The tree with each slot replaced by its stub, which takes the slot's children as its arguments."""
    head, children = tree.head, tuple([fill_slots(child, stubs) for child in tree.children[1:]])
    return substitute(stubs[int(head.label)], children) if head.kind is Kind.HOLE else node(head, children)


def slots_of(tree: Term) -> list[Term]:
    """The slots with their children, in the order in which they are written."""
    found = [tree] if tree.head.kind is Kind.HOLE else []
    return found + [inner for child in tree.children[1:] for inner in slots_of(child)]
