"""The entries that the search proposes, against terms taken from the meaning in the plainest way."""

import pytest
from stages import CORPORA, before_training

from semgram.grammar.lexicon import FILLER
from semgram.kernels.forest import NONE
from semgram.learning.statistical.splitting import CONTEXT, RIGHT_PART, ROOT, template
from semgram.terms import Kind, apply, constant, fill, lambda_, rebuild, variable


def lowest(arrays, bits):
    return max(node for node, mask in enumerate(arrays.nodes["mask"].tolist()) if mask & bits == bits)


def children(arrays, node):
    return [child for child, parent in enumerate(arrays.nodes["parent"].tolist()) if parent == node]


def part_term(arrays, bits):
    """The subtree, or the members of a bag or sequence, with these symbols, as a function of its free variables."""
    top = lowest(arrays, bits)
    term, masks, depth = arrays.terms[top], arrays.nodes["mask"], int(arrays.nodes["depth"][top])
    if bits != masks[top]:
        assert term.kind in (Kind.BAG, Kind.SEQUENCE)
        term = rebuild(term, [arrays.terms[child] for child in children(arrays, top) if masks[child] & bits])
    closed, names = lambda_(term, count=depth), [constant(f"bound {level}") for level in range(depth)]
    free = [name for name in names if name in apply(closed, *names).symbols()]
    values = [variable(free[::-1].index(name)) if name in free else name for name in names]
    return lambda_(apply(closed, *values), count=len(free))


def context_term(arrays, bits):
    """The subtree with these symbols, as a function of the subtree that it lacks."""

    def build(node):
        if not arrays.nodes["mask"][node] & bits:
            return variable(0)
        return apply(arrays.symbol(node), *map(build, children(arrays, node)))

    return lambda_(build(lowest(arrays, bits)))


def argument_terms(arrays, split):
    for part, area in zip(split["parts"][: split["count"]].tolist(), split["areas"].tolist(), strict=False):
        # A context's own entry has no part for its argument, only the symbols of its gap.
        yield context_term(arrays, part % RIGHT_PART) if part >= RIGHT_PART else part_term(arrays, part or area)


def proposed(corpus, most=1500):
    pairs, em, _ = before_training(corpus)
    step = len(em.splits) // most + 1
    numbers, splits = em.pair_numbers[::step], em.splits[::step]
    return [(pairs[number], split) for number, split in zip(numbers, splits, strict=True)]


@pytest.mark.parametrize("corpus", CORPORA)
def test_an_entry_applied_to_its_arguments_gives_its_part(corpus):
    for pair, split in proposed(corpus):
        arrays = pair.arrays
        entry = template(arrays, split)
        if split["constant"] != NONE:
            entry = fill(entry, {FILLER: arrays.symbol(split["constant"])})
        expected = pair.term if split["category"] == ROOT else part_term(arrays, int(split["whole"]))
        assert apply(entry, *argument_terms(arrays, split)) is expected, (pair.sentence, entry)


@pytest.mark.parametrize("corpus", CORPORA)
def test_equal_fingerprints_mean_equal_templates(corpus):
    seen = {}
    for pair, split in proposed(corpus):
        found = (
            template(pair.arrays, split),
            split["category"],
            split["rights"],
            split["categories"][: split["count"]].tolist(),
        )
        assert seen.setdefault(split["template"], found) == found
    assert 1 < len(seen) < len(proposed(corpus)) / 2


def test_the_corpora_have_free_variables_contexts_and_copied_arguments():
    assert any(int(split["free"]).bit_count() == 2 for _, split in proposed("logic"))
    assert any(split["count"] and split["categories"][0] >= CONTEXT for _, split in proposed("contexts"))
    assert any(split["count"] and split["areas"][0] != split["parts"][0] for _, split in proposed("sequences"))
