"""A sparse table of weights, with open addressing. A key is a whole feature, so the table can be written out."""

import numpy as np

from semgram.parsing.kernel import Array, inner, kernel, mix, record

WEIGHT = record(key="i8", value="f4", gradient="f4")


@inner
def find(table: Array, key: int) -> int:
    """The cell that holds `key`, or the empty one where it belongs. No key is 0."""
    mask = len(table) - 1
    cell = (mix(0, key) >> 8) & mask
    while table[cell].key != 0 and table[cell].key != key:
        cell = (cell + 1) & mask
    return cell


@kernel
def place(table: Array, keys: Array, cells: Array) -> None:
    for index in range(len(keys)):
        cells[index] = find(table, keys[index])
        table[cells[index]].key = keys[index]


def weight_table(keys: Array, values: Array, room: int = 0) -> Array:
    """A table of these weights, at most half full once `room` more are added."""
    table = np.zeros(1 << (2 * (len(keys) + room) + 1).bit_length(), WEIGHT)
    cells = np.empty(len(keys), np.int64)
    place(table, np.ascontiguousarray(keys, np.int64), cells)
    table["value"][cells] = values
    return table
