import pickle

import pytest
from helpers import FARM_PAIRS, term

import semgram

ROWS = [tuple(line.split("\t")[:2]) for line in FARM_PAIRS.read_text().splitlines()]


def test_learn_save_load_and_parse(tmp_path):
    semgram.learn(ROWS).save(tmp_path / "farm.grammar.gz")
    result = semgram.load(tmp_path / "farm.grammar.gz").parse("Cleo feeds Ann")
    assert (result.meaning, result.term) == ("feed(cleo,ann)", term("feed(cleo,ann)"))
    assert 0.5 < result.confidence <= 1
    assert [result.sentence[leaf.start : leaf.end] for leaf in result.derivation.leaves()] == ["Cleo", "feeds", "Ann"]


def test_no_answer_is_false_and_says_why(goats):
    result = semgram.load(goats).parse("ann flies")
    assert not result
    assert (result.meaning, result.derivation) == (None, None)
    assert "flies" in result.reason


def test_parsing_leaves_the_grammar_as_it_was(goats):
    grammar = semgram.load(goats)
    assert grammar.parse("ann saw the goat near bob", best=3) == grammar.parse("ann saw the goat near bob", best=3)
    assert grammar.lexicon == semgram.load(goats).lexicon


def test_parse_all_keeps_the_order(goats):
    results = semgram.load(goats).parse_all(iter(["bob bleats", "hm", "ann bleats"]))
    assert [result.meaning for result in results] == ["bleat(bob)", None, "bleat(ann)"]


def test_with_names_gives_a_new_grammar():
    grammar = semgram.learn(ROWS, names=[(name, name.lower(), "person") for name in ("Ann", "Bob", "Cleo", "Di")])
    assert grammar.with_names([("Old Tom", "tom", "person")]).parse("Old Tom runs").meaning == "run(tom)"
    assert grammar.parse("Old Tom runs").meaning != "run(tom)"


def test_a_grammar_that_has_parsed_can_be_pickled(farm):
    grammar = semgram.load(farm)
    assert grammar.parse("Ann runs") == pickle.loads(pickle.dumps(grammar)).parse("Ann runs")


def test_evaluate_compares_terms_and_not_text(goats):
    evaluation = semgram.load(goats).evaluate([("the goat bleats", r"bleat(the(\z.goat(z)))"), ("ann bleats", "no")])
    assert evaluation.exact_match == 0.5
    assert [error.answer for error in evaluation.errors] == ["bleat(ann)"]


@pytest.mark.parametrize("pairs", [[], [("only a sentence",)], [("Ann runs", "")], [(1, 2)]])
def test_bad_pairs_raise_our_error(pairs):
    with pytest.raises(semgram.ReadError):
        semgram.learn(pairs)


@pytest.mark.parametrize("options", [{"best": 0}, {"best": 10**30}, {"min_confidence": 50}])
def test_bad_options_raise_our_error(goats, options):
    with pytest.raises(semgram.SemgramError):
        semgram.load(goats).parse("ann bleats", **options)


def test_names_that_the_grammar_cannot_use_are_reported(goats, caplog):
    semgram.load(goats).with_names([("Paris", "paris", "city")])
    assert "no use for the class 'city'" in caplog.text


def test_a_misspelt_unordered_head_is_reported(caplog):
    semgram.learn(ROWS, unordered=["see", "lkie"])
    assert [message for message in caplog.messages if "unordered" in message] == [
        "no meaning has the unordered head 'lkie'"
    ]


def test_a_grammar_learned_from_a_deep_meaning_can_be_loaded(tmp_path):
    rows = [(sentence, f"({meaning.replace('(', ' ').replace(',', ' ')}") for sentence, meaning in ROWS[:12]]
    semgram.learn([*rows, ("Ann runs on", "(most $x " * 90 + "ann" + ")" * 90)]).save(tmp_path / "deep")
    assert semgram.load(tmp_path / "deep").parse("Cleo feeds Ann").meaning == "(feed cleo ann)"
