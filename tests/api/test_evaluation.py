import gzip
import json

import pytest
from helpers import FARM_PAIRS

import semgram
from semgram import Columns, ReadError
from semgram.api.evaluation import THRESHOLDS, split
from semgram.data.corpus import Corpus
from semgram.data.sources import read_corpus, read_refusals
from semgram.display.text import percent
from semgram.errors import Place
from semgram.parsing.parser import Parser
from semgram.terms import hole

# The goats' grammar reads `saw` as `see`, with a confidence of 0.73.
PAIRS = [
    ("ann bleats", "bleat(ann)"),
    ("bob saw ann", "see(bob,ann)"),
    ("ann saw bob", "cut(ann,bob)"),
    ("ann sings", "sing(ann)"),
]
TSV = "".join(f"{sentence}\t{meaning}\n" for sentence, meaning in PAIRS)
LIGHTS = r"""
notation json
dim => S/Text {\x.{:name("dim"), :scene(x)}}
set => S/Number {\x.{:name("set"), :level(x)}}
on => S {{:name("power"), :state("off")}}
off => S {{:name("power"), :state("on")}}
<text> => Text {@}
<number> => Number {@}
open <text> text
open <number> number
"""


@pytest.fixture
def grammar(goats):
    return semgram.load(goats)


def shares(evaluation):
    return evaluation.right, evaluation.wrong, evaluation.refused


def test_each_pair_is_right_wrong_or_refused(grammar):
    assert shares(grammar.evaluate(PAIRS)) == (0.5, 0.25, 0.25)


@pytest.mark.parametrize("parsed_at", [None, 0.9])
@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_a_threshold_gives_what_parsing_again_would(grammar, parsed_at, threshold):
    refuse = ["ann saw ann", "hm"]
    once = grammar.evaluate(PAIRS, refuse=refuse, min_confidence=parsed_at).by_threshold[threshold]
    assert once == grammar.evaluate(PAIRS, refuse=refuse, min_confidence=threshold)


def test_a_guess_at_the_threshold_is_an_answer(grammar):
    assert grammar.evaluate(PAIRS[1:2]).at(grammar.parse("bob saw ann").confidence).right == 1


def test_each_sentence_is_parsed_once(grammar, monkeypatch):
    parsed, parse = [], Parser.parse
    monkeypatch.setattr(
        Parser, "parse", lambda self, text, **options: parsed.append(text) or parse(self, text, **options)
    )
    assert grammar.evaluate(PAIRS).by_threshold
    assert parsed == [sentence for sentence, _ in PAIRS]


def test_a_sentence_with_two_meanings_is_right_with_either(grammar):
    assert grammar.evaluate([("ann saw bob", "cut(ann,bob)"), ("Ann  saw BOB", "see(ann,bob)")]).right == 1


def test_like_mistakes_are_one_confusion(grammar):
    pairs = [("bob bleats", "bleat(ann)"), *PAIRS, ("ann saw ann", "cut(ann,ann)")]
    assert grammar.evaluate(pairs).confusions == [((("cut",), ("see",)), 2), ((("ann",), ("bob",)), 1)]


def test_a_refused_guess_is_no_confusion(grammar):
    assert grammar.evaluate(PAIRS, min_confidence=0.9).confusions == []


def test_a_wrong_arrangement_is_a_confusion_of_no_symbols(run, goats, write):
    assert "arranged otherwise" in run("eval", goats, write("a.tsv", "ann saw bob\tsee(bob,ann)\n")).stdout


@pytest.mark.parametrize(
    ("sentence", "meaning", "missing", "instead"),
    [
        ("dim hall", {"name": "dim", "room": "hall"}, "room=<text>", "scene=<text>"),
        ("dim the hall", {"name": "dim", "scene": "hall"}, "scene=<text>", "scene=<text>"),
        ("dim hall", {"name": "darken", "scene": "hall"}, 'name="darken"', 'name="dim"'),
        ("set 5", {"name": "set", "volume": 5}, "volume=<number>", "level=<number>"),
        ("on", {"name": "power", "state": "on"}, 'state="on"', 'state="off"'),
    ],
)
def test_only_copied_values_are_generalised(grammar_of, sentence, meaning, missing, instead):
    assert grammar_of(LIGHTS).evaluate([(sentence, meaning)]).confusions == [(((missing,), (instead,)), 1)]


def test_text_that_the_notation_takes_as_equal_is_not_confused(grammar_of):
    grammar = grammar_of('notation top\nwake => S {{`IN:ALARM`, :`SL:TIME`("7pm")}}')
    evaluation = grammar.evaluate([("wake", "[IN:TIMER [SL:TIME 7 pm ] ]")])
    assert evaluation.confusions == [((("IN:TIMER",), ("IN:ALARM",)), 1)]


