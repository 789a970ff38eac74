"""The search for a pair's derivations before there is a lexicon: which entries would derive this meaning?

It is CKY over the sentence's chunks. An active item is a fragment, a few connected symbols that a word seems to
express, with the arguments that it has taken so far. Once these cover a part of the meaning they make a passive item,
and the split of that part into the fragment and its arguments is a proposed entry. The beam prefers likely fragments
and known templates, so where all words but one are known, the search solves for that one, as Tellier's learner does. A
last chunk, the end of the sentence, anchors the start and the rules, which make a part from one or two others with no
word.

Where meanings are plain sequences, a part is any range with a given value, and the arguments tile it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semgram.errors import LearningError
from semgram.kernels.beam import FULL, Workspace, add_edge, clear, close_cell, new_workspace, reach, trim
from semgram.kernels.compilation import Array, Record, inner, kernel, mix
from semgram.kernels.forest import NONE
from semgram.learning.statistical.alignment import Aligner, ChunkedPair
from semgram.learning.statistical.buffers import (
    ACTIVE,
    EMPTY,
    PASSIVE,
    STATE,
    Buffers,
    Problem,
    new_buffers,
    outside_estimate,
    prepare,
)
from semgram.learning.statistical.completion import (
    add_argument,
    complete,
    complete_range,
    keep_split,
    new_split,
    score_split,
)
from semgram.learning.statistical.splitting import CONTEXT, MAX_ARGUMENTS, ROOT, count_bits
from semgram.learning.statistical.term_arrays import SYMBOL
from semgram.parallel import parallel_map

_BEAM, _MARGIN = 8, 7.0
_GUIDED_BEAM, _GUIDED_MARGIN = 4, 5.0  # where the templates of a sample of the corpus are known
_FLAT_BEAM = 32  # a sequence can be tiled in many ways that look alike at first
_PAIRS_PER_BATCH = 200
_MAX_RULE_SYMBOLS = 2
_NULL_MARGIN = 3.0  # a rule's symbols are together at most this unlikely to be null-aligned
_RULE_SHARE = 0.6  # rules apply almost anywhere, so they get only this share of the margin


@dataclass
class Forests:
    """The forests of all pairs as one. Skips count chunks across all pairs, and items are numbers of splits."""

    edges: Array
    roots: Array
    splits: Array
    pair_numbers: Array


def build_forests(pairs: Sequence[ChunkedPair], aligner: Aligner, known: Array, is_guided: bool, jobs: int) -> Forests:
    """Search every pair, on any number of workers, and join their forests."""
    chunks, alignments = aligner.scores()
    problems = (
        (
            pair.arrays.nodes,
            np.array(pair.arrays.symbol_nodes),
            chunks[aligner.chunk_starts[number] : aligner.chunk_starts[number + 1]],
            alignments[aligner.cell_starts[number] : aligner.cell_starts[number + 1]].reshape(len(pair.chunks), -1),
        )
        for number, pair in enumerate(pairs)
    )
    searched = parallel_map(_Searcher(aligner.is_flat, known, is_guided), problems, jobs, _PAIRS_PER_BATCH)
    found = {number: forest for number, forest in enumerate(searched) if forest}
    if not found:
        raise LearningError(
            "no pair has a derivation: the meanings have far more symbols than the sentences have words"
        )
    numbers, (all_edges, all_splits) = list(found), zip(*found.values(), strict=True)
    edges, lengths, sizes = _joined(all_edges), list(map(len, all_edges)), list(map(len, all_splits))
    node_starts = np.cumsum([0, *(own[-1]["parent"] + 1 for own in all_edges)])
    for fields, starts in (
        (("parent", "first", "second"), node_starts[:-1]),
        (("skip_start", "skip_end"), aligner.chunk_starts[numbers]),
        (("item",), np.cumsum([0, *sizes[:-1]])),
    ):
        offsets = np.repeat(starts, lengths)
        for field in fields:
            edges[field] += np.where(edges[field] == NONE, 0, offsets)
    return Forests(edges, node_starts[1:] - 1, _joined(all_splits), np.repeat(numbers, sizes))


@dataclass
class _Searcher:
    """Finds a pair's forest, as its edges and their splits, in arrays that grow to fit."""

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
                work, buffers = self._space
                edges = work.edges[: work.counts[0]["edges"]].copy()
                has_split = edges["item"] != NONE
                used, edges["item"][has_split] = np.unique(edges["item"][has_split], return_inverse=True)
                return edges, buffers.splits[used]
        return None

    @cached_property
    def _space(self) -> tuple[Workspace, Buffers]:
        return new_workspace(self.size, STATE), new_buffers(self.size)


