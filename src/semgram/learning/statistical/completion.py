"""Completion: the parts of the meaning that a draft makes, each with the cut that would be its entry."""

import numpy as np

from semgram.kernels.beam import Workspace, add_edge, reach
from semgram.kernels.compilation import Record, inner, mix
from semgram.kernels.forest import NONE
from semgram.kernels.weights import find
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
from semgram.learning.statistical.workspace import KEYLESS, PART, Problem, Room, outside_estimate

_MAX_TILES = 12
_SIZE_COST = 0.35

# What selection charges for each use of an entry that does more than its word says. Likelihood alone would let
# every word carry the conjunctions and unspoken symbols around it, and these leave them to rules.
_JOINING_COST = 3.0  # for a conjunction, or an argument that is a record without its head
_EXTRA_COST = 1.0  # for each symbol besides its key, its roles and those that the word nearly always brings
_KEYLESS_COST = 1.0
_SPREAD_COST = 4.0  # for a role that only syntax tells from others, unless the entry is the record's head


@inner
def complete(
    problem: Problem,
    draft: Record,
    work: Workspace,
    room: Room,
) -> None:
    """Add the part that a draft makes, if it lacks only copies of its arguments; or the context, if it is one."""
    nodes = problem.nodes
    if not draft.covered:
        return
    top = lowest_node(nodes, draft.covered)
    whole, free = closure(nodes, top, draft.covered)
    missing, modified = whole & ~draft.covered, 0
    if count_bits(free) > MAX_FREE or (
        draft.count == 1 and draft.covered == work.nodes[draft.arguments[0]].covered and not missing
    ):
        return
    cut = _cut_of(draft, work, room)
    cut.top, cut.whole, cut.part, cut.free = top, whole, whole, free
    cut.category = category_of(nodes[top], whole, free)
    for position in range(draft.count):
        argument = work.nodes[draft.arguments[position]]
        modified += nodes[top].shape == BAG and top in (np.int64(argument.top), nodes[argument.top].parent)
        others, lowest = argument.occurrences & missing, argument.part & -argument.part
        while others:
            copy = argument.part // lowest * (others & -others)
            if copy & missing == copy:
                missing, cut.areas[position] = missing ^ copy, cut.areas[position] | copy
                cut.starts[position] |= others & -others
            others &= others - 1
    if not missing:
        if modified < 2 or draft.group == KEYLESS:
            occurrences = nodes[top].copies if whole == nodes[top].mask else 0
            _add_part(
                problem,
                draft,
                cut,
                whole,
                occurrences,
                cut.category,
                work,
                room,
            )
        return
    gap = lowest_node(nodes, missing)
    if draft.count or nodes[gap].mask != missing or nodes[gap].depth or nodes[top].shape != SYMBOL:
        return
    above = nodes[gap].parent
    while above != top and nodes[above].shape == SYMBOL:
        above = nodes[above].parent
    for rights in range(2 if above == top else 0):
        category, gap_category = cut.category, nodes[gap].sort * SORT_STEP
        cut = _cut_of(draft, work, room)
        cut.top, cut.whole, cut.free, cut.category = top, whole, 0, category
        cut.part, cut.count, cut.rights = draft.covered | (RIGHT_PART if rights else LEFT_PART), 1, rights
        cut.parts[0], cut.areas[0], cut.starts[0] = 0, missing, missing & -missing
        cut.frees[0], cut.categories[0] = 0, gap_category
        packed = CONTEXT | (0 if rights else LEFT_CONTEXT) | (category << CONTEXT_SHIFT) | gap_category
        _add_part(problem, draft, cut, draft.covered, 0, packed, work, room)


@inner
def complete_range(problem: Problem, draft: Record, work: Workspace, room: Room) -> None:
    """Add each range of the sequence that a draft's arguments and symbols tile, each of them at least once."""
    nodes, tiles = problem.nodes, room.tiles
    own, count, length = room.fragments[draft.unit, draft.fragment].mask, draft.count, len(problem.symbol_nodes)
    for position in range(count):
        argument = work.nodes[draft.arguments[position]]
        tiles[position, 0], tiles[position, 1] = count_bits(argument.part), argument.occurrences
    for bit in range(length):
        if (own >> bit) & 1:
            tiles[count, 0], tiles[count, 1], count = 1, nodes[problem.symbol_nodes[bit]].copies, count + 1
    for first in range(length * count):
        origin, tile = first // count, first % count
        at, used, occurrences, starts_0, starts_1, literals = origin, 0, -1, 0, 0, 0
        for laid in range(_MAX_TILES if (tiles[tile, 1] >> origin) & 1 else 0):
            used, occurrences = used | (1 << tile), occurrences & (tiles[tile, 1] >> (at - origin))
            if tile >= draft.count:
                literals |= 1 << at
            elif tile:
                starts_1 |= 1 << at
            else:
                starts_0 |= 1 << at
            at += tiles[tile, 0]
            is_first_copy = occurrences & -occurrences == 1 << origin
            if is_first_copy and used == (1 << count) - 1 and (laid or not draft.count):
                cut = _cut_of(draft, work, room)
                cut.whole = cut.part = (1 << at) - (1 << origin)
                cut.top, cut.own, cut.free = lowest_node(nodes, cut.whole), literals, 0
                cut.category = nodes[0].sort * SORT_STEP
                for position in range(draft.count):
                    cut.starts[position] = starts_1 if position else starts_0
                    cut.areas[position] = cut.starts[position] * ((1 << tiles[position, 0]) - 1)
                _add_part(
                    problem,
                    draft,
                    cut,
                    draft.covered,
                    occurrences,
                    cut.category,
                    work,
                    room,
                )
            tile, merit = NONE, 0
            for other in range(count):  # an unused tile if one fits, else the longest
                other_merit = tiles[other, 0] + (0 if (used >> other) & 1 else MAX_SYMBOLS)
                if (tiles[other, 1] >> at) & 1 and other_merit > merit:
                    tile, merit = other, other_merit
            if tile == NONE:
                break


