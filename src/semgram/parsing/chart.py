"""The compiled chart: CKY over slash categories, with application in both directions and unary rules.

The sentence comes as lexemes, each a span with the rows (entries or frames) that could stand on it. One row of one
lexeme is an item. Rules and starts are lexemes on the empty span, of category `result/source`. Skipped words join the
next entry, or the start if no entry follows them.

Two derivations of a span share a node if they have the same category and agree in all that later features can see:
their head, the slot that they fill next, and so on. The forest thus packs many derivations into few nodes.

Learning also needs the derivations of one known meaning. It gets them from the same chart, by giving each item a
category that names the part of that meaning which the item builds. That is a forced parse.
"""

import numpy as np

from semgram.kernels.beam import FULL, MAX_BEAM, Workspace, add_edge, clear, close_cell, insert, reach, trim
from semgram.kernels.compilation import IMPOSSIBLE, Array, Record, inner, kernel, mix
from semgram.kernels.forest import NONE
from semgram.parsing.features import (
    OWN_FILLER,
    PADDING,
    clause_score,
    context_score,
    lexeme_score,
    link_score,
    own_score,
    skip_score,
    span_score,
)
from semgram.parsing.open_text import spread_lexemes
from semgram.parsing.records import BASIC, GOAL, LEFTWARD, OWN_MEMBER, RIGHTWARD, Model, Scratch

_LIKELY_LINK = 2.0  # a link seldom scores more, so the beam passes over a pair of nodes that would need more
# In each cell, rules that give a basic category come before those that give a function.
_APPLYING, _UNARY, _RAISING, _STARTING = range(4)


@kernel
def fill_chart(
    model: Model,
    categories: Array,
    tokens: Array,
    lexemes: Array,
    beam: int,
    margin: float,
    stamp: int,
    work: Workspace,
    scratch: Scratch,
) -> int:
    """Build the forest of a sentence and return its root, NONE or FULL. Lookup come in the order of their spans.

    `stamp` must differ between calls that share a scratch, since scores are remembered under it.
    """
    # `mix` adds its arguments, so with a bare count the next sentence would get some of this one's keys.
    stamp = mix(0, stamp)
    length, counts, cells = len(tokens) - 2 * PADDING, work.counts[0], scratch.cells
    clear(work)
    scratch.skipped[0] = 0.0
    for position in range(length):
        cost = tokens[position + PADDING].skip + skip_score(model.weights, tokens, position, 0.0)
        scratch.skipped[position + 1] = scratch.skipped[position] + cost
    count = spread_lexemes(
        model.weights, tokens, lexemes, scratch.skipped, margin, scratch.borders, scratch.paths, scratch.lexemes
    )
    lexemes = scratch.lexemes[:count]
    if count < 0 or not _score_items(model, tokens, lexemes, margin, stamp, scratch):
        return FULL
    for item in range(cells[0, 0].first_item, cells[0, 0].end_item):
        _add_item(model, categories, lexemes, item, 0, 0.0, work, scratch)
    close_cell(work, 1 << 30, np.inf)
    rules = cells[0, 0]
    rules.first, rules.end = 0, counts.nodes
    _summarise(categories, work.nodes, rules)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            _fill_cell(model, categories, tokens, start, start + width, beam, margin, stamp, work, scratch)
            if counts.full:
                return FULL
    for end in range(1, length + 1):
        _combine(
            model, categories, tokens, rules, cells[0, end], RIGHTWARD, _STARTING, beam, np.inf, stamp, work, scratch
        )
    found = counts.nodes > counts.cell_nodes
    close_cell(work, 1, np.inf)
    if counts.full:
        return FULL
    return trim(work, counts.nodes - 1, np.inf) if found else NONE


@inner
def _fill_cell(
    model: Model,
    categories: Array,
    tokens: Array,
    start: int,
    end: int,
    beam: int,
    margin: float,
    stamp: int,
    work: Workspace,
    scratch: Scratch,
) -> None:
    counts, cells, cell = work.counts[0], scratch.cells, scratch.cells[start, end]
    cell.first, first_edge = counts.nodes, counts.edges
    for place in range(min(beam, MAX_BEAM + 1)):
        scratch.leaders[place] = -np.inf
    for middle in range(start, end):  # the items that end here, after skipped words if they survived in their own cell
        skipped = scratch.skipped[middle] - scratch.skipped[start]
        for item in range(
            cells[middle, end].first_item, cells[middle, end].end_item if skipped > IMPOSSIBLE / 2 else 0
        ):
            is_hopeful = scratch.items[item].score + skipped >= counts.best - margin
            if is_hopeful and (middle == start or scratch.items[item].is_live):
                _add_item(model, categories, scratch.lexemes, item, start, skipped, work, scratch)
    for middle in range(start + 1, end):
        for direction in (RIGHTWARD, LEFTWARD):
            functions, arguments = cells[start, middle], cells[middle, end]
            if direction == LEFTWARD:
                functions, arguments = arguments, functions
            is_hopeful = functions.best + arguments.best + _LIKELY_LINK >= counts.best - margin
            if is_hopeful and functions.wants[direction] & arguments.has:
                _combine(
                    model,
                    categories,
                    tokens,
                    functions,
                    arguments,
                    direction,
                    _APPLYING,
                    beam,
                    margin,
                    stamp,
                    work,
                    scratch,
                )
    best = counts.best
    close_cell(work, beam * 3 if end - start == 1 else beam, margin)
    for edge in work.edges[first_edge : counts.edges]:
        if edge.item != NONE:
            scratch.items[edge.item].is_live = True
    for stage in (_UNARY, _RAISING):
        cell.end, counts.best = counts.nodes, best
        _summarise(categories, work.nodes, cell)
        _combine(model, categories, tokens, cells[0, 0], cell, RIGHTWARD, stage, beam, margin, stamp, work, scratch)
        close_cell(work, beam, margin)
    cell.end = counts.nodes
    _summarise(categories, work.nodes, cell)


