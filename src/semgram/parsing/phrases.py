"""Phrases: the packed derivations that the symbolic parsers build, and their distinct meanings, best first."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.categories import Category
from semgram.grammar.lexicon import Entry
from semgram.limits import MAX_DEDUCTION_STEPS
from semgram.terms import Term, apply
from semgram.terms.parts import eta_short

# Of two derivations with one meaning, the one with fewer steps beyond application is the one to show.
DETOUR = -1e-9


class Budget:
    """The steps that one sentence may take."""

    def __init__(self) -> None:
        self.steps = MAX_DEDUCTION_STEPS

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise LimitError("the sentence is too ambiguous to parse")


class Step(NamedTuple):
    """One way to make a phrase. Its meaning is `term` applied to those of its parts; an entry has none."""

    name: str
    term: Term
    parts: tuple[Phrase, ...] = ()
    weight: float = 0.0
    entry: Entry | None = None

    @property
    def score(self) -> float:
        return self.weight + sum([part.score for part in self.parts])


class Proof(NamedTuple):
    """One derivation of a phrase."""

    phrase: Phrase
    step: Step
    term: Term
    parts: tuple[Proof, ...]
    score: float

    def leaves(self) -> list[Proof]:
        """The entries and assumptions, from left to right."""
        return [leaf for part in self.parts for leaf in part.leaves()] if self.parts else [self]


class Phrase:
    """The words from `start` to `end` as one category, with every step that makes them so."""

    def __init__(self, category: Category, start: int, end: int, step: Step) -> None:
        self.category, self.start, self.end = category, start, end
        self.steps, self.score = [step], step.score

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self.score = max(self.score, step.score)


class Cell(dict[Category, Phrase]):
    """The phrases of one span."""

    def add(self, category: Category, start: int, end: int, step: Step) -> None:
        if category in self:
            self[category].add(step)
        else:
            self[category] = Phrase(category, start, end, step)


class Ranking:
    """Huang and Chiang's lazy k-best search, with one proof of each meaning; `\\x.f(x)` and `f` are one meaning."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._found: dict[Phrase, tuple[list[Proof], Iterator[Proof]]] = {}

    def proofs(self, phrase: Phrase) -> Iterator[Proof]:
        serial, meanings = count(), set()
        queue = [(-step.score, next(serial), step, (0,) * len(step.parts)) for step in phrase.steps]
        heapq.heapify(queue)
        while queue:
            self.budget.spend(10)
            cost, _, step, ranks = heapq.heappop(queue)
            parts = self._parts(step, ranks)
            term = apply(step.term, *[part.term for part in parts])
            if (meaning := eta_short(term)) not in meanings:
                meanings.add(meaning)
                yield Proof(phrase, step, term, parts, -cost)
            # Each tuple of ranks is reached in one way only: by raising its last rank that is not 0.
            for at in reversed(range(len(ranks))):
                following = (*ranks[:at], ranks[at] + 1, *ranks[at + 1 :])
                if len(parts := self._parts(step, following)) == len(ranks):
                    score = step.weight + sum([part.score for part in parts])
                    heapq.heappush(queue, (-score, next(serial), step, following))
                if ranks[at]:
                    break

    def _parts(self, step: Step, ranks: tuple[int, ...]) -> tuple[Proof, ...]:
        """The proofs of these ranks, as far as there are any."""
        proofs = []
        for part, rank in zip(step.parts, ranks, strict=True):
            if part not in self._found:
                self._found[part] = [], self.proofs(part)
            found, rest = self._found[part]
            if rank == len(found) and (proof := next(rest, None)):
                found.append(proof)
            proofs += found[rank : rank + 1]
        return tuple(proofs)
