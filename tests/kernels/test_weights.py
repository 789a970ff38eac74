"""The table of weights, against a dict."""

import random

import numpy as np
import pytest

from semgram.kernels.weights import insert_keys, weight_table, with_room


def cells_of(table, keys):
    cells = np.empty(len(keys), np.int64)
    insert_keys(table, np.array(keys, np.int64), cells)
    return cells


@pytest.mark.parametrize("seed", range(3))
def test_a_growing_table_holds_what_a_dict_does(seed):
    chance = random.Random(seed)
    keys = [*range(1, 300), *(chance.randrange(-(1 << 63), 1 << 63) for _ in range(300))]
    expected = {key: float(chance.randrange(100)) for key in chance.sample(keys, 20)}
    table = weight_table(list(expected), list(expected.values()))
    for _ in range(20):
        changes = {key: float(chance.randrange(100)) for key in chance.sample(keys, 40)}
        table = with_room(table, len(changes))
        table["value"][cells_of(table, list(changes))] += list(changes.values())
        expected |= {key: expected.get(key, 0) + change for key, change in changes.items()}
        assert sorted(table[table["key"] != 0][["key", "value"]].tolist()) == sorted(expected.items())
        assert 2 * len(expected) <= len(table)


def test_a_key_that_is_absent_has_no_weight():
    table = with_room(weight_table(range(1, 100), [1.0] * 99), 100)
    assert not table["value"][cells_of(table, range(100, 200))].any()


def test_growing_keeps_what_training_has_summed():
    table = weight_table([7], [1.0])
    table[table["key"] == 7] = 7, 1.0, 2.0, 3.0, 4.0
    table = with_room(table, 1000)
    assert table[cells_of(table, [7])].tolist() == [(7, 1.0, 2.0, 3.0, 4.0)]
