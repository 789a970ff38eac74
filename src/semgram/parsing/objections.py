"""The rules that every answer keeps by default: it guesses nothing, reads values whole, and accounts for each word.

No threshold on a score could stand in for them. Held-out pairs have no stray "don't", so to any model that is fitted to
pairs, "don't unlock the door" looks as safe as "please unlock the door".
"""

from collections.abc import Iterator, Sequence

import regex

from semgram.data.tokens import Token
from semgram.grammar.evidence import EDGE, Evidence, Idleness, bigram
from semgram.grammar.lexicon import NUMBER, TEXT, WORD, Lexicon
from semgram.grammar.spelling import STEM_LENGTH
from semgram.parsing.account import SKIPPED, Account, Objection, Segment
from semgram.parsing.vocabulary import Vocabulary

_SHORTEST_SAFE_SLIP = 6  # a shorter word is too often one letter from a word that matters
_has_dash = regex.compile(r"\p{Dash}").search


def objections_to(account: Account, lexicon: Lexicon) -> list[Objection]:
    found, evidence = list(account.objections), lexicon.evidence
    sources = {at: segment.source for segment in account.segments for at in range(segment.start, segment.end)}
    for position, taken_for in account.guesses():
        typed, source = account.typed[position], sources[position]
        # A hand-written `open` line for unknown words is no guess of ours.
        if not (_is_harmless_slip(typed, taken_for, lexicon) if source == SKIPPED else source == WORD and not evidence):
            found.append(Objection(f"{typed!r} may stand for {taken_for!r}, but that is a guess", position))
    if not evidence:
        return found
    symbols = {symbol.label for symbol in account.term.symbols()} | {segment.token for segment in account.segments}
    for place in account.in_context():
        segment = place[1]
        reason = _why_not_idle(place, lexicon, evidence) if segment.source == SKIPPED else ""
        if reason := reason or _broken_tie(segment, symbols, evidence):
            found.append(Objection(f"{account.typed[segment.start]!r} {reason}", segment.start))
    if all(segment.source in (TEXT, SKIPPED) for segment in account.segments):
        stems = {segment.token[:STEM_LENGTH] for segment in account.segments if segment.source == SKIPPED}
        for function in account.functions():
            if (
                (usual := evidence.expected.get(function))
                and stems.isdisjoint(usual)
                and not _is_asked_for(account, evidence)
            ):
                found.append(Objection(f"no word asks for {function or 'this'}"))
    if _off_topic(account.typed, evidence) > 0:
        found.append(Objection("the sentence is like those that the grammar was told to refuse"))
    return found


def _is_asked_for(account: Account, evidence: Evidence) -> bool:
    """Whether a skipped word keeps to the reading's function, or the sentence starts with a value as some pairs do."""
    idle = [evidence.idle.get(segment.token) for segment in account.segments if segment.source == SKIPPED]
    first = account.segments[0]
    is_bare = first.source == TEXT and evidence.has_bigram(EDGE, first.token, first.functions)
    return is_bare or not all(idleness and idleness.free for idleness in idle)


def topic_clues(words: Sequence[str]) -> list[str]:
    """The words and bigrams by which sentences to refuse are known. The empty one stands for the bias."""
    return list(dict.fromkeys(["", *words, *map(" ".join, zip([EDGE, *words], [*words, EDGE], strict=True))]))


def _off_topic(words: Sequence[str], evidence: Evidence) -> float:
    weights = evidence.off_topic.get("1")
    return sum([weights.get(clue, 0.0) for clue in topic_clues(words)]) if weights else 0.0


def _is_harmless_slip(typed: str, word: str, lexicon: Lexicon) -> bool:
    idleness = lexicon.evidence.idle.get(word) if lexicon.evidence else None
    is_slip = len(word) >= _SHORTEST_SAFE_SLIP or sorted(word) == sorted(typed)
    return is_slip and (idleness is None or idleness.free)


def _why_not_idle(place: tuple[str, Segment, str], lexicon: Lexicon, evidence: Evidence) -> str:
    word, functions = place[1].token, place[1].functions
    idleness = evidence.idle.get(word)
    if idleness is None and word in lexicon.skips:
        return ""
    if not idleness or not (idleness.functions or idleness.free):
        return "would be left out"
    known = [each for each in functions if each in idleness.functions or each not in evidence.bigrams]
    if not (known or idleness.free):
        if not idleness.decisive and evidence.shared_bigrams >= {bigram(place[0], word), bigram(word, place[2])}:
            return ""
        return f"would be left out, and training never shows it idle with {' or '.join(functions)}"
    is_placed = _is_in_place(idleness, place, functions if idleness.free else tuple(known), evidence)
    return "" if is_placed else "would be left out, and training never shows it idle in such a place"


def _broken_tie(segment: Segment, symbols: set[str], evidence: Evidence) -> str:
    word = segment.token
    for key in (word, *[bigram(function, word) for function in segment.functions]) if word in evidence.idle else ():
        implied = evidence.tied.get(key) or (segment.source == SKIPPED and evidence.implied.get(key))
        if implied and symbols.isdisjoint(implied):
            return f"always comes with {' or '.join(implied)}, which the best reading lacks"
    return ""


def _is_in_place(
    idleness: Idleness, place: tuple[str, Segment, str], functions: tuple[str, ...], evidence: Evidence
) -> bool:
    before, (word, *_), after = place
    if idleness.free and (before != EDGE or idleness.opens):
        return True
    left, right = evidence.has_bigram(before, word, functions), evidence.has_bigram(word, after, functions)
    if idleness.decisive:
        return left and right
    # A word that only ever led to one other is half of a phrase, and no more belongs at the start than elsewhere.
    return right or (left and (before != EDGE or idleness.free or word in evidence.varied))


def value_objections(
    text: str, tokens: Sequence[Token], segments: list[Segment], vocabulary: Vocabulary
) -> Iterator[Objection]:
    """A number must not be a piece of a longer one, nor lose its sign."""
    for at, segment in enumerate(segments):
        if segment.source != NUMBER:
            continue
        first, last, before = tokens[segment.start], tokens[segment.end - 1], segments[at - 1] if at else None
        typed, gap = text[first.start : last.end], text[tokens[segment.start - 1].end if at else 0 : first.start]
        if _has_dash(gap) and not (len(gap) == 1 and before and before.source != SKIPPED):
            yield Objection(f"the dash before {typed!r} may be its sign")
        for side, position in ((at - 1, segment.start - 1), (at + 1, segment.end)):
            if 0 <= side < len(segments) and segments[side].source == TEXT:
                word = tokens[position].word
                if word[0].isnumeric() or vocabulary.numbers((word,)):
                    yield Objection(f"{typed!r} and {word!r} may be one number")
        following, evidence = segments[at + 1 : at + 2], vocabulary.lexicon.evidence
        has_suffix = following and following[0].source == SKIPPED and tokens[segment.end].start == last.end
        if evidence and has_suffix and bigram(segment.token, following[0].token) not in evidence.all_bigrams:
            yield Objection(f"{text[first.start : tokens[segment.end].end]!r} is not the number {typed}")
