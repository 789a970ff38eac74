"""A sparse table of weights, with open addressing. A key is a whole feature, so the table can be written out."""

import numpy as np
from numpy.typing import ArrayLike

from semgram.kernels.compilation import Array, inner, kernel, mix, record

# Only learning uses the last three: the gradient, the sum of its squares, and the sum of steps times their time.
WEIGHT = record(key="i8", value="f4", gradient="f4", squares="f4", drift="f4")


@inner
def find(table: Array, key: int) -> int:
    """The cell that holds `key`, or the empty one where it belongs. No key is 0."""
    mask = len(table) - 1
    cell = (mix(0, key) >> 8) & mask
    while table[cell].key != 0 and table[cell].key != key:
        cell = (cell + 1) & mask
    return cell


@kernel
def insert_keys(table: Array, keys: Array, cells: Array) -> None:
    """Put the cell of each key in `cells`, giving a cell to each key that is new."""
    for index in range(len(keys)):
        cells[index] = find(table, keys[index])
        table[cells[index]].key = keys[index]


def weight_table(keys: ArrayLike, values: ArrayLike) -> Array:
    weights = np.zeros(np.size(keys), WEIGHT)
    weights["key"], weights["value"] = keys, values
    return with_room(weights, 0)


def with_room(table: Array, extra: int) -> Array:
    """A table of the same weights that is at most half full once `extra` more are added."""
    weights = table[table["key"] != 0]
    table, cells = (
        np.zeros(1 << (2 * (len(weights) + extra) + 1).bit_length(), WEIGHT),
        np.empty(len(weights), np.int64),
    )
    insert_keys(table, weights["key"].copy(), cells)
    table[cells] = weights
    return table