@inner
def _add_part(
    problem: Problem,
    draft: Record,
    cut: Record,
    covered: int,
    occurrences: int,
    category: int,
    work: Workspace,
    room: Room,
) -> None:
    before, estimate = draft.score, outside_estimate(covered, room.place[0])
    if before + estimate < work.counts[0].best - room.place[0].margin:
        return
    key = mix(draft.key, cut.part)
    memo = room.memo[(key >> 8) & (len(room.memo) - 1)]
    if memo.key != key:
        memo.key, memo.score, memo.cut = key, judge(problem, cut, room), keep_cut(room)
    score = memo.score + (cut.alignment if cut.unit == len(problem.units) - 1 else 0.0)
    if before + score + estimate < work.counts[0].best - room.place[0].margin:
        return
    index, top = reach(work, mix(0, cut.part), before + score, estimate), problem.nodes[cut.top]
    part = work.nodes[index]
    part.group, part.covered, part.part, part.top, part.category = PART, covered, cut.part, cut.top, category
    part.free, part.touches, part.occurrences = cut.free, top.above | top.beside, occurrences
    add_edge(work, index, draft.first, draft.second, memo.cut, 0, 0, score)


@inner
def judge(problem: Problem, cut: Record, room: Room) -> float:
    """Set the cut's template, size and cost, and return what they add to its score."""
    cut.template = fingerprint(problem.nodes, cut, room.marks, room.prints)
    cut.size = 2 * count_bits(cut.own) - (cut.key != NONE)
    for argument in range(cut.count):
        cut.size += 1 + 0.3 * (count_bits(cut.starts[argument]) > 1)
    cut.size += problem.nodes[cut.top].shape == BAG and cut.category != ROOT
    cut.cost = _SPREAD_COST * cut.spread
    if not problem.units[cut.unit].is_end:
        cut.cost += _JOINING_COST * cut.joins * (not problem.is_flat) + _KEYLESS_COST * (cut.key == NONE)
        doubtful = cut.own & ~problem.units[cut.unit].sure & ~(0 if cut.key == NONE else problem.nodes[cut.key].bit)
        cut.cost += _EXTRA_COST * max(0, count_bits(doubtful) - cut.roles)
    score = -_SIZE_COST * cut.size
    for key in (cut.template, cut.template + problem.units[cut.unit].token):
        weight = problem.known[find(problem.known, key)]
        score = max(score, weight.value) if weight.key else score
    return float(score - cut.spread)


@inner
def new_cut(unit: int, fragment: Record, work: Workspace, room: Room) -> Record:
    """A cut without arguments, in the first free place. `keep_cut` takes that place."""
    if room.place[0].cuts == len(room.cuts):
        work.counts[0].full, room.place[0].cuts = True, 0
    cut = room.cuts[room.place[0].cuts]
    cut.unit, cut.key, cut.own, cut.alignment = unit, fragment.key, fragment.mask, fragment.score
    cut.count = cut.rights = 0
    return cut


@inner
def keep_cut(room: Room) -> int:
    room.place[0].cuts += 1
    return int(room.place[0].cuts - 1)


@inner
def add_argument(cut: Record, part: Record) -> None:
    at, area = cut.count, part.part & (RIGHT_PART - 1)
    cut.parts[at], cut.areas[at], cut.starts[at] = part.part, area, area & -area
    cut.frees[at], cut.categories[at], cut.count = part.free, part.category, at + 1


@inner
def _cut_of(draft: Record, work: Workspace, room: Room) -> Record:
    cut = new_cut(draft.unit, room.fragments[draft.unit, draft.fragment], work, room)
    for position in range(draft.count):
        add_argument(cut, work.nodes[draft.arguments[position]])
    cut.rights = draft.rights
    return cut