@inner
def _summarise(categories: Array, nodes: Array, cell: Record) -> None:
    cell.best = -np.inf
    cell.has = cell.wants[RIGHTWARD] = cell.wants[LEFTWARD] = 0
    for node in nodes[cell.first : cell.end]:
        cell.best, cell.has = max(cell.best, node.score), cell.has | 1 << node.category % 63
        cell.wants[node.group] |= 1 << categories[node.category].argument % 63


@inner
def _score_items(model: Model, tokens: Array, lexemes: Array, margin: float, stamp: int, scratch: Scratch) -> bool:
    """Turn each row of each lexeme into a scored item, and note each span's items in its cell."""
    count, length = 0, len(tokens) - 2 * PADDING
    for start in range(length + 1):
        for end in range(start, length + 1):
            scratch.cells[start, end].first_item = scratch.cells[start, end].end_item = 0
    for index in range(len(lexemes)):
        lexeme = lexemes[index]
        cell = scratch.cells[lexeme.start, lexeme.end]
        if cell.first_item == cell.end_item:
            cell.first_item = count
        if count + lexeme.end_row - lexeme.first_row > len(scratch.items):
            return False
        shared = lexeme.score + lexeme_score(model.weights, tokens, lexeme, 0.0)
        place = mix(mix(mix(stamp, lexeme.start), lexeme.end), lexeme.word)
        for row in range(lexeme.first_row, lexeme.end_row):
            if lexeme.hidden and (lexeme.hidden >> (row - lexeme.first_row)) & 1:
                continue
            score = shared + model.rows[row].weight + own_score(model.weights, tokens, lexeme, model.rows[row], 0.0)
            for atom in model.rows[row].atoms:
                if atom:
                    key = mix(place, atom)
                    memo = scratch.memo[(key >> 8) & (len(scratch.memo) - 1)]
                    if memo.key != key:
                        memo.key, memo.score = key, context_score(model.weights, tokens, lexeme, atom, 0.0)
                    score += memo.score
            item = scratch.items[count]
            item.lexeme, item.row, item.score, item.is_live = index, row, score, False
            count += 1
        cell.end_item = count
    return True


@inner
def _add_item(
    model: Model,
    categories: Array,
    lexemes: Array,
    item: int,
    start: int,
    skipped: float,
    work: Workspace,
    scratch: Scratch,
) -> None:
    lexeme, row = lexemes[scratch.items[item].lexeme], model.rows[scratch.items[item].row]
    state, score = scratch.state[0], scratch.items[item].score + skipped
    state.category, state.start, state.end = (
        row.category if lexeme.category == NONE else lexeme.category,
        start,
        lexeme.end,
    )
    state.slot, state.filler, state.template, state.head_rank = row.slot, lexeme.filler, row.template, row.head_rank
    state.head, state.head_class = (
        (lexeme.filler, lexeme.filler_class) if row.head == OWN_FILLER else (row.head, row.head_class)
    )
    state.members = row.members ^ OWN_MEMBER | lexeme.member if row.members & OWN_MEMBER else row.members
    state.starts_skipped = start < lexeme.start
    add_edge(work, _reach_state(work, categories, state, score), NONE, NONE, item, start, lexeme.start, score)


@inner
def _reach_state(work: Workspace, categories: Array, state: Record, score: float) -> int:
    """The open cell's node that is in this state, as far as features can still see."""
    state.group = categories[state.category].direction
    if state.group == BASIC:
        state.slot = state.filler = 0
    if state.category == GOAL:
        state.template = state.head = state.head_class = state.head_rank = state.members = state.starts_skipped = 0
    index = reach(work, mix(mix(_state_hash(state), state.category), state.head_rank), score, 0.0)
    node = work.nodes[index]
    state.key, state.score, state.estimate = node.key, node.score, node.estimate
    work.nodes[index] = state
    return index


@inner
def _state_hash(node: Record) -> int:
    """A hash of all that the features of a link can see of a node."""
    key = mix(mix(mix(0, node.starts_skipped), (node.slot << 32) | node.filler), (node.head << 32) | node.head_class)
    return mix(mix(key, node.template), node.members)


