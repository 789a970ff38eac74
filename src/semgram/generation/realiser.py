"""The derivations of a meaning, best first: a top-down search that works only where the best one may lie.

A goal is a category and a part of the meaning, in a slot of some entry. Each goal has a queue of attempts to meet it,
ordered by their scores, in which a goal not yet met counts by an estimate from its symbols. A goal works on its queue
until it finds a derivation, or falls so far behind that its parent has something better to try.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.generation.gaps import Assumption, with_implied
from semgram.generation.index import SENTENCE, Choice, Stock, slots_for
from semgram.generation.language_model import Fluency
from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.unification import side
from semgram.terms import Term
from semgram.terms.parts import symbols_in
from semgram.terms.patterns import Part, Splits, may_split, outline_of, splits

_USUAL_LINK = -1.5  # what an estimate allows for the choice of each entry
# How far an attempt may fall behind before the search leaves it. It grows with the steps taken, so that a long
# search settles for what it is on.
_SLACK, _SLACK_PER_STEP = 1.0, 0.003
_STEPS_FOR_A_RIVAL = 40


class Plan(NamedTuple):
    """A derivation without its words: the start, and then the choices that have phrases, in order."""

    score: float
    choices: tuple[Choice, ...]
    lexical: float  # the part of the score that is for the text, which wording scores anew
    affinity: float  # the part of that which is for neighbours


class _Way(NamedTuple):
    """A choice with the slots that it must fill to give some category."""

    choice: Choice
    slots: tuple[Slash, ...]
    score: float
    estimate: float  # for the choice's symbols


class _Need(NamedTuple):
    category: Category
    part: Part | None  # None if any meaning will do
    parent: str = ""
    slot: int = 0
    idle: int = 0  # how many entries in a row above it took up no symbol


# Its cost, a serial number, the way's own score, the way and, once that is split, its goals and a rank for each.
_Attempt = tuple[float, int, float, _Way, "Sequence[_Goal] | Plan | None", tuple[int, ...]]


@dataclass(slots=True, eq=False)
class _Goal:
    need: _Need
    estimate: float  # for its next derivation
    queue: list[_Attempt] | None = None
    found: list[Plan] = field(default_factory=list)

    def keep(self, plan: Plan) -> None:
        if all(plan.choices != other.choices for other in self.found):
            self.found.append(plan)


class Search:
    def __init__(
        self, meaning: Term, choices: list[Choice], stock: Stock, fluency: Fluency, idleness: int, steps: int
    ) -> None:
        """`idleness` bounds the entries in a row that take up no symbol, such as `indeed => S/S {\\p.p}`."""
        self.choices = choices if fluency.is_learned else with_implied(choices, stock)
        self.stock, self.fluency, self.idleness = stock, fluency, idleness
        self._budget, self._steps, self._limit, self._serial = steps, 0, 0, count()
        self._goals: dict[_Need, _Goal] = {}
        self._ways: dict[Category, list[_Way]] = {}
        self._fitting: dict[tuple[Category, Part], list[_Way]] = {}
        self._estimates: dict[Term, float] = {}
        for choice in self.choices:
            share = (fluency.score(choice) + _USUAL_LINK * fluency.is_learned) / (len(choice.symbols) or 1)
            for symbol in choice.symbols:
                if share > self._estimates.get(symbol, -math.inf):
                    self._estimates[symbol] = share
        self._root = self._goal(_Need(SENTENCE, Part(meaning)))

    def next_plans(self, wanted: int, margin: float) -> list[Plan]:
        """The next derivation, and up to `wanted` in all if others within `margin` of it are quickly found."""
        root, known, self._limit = self._root, len(self._root.found), self._budget
        if self._advance(root, -math.inf):
            self._limit = min(self._limit, self._steps + _STEPS_FOR_A_RIVAL * wanted)
            while len(root.found) < known + wanted and self._advance(root, root.found[known].score - margin):
                pass
        elif root.queue:
            raise LimitError("the search for a sentence takes too many steps")
        return root.found[known:]

    def _goal(self, need: _Need) -> _Goal:
        if (goal := self._goals.get(need)) is None:
            goal = self._goals[need] = _Goal(need, self._estimate(need.part.body) if need.part else 0.0)
        return goal

    def _estimate(self, term: Term) -> float:
        """Equal children count once, since one phrase may stand for them all."""
        if (estimate := self._estimates.get(term)) is None:
            estimate = self._estimates[term] = sum(map(self._estimate, dict.fromkeys(term.children)))
        return estimate

    def _advance(self, goal: _Goal, floor: float) -> bool:
        """Look for the goal's next derivation among the attempts that may score above `floor`."""
        if goal.queue is None:
            goal.queue = self._first_attempts(goal)
        queue, known = goal.queue, len(goal.found)
        while queue and -queue[0][0] >= floor and len(goal.found) == known and self._steps < self._limit:
            self._steps += 1
            _, _, own, way, children, ranks = heappop(queue)
            if children is None:
                self._split(goal.need, queue, own, way)
                continue
            if isinstance(children, Plan):
                goal.keep(children)
                continue
            rival = max(floor, -queue[0][0] if queue else floor)
            while True:
                score, waiting = _outlook(own, children, ranks)
                lead = score - rival + _SLACK + _SLACK_PER_STEP * self._steps if score > -math.inf else score
                if not waiting or lead < 0 or self._steps >= self._limit:
                    break
                self._advance(waiting, waiting.estimate - lead)
            if waiting or lead < 0:
                self._push(queue, own, way, children, ranks)
                continue
            arguments = [child.found[rank] for child, rank in zip(children, ranks, strict=True)]
            if plan := self._joined(score, way, arguments):
                if lead + plan.score - score >= 0:
                    goal.keep(plan)
                else:
                    heappush(queue, (-plan.score, next(self._serial), own, way, plan, ()))
            # Each tuple of ranks is reached in one way only.
            for at in range(max([at for at, rank in enumerate(ranks) if rank], default=0), len(ranks)):
                self._push(queue, own, way, children, (*ranks[:at], ranks[at] + 1, *ranks[at + 1 :]))
        goal.estimate = -queue[0][0] if queue else -math.inf
        return len(goal.found) > known

    def _first_attempts(self, goal: _Goal) -> list[_Attempt]:
        category, part, parent, slot, _ = goal.need
        link, serial, attempts = self.fluency.link, self._serial, list[_Attempt]()
        for way in self._ways_to(category, part) if part else self._all_ways(category):
            own = way.score + link(parent, slot, way.choice.tag) if self.fluency.is_learned else way.score
            rest = goal.estimate - way.estimate if part and way.slots else 0.0
            attempts.append((-own - rest, next(serial), own, way, None, ()))
        heapify(attempts)
        return attempts

    def _all_ways(self, category: Category) -> list[_Way]:
        if category not in self._ways:
            score, estimate = self.fluency.score, self._estimates.__getitem__
            self._ways[category] = [
                _Way(choice, slots, score(choice), math.fsum(map(estimate, choice.symbols)))
                for choice in self.choices
                for slots in slots_for(choice.category, category)
            ]
        return self._ways[category]

    def _ways_to(self, category: Category, part: Part) -> list[_Way]:
        if (found := self._fitting.get((category, part))) is None:
            symbols, outline = symbols_in(part.body), outline_of(part)
            found = self._fitting[category, part] = [
                way
                for way in self._all_ways(category)
                if (way.choice.symbols <= symbols if way.slots else way.choice.symbols == symbols)
                and (self.stock.empties or may_split(way.choice.shape, len(way.slots), outline))
            ]
        return found

    def _split(self, need: _Need, queue: list[_Attempt], own: float, way: _Way) -> None:
        choice, part = way.choice, need.part
        if part is None:
            found = Splits(((None,) * len(way.slots),), 1)
        elif isinstance(choice, Assumption):
            found = choice.splits(part)
        else:
            found = splits(choice.term, self.stock.may_be_functions(way.slots), part, self.stock.empties)
        self._steps += found.steps
        tag, bulk = choice.tag if self.fluency.is_learned else "", _bulk(part.body) if part else 0
        for split in found.splits:
            children = []
            for slot, argument in enumerate(split):
                idle = need.idle + 1 if (_bulk(argument.body) if argument else 0) >= bulk else 0
                if idle > self.idleness:
                    break
                children.append(self._goal(_Need(way.slots[slot].argument, argument, tag, slot, idle)))
            else:
                self._push(queue, own, way, children, (0,) * len(children))

    def _joined(self, score: float, way: _Way, arguments: list[Plan]) -> Plan | None:
        """The way's derivation. Entries that come to stand side by side add to its score."""
        choice, choices = way.choice, joined_choices(way.choice, way.slots, [each.choices for each in arguments])
        if isinstance(choice, Assumption) and not (choices := choice.discharged(choices)):
            return None
        lexical = sum([each.lexical for each in arguments], way.score if choice.phrases else 0.0)
        if not self.fluency.is_learned:
            return Plan(score, choices, lexical, 0.0)
        affinity = sum(map(self.fluency.affinity, choices, choices[1:]))
        gain = affinity - sum([each.affinity for each in arguments])
        return Plan(score + gain, choices, lexical + gain, affinity)

    def _push(
        self, queue: list[_Attempt], own: float, way: _Way, goals: Sequence[_Goal], ranks: tuple[int, ...]
    ) -> None:
        if (score := _outlook(own, goals, ranks)[0]) > -math.inf:
            heappush(queue, (-score, next(self._serial), own, way, goals, ranks))


def joined_choices(choice: Choice, slots: Sequence[Slash], arguments: Sequence[Sequence[Choice]]) -> tuple[Choice, ...]:
    """A choice and those of its arguments, in the order of the sentence. A rule takes no place."""
    choices: tuple[Choice, ...] = (choice,) if choice.phrases or not slots or choice.is_start else ()
    for slot, argument in zip(slots, arguments, strict=True):
        choices = (*choices, *argument) if side(slot) == RIGHT else (*argument, *choices)
    return choices


def _outlook(own: float, children: Sequence[_Goal], ranks: tuple[int, ...]) -> tuple[float, _Goal | None]:
    """The score of a way with its goals' derivations of these ranks, and a goal that has yet to find its own."""
    waiting = None
    for child, rank in zip(children, ranks, strict=True):
        if rank < len(child.found):
            own += child.found[rank].score
        else:
            own, waiting = own + child.estimate, waiting or child
    return own, waiting


@lru_cache(maxsize=1 << 14)
def _bulk(term: Term) -> int:
    """How many symbols a term has."""
    return sum(map(_bulk, term.children)) if term.children else int(term.is_symbol)
