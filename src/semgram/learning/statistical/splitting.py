"""Splits: an entry as a division of one part of a meaning into the entry's own symbols and its arguments.

A part is a subtree, some members of a bag, a range of a sequence, or a context: a subtree with a subtree missing, which
is a function. An argument is taken out with all its copies, as `twice` and control verbs need. What remains, with a gap
for the lexeme's constant, is the entry's template. The search meets millions of splits, so it knows a template by a
hash, its fingerprint, and `template` builds the few terms that are kept.
"""

import numpy as np

from semgram.grammar.lexicon import FILLER
from semgram.kernels.compilation import Array, Record, inner, kernel, mix, record
from semgram.kernels.forest import NONE
from semgram.learning.statistical.term_arrays import BAG, LAMBDA, SEQUENCE, SYMBOL, VARIABLE, TermArrays
from semgram.terms import Term, apply, lambda_, rebuild, variable

MAX_ARGUMENTS = 3
MAX_FREE = 3
# A basic category is a sort times SORT_STEP, plus its free variables, plus LACK_STEP times the cores that it lacks.
LACK_STEP = MAX_FREE + 1
SORT_STEP = 4 * LACK_STEP
ROOT = -1  # the category of a whole sentence

# A context's category packs its direction, result and argument; its part has a bit for its direction.
CONTEXT_SHIFT, CONTEXT, LEFT_CONTEXT = 14, 1 << 29, 1 << 28
RIGHT_PART, LEFT_PART = 1 << 61, 1 << 62

SPLIT = record(
    chunk="i4",
    constant="i4",  # a node, or NONE
    top="i4",  # the lowest node that holds the part
    category="i4",
    count="i4",  # of arguments, in the order in which they are taken: those on the right first
    rights="i4",
    size="f4",
    cost="f4",
    joins="i4",  # conjunctions, and arguments that lack their heads
    spread="f4",  # the sum over its roles, unless its constant is their head
    roles="i4",  # how many it has besides its constant
    alignment="f4",
    template="i8",  # its fingerprint
    part="i8",  # what the entry and its arguments make
    whole="i8",  # the same, but for a context all of its subtree
    own="i8",  # the symbols of the entry itself
    free="i8",  # the variables that are free in the part
    # Of each argument:
    parts=("i8", MAX_ARGUMENTS),
    areas=("i8", MAX_ARGUMENTS),  # its part, with the copies
    starts=("i8", MAX_ARGUMENTS),  # the lowest bit of each copy
    frees=("i8", MAX_ARGUMENTS),
    categories=("i4", MAX_ARGUMENTS),
)

# A node's mark: an argument's number, that plus _APPLIED at the top of a context, or one of these.
_OWN, _DROPPED, _THROUGH, _APPLIED = -1, -2, -3, MAX_ARGUMENTS


@inner
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@inner
def lowest_node(nodes: Array, mask: int) -> int:
    """The deepest node whose subtree holds all these bits."""
    top, child = 0, 1
    while child < nodes[top].end:
        if nodes[child].mask & mask == mask:
            top, child = child, child + 1
        else:
            child = nodes[child].end
    return top


@inner
def closure(nodes: Array, top: int, mask: int) -> tuple[int, int]:
    """The smallest part at `top` that holds these bits, and its free variables."""
    shape, whole, free, child = nodes[top].shape, 0, 0, top + 1
    if shape != BAG and shape != SEQUENCE:
        return nodes[top].mask, nodes[top].free
    while child < nodes[top].end:
        if nodes[child].mask & mask or (shape == SEQUENCE and whole and mask > whole):
            whole, free = whole | nodes[child].mask, free | nodes[child].free
        child = nodes[child].end
    return whole, nodes[top].free if whole == nodes[top].mask else free


@inner
def category_of(node: Record, whole: int, free: int) -> int:
    lacks = (node.core & ~whole != 0) + 2 * (node.other_core & ~whole != 0)
    return int(node.sort * SORT_STEP + lacks * LACK_STEP + count_bits(free))


