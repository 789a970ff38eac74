"""Running the chart from Python, in a workspace that grows to fit."""

import math
import threading
from collections.abc import Callable

import numpy as np

from semgram.errors import LimitError
from semgram.parsing.cells import FULL, Workspace, new_workspace
from semgram.parsing.chart import add_gradient, fill_chart
from semgram.parsing.features import ATOM_BITS, PADDING
from semgram.parsing.forest import NONE, sum_forest
from semgram.parsing.kernel import Array, hash_atom, inner, kernel
from semgram.parsing.layout import NODE, Model, new_scratch
from semgram.parsing.readings import Edge, Step

BEAM, NO_BEAM = 10, 1 << 20
_MAX_NODES = 1 << 21
_MAX_STEPS = 1 << 12
_hash_atom = inner(hash_atom)


class Search(threading.local):
    """The forest of the last sentence that this thread ran."""

    def __init__(self) -> None:
        self.work, self.scratch = new_workspace(1 << 14, NODE), new_scratch(1 << 14, 64, 64)
        self.root, self.runs = NONE, 0
        self._roots, self._steps = np.zeros(1, np.int64), np.empty((_MAX_STEPS, 7), np.int64)

    def run(self, model: Model, categories: Array, tokens: Array, offers: Array, beam: int, margin: float) -> bool:
        """Build and sum a forest, and say whether it has a derivation."""
        size, length = len(self.work.nodes), len(tokens) - 2 * PADDING
        openings, longest = self.scratch.borders.shape
        if length >= longest or model.openings > openings:
            self.scratch = new_scratch(size, max(length, longest), max(model.openings, openings))
        self.runs += 1
        self.root = fill_chart(model, categories, tokens, offers, beam, margin, self.runs, self.work, self.scratch)
        if self.root == FULL:
            if size >= _MAX_NODES:
                raise LimitError("the sentence is too ambiguous to parse")
            self.work, self.scratch = new_workspace(4 * size, NODE), new_scratch(4 * size, longest, openings)
            return self.run(model, categories, tokens, offers, beam, margin)
        nodes, edges = self.work.counts.item(0)[:2]
        self._roots[0], self._nodes, self._edges = self.root, self.work.nodes[:nodes], self.work.edges[:edges]
        if self.root != NONE:
            sum_forest(self._edges, self._roots, self.work.totals[:nodes], self.work.posteriors)
        return self.root != NONE

    def best_score(self) -> float:
        return float(self.work.totals.item(self.root)[0])

    def log_total(self) -> float:
        """The logarithm of the summed weights of all derivations."""
        best, _, inside, _ = self.work.totals.item(self.root)
        return float(best + math.log(inside))

    def best_steps(self, model: Model) -> tuple[list[Step], float]:
        """The best derivation, parents first, and the share of all derivations that have its symbols."""
        count = _list_best(
            self.root, self._edges, self.work.totals, self.scratch.items, self.scratch.offers, self._steps
        )
        return self._steps[:count].tolist(), _agreement(model.rows, self.work, self.scratch.items, self.scratch.offers)

    def forest(self) -> tuple[Callable[[int], list[Edge]], list[float]]:
        """The edges that make each node, and each node's best score. Most nodes are never asked for."""
        edges, order = self._edges, np.argsort(self._edges["parent"], kind="stable")
        firsts = np.searchsorted(edges["parent"][order], np.arange(len(self._nodes) + 1)).tolist()
        return lambda node: edges.take(order[firsts[node] : firsts[node + 1]]).tolist(), self._nodes["score"].tolist()

    def item(self, item: int) -> tuple[int, int, int, int]:
        """An item's row, span and offer."""
        offer, row = self.scratch.items.item(item)[:2]
        start, end, origin = self.scratch.offers.item(offer)[:3]
        return row, start, end, origin

    def phrases(self, group: int) -> list[tuple[int, int, int]]:
        """After a run without a root: the group's nodes with their spans, the longest and best first."""
        nodes = self._nodes
        ranked = np.lexsort((-nodes["score"], nodes["start"] - nodes["end"]))
        ranked = ranked[nodes["group"][ranked] == group]
        return list(zip(ranked.tolist(), nodes["start"][ranked].tolist(), nodes["end"][ranked].tolist(), strict=True))

    def add_gradient(self, model: Model, tokens: Array, sign: float) -> None:
        add_gradient(model, tokens, sign, self.work, self.scratch)


@kernel
def _list_best(root: int, edges: Array, totals: Array, items: Array, offers: Array, steps: Array) -> int:
    steps[0, 0], count, done = root, 1, 0
    while done < count:
        step, done = steps[done], done + 1
        edge = edges[totals[step[0]].best_edge]
        step[1], step[2] = edge.first, edge.second
        if edge.item == NONE:
            steps[count, 0], steps[count + 1, 0], count = edge.first, edge.second, count + 2
        else:
            offer = offers[items[edge.item].offer]
            step[3], step[4], step[5], step[6] = items[edge.item].row, offer.start, offer.end, offer.origin
    return count


@kernel
def _agreement(rows: Array, work: Workspace, items: Array, offers: Array) -> float:
    """Many derivations give one meaning. A node's `key` becomes a hash of its best derivation's symbols, and its
    `outlook` the share of its derivations that have them."""
    nodes, agreement = work.nodes, 0.0
    for is_summing in (False, True):
        for index in range(work.counts[0].edges):
            edge = work.edges[index]
            parent, total = nodes[edge.parent], work.totals[edge.parent]
            if edge.item == NONE:
                key = nodes[edge.first].key + nodes[edge.second].key
                share = nodes[edge.first].outlook * nodes[edge.second].outlook
            else:
                offer, share = offers[items[edge.item].offer], 1.0
                filler = offer.filler + offer.is_text * (offer.start * 256 + offer.end << ATOM_BITS)
                key = rows[items[edge.item].row].symbols + _hash_atom(filler)
            if not is_summing and total.best_edge == index:
                parent.key, parent.outlook = key, 0.0
            elif is_summing and parent.key == key and total.posterior > 0:
                parent.outlook += share * work.posteriors[index] / total.posterior
                agreement = parent.outlook
    return min(agreement, 1.0)
