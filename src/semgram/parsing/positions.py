"""Where in the sentence each constant of a meaning comes from, for notations that write that."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import TYPE_CHECKING

from semgram.data.tokens import Token
from semgram.notations.base import placed
from semgram.terms import Kind, Term, apply, fill

if TYPE_CHECKING:
    from semgram.parsing.readings import Tree  # which loads numba


def placed_meaning(tree: "Tree", text: str, tokens: Sequence[Token]) -> Term:
    """The derivation's meaning with each constant `placed` at its word, counting words between spaces from 0."""
    if tree.function and tree.argument:
        return apply(placed_meaning(tree.function, text, tokens), placed_meaning(tree.argument, text, tokens))
    assert tree.leaf
    return placed_entry(tree.leaf.term, text, tokens[tree.leaf.start : tree.leaf.end])


def placed_entry(term: Term, text: str, words: Sequence[Token]) -> Term:
    return _placed_entry(term, tuple([(word.word, len(text[: word.end].split()) - 1) for word in words]))


@lru_cache(maxsize=1 << 14)
def _placed_entry(term: Term, words: tuple[tuple[str, int], ...]) -> Term:
    """Of a phrase's words, a constant takes the one that is spelled most like it. A rule has no words."""

    def position(name: str) -> int:
        return max((len(commonprefix([word, name.casefold()])), at) for word, at in words)[1]

    constants = [symbol for symbol in term.symbols() if symbol.kind is Kind.CONSTANT and words]
    return fill(term, {symbol: placed(symbol, position(symbol.label)) for symbol in constants})
