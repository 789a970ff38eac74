"""Senses, the (category, meaning) pairs that the learner gives words, and how simple each one is."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from semgram.grammar.categories import Category
from semgram.terms import Kind, Term
from semgram.terms.encodings import composed
from semgram.terms.parts import symbols_in

_HIGHER_ORDER_COST, _EMPTY_COST = 3, 4


class Sense(NamedTuple):
    category: Category
    term: Term


Leaves = tuple[tuple[Sense, ...], ...]  # of each word of a sentence


class Pair(NamedTuple):
    words: tuple[str, ...]
    term: Term


def simplest_first(pair: Pair) -> tuple[int, tuple[str, ...], int]:
    return len(pair.words), pair.words, pair.term.digest


@lru_cache(maxsize=1 << 15)
def traces(term: Term) -> frozenset[Hashable]:
    """What a term leaves in any meaning built from it: its symbols and operators, and which stands under which."""
    if not term.children:
        return frozenset() if term.kind in (Kind.HOLE, Kind.VARIABLE) else frozenset([term])
    found: set[Hashable] = set().union(*map(traces, term.children))
    if term.kind in (Kind.BAG, Kind.SEQUENCE):
        found.add(term.label)
        found.update((term.label, child.head) for child in term.children if _is_fixed(child.head))
    elif _is_fixed(term.head):
        for position, child in enumerate(term.arguments):
            found.add((term.head, position))
            if _is_fixed(child.head):
                found.add((term.head, position, child.head))
    return frozenset(found)


def _is_fixed(term: Term) -> bool:
    return term.is_symbol and term.kind is not Kind.HOLE


@lru_cache(maxsize=1 << 14)
def is_first_order(term: Term) -> bool:
    """Whether a meaning says something of its own, and applies none of its variables."""
    return bool(traces(term)) and not applies_variables(term)


def applies_variables(term: Term) -> bool:
    return any(part.arguments and part.head.kind is Kind.VARIABLE for part in term.subterms())


@lru_cache(maxsize=1 << 14)
def cost(term: Term) -> int:
    """The measure by which the learner prefers the simplest meanings."""
    return term.size + _HIGHER_ORDER_COST * (not is_first_order(term)) + _EMPTY_COST * (not traces(term))


def spells(word: str, term: Term) -> bool:
    """Whether the word starts like one of the term's symbols."""
    return any(composed(symbol.label)[:3].casefold() == word[:3] for symbol in symbols_in(term))
