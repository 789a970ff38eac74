"""The records that the compiled chart reads, and the arrays that it works in. Names in them are numbered atoms."""

from typing import NamedTuple

import numpy as np

from semgram.kernels.beam import MAX_BEAM
from semgram.kernels.compilation import Array, record
from semgram.parsing.features import Weights
from semgram.parsing.open_text import BORDER, PATH

BASIC, RIGHTWARD, LEFTWARD = range(3)
GOAL = 0  # the category that starts give
ROW_ATOMS = 5
OWN_MEMBER = 1  # among a row's members, its filler

CATEGORY = record(result="i4", argument="i4", direction="i4")
ROW = record(
    weight="f8",
    own="i4",  # the atom of its weight in learning, which a variant shares with the entry that it was made from
    category="i4",
    slot="i4",
    template="i4",
    head="i4",
    head_class="i4",
    head_rank="i4",
    members="i8",
    symbols="i8",  # the sum of the hashes of its symbols
    atoms=("i4", ROW_ATOMS),
)
LEXEME = record(
    start="i4",
    end="i4",
    origin="i4",  # its number in the sentence, before open text was copied to its spans
    first_row="i4",
    end_row="i4",
    hidden="i8",  # a bit for each row that the word has as an entry already
    score="f8",
    category="i4",  # in a forced parse, in place of the row's
    word="i4",
    stem="i4",
    source="i4",
    filler="i4",
    filler_class="i4",
    member="i8",
    longest="i4",  # of an open lexeme, which stands for any span up to this length
    inferred="?",
    is_text="?",
)
NODE = record(
    key="i8",
    score="f8",
    estimate="f8",
    group="i4",
    start="i4",
    end="i4",
    category="i4",
    slot="i4",
    filler="i4",
    template="i4",
    head="i4",
    head_class="i4",
    head_rank="i4",
    starts_skipped="i4",  # its first word is skipped
    members="i8",
)
ITEM = record(lexeme="i4", row="i4", score="f8", is_live="i4")
# The masks have a bit for each category, modulo 63: those of its nodes, and by direction those that they want.
_CELL = record(first="i4", end="i4", first_item="i4", end_item="i4", best="f8", has="i8", wants=("i8", 3))
_MEMO = record(key="i8", score="f8")


class Model(NamedTuple):
    rows: Array
    slots: Array
    members: Array  # the atom of each bit
    weights: Weights
    open_classes: int


class Scratch(NamedTuple):
    lexemes: Array
    borders: Array
    paths: Array
    items: Array
    cells: Array
    skipped: Array  # the score of skipping every word before each position
    memo: Array
    leaders: Array  # the scores of the open cell's best phrases as they first arrived, best first
    state: Array  # one node


def new_scratch(size: int, length: int, open_classes: int) -> Scratch:
    cells = np.empty((length + 1, length + 1), _CELL)
    spans = np.empty(size, LEXEME), np.empty((open_classes, length + 1), BORDER), np.empty(length + 1, PATH)
    return Scratch(
        *spans,
        np.empty(size, ITEM),
        cells,
        np.empty(length + 1),
        np.zeros(1 << 13, _MEMO),
        np.empty(MAX_BEAM + 1),
        np.zeros(1, NODE),
    )
