"""Membership, listing and the conversion to a lexicon."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from tree_helpers import MEANINGS, PERFECT, SENTENCES, all_trees, grammar, grammars, plain_language

import semgram
from semgram import trees
from semgram.trees.rules import Phrase, size
from semgram.trees.text import write_phrase

SMALL_TREES = all_trees([("a", 0), ("b", 1), ("c", 2)], 6)


@pytest.mark.parametrize(
    ("file", "counts"), [(PERFECT, {7: 11, 15: 26, 31: 57, 63: 120, 127: 247}), (MEANINGS, {3: 27, 7: 108, 15: 4239})]
)
def test_members_by_size(file, counts):
    assert {limit: len(list(trees.load(file).members(limit))) for limit in counts} == counts


def test_pairs_by_words():
    assert [len(list(trees.load(SENTENCES).members(99, words))) for words in (3, 5, 7)] == [36, 144, 792]


@pytest.mark.parametrize("tree", ["c(a,b(a))", "b(c(a,a))", "c(a,c(a,a))", "c(a)", "a(a)", "x1", "I"])
def test_non_members(tree):
    assert tree not in trees.load(PERFECT)


def test_an_argument_is_derived_once_and_then_copied():
    assert "and(Love(Adam,Eve),Hate(Adam,Eve))" in trees.load(MEANINGS)
    assert "and(Love(Adam,Eve),Hate(Eve,Adam))" not in trees.load(MEANINGS)


def test_a_shared_graph_of_depth_40():
    tree = trees.read("b(a)")
    for _ in range(40):
        smaller, tree = tree, trees.node("c", tree, tree)
    assert tree in trees.load(PERFECT)
    assert trees.node("c", tree, smaller) not in trees.load(PERFECT)


def test_a_deep_tree():
    assert "b(" * 1000 + "a" + ")" * 1000 in trees.load(PERFECT)


def test_a_derivation_has_the_rules_and_the_yield():
    derivation = trees.load(SENTENCES).derive(("Adam loves himself", "Love(Adam, Adam)"))
    assert [child.rule.head for child in derivation.children] == ["VP", "NP"]
    assert derivation.phrase() == (("Adam", "loves", "himself"), trees.read("Love(Adam, Adam)"))


@given(grammars())
def test_listing_and_membership_agree_with_plain_derivation(random_grammar):
    expected, listed = plain_language(random_grammar, 6, 0), list(random_grammar.members(6))
    assert sorted(listed) == sorted(map(write_phrase, expected))
    assert listed == sorted(listed, key=lambda text: size(trees.read(text)))
    derivations = filter(None, map(random_grammar.derive, SMALL_TREES))
    assert {derivation.phrase() for derivation in derivations} == expected


@given(grammars(has_words=True))
def test_pairs_agree_with_plain_derivation(random_grammar):
    expected = plain_language(random_grammar, 5, 4)
    assert sorted(random_grammar.members(5, 4)) == sorted(map(write_phrase, expected))
    crossed = {Phrase(one.words, other.tree) for one in expected for other in expected}
    assert {phrase for phrase in crossed if phrase in random_grammar} == expected


@settings(max_examples=40)
@given(grammars(has_words=True))
def test_the_lexicon_parses_each_sentence_to_its_trees(random_grammar):
    lexicon = random_grammar.to_grammar()
    for line in list(random_grammar.members(4, 4))[:8]:
        sentence, tree = line.split("\t")
        meanings = [reading.meaning for reading in lexicon.parse(sentence, best=200, min_confidence=0).readings]
        assert tree in meanings or len(meanings) == 200
        assert all((sentence, meaning) in random_grammar for meaning in meanings)


def test_only_pairs_make_a_lexicon():
    with pytest.raises(semgram.SemgramError, match="trees without sentences"):
        semgram.load(PERFECT)


def test_threads_and_copies_give_the_same_answers():
    perfect = trees.load(PERFECT)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(perfect.__contains__, SMALL_TREES))
    assert answers == [tree in pickle.loads(pickle.dumps(perfect)) for tree in SMALL_TREES]


def test_work_past_the_limit_is_refused_and_the_grammar_stays_usable(monkeypatch):
    monkeypatch.setattr("semgram.trees.language.MAX_TREE_STEPS", 500)
    with pytest.raises(semgram.LimitError, match="500 steps"):
        list(trees.load(MEANINGS).members(99))
    perfect = trees.load(PERFECT)
    with pytest.raises(semgram.LimitError, match="500 steps"):
        perfect.derive("b(" * 500 + "a" + ")" * 500)
    assert "b(a)" in perfect


def test_the_notebook_display_keeps_text_as_text():
    html = grammar('I -> f(`<script>`, "$a$ & b")')._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html and "&amp; b" in html


def test_listing_a_copying_grammar_skips_stubs_that_cannot_fit(monkeypatch):
    monkeypatch.setattr("semgram.trees.language.MAX_TREE_STEPS", 5000)
    twins = grammar("I -> D(W)", "D(x1) -> f(x1, x1)", "W -> a(W) | b(W) | e")
    assert len(list(twins.members(21))) == 2**10 - 1


def test_the_lexicon_reads_sentences_as_people_type_them():
    lexicon = grammar(
        "I -> is N here ? ; here(N) | N , please ; get(N)", "N -> Ann ; Ann | l'eau ; eau(1.5)"
    ).to_grammar()
    meanings = [lexicon.parse(sentence).meaning for sentence in ("is Ann here ?", "Is l'eau here?", "Ann, please")]
    assert meanings == ["here(Ann)", "here(eau(1.5))", "get(Ann)"]
