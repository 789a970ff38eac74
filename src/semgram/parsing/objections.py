"""The rules that every answer keeps by default: it guesses nothing, and accounts for each word.

No threshold on a score could stand in for them. Held-out pairs have no stray "don't", so to any model that is fitted to
pairs, "don't unlock the door" looks as safe as "please unlock the door".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import regex

from semgram.data.tokens import Token
from semgram.grammar.fitted import EDGE, Evidence, bigram
from semgram.grammar.lexicon import NUMBER, TEXT, WORD, Idleness, Lexicon
from semgram.parsing.account import SKIPPED, Account, Objection, Segment
from semgram.parsing.lookup import VAGUE
from semgram.parsing.vocabulary import Vocabulary

Context = tuple[str, Segment, str]  # a segment between the tokens before and after it

_SHORTEST_SAFE_TYPO = 5  # a shorter word is too often one letter from a word that matters


def objections_to(account: Account, lexicon: Lexicon) -> list[Objection]:
    found, evidence, idle = list(account.objections), lexicon.fitted.evidence, lexicon.checks.idle
    sources = {at: segment.source for segment in account.segments for at in range(segment.start, segment.end)}
    for position, taken_for in account.guesses():
        typed, source = account.typed[position], sources[position]
        if source == VAGUE:
            found.append(Objection(f"{typed!r} has no entry that fits", position))
        # A hand-written `open` line for unknown words is no guess of ours.
        elif not (
            _is_harmless_typo(account, position, lexicon) if source == SKIPPED else source == WORD and not evidence
        ):
            found.append(Objection(f"{typed!r} may stand for {taken_for!r}, but that is a guess", position))
    if not evidence:
        return found
    for place in account.in_context():
        segment = place[1]
        reason = _why_not_idle(place, lexicon, evidence) if segment.source == SKIPPED else ""
        if reason := reason or _broken_tie(place, account, idle, evidence):
            found.append(Objection(f"{account.typed[segment.start]!r} {reason}", segment.start))
    unasked = account.functions() if _only_copies(account, idle, evidence) else _unopened(account, lexicon, evidence)
    found += [Objection(f"no word asks for {function or 'this'}") for function in unasked]
    if _off_topic(account.typed, evidence) > 0:
        found.append(Objection("the sentence is like those that the grammar was told to refuse"))
    return found


def _only_copies(account: Account, idle: dict[str, Idleness], evidence: Evidence) -> bool:
    """Whether the reading only copies text, with nothing before it that training has there."""
    if not evidence.bigrams or any(segment.source not in (TEXT, SKIPPED) for segment in account.segments):
        return False
    if any(each.source == SKIPPED and each.token not in idle for each in account.segments):
        return False  # the word is unknown, which is objection enough, or the user has let it be skipped
    leading = takewhile(lambda place: place[0] == EDGE or place[0] in idle, account.in_context())
    return not any(evidence.has_bigram(before, segment.token, segment.functions) for before, segment, _ in leading)


def _unopened(account: Account, lexicon: Lexicon, evidence: Evidence) -> list[str]:
    """In a list of calls, those with no word that ever started such a call. Conditions are misread as calls so."""
    functions, unopened = account.functions(), []
    for function in functions if len(functions) > 1 and lexicon.checks.shapes.records else ():
        tokens = [segment.token for segment in account.segments if function in segment.functions]
        is_known = function in evidence.bigrams and evidence.tokens.issuperset(tokens)
        if is_known and not any(evidence.has_bigram(EDGE, token, (function,)) for token in tokens):
            unopened.append(function)
    return unopened


def topic_clues(words: Sequence[str]) -> list[str]:
    """The words and bigrams by which sentences to refuse are known. The empty one stands for the bias."""
    return list(dict.fromkeys(["", *words, *map(" ".join, zip([EDGE, *words], [*words, EDGE], strict=True))]))


def _off_topic(words: Sequence[str], evidence: Evidence) -> float:
    weights = evidence.off_topic.get("1")
    return sum([weights.get(clue, 0.0) for clue in topic_clues(words)]) if weights else 0.0


def _is_harmless_typo(account: Account, position: int, lexicon: Lexicon) -> bool:
    """Whether a skipped word was respelled as one that is idle anywhere, and little else could have been meant."""
    typed, word, evidence = account.typed[position], account.words[position], lexicon.fitted.evidence
    if not evidence or ((idleness := lexicon.checks.idle.get(word)) is not None and not idleness.free):
        return False
    before, _, after = next(place for place in account.in_context() if place[1].start == position)
    is_expected = evidence.all_bigrams >= {bigram(before, word), bigram(word, after)} and EDGE not in (before, after)
    return is_expected or max(len(word), len(typed)) >= _SHORTEST_SAFE_TYPO or sorted(word) == sorted(typed)


def _why_not_idle(place: Context, lexicon: Lexicon, evidence: Evidence) -> str:
    word, functions = place[1].token, place[1].functions
    idle = lexicon.checks.idle
    idleness = idle.get(word)
    if idleness is None and word in lexicon.skips:
        return ""
    if not idleness or not (idleness.functions or idleness.free):
        return "would be left out"
    known = tuple([each for each in functions if each in idleness.functions or each not in evidence.bigrams])
    is_likely = (idleness.free or idleness.shared) and not set(functions).issubset(idleness.barred)
    if not (known or is_likely):
        return f"would be left out, and training never shows it idle with {' or '.join(functions)}"
    if idleness.free or known:
        is_placed = _is_in_place(place, known or functions, idle, evidence)
    else:
        pairs = [(place[0], word), (word, place[2])]
        is_placed = any(bigram(*pair) in evidence.all_bigrams for pair in pairs if EDGE not in pair)
    return "" if is_placed else "would be left out, and training never shows it idle in such a place"


def _broken_tie(place: Context, account: Account, idle: dict[str, Idleness], evidence: Evidence) -> str:
    word, _, _, source, functions, _ = place[1]
    for key in (word, *[bigram(function, word) for function in functions]) if word in idle else ():
        tied = evidence.tied.get(key)
        if not (implied := tied or (source == SKIPPED and evidence.implied.get(key))):
            continue
        symbols = Counter(
            [*[each.label for each in account.term.symbols()], *[each.token for each in account.segments]]
        )
        if symbols.keys().isdisjoint(implied):
            return f"always comes with {' or '.join(implied)}, which the best reading lacks"
        if tied and idle[word].decisive:
            # No entry of the word says what it does, so it is as good as skipped.
            if not _is_in_place(place, functions, idle, evidence):
                return "changes meanings, and training never shows it in such a place"
            sure = [each for each in account.segments if idle.get(each.token) == Idleness()]
            if all(0 < symbols[symbol] <= sum(symbol in each.symbols for each in sure) for symbol in tied):
                return f"stands for {' or '.join(tied)}, but so does another word"
    return ""


def _is_in_place(place: Context, functions: tuple[str, ...], idle: dict[str, Idleness], evidence: Evidence) -> bool:
    before, (word, *_), after = place
    idleness = idle[word]
    if idleness.free and (before != EDGE or idleness.opens):
        return True
    left, right = evidence.has_bigram(before, word, functions), evidence.has_bigram(word, after, functions)
    if idleness.decisive:
        opener = idle.get(before, Idleness()).opens and evidence.has_bigram(EDGE, word, functions)
        return (left or opener) and right
    # A word that only ever led to one other is half of a phrase, and no more belongs at the start than elsewhere.
    return right or (left and (before != EDGE or idleness.free or word in evidence.varied))


_has_dash = regex.compile(r"\p{Dash}").search


def number_objections(
    text: str, tokens: Sequence[Token], segments: list[Segment], vocabulary: Vocabulary
) -> Iterator[Objection]:
    """A number is read whole or not at all: it must not lose its sign, nor be a piece of a longer one."""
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
    number, after, evidence = segments[0], segments[1], vocabulary.lexicon.fitted.evidence
    if after.source == TEXT and _is_numeric(following.word, vocabulary):
        return True
    if not evidence or after.source not in (SKIPPED, TEXT):
        return False
    if after.source == SKIPPED and bigram(number.token, after.token) in evidence.all_bigrams:
        return False
    read_next = next((each.source for each in segments[1:] if each.source != SKIPPED), None)
    is_linking = read_next == TEXT and vocabulary.lexicon.checks.idle.get(following.word, Idleness()).free
    return is_linking or (after.source == SKIPPED and following.start == last.end)


def _is_numeric(word: str, vocabulary: Vocabulary) -> bool:
    return word[0].isnumeric() or bool(vocabulary.numbers((word,)))
