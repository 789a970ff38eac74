"""The search: which pair to learn from next, and within which bounds.

The next pair is the one with the fewest new words, then the shortest. A pair that no hypothesis survives within narrow
bounds goes back to wait for wider ones, so that whatever can be learned more simply is learned first. The order
depends on the pairs alone, not on the order in which they came.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from semgram.data.corpus import Progress
from semgram.learning.exact.background import Background
from semgram.learning.exact.hypotheses import Choice, Hypothesis, Space, alternatives
from semgram.learning.exact.inference import Bounds, Inference
from semgram.learning.exact.repair import Repairer
from semgram.learning.exact.senses import Pair, simplest_first
from semgram.learning.exact.trace import Tracer

MAX_NEW_WORDS = 5  # in one pair
_SPARE_STEPS, _SPARE_STEPS_PER_PAIR = 1_500_000, 300  # that may go to attempts after which a pair has to wait again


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
    length: float  # of a sentence with several new words

    def allows(self, pair: Pair, new_words: int) -> bool:
        return new_words <= (self.new_words if len(pair.words) <= self.length else min(self.new_words, 1))


FULL_EFFORT = Effort(MAX_NEW_WORDS, 200_000, len(_STAGES), math.inf, math.inf)


class Search:
    """One run over some pairs. Those that are `urgent` go before others with as many new words."""

    def __init__(
        self, background: Background, effort: Effort, urgent: Collection[Pair] = (), progress: Progress | None = None
    ) -> None:
        self.effort, self.urgent, self.progress = effort, urgent, progress
        self.tracer: Tracer | None = None
        self.space, lexicon = Space(background.senses), background.lexicon
        self.inference = Inference(self.space, lexicon.starts[0].category, lexicon.calculus, effort.steps)
        self.waiting: dict[Pair, int] = {}  # with the number of its next stage
        self.pairs_with: dict[str, list[Pair]] = defaultdict(list)
        self._queue: list[tuple[_Priority, int, Pair]] = []
        self._tickets: dict[Pair, int] = {}  # a pair's place in the queue counts only under its latest ticket
        self._repairer = Repairer(self.inference, background.senses, self.pairs_with, self.waiting)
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
            if self._tickets[pair] != ticket or not self.effort.allows(pair, len(self.space.new_words(pair.words))):
                continue
            number, steps = self.waiting.pop(pair), self.inference.steps
            if self._learn(pair, _STAGES[number]):
                if self.progress:
                    self.progress("learning", 1 - len(self.waiting) / len(self._tickets))
                continue
            self._fruitless_steps += self.inference.steps - steps
            following = self.waiting[pair] = number + 1 if self.space.new_words(pair.words) or number else FIRST_REPAIR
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

    def _wait(self, pair: Pair, number: int) -> None:
        new = self.space.new_words(pair.words)
        # A higher-order meaning for a new word is suspect until slightly longer pairs have mended the known words.
        # A repeated word nests unknowns, which is costly.
        length = len(pair.words) + 2 * bool(new and number) + 2 * (len(pair.words) - len(set(pair.words)))
        rank = max(sum(word in new for word in pair.words) + _STAGES[number].delay, 1)
        vagueness = sum(map(self.inference.vagueness, new))
        self._issued += 1
        self.waiting[pair], self._tickets[pair] = number, self._issued
        priority = (rank, length * (pair not in self.urgent), number, vagueness, pair.words, pair.term.digest)
        heapq.heappush(self._queue, (priority, self._issued, pair))

    def _learn(self, pair: Pair, stage: Stage) -> bool:
        new, choices = self.space.new_words(pair.words), self.space.choices_about(pair.words)
        if len(new) + stage.reopened > self.effort.new_words:
            return False
        before = list(alternatives(choices))
        for bounds in stage.bounds:
            if stage.reopened:
                found = self._repairer.repairs(before, pair, stage.reopened, bounds)
            else:
                found = self.inference.extensions(before, pair, [(*new,)], bounds)
            if found:
                break
        if not 0 < len(found) <= len(before) + self.effort.survivors:
            return False
        self._record(pair, choices, before, [each.hypothesis for each in found])
        revised = list(dict.fromkeys(word for each in found for word in each.revised))
        self._repairer.revisions.update(revised)
        for word in dict.fromkeys([*new, *(word for each in found for word in each.words)]):
            for other in self.pairs_with[word]:
                if other in self.waiting or word in revised:
                    self._wait(other, 0)
        return True

    def _record(self, pair: Pair, choices: list[Choice], before: list[Hypothesis], survivors: list[Hypothesis]) -> None:
        if self.tracer:
            parents = {each.name for each in survivors}
            self.tracer.deaths(self.inference, pair, [each for each in before if each.name not in parents])
        kept = before if survivors == before else self.space.replace(choices, survivors)
        if self.tracer:
            shown = [Hypothesis()] if kept is before else kept
            self.tracer.survivors(self.inference, pair, shown, len(survivors) - len(kept))
