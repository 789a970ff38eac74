"""Searching every pair, on any number of workers, and joining the forests into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semgram.errors import LearningError
from semgram.kernels.beam import FULL, Workspace, new_workspace
from semgram.kernels.compilation import Array
from semgram.kernels.forest import NONE
from semgram.learning.statistical.alignment import Association, Pair
from semgram.learning.statistical.proposals import propose
from semgram.learning.statistical.workspace import STATE, Problem, Room, new_room
from semgram.parallel import parallel_map

_BEAM, _MARGIN = 8, 7.0
_GUIDED_BEAM, _GUIDED_MARGIN = 4, 5.0  # where the templates of a sample of the corpus are known
_FLAT_BEAM = 32  # a sequence can be tiled in many ways that look alike at first
_PAIRS_PER_BATCH = 200


@dataclass
class Forests:
    """The forests of all pairs as one. Skips count units across all pairs, and items are numbers of cuts."""

    edges: Array
    roots: Array
    cuts: Array
    pair_numbers: Array


def search(
    pairs: Sequence[Pair],
    association: Association,
    units: Array,
    claims: Array,
    known: Array,
    is_guided: bool,
    jobs: int,
) -> Forests:
    problems = (
        (
            pair.anatomy.nodes,
            np.array(pair.anatomy.symbol_nodes),
            units[association.unit_starts[number] : association.unit_starts[number + 1]],
            claims[association.cell_starts[number] : association.cell_starts[number + 1]].reshape(len(pair.units), -1),
        )
        for number, pair in enumerate(pairs)
    )
    searched = parallel_map(_Searcher(association.is_flat, known, is_guided), problems, jobs, _PAIRS_PER_BATCH)
    found = {number: forest for number, forest in enumerate(searched) if forest}
    if not found:
        raise LearningError(
            "no pair has a derivation: the meanings have far more symbols than the sentences have words"
        )
    numbers, (all_edges, all_cuts) = list(found), zip(*found.values(), strict=True)
    edges, lengths, sizes = _joined(all_edges), list(map(len, all_edges)), list(map(len, all_cuts))
    node_starts = np.cumsum([0, *(own[-1]["parent"] + 1 for own in all_edges)])
    for fields, starts in (
        (("parent", "first", "second"), node_starts[:-1]),
        (("skip_start", "skip_end"), association.unit_starts[numbers]),
        (("item",), np.cumsum([0, *sizes[:-1]])),
    ):
        offsets = np.repeat(starts, lengths)
        for field in fields:
            edges[field] += np.where(edges[field] == NONE, 0, offsets)
    return Forests(edges, node_starts[1:] - 1, _joined(all_cuts), np.repeat(numbers, sizes))


@dataclass
class _Searcher:
    """Finds a pair's forest, as its edges and their cuts, in room that grows to fit."""

    is_flat: bool
    known: Array
    is_guided: bool
    size: int = 1 << 14

    def __call__(self, arrays: tuple[Array, Array, Array, Array]) -> tuple[Array, Array] | None:
        problem, wide = Problem(*arrays, self.is_flat, self.known), _FLAT_BEAM if self.is_flat else _BEAM
        first = (_GUIDED_BEAM, _GUIDED_MARGIN) if self.is_guided and not self.is_flat else (wide, _MARGIN)
        for beam, margin in (first, (wide, 2 * _MARGIN)):
            while (root := propose(problem, beam, margin, *self._space)) == FULL:
                self.size *= 2
                del self._space
            if root != NONE:
                work, room = self._space
                edges = work.edges[: work.counts[0]["edges"]].copy()
                has_cut = edges["item"] != NONE
                used, edges["item"][has_cut] = np.unique(edges["item"][has_cut], return_inverse=True)
                return edges, room.cuts[used]
        return None

    @cached_property
    def _space(self) -> tuple[Workspace, Room]:
        return new_workspace(self.size, STATE), new_room(self.size)


def _joined(arrays: Sequence[Array]) -> Array:
    """Like `np.concatenate`, which is slow on records."""
    return np.frombuffer(bytearray().join([array.data for array in arrays]), arrays[0].dtype)
