"""The search for rules that derive the goals: the examples that earlier conjectures missed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from semgram.grammar.tree import Phrase, symbols
from semgram.learning.distributional.alignment import Alignment
from semgram.learning.distributional.budget import Budget, TooManySteps
from semgram.learning.distributional.chart import Candidate, Chart, Identity
from semgram.learning.distributional.concepts import Evidence, concepts
from semgram.learning.distributional.probing import Probe, blame_dual, blame_primal
from semgram.learning.distributional.selection import price, select
from semgram.learning.distributional.stages import Bounds, Stage, stages
from semgram.limits import MAX_STAGE_STEPS

_TIDY = 3  # the surplus of rules up to which a grammar is not suspected of listing its examples
_STEPS_FOR_TIDINESS = 150_000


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
        """Smaller rules for the same goals, if fresh nonterminals give some."""
        self._tolerated = _TIDY
        return min(rules, self._rebuild(), key=price) if _surplus(rules) > _TIDY else rules

    def _rebuild(self) -> list[Candidate]:
        """The rules of the first stage that derives the goals, or of a slightly wider one if those look like a list."""
        self._chart = best = None
        for stage in stages(self.bounds):
            if best and (_surplus(best.rules) <= self._tolerated or not stage.is_cheap):
                break
            with suppress(TooManySteps), self.budget.allowing(_STEPS_FOR_TIDINESS if best else MAX_STAGE_STEPS):
                attempt = self._attempt(stage)
                if attempt.rules and (not best or price(attempt.rules) < price(best.rules)):
                    best = attempt
            self.budget.spend()  # it may be the outer allowance that ended
        assert best
        self._chart, self._tolerated = best.chart, max(_TIDY, _surplus(best.rules) + 1)
        return best.rules

    def _attempt(self, stage: Stage) -> _Attempt:
        def alignment() -> Alignment:
            return Alignment(self.budget.accepted if stage.aligns else ())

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
    """How many more rules there are than symbols or words, each of which may well need its own."""
    words = {part for rule in rules for part in rule.skeleton.words if isinstance(part, str)}
    return len(rules) - max(len(words), len({symbol for rule in rules for symbol in symbols(rule.skeleton.tree)}))
