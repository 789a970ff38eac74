"""Names: phrases whose meanings are given, and which stand in for each other within a family."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from semgram.grammar.lexicon import FILLER, WORD, Lexicon, Name
from semgram.grammar.openings import filler_of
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
    """The lexicon with more names. One of a class that it does not know joins the families of meanings like its own."""
    framed, alike = {frame.family for frame in lexicon.frames}, defaultdict[object, dict[str, None]](dict)
    plain = {frame.family for frame in lexicon.frames if frame.term is FILLER}
    for _, family, filler, _ in lexicon.names:
        alike[_kind(filler)][family] = None
    for filler, family in lexicon.families.items():
        alike[_kind(filler)] |= {family: None} if family in plain and type_of(filler) else {}
    for opening in lexicon.openings:
        if opening.accepts != WORD or opening.family in plain:
            alike[_kind(filler_of(opening, "1" + opening.style.ending))][opening.family] = None
    names = [
        name._replace(family=family)
        for name in map(name_of, rows)
        for family in ([] if name.family in framed else alike[_kind(name.filler)]) or [name.family]
    ]
    return replace(lexicon, names=[*lexicon.names, *names])


def _kind(filler: Term) -> object:
    return filler.head if filler.arguments else (filler.kind, type_of(filler))
