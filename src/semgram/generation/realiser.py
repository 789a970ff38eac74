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
from semgram.generation.index import SENTENCE, Assumption, LexicalIndex, LexicalItem, slots_for, with_implied
from semgram.generation.language_model import LanguageModel
from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.unification import side
from semgram.limits import Budget
from semgram.terms import Term
from semgram.terms.matching import Matcher, Split, may_split
from semgram.terms.parts import Part, symbols_in

_USUAL_LINK = -1.5  # what an estimate allows for the link to each entry
# How far an attempt may fall behind before the search leaves it. It grows with the steps taken, so that a long
# search settles for what it is on.
_SLACK, _SLACK_PER_STEP = 1.0, 0.003
_STEPS_FOR_A_RIVAL = 40  # once there is a derivation, for each further one that is wanted
_STEPS_PER_SPLIT = 20_000
_LARGEST_CACHED = 80  # the size of a part whose splits are kept


class Plan(NamedTuple):
    """A derivation without its words: the start, and then the items that have phrases, in order."""

    score: float
    items: tuple[LexicalItem, ...]
    lexical: float  # the part of the score that is for the text, which wording scores anew
    affinity: float  # the part of that which is for neighbours


class _Way(NamedTuple):
    """An item with the slots that it must fill to give some category."""

    item: LexicalItem
    slots: tuple[Slash, ...]
    score: float
    estimate: float  # for the item's symbols


class _Need(NamedTuple):
    """What a goal asks for: a category that means a part, in a slot of the item with the tag `parent`."""

    category: Category
    part: Part | None  # None if any meaning will do
    parent: str = ""
    slot: int = 0
    empty_run: int = 0  # how many entries in a row above it took up no symbol


# An attempt in a goal's queue: its cost, a serial number, the way's own score, the way, and how far it has got. That is
# None at first, then its subgoals with the rank of the derivation to take from each, and at last a plan.
_Queued = tuple[float, int, float, _Way, "Sequence[_Goal] | Plan | None", tuple[int, ...]]


@dataclass(slots=True, eq=False)
class _Goal:
    need: _Need
    estimate: float  # for its next derivation
    queue: list[_Queued] | None = None
    found: list[Plan] = field(default_factory=list)

    def keep(self, plan: Plan) -> None:
        if all(plan.items != other.items for other in self.found):
            self.found.append(plan)


