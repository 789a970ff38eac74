"""From a derivation to sentences: a phrase for each entry, and the empty words, spaces and marks between them."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from semgram.generation.index import Choice
from semgram.generation.language_model import END, Fluency, Joins, Phrasing, Token

_ENDING = Phrasing(0.0, "", END, 0.0)


class Wording(NamedTuple):
    score: float
    text: str
    last: Token


def wordings(
    choices: Sequence[Choice], fluency: Fluency, width: int, breadth: int, joins: Callable[[Token, Token], Joins]
) -> list[Wording]:
    """The best sentences that a beam of this `width` finds, trying `breadth` phrases for each choice."""
    start, *spoken = choices
    beam = [Wording(0.0, "", Token(start.tag))]
    for choice in (*spoken, None):
        options = [
            (score + phrasing.weight + join, text, token, phrasing.text)
            for phrasing in (fluency.phrasings(choice)[:breadth] if choice else [_ENDING])
            for score, text, last in beam
            for join, token in joins(last, phrasing.token)[:width]
        ]
        may_capitalise = fluency.has_capitals and not (choice and choice.is_copied)
        beam = [
            Wording(score, _extended(text, token.gap, phrase, may_capitalise), token)
            for score, text, token, phrase in nlargest(width, options, key=itemgetter(0))
        ]
    return beam


def _extended(text: str, gap: str, phrase: str, may_capitalise: bool) -> str:
    before = (text + gap).lstrip()
    return before + phrase if before or not may_capitalise else phrase[:1].upper() + phrase[1:]
