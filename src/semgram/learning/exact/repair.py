"""What to do when a pair kills every hypothesis: look for another sense of a word that seemed to be known.

A sense that can replace an old one is best, since the word's first meaning was then just too simple. Failing that,
the word needs several categories, and the sense that explains the most other waiting pairs wins.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from semgram.learning.exact.hypotheses import Hypothesis
from semgram.learning.exact.inference import Inference
from semgram.learning.exact.senses import Pair, is_first_order

MAX_SENSES = 6  # of one word
_MAX_CANDIDATES = 12  # for one word


@dataclass(frozen=True)
class Repair:
    hypothesis: Hypothesis
    words: tuple[str, ...]  # that have a new sense
    revised: tuple[str, ...] = ()  # those of them that have lost an old one


def revise(inference: Inference, repair: Repair, pair: Pair, earlier: Mapping[str, Sequence[Pair]]) -> Repair:
    """The repair without the old senses that its words' `earlier` pairs no longer need."""
    for word in filter(earlier.__contains__, repair.words):
        for old in repair.hypothesis.senses[word][:-1]:
            rest = tuple(sense for sense in repair.hypothesis.senses[word] if sense != old)
            trial = repair.hypothesis | Hypothesis({word: rest})
            if all(inference.explains(trial, each) for each in (pair, *earlier[word])):
                repair = replace(repair, hypothesis=trial, revised=(*repair.revised, word))
    return repair


def shortlist(hypotheses: Sequence[Hypothesis], words: tuple[str, ...]) -> list[Repair]:
    allowed = [each for each in hypotheses if all(len(each.senses[word]) <= MAX_SENSES for word in words)]
    return [Repair(each, words) for each in sorted(allowed, key=Hypothesis.rank)[:_MAX_CANDIDATES]]


def likeliest(repairs: Sequence[Repair]) -> list[Repair]:
    """The repairs that replace the most senses and, of those, give the fewest plain words a higher-order one."""

    def key(repair: Repair) -> tuple[int, int]:
        orders = [[is_first_order(sense.term) for sense in repair.hypothesis.senses[word]] for word in repair.words]
        return -len(repair.revised), sum(all(old) and not new for *old, new in orders if old)

    best = min(map(key, repairs), default=None)
    return [repair for repair in repairs if key(repair) == best]


def elect(inference: Inference, repairs: Sequence[Repair], voters: Sequence[Pair], least: int) -> list[Repair]:
    """The repairs that explain the most of some unexplained pairs, and at least `least` of them."""
    winners: list[Repair] = []
    for repair in repairs:
        concerned = [pair for pair in voters if not set(repair.words).isdisjoint(pair.words)]
        votes = len(concerned)
        for pair in concerned:
            if votes < least:
                break
            votes -= not inference.explains(repair.hypothesis, pair)
        if votes >= least:
            winners, least = [*(winners if votes == least else ()), repair], votes
    return winners