@kernel
def mark_nodes(nodes: Array, split: Record, marks: Array) -> None:
    """Mark each node under the split's top as the entry's own, as an argument, or as no part of the template."""
    for index in range(split.top, nodes[split.top].end):
        node, mark = nodes[index], _OWN
        bits, above = node.mask & split.whole, _OWN if index == split.top else marks[node.parent]
        if above == _DROPPED or 0 <= above < _APPLIED:
            mark = _DROPPED
        elif not bits:
            mark = (
                _DROPPED if node.mask or (node.parent == split.top and split.whole != nodes[split.top].mask) else _OWN
            )
        else:
            for argument in range(split.count):
                area, starts = split.areas[argument], bits & split.starts[argument]
                if bits & ~area:
                    if node.bit & area:
                        mark = _APPLIED + argument if node.bit & starts else _THROUGH
                elif count_bits(starts) < 2 and (node.bit or lowest_node(nodes, bits) == index):
                    mark = argument if starts else _DROPPED
                elif not starts:
                    mark = _DROPPED
        marks[index] = mark


@inner
def _variable_print(nodes: Array, split: Record, bit: int) -> int:
    outer = (1 << nodes[split.top].depth) - 1
    return -1 - count_bits(split.free & (bit - 1)) if bit & outer else bit >> nodes[split.top].depth


@inner
def fingerprint(nodes: Array, split: Record, marks: Array, prints: Array) -> int:
    """A hash of the split's category and template. It also counts the joins and roles."""
    mark_nodes(nodes, split, marks)
    for index in range(split.top, nodes[split.top].end):
        prints[index] = 0
    value = split.joins = split.roles = 0
    split.spread, is_head = 0.0, split.constant != NONE and nodes[split.constant].bit & nodes[split.top].core != 0
    for index in range(nodes[split.top].end - 1, split.top - 1, -1):
        node, mark = nodes[index], marks[index]
        if mark == _DROPPED:
            continue
        if mark == _THROUGH:
            value = prints[index]
        elif mark != _OWN:
            value, free = mix(mark, prints[index]), split.frees[mark % _APPLIED]
            while free:
                value, free = mix(value, _variable_print(nodes, split, free & -free)), free & (free - 1)
        elif node.shape == VARIABLE:
            value = mix(-1, _variable_print(nodes, split, node.free))
        else:
            split.joins += (node.shape == BAG or node.shape == SEQUENCE) and not node.is_record
            if node.shape == SYMBOL and node.is_record and index != split.constant:
                split.roles += 1
                split.spread += 0.0 if is_head else node.spread
            is_constant = split.constant != NONE and node.shape == SYMBOL and node.label == nodes[split.constant].label
            value = mix(mix(node.shape + 8, 0 if is_constant else node.label), prints[index])
        if index > split.top:
            is_ordered = nodes[node.parent].shape != BAG and marks[node.parent] == _OWN
            prints[node.parent] = mix(prints[node.parent], value) if is_ordered else prints[node.parent] + value
    value = mix(mix(value, split.category), split.rights)
    for argument in range(split.count):
        value = mix(value, split.categories[argument])
        result = split.categories[argument] >> (CONTEXT_SHIFT if split.categories[argument] >= CONTEXT else 0)
        split.joins += result % SORT_STEP >= LACK_STEP
    return value


def template(arrays: TermArrays, split: Record) -> Term:
    """The split's term: a function of its arguments, then of its free variables."""
    nodes, marks = arrays.nodes.tolist(), np.empty(len(arrays.nodes), np.int64)
    mark_nodes(arrays.nodes, split, marks)
    symbols = dict(zip(arrays.symbol_nodes, arrays.symbols, strict=True))

    def build(node: int, scope: list[int]) -> Term:
        """`scope` holds a bit for each variable and a negative number for each argument, innermost first."""
        shape, _, _, end, _, _, free, depth, *_ = nodes[node]
        mark, term = marks[node], arrays.terms[node]
        if shape == VARIABLE:
            return variable(scope.index(free))
        inside = [1 << depth, *scope] if shape == LAMBDA else scope
        children = [build(at, inside) for at in range(node + 1, end) if nodes[at][2] == node and marks[at] != _DROPPED]
        if mark == _THROUGH:
            return children[0]
        if mark != _OWN:
            passed = [variable(scope.index(bit)) for bit in _bits(split["frees"][mark % _APPLIED])]
            return apply(variable(scope.index(-1 - mark % _APPLIED)), *children, *passed)
        if shape == SYMBOL:
            return apply(FILLER if symbols[node] is symbols.get(split["constant"]) else symbols[node], *children)
        return rebuild(term, children)

    outer = [*range(-1, -1 - split["count"], -1), *_bits(split["free"])]
    return lambda_(build(split["top"], outer[::-1]), count=len(outer))


def _bits(mask: int) -> list[int]:
    return [1 << position for position in range(int(mask).bit_length()) if mask >> position & 1]
