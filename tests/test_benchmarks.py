"""The benchmarks' scoring and measuring, on the examples and on tiny corpora."""

import json

import accuracy
import corpora
import growth
import harness
import pytest
import refusal
from corpora import EXAMPLES, Task

import semgram
from semgram.notations import LOGIC


def test_the_farm_example_generalises():
    grammar = semgram.learn(EXAMPLES / "farm.tsv")
    assert grammar.parse("every hungry goat chases Bob").term is LOGIC.read(
        "all x.((hungry(x) & goat(x)) -> chase(x,bob))"
    )


def test_the_home_example_tests_unseen_sentences_and_longer_lists(tmp_path):
    task = corpora.load(tmp_path, "home")
    assert {sentence.casefold() for sentence, _ in task.train}.isdisjoint(map(str.casefold, task.sentences))
    assert [max(len(json.loads(meaning)) for _, meaning in rows) for rows in (task.train, task.test)] == [2, 4]


@pytest.mark.slow
def test_accuracy_is_measured_through_the_command():
    farm = [tuple(line.split("\t")) for line in (EXAMPLES / "farm.tsv").read_text().splitlines()]
    test = [("Cleo sleeps", "sleep(cleo)"), ("Ann runs", "a(mislabelled,pair)"), ("", "run(ann)"), farm[0]]
    assert accuracy.measure("farm", Task(farm, test))[:5] == ["`farm`", "45", "50.0", "50.0", "25.0"]


@pytest.mark.parametrize(
    ("meaning", "right", "wrong"),
    [
        ("all x.(a(x) & b(x))", "all y.(b(y) & a(y))", "all x.(a(x) | b(x))"),
        ("[IN:CALL ring [SL:WHO Ann 's vet ] ]", "[IN:CALL [SL:WHO Ann's vet ] ]", "[IN:CALL [SL:WHO Ann ] ]"),
        ("nap . agent ( x _ 1 , Ann )", "nap . agent ( x _ 1 , Ann )", "nap . agent ( x _ 2 , Ann )"),
    ],
)
def test_marks_follow_each_notation(meaning, right, wrong):
    task = Task([("a", meaning)], [("a", meaning)] * 4)
    assert task.marks([right, wrong, None, "(("]) == [True, False, False, False]


def test_flat_tasks_keep_single_calls_with_their_text_as_typed(tmp_path):
    rows = [
        "domain\tutterance\tsemantic_parse",
        "d\tring Ann's vet\t[IN:CALL ring [SL:WHO Ann 's vet ] ]",
        "d\tring my vet\t[IN:CALL ring [SL:WHO [IN:FIND my [SL:JOB vet ] ] ] ]",
        "d\tring Ann Bob\t[IN:CALL ring [SL:WHO Ann ] [SL:WHO Bob ] ]",
    ]
    (tmp_path / "topv2-reminder").mkdir()
    for part in ("train", "test"):
        (tmp_path / f"topv2-reminder/reminder_{part}.tsv").write_text("\n".join(rows))
    call = {"name": "call", "arguments": {"who": "Ann's vet"}}
    assert corpora.load(tmp_path, "reminder-flat").test == [("ring Ann's vet", json.dumps(call))]


def test_a_missing_corpus_is_named(tmp_path):
    with pytest.raises(SystemExit, match="cannot load atis: .*atis_train"):
        corpora.load(tmp_path, "atis")


def test_a_process_is_charged_its_own_memory_alone():
    ballast = b"x" * 200_000_000
    small, large = harness.python("-c", "print('hi')"), harness.python("-c", "b'x' * 100_000_000")
    assert small.lines == ["hi"]
    assert small.megabytes < 100 < large.megabytes < len(ballast) / 1e6


def test_a_failed_process_stops_the_benchmark():
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        harness.python("-c", "1 / 0")


def test_calibration_error_weighs_bins_by_their_guesses():
    guesses = [(0.5, True), (0.5, False), (1.0, True), (1.0, False)]
    assert refusal.calibration_error(refusal.binned(guesses)) == pytest.approx(0.25)


def test_the_baseline_tags_text_and_numbers_and_classifies_the_rest(tmp_path):
    baseline = pytest.importorskip("baseline", exc_type=ImportError)
    parse = baseline.learn_baseline(corpora.load(tmp_path, "home-flat"))
    sentences = ["add oat milk to the shopping list", "set the oven to ninety", "unlock the side door"]
    assert [json.loads(parse(sentence))["arguments"] for sentence in sentences] == [
        {"item": "oat milk"},
        {"device": "oven", "degrees": 90},
        {"door": "side", "locked": False},
    ]


def test_generated_tasks_have_the_size_asked_for():
    assert len(dict(growth.short_sentences(300, 40).train)) == 300
    assert {len(sentence.split()) for sentence, _ in growth.Reports(40).long_pairs(3, 100)} == {100}
