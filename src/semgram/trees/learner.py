"""The loop of the paper's Algorithms 1 and 2: keep the conjecture until it misses a member or derives a non-member.

The members are the examples, and whatever else the oracle has accepted on the way. `DistributionalLearner` looks for
the conjecture's mistakes, and `RuleSearch` finds rules that mend them.
"""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, starmap
from typing import TYPE_CHECKING, NamedTuple

from semgram.errors import OracleError, Place, ReadError
from semgram.limits import MAX_LEARNING_STEPS, MAX_STAGE_STEPS
from semgram.terms import Kind
from semgram.trees.chart import CandidateRule, RuleChart, RuleIdentity
from semgram.trees.concepts import START, Observations, concepts
from semgram.trees.language import Recogniser
from semgram.trees.oracle import Exhausted, OracleBudget, TooManySteps
from semgram.trees.probing import Probe, analogies, blame_dual, blame_primal, probes, reductions, variations
from semgram.trees.rules import Phrase, RuleSet, Skeleton, size, subtrees, symbols
from semgram.trees.selection import as_rule_set, price, select, tidied
from semgram.trees.stages import Cooccurrence, GrammarBounds, SearchStage, first_stages, later_stages
from semgram.trees.text import describe

if TYPE_CHECKING:
    from semgram.data.corpus import Progress

_ALLOWANCES = (250_000, 800_000, MAX_STAGE_STEPS)  # of steps, for the first, second and third try at a stage
_GUESSES = 150  # variations, and analogies, in a round of exploring
_MISSES = 12  # the missed members among which the next goals are chosen
_POLISHES = 3
_SHORTEST = 30  # members that analogies start from, besides the goals
_SMALL = 8  # distinct subtrees of an example that is not worth shrinking
_STEPS_BEYOND_EXAMPLES = 4_000_000
_TIDY = 3  # a grammar with a greater `_surplus` is suspected of merely listing its examples


