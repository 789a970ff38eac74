"""A small set of rules that derives the examples, out of the thousands that pass their tests.

The smallest set is a set cover, so this is a search. A rule's price is shared among the examples that could use it.
The cheapest derivations under those shares give a first set, which is pruned. Then parts of the set are banned in
turn, to see whether something smaller takes their place.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from semgram.trees.learning.budget import Budget
from semgram.trees.learning.chart import Candidate, Chart, Edge
from semgram.trees.learning.concepts import START

_Weights = dict[int, float]  # by rule

_EDGES_PER_STEP = 10
_PROMISING = 120  # the rules with the least shares, among which the bans look for others
_KEPT = 0.05  # the share of its weight that a rule has once it is chosen


def price(rules: Collection[Candidate]) -> float:
    """The size of a grammar."""
    return sum(map(_price, rules)) + sum(1 + concept.rank for concept in {rule.head for rule in rules})


def _price(rule: Candidate) -> float:
    """Of two rules of one size, the one with more nonterminals is the more general."""
    return 3 + rule.cost - len(rule.children) / 16


def select(chart: Chart, goals: Sequence[int], budget: Budget) -> list[Candidate]:
    return _Selection(chart.rules, _Forest(chart.edges, goals, budget)).best()


class _Selection:
    def __init__(self, rules: Sequence[Candidate], forest: "_Forest") -> None:
        self.rules, self.forest, self.reach = rules, forest, forest.reach()
        self.prices = {rule: _price(rules[rule]) for rule in self.reach}
        self.shares = {rule: self.prices[rule] / count for rule, count in self.reach.items()}

    def best(self) -> list[Candidate]:
        firsts = list(filter(None, map(self._cover, self._first_weights())))
        promising = heapq.nsmallest(_PROMISING, self.shares, key=self.shares.__getitem__)
        promising += heapq.nlargest(_PROMISING // 4, self.shares, key=self._generality)
        self.shares = {rule: self.shares[rule] for rule in chain(promising, *firsts)}
        self.forest = self.forest.with_only(self.shares)
        best, tried = min(firsts, key=self._price), set[frozenset[int]]()
        while banned := next((part for part in self._parts(best) if part not in tried), None):
            tried.add(banned)
            weights = self.shares | {rule: self.shares[rule] * _KEPT for rule in best}
            if other := self._cover({rule: weight for rule, weight in weights.items() if rule not in banned}):
                best = min(best, other, key=self._price)
        return [self.rules[rule] for rule in best]

    def _price(self, rules: list[int]) -> float:
        return price([self.rules[rule] for rule in rules])

    def _generality(self, rule: int) -> tuple[int, int]:
        return self.reach[rule], len(self.rules[rule].children)

    def _first_weights(self) -> Iterator[_Weights]:
        ranks = {rule: self.rules[rule].head.rank for rule in self.shares}
        for highest in sorted(set(ranks.values())):
            yield {rule: share / self.reach[rule] for rule, share in self.shares.items() if ranks[rule] <= highest}
        yield self.shares
        # Rules with more nonterminals are more general, whatever few goals there are to show it.
        yield {rule: share / 4 ** len(self.rules[rule].children) for rule, share in self.shares.items()}

    def _parts(self, rules: list[int]) -> Iterator[frozenset[int]]:
        """All the rules of each nonterminal in use, and then each rule that no word or symbol depends on."""
        for head in dict.fromkeys(self.rules[rule].head for rule in rules):
            if head is not START:
                yield frozenset(rule for rule in self.shares if self.rules[rule].head is head)
        yield from (frozenset([rule]) for rule in rules if self.rules[rule].children or self.rules[rule].cost > 1)

    def _cover(self, weights: _Weights) -> list[int] | None:
        """Rules that derive the goals, of which none can be spared."""
        if (first := self.forest.cheapest(weights)) is None:
            return None
        used = self.forest.cheapest(weights | {rule: weights[rule] / (1 + count) for rule, count in first.items()})
        kept = used = used or first
        forest = self.forest.with_only(used)
        for rule in sorted(used, key=lambda rule: used[rule] / self.prices[rule]):
            if rule in kept:
                kept = forest.cheapest({other: weights[other] for other in kept if other != rule}) or kept
        return list(kept)


class _Forest:
    """The edges that lead to some goals."""

    def __init__(self, edges: Sequence[Edge], goals: Sequence[int], budget: Budget) -> None:
        into = defaultdict[int, list[Edge]](list)
        for edge in edges:
            into[edge.entry].append(edge)
        self.goals, self.budget, self.edges = goals, budget, list[Edge]()
        stack = list(goals)
        while stack:
            for edge in into.pop(stack.pop(), ()):
                if edge.entry not in edge.children:
                    self.edges.append(edge)
                    stack += edge.children
        self.uses = defaultdict[int, list[int]](list)
        for number, edge in enumerate(self.edges):
            for child in edge.children:
                self.uses[child].append(number)

    def with_only(self, rules: Collection[int]) -> "_Forest":
        return _Forest([edge for edge in self.edges if edge.rule in rules], self.goals, self.budget)

    def reach(self) -> dict[int, int]:
        """For each rule, how many goals have a derivation that uses it."""
        above = defaultdict(int, {goal: 1 << number for number, goal in enumerate(self.goals)})
        is_growing = True
        while is_growing:
            self.budget.spend(len(self.edges) // _EDGES_PER_STEP)
            is_growing = False
            for entry, _, children in self.edges:
                for child in children:
                    if above[entry] & ~above[child]:
                        above[child] |= above[entry]
                        is_growing = True
        goals = defaultdict[int, int](int)
        for entry, rule, _ in self.edges:
            goals[rule] |= above[entry]
        return {rule: mask.bit_count() for rule, mask in goals.items()}

    def cheapest(self, weights: _Weights) -> Counter[int] | None:
        """How often the cheapest derivations use each rule; None if the rules that have weights miss a goal."""
        edges = self.edges
        self.budget.spend(1 + len(edges) // _EDGES_PER_STEP)
        waiting = [len(edge.children) for edge in edges]
        totals = [weights.get(edge.rule, math.inf) for edge in edges]
        agenda = [(total, number) for number, total in enumerate(totals) if not waiting[number] and total < math.inf]
        heapq.heapify(agenda)
        best: dict[int, Edge] = {}
        while agenda:
            total, number = heapq.heappop(agenda)
            if (entry := edges[number].entry) not in best:
                best[entry] = edges[number]
                for use in self.uses[entry]:
                    waiting[use] -= 1
                    totals[use] += total
                    if not waiting[use] and totals[use] < math.inf and edges[use].entry not in best:
                        heapq.heappush(agenda, (totals[use], use))
        if not all(goal in best for goal in self.goals):
            return None
        used, stack = Counter[int](), list(self.goals)
        while stack:
            if edge := best.pop(stack.pop(), None):
                used[edge.rule] += 1
                stack += edge.children
        return used
