"""What to do when a pair kills every hypothesis: look for another sense of a word that seemed to be known.

A sense that can replace an old one is best, since the word's first meaning was then just too simple. Failing that,
the word needs several categories, and the sense that explains the most other waiting pairs wins.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from semgram.learning.exact.hypotheses import Hypothesis, Space
from semgram.learning.exact.inference import Extension, Inference
from semgram.learning.exact.senses import Pair, is_first_order

MAX_SENSES = 6  # of one word
HOMONYM_PAIRS = 3  # that must need a sense which adds readings to sentences; fewer are taken for mistakes
_MAX_CANDIDATES = 12  # for one word


def revise(inference: Inference, repair: Extension, pair: Pair, earlier: Mapping[str, Sequence[Pair]]) -> Extension:
    """The repair without the old senses that its words' `earlier` pairs no longer need."""
    for word in filter(earlier.__contains__, repair.words):
        for old in repair.hypothesis.senses[word][:-1]:
            rest = tuple(sense for sense in repair.hypothesis.senses[word] if sense != old)
            trial = repair.hypothesis | Hypothesis({word: rest})
            if all(inference.explains(trial, each) for each in (pair, *earlier[word])):
                repair = repair._replace(hypothesis=trial, revised=(*repair.revised, word))
    return repair


def shortlist(space: Space, repairs: Sequence[Extension]) -> list[Extension]:
    """The simplest few repairs of each word."""
    found = defaultdict[tuple[str, ...], list[Extension]](list)
    for repair in sorted(repairs, key=lambda each: space.rank(each.hypothesis)):
        if all(
            len(set(senses)) == len(senses) <= MAX_SENSES for senses in space.lookup(repair.words, repair.hypothesis)
        ):
            found[repair.words].append(repair)
    return [repair for each in found.values() for repair in each[:_MAX_CANDIDATES]]


def likeliest(repairs: Sequence[Extension]) -> list[Extension]:
    """The repairs that replace the most senses and, of those, give the fewest plain words a higher-order one."""

    def key(repair: Extension) -> tuple[int, int]:
        orders = [[is_first_order(sense.term) for sense in repair.hypothesis.senses[word]] for word in repair.words]
        return -len(repair.revised), sum(all(old) and not new for *old, new in orders if old)

    best = min(map(key, repairs), default=None)
    return [repair for repair in repairs if key(repair) == best]


def elect(inference: Inference, repairs: Sequence[Extension], voters: Sequence[Pair], least: int) -> list[Extension]:
    """The repairs that explain the most of some unexplained pairs, and at least `least` of them."""
    winners: list[Extension] = []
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