@inner
def _stage_of(categories: Array, result: int) -> int:
    return _STARTING if result == GOAL else _UNARY if categories[result].direction == BASIC else _RAISING


@inner
def _combine(
    model: Model,
    categories: Array,
    tokens: Array,
    functions: Record,
    arguments: Record,
    direction: int,
    stage: int,
    beam: int,
    margin: float,
    stamp: int,
    work: Workspace,
    scratch: Scratch,
) -> None:
    """Apply each function of one cell that looks in `direction` to each argument of the other that it wants."""
    if arguments.first == arguments.end:
        return
    nodes, counts, length, last = work.nodes, work.counts[0], len(tokens) - 2 * PADDING, min(beam - 1, MAX_BEAM)
    start, end = nodes[arguments.first].start, nodes[arguments.first].end
    skip_end, first_word = length if stage == _STARTING else end, tokens[start + PADDING].word
    skipped = scratch.skipped[skip_end] - scratch.skipped[end]
    for first in range(functions.first, functions.end if skipped > IMPOSSIBLE / 2 else 0):
        function = nodes[first]
        category = categories[function.category]
        if function.group != direction or not arguments.has >> category.argument % 63 & 1:
            continue
        if stage != _APPLYING and stage != _stage_of(categories, category.result):
            continue
        is_rival = stage == _APPLYING and beam <= MAX_BEAM and categories[category.result].direction == BASIC
        floor = max(counts.best - margin, scratch.leaders[last] if is_rival else -np.inf)
        if function.score + arguments.best + _LIKELY_LINK < floor:
            continue
        slot, key = (
            model.slots[function.slot],
            mix(mix(stamp, (function.slot << 32) | function.filler), ~(start << 16 | end)),
        )
        memo = scratch.memo[(key >> 8) & (len(scratch.memo) - 1)]
        if memo.key != key:
            memo.key, memo.score = key, span_score(model.weights, tokens, slot, function.filler, start, end, 0.0)
        shared, seen = memo.score, mix(mix(stamp, _state_hash(function)), first_word)
        for second in range(arguments.first, arguments.end):
            argument = nodes[second]
            if (
                argument.category != category.argument
                or function.score + argument.score + shared + _LIKELY_LINK < floor
            ):
                continue
            key = mix(seen, _state_hash(argument))
            memo = scratch.memo[(key >> 8) & (len(scratch.memo) - 1)]
            if memo.key != key:
                memo.key, memo.score = (
                    key,
                    link_score(model.weights, model.members, tokens, slot, function, argument, 0.0),
                )
            link = skipped + shared + memo.score
            if slot.is_clause:
                link += clause_score(model.weights, tokens, function, argument, skip_end, stage == _STARTING, 0.0)
            score = function.score + argument.score + link
            if score >= floor:
                before = counts.nodes
                _apply(scratch.state[0], function, argument, slot, category.result)
                parent = _reach_state(work, categories, scratch.state[0], score)
                add_edge(work, parent, first, second, NONE, end, skip_end, link)
                if is_rival and counts.nodes > before:
                    insert(scratch.leaders, last, score)


@inner
def _apply(state: Record, function: Record, argument: Record, slot: Record, result: int) -> None:
    headed = argument if slot.passes_head and argument.head_rank >= function.head_rank else function
    leftmost = function if function.start < min(function.end, argument.start) else argument
    state.category, state.slot, state.filler, state.template = result, slot.next, function.filler, function.template
    state.head, state.head_class, state.head_rank = headed.head, headed.head_class, headed.head_rank
    state.members = function.members | argument.members * slot.passes_members
    state.start, state.end, state.starts_skipped = (
        leftmost.start,
        max(argument.end, function.end),
        leftmost.starts_skipped,
    )


@kernel
def add_gradient(model: Model, tokens: Array, sign: float, work: Workspace, scratch: Scratch) -> None:
    """After `sum_forest`, add `sign` times each feature's expected count to its gradient."""
    weights = model.weights
    for index in range(work.counts[0].edges):
        if work.posteriors[index] < 2e-3:
            continue
        edge, step = work.edges[index], sign * work.posteriors[index]
        for position in range(edge.skip_start, edge.skip_end):
            skip_score(weights, tokens, position, step)
        if edge.item != NONE:
            lexeme, row = scratch.lexemes[scratch.items[edge.item].lexeme], scratch.items[edge.item].row
            lexeme_score(weights, tokens, lexeme, step)
            own_score(weights, tokens, lexeme, model.rows[row], step)
            for atom in model.rows[row].atoms:
                context_score(weights, tokens, lexeme, atom, step)
        else:
            function, argument = work.nodes[edge.first], work.nodes[edge.second]
            slot = model.slots[function.slot]
            span_score(weights, tokens, slot, function.filler, argument.start, argument.end, step)
            link_score(weights, model.members, tokens, slot, function, argument, step)
            if slot.is_clause:
                is_start = work.nodes[edge.parent].category == GOAL
                clause_score(weights, tokens, function, argument, edge.skip_end, is_start, step)
