"""Building a forest one cell at a time, with a beam. The parser's chart and the learner's search both do that.

A cell's nodes are merged by key as edges arrive; `close_cell` then keeps the best of each group.
"""

from typing import NamedTuple

import numpy as np

from semgram.kernels.compilation import IMPOSSIBLE, Array, inner, record
from semgram.kernels.forest import EDGE, NONE, TOTAL

GROUPS = 3
MAX_BEAM = 256  # a wider beam prunes nothing
FULL = -2  # in place of a root: the workspace was too small

_COUNTS = record(nodes="i8", edges="i8", cell_nodes="i8", cell_edges="i8", best="f8", full="?")


class Workspace(NamedTuple):
    nodes: Array
    edges: Array
    counts: Array  # one record
    by_key: Array  # the open cell's nodes
    cells_used: Array  # where each node stands in `by_key`; then, its number after pruning
    top: Array  # the greatest merits in the open cell; a merit is a score plus its estimate
    totals: Array
    posteriors: Array


def new_workspace(size: int, node: np.dtype[np.void]) -> Workspace:
    """Room for `size` nodes, a power of two. A node has at least a `key`, a `score`, an `estimate` and a `group`.

    The estimate is a guess at what the rest of the sentence will add to the score. Only pruning uses it.
    """
    return Workspace(
        np.empty(size, node),
        np.empty(8 * size, EDGE),
        np.zeros(1, _COUNTS),
        np.full(size // 2, NONE, np.int32),
        np.empty(size, np.int32),
        np.empty(MAX_BEAM),
        np.empty(size, TOTAL),
        np.empty(8 * size),
    )


@inner
def clear(work: Workspace) -> None:
    counts = work.counts[0]
    counts.nodes = counts.edges = counts.cell_nodes = counts.cell_edges = 0
    counts.best, counts.full = IMPOSSIBLE, False


@inner
def reach(work: Workspace, key: int, score: float, estimate: float) -> int:
    """The open cell's node with this key, now with at least this score. A new node's `group` is NONE."""
    counts, mask = work.counts[0], len(work.by_key) - 1
    counts.best = max(counts.best, score + estimate)
    cell = (key >> 8) & mask
    while work.by_key[cell] != NONE:
        node = work.nodes[work.by_key[cell]]
        if node.key == key:
            node.score = max(node.score, score)
            return int(work.by_key[cell])
        cell = (cell + 1) & mask
    if counts.nodes == len(work.nodes) - 1 or counts.nodes - counts.cell_nodes > mask // 2:
        counts.full = True  # the last node soaks up the rest, and the caller starts again with more room
        return len(work.nodes) - 1
    node = work.nodes[counts.nodes]
    # A trace of the key in the estimate breaks ties, so that a beam keeps no more nodes than it should.
    node.key, node.score, node.estimate, node.group = key, score, estimate + (key & 0xFFFF) * 1e-12, NONE
    work.by_key[cell], work.cells_used[counts.nodes] = counts.nodes, cell
    counts.nodes += 1
    return int(counts.nodes - 1)


@inner
def add_edge(
    work: Workspace, parent: int, first: int, second: int, item: int, skip_start: int, skip_end: int, score: float
) -> None:
    counts = work.counts[0]
    if counts.full or counts.edges == len(work.edges):
        counts.full = True
        return
    edge = work.edges[counts.edges]
    edge.parent, edge.first, edge.second, edge.item = parent, first, second, item
    edge.skip_start, edge.skip_end, edge.score = skip_start, skip_end, score
    counts.edges += 1


@inner
def _cutoff(work: Workspace, group: int, beam: int, floor: float) -> float:
    """The merit of the group's last node within the beam."""
    counts = work.counts[0]
    if beam > MAX_BEAM or counts.nodes - counts.cell_nodes <= beam:
        return floor
    for place in range(beam):
        work.top[place] = floor
    for index in range(counts.cell_nodes, counts.nodes):
        if work.nodes[index].group == group:
            insert(work.top, beam - 1, work.nodes[index].score + work.nodes[index].estimate)
    return float(work.top[beam - 1])


@inner
def insert(top: Array, last: int, merit: float) -> None:
    """Keep the greatest merits in `top[: last + 1]`, in falling order."""
    if merit > top[last]:
        while last and top[last - 1] < merit:
            top[last], last = top[last - 1], last - 1
        top[last] = merit


@inner
def close_cell(work: Workspace, beam: int, margin: float) -> None:
    """Keep, of each group, the best `beam` nodes that are within `margin` of the cell's best."""
    counts, nodes, renumbered = work.counts[0], work.nodes, work.cells_used
    floor = counts.best - margin
    cutoffs = (_cutoff(work, 0, beam, floor), _cutoff(work, 1, beam, floor), _cutoff(work, 2, beam, floor))
    kept = counts.cell_nodes
    for index in range(counts.cell_nodes, counts.nodes):
        work.by_key[work.cells_used[index]] = NONE
        renumbered[index] = NONE
        if nodes[index].score + nodes[index].estimate >= cutoffs[nodes[index].group]:
            nodes[kept], renumbered[index] = nodes[index], kept
            kept += 1
    counts.nodes = counts.cell_nodes = kept
    kept = counts.cell_edges
    for index in range(counts.cell_edges, counts.edges):
        if renumbered[work.edges[index].parent] != NONE:
            work.edges[kept] = work.edges[index]
            work.edges[kept].parent = renumbered[work.edges[kept].parent]
            kept += 1
    counts.edges = counts.cell_edges = kept
    counts.best = IMPOSSIBLE


@inner
def trim(work: Workspace, root: int, margin: float) -> int:
    """Keep what the derivations of `root` within `margin` of the best use, and return its new number."""
    counts, nodes, renumbered = work.counts[0], work.nodes, work.cells_used
    for index in range(counts.nodes):
        renumbered[index], nodes[index].estimate = NONE, -np.inf
    renumbered[root], nodes[root].estimate = 0, 0.0
    for index in range(counts.edges - 1, -1, -1):
        edge = work.edges[index]
        best = nodes[edge.parent].estimate + edge.score
        for child in (edge.first, edge.second):
            best += 0.0 if child == NONE else nodes[child].score
        if best <= nodes[root].score - margin:
            edge.parent = NONE
            continue
        for child in (edge.first, edge.second):
            if child != NONE:
                renumbered[child], nodes[child].estimate = 0, max(nodes[child].estimate, best - nodes[child].score)
    kept = 0
    for index in range(counts.nodes):
        if renumbered[index] != NONE:
            work.nodes[kept], renumbered[index] = work.nodes[index], kept
            kept += 1
    counts.nodes, kept = kept, 0
    for index in range(counts.edges):
        if work.edges[index].parent != NONE:
            work.edges[kept] = work.edges[index]
            edge = work.edges[kept]
            edge.parent = renumbered[edge.parent]
            edge.first = NONE if edge.first == NONE else renumbered[edge.first]
            edge.second = NONE if edge.second == NONE else renumbered[edge.second]
            kept += 1
    counts.edges = kept
    return int(renumbered[root])
