"""Completion: the passive items that an active item makes, each with the split that would be its entry."""

import numpy as np

from semgram.kernels.beam import Workspace, add_edge, reach
from semgram.kernels.compilation import Record, inner, mix
from semgram.kernels.forest import NONE
from semgram.kernels.weights import find
from semgram.learning.statistical.buffers import EMPTY, PASSIVE, Buffers, Problem, outside_estimate
from semgram.learning.statistical.splitting import (
    CONTEXT,
    CONTEXT_SHIFT,
    LEFT_CONTEXT,
    LEFT_PART,
    MAX_FREE,
    RIGHT_PART,
    ROOT,
    SORT_STEP,
    category_of,
    closure,
    count_bits,
    fingerprint,
    lowest_node,
)
from semgram.learning.statistical.term_arrays import BAG, MAX_SYMBOLS, SYMBOL

_MAX_TILES = 12
_SIZE_COST = 0.35

# What EM charges for each use of an entry that does more than its word says. Likelihood alone would let
# every word carry the conjunctions and null-aligned symbols around it; these costs leave them to rules.
_JOINING_COST = 3.0  # for a conjunction, or an argument that is a record without its head
_EXTRA_COST = 1.0  # for each symbol besides its constant, its roles and those that the word nearly always brings
_EMPTY_COST = 1.0
_SPREAD_COST = 4.0  # for a role that only syntax tells from others, unless the entry is the record's head


@inner
def complete(problem: Problem, active: Record, work: Workspace, buffers: Buffers) -> None:
    """Add the part that an active item makes, if it lacks only copies of its arguments.

    If it has no arguments and lacks one whole subtree, add it as a context that takes that subtree from either side.
    """
    nodes = problem.nodes
    if not active.covered:
        return
    top = lowest_node(nodes, active.covered)
    whole, free = closure(nodes, top, active.covered)
    missing, modified = whole & ~active.covered, 0
    if count_bits(free) > MAX_FREE or (
        active.count == 1 and active.covered == work.nodes[active.arguments[0]].covered and not missing
    ):
        return
    split = _split_of(active, work, buffers)
    split.top, split.whole, split.part, split.free = top, whole, whole, free
    split.category = category_of(nodes[top], whole, free)
    for position in range(active.count):
        argument = work.nodes[active.arguments[position]]
        modified += nodes[top].shape == BAG and top in (np.int64(argument.top), nodes[argument.top].parent)
        others, lowest = argument.occurrences & missing, argument.part & -argument.part
        while others:
            copy = argument.part // lowest * (others & -others)
            if copy & missing == copy:
                missing, split.areas[position] = missing ^ copy, split.areas[position] | copy
                split.starts[position] |= others & -others
            others &= others - 1
    if not missing:
        if modified < 2 or active.group == EMPTY:
            occurrences = nodes[top].copies if whole == nodes[top].mask else 0
            _add_passive(problem, active, split, whole, occurrences, split.category, work, buffers)
        return
    gap = lowest_node(nodes, missing)
    if active.count or nodes[gap].mask != missing or nodes[gap].depth or nodes[top].shape != SYMBOL:
        return
    above = nodes[gap].parent
    while above != top and nodes[above].shape == SYMBOL:
        above = nodes[above].parent
    for rights in range(2 if above == top else 0):
        category, gap_category = split.category, nodes[gap].sort * SORT_STEP
        split = _split_of(active, work, buffers)
        split.top, split.whole, split.free, split.category = top, whole, 0, category
        split.part, split.count, split.rights = active.covered | (RIGHT_PART if rights else LEFT_PART), 1, rights
        split.parts[0], split.areas[0], split.starts[0] = 0, missing, missing & -missing
        split.frees[0], split.categories[0] = 0, gap_category
        packed = CONTEXT | (0 if rights else LEFT_CONTEXT) | (category << CONTEXT_SHIFT) | gap_category
        _add_passive(problem, active, split, active.covered, 0, packed, work, buffers)


