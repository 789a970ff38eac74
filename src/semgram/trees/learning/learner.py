"""The loop of Algorithms 1 and 2: keep the conjecture until it misses a member or derives a non-member.

The members are the examples, and whatever else the oracle has accepted on the way.
"""

import heapq
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from semgram.errors import OracleError, Place, ReadError
from semgram.limits import MAX_LEARNING_STEPS
from semgram.trees.learning.alignment import Alignment
from semgram.trees.learning.budget import Budget, Exhausted, TooManySteps
from semgram.trees.learning.chart import Candidate
from semgram.trees.learning.concepts import START
from semgram.trees.learning.exploring import analogies, reductions
from semgram.trees.learning.probing import Probe, probes, variations
from semgram.trees.learning.search import Search
from semgram.trees.learning.stages import Bounds
from semgram.trees.learning.tidying import named, tidied
from semgram.trees.membership import Recogniser
from semgram.trees.rules import RuleSet, Skeleton
from semgram.trees.text import describe
from semgram.trees.tree import Phrase, size, subtrees, symbols

if TYPE_CHECKING:
    from semgram.data.corpus import Progress

_GUESSES = 150  # of each kind, in a round of exploring
_MISSES = 12  # among which the next goals are chosen
_POLISHES = 3
_SHORTEST = 30  # members that analogies start from, besides the goals
_SMALL = 8  # distinct subtrees of an example that is not worth shrinking
_STEPS_BEYOND_EXAMPLES = 4_000_000


class Learner:
    def __init__(self, budget: Budget, is_primal: bool, bounds: Bounds, progress: "Progress | None" = None) -> None:
        self.budget, self._search, self._progress = budget, Search(bounds, is_primal, budget), progress
        self._examples = self._search.evidence.examples
        self._longest = self._most_parts = 0
        self._shrunk: set[Phrase] = set()
        self._rules: list[Candidate] = []  # always the latest that the oracle did not refute
        self._recogniser = Recogniser(named([]))
        self._settled_at = 0  # the effort of the probes that the conjecture has passed; 0 if learning was cut short
        self.conjecture = named([])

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
        """It grows without bound, so that every wrong conjecture is refuted in the end."""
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

    def _generalise(self, settled: list[Candidate] | None) -> None:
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
        return self._missed(phrase for phrase in self.budget.oracle.accepted if self._is_near(phrase))

    def _explored(self) -> list[Phrase]:
        shortest = heapq.nsmallest(_SHORTEST, self.budget.oracle.accepted, key=_order)
        goals = self._search.evidence.goals
        longest = max(map(_length, goals))
        seeds = sorted(dict.fromkeys(goals + [seed for seed in shortest if _length(seed) <= longest]), key=_order)
        for phrase in chain(
            variations(self._rules, self._search.spare_rules, self._longest, _GUESSES),
            analogies(seeds, Alignment(self.budget.oracle.accepted), _GUESSES),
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
        smaller = reductions(member, Alignment(self.budget.oracle.accepted), self.budget)
        if found := any(not self._derives(phrase) and self.budget.ask(phrase) for phrase in smaller):
            self._shrunk.remove(member)
        return found

    def _adopt(self, rules: list[Candidate]) -> None:
        while rejected := self._rejected(rules):
            rules = self._search.retract(rejected)
        self._hold(rules)

    def _rejected(self, rules: list[Candidate]) -> list[Probe]:
        members = probes(rules, self._effort, max_size=2 * (self._longest + self._effort))
        return list(islice((probe for probe in members if not self.budget.ask(probe.phrase)), 3))

    def _hold(self, rules: list[Candidate]) -> None:
        self._rules, self._recogniser = rules, Recogniser(named(rules))

    def _derives(self, phrase: Phrase) -> bool:
        return self._recogniser.derive(phrase) is not None

    def _written(self, unfinished: str) -> RuleSet:
        missed = [example for example in self._examples if not self._derives(example)] if unfinished else []
        rules = self._rules + [Candidate(START, Skeleton(*example), ()) for example in missed]
        return named(tidied(rules, self._search.bounds))._replace(unfinished=unfinished)


def _length(phrase: Phrase) -> int:
    return size(phrase.tree) + len(phrase.words)


@lru_cache(maxsize=1 << 16)
def _parts(phrase: Phrase) -> int:
    """Its words and distinct subtrees, by which the work on it grows."""
    return len(phrase.words) + sum(1 for _ in subtrees(phrase.tree))


@lru_cache(maxsize=1 << 16)
def _order(phrase: Phrase) -> tuple[int, int]:
    """Shortest first, and then the most varied: f(a, b) can be cut in fewer misleading ways than f(a, a)."""
    return _length(phrase), -len(symbols(phrase.tree))
