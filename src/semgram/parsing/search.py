"""Running the chart from Python, in a workspace that grows to fit."""

import threading

import numpy as np

from semgram.errors import LimitError
from semgram.parsing.cells import FULL, new_workspace
from semgram.parsing.chart import NODE, Model, add_gradient, fill_chart, new_scratch
from semgram.parsing.features import PADDING
from semgram.parsing.forest import NONE, mark_best, sum_forest
from semgram.parsing.kernel import Array

NO_BEAM = 1 << 20
_MAX_NODES = 1 << 21


class Search(threading.local):
    """The forest of the last sentence that this thread ran."""

    def __init__(self) -> None:
        self.work, self.scratch = new_workspace(1 << 14, NODE), new_scratch(1 << 14, 64, 64)
        self.roots, self.runs = np.zeros(1, np.int64), 0

    def run(self, model: Model, categories: Array, tokens: Array, offers: Array, beam: int, margin: float) -> bool:
        """Build and sum a forest, and say whether it has a derivation."""
        size, length = len(self.work.nodes), len(tokens) - 2 * PADDING
        openings, longest = self.scratch.borders.shape
        if length >= longest or model.openings > openings:
            self.scratch = new_scratch(size, max(length, longest), max(model.openings, openings))
        self.runs += 1
        root = fill_chart(model, categories, tokens, offers, beam, margin, self.runs, self.work, self.scratch)
        if root == FULL:
            if size >= _MAX_NODES:
                raise LimitError("the sentence is too ambiguous to parse")
            self.work, self.scratch = new_workspace(4 * size, NODE), new_scratch(4 * size, longest, openings)
            return self.run(model, categories, tokens, offers, beam, margin)
        if root == NONE:
            return False
        nodes, edges = self.work.counts[0].item()[:2]
        self.roots[0], self.edges, self.totals = root, self.work.edges[:edges], self.work.totals[:nodes]
        self.posteriors = self.work.posteriors[:edges]
        sum_forest(self.edges, self.roots, self.totals, self.posteriors)
        return True

    def log_total(self) -> float:
        """The logarithm of the summed weights of all derivations."""
        best, _, inside, _ = self.totals[self.roots[0]].item()
        return float(best + np.log(inside))

    def best_edges(self) -> Array:
        """The numbers of the best derivation's edges."""
        used = np.empty(len(self.edges))
        mark_best(self.edges, self.roots, self.totals, used)
        return used.nonzero()[0]

    def add_gradient(self, model: Model, tokens: Array, sign: float) -> None:
        add_gradient(model, tokens, sign, self.work, self.scratch)
