"""The search for rules that derive the goals: the examples that earlier conjectures missed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from typing import NamedTuple

from semgram.limits import MAX_STAGE_STEPS
from semgram.terms import Kind
from semgram.trees.learning.alignment import Alignment
from semgram.trees.learning.budget import Budget, TooManySteps
from semgram.trees.learning.chart import Candidate, Chart, Identity
from semgram.trees.learning.concepts import Evidence, concepts
from semgram.trees.learning.probing import Probe, blame_dual, blame_primal
from semgram.trees.learning.selection import price, select
from semgram.trees.learning.stages import Bounds, Stage, first_stages, later_stages
from semgram.trees.learning.tidying import tidied
from semgram.trees.tree import Phrase, size

_TIDY = 3  # the surplus of rules up to which a grammar is not suspected of listing its examples
_ALLOWANCES = (250_000, 800_000, MAX_STAGE_STEPS)


class _Attempt(NamedTuple):
    chart: Chart
    rules: list[Candidate]


class Search:
    def __init__(self, bounds: Bounds, is_primal: bool, budget: Budget) -> None:
        self.bounds, self.is_primal, self.budget = bounds, is_primal, budget
        self.evidence = Evidence()
        self._struck: set[Identity] = set()
        self._chart: Chart | None = None
        self._tolerated = _TIDY
        self._latest: Stage | None = None
        self._steps_for_tidiness = 0
        self._overrun = Counter[Stage]()  # the largest allowance that each stage has overrun

    def explain(self, missed: Sequence[Phrase]) -> list[Candidate]:
        """Rules that also derive the first of these examples. The others serve as goals if they come cheaply."""
        self.evidence.goals.append(missed[0])
        if chart := self._chart:
            with suppress(TooManySteps), self.budget.allowing(MAX_STAGE_STEPS):
                self._chart = None  # an interrupt would leave it half filled
                if chart.goal(missed[0]) is not None:
                    self.evidence.goals += [example for example in missed[1:] if chart.goal(example) is not None]
                    if (rules := self._select(chart)) and _surplus(rules) <= self._tolerated:
                        self._chart = chart
                        return rules
        self.evidence.sources.append(missed[0])
        return self._rebuild()

    def retract(self, rejected: Iterable[Probe]) -> list[Candidate]:
        """Rules without those that are to blame for derivations that the oracle rejected."""
        for probe in rejected:
            rule, environments = blame_primal(probe, self.budget.ask)
            self.evidence.refuters |= dict.fromkeys(environments)
            if not self.is_primal:  # the environment may name a better nonterminal, but only stubs refute
                rule, stubs = blame_dual(probe, self.budget.ask)
                self.evidence.refuters |= dict.fromkeys(stubs)
            self._struck.add(rule.identity())
        return self._rebuild()

    def polish(self, rules: list[Candidate]) -> list[Candidate]:
        """Smaller rules for the same goals, if a fresh start gives some."""
        self._tolerated = _TIDY
        if _surplus(rules) <= _TIDY or not self._chart:
            return rules
        best = self._tidier(_Attempt(self._chart, rules), self._stages())
        self._chart = best.chart
        return best.rules

    @property
    def spare_rules(self) -> list[Candidate]:
        """All the rules that have passed their tests."""
        return self._chart.rules if self._chart else []

    def _rebuild(self) -> list[Candidate]:
        """The rules of the first stage that derives the goals, or of another if those look like a list."""
        self._chart, untried = None, self._stages(self._latest)
        best = self._tidier(next(filter(None, starmap(self._within, untried))), untried)
        self._chart, self._latest = best.chart, best.chart.stage
        self._tolerated = max(_TIDY, _surplus(best.rules) + 1)
        return best.rules

    def _tidier(self, best: _Attempt, untried: Iterator[tuple[Stage, int]]) -> _Attempt:
        """Try more stages while the rules look like a list, but spend no more on that than on all else."""
        while _surplus(best.rules) > self._tolerated:
            stage, steps = next(untried)
            start = self.budget.steps
            if 2 * self._steps_for_tidiness + steps > start + 2 * _ALLOWANCES[0]:
                break
            if (other := self._within(stage, steps)) and price(other.rules) < price(best.rules):
                best = other
            self._steps_for_tidiness += self.budget.steps - start
        return best

    def _stages(self, first: Stage | None = None) -> Iterator[tuple[Stage, int]]:
        """Each stage with an allowance of steps. One that overruns it waits until the others have had their turn."""
        smallest = min(max(size(tree), len(words)) for words, tree in self.evidence.goals)
        ladder, done = first_stages(self.bounds, smallest), {first}
        if first in ladder:
            yield first, MAX_STAGE_STEPS
        for steps in _ALLOWANCES:
            for stage in ladder:
                if stage not in done and self._overrun[stage] < steps:
                    yield stage, steps
                    if self._overrun[stage] < steps:
                        done.add(stage)
        yield from ((stage, MAX_STAGE_STEPS) for stage in later_stages(self.bounds))

    def _within(self, stage: Stage, steps: int) -> _Attempt | None:
        try:
            with self.budget.allowing(steps):
                attempt = self._attempt(stage)
        except TooManySteps:
            self.budget.spend()  # it may be an outer allowance that ended
            self._overrun[stage] = steps
            return None
        return attempt if attempt.rules else None

    def _attempt(self, stage: Stage) -> _Attempt:
        def alignment() -> Alignment:
            return Alignment(self.budget.oracle.accepted if stage.aligns else ())

        nonterminals = list(concepts(self.evidence, stage, alignment(), self.is_primal, self.budget))
        chart = Chart(nonterminals, stage, alignment(), self._struck, self.budget)
        return _Attempt(chart, self._select(chart))

    def _select(self, chart: Chart) -> list[Candidate]:
        """No rules if a goal has no derivation. The latest sources are the likeliest to have none."""
        entries = []
        for example in dict.fromkeys([*self.evidence.sources[::-1], *self.evidence.goals]):
            if (entry := chart.goal(example)) is None:
                return []
            entries.append(entry)
        return select(chart, entries, self.budget)


def _surplus(rules: Sequence[Candidate]) -> int:
    """How much the rules look like a list: they outnumber the symbols and words, or they repeat them."""
    skeletons = [rule.skeleton for rule in tidied(rules, Bounds())]
    words = [part for skeleton in skeletons for part in skeleton.words if isinstance(part, str)]
    symbols = [symbol for skeleton in skeletons for symbol in skeleton.tree.symbols() if symbol.kind is not Kind.HOLE]
    repeats = max(len(words) - len(set(words)), len(symbols) - len(set(symbols)))
    return max(len(skeletons) - max(len(set(words)), len(set(symbols))), repeats // 2)
