"""The entries that the search proposes, against terms cut from the meaning in the plainest way."""

import pytest
from stages import CORPORA, before_training

from semgram.grammar.lexicon import FILLER
from semgram.kernels.forest import NONE
from semgram.learning.statistical.splitting import CONTEXT, RIGHT_PART, ROOT, template
from semgram.terms import Kind, apply, constant, fill, lambda_, rebuild, variable


def lowest(anatomy, bits):
    return max(node for node, mask in enumerate(anatomy.nodes["mask"].tolist()) if mask & bits == bits)


def children(anatomy, node):
    return [child for child, parent in enumerate(anatomy.nodes["parent"].tolist()) if parent == node]


def part_term(anatomy, bits):
    """The subtree, or the members of a bag or sequence, with these symbols, as a function of its free variables."""
    top = lowest(anatomy, bits)
    term, masks, depth = anatomy.terms[top], anatomy.nodes["mask"], int(anatomy.nodes["depth"][top])
    if bits != masks[top]:
        assert term.kind in (Kind.BAG, Kind.SEQUENCE)
        term = rebuild(term, [anatomy.terms[child] for child in children(anatomy, top) if masks[child] & bits])
    closed, names = lambda_(term, count=depth), [constant(f"bound {level}") for level in range(depth)]
    free = [name for name in names if name in apply(closed, *names).symbols()]
    values = [variable(free[::-1].index(name)) if name in free else name for name in names]
    return lambda_(apply(closed, *values), count=len(free))


def context_term(anatomy, bits):
    """The subtree with these symbols, as a function of the subtree that it lacks."""

    def build(node):
        if not anatomy.nodes["mask"][node] & bits:
            return variable(0)
        return apply(anatomy.symbol(node), *map(build, children(anatomy, node)))

    return lambda_(build(lowest(anatomy, bits)))


def argument_terms(anatomy, cut):
    for part, area in zip(cut["parts"][: cut["count"]].tolist(), cut["areas"].tolist(), strict=False):
        # A context's own entry has no part for its argument, only the symbols of its gap.
        yield context_term(anatomy, part % RIGHT_PART) if part >= RIGHT_PART else part_term(anatomy, part or area)


def proposed(corpus, most=1500):
    pairs, selection, _ = before_training(corpus)
    step = len(selection.cuts) // most + 1
    numbers, cuts = selection.pair_numbers[::step], selection.cuts[::step]
    return [(pairs[number], cut) for number, cut in zip(numbers, cuts, strict=True)]


@pytest.mark.parametrize("corpus", CORPORA)
def test_an_entry_applied_to_its_arguments_gives_its_part(corpus):
    for pair, cut in proposed(corpus):
        anatomy = pair.anatomy
        entry = template(anatomy, cut)
        if cut["key"] != NONE:
            entry = fill(entry, {FILLER: anatomy.symbol(cut["key"])})
        expected = pair.term if cut["category"] == ROOT else part_term(anatomy, int(cut["whole"]))
        assert apply(entry, *argument_terms(anatomy, cut)) is expected, (pair.sentence, entry)


@pytest.mark.parametrize("corpus", CORPORA)
def test_equal_fingerprints_mean_equal_templates(corpus):
    seen = {}
    for pair, cut in proposed(corpus):
        found = template(pair.anatomy, cut), cut["category"], cut["rights"], cut["categories"][: cut["count"]].tolist()
        assert seen.setdefault(cut["template"], found) == found
    assert 1 < len(seen) < len(proposed(corpus)) / 2


def test_the_corpora_have_free_variables_contexts_and_copied_arguments():
    assert any(int(cut["free"]).bit_count() == 2 for _, cut in proposed("logic"))
    assert any(cut["count"] and cut["categories"][0] >= CONTEXT for _, cut in proposed("contexts"))
    assert any(cut["count"] and cut["areas"][0] != cut["parts"][0] for _, cut in proposed("sequences"))
