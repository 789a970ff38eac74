"""Names: phrases whose meanings are given, and which stand in for each other within a family."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from semgram.grammar.lexicon import Lexicon, Name
from semgram.grammar.spelling import type_of
from semgram.terms import Term


class Named(Protocol):
    @property
    def sentence(self) -> str: ...
    @property
    def term(self) -> Term: ...
    @property
    def label(self) -> str: ...


def name_of(row: Named) -> Name:
    """A name's family is its class if it was given one, or else its type or its head."""
    term = row.term
    return Name(row.sentence, row.label or type_of(term) or (term.head.label if term.arguments else "name"), term)


def add_names(lexicon: Lexicon, rows: Iterable[Named]) -> Lexicon:
    """The lexicon with more names."""
    return replace(lexicon, names=[*lexicon.names, *map(name_of, rows)])
