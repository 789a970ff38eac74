"""What the search for one pair's derivations starts from, and the arrays that it works in.

The search starts from fragments: the small connected sets of symbols that each chunk might express in this meaning.
"""

from typing import NamedTuple

import numpy as np

from semgram.kernels.compilation import Array, Record, inner, lowest_bit, record
from semgram.kernels.forest import NONE
from semgram.learning.statistical.splitting import MAX_ARGUMENTS, SPLIT, count_bits
from semgram.learning.statistical.term_arrays import MAX_NODES, MAX_SYMBOLS

MAX_CHUNKS = 60
_MAX_FRAGMENTS, _KEPT = 128, 24  # for each chunk: the fragments that are considered, and those that are kept
_MAX_SIZE = 5  # symbols in a fragment

# `sure` has the bits of the symbols that the word nearly always brings.
CHUNK = record(token="i8", sure="i8", skip="f8", may_be_empty="?", is_end="?", fragments="i4")
# How well a chunk aligns with a symbol: as the constant of its entry, and as any other symbol of that entry. Of an
# entry's symbols, the one with the highest rank is its constant.
ALIGNMENT = record(constant_score="f8", align_score="f8", rank="f8")
FRAGMENT = record(mask="i8", constant="i4", constant_bit="i4", score="f8")


PASSIVE, ACTIVE, EMPTY = range(3)  # the groups of items; EMPTY is for active items whose word has no symbols

STATE = record(
    key="i8",
    score="f8",
    estimate="f8",
    group="i4",
    covered="i8",  # in a sequence, the first bit of each symbol that it accounts for
    # Of an active item:
    chunk="i4",
    fragment="i4",
    count="i4",
    rights="i4",
    arguments=("i4", MAX_ARGUMENTS),
    first="i4",  # the children of the edge that completes it
    second="i4",
    # Of a passive item:
    part="i8",
    top="i4",
    category="i4",
    free="i8",
    touches="i8",  # the symbols that could take it as an argument
    occurrences="i8",  # the lowest bit of each of its copies
)
_MEMO = record(key="i8", split="i4", score="f4")
_CELL = record(actives="i4", passives="i4", end="i4")
_STATUS = record(margin="f8", everything="i8", splits="i8", outside=("f8", MAX_SYMBOLS))


class Problem(NamedTuple):
    nodes: Array
    symbol_nodes: Array
    chunks: Array
    alignments: Array  # by chunk and bit
    is_flat: bool
    known: Array  # weights of templates, and of words with templates


class Buffers(NamedTuple):
    status: Array  # one record: the state of the search, and each symbol's best score outside the open cell
    splits: Array
    fragments: Array
    cells: Array
    best_scores: Array  # each symbol's best alignment score before each position, and from it on
    marks: Array  # this and `prints` are for `fingerprint`
    prints: Array
    tiles: Array  # for `complete_range`: the length of each tile, and where it occurs
    rule: Array  # one active item
    memo: Array  # the splits that have been scored, which recur in many spans


def new_buffers(size: int) -> Buffers:
    return Buffers(
        np.zeros(1, _STATUS),
        np.zeros(size, SPLIT),
        np.zeros((MAX_CHUNKS + 1, _MAX_FRAGMENTS), FRAGMENT),
        np.zeros((MAX_CHUNKS + 1, MAX_CHUNKS + 1), _CELL),
        np.zeros((2, MAX_CHUNKS + 2, MAX_SYMBOLS)),
        np.zeros(MAX_NODES, np.int64),
        np.zeros(MAX_NODES, np.int64),
        np.zeros((2 * MAX_ARGUMENTS + 4, 2), np.int64),
        np.zeros(1, STATE),
        np.zeros(1 << 12, _MEMO),
    )


@inner
def prepare(problem: Problem, buffers: Buffers) -> None:
    """Find each chunk's fragments, and each symbol's best alignment score before and after each position."""
    nodes, alignments, best = problem.nodes, problem.alignments, buffers.best_scores
    length, margin = len(problem.chunks) - 1, buffers.status[0].margin
    for at in range(length + 1):
        problem.chunks[at].fragments = _find_fragments(problem, at, margin, buffers.fragments[at])
    for bit in range(len(problem.symbol_nodes)):
        node, unaided = nodes[problem.symbol_nodes[bit]], alignments[length, bit].align_score
        # A symbol that has copies may come with one of them, and need no word of its own.
        if problem.is_flat and node.copies & (node.bit - 1):
            unaided = 0.0
        elif not problem.is_flat and count_bits(node.copies) > 1:
            unaided = max(unaided, -1.0)
        best[0, 0, bit] = best[1, length, bit] = unaided
        for at in range(length):
            later = length - 1 - at
            best[0, at + 1, bit] = max(best[0, at, bit], alignments[at, bit].align_score)
            best[1, later, bit] = max(best[1, later + 1, bit], alignments[later, bit].align_score)


@inner
def _find_fragments(problem: Problem, at: int, margin: float, found: Array) -> int:
    """Put the best fragments of the chunk `at` in `found`, best first, and return how many there are."""
    nodes, symbol_nodes, is_flat = problem.nodes, problem.symbol_nodes, problem.is_flat
    chunk, alignments, count = problem.chunks[at], problem.alignments[at], 0
    if chunk.may_be_empty:
        count = _insert(found, 0, 0, 0, NONE, NONE, chunk.skip)
    for bit in range(len(symbol_nodes)):
        node = nodes[symbol_nodes[bit]]
        if alignments[bit].constant_score > -margin and not (is_flat and node.copies & (node.bit - 1)):
            constant = NONE if chunk.is_end else symbol_nodes[bit]
            count = _insert(found, count, 0, node.bit, constant, bit, alignments[bit].constant_score)
    done = 0
    while done < min(count, _KEPT):  # best first: a fragment scores no better than those it grows from
        fragment, done, near = found[done], done + 1, 0
        mask, constant, constant_bit, score = fragment.mask, fragment.constant, fragment.constant_bit, fragment.score
        for bit in range(len(symbol_nodes)):
            if (mask >> bit) & 1:
                near |= nodes[symbol_nodes[bit]].above | nodes[symbol_nodes[bit]].beside
        for bit in range(len(symbol_nodes) if 0 < count_bits(mask) < _MAX_SIZE else 0):
            node, larger = nodes[symbol_nodes[bit]], score + alignments[bit].align_score
            if node.bit & mask or not (node.bit & near or node.above & mask) or larger < -margin:
                continue
            if alignments[bit].rank <= alignments[constant_bit].rank and not (is_flat and node.copies & (node.bit - 1)):
                count = _insert(found, count, done, mask | node.bit, constant, constant_bit, larger)
    return done


@inner
def _insert(found: Array, count: int, done: int, mask: int, constant: int, constant_bit: int, score: float) -> int:
    for index in range(count):
        if found[index].mask == mask:
            return count
    position = min(count, len(found) - 1)
    while position > done and found[position - 1].score < score:
        found[position] = found[position - 1]
        position -= 1
    fragment = found[position]
    fragment.mask, fragment.constant, fragment.constant_bit, fragment.score = mask, constant, constant_bit, score
    return min(count + 1, len(found))


@inner
def outside_estimate(covered: int, status: Record) -> float:
    """The most that the rest of the sentence can score for the symbols that are not covered."""
    total, bits = 0.0, status.everything & ~covered
    while bits:
        total, bits = total + status.outside[lowest_bit(bits)], bits & (bits - 1)
    return total
