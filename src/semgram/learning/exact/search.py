"""The search: which pair to learn from next, and within which bounds.

The next pair is the one with the fewest new words, then the shortest. A pair that no hypothesis survives within narrow
bounds goes back to wait for wider ones, so that whatever can be learned more simply is learned first. The order
depends on the pairs alone, not on the order in which they came.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from semgram.learning.corpus import Progress
from semgram.learning.exact.background import Background
from semgram.learning.exact.hypotheses import Hypothesis, Space, alternatives
from semgram.learning.exact.inference import Bounds, Extension, Inference
from semgram.learning.exact.repair import HOMONYM_PAIRS, elect, likeliest, revise, shortlist
from semgram.learning.exact.senses import Pair, simplest_first
from semgram.learning.exact.trace import Tracer

MAX_NEW_WORDS = 5  # in one pair
_SPARE_STEPS, _SPARE_STEPS_PER_PAIR = 1_500_000, 300  # that may go to attempts after which a pair has to wait again
_MAX_REVISIONS = 3  # of one word
_VOTERS = 24


class Stage(NamedTuple):
    bounds: tuple[Bounds, ...]  # tried in turn
    reopened: int = 0  # how many known words get another sense
    delay: int = 0  # the pair waits as if it had this many more new words


_SIMPLE, _HIGHER, _HEAVY = Bounds(first_order=True), Bounds(), Bounds(is_light=False)
_STAGES = (
    Stage((Bounds(first_order=True, constant=True),)),
    Stage((Bounds(constant=True),)),
    Stage((_SIMPLE, _HIGHER, Bounds(exclusive=False)), delay=1),
    Stage((_SIMPLE, _HIGHER), reopened=1, delay=1),
    Stage((_HEAVY._replace(constant=True), _HEAVY._replace(exclusive=False)), delay=2),
    Stage((_SIMPLE, _HEAVY, _HEAVY._replace(exclusive=False)), reopened=1, delay=MAX_NEW_WORDS),
    Stage((_SIMPLE, _HEAVY), reopened=2, delay=MAX_NEW_WORDS + 1),
)
FIRST_REPAIR = 3
_Priority = tuple[int, int, int, int, tuple[str, ...], int]


class Effort(NamedTuple):
    """How hard to try at one pair."""

    new_words: int
    steps: int
    stages: int
    survivors: float  # beyond the number of hypotheses before


FULL_EFFORT = Effort(MAX_NEW_WORDS, 200_000, len(_STAGES), math.inf)


class Search:
    def __init__(
        self, background: Background, effort: Effort, urgent: Collection[Pair] = (), progress: Progress | None = None
    ) -> None:
        self.given, self.effort, self.urgent, self.progress = background.senses, effort, urgent, progress
        self.tracer: Tracer | None = None
        self.space, lexicon = Space(self.given), background.lexicon
        self.inference = Inference(self.space, lexicon.starts[0].category, lexicon.calculus, effort.steps)
        self.waiting: dict[Pair, int] = {}  # with the number of its next stage
        self.pairs_with: dict[str, list[Pair]] = defaultdict(list)
        self._queue: list[tuple[_Priority, int, Pair]] = []
        self._tickets: dict[Pair, int] = {}  # a pair's place in the queue counts only under its latest ticket
        self._revisions = Counter[str]()
        self._issued = self._fruitless_steps = 0

    def add(self, pairs: Sequence[Pair]) -> None:
        for pair in pairs:
            self.inference.observe(pair)
            for word in dict.fromkeys(pair.words):
                self.pairs_with[word].append(pair)
        for pair in pairs:
            self._wait(pair, 0)

    def run(self, repairs: bool = True) -> Iterator[Pair]:
        """Learn from the waiting pairs that have few enough new words. Yield those that kill every hypothesis."""
        while self._queue:
            _, ticket, pair = heapq.heappop(self._queue)
            if self._tickets[pair] != ticket or len(self.new_words(pair)) > self.effort.new_words:
                continue
            number, steps = self.waiting.pop(pair), self.inference.steps
            if self._learn(pair, _STAGES[number]):
                if self.progress:
                    self.progress("learning", 1 - len(self.waiting) / len(self._tickets))
                continue
            self._fruitless_steps += self.inference.steps - steps
            following = self.waiting[pair] = number + 1 if self.new_words(pair) or number else FIRST_REPAIR
            if following >= (self.effort.stages if repairs else FIRST_REPAIR):
                yield pair
            elif repairs and self.is_exhausted:
                yield self.next_waiting() or pair
            else:
                self._wait(pair, following)

    @property
    def is_exhausted(self) -> bool:
        return self._fruitless_steps > _SPARE_STEPS + _SPARE_STEPS_PER_PAIR * len(self._tickets)

    def next_waiting(self) -> Pair | None:
        """The simplest of the pairs that have been tried the most."""
        return min(self.waiting, key=lambda each: (-self.waiting[each], simplest_first(each)), default=None)

    def hypotheses_about(self, pair: Pair) -> list[Hypothesis]:
        return list(alternatives(self.space.choices_about(pair.words)))

    def new_words(self, pair: Pair) -> list[str]:
        return [word for word in dict.fromkeys(pair.words) if not self.space.knows(word)]

    def _wait(self, pair: Pair, number: int) -> None:
        new = self.new_words(pair)
        # A higher-order meaning for a new word is suspect until slightly longer pairs have mended the known words.
        length = len(pair.words) + 2 * bool(new and number) + 2 * (len(pair.words) - len(set(pair.words)))
        rank, vagueness = (
            max(sum(map(new.__contains__, pair.words)) + _STAGES[number].delay, 1),
            sum(map(self.inference.vagueness, new)),
        )
        self._issued += 1
        self.waiting[pair], self._tickets[pair] = number, self._issued
        priority = (rank, length * (pair not in self.urgent), number, vagueness, pair.words, pair.term.digest)
        heapq.heappush(self._queue, (priority, self._issued, pair))

    def _learn(self, pair: Pair, stage: Stage) -> bool:
        new, choices = self.new_words(pair), self.space.choices_about(pair.words)
        if len(new) + stage.reopened > self.effort.new_words:
            return False
        before, repairs = list(alternatives(choices)), list[Extension]()
        for bounds in stage.bounds:
            if stage.reopened:
                found = repairs = self._repairs(before, pair, stage, bounds)
            else:
                found = self.inference.extensions(before, pair, [(*new,)], bounds)
            if found:
                break
        if not 0 < len(found) <= len(before) + self.effort.survivors:
            return False
        survivors = [each.hypothesis for each in found]
        if self.tracer:
            parents = {each.name for each in survivors}
            self.tracer.deaths(self.inference, pair, [each for each in before if each.name not in parents])
        kept = before if survivors == before else self.space.replace(choices, survivors)
        if self.tracer:
            shown = [Hypothesis()] if kept is before else kept
            self.tracer.survivors(self.inference, pair, shown, len(survivors) - len(kept))
        revised = list(dict.fromkeys(word for repair in repairs for word in repair.revised))
        self._revisions.update(revised)
        for word in dict.fromkeys([*new, *(word for repair in repairs for word in repair.words)]):
            for other in self.pairs_with[word]:
                if other in self.waiting or word in revised:
                    self._wait(other, 0)
        return True

    def _repairs(self, before: list[Hypothesis], pair: Pair, stage: Stage, bounds: Bounds) -> list[Extension]:
        inference, new = self.inference, self.new_words(pair)
        known = [word for word in dict.fromkeys(pair.words) if word not in new]
        options = [(*new, *words) for words in combinations(known, stage.reopened)]
        found = inference.extensions(before, pair, options, bounds)
        repairs = shortlist(self.space, [each._replace(words=each.words[len(new) :]) for each in found])
        earlier = {
            word: sorted((each for each in self.pairs_with[word] if each not in self.waiting), key=simplest_first)
            for word in known
            if repairs and word not in self.given and self._revisions[word] < _MAX_REVISIONS
        }
        repairs = [revise(inference, repair, pair, earlier) for repair in repairs]
        repairs = likeliest(repairs)
        most = len(repairs[0].revised) if repairs else 0
        is_parsed = (
            bool(repairs)
            and not new
            and all(inference.readings(self.space.lookup(pair.words, each), binds=False) for each in before)
        )
        adds_reading = is_parsed and most < stage.reopened
        changed = {word for repair in repairs for word in repair.words}
        related = sorted(
            {each for word in changed for each in self.pairs_with[word] if each in self.waiting}, key=simplest_first
        )
        unexplained = (
            each for each in related if not self.new_words(each) and not inference.explains(Hypothesis(), each)
        )
        repairs.sort(key=self._economy)
        winners = elect(inference, repairs, list(islice(unexplained, _VOTERS)), (HOMONYM_PAIRS - 1) * adds_reading)
        return [repair for repair in winners if self._economy(repair) == self._economy(winners[0])]

    def _economy(self, repair: Extension) -> tuple[int, int]:
        """A further sense spares the most others if it goes to a common word with few of its kind."""
        kind = sum(
            self.space.class_size(senses[0].category) for senses in self.space.lookup(repair.words, repair.hypothesis)
        )
        return kind, -sum(len(self.pairs_with[word]) for word in repair.words)
