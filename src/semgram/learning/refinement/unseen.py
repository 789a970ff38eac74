"""Frames for words that no pair has: listed names of a class that was never used, and guesses at unknown words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from semgram.grammar.lexicon import FILLER, Frame, Lexicon, OpenClass
from semgram.grammar.open_classes import word_style
from semgram.grammar.unification import basics_in
from semgram.terms import fill
from semgram.terms.parts import symbols_in


def with_unused_names(lexicon: Lexicon) -> Lexicon:
    """Such a class goes where the words for its members go, or else where most constants do."""
    wanted = {name for some in (lexicon.entries, lexicon.starts) for each in some for name in basics_in(each.category)}
    frames = [frame for frame in lexicon.frames if not wanted.isdisjoint(basics_in(frame.category))]
    constants = [entry for entry in lexicon.entries if not entry.term.children]
    commonest = [category for category, _ in Counter(entry.category for entry in constants).most_common(1)]
    for family in sorted({name.family for name in lexicon.names} - {frame.family for frame in frames}):
        members = {name.filler for name in lexicon.names if name.family == family}
        categories = dict.fromkeys(entry.category for entry in constants if entry.term in members) or commonest
        frames += [Frame(family, category, FILLER) for category in categories]
    return replace(lexicon, frames=frames)


def with_guesses(lexicon: Lexicon, classes: Iterable[OpenClass]) -> Lexicon:
    """An unknown word may be any entry of a word that spells its symbol in the same way.

    Unknown names have a family of their own, which names that are given later join.
    """
    for given, is_name in product(classes, (True, False)):
        each = given._replace(family=f"{given.family}-name") if is_name else given
        frames = {
            Frame(each.family, entry.category, fill(entry.term, {symbol: FILLER})): None
            for entry in lexicon.entries
            for symbol in symbols_in(entry.term)
            if (symbol is entry.term) == is_name and word_style(entry.phrase.casefold(), symbol) == each.style
        }
        if frames:
            lexicon = replace(lexicon, frames=[*lexicon.frames, *frames], open_classes=[*lexicon.open_classes, each])
    return lexicon
