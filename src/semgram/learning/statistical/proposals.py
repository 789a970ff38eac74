"""The search for a pair's derivations before there is a lexicon: which entries would derive this meaning?

It is CKY over the sentence's units. A word starts as a fragment, a few connected symbols that it seems to express.
A draft is a fragment with the arguments that it has taken so far; once it covers a part of the meaning, the cut
between them is an entry. The beam prefers likely fragments and known templates, so where all words but one are
known, the search solves for that one: Tellier's step. A last unit, the end of the sentence, anchors the start
and the rules, which make a part from one or two others with no word.

Where meanings are plain sequences, a part is any range with a given value, and the arguments tile it.
"""

import numpy as np

from semgram.kernels.beam import FULL, Workspace, add_edge, clear, close_cell, reach, trim
from semgram.kernels.compilation import Record, inner, kernel, mix
from semgram.kernels.forest import NONE
from semgram.learning.statistical.completion import add_argument, complete, complete_range, judge, keep_cut, new_cut
from semgram.learning.statistical.fragments import find_fragments
from semgram.learning.statistical.splitting import (
    CONTEXT,
    MAX_ARGUMENTS,
    ROOT,
    count_bits,
)
from semgram.learning.statistical.term_arrays import SYMBOL
from semgram.learning.statistical.workspace import DRAFT, KEYLESS, PART, Problem, Room, outside_estimate

_MAX_UNSPOKEN = 2  # symbols in a rule
_UNSPOKEN_MARGIN = 3.0  # how unlikely they may be to go unspoken
_RULE_SHARE = 0.6  # of the margin; rules apply almost anywhere


@kernel
def propose(problem: Problem, beam: int, margin: float, work: Workspace, room: Room) -> int:
    """Build the forest of a pair, whose items are `room.cuts`, and return its root, NONE or FULL."""
    length, counts, place = len(problem.units) - 1, work.counts[0], room.place[0]
    clear(work)
    place.cuts, place.margin, place.everything = 0, margin, problem.nodes[0].mask
    for memo in room.memo:
        memo.key = 0
    _survey(problem, room)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            _fill_cell(problem, start, start + width, beam, work, room)
    _add_starts(problem, work, room)
    found = counts.nodes > counts.cell_nodes
    close_cell(work, 1, np.inf)
    if counts.full:
        return FULL
    return trim(work, counts.nodes - 1, min(margin, 7.0) - 1) if found else NONE