def _joined(arrays: Sequence[Array]) -> Array:
    """Like `np.concatenate`, which is slow on records."""
    return np.frombuffer(bytearray().join([array.data for array in arrays]), arrays[0].dtype)


@kernel
def propose(problem: Problem, beam: int, margin: float, work: Workspace, buffers: Buffers) -> int:
    """Build the forest of a pair, whose items are `buffers.splits`, and return its root, NONE or FULL."""
    length, counts, status = len(problem.chunks) - 1, work.counts[0], buffers.status[0]
    clear(work)
    status.splits, status.margin, status.everything = 0, margin, problem.nodes[0].mask
    for memo in buffers.memo:
        memo.key = 0
    prepare(problem, buffers)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            _fill_cell(problem, start, start + width, beam, work, buffers)
    _add_starts(problem, work, buffers)
    found = counts.nodes > counts.cell_nodes
    close_cell(work, 1, np.inf)
    if counts.full:
        return FULL
    return trim(work, counts.nodes - 1, min(margin, 7.0) - 1) if found else NONE


@inner
def _fill_cell(problem: Problem, start: int, end: int, beam: int, work: Workspace, buffers: Buffers) -> None:
    counts, cells, status = work.counts[0], buffers.cells, buffers.status[0]
    cell, margin = cells[start, end], status.margin
    for bit in range(len(problem.symbol_nodes)):
        status.outside[bit] = max(buffers.best_scores[0, start, bit], buffers.best_scores[1, end, bit])
    cell.actives, counts.best = counts.nodes, -margin
    _add_fragments(problem, start, end, work, buffers)
    for middle in range(start + 1, end):
        _extend(problem, cells[start, middle], cells[middle, end], True, work, buffers)
        _extend(problem, cells[middle, end], cells[start, middle], False, work, buffers)
    close_cell(work, 2 * beam, margin)
    cell.passives, counts.best = counts.nodes, -margin
    for index in range(cell.actives, cell.passives):
        active = work.nodes[index]
        active.first, active.second = index, NONE
        if problem.is_flat:
            complete_range(problem, active, work, buffers)
        else:
            complete(problem, active, work, buffers)
    for middle in range(start + 1, start if problem.is_flat else end):
        left, right = cells[start, middle], cells[middle, end]
        _add_rules(problem, left.passives, left.end, right.passives, right.end, work, buffers)
    best = counts.best
    close_cell(work, beam, margin)
    if not problem.is_flat:
        counts.best = best
        _add_rules(problem, cell.passives, counts.nodes, NONE, NONE + 1, work, buffers)
        close_cell(work, beam // 2, margin)
    cell.end = counts.nodes


@inner
def _add_starts(problem: Problem, work: Workspace, buffers: Buffers) -> None:
    """Add the root, from each part that lacks only null-aligned symbols and is followed only by skipped words."""
    length, skipped, everything = len(problem.chunks) - 1, 0.0, problem.nodes[0].mask
    for end in range(length, 0, -1):
        for index in range(buffers.cells[0, end].passives, buffers.cells[0, end].end):
            passive = work.nodes[index]
            for fragment in buffers.fragments[length, : problem.chunks[length].fragments]:
                if fragment.mask ^ passive.part == everything and not fragment.mask & passive.part:
                    split = new_split(length, fragment, work, buffers)
                    split.top, split.category, split.part, split.whole, split.free = 0, ROOT, 0, everything, 0
                    add_argument(split, passive)
                    score = skipped + fragment.score + score_split(problem, split, buffers)
                    root = reach(work, 1, passive.score + score, 0.0)
                    work.nodes[root].group = PASSIVE
                    add_edge(work, root, index, NONE, keep_split(buffers), end, length, score)
        skipped += problem.chunks[end - 1].skip


@inner
def _add_fragments(problem: Problem, start: int, end: int, work: Workspace, buffers: Buffers) -> None:
    """Add the last chunk's fragments, skipping the chunks before it."""
    skipped, chunk = 0.0, end - 1
    for before in range(start, chunk):
        skipped += problem.chunks[before].skip
    for number in range(problem.chunks[chunk].fragments if skipped > -2 * buffers.status[0].margin else 0):
        fragment = buffers.fragments[chunk, number]
        score, estimate = skipped + fragment.score, outside_estimate(fragment.mask, buffers.status[0])
        if score + estimate >= work.counts[0].best - buffers.status[0].margin:
            index = reach(work, mix(mix(0, chunk), number), score, estimate)
            active = work.nodes[index]
            active.group, active.covered = ACTIVE if fragment.mask else EMPTY, fragment.mask
            active.chunk, active.fragment, active.count, active.rights = chunk, number, 0, 0
            add_edge(work, index, NONE, NONE, NONE, start, chunk, score)


@inner
def _extend(
    problem: Problem, functions: Record, arguments: Record, is_right: bool, work: Workspace, buffers: Buffers
) -> None:
    """Give each active item of one cell each passive item of the other that could be its next argument."""
    states = work.nodes
    for first in range(functions.actives, functions.passives if arguments.passives < arguments.end else 0):
        active = states[first]
        most = 2 if problem.is_flat or active.group == EMPTY else MAX_ARGUMENTS
        if active.count == most or (is_right and active.count > active.rights):
            continue
        if active.group == EMPTY and active.count and (is_right or not active.rights):
            continue  # a word without symbols takes an argument on each side at most
        own = buffers.fragments[active.chunk, active.fragment].mask
        for second in range(arguments.passives, arguments.end):
            passive = states[second]
            if not problem.is_flat:
                if passive.covered & active.covered or (passive.category >= CONTEXT and not own):
                    continue
                if active.covered and not _fits(problem, active, own, passive):
                    continue
            score = active.score + passive.score
            if score < work.counts[0].best - buffers.status[0].margin:
                continue
            estimate = outside_estimate(active.covered | passive.covered, buffers.status[0])
            if score + estimate < work.counts[0].best - buffers.status[0].margin:
                continue
            index = reach(work, mix(mix(active.key, passive.part), is_right), score, estimate)
            longer = states[index]
            longer.group, longer.covered = active.group, active.covered | passive.covered
            longer.chunk, longer.fragment = active.chunk, active.fragment
            longer.count, longer.rights = active.count + 1, active.rights + is_right
            for position in range(active.count):
                longer.arguments[position] = active.arguments[position]
            longer.arguments[active.count] = second
            add_edge(work, index, first, second, NONE, 0, 0, 0.0)


@inner
def _fits(problem: Problem, active: Record, own: int, passive: Record) -> bool:
    """Whether the passive item is next to the active one in the meaning, so that it could be an argument of it."""
    if passive.touches & (own or active.covered):
        return True
    # It may also stand under one or two contexts that the active item has taken, or has yet to take.
    node = problem.nodes[passive.top]
    for _ in range(2):
        if node.depth or node.parent == NONE or problem.nodes[node.parent].shape != SYMBOL:
            return False
        node = problem.nodes[node.parent]
        if node.above & own:
            return True
    return False


@inner
def _add_rules(
    problem: Problem, lefts: int, left_end: int, rights: int, right_end: int, work: Workspace, buffers: Buffers
) -> None:
    """Add what two adjacent passive items, or one if the second is NONE, make with null-aligned symbols."""
    chunk, counts, status, active = len(problem.chunks) - 1, work.counts[0], buffers.status[0], buffers.rule[0]
    for first in range(lefts, left_end):
        for second in range(rights, right_end):
            left, right, is_unary = work.nodes[first], work.nodes[first if second == NONE else second], second == NONE
            score, covered = left.score + (0.0 if is_unary else right.score), left.covered | right.covered
            if max(left.category, right.category) >= CONTEXT or (left.covered & right.covered and not is_unary):
                continue
            for number in range(problem.chunks[chunk].fragments):
                own, null_score = buffers.fragments[chunk, number].mask, buffers.fragments[chunk, number].score
                floor = counts.best - _RULE_SHARE * status.margin - score - null_score
                if null_score <= -_NULL_MARGIN or floor > 0:
                    break
                if is_unary:
                    is_joined = left.touches & own != 0 and own | covered != status.everything
                else:
                    is_joined = left.touches & (own | right.covered) != 0 and right.touches & (own | left.covered) != 0
                # The root's symbol is left to the start.
                if not is_joined or own & (covered | problem.nodes[0].bit) or count_bits(own) > _MAX_RULE_SYMBOLS:
                    continue
                if outside_estimate(covered | own, status) >= floor:
                    active.key = mix(mix(mix(-1 - is_unary, number), left.part), right.part)
                    active.chunk, active.fragment, active.group, active.covered = chunk, number, EMPTY, covered | own
                    active.score, active.first, active.second = score, first, second
                    active.count = active.rights = 2 - is_unary
                    active.arguments[0], active.arguments[1] = first, second
                    complete(problem, active, work, buffers)
