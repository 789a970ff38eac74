"""The rules of IO context-free tree grammars, and their derivations.

A rule is the paper's A -> s[B1, ..., Bn]: a skeleton s, and a nonterminal for each of its slots. Each slot stands
once in the skeleton. It is filled with one stub, and only then do variables copy: that is the inside-out order.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from semgram.terms import Kind, Term, hole
from semgram.trees.tree import Phrase, node, substitute

Pattern = tuple[str | int, ...]  # words, and the numbers of slots


class Skeleton(NamedTuple):
    """A right side without its nonterminals. Slots are numbered from 0 in the order in which the tree is written."""

    words: Pattern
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
    """All that a tree grammar is. In a grammar of pairs, every rule has words."""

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