@inner
def _fill_cell(problem: Problem, start: int, end: int, beam: int, work: Workspace, room: Room) -> None:
    counts, cells, place = work.counts[0], room.cells, room.place[0]
    cell, margin = cells[start, end], place.margin
    for bit in range(len(problem.symbol_nodes)):
        place.outside[bit] = max(room.claimed[0, start, bit], room.claimed[1, end, bit])
    cell.drafts, counts.best = counts.nodes, -margin
    _add_fragments(problem, start, end, work, room)
    for middle in range(start + 1, end):
        _extend(problem, cells[start, middle], cells[middle, end], True, work, room)
        _extend(problem, cells[middle, end], cells[start, middle], False, work, room)
    close_cell(work, 2 * beam, margin)
    cell.parts, counts.best = counts.nodes, -margin
    for index in range(cell.drafts, cell.parts):
        draft = work.nodes[index]
        draft.first, draft.second = index, NONE
        if problem.is_flat:
            complete_range(problem, draft, work, room)
        else:
            complete(problem, draft, work, room)
    for middle in range(start + 1, start if problem.is_flat else end):
        left, right = cells[start, middle], cells[middle, end]
        _add_rules(problem, left.parts, left.end, right.parts, right.end, work, room)
    best = counts.best
    close_cell(work, beam, margin)
    if not problem.is_flat:
        counts.best = best
        _add_rules(problem, cell.parts, counts.nodes, NONE, NONE + 1, work, room)
        close_cell(work, beam // 2, margin)
    cell.end = counts.nodes


@inner
def _add_starts(problem: Problem, work: Workspace, room: Room) -> None:
    """Add the root, from each part that lacks only unspoken symbols and is followed only by skipped words."""
    length, skipped, everything = len(problem.units) - 1, 0.0, problem.nodes[0].mask
    for end in range(length, 0, -1):
        for index in range(room.cells[0, end].parts, room.cells[0, end].end):
            part = work.nodes[index]
            for fragment in room.fragments[length, : problem.units[length].fragments]:
                if fragment.mask ^ part.part == everything and not fragment.mask & part.part:
                    cut = new_cut(length, fragment, work, room)
                    cut.top, cut.category, cut.part, cut.whole, cut.free = 0, ROOT, 0, everything, 0
                    add_argument(cut, part)
                    score = skipped + fragment.score + judge(problem, cut, room)
                    root = reach(work, 1, part.score + score, 0.0)
                    work.nodes[root].group = PART
                    add_edge(work, root, index, NONE, keep_cut(room), end, length, score)
        skipped += problem.units[end - 1].skip


@inner
def _survey(problem: Problem, room: Room) -> None:
    """Find each unit's fragments, and the best claims on each symbol from outside each span."""
    length = len(problem.units) - 1
    for unit in range(length + 1):
        problem.units[unit].fragments = find_fragments(
            problem.nodes,
            problem.symbol_nodes,
            problem.units[unit],
            problem.claims[unit],
            problem.is_flat,
            room.place[0].margin,
            room.fragments[unit],
        )
    for bit in range(len(problem.symbol_nodes)):
        node = problem.nodes[problem.symbol_nodes[bit]]
        anyway = problem.claims[length, bit].owning
        if problem.is_flat and node.copies & (node.bit - 1):
            anyway = 0.0
        elif not problem.is_flat and count_bits(node.copies) > 1:
            anyway = max(anyway, -1.0)
        room.claimed[0, 0, bit] = room.claimed[1, length, bit] = anyway
        for unit in range(length):
            room.claimed[0, unit + 1, bit] = max(room.claimed[0, unit, bit], problem.claims[unit, bit].owning)
            later = length - 1 - unit
            room.claimed[1, later, bit] = max(room.claimed[1, later + 1, bit], problem.claims[later, bit].owning)


@inner
def _add_fragments(problem: Problem, start: int, end: int, work: Workspace, room: Room) -> None:
    """Add the last unit's fragments, skipping the units before it."""
    skipped, unit = 0.0, end - 1
    for before in range(start, unit):
        skipped += problem.units[before].skip
    for number in range(problem.units[unit].fragments if skipped > -2 * room.place[0].margin else 0):
        fragment = room.fragments[unit, number]
        score, estimate = skipped + fragment.score, outside_estimate(fragment.mask, room.place[0])
        if score + estimate >= work.counts[0].best - room.place[0].margin:
            index = reach(work, mix(mix(0, unit), number), score, estimate)
            draft = work.nodes[index]
            draft.group, draft.covered = DRAFT if fragment.mask else KEYLESS, fragment.mask
            draft.unit, draft.fragment, draft.count, draft.rights = unit, number, 0, 0
            add_edge(work, index, NONE, NONE, NONE, start, unit, score)


@inner
def _extend(
    problem: Problem,
    drafts: Record,
    parts: Record,
    is_right: bool,
    work: Workspace,
    room: Room,
) -> None:
    """Give each draft of one cell each part of the other that could be its next argument."""
    states = work.nodes
    for first in range(drafts.drafts, drafts.parts if parts.parts < parts.end else 0):
        draft = states[first]
        most = 2 if problem.is_flat or draft.group == KEYLESS else MAX_ARGUMENTS
        if draft.count == most or (is_right and draft.count > draft.rights):
            continue
        if draft.group == KEYLESS and draft.count and (is_right or not draft.rights):
            continue  # a word without symbols takes an argument on each side at most
        own = room.fragments[draft.unit, draft.fragment].mask
        for second in range(parts.parts, parts.end):
            part = states[second]
            if not problem.is_flat:
                if part.covered & draft.covered or (part.category >= CONTEXT and not own):
                    continue
                if draft.covered and not _fits(problem, draft, own, part):
                    continue
            score = draft.score + part.score
            if score < work.counts[0].best - room.place[0].margin:
                continue
            estimate = outside_estimate(draft.covered | part.covered, room.place[0])
            if score + estimate < work.counts[0].best - room.place[0].margin:
                continue
            index = reach(work, mix(mix(draft.key, part.part), is_right), score, estimate)
            longer = states[index]
            longer.group, longer.covered = draft.group, draft.covered | part.covered
            longer.unit, longer.fragment = draft.unit, draft.fragment
            longer.count, longer.rights = draft.count + 1, draft.rights + is_right
            for position in range(draft.count):
                longer.arguments[position] = draft.arguments[position]
            longer.arguments[draft.count] = second
            add_edge(work, index, first, second, NONE, 0, 0, 0.0)


@inner
def _fits(problem: Problem, draft: Record, own: int, part: Record) -> bool:
    if part.touches & (own or draft.covered):
        return True
    # It may also stand under one or two contexts that the draft has taken, or has yet to take.
    node = problem.nodes[part.top]
    for _ in range(2):
        if node.depth or node.parent == NONE or problem.nodes[node.parent].shape != SYMBOL:
            return False
        node = problem.nodes[node.parent]
        if node.above & own:
            return True
    return False


@inner
def _add_rules(
    problem: Problem, lefts: int, left_end: int, rights: int, right_end: int, work: Workspace, room: Room
) -> None:
    """Add what two adjacent parts, or one if the second is NONE, make with symbols that tend to go unspoken."""
    unit, counts, place, draft = len(problem.units) - 1, work.counts[0], room.place[0], room.rule[0]
    for first in range(lefts, left_end):
        for second in range(rights, right_end):
            left, right, is_unary = work.nodes[first], work.nodes[first if second == NONE else second], second == NONE
            score, covered = left.score + (0.0 if is_unary else right.score), left.covered | right.covered
            if max(left.category, right.category) >= CONTEXT or (left.covered & right.covered and not is_unary):
                continue
            for number in range(problem.units[unit].fragments):
                own, unspoken = room.fragments[unit, number].mask, room.fragments[unit, number].score
                floor = counts.best - _RULE_SHARE * place.margin - score - unspoken
                if unspoken <= -_UNSPOKEN_MARGIN or floor > 0:
                    break
                if is_unary:
                    is_joined = left.touches & own != 0 and own | covered != place.everything
                else:
                    is_joined = left.touches & (own | right.covered) != 0 and right.touches & (own | left.covered) != 0
                # The root's symbol is left to the start.
                if not is_joined or own & (covered | problem.nodes[0].bit) or count_bits(own) > _MAX_UNSPOKEN:
                    continue
                if outside_estimate(covered | own, place) >= floor:
                    draft.key = mix(mix(mix(-1 - is_unary, number), left.part), right.part)
                    draft.unit, draft.fragment, draft.group, draft.covered = unit, number, KEYLESS, covered | own
                    draft.score, draft.first, draft.second = score, first, second
                    draft.count = draft.rights = 2 - is_unary
                    draft.arguments[0], draft.arguments[1] = first, second
                    complete(problem, draft, work, room)
