"""What the search for one pair's derivations is given, and the arrays that it works in."""

from typing import NamedTuple

import numpy as np

from semgram.kernels.compilation import Array, Record, inner, lowest_bit, record
from semgram.learning.statistical.fragments import FRAGMENT, MAX_FRAGMENTS
from semgram.learning.statistical.splitting import CUT, MAX_ARGUMENTS
from semgram.learning.statistical.term_arrays import MAX_NODES, MAX_SYMBOLS

MAX_UNITS = 60
PART, DRAFT, KEYLESS = range(3)  # the groups of states

STATE = record(
    key="i8",
    score="f8",
    estimate="f8",
    group="i4",
    covered="i8",  # in a sequence, the first bit of each symbol that it accounts for
    # Of a draft:
    unit="i4",
    fragment="i4",
    count="i4",
    rights="i4",
    arguments=("i4", MAX_ARGUMENTS),
    first="i4",  # the children of the edge that completes it
    second="i4",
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
_PLACE = record(margin="f8", everything="i8", cuts="i8", outside=("f8", MAX_SYMBOLS))


class Problem(NamedTuple):
    nodes: Array
    symbol_nodes: Array
    units: Array
    claims: Array  # by unit and bit
    is_flat: bool
    known: Array  # weights of templates, and of words with templates


class Room(NamedTuple):
    place: Array  # one record: the state of the search, and each bit's best claim from outside the open cell
    cuts: Array
    fragments: Array
    cells: Array
    claimed: Array  # each bit's best claim by units before, and from, each position
    marks: Array
    prints: Array
    tiles: Array
    rule: Array  # one draft
    memo: Array  # the cuts that have been judged, which recur in many spans


def new_room(size: int) -> Room:
    return Room(
        np.zeros(1, _PLACE),
        np.zeros(size, CUT),
        np.zeros((MAX_UNITS + 1, MAX_FRAGMENTS), FRAGMENT),
        np.zeros((MAX_UNITS + 1, MAX_UNITS + 1), _CELL),
        np.zeros((2, MAX_UNITS + 2, MAX_SYMBOLS)),
        np.zeros(MAX_NODES, np.int64),
        np.zeros(MAX_NODES, np.int64),
        np.zeros((2 * MAX_ARGUMENTS + 4, 2), np.int64),
        np.zeros(1, STATE),
        np.zeros(1 << 12, _MEMO),
    )


@inner
def outside_estimate(covered: int, place: Record) -> float:
    """The most that the rest of the sentence can score for the symbols that are not covered."""
    total, bits = 0.0, place.everything & ~covered
    while bits:
        total, bits = total + place.outside[lowest_bit(bits)], bits & (bits - 1)
    return total
