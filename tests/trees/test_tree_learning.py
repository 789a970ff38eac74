"""What the two learners identify."""

import os
import subprocess
import sys

import pytest
from tree_helpers import EXAMPLES, MEANINGS, PERFECT, SENTENCES, both_approaches, grammar, language

import semgram
from semgram import trees
from semgram.trees.rules import copies

approaches = pytest.mark.parametrize("approach", both_approaches)

# The size of the largest example, and the size up to which the result is compared.
TARGETS = {
    "perfect": (7, 127),
    "meanings": (7, 11),
    "sentences": (7, 11),
    "targets/booleans": (4, 8),
    "targets/programs": (6, 10),
    "targets/mirror": (6, 16),
    "targets/brackets": (7, 15),
    "targets/twins": (7, 17),
    "targets/stairs": (14, 90),
    "targets/crossing": (8, 18),
    "targets/fibonacci": (28, 200),
    "targets/counters": (13, 60),
    "targets/transfers": (14, 34),
    "targets/possessives": (5, 9),
    "targets/passives": (5, 9),
}


@pytest.mark.slow
@approaches
@pytest.mark.parametrize("name", TARGETS)
def test_a_target_is_identified_and_stays_so(name, approach):
    target, (given, compared) = trees.load(EXAMPLES / f"{name}.grammar"), TARGETS[name]
    learner = trees.Learner(target, approach=approach)
    learned, members = learner.add_all(target.members(given)), list(target.members(compared))
    assert language(learned, compared) == set(members)
    assert len(learned.rules) <= 2 * len(target.rules) and not learned.unfinished
    for member in members[:: len(members) // 15 + 1]:
        assert learner.add(member).rules == learned.rules


@pytest.mark.slow
@approaches
@pytest.mark.parametrize(("file", "most_queries"), [(PERFECT, 500), (MEANINGS, 3000), (SENTENCES, 3000)])
def test_a_few_examples_and_few_queries_suffice(file, most_queries, approach):
    learner = trees.Learner(target := trees.load(file), approach=approach)
    assert language(learner.add_all(file.with_suffix(".txt")), 11) == language(target, 11)
    assert learner.queries <= most_queries


@pytest.mark.slow
@approaches
@pytest.mark.parametrize(("file", "r"), [(PERFECT, 1), (MEANINGS, 2), (SENTENCES, 2)])
def test_one_example_at_a_time_within_given_bounds(file, r, approach):
    learner, seen = trees.Learner(target := trees.load(file), approach=approach, p=2, q=2, r=r, k=2), []
    for example in reversed(file.with_suffix(".txt").read_text().splitlines()):
        conjecture = learner.add(example)
        seen.append(example)
        assert all(earlier in conjecture for earlier in seen)
        for rule in conjecture.rules:
            assert rule.rank <= r and len(rule.children) <= 2 and max(copies(rule.skeleton.tree), default=0) <= 2
    assert language(conjecture, 11) == language(target, 11)


def test_the_learned_pairs_parse():
    learned = trees.learn(SENTENCES.with_suffix(".txt"), trees.load(SENTENCES)).to_grammar()
    assert learned.parse("Steve kills and hates himself").meaning == "and(Kill(Steve, Steve), Hate(Steve, Steve))"
    assert not learned.parse("himself loves Adam")


def test_one_large_example_is_cut_down():
    target = grammar("I -> plus(I, I) | neg(I) | one")
    example = "plus(neg(" * 20 + "one" + "), neg(neg(one)))" * 20
    assert language(trees.learn([example], target), 8) == language(target, 8)


@pytest.mark.slow
def test_a_rule_may_be_as_large_as_the_smallest_example():
    target = grammar("I -> select(C, from(t), where(eq(col(id), V)), limit(n, m))", "C -> all | key", "V -> z | s(V)")
    assert language(trees.learn(target.members(15), target), 25) == language(target, 25)


def test_nonterminals_avoid_the_names_of_symbols():
    target = grammar("I -> `I`(I) | A")
    learned = trees.TreeGrammar.from_text(str(trees.learn(target.members(3), target)))
    assert language(learned, 9) == language(target, 9)


def is_prime(tree):
    return (count := tree.count("s")) > 1 and all(count % factor for factor in range(2, count))


def test_a_language_outside_the_class_ends_unfinished(monkeypatch):
    monkeypatch.setattr("semgram.trees.learner._STEPS_BEYOND_EXAMPLES", 20_000)
    examples = ["s(" * count + "z" + ")" * count for count in (2, 3, 5, 7)]
    learned = trees.learn(examples, is_prime)
    assert all(example in learned for example in examples) and all(map(is_prime, learned.members(30)))
    assert "which the oracle accepts" in learned.unfinished


def test_bounds_that_are_too_tight_end_with_an_unfinished_grammar(monkeypatch):
    monkeypatch.setattr("semgram.trees.learner.MAX_LEARNING_STEPS", 300)
    target = trees.load(MEANINGS)
    learned = trees.learn(target.members(7), target, r=0)
    assert "300 steps" in learned.unfinished
    assert language(learned, 7) == language(target, 7)


@pytest.mark.parametrize("options", [{"p": 0}, {"k": 0}, {"r": -1}, {"q": 99}, {"approach": "both"}])
def test_bad_options(options):
    with pytest.raises(semgram.SemgramError, match="must be from|no approach"):
        trees.Learner(trees.load(PERFECT), **options)


def test_learning_is_repeatable():
    script = "import sys; from semgram import trees; print(trees.learn(sys.argv[1], trees.load(sys.argv[2])))"
    command = [sys.executable, "-c", script, SENTENCES.with_suffix(".txt"), SENTENCES]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second and b"himself" in first


def test_loading_a_grammar_does_not_import_the_learners():
    script = "import sys, semgram; semgram.load(sys.argv[1]); sys.exit('semgram.trees.learner' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, SENTENCES]).returncode == 0
