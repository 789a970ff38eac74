"""A number is read whole or not at all: it must not lose its sign, nor be a piece of a longer one."""

from collections.abc import Iterator, Sequence

import regex

from semgram.data.tokens import Token
from semgram.grammar.evidence import bigram
from semgram.grammar.lexicon import NUMBER, TEXT
from semgram.parsing.account import SKIPPED, Objection, Segment
from semgram.parsing.vocabulary import Vocabulary

_has_dash = regex.compile(r"\p{Dash}").search


def number_objections(
    text: str, tokens: Sequence[Token], segments: list[Segment], vocabulary: Vocabulary
) -> Iterator[Objection]:
    for at, segment in enumerate(segments):
        if segment.source != NUMBER:
            continue
        first, last, before = tokens[segment.start], tokens[segment.end - 1], segments[at - 1] if at else None
        typed, gap = text[first.start : last.end], text[tokens[segment.start - 1].end if at else 0 : first.start]
        # Only a hyphen between two things that are both read, as in 3-5, is plainly no sign.
        if _has_dash(gap) and not (len(gap) == 1 and before and before.source != SKIPPED):
            yield Objection(f"the dash before {typed!r} may be its sign")
        if before and before.source == TEXT and _is_numeric(word := tokens[segment.start - 1].word, vocabulary):
            yield Objection(f"{word!r} and {typed!r} may be one number")
        if at + 1 < len(segments) and _continues(segments[at:], last, tokens[segment.end], vocabulary):
            yield Objection(f"{typed!r} and {tokens[segment.end].word!r} may be one number")


def _continues(segments: list[Segment], last: Token, following: Token, vocabulary: Vocabulary) -> bool:
    """Whether the word after a number may belong to it, as in `2 1/2`, `5k` or `two and a half lemons`."""
    number, after, evidence = segments[0], segments[1], vocabulary.lexicon.evidence
    if after.source == TEXT and _is_numeric(following.word, vocabulary):
        return True
    if not evidence or after.source not in (SKIPPED, TEXT):
        return False
    if after.source == SKIPPED and bigram(number.token, after.token) in evidence.all_bigrams:
        return False
    read_next = next((each.source for each in segments[1:] if each.source != SKIPPED), None)
    is_linking = read_next == TEXT and (idleness := evidence.idle.get(following.word)) is not None and idleness.free
    return is_linking or (after.source == SKIPPED and following.start == last.end)


def _is_numeric(word: str, vocabulary: Vocabulary) -> bool:
    return word[0].isnumeric() or bool(vocabulary.numbers((word,)))
