"""The search for a pair's derivations before there is a lexicon: which entries would derive this meaning?

It is CKY over the sentence's units. A word starts as a fragment, a few connected symbols that it seems to express.
A draft is a fragment with the arguments that it has taken so far; once it covers a part of the meaning, the cut
between them is an entry. The beam prefers likely fragments and known templates, so where all words but one are
known, the search solves for that one: Tellier's step. A last unit, the end of the sentence, anchors the start.

Where meanings are plain sequences, a part is any range with a given value, and the arguments tile it.
"""

from typing import NamedTuple

import numpy as np

from semgram.learning.statistical.anatomy import BAG, MAX_NODES, MAX_SYMBOLS, SYMBOL
from semgram.learning.statistical.cuts import (
    CONTEXT,
    CONTEXT_SHIFT,
    CUT,
    LEFT_CONTEXT,
    LEFT_PART,
    MAX_ARGUMENTS,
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
from semgram.learning.statistical.fragments import FRAGMENT, MAX_FRAGMENTS, find_fragments
from semgram.parsing.cells import FULL, Workspace, add_edge, clear, close_cell, reach, trim
from semgram.parsing.forest import NONE
from semgram.parsing.kernel import Array, Record, inner, kernel, mix, record
from semgram.parsing.weights import find

MAX_UNITS = 60
_PART, _DRAFT, _KEYLESS = range(3)
_MAX_TILES = 12
_MAX_UNSPOKEN = 2  # symbols in a rule
_SIZE_COST = 0.35
O_RULE = 0.6

STATE = record(
    key="i8",
    score="f8",
    outlook="f8",
    group="i4",
    covered="i8",  # in a sequence, the first bit of each symbol that it accounts for
    # Of a draft:
    unit="i4",
    fragment="i4",
    count="i4",
    rights="i4",
    arguments=("i4", MAX_ARGUMENTS),
    # Of a part:
    part="i8",
    top="i4",
    category="i4",
    free="i8",
    touches="i8",  # the symbols that could take it as an argument
    occurrences="i8",  # the lowest bit of each of its copies
)
_MEMO = record(key="i8", cut="i4", score="f4")
_CELL = record(drafts="i4", parts="i4", end="i4")


class Problem(NamedTuple):
    nodes: Array
    symbol_nodes: Array
    units: Array
    claims: Array  # by unit and bit
    is_flat: bool
    known: Array  # weights of templates, and of words with templates
    rule_margin: float
    keep: float
    costs: Array


class Room(NamedTuple):
    cuts: Array
    cut_count: Array
    fragments: Array
    cells: Array
    outside: Array  # each bit's best claim by units before, and from, each position
    marks: Array
    prints: Array
    tiles: Array
    rule: Array  # one draft
    memo: Array  # the cuts that have been judged, which recur in many spans


def new_room(size: int) -> Room:
    return Room(
        np.zeros(size, CUT),
        np.zeros(1, np.int64),
        np.zeros((MAX_UNITS + 1, MAX_FRAGMENTS), FRAGMENT),
        np.zeros((MAX_UNITS + 1, MAX_UNITS + 1), _CELL),
        np.zeros((2, MAX_UNITS + 2, MAX_SYMBOLS)),
        np.zeros(MAX_NODES, np.int64),
        np.zeros(MAX_NODES, np.int64),
        np.zeros((2 * MAX_ARGUMENTS + 4, 2), np.int64),
        np.zeros(1, STATE),
        np.zeros(1 << 12, _MEMO),
    )


@kernel
def propose(problem: Problem, beam: int, margin: float, work: Workspace, room: Room) -> int:
    """Build the forest of a pair, whose items are `room.cuts`, and return its root, NONE or FULL."""
    length, counts, cells, states = len(problem.units) - 1, work.counts[0], room.cells, work.nodes
    clear(work)
    room.cut_count[0] = 0
    for memo in room.memo:
        memo.key = 0
    _survey(problem, margin, room)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end, cell = start + width, cells[start, start + width]
            cell.drafts, counts.best = counts.nodes, -margin
            _add_fragments(problem, start, end, margin, work, room)
            for middle in range(start + 1, end):
                left, right = cells[start, middle], cells[middle, end]
                _extend(problem, left, right, True, start, end, margin, work, room)
                _extend(problem, right, left, False, start, end, margin, work, room)
            close_cell(work, 2 * beam, margin)
            cell.parts, counts.best = counts.nodes, -margin
            for draft in range(cell.drafts, cell.parts):
                if problem.is_flat:
                    _tile(problem, draft, start, end, margin, work, room)
                else:
                    _complete(problem, states[draft], draft, NONE, start, end, margin, work, room)
            for middle in range(start + 1, start if problem.is_flat else end):
                for first in range(cells[start, middle].parts, cells[start, middle].end):
                    for second in range(cells[middle, end].parts, cells[middle, end].end):
                        _add_rules(problem, first, second, start, end, margin, work, room)
            best = counts.best
            close_cell(work, beam, margin)
            counts.best = best
            for first in range(cell.parts, cell.parts if problem.is_flat else counts.nodes):
                _add_rules(problem, first, NONE, start, end, margin, work, room)
            close_cell(work, beam // 2, margin)
            cell.end = counts.nodes
    skipped, everything = 0.0, problem.nodes[0].mask
    for end in range(length, 0, -1):
        for part in range(cells[0, end].parts, cells[0, end].end):
            for fragment in room.fragments[length, : problem.units[length].fragments]:
                if fragment.mask ^ states[part].part == everything and not fragment.mask & states[part].part:
                    cut = _new_cut(length, fragment, work, room)
                    cut.top, cut.category, cut.part, cut.whole, cut.free = 0, ROOT, 0, everything, 0
                    _add_argument(cut, states[part])
                    score = skipped + fragment.score + _judge(problem, cut, room)
                    root = reach(work, 1, states[part].score + score, 0.0)
                    states[root].group = _PART
                    add_edge(work, root, part, NONE, _keep_cut(room), end, length, score)
        skipped += problem.units[end - 1].skip
    found = counts.nodes > counts.cell_nodes
    close_cell(work, 1, np.inf)
    if counts.full:
        return FULL
    return trim(work, counts.nodes - 1, problem.keep) if found else NONE


@inner
def _survey(problem: Problem, margin: float, room: Room) -> None:
    """Find each unit's fragments, and the best claims on each symbol from outside each span."""
    length = len(problem.units) - 1
    for unit in range(length + 1):
        problem.units[unit].fragments = find_fragments(
            problem.nodes,
            problem.symbol_nodes,
            problem.units[unit],
            problem.claims[unit],
            problem.is_flat,
            margin,
            room.fragments[unit],
        )
    for bit in range(len(problem.symbol_nodes)):
        node = problem.nodes[problem.symbol_nodes[bit]]
        anyway = problem.claims[length, bit].owning
        if problem.is_flat and node.copies & (node.bit - 1):
            anyway = 0.0
        elif not problem.is_flat and count_bits(node.copies) > 1:
            anyway = max(anyway, -1.0)
        room.outside[0, 0, bit] = room.outside[1, length, bit] = anyway
        for unit in range(length):
            room.outside[0, unit + 1, bit] = max(room.outside[0, unit, bit], problem.claims[unit, bit].owning)
            later = length - 1 - unit
            room.outside[1, later, bit] = max(room.outside[1, later + 1, bit], problem.claims[later, bit].owning)


@inner
def _outlook(problem: Problem, covered: int, start: int, end: int, room: Room) -> float:
    total = 0.0
    for bit in range(len(problem.symbol_nodes)):
        if not (covered >> bit) & 1:
            total += max(room.outside[0, start, bit], room.outside[1, end, bit])
    return total


@inner
def _add_fragments(problem: Problem, start: int, end: int, margin: float, work: Workspace, room: Room) -> None:
    """Add the last unit's fragments, skipping the units before it."""
    skipped, unit = 0.0, end - 1
    for before in range(start, unit):
        skipped += problem.units[before].skip
    for number in range(problem.units[unit].fragments if skipped > -2 * margin else 0):
        fragment = room.fragments[unit, number]
        score, outlook = skipped + fragment.score, _outlook(problem, fragment.mask, start, end, room)
        if score + outlook >= work.counts[0].best - margin:
            index = reach(work, mix(mix(0, unit), number), score, outlook)
            draft = work.nodes[index]
            draft.group, draft.covered = _DRAFT if fragment.mask else _KEYLESS, fragment.mask
            draft.unit, draft.fragment, draft.count, draft.rights = unit, number, 0, 0
            add_edge(work, index, NONE, NONE, NONE, start, unit, score)


@inner
def _extend(
    problem: Problem,
    drafts: Record,
    parts: Record,
    is_right: bool,
    start: int,
    end: int,
    margin: float,
    work: Workspace,
    room: Room,
) -> None:
    """Give each draft of one cell each part of the other that could be its next argument."""
    states = work.nodes
    for first in range(drafts.drafts, drafts.parts if parts.parts < parts.end else 0):
        draft = states[first]
        most = 2 if problem.is_flat or draft.group == _KEYLESS else MAX_ARGUMENTS
        if draft.count == most or (is_right and draft.count > draft.rights):
            continue
        if draft.group == _KEYLESS and draft.count and (is_right or not draft.rights):
            continue  # a word without symbols takes an argument on each side at most
        own = room.fragments[draft.unit, draft.fragment].mask
        for second in range(parts.parts, parts.end):
            part = states[second]
            if not problem.is_flat:
                if part.covered & draft.covered or (part.category >= CONTEXT and not part.touches & own):
                    continue
                if draft.covered and not _fits(problem, draft, own, part, states):
                    continue
            score = draft.score + part.score
            if score < work.counts[0].best - margin:
                continue
            outlook = _outlook(problem, draft.covered | part.covered, start, end, room)
            if score + outlook < work.counts[0].best - margin:
                continue
            index = reach(work, mix(mix(draft.key, part.part), is_right), score, outlook)
            longer = states[index]
            longer.group, longer.covered = draft.group, draft.covered | part.covered
            longer.unit, longer.fragment = draft.unit, draft.fragment
            longer.count, longer.rights = draft.count + 1, draft.rights + is_right
            for position in range(draft.count):
                longer.arguments[position] = draft.arguments[position]
            longer.arguments[draft.count] = second
            add_edge(work, index, first, second, NONE, 0, 0, 0.0)


@inner
def _fits(problem: Problem, draft: Record, own: int, part: Record, states: Array) -> bool:
    if part.touches & (own or draft.covered):
        return True
    # It may also fill the gap of a context that the draft has taken, or has yet to take.
    node = problem.nodes[part.top]
    if node.depth or node.parent == NONE:
        return False
    if draft.count:
        return bool(states[draft.arguments[draft.count - 1]].category >= CONTEXT and node.above & draft.covered)
    return bool(problem.nodes[node.parent].above & own)


@inner
def _add_rules(
    problem: Problem, first: int, second: int, start: int, end: int, margin: float, work: Workspace, room: Room
) -> None:
    """Add what one part, or two adjacent ones, make with no word but with symbols that tend to go unspoken."""
    left, right, draft = work.nodes[first], work.nodes[first if second == NONE else second], room.rule[0]
    score, covered, unit = left.score, left.covered | right.covered, len(problem.units) - 1
    if second != NONE:
        score += right.score
        if left.covered & right.covered:
            return
    if max(left.category, right.category) >= CONTEXT or score < work.counts[0].best - margin:
        return
    for number in range(problem.units[unit].fragments):
        own, unspoken = room.fragments[unit, number].mask, room.fragments[unit, number].score
        if unspoken <= -problem.rule_margin or score + unspoken < work.counts[0].best - margin:
            break
        if own & (covered | problem.nodes[0].bit) or count_bits(own) > _MAX_UNSPOKEN:  # the root is the start's
            continue
        if second == NONE:
            if not left.touches & own or own | covered == problem.nodes[0].mask:
                continue
        elif not (left.touches & (own | right.covered) and right.touches & (own | left.covered)):
            continue
        if (
            score + unspoken + _outlook(problem, covered | own, start, end, room)
            < work.counts[0].best - O_RULE * margin
        ):
            continue
        draft.unit, draft.fragment, draft.group, draft.covered = unit, number, _KEYLESS, covered | own
        draft.score, draft.count = score, 1 if second == NONE else 2
        draft.key = mix(mix(mix(-draft.count, number), left.part), right.part)
        draft.rights, draft.arguments[0], draft.arguments[1] = draft.count, first, second
        _complete(problem, draft, first, second, start, end, margin, work, room)


@inner
def _new_cut(unit: int, fragment: Record, work: Workspace, room: Room) -> Record:
    """A cut without arguments, in the first free place. `_keep_cut` takes that place."""
    if room.cut_count[0] == len(room.cuts):
        work.counts[0].full, room.cut_count[0] = True, 0
    cut = room.cuts[room.cut_count[0]]
    cut.unit, cut.key, cut.own, cut.alignment = unit, fragment.key, fragment.mask, fragment.score
    cut.count = cut.rights = 0
    return cut


@inner
def _keep_cut(room: Room) -> int:
    room.cut_count[0] += 1
    return int(room.cut_count[0] - 1)


@inner
def _add_argument(cut: Record, part: Record) -> None:
    at, area = cut.count, part.part & (RIGHT_PART - 1)
    cut.parts[at], cut.areas[at], cut.starts[at] = part.part, area, area & -area
    cut.frees[at], cut.categories[at], cut.count = part.free, part.category, at + 1


@inner
def _cut_of(draft: Record, work: Workspace, room: Room) -> Record:
    cut = _new_cut(draft.unit, room.fragments[draft.unit, draft.fragment], work, room)
    for position in range(draft.count):
        _add_argument(cut, work.nodes[draft.arguments[position]])
    cut.rights = draft.rights
    return cut


@inner
def _judge(problem: Problem, cut: Record, room: Room) -> float:
    """Set the cut's template and size, and return what they add to its score."""
    cut.template = fingerprint(problem.nodes, cut, room.marks, room.prints)
    cut.size = 2 * count_bits(cut.own) - (cut.key != NONE)
    for argument in range(cut.count):
        cut.size += 1 + 0.3 * (count_bits(cut.starts[argument]) > 1)
    cut.size += problem.nodes[cut.top].shape == BAG and cut.category != ROOT
    if problem.units[cut.unit].is_end:
        cut.cost = problem.costs[0] * (cut.category != ROOT) * count_bits(cut.own)
    else:
        extras = max(0, count_bits(cut.own) - 1 - cut.roles)
        cut.cost = (
            problem.costs[1] * cut.bags * (not problem.is_flat)
            + problem.costs[2] * extras
            + problem.costs[3] * (cut.key == NONE)
        )
    cut.cost += problem.costs[4] * cut.spread
    score = -_SIZE_COST * cut.size
    for key in (cut.template, cut.template + problem.units[cut.unit].token):
        weight = problem.known[find(problem.known, key)]
        score = max(score, weight.value) if weight.key else score
    return float(score - problem.costs[5] * cut.cost)


@inner
def _add_part(
    problem: Problem,
    draft: Record,
    first: int,
    second: int,
    cut: Record,
    covered: int,
    occurrences: int,
    category: int,
    start: int,
    end: int,
    margin: float,
    work: Workspace,
    room: Room,
) -> None:
    before, outlook = draft.score, _outlook(problem, covered, start, end, room)
    if before + outlook < work.counts[0].best - margin:
        return
    key = mix(draft.key, cut.part)
    memo = room.memo[(key >> 8) & (len(room.memo) - 1)]
    if memo.key != key:
        memo.key, memo.score, memo.cut = key, _judge(problem, cut, room), _keep_cut(room)
    score = memo.score + (cut.alignment if cut.unit == len(problem.units) - 1 else 0.0)
    if before + score + outlook < work.counts[0].best - margin:
        return
    index, top = reach(work, mix(0, cut.part), before + score, outlook), problem.nodes[cut.top]
    part = work.nodes[index]
    part.group, part.covered, part.part, part.top, part.category = _PART, covered, cut.part, cut.top, category
    part.free, part.touches, part.occurrences = cut.free, top.above | top.beside, occurrences
    add_edge(work, index, first, second, memo.cut, 0, 0, score)


@inner
def _complete(
    problem: Problem,
    draft: Record,
    first: int,
    second: int,
    start: int,
    end: int,
    margin: float,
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
        if modified < 2 or draft.group == _KEYLESS:
            occurrences = nodes[top].copies if whole == nodes[top].mask else 0
            _add_part(
                problem,
                draft,
                first,
                second,
                cut,
                whole,
                occurrences,
                cut.category,
                start,
                end,
                margin,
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
        _add_part(problem, draft, first, second, cut, draft.covered, 0, packed, start, end, margin, work, room)


@inner
def _tile(problem: Problem, index: int, start: int, end: int, margin: float, work: Workspace, room: Room) -> None:
    """Add each range of the sequence that a draft's arguments and symbols tile, each of them at least once."""
    nodes, draft, tiles = problem.nodes, work.nodes[index], room.tiles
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
                    index,
                    NONE,
                    cut,
                    draft.covered,
                    occurrences,
                    cut.category,
                    start,
                    end,
                    margin,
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