@inner
def complete_range(problem: Problem, active: Record, work: Workspace, buffers: Buffers) -> None:
    """Add each range of the sequence that an active item's arguments and symbols tile, each of them at least once."""
    nodes, tiles = problem.nodes, buffers.tiles
    own, count, length = buffers.fragments[active.chunk, active.fragment].mask, active.count, len(problem.symbol_nodes)
    for position in range(count):
        argument = work.nodes[active.arguments[position]]
        tiles[position, 0], tiles[position, 1] = count_bits(argument.part), argument.occurrences
    for bit in range(length):
        if (own >> bit) & 1:
            tiles[count, 0], tiles[count, 1], count = 1, nodes[problem.symbol_nodes[bit]].copies, count + 1
    for first in range(length * count):
        origin, tile = first // count, first % count
        at, used, occurrences, starts_0, starts_1, literals = origin, 0, -1, 0, 0, 0
        for laid in range(_MAX_TILES if (tiles[tile, 1] >> origin) & 1 else 0):
            used, occurrences = used | (1 << tile), occurrences & (tiles[tile, 1] >> (at - origin))
            if tile >= active.count:
                literals |= 1 << at
            elif tile:
                starts_1 |= 1 << at
            else:
                starts_0 |= 1 << at
            at += tiles[tile, 0]
            is_first_copy = occurrences & -occurrences == 1 << origin
            if is_first_copy and used == (1 << count) - 1 and (laid or not active.count):
                split = _split_of(active, work, buffers)
                split.whole = split.part = (1 << at) - (1 << origin)
                split.top, split.own, split.free = lowest_node(nodes, split.whole), literals, 0
                split.category = nodes[0].sort * SORT_STEP
                for position in range(active.count):
                    split.starts[position] = starts_1 if position else starts_0
                    split.areas[position] = split.starts[position] * ((1 << tiles[position, 0]) - 1)
                _add_passive(problem, active, split, active.covered, occurrences, split.category, work, buffers)
            tile, merit = NONE, 0
            for other in range(count):  # an unused tile if one fits, else the longest
                other_merit = tiles[other, 0] + (0 if (used >> other) & 1 else MAX_SYMBOLS)
                if (tiles[other, 1] >> at) & 1 and other_merit > merit:
                    tile, merit = other, other_merit
            if tile == NONE:
                break


@inner
def _add_passive(
    problem: Problem,
    active: Record,
    split: Record,
    covered: int,
    occurrences: int,
    category: int,
    work: Workspace,
    buffers: Buffers,
) -> None:
    before, estimate = active.score, outside_estimate(covered, buffers.status[0])
    if before + estimate < work.counts[0].best - buffers.status[0].margin:
        return
    key = mix(active.key, split.part)
    memo = buffers.memo[(key >> 8) & (len(buffers.memo) - 1)]
    if memo.key != key:
        memo.key, memo.score, memo.split = key, score_split(problem, split, buffers), keep_split(buffers)
    score = memo.score + (split.alignment if split.chunk == len(problem.chunks) - 1 else 0.0)
    if before + score + estimate < work.counts[0].best - buffers.status[0].margin:
        return
    index, top = reach(work, mix(0, split.part), before + score, estimate), problem.nodes[split.top]
    passive = work.nodes[index]
    passive.group, passive.covered, passive.part, passive.top, passive.category = (
        PASSIVE,
        covered,
        split.part,
        split.top,
        category,
    )
    passive.free, passive.touches, passive.occurrences = split.free, top.above | top.beside, occurrences
    add_edge(work, index, active.first, active.second, memo.split, 0, 0, score)


@inner
def score_split(problem: Problem, split: Record, buffers: Buffers) -> float:
    """Set the split's template, size and cost, and return what they add to its score."""
    split.template = fingerprint(problem.nodes, split, buffers.marks, buffers.prints)
    split.size = 2 * count_bits(split.own) - (split.constant != NONE)
    for argument in range(split.count):
        split.size += 1 + 0.3 * (count_bits(split.starts[argument]) > 1)
    split.size += problem.nodes[split.top].shape == BAG and split.category != ROOT
    split.cost = _SPREAD_COST * split.spread
    if not problem.chunks[split.chunk].is_end:
        split.cost += _JOINING_COST * split.joins * (not problem.is_flat) + _EMPTY_COST * (split.constant == NONE)
        doubtful = (
            split.own
            & ~problem.chunks[split.chunk].sure
            & ~(0 if split.constant == NONE else problem.nodes[split.constant].bit)
        )
        split.cost += _EXTRA_COST * max(0, count_bits(doubtful) - split.roles)
    score = -_SIZE_COST * split.size
    for key in (split.template, split.template + problem.chunks[split.chunk].token):
        weight = problem.known[find(problem.known, key)]
        score = max(score, weight.value) if weight.key else score
    return float(score - split.spread)


@inner
def new_split(chunk: int, fragment: Record, work: Workspace, buffers: Buffers) -> Record:
    """A split without arguments, in the first free record. The next one overwrites it unless `keep_split` is called."""
    if buffers.status[0].splits == len(buffers.splits):
        work.counts[0].full, buffers.status[0].splits = True, 0
    split = buffers.splits[buffers.status[0].splits]
    split.chunk, split.constant, split.own, split.alignment = chunk, fragment.constant, fragment.mask, fragment.score
    split.count = split.rights = 0
    return split


@inner
def keep_split(buffers: Buffers) -> int:
    buffers.status[0].splits += 1
    return int(buffers.status[0].splits - 1)


@inner
def add_argument(split: Record, passive: Record) -> None:
    at, area = split.count, passive.part & (RIGHT_PART - 1)
    split.parts[at], split.areas[at], split.starts[at] = passive.part, area, area & -area
    split.frees[at], split.categories[at], split.count = passive.free, passive.category, at + 1


@inner
def _split_of(active: Record, work: Workspace, buffers: Buffers) -> Record:
    split = new_split(active.chunk, buffers.fragments[active.chunk, active.fragment], work, buffers)
    for position in range(active.count):
        add_argument(split, work.nodes[active.arguments[position]])
    split.rights = active.rights
    return split
