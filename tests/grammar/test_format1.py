"""Files of format 1 open whole, and keep their best guesses. The files and their recorded answers are frozen."""

import json

import pytest
from helpers import FORMAT_1, term

import semgram
from semgram import trees
from semgram.data.files import read_text

RECORDED = json.loads((FORMAT_1 / "answers.json").read_text())
LEARNED = "statistical.grammar.gz"


def answers(grammar, sentences, **options):
    results = grammar.parse_all(sentences, best=2, **options)
    return {result.sentence: [[each.meaning, each.confidence] for each in result.readings] for result in results}


@pytest.mark.parametrize("name", ["exact.grammar", "written.grammar"])
def test_a_lexicon_gives_the_answers_that_it_always_gave(name):
    assert any(RECORDED[name].values())
    assert answers(semgram.load(FORMAT_1 / name), RECORDED[name]) == {
        sentence: [[meaning, pytest.approx(share, abs=0.002)] for meaning, share in readings]
        for sentence, readings in RECORDED[name].items()
    }


@pytest.mark.parametrize(
    ("name", "sentence", "meaning"),
    [
        ("exact-relatives", "every man that New York sees runs", "all x.((man(x) & see(nyc,x)) -> run(x))"),
        ("written-features", "the goats bleat and sleep", "bleat(the(goat)) & sleep(the(goat))"),
    ],
)
def test_a_lexicon_still_parses(name, sentence, meaning):
    assert semgram.load(FORMAT_1 / f"{name}.grammar").parse(sentence).term is term(meaning)


def test_a_tree_grammar_has_the_members_that_it_always_had():
    grammar, recorded = trees.load(FORMAT_1 / "trees.grammar"), RECORDED["trees.grammar"]
    assert {tree: bool(grammar.derive(tree)) for tree in recorded} == recorded


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_a_learned_grammar_keeps_its_best_guesses_and_may_refuse_more(tmp_path, is_saved_again):
    grammar, recorded = semgram.load(FORMAT_1 / LEARNED), RECORDED[LEARNED]
    if is_saved_again:
        grammar.save(tmp_path / "again.grammar")
        grammar = semgram.load(tmp_path / "again.grammar")
    guesses, default = answers(grammar, recorded, min_confidence=0), answers(grammar, recorded)
    for sentence, readings in recorded.items():
        if readings:
            assert guesses[sentence][0][0] == readings[0][0]
        else:
            assert not default[sentence]
    assert sum(map(bool, default.values())) > 0.75 * len(recorded)
    assert not grammar.parse("call Ingried")


def test_a_learned_grammar_still_refuses_without_its_weights(write):
    lines = read_text(FORMAT_1 / LEARNED).splitlines(keepends=True)
    grammar = semgram.load(write("bare.grammar", "".join(line for line in lines if not line.startswith("weights"))))
    assert grammar.parse("call Omar")
    assert not grammar.parse("call Omar blorp")


def test_an_answer_does_not_depend_on_the_sentences_before_it():
    sentences = list(RECORDED[LEARNED])
    assert answers(semgram.load(FORMAT_1 / LEARNED), sentences) == answers(
        semgram.load(FORMAT_1 / LEARNED), sentences[::-1]
    )