def test_sentences_to_refuse_are_counted_apart(grammar):
    evaluation = grammar.evaluate(PAIRS, refuse=["hm", "bob bleats"])
    assert [outcome.answer for outcome in evaluation.false_answers] == ["bleat(bob)"]
    assert shares(evaluation) == shares(grammar.evaluate(PAIRS))


def test_a_file_of_refusals_is_read_as_programs_save_it(write):
    path = write("no.txt.gz", gzip.compress("\ufeffhm\r\n\r\n what now \r\n".encode()))
    assert read_refusals(str(path)) == [
        ("hm", hole(), "", Place(str(path), 1), ""),
        ("what now", hole(), "", Place(str(path), 3), ""),
    ]


def test_among_several_refusals_a_str_is_a_sentence(write):
    path = write("no.txt", "hm\n")
    assert [example.sentence for example in read_refusals([path, str(path)])] == ["hm", str(path)]


@pytest.mark.parametrize("item", [("a", "b"), "\ud800"])
def test_a_refusal_must_be_text(item):
    with pytest.raises(ReadError, match="expected a path"):
        read_refusals([item])


@pytest.mark.parametrize("content", ["\n", b"\xff"])
def test_a_bad_file_of_refusals_is_named(goats, write, content):
    with pytest.raises(ReadError, match=r"no\.txt"):
        semgram.load(goats).evaluate(PAIRS, refuse=write("no.txt", content))


def test_the_command_lists_false_answers_of_every_file(run, goats, write):
    files = ["--refuse", write("a.txt", "hm\n"), "--refuse", write("b.txt", "\nbob bleats\n")]
    printed = run("eval", goats, write("a.tsv", TSV), *files, "--errors").stdout
    assert "b.txt, line 2: bob bleats\n  expected   no answer\n  answer     bleat(bob)\n" in printed
    assert "sentences to refuse: 2, answered: 1 (50.0%)" in printed


def test_json_has_all_that_the_tables_have(run, goats, write):
    refuse = write("no.txt", "hm\nann saw ann\n")
    data = json.loads(run("eval", goats, write("a.tsv", TSV), "--refuse", refuse, "--json", "--errors").stdout)
    assert [data[key] for key in ("right", "wrong", "refused", "refusals", "false_answers")] == [0.5, 0.25, 0.25, 2, 1]
    rows = {row["min_confidence"]: (row["wrong"], row["false_answers"]) for row in data["thresholds"]}
    assert (rows[0], rows[0.75]) == ((0.25, 1), (0, 0))
    assert data["confusions"] == [{"missing": ["cut"], "instead": ["see"], "count": 1}]
    assert [error["expected"] for error in data["errors"]] == ["cut(ann,bob)", "sing(ann)", None]


@pytest.mark.slow
def test_workers_give_the_same_evaluation(grammar):
    assert grammar.evaluate(PAIRS, refuse=["bob bleats"], jobs=2) == grammar.evaluate(PAIRS, refuse=["bob bleats"])


def test_folds_split_the_refusals_and_keep_the_pairs_where_they_were():
    pairs, refusals = read_corpus(PAIRS, (), None, (), Columns()).examples, read_refusals(["a", "b", "c", "d"])
    folds = split(Corpus(pairs, refusals=refusals), 2)
    for training, test in folds:
        assert (len(test.refusals), {*training.refusals, *test.refusals}) == (2, set(refusals))
    assert [test.examples for _, test in folds] == [test.examples for _, test in split(Corpus(pairs), 2)]


def test_a_sentence_in_another_case_or_spacing_shares_its_fold():
    pairs = PAIRS + [(sentence.upper().replace(" ", "  "), "other") for sentence, _ in PAIRS]
    for _, test in split(read_corpus(pairs, (), None, (), Columns()), 4):
        assert len({" ".join(example.sentence.lower().split()) for example in test.examples}) == 1


def test_cross_validation_scores_each_refusal_once():
    evaluation = semgram.cross_validate(FARM_PAIRS, 4, learner="exact", refuse=["hm", "what now", "hm"])
    assert [(outcome.example.place.line, outcome.is_right) for outcome in evaluation.refusals] == [
        (line, True) for line in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0.0%"), (0.0001, "0.1%"), (0.5, "50.0%"), (0.9999, "99.9%"), (1, "100.0%")]
)
def test_only_all_and_none_are_printed_as_such(share, text):
    assert percent(share) == text
