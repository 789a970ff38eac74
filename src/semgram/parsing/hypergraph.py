"""Hypergraphs, which pack a sentence's derivations, and the search that reads the derivations out, best first.

A node is some words as one category, and each of its edges is one way to make it from other nodes. The symbolic chart
builds its hypergraph from the classes here. The compiled chart keeps its own in arrays; `KBest` reads either.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from semgram.grammar.categories import Category
from semgram.limits import Budget
from semgram.parsing.derivation import Derivation, Instance
from semgram.terms import Term

# The weight of a step beyond application. Of two derivations with one meaning, the one with fewer of them is shown.
DETOUR = -1e-9

# An edge as `KBest` takes it: its best score, its own weight, its tails, and a label to make its derivation from.
RankedEdge = tuple[float, float, tuple[Any, ...], Any]


class Edge(NamedTuple):
    """One way to make a node. Its meaning is `combinator` applied to those of its tails; a leaf has no tails."""

    step: str
    combinator: Term
    tails: tuple[Node, ...] = ()
    weight: float = 0.0
    entry: Instance | None = None

    @property
    def score(self) -> float:
        return self.weight + sum([tail.score for tail in self.tails])


class Node:
    """The tokens from `start` to `end` as one category, with every edge that makes them so."""

    def __init__(self, category: Category, start: int, end: int, edge: Edge) -> None:
        self.category, self.start, self.end = category, start, end
        self.edges, self.score = [edge], edge.score

    def add(self, edge: Edge) -> None:
        self.edges.append(edge)
        self.score = max(self.score, edge.score)

    def log_total(self, known: dict[Node, float]) -> float:
        """The logarithm of the summed weights of all its derivations. `known` keeps those of the nodes below."""
        if self not in known:
            totals = [edge.weight + sum([tail.log_total(known) for tail in edge.tails]) for edge in self.edges]
            known[self] = log_sum(totals)
        return known[self]


class Cell(dict[Category, Node]):
    """The nodes of one span."""

    def add(self, category: Category, start: int, end: int, edge: Edge) -> None:
        if category in self:
            self[category].add(edge)
        else:
            self[category] = Node(category, start, end, edge)


def log_sum(scores: Sequence[float]) -> float:
    best = max(scores)
    return best + math.log(sum([math.exp(score - best) for score in scores]))


class KBest:
    """The lazy k-best search of Huang and Chiang (2005).

    Each node keeps only the best derivation of each meaning, so spurious ambiguity costs nothing above it. `meaning`
    gives what two derivations share if they are the same reading, or None for one that no reading may hold.
    """

    def __init__(
        self,
        incoming: Callable[[Any], Sequence[RankedEdge]],
        derive: Callable[[Any, tuple[Derivation, ...], float], Derivation],
        meaning: Callable[[Term], Term | None],
        budget: Budget | None = None,
    ) -> None:
        self._incoming, self._derive, self._meaning, self._budget = incoming, derive, meaning, budget
        self._found: dict[Hashable, tuple[list[Derivation], Iterator[Derivation]]] = {}

    def derivations(self, node: Hashable) -> Iterator[Derivation]:
        for rank in count():
            if not (found := self._ranked((node,), (rank,))):
                return
            yield found[0]

    def _search(self, node: Hashable) -> Iterator[Derivation]:
        edges, meanings = self._incoming(node), set[Term | None]([None])
        queue = [(-best, number, (0,) * len(tails)) for number, (best, _, tails, _) in enumerate(edges)]
        heapq.heapify(queue)
        while queue:
            if self._budget:
                self._budget.spend(10)
            _, number, ranks = heapq.heappop(queue)
            _, weight, tails, label = edges[number]
            if (children := self._ranked(tails, ranks)) is None:
                continue
            derivation = self._derive(label, children, sum([child.score for child in children], weight))
            if (meaning := self._meaning(derivation.term)) not in meanings:
                meanings.add(meaning)
                yield derivation
            # Each tuple of ranks is reached in one way only: by raising its last rank that is not 0.
            for at in reversed(range(len(ranks))):
                following = (*ranks[:at], ranks[at] + 1, *ranks[at + 1 :])
                if children := self._ranked(tails, following):
                    heapq.heappush(queue, (-sum([child.score for child in children], weight), number, following))
                if ranks[at]:
                    break

    def _ranked(self, nodes: tuple[Hashable, ...], ranks: tuple[int, ...]) -> tuple[Derivation, ...] | None:
        """The nodes' derivations of these ranks, unless one has too few."""
        derivations = []
        for node, rank in zip(nodes, ranks, strict=True):
            if node not in self._found:
                self._found[node] = [], self._search(node)
            found, rest = self._found[node]
            if rank == len(found) and (derivation := next(rest, None)):
                found.append(derivation)
            if rank >= len(found):
                return None
            derivations.append(found[rank])
        return tuple(derivations)
