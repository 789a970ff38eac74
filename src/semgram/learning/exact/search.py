"""The search: which pair to learn from next, and within which bounds.

The next pair is the one with the fewest new words, then the shortest. A pair that no hypothesis survives within narrow
bounds goes back to wait for wider ones, so that whatever can be learned more simply is learned first. The order
depends on the pairs alone, not on the order in which they came.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from semgram.data.corpus import Progress
from semgram.grammar.lexicon import Entry
from semgram.grammar.lexicon_file import entry_line
from semgram.learning.exact.hypotheses import Factor, Hypothesis, HypothesisSpace, alternatives
from semgram.learning.exact.inference import Inference, MeaningBounds
from semgram.learning.exact.lexicons import CategoryNames
from semgram.learning.exact.repair import Repairer
from semgram.learning.exact.senses import Background, ExactPair, footprint, simplest_first
from semgram.notations import LOGIC

MAX_NEW_WORDS = 5  # in one pair
_SPARE_STEPS, _SPARE_STEPS_PER_PAIR = 1_500_000, 300  # in all, for attempts that fail
# A hasty search starts with a few steps, and earns more for each pair that it derives without a new sense.
_FIRST_STEPS, _EARNED_STEPS = 60_000, 30_000
_SENSES_PER_WORD = 2  # on average, that it may need


class Allowance(NamedTuple):
    """One attempt at a pair. A pair that fails waits for the next stage, which allows more."""

    bounds: tuple[MeaningBounds, ...]  # tried in turn
    reopened: int = 0  # how many known words get another sense
    delay: int = 0  # the pair waits as if it had this many more new words


_SIMPLE, _HIGHER, _HEAVY = MeaningBounds(first_order=True), MeaningBounds(), MeaningBounds(is_light=False)
_STAGES = (
    Allowance((MeaningBounds(first_order=True, constant=True),)),
    Allowance((MeaningBounds(constant=True), MeaningBounds(constant=True, arguments=4))),
    Allowance((_SIMPLE, _HIGHER, MeaningBounds(exclusive=False)), delay=1),
    Allowance((_SIMPLE, _HIGHER, _HIGHER._replace(arguments=4)), reopened=1, delay=1),
    Allowance((_HEAVY._replace(constant=True), _HEAVY._replace(exclusive=False)), delay=2),
    Allowance(
        (_SIMPLE, _HEAVY, _HEAVY._replace(exclusive=False)),
        reopened=1,
        delay=MAX_NEW_WORDS,
    ),
    Allowance((_SIMPLE, _HEAVY), reopened=2, delay=MAX_NEW_WORDS + 1),
)
FIRST_REPAIR = 3
_Priority = tuple[int, int, int, int, tuple[str, ...], int]


class Effort(NamedTuple):
    """How hard to try at one pair."""

    new_words: int
    steps: int
    stages: int
    survivors: float  # how many more hypotheses there may be after the pair than before it
    length: float  # the most words in a sentence that has several new ones
    haste: int = 0  # if not 0, the most steps in all. It then keeps fewer alternatives, and stops at irregular pairs

    def allows(self, pair: ExactPair, new_words: int) -> bool:
        return new_words <= (self.new_words if len(pair.words) <= self.length else min(self.new_words, 1))


FULL_EFFORT = Effort(MAX_NEW_WORDS, 200_000, len(_STAGES), math.inf, math.inf)


class ExactSearch:
    """One run over some pairs. Those that are `urgent` go before others with as many new words."""

    def __init__(
        self,
        background: Background,
        effort: Effort,
        urgent: Collection[ExactPair] = (),
        progress: Progress | None = None,
    ) -> None:
        self.effort, self.urgent, self.progress = effort, urgent, progress
        self.tracer: Tracer | None = None
        self.space, lexicon = HypothesisSpace(background.senses, not effort.haste), background.lexicon
        self.inference = Inference(self.space, lexicon.calculus, effort.steps)
        self.waiting: dict[ExactPair, int] = {}  # with the number of its next stage
        self.pairs_with: dict[str, list[ExactPair]] = defaultdict(list)
        self._queue: list[tuple[_Priority, int, ExactPair]] = []
        self._tickets: dict[ExactPair, int] = {}  # a pair's place in the queue counts only under its latest ticket
        self._repairer = Repairer(self.inference, background.senses, self.pairs_with, self.waiting)
        self._issued = self._fruitless_steps = 0
        self.inference.last_step = _FIRST_STEPS if effort.haste else math.inf

    def add(self, pairs: Sequence[ExactPair]) -> None:
        for pair in pairs:
            self.inference.observe(pair)
            for word in dict.fromkeys(pair.words):
                self.pairs_with[word].append(pair)
        for pair in pairs:
            self._wait(pair, 0)

    def run(self, repairs: bool = True) -> Iterator[ExactPair]:
        """Learn from the waiting pairs that have few enough new words. Yield those that kill every hypothesis."""
        while self._queue and not (self.effort.haste and self.is_exhausted):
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
        if self.effort.haste:
            senses = self.space.senses
            is_irregular = sum(map(len, senses.values())) > _SENSES_PER_WORD * len(senses)
            return is_irregular or self.inference.steps >= self.inference.last_step
        return self._fruitless_steps > _SPARE_STEPS + _SPARE_STEPS_PER_PAIR * len(self._tickets)

    def next_waiting(self) -> ExactPair | None:
        """The simplest of the pairs that have been tried the most."""
        return min(self.waiting, key=lambda each: (-self.waiting[each], simplest_first(each)), default=None)

    def hypotheses_about(self, pair: ExactPair) -> list[Hypothesis]:
        return list(alternatives(self.space.factors_about(pair.words)))

    def _wait(self, pair: ExactPair, number: int) -> None:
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

    def _learn(self, pair: ExactPair, stage: Allowance) -> bool:
        new, factors = self.space.new_words(pair.words), self.space.factors_about(pair.words)
        if len(new) + stage.reopened > self.effort.new_words:
            return False
        before = list(alternatives(factors))
        for bounds in stage.bounds:
            if stage.reopened:
                found = self._repairer.repairs(before, pair, stage.reopened, bounds)
            else:
                found = self.inference.extensions(before, pair, [(*new,)], bounds)
            if found:
                break
        if not 0 < len(found) <= len(before) + self.effort.survivors:
            return False
        self._record(pair, factors, before, [each.hypothesis for each in found])
        if self.effort.haste and not any(each.words for each in found):
            self.inference.last_step = min(self.inference.last_step + _EARNED_STEPS, self.effort.haste)
        revised = list(dict.fromkeys(word for each in found for word in each.revised))
        self._repairer.revisions.update(revised)
        for word in dict.fromkeys([*new, *(word for each in found for word in each.words)]):
            for other in self.pairs_with[word]:
                if other in self.waiting or word in revised:
                    self._wait(other, 0)
        return True

    def _record(
        self, pair: ExactPair, factors: list[Factor], before: list[Hypothesis], survivors: list[Hypothesis]
    ) -> None:
        if self.tracer:
            parents = {each.name for each in survivors}
            self.tracer.deaths(self.inference, pair, [each for each in before if each.name not in parents])
        kept = before if survivors == before else self.space.replace(factors, survivors)
        if self.tracer:
            shown = [Hypothesis()] if kept is before else kept
            self.tracer.survivors(self.inference, pair, shown, len(survivors) - len(kept))


_SHOWN = 12  # hypotheses of each fate, for one pair


class Tracer:
    """Tells the search's steps in words: which hypotheses survive each pair, and why the others died."""

    def __init__(self, write: Callable[[str], None], background: Background, names: CategoryNames) -> None:
        self.write, self.background, self.names = write, background, names
        self._pair: ExactPair | None = None

    def say(self, pair: ExactPair, text: str) -> None:
        """Write a line, under the heading of its pair."""
        if pair is not self._pair:
            self._pair, sentence = pair, " ".join(map(self.background.spelling, pair.words))
            self.write(f"{sentence}  =>  {LOGIC.write(pair.meaning)}")
        self.write(f"  {text}")

    def deaths(self, inference: Inference, pair: ExactPair, dead: Sequence[Hypothesis]) -> None:
        for hypothesis in dead[:_SHOWN]:
            self.say(pair, f"{hypothesis.name or 'the hypothesis'} dies: {self._reason(inference, pair, hypothesis)}")
        self._more(pair, dead, "die")

    def survivors(self, inference: Inference, pair: ExactPair, kept: Sequence[Hypothesis], complicated: int) -> None:
        for hypothesis in kept[:_SHOWN]:
            self.entries(inference, pair, hypothesis, hypothesis.senses)
        self._more(pair, kept, "survive")
        if complicated:
            self.say(pair, f"set aside as less simple: {complicated}")

    def entries(self, inference: Inference, pair: ExactPair, hypothesis: Hypothesis, words: Iterable[str]) -> None:
        lines = [
            entry_line(Entry(self.background.spelling(word), self.names.of(category), term))
            for word in dict.fromkeys(words)
            for category, term in inference.space.lookup([word], hypothesis)[0]
        ]
        for number, line in enumerate(lines or ["derives it"]):
            self.say(pair, f"{'' if number else hypothesis.name or 'all':<5} {line}")

    def _more(self, pair: ExactPair, hypotheses: Sequence[Hypothesis], fate: str) -> None:
        if len(hypotheses) > _SHOWN:
            self.say(pair, f"and {len(hypotheses) - _SHOWN:,} more {fate}")

    def _reason(self, inference: Inference, pair: ExactPair, hypothesis: Hypothesis) -> str:
        leaves, meaning = inference.space.lookup(pair.words, hypothesis), LOGIC.write(pair.term)
        words = dict(zip(map(self.background.spelling, pair.words), leaves, strict=True))
        for word, senses in words.items():
            if senses and not any(footprint(sense.term) <= footprint(pair.term) for sense in senses):
                return f"{word!r} means {LOGIC.write(senses[0].term)}, which is no part of {meaning}"
        if new := [repr(word) for word, senses in words.items() if not senses]:
            return f"no simple enough category and meaning for {' and '.join(new)} gives {meaning}"
        readings = inference.readings(leaves, pair, is_guided=False)
        return f"it gives {LOGIC.write(readings[0])}" if readings else "the categories do not combine"
