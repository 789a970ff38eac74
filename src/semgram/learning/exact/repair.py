"""What to do when a pair kills every hypothesis: look for another sense of a word that seemed to be known.

A sense that can replace an old one is best, since the word's first meaning was then just too simple. Failing that,
the word needs several categories, and the sense that explains the most other waiting pairs wins.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import combinations, islice

from semgram.learning.exact.hypotheses import Hypothesis
from semgram.learning.exact.inference import Extension, Inference, MeaningBounds
from semgram.learning.exact.senses import ExactPair, is_first_order, simplest_first

MAX_SENSES = 6  # of one word
HOMONYM_PAIRS = 3  # that must need a sense which adds readings to sentences; fewer are taken for mistakes
_MAX_CANDIDATES, _MAX_REVISIONS = 12, 3  # for one word
_VOTERS = 24


class Repairer:
    """Finds repairs. It shares the search's `pairs_with` and `waiting`, and takes no sense from a `given` word."""

    def __init__(
        self,
        inference: Inference,
        given: Container[str],
        pairs_with: Mapping[str, list[ExactPair]],
        waiting: Container[ExactPair],
    ) -> None:
        self.inference, self.space = inference, inference.space
        self.given, self.pairs_with, self.waiting = given, pairs_with, waiting
        self.revisions = Counter[str]()

    def repairs(
        self, before: list[Hypothesis], pair: ExactPair, reopened: int, bounds: MeaningBounds
    ) -> list[Extension]:
        """The best extensions that derive the pair by giving `reopened` known words a new sense."""
        new = self.space.new_words(pair.words)
        known = [word for word in dict.fromkeys(pair.words) if word not in new]
        options = [(*new, *words) for words in combinations(known, reopened)]
        found = self.inference.extensions(before, pair, options, bounds)
        if not (repairs := self._shortlist([each._replace(words=each.words[len(new) :]) for each in found])):
            return []
        revisable = [word for word in known if word not in self.given and self.revisions[word] < _MAX_REVISIONS]
        earlier = {word: self._pairs([word], are_waiting=False) for word in revisable}
        repairs = sorted(_likeliest([self._revised(repair, pair, earlier) for repair in repairs]), key=self._economy)
        adds_reading = not new and len(repairs[0].revised) < reopened and self._is_parsed(before, pair)
        winners = self._elect(repairs, (HOMONYM_PAIRS - 1) * adds_reading)
        return [repair for repair in winners if self._economy(repair) == self._economy(winners[0])]

    def _shortlist(self, repairs: Sequence[Extension]) -> list[Extension]:
        """The simplest few repairs of each word."""
        found = defaultdict[tuple[str, ...], list[Extension]](list)
        for repair in sorted(repairs, key=lambda each: self.space.rank(each.hypothesis)):
            leaves = self.space.lookup(repair.words, repair.hypothesis)
            if all(len(set(senses)) == len(senses) <= MAX_SENSES for senses in leaves):
                found[repair.words].append(repair)
        return [repair for each in found.values() for repair in each[:_MAX_CANDIDATES]]

    def _revised(self, repair: Extension, pair: ExactPair, earlier: Mapping[str, Sequence[ExactPair]]) -> Extension:
        """The repair without the old senses that its words' `earlier` pairs no longer need."""
        for word in filter(earlier.__contains__, repair.words):
            for old in repair.hypothesis.senses[word][:-1]:
                rest = tuple(sense for sense in repair.hypothesis.senses[word] if sense != old)
                trial = repair.hypothesis | Hypothesis({word: rest})
                if all(self.inference.explains(trial, each) for each in (pair, *earlier[word])):
                    repair = repair._replace(hypothesis=trial, revised=(*repair.revised, word))
        return repair

    def _elect(self, repairs: Sequence[Extension], least: int) -> list[Extension]:
        """The repairs that explain the most of some other unexplained pairs, and at least `least` of them."""
        related = self._pairs([word for repair in repairs for word in repair.words], are_waiting=True)
        known = (pair for pair in related if not self.space.new_words(pair.words))
        voters = list(islice((pair for pair in known if not self.inference.explains(Hypothesis(), pair)), _VOTERS))
        winners: list[Extension] = []
        for repair in repairs:
            concerned = [pair for pair in voters if not set(repair.words).isdisjoint(pair.words)]
            votes = len(concerned)
            for pair in concerned:
                if votes < least:
                    break
                votes -= not self.inference.explains(repair.hypothesis, pair)
            if votes >= least:
                winners, least = [*(winners if votes == least else ()), repair], votes
        return winners

    def _economy(self, repair: Extension) -> tuple[int, int]:
        """Lower is better: a new sense for a frequent word of a small class makes the most other repairs needless."""
        leaves = self.space.lookup(repair.words, repair.hypothesis)
        peers = sum(self.space.class_size(senses[0].category) for senses in leaves)
        return peers, -sum(len(self.pairs_with[word]) for word in repair.words)

    def _is_parsed(self, hypotheses: Sequence[Hypothesis], pair: ExactPair) -> bool:
        return all(
            self.inference.readings(self.space.lookup(pair.words, each), pair, binds=False, is_guided=False)
            for each in hypotheses
        )

    def _pairs(self, words: Sequence[str], are_waiting: bool) -> list[ExactPair]:
        found = {pair for word in set(words) for pair in self.pairs_with[word] if (pair in self.waiting) == are_waiting}
        return sorted(found, key=simplest_first)


def _likeliest(repairs: Sequence[Extension]) -> list[Extension]:
    """The repairs that replace the most senses and, of those, give the fewest plain words a higher-order one."""

    def key(repair: Extension) -> tuple[int, int]:
        orders = [[is_first_order(sense.term) for sense in repair.hypothesis.senses[word]] for word in repair.words]
        return -len(repair.revised), sum(all(old) and not new for *old, new in orders if old)

    best = min(map(key, repairs))
    return [repair for repair in repairs if key(repair) == best]
