"""Forests: packed sets of derivations, and the sums and maxima over them.

An edge makes its parent node from at most two earlier nodes, an item and a run of skipped words. Edges come in an
order in which a node is finished before it is used.
"""

import numpy as np

from semgram.kernels.compilation import IMPOSSIBLE, Array, Record, inner, kernel, record

NONE = -1
EDGE = record(parent="i4", first="i4", second="i4", item="i4", skip_start="i4", skip_end="i4", score="f8")
TOTAL = record(best="f8", best_edge="i8", inside="f8", posterior="f8")


@inner
def _best_through(edge: Record, totals: Array) -> float:
    score: float = edge.score
    if edge.first != NONE:
        score += totals[edge.first].best
    if edge.second != NONE:
        score += totals[edge.second].best
    return score


@kernel
def sum_forest(edges: Array, roots: Array, totals: Array, posteriors: Array) -> None:
    """Find each node's best edge, and each edge's share of the derivations of its root.

    A node's `inside` is its summed probability relative to its best derivation's, which needs no logarithms.
    """
    for node in range(len(totals)):
        total = totals[node]
        total.best, total.best_edge, total.inside, total.posterior = IMPOSSIBLE * 1e9, NONE, 0.0, 0.0
    for index in range(len(edges)):
        total, score = totals[edges[index].parent], _best_through(edges[index], totals)
        if score > total.best:
            total.best, total.best_edge = score, index
    for index in range(len(edges)):
        edge = edges[index]
        share = np.exp(_best_through(edge, totals) - totals[edge.parent].best)
        if edge.first != NONE:
            share *= totals[edge.first].inside
        if edge.second != NONE:
            share *= totals[edge.second].inside
        posteriors[index] = share
        totals[edge.parent].inside += share
    for root in roots:
        totals[root].posterior = 1.0
    for index in range(len(edges) - 1, -1, -1):
        edge = edges[index]
        posteriors[index] *= totals[edge.parent].posterior / totals[edge.parent].inside
        if edge.first != NONE:
            totals[edge.first].posterior += posteriors[index]
        if edge.second != NONE:
            totals[edge.second].posterior += posteriors[index]


@kernel
def mark_best(edges: Array, roots: Array, totals: Array, used: Array) -> None:
    """After `sum_forest`, set `used` to 1 on the edges of each root's best derivation, and to 0 elsewhere."""
    for index in range(len(edges)):
        used[index] = 0.0
    for root in roots:
        used[totals[root].best_edge] = 1.0
    for index in range(len(edges) - 1, -1, -1):
        if used[index]:
            if edges[index].first != NONE:
                used[totals[edges[index].first].best_edge] = 1.0
            if edges[index].second != NONE:
                used[totals[edges[index].second].best_edge] = 1.0
