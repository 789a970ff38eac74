"""Sub, Env and plugging; and the paper's literal construction, which rests on them."""

import literal
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tree_helpers import PERFECT, all_trees, both_approaches, grammar, language

import semgram
from semgram import trees

TWO_TREES = literal.phrases(["b(a)", "c(a,a)"])


@pytest.mark.parametrize(
    ("tree", "counts"),
    [
        ("c(a,a)", [(2, 4), (4, 5), (2, 1)]),
        ("c(b(a),b(a))", [(3, 7), (8, 12), (8, 4)]),
        ("c(c(a,a),c(a,a))", [(3, 14), (16, 19), (56, 7)]),
        ("Love(Adam,Eve)", [(3, 3), (3, 5), (2, 2)]),
        ("and(Love(Adam,Adam),Hate(Adam,Adam))", [(4, 13), (19, 18), (60, 9)]),
    ],
)
def test_the_numbers_of_stubs_and_environments(tree, counts):
    assert [(len(trees.stubs([tree], m, 2)), len(trees.environments([tree], m, 2))) for m in range(3)] == counts


def test_stubs_and_environments_as_text():
    assert set(trees.stubs(["c(a,a)"], 1, 2)) == {"x1", "c(a, x1)", "c(x1, a)", "c(x1, x1)"}
    assert set(trees.environments(["c(a,a)"], 0, 1)) == {"y", "c(y, a)", "c(a, y)"}
    assert trees.plug("c(y(a), y(a))", "c(x1, b(x1))") == "c(c(a, b(a)), c(a, b(a)))"


@given(st.sampled_from(all_trees([("x1", 0), ("y", 1), ("c", 2)], 6)), st.integers(0, 2))
def test_each_piece_has_a_linear_partner_that_restores_the_tree(tree, m):
    """Lemma 1. Terminals named x1 and y stay terminals."""
    whole = trees.write(tree)
    for stub in trees.stubs([tree], m, 2):
        assert any(trees.plug(environment, stub) == whole for environment in trees.environments([tree], m, 1))
    for environment in trees.environments([tree], m, 2):
        assert any(trees.plug(environment, stub) == whole for stub in trees.stubs([tree], m, 1))


@pytest.mark.parametrize(
    ("environment", "stub", "cause"),
    [("c(y(a), y(b))", "x1", "same arguments"), ("a", "a", "holes"), ("y(a)", "b", "lacks x1"), ("y", "x1", "for x1")],
)
def test_pieces_that_do_not_fit(environment, stub, cause):
    with pytest.raises(semgram.ReadError, match=cause):
        trees.plug(environment, stub)


def test_the_size_of_the_literal_construction():
    assert [len(literal.skeletons(TWO_TREES, rank)) for rank in (0, 1)] == [33, 47]
    assert [literal.candidate_count(TWO_TREES, is_primal) for is_primal in (True, False)] == [104_583, 745_032]


def test_the_literal_primal_learner_agrees_with_ours_on_example_8():
    target = trees.load(PERFECT)
    examples = list(target.members(7))
    reference = trees.TreeGrammar(literal.conjecture(TWO_TREES, literal.phrases(examples), target.__contains__, True))
    assert len(reference.rules) == 2677
    assert language(reference, 7) == language(trees.learn(examples, target, p=2, q=2, r=1, k=2), 7) == set(examples)


@pytest.mark.parametrize("approach", both_approaches)
@pytest.mark.parametrize(
    ("rules", "basis"),
    [(["I -> a | b(I)"], ["b(a)"]), (["I -> a | c(a, a)"], ["c(a, a)"]), (["I -> b(a) | b(d)"], ["b(a)", "b(d)"])],
)
def test_the_literal_learners_agree_with_ours_on_tiny_languages(rules, basis, approach):
    target = grammar(*rules)
    examples = list(target.members(3))
    reference = literal.conjecture(*map(literal.phrases, (basis, examples)), target.__contains__, approach == "primal")
    learned = trees.learn(examples, target, approach=approach, p=2, q=2, r=1, k=2)
    assert language(trees.TreeGrammar(reference), 5) == language(learned, 5) == language(target, 5)
