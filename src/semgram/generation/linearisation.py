"""From a derivation to sentences: a phrase for each entry, and the empty words, spaces and marks between them."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from semgram.generation.index import LexicalItem
from semgram.generation.language_model import END, Joins, LanguageModel, Phrasing, TaggedWord

_ENDING = Phrasing(0.0, "", END, 0.0)


class Wording(NamedTuple):
    score: float
    text: str
    last: TaggedWord


def wordings(
    items: Sequence[LexicalItem],
    model: LanguageModel,
    width: int,
    breadth: int,
    joins: Callable[[TaggedWord, TaggedWord], Joins],
) -> list[Wording]:
    """The best sentences that a beam of this `width` finds, trying `breadth` phrases for each item."""
    start, *spoken = items
    beam = [Wording(0.0, "", TaggedWord(start.tag))]
    for item in (*spoken, None):
        options = [
            (score + phrasing.weight + join, text, token, phrasing.text)
            for phrasing in (model.phrasings(item)[:breadth] if item else [_ENDING])
            for score, text, last in beam
            for join, token in joins(last, phrasing.token)[:width]
        ]
        may_capitalise = model.has_capitals and not (item and item.is_copied)
        beam = [
            Wording(score, _extended(text, token.gap, phrase, may_capitalise), token)
            for score, text, token, phrase in nlargest(width, options, key=itemgetter(0))
        ]
    return beam


def _extended(text: str, gap: str, phrase: str, may_capitalise: bool) -> str:
    before = (text + gap).lstrip()
    return before + phrase if before or not may_capitalise else phrase[:1].upper() + phrase[1:]
