import gc
import json
import os

import pytest
from helpers import FARM_PAIRS, run_apart

from semgram import cli


def test_learn_writes_a_grammar_and_says_so_on_standard_error(run, tmp_path):
    learned = run("learn", FARM_PAIRS, "-o", tmp_path / "out")
    assert (learned.exit_code, learned.stdout) == (0, "")
    assert "45 pairs in logic notation" in learned.stderr
    assert run("parse", tmp_path / "out", "Cleo feeds Ann").stdout == "feed(cleo,ann)\n"


def test_learn_never_overwrites_an_input(run, write):
    pairs = write("pairs.tsv", FARM_PAIRS.read_text())
    refused = run("learn", pairs, "-o", pairs.parent / "." / pairs.name)
    assert refused.exit_code == 2
    assert "overwrite an input" in refused.stderr
    assert pairs.read_text() == FARM_PAIRS.read_text()


def test_parse_prints_one_line_for_each_line_of_input(run, goats):
    parsed = run("parse", goats, input="ann bleats\n\nbleats bleats\r\nbob bleats")
    assert (parsed.exit_code, parsed.stdout) == (1, "bleat(ann)\n\n\nbleat(bob)\n")
    assert "line 3: no answer" in parsed.stderr


def test_parse_succeeds_if_all_is_answered(run, goats):
    parsed = run("parse", goats, "ann bleats", "Bob bleats.")
    assert (parsed.exit_code, parsed.stdout, parsed.stderr) == (0, "bleat(ann)\nbleat(bob)\n", "")


def test_best_gives_several_meanings_on_one_line(run, goats):
    assert run("parse", goats, "ann saw bob", "--best", 5).stdout == "see(ann,bob)\tcut(ann,bob)\n"


def test_json_gives_confidence_and_reasons(run, goats):
    answered, refused = map(json.loads, run("parse", goats, "ann saw bob", "ann flies", "--json").stdout.splitlines())
    assert (answered["meaning"], answered["confidence"]) == ("see(ann,bob)", pytest.approx(0.731, abs=0.001))
    assert refused["meaning"] is None
    assert "flies" in refused["reason"]


def test_a_line_that_is_not_utf8_does_not_stop_the_others(run, goats):
    parsed = run("parse", goats, input=b"ann bl\xe9ats\nann bleats\n")
    assert parsed.stdout == "\nbleat(ann)\n"
    assert "not UTF-8" in parsed.stderr


def test_eval_breaks_scores_down_by_label(run, goats, write):
    pairs = write("test.tsv", "ann bleats\tbleat(ann)\teasy\nann saw bob\tcut(ann,bob)\thard\nhm\thm\thard\n")
    scores = json.loads(run("eval", goats, pairs, "--json").stdout)
    assert (scores["exact_match"], scores["answered"], scores["precision"]) == pytest.approx((1 / 3, 2 / 3, 1 / 2))
    assert {label: part["exact_match"] for label, part in scores["labels"].items()} == {"easy": 1, "hard": 0}


def test_eval_lists_errors(run, goats, write):
    listing = run("eval", goats, write("test.tsv", "ann saw bob\tcut(ann,bob)\n"), "--errors").stdout
    assert "line 1: ann saw bob\n  expected   cut(ann,bob)\n  answer     see(ann,bob)\n" in listing


@pytest.mark.parametrize("learner", ["statistical", "exact"])
def test_eval_cross_validates(run, learner):
    scores = json.loads(run("eval", "--folds", 4, FARM_PAIRS, "--learner", learner, "--json").stdout)
    assert scores["pairs"] == 45
    assert scores["exact_match"] > 0.8


def test_show_lists_a_words_entries_best_first(run, goats):
    assert run("show", goats, "saw").stdout.splitlines() == [
        r"saw => (S\NP)/NP {\x y.see(y,x)} 1.0",
        r"saw => (S\NP)/NP {\x y.cut(y,x)}",
    ]


def test_show_says_when_a_word_has_no_entry(run, goats):
    shown = run("show", goats, "sheep")
    assert (shown.exit_code, shown.stdout) == (1, "")
    assert "sheep" in shown.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["parse", "missing.grammar", "hi"], "missing.grammar: cannot read"),
        (["parse", FARM_PAIRS, "hi"], "farm.tsv, line 1"),
        (["parse", "g", "--min-confidence", "nan"], "--min-confidence"),
        (["parse", "g", "--jobs", "0"], "--jobs"),
        (["learn", FARM_PAIRS, "-o", "no/such/folder"], "cannot write"),
        (["eval", FARM_PAIRS], "--folds"),
        (["eval", "--folds", "99", FARM_PAIRS], "cannot make 99 folds"),
        (["prase"], "No such command"),
    ],
)
def test_bad_usage_and_bad_input_exit_with_2_and_the_cause(run, arguments, cause):
    failed = run(*arguments)
    assert (failed.exit_code, failed.stdout) == (2, "")
    assert cause in failed.stderr


def test_help_imports_no_more_than_it_needs():
    imported = run_apart("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "click" in imported
    assert not any(heavy in imported for heavy in ("babel", "joblib", "numpy", "rich", "semgram.api.grammar"))


def test_every_command_is_listed_and_has_help(run):
    listed = [line.split()[0] for line in run("--help").stdout.partition("Commands:\n")[2].splitlines()]
    assert {"learn", "parse", "eval", "show", "export"} <= set(listed)
    assert all(run(command, "--help").exit_code == 0 for command in listed)


def test_a_fault_of_our_own_is_reported_without_a_traceback(monkeypatch, capsys):
    monkeypatch.setattr(cli, "semgram", lambda prog_name: 1 / 0)
    monkeypatch.setattr(gc, "set_threshold", lambda count: None)
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert "a fault in semgram: ZeroDivisionError" in capsys.readouterr().err
