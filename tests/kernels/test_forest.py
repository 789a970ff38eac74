"""The sums and maxima over a packed forest, against a list of all its derivations."""

import math
import random
from itertools import product

import numpy as np
import pytest

from semgram.kernels.forest import EDGE, NONE, TOTAL, mark_best, sum_forest


def random_forests(seed, count=3, size=6):
    """The edges and roots of several forests in one array. As in a chart, no derivation uses a node twice."""
    chance, edges, roots = random.Random(seed), [], []
    for _ in range(count):
        nodes = {}
        for width in range(1, size + 1):
            for start in range(size - width + 1):
                end, parent = start + width, edges[-1][0] + 1 if edges else 0
                ways = [(NONE, NONE)] * 2 + [(nodes[start, at], nodes[at, end]) for at in range(start + 1, end)]
                ways += [(nodes[start + 1, end], NONE)] if width > 1 else []
                chosen = chance.sample(ways, chance.randint(1, len(ways)))
                edges += [(parent, *way, NONE, 0, 0, chance.gauss(0, 2)) for way in chosen]
                nodes[start, end] = parent
        roots.append(nodes[0, size])
    return np.array(edges, EDGE), np.array(roots)


def derivations(edges, node):
    """Each derivation of the node, as the numbers of its edges."""
    if node == NONE:
        return [[]]
    return [
        [number, *first, *second]
        for number in np.flatnonzero(edges["parent"] == node)
        for first, second in product(*(derivations(edges, edges[number][side]) for side in ("first", "second")))
    ]


def summed(edges, roots):
    totals, posteriors = np.empty(roots[-1] + 1, TOTAL), np.empty(len(edges))
    sum_forest(edges, roots, totals, posteriors)
    return totals, posteriors


@pytest.mark.parametrize("seed", range(5))
def test_sums_and_posteriors_are_those_of_all_derivations(seed):
    edges, roots = random_forests(seed)
    (totals, posteriors), expected = summed(edges, roots), np.zeros(len(edges))
    for root in roots:
        listed = derivations(edges, root)
        weights = [math.exp(edges["score"][each].sum()) for each in listed]
        assert math.exp(totals[root]["best"]) * totals[root]["inside"] == pytest.approx(sum(weights))
        for each, weight in zip(listed, weights, strict=True):
            expected[each] += weight / sum(weights)
    assert posteriors == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_marked_edges_are_those_of_the_best_derivations(seed):
    edges, roots = random_forests(seed)
    totals, used = summed(edges, roots)
    mark_best(edges, roots, totals, used)
    best = [max(derivations(edges, root), key=lambda each: edges["score"][each].sum()) for root in roots]
    assert np.flatnonzero(used).tolist() == sorted(number for each in best for number in each)
    assert totals["best"][roots] == pytest.approx([edges["score"][each].sum() for each in best])


def test_scores_too_large_to_exponentiate_give_the_same_posteriors():
    edges = np.array([(0, NONE, NONE, NONE, 0, 0, 5000 + math.log(odds)) for odds in (1, 3)], EDGE)
    assert summed(edges, np.array([0]))[1] == pytest.approx([0.25, 0.75])
