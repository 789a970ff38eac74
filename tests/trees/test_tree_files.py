"""The text of trees and tree grammars, and the commands that read it."""

import contextlib

import pytest
from helpers import FORMAT_1, texts
from hypothesis import given
from hypothesis import strategies as st
from tree_helpers import PERFECT, SENTENCES, grammar, grammars, language

import semgram
from semgram import trees
from semgram.notations.base import quote

symbols = texts | st.sampled_from(["I", "I@1", "x1", "->", "|", ";", "#", "end", "12", "e\u0301", "'a'"])


def test_trees_of_format_1():
    assert language(trees.load(FORMAT_1 / "trees-1.grammar"), 31) == language(trees.load(PERFECT), 31)


def test_pairs_of_format_1(run):
    file = FORMAT_1 / "pairs-1.grammar"
    assert trees.load(file).unfinished == "the budget of 500 queries ran out"
    result = run("parse", file, "Adam loves and hates himself", "Adam is loves by A", "#1 hates A")
    assert result.stdout.splitlines() == [
        "and(Love(Adam, Adam), Hate(Adam, Adam))",
        "Love(A, Adam)",
        r'Hate(rank(1, "the \"best\""), A)',
    ]


@given(grammars() | grammars(has_words=True))
def test_a_grammar_survives_its_text(random_grammar):
    assert trees.TreeGrammar.from_text(str(random_grammar)).rules == random_grammar.rules


@given(symbols, symbols, symbols.filter(lambda word: word.split() == [word]))
def test_any_symbol_or_word_stays_text(symbol, string, word):
    tree = f"{quote(symbol, '`')}({quote(string)})"
    written = grammar(f"I -> {quote(word, '`')} ; {tree}")
    again = trees.TreeGrammar.from_text(str(written))
    (member,) = again.members(2)
    assert again.rules == written.rules and (word, tree) in again and member in again


@given(st.lists(st.sampled_from([*"IAab(),|;\"'`#@ \n\t\\", "x1", "x2", "->", "start ", "I -> ", "end"]), max_size=20))
def test_readers_raise_only_our_errors(pieces):
    for read in (trees.read, grammar):
        with contextlib.suppress(semgram.SemgramError):
            assert read("".join(pieces)) is not None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I -> a", "no start symbol"),
        ("start J\nI -> a", "line 1: the start symbol J has no rule"),
        ("start I\nI(x1) -> x1", "takes arguments"),
        ("start I\nI -> f(a, b", "line 2, column 12: expected ',' or '\\)'"),
        ("start I\nI -> a b", "line 2, column 8: expected the end"),
        ("start I\nI -> a |", "expected a symbol"),
        ("start I\nI -> A(a)\nA(x1) -> b", "line 3: .* may not delete"),
        ("start I\nI -> A\nA(x1) -> x1", "A has rank 1, but is used with rank 0"),
        ("start I\nI -> f(x1)", "x1 is not on the left side"),
        ("start I\nI -> a\nI(x1) -> x1", "rank 1 here and rank 0"),
        ("start I\nI -> a ; a | b", "some rules have words"),
        ("start I\nI -> a I ; f(I, I)", "I must stand as often"),
        ("semgram tree grammar 1\nstart I\nI -> a", "cut short"),
        ("semgram tree grammar 2\nanything", "format version 2.*upgrade"),
        ("start I\nI -> " + "f(" * 20_000, "nested more than 200 deep"),
    ],
)
def test_a_malformed_grammar(text, message):
    with pytest.raises(semgram.SemgramError, match=message):
        trees.TreeGrammar.from_text(text)


def test_a_saved_grammar_cut_anywhere_is_refused(write):
    text = (FORMAT_1 / "trees-1.grammar").read_text().rstrip()
    for length in range(len(text)):
        with pytest.raises(semgram.ReadError):
            trees.load(write("cut.grammar", text[:length]))


def test_files_as_windows_and_spreadsheets_save_them(run, write, tmp_path):
    teacher = "start I  # a comment\nI -> café N ; café(N)\nN -> un ; 1 | deux ; 2\n"
    pairs = "café un\tcafé(1)\ncafé deux\tcafé(2)\n"

    def messy(text):
        return "\ufeff" + text.replace("é", "e\u0301").replace("\n", " \t\r\n\t\r\n")

    run("trees", "learn", write("a.tsv", pairs), "-o", tmp_path / "a", "--teacher", write("a.grammar", teacher))
    files = write("b.tsv", messy("Sentence\tTree\n" + pairs)), write("b.grammar", messy(teacher))
    run("trees", "learn", files[0], "-o", tmp_path / "b", "--teacher", files[1])
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "there are no examples"),
        ("a\n\nb(a\n", "line 3, column 4: expected"),
        ("a\nan a\ta\n", "line 2: some examples have a sentence"),
        ("an a\ta\n", "derives trees without sentences"),
        ("a\n".encode("utf-16"), "UTF-"),
        ("b(" * 201 + "a" + ")" * 201, "line 1: the example is nested more than 200 deep"),
        ("f(" + "a," * 5000 + "a)", "more than 5,000 nodes"),
        ("f(" + "a," * 100 + "a)", "more than 100 children"),
        ("a " * 101 + "\ta", "longer than 100 words"),
    ],
)
def test_bad_examples(run, write, tmp_path, content, message):
    result = run("trees", "learn", write("examples", content), "-o", tmp_path / "out", "--teacher", PERFECT)
    assert result.exit_code == 2 and message in result.stderr


def test_the_output_never_overwrites_an_input(run, write):
    examples, teacher, script = write("examples", "a\n"), write("teacher", "start I\nI -> a"), write("oracle.sh", "cat")
    for output, oracle in [
        (examples, ["--ask"]),
        (teacher, ["--teacher", teacher]),
        (script, ["--oracle", f"sh {script}"]),
    ]:
        before = output.read_bytes()
        assert "would overwrite an input" in run("trees", "learn", examples, "-o", output, *oracle).stderr
        assert output.read_bytes() == before


@pytest.mark.parametrize("oracles", [[], ["--ask", "--teacher", PERFECT]])
def test_learn_needs_one_oracle(run, tmp_path, oracles):
    result = run("trees", "learn", PERFECT.with_suffix(".txt"), "-o", tmp_path / "out", *oracles)
    assert result.exit_code == 2 and "give one of" in result.stderr


def test_member_answers_each_line(run):
    result = run("trees", "member", PERFECT, input="\ufeffc(a,a)\r\n c(a, b(a)) \n")
    assert (result.stdout, result.exit_code) == ("yes\nno\n", 0)


def test_a_bad_line_does_not_stop_the_others(run):
    lines = ["c(a,", "", "b(" * 20_000, "b(" * 100_000 + "a" + ")" * 100_000, "a"]
    result = run("trees", "member", PERFECT, input="\n".join(lines))
    assert (result.stdout, result.exit_code) == ("\n\n\n\nyes\n", 2)
    for message in ("line 1, column 5", "line 2: no answer", "more than 1,000 deep", "longer than 100,000"):
        assert message in result.stderr


def test_list_prints_what_member_reads(run):
    assert run("trees", "list", PERFECT, "--max-size", 2).stdout == "a\nb(a)\n"
    listed = run("trees", "list", SENTENCES, "--max-size", 3).stdout
    assert run("trees", "member", SENTENCES, input=listed).stdout == "yes\n" * 36