class Realiser:
    def __init__(
        self,
        meaning: Term,
        items: list[LexicalItem],
        index: LexicalIndex,
        model: LanguageModel,
        max_empty_run: int,
        steps: int,
    ) -> None:
        """`max_empty_run` bounds the entries in a row that take up no symbol, such as `indeed => S/S {\\p.p}`."""
        self.items = items if model.is_learned else with_implied(items, index)
        self.index, self.model, self.max_empty_run = index, model, max_empty_run
        self._budget, self._serial = Budget(steps, "the search for a sentence takes too many steps"), count()
        # The step at which the search pauses. Passing it raises nothing, since what has been found is still good.
        self._pause = self._budget.limit
        self._goals: dict[_Need, _Goal] = {}
        self._ways: dict[Category, list[_Way]] = {}
        self._fitting: dict[tuple[Category, Part], list[_Way]] = {}
        self._estimates: dict[Term, float] = {}
        for item in self.items:
            share = (model.score(item) + _USUAL_LINK * model.is_learned) / (len(item.symbols) or 1)
            for symbol in item.symbols:
                if share > self._estimates.get(symbol, -math.inf):
                    self._estimates[symbol] = share
        self._root = self._goal(_Need(SENTENCE, Part(meaning)))

    def next_plans(self, wanted: int, margin: float) -> list[Plan]:
        """The next derivation, and up to `wanted` in all if others within `margin` of it are quickly found."""
        root, known, self._pause = self._root, len(self._root.found), self._budget.limit
        if self._advance(root, -math.inf):
            self._pause = min(self._pause, self._budget.spent + _STEPS_FOR_A_RIVAL * wanted)
            while len(root.found) < known + wanted and self._advance(root, root.found[known].score - margin):
                pass
        elif root.queue:
            raise LimitError(self._budget.excuse)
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
        while queue and -queue[0][0] >= floor and len(goal.found) == known and self._budget.spent < self._pause:
            self._budget.spent += 1
            _, _, own, way, children, ranks = heappop(queue)
            if children is None:
                self._split(goal.need, queue, own, way)
                continue
            if isinstance(children, Plan):
                goal.keep(children)
                continue
            rival = max(floor, -queue[0][0] if queue else floor)
            while True:
                score, waiting = _prospect(own, children, ranks)
                lead = score - rival + _SLACK + _SLACK_PER_STEP * self._budget.spent if score > -math.inf else score
                if not waiting or lead < 0 or self._budget.spent >= self._pause:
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

    def _first_attempts(self, goal: _Goal) -> list[_Queued]:
        category, part, parent, slot, _ = goal.need
        link, serial, attempts = self.model.link, self._serial, list[_Queued]()
        for way in self._ways_to(category, part) if part else self._all_ways(category):
            own = way.score + link(parent, slot, way.item.tag) if self.model.is_learned else way.score
            rest = goal.estimate - way.estimate if part and way.slots else 0.0
            attempts.append((-own - rest, next(serial), own, way, None, ()))
        heapify(attempts)
        return attempts

    def _all_ways(self, category: Category) -> list[_Way]:
        if category not in self._ways:
            score, estimate = self.model.score, self._estimates.__getitem__
            self._ways[category] = [
                _Way(item, slots, score(item), math.fsum(map(estimate, item.symbols)))
                for item in self.items
                for slots in slots_for(item.category, category)
            ]
        return self._ways[category]

    def _ways_to(self, category: Category, part: Part) -> list[_Way]:
        if (found := self._fitting.get((category, part))) is None:
            symbols, summary = symbols_in(part.body), part.summary()
            found = self._fitting[category, part] = [
                way
                for way in self._all_ways(category)
                if (way.item.symbols <= symbols if way.slots else way.item.symbols == symbols)
                and (self.index.empties or may_split(way.item.shape, len(way.slots), summary))
            ]
        return found

    def _split(self, need: _Need, queue: list[_Queued], own: float, way: _Way) -> None:
        item, part = way.item, need.part
        splits: tuple[Split, ...]
        if part is None:
            splits, steps = ((None,) * len(way.slots),), 1
        elif isinstance(item, Assumption):
            splits, steps = item.splits(part), 1
        else:
            find = _cached_splits if part.body.size <= _LARGEST_CACHED else _splits
            splits, steps = find(item.term, self.index.may_be_functions(way.slots), part, self.index.empties)
        self._budget.spent += steps
        tag, size = item.tag if self.model.is_learned else "", _symbol_count(part.body) if part else 0
        for split in splits:
            children = []
            for slot, argument in enumerate(split):
                empty_run = need.empty_run + 1 if (_symbol_count(argument.body) if argument else 0) >= size else 0
                if empty_run > self.max_empty_run:
                    break
                children.append(self._goal(_Need(way.slots[slot].argument, argument, tag, slot, empty_run)))
            else:
                self._push(queue, own, way, children, (0,) * len(children))

    def _joined(self, score: float, way: _Way, arguments: list[Plan]) -> Plan | None:
        """The way's derivation. Entries that come to stand side by side add to its score."""
        item, items = way.item, joined_items(way.item, way.slots, [each.items for each in arguments])
        if isinstance(item, Assumption) and not (items := item.discharged(items)):
            return None
        lexical = sum([each.lexical for each in arguments], way.score if item.phrases else 0.0)
        if not self.model.is_learned:
            return Plan(score, items, lexical, 0.0)
        affinity = sum(map(self.model.affinity, items, items[1:]))
        gain = affinity - sum([each.affinity for each in arguments])
        return Plan(score + gain, items, lexical + gain, affinity)

    def _push(
        self, queue: list[_Queued], own: float, way: _Way, goals: Sequence[_Goal], ranks: tuple[int, ...]
    ) -> None:
        if (score := _prospect(own, goals, ranks)[0]) > -math.inf:
            heappush(queue, (-score, next(self._serial), own, way, goals, ranks))


def joined_items(
    item: LexicalItem, slots: Sequence[Slash], arguments: Sequence[Sequence[LexicalItem]]
) -> tuple[LexicalItem, ...]:
    """An item and those of its arguments, in the order of the sentence. A rule takes no place."""
    items: tuple[LexicalItem, ...] = (item,) if item.phrases or not slots or item.is_start else ()
    for slot, argument in zip(slots, arguments, strict=True):
        items = (*items, *argument) if side(slot) == RIGHT else (*argument, *items)
    return items


def _splits(
    function: Term, slots: tuple[bool, ...], part: Part, empties: frozenset[Term]
) -> tuple[tuple[Split, ...], int]:
    """The splits and the steps that they took. These count even if cached, so that no result depends on the cache."""
    matcher = Matcher(_STEPS_PER_SPLIT)
    return matcher.splits(function, slots, part, empties), matcher.budget.spent


_cached_splits = lru_cache(maxsize=1 << 14)(_splits)


def _prospect(own: float, children: Sequence[_Goal], ranks: tuple[int, ...]) -> tuple[float, _Goal | None]:
    """The score of a way with its goals' derivations of these ranks, and a goal that has yet to find its own."""
    waiting = None
    for child, rank in zip(children, ranks, strict=True):
        if rank < len(child.found):
            own += child.found[rank].score
        else:
            own, waiting = own + child.estimate, waiting or child
    return own, waiting


@lru_cache(maxsize=1 << 14)
def _symbol_count(term: Term) -> int:
    """How many symbols a term has."""
    return sum(map(_symbol_count, term.children)) if term.children else int(term.is_symbol)