class DistributionalLearner:
    def __init__(
        self, budget: OracleBudget, is_primal: bool, bounds: GrammarBounds, progress: "Progress | None" = None
    ) -> None:
        self.budget, self._search, self._progress = budget, RuleSearch(bounds, is_primal, budget), progress
        self._examples = self._search.observations.examples
        self._longest = self._most_parts = 0
        self._shrunk: set[Phrase] = set()
        self._rules: list[CandidateRule] = []  # always the latest that the oracle did not refute
        self._recogniser = Recogniser(as_rule_set([]))
        self._settled_at = 0  # the effort of the probes that the conjecture has passed; 0 if learning was cut short
        self.conjecture = as_rule_set([])

    def add(self, examples: Mapping[Phrase, Place]) -> None:
        """Learn from more examples. If the budget ends first, the conjecture lists those that it does not explain."""
        first = next(chain(self._examples, examples))
        for example, place in examples.items():
            if bool(example.words) != bool(first.words):
                raise ReadError("some examples have a sentence and a tab before the tree, and others do not", place)
        self.budget.renew()
        settled_at, self._settled_at, unfinished = self._settled_at, 0, ""
        try:
            for example, place in examples.items():
                if not self.budget.ask(example):
                    judge = "a saved answer" if example in self.budget.oracle.saved else "the oracle"
                    raise OracleError(f"{judge} rejects the example {describe(example)}", place)
            self._note(examples)
            if settled_at == self._effort and all(map(self._derives, examples)):
                self._settled_at = settled_at
                return
            settled = self._rules if settled_at else None
            self._cover_examples()
            self._generalise(settled)
            self._settled_at = self._effort
        except Exhausted as reason:
            unfinished = str(reason)
        except TooManySteps:
            unfinished = f"no grammar was found in {MAX_LEARNING_STEPS:,} steps"
        self._note(examples)
        self.conjecture = self._written(unfinished)

    @property
    def _effort(self) -> int:
        """How widely to probe. It grows with the examples, so that every wrong conjecture is refuted in the end."""
        return 8 + len(self._examples).bit_length()

    def _note(self, examples: Collection[Phrase]) -> None:
        self._examples |= dict.fromkeys(examples)
        self._longest = max([self._longest, *map(_length, examples)])
        self._most_parts = max([self._most_parts, *map(_parts, examples)])

    def _cover_examples(self) -> None:
        with self.budget.allowing(MAX_LEARNING_STEPS):
            self._adopt(self._rules)
        while missed := self._missed(self._examples):
            with self.budget.allowing(MAX_LEARNING_STEPS):
                while not self._derives(missed[0]):
                    self._explain(self._missed(self.budget.oracle.accepted))

    def _generalise(self, settled: list[CandidateRule] | None) -> None:
        """Take in the other members that turn up, and tidy any rules but the `settled` ones.

        The examples are explained already, so this may give up.
        """
        rules, polishes = self._rules, 0
        try:
            with self.budget.allowing(_STEPS_BEYOND_EXAMPLES):
                while True:
                    if missed := self._found() or self._explored():
                        self._explain(missed)
                        continue
                    rules, polishes = self._rules, polishes + 1
                    if rules is settled or polishes > _POLISHES or (smaller := self._search.polish(rules)) is rules:
                        return
                    self._adopt(smaller)
        except TooManySteps:
            if self._missed(self._examples):
                self._hold(rules)
            if missed := self._found():
                raise Exhausted(f"it misses {describe(missed[0])}, which the oracle accepts") from None

    def _found(self) -> list[Phrase]:
        """Members that the oracle has accepted on the way and that the conjecture misses."""
        return self._missed(phrase for phrase in self.budget.oracle.accepted if self._is_near(phrase))

    def _explored(self) -> list[Phrase]:
        """Ask about guessed members, and return those that the conjecture misses."""
        shortest = heapq.nsmallest(_SHORTEST, self.budget.oracle.accepted, key=_order)
        goals = self._search.observations.goals
        longest = max(map(_length, goals))
        seeds = sorted(dict.fromkeys(goals + [seed for seed in shortest if _length(seed) <= longest]), key=_order)
        for phrase in chain(
            variations(self._rules, self._search.spare_rules, self._longest, _GUESSES),
            analogies(seeds, Cooccurrence(self.budget.oracle.accepted), _GUESSES),
        ):
            if self._is_near(phrase) and not self._derives(phrase):
                self.budget.ask(phrase)
        return self._found()

    def _is_near(self, phrase: Phrase) -> bool:
        """Whether it is not much longer than the examples. Chasing longer members might never end."""
        return _length(phrase) <= 4 * self._longest + 2 and _parts(phrase) <= 2 * self._most_parts + 2

    def _missed(self, members: Iterable[Phrase]) -> list[Phrase]:
        """The shortest member that the conjecture misses, and a few that are about as short."""
        found: list[Phrase] = []
        for phrase in sorted(members, key=_order):
            if found and (len(found) == _MISSES or _length(phrase) > _length(found[0]) + 2):
                break
            if not self._derives(phrase):
                found.append(phrase)
        return found[:: (len(found) + 2) // 3 or 1]

    def _explain(self, missed: list[Phrase]) -> None:
        if self._progress:
            self._progress(f"{self.budget.oracle.queries:,} queries", _length(missed[0]) / (2 * self._longest + 2))
        if not self._shrinks(missed[0]):
            self._adopt(self._search.explain(missed))

    def _shrinks(self, member: Phrase) -> bool:
        """Whether the oracle accepts a smaller tree, cut from this one, that the conjecture misses too."""
        if member in self._shrunk or len(list(subtrees(member.tree))) <= _SMALL:
            return False
        self._shrunk.add(member)
        smaller = reductions(member, Cooccurrence(self.budget.oracle.accepted), self.budget)
        if found := any(not self._derives(phrase) and self.budget.ask(phrase) for phrase in smaller):
            self._shrunk.remove(member)
        return found

    def _adopt(self, rules: list[CandidateRule]) -> None:
        """Make the rules the conjecture, after replacing those that probes refute."""
        while rejected := self._rejected(rules):
            rules = self._search.retract(rejected)
        self._hold(rules)

    def _rejected(self, rules: list[CandidateRule]) -> list[Probe]:
        members = probes(rules, self._effort, max_size=2 * (self._longest + self._effort))
        return list(islice((probe for probe in members if not self.budget.ask(probe.phrase)), 3))

    def _hold(self, rules: list[CandidateRule]) -> None:
        self._rules, self._recogniser = rules, Recogniser(as_rule_set(rules))

    def _derives(self, phrase: Phrase) -> bool:
        return self._recogniser.derive(phrase) is not None

    def _written(self, unfinished: str) -> RuleSet:
        missed = [example for example in self._examples if not self._derives(example)] if unfinished else []
        rules = self._rules + [CandidateRule(START, Skeleton(*example), ()) for example in missed]
        return as_rule_set(tidied(rules, self._search.bounds))._replace(unfinished=unfinished)


def _length(phrase: Phrase) -> int:
    return size(phrase.tree) + len(phrase.words)


@lru_cache(maxsize=1 << 16)
def _parts(phrase: Phrase) -> int:
    """The number of words and distinct subtrees, with which the work on a phrase grows."""
    return len(phrase.words) + sum(1 for _ in subtrees(phrase.tree))


@lru_cache(maxsize=1 << 16)
def _order(phrase: Phrase) -> tuple[int, int]:
    """Shortest first, and then the most varied: f(a, b) can be cut in fewer misleading ways than f(a, a)."""
    return _length(phrase), -len(symbols(phrase.tree))


class _Solution(NamedTuple):
    chart: RuleChart
    rules: list[CandidateRule]


class RuleSearch:
    """The search through the stages for rules that derive the goals: members that earlier conjectures missed."""

    def __init__(self, bounds: GrammarBounds, is_primal: bool, budget: OracleBudget) -> None:
        self.bounds, self.is_primal, self.budget = bounds, is_primal, budget
        self.observations = Observations()
        self._struck: set[RuleIdentity] = set()  # the rules that probes have refuted
        self._chart: RuleChart | None = None
        self._tolerated = _TIDY
        self._latest: SearchStage | None = None
        self._steps_for_tidiness = 0
        self._overrun = Counter[SearchStage]()  # the largest allowance that each stage has overrun

    def explain(self, missed: Sequence[Phrase]) -> list[CandidateRule]:
        """Rules that also derive the first missed member. The others become goals if the chart derives them too."""
        self.observations.goals.append(missed[0])
        if chart := self._chart:
            with suppress(TooManySteps), self.budget.allowing(MAX_STAGE_STEPS):
                self._chart = None  # an interrupt would leave it half filled
                if chart.goal(missed[0]) is not None:
                    self.observations.goals += [example for example in missed[1:] if chart.goal(example) is not None]
                    if (rules := self._select(chart)) and _surplus(rules) <= self._tolerated:
                        self._chart = chart
                        return rules
        self.observations.sources.append(missed[0])
        return self._rebuild()

    def retract(self, rejected: Iterable[Probe]) -> list[CandidateRule]:
        """Rules without those that are to blame for derivations that the oracle rejected."""
        for probe in rejected:
            rule, environments = blame_primal(probe, self.budget.ask)
            self.observations.refuters |= dict.fromkeys(environments)
            if not self.is_primal:  # the environment may name a better nonterminal, but only stubs refute
                rule, stubs = blame_dual(probe, self.budget.ask)
                self.observations.refuters |= dict.fromkeys(stubs)
            self._struck.add(rule.identity())
        return self._rebuild()

    def polish(self, rules: list[CandidateRule]) -> list[CandidateRule]:
        """Smaller rules for the same goals, if a fresh start gives some."""
        self._tolerated = _TIDY
        if _surplus(rules) <= _TIDY or not self._chart:
            return rules
        best = self._tidier(_Solution(self._chart, rules), self._stages())
        self._chart = best.chart
        return best.rules

    @property
    def spare_rules(self) -> list[CandidateRule]:
        """All the rules that have passed their tests."""
        return self._chart.rules if self._chart else []

    def _rebuild(self) -> list[CandidateRule]:
        """The rules of the first stage that derives the goals, or of another if those look like a list."""
        self._chart, untried = None, self._stages(self._latest)
        best = self._tidier(next(filter(None, starmap(self._within, untried))), untried)
        self._chart, self._latest = best.chart, best.chart.stage
        self._tolerated = max(_TIDY, _surplus(best.rules) + 1)
        return best.rules

    def _tidier(self, best: _Solution, untried: Iterator[tuple[SearchStage, int]]) -> _Solution:
        """Try more stages while the rules look like a list, but spend no more on that than on all else."""
        while _surplus(best.rules) > self._tolerated:
            stage, steps = next(untried)
            start = self.budget.spent
            if 2 * self._steps_for_tidiness + steps > start + 2 * _ALLOWANCES[0]:
                break
            if (other := self._within(stage, steps)) and price(other.rules) < price(best.rules):
                best = other
            self._steps_for_tidiness += self.budget.spent - start
        return best

    def _stages(self, first: SearchStage | None = None) -> Iterator[tuple[SearchStage, int]]:
        """Each stage with an allowance of steps. One that overruns it waits until the others have had their turn."""
        smallest = min(max(size(tree), len(words)) for words, tree in self.observations.goals)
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

    def _within(self, stage: SearchStage, steps: int) -> _Solution | None:
        try:
            with self.budget.allowing(steps):
                solution = self._solve(stage)
        except TooManySteps:
            self.budget.spend()  # it may be an outer allowance that ended
            self._overrun[stage] = steps
            return None
        return solution if solution.rules else None

    def _solve(self, stage: SearchStage) -> _Solution:
        def cooccurrence() -> Cooccurrence:
            return Cooccurrence(self.budget.oracle.accepted if stage.uses_cooccurrence else ())

        nonterminals = list(concepts(self.observations, stage, cooccurrence(), self.is_primal, self.budget))
        chart = RuleChart(nonterminals, stage, cooccurrence(), self._struck, self.budget)
        return _Solution(chart, self._select(chart))

    def _select(self, chart: RuleChart) -> list[CandidateRule]:
        """Few rules that derive all goals, or none. The latest sources are likeliest to fail, so they go first."""
        vertices = []
        for example in dict.fromkeys([*self.observations.sources[::-1], *self.observations.goals]):
            if (vertex := chart.goal(example)) is None:
                return []
            vertices.append(vertex)
        return select(chart, vertices, self.budget)


def _surplus(rules: Sequence[CandidateRule]) -> int:
    """How much the rules look like a list: they outnumber the symbols and words, or they repeat them."""
    skeletons = [rule.skeleton for rule in tidied(rules, GrammarBounds())]
    words = [part for skeleton in skeletons for part in skeleton.words if isinstance(part, str)]
    symbols = [symbol for skeleton in skeletons for symbol in skeleton.tree.symbols() if symbol.kind is not Kind.HOLE]
    repeats = max(len(words) - len(set(words)), len(symbols) - len(set(symbols)))
    return max(len(skeletons) - max(len(set(words)), len(set(symbols))), repeats // 2)
