"""Unicode can encode one text in several ways: `é` is one character, or `e` and an accent.

A symbol keeps the encoding that the user gave it, since the user's own tools compare bytes.
"""

import unicodedata
from collections.abc import Iterable

from semgram.terms.reduction import fill
from semgram.terms.term import Term, make


def composed(text: str) -> str:
    """The one form that all encodings of a text share. It is for comparing, never for output."""
    return unicodedata.normalize("NFC", text)


def is_equivalent(term: Term, other: Term) -> bool:
    """Whether the terms differ at most in how their symbols are encoded."""
    return term is other or (term.size == other.size and _composed(term) is _composed(other))


class Encodings:
    """The known symbols, each found by any of its encodings."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._known = dict.fromkeys(symbol for term in terms for symbol in term.symbols())
        self._first = {_composed_symbol(symbol): symbol for symbol in reversed(self._known)}

    def recoded(self, term: Term) -> Term:
        """The term with known symbols in place of those that are only encoded otherwise."""
        new = [symbol for symbol in term.symbols() if symbol not in self._known]
        return _replaced(term, {symbol: self._first.get(_composed_symbol(symbol), symbol) for symbol in new})

    def add(self, term: Term) -> Term:
        """The term with each symbol as it was first encoded, here or before."""
        symbols = term.symbols()
        return _replaced(term, {symbol: self._first.setdefault(_composed_symbol(symbol), symbol) for symbol in symbols})


def _composed(term: Term) -> Term:
    return _replaced(term, {symbol: _composed_symbol(symbol) for symbol in term.symbols()})


def _composed_symbol(symbol: Term) -> Term:
    return symbol if symbol.label.isascii() else make(symbol.kind, composed(symbol.label))


def _replaced(term: Term, symbols: dict[Term, Term]) -> Term:
    return fill(term, symbols) if any(old is not new for old, new in symbols.items()) else term
