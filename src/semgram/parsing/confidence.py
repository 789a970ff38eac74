"""Confidence: the chance that a reading is right, given that nothing objects to it.

It is one logistic model for all grammars. benchmarks/confidence.py fits its coefficients, on pairs held out from the
training sets of several corpora, and checks them on each corpus with that corpus left out.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from semgram.data.spelling import STEM_LENGTH
from semgram.grammar.fitted import ANY_FUNCTION, EDGE, Evidence, bigram
from semgram.grammar.lexicon import TEXT, Lexicon
from semgram.parsing.account import SKIPPED, Account, Segment

MIN_CONFIDENCE = 0.6  # by default
_SUREST = 0.999
_MOST_ABSENCE = 6.0
_EDGE = Segment(EDGE, 0, 0, EDGE, ())


class Signs(NamedTuple):
    """What bears on whether a reading is right."""

    bias: float
    agreement: float  # the log-odds of the account's agreement
    lead: float  # and of its lead
    lead_on_text: float  # the same, where the reading copies words that are new to their slot
    score: float  # the derivation's score, divided by the number of words
    new_bigrams: float  # the share of the bigrams that are new, beside a skipped word or copied text
    foreign_bigrams: float  # the share there that were seen only with other functions
    new_joins: float  # new bigrams between entries, which count for more where many words are skipped
    new_conjuncts: float  # pairs of known symbols that were never conjoined, as `state` and `river` are not
    absence: float  # how surprising it is that the function's usual words are absent
    new_values: float  # copied values with new words, times the log of the number of slots that could take them
    strangers: float  # the surprise of known words in a slot that never had them
    misplacement: float  # how much more often other slots have the copied words
    skipped_share: float  # of the words in training: the more are idle, the less an entry says


COEFFICIENTS = Signs(
    bias=0.76,
    agreement=0.36,
    lead=0.3,
    lead_on_text=-0.18,
    score=0.38,
    new_bigrams=-2.31,
    foreign_bigrams=-1.62,
    new_joins=-2.01,
    new_conjuncts=-1.98,
    absence=-0.08,
    new_values=-0.19,
    strangers=-0.77,
    misplacement=-0.14,
    skipped_share=-1.38,
)


def confidence_in(account: Account, lexicon: Lexicon, evidence: Evidence) -> float:
    if evidence.is_strict:
        return _SUREST * (account.lead + (1 - account.lead) * evidence.rival_rate)
    odds = sum(map(float.__mul__, map(float, COEFFICIENTS), signs_of(account, lexicon, evidence)))
    return logistic(odds + evidence.offset)


def logistic(odds: float) -> float:
    return 1 / (1 + math.exp(min(-odds, 50)))


def _log_odds(share: float) -> float:
    share = min(max(share, 1 - _SUREST), _SUREST)
    return math.log(share / (1 - share))


def signs_of(account: Account, lexicon: Lexicon, evidence: Evidence) -> Signs:
    """A word that the user has added since training counts neither for a reading nor against it."""
    stems, skipped_share = {word[:STEM_LENGTH] for word in account.typed}, evidence.skipped_share
    absences = (
        -sum([weight for stem, weight in evidence.expected.get(function, {}).items() if stem not in stems])
        for function in (ANY_FUNCTION, *account.functions())
    )
    new, foreign, joins = _bigrams(account, evidence)
    new_values, strangers, misplacement = _copies(account, lexicon, evidence)
    lead, gaps = _log_odds(account.lead), len(account.segments) + 1
    return Signs(
        1.0,
        _log_odds(account.agreement),
        lead,
        lead * bool(new_values),
        account.score / (len(account.typed) + 1),
        new / gaps,
        foreign / gaps,
        math.log1p(joins) * skipped_share,
        math.log1p(_new_conjuncts(account, evidence)),
        min(max(absences), _MOST_ABSENCE),
        new_values and new_values * math.log1p(_text_slots(account, lexicon, evidence)),
        strangers,
        misplacement,
        skipped_share,
    )


def _new_conjuncts(account: Account, evidence: Evidence) -> int:
    seen = evidence.conjuncts
    pairs = account.conjuncts() if seen else ()
    return sum([second not in seen[first] for first, second in pairs if first in seen and second in seen])


def _text_slots(account: Account, lexicon: Lexicon, evidence: Evidence) -> int:
    functions = [evidence.tokens_by_function.get(function, evidence.tokens) for function in account.functions()]
    families = [f"<{open_class.family}>" for open_class in lexicon.open_classes if open_class.accepts == TEXT]
    return max(sum(family in tokens for family in families) for tokens in functions)


def _bigrams(account: Account, evidence: Evidence) -> tuple[int, int, int]:
    new = foreign = joins = 0
    for left, right in pairwise([_EDGE, *account.segments, _EDGE]):
        is_loose = left.source in (SKIPPED, TEXT) or right.source in (SKIPPED, TEXT)
        if bigram(left.token, right.token) in evidence.all_bigrams:
            foreign += is_loose and not evidence.has_bigram(left.token, right.token, left.functions + right.functions)
        elif left.token in evidence.tokens and right.token in evidence.tokens:
            new, joins = new + is_loose, joins + (not is_loose)
    return new, foreign, joins


def _copies(account: Account, lexicon: Lexicon, evidence: Evidence) -> tuple[int, float, float]:
    new_values, strangers, misplacement = 0, 0.0, 0.0
    for segment in account.segments:
        if segment.source == TEXT:
            words, own = account.typed[segment.start : segment.end], evidence.copied.get(segment.token, {})
            news = [word for word in words if word not in own]
            new_values += bool(news)
            strangers += sum(word in lexicon.skips for word in news) * evidence.surprises.get(segment.token, 0.0)
            misplacement += sum(
                [math.log((evidence.all_copied[word] + 1) / (abs(own.get(word, 0)) + 1)) for word in words]
            )
    return new_values, strangers, misplacement
