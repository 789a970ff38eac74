"""Lexicons in NLTK's format, and the types of hand-written entries."""

import pytest
from helpers import EXAMPLES

import semgram
from semgram.grammar.types import TypeMismatch

PAPER = EXAMPLES / "tellier.ccg"
HERD = r"""
:- S, NP, N   # a sentence is the first
Verb :: S\NP[sg]
the => NP[sg]/N[sg] {\P.the(P)}
the => NP[pl]/N[pl] {\P.the(P)}
goat => N[sg] {goat}
goats => N[pl] {goat}
bleats => Verb {\x.bleat(x)}
bleat => S\NP[pl] {\x.bleat(x)}
slept -> S\NP {\x.sleep(x)}
#died => S\NP {\x.die(x)}
"""


@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [("a man runs", "exists x.(man'(x) & run'(x))"), ("John is Paul", "(John' = Paul')")],
)
def test_the_papers_translations(run, sentence, meaning):
    assert run("parse", PAPER, sentence).stdout == f"{meaning}\n"


@pytest.mark.parametrize(
    ("sentence", "is_parsed"),
    [
        ("the goat bleats", 1),
        ("the goats bleat", 1),
        ("the goats slept", 1),
        ("the goats bleats", 0),
        ("the goat died", 0),
    ],
)
def test_features_must_agree(grammar_of, sentence, is_parsed):
    assert bool(grammar_of(HERD).parse(sentence)) == is_parsed


def test_an_entry_without_a_meaning_means_its_word(grammar_of):
    assert grammar_of(":- S, NP\nann => NP\nruns => S\\NP").parse("Ann runs.").meaning == "runs(ann)"


def test_homonyms_of_one_category_both_count(grammar_of):
    grammar = grammar_of(HERD + r"slept => S\NP {\x.doze(x)}")
    meanings = {reading.meaning for reading in grammar.parse("the goat slept", best=9).readings}
    assert meanings == {"sleep(the(goat))", "doze(the(goat))"}


@pytest.mark.parametrize("word", ["C#", "#1", "ice cream", "e-mail", "o'clock", "Ærø", "->", ","])
def test_odd_words_are_loaded_saved_and_parsed(grammar_of, tmp_path, word):
    grammar = grammar_of(f":- S, NP2\n{word} => NP2 {{it}}\nwins => S\\NP2 {{\\x.win(x)}}")
    grammar.save(tmp_path / "saved")
    for each in (grammar, semgram.load(tmp_path / "saved")):
        assert each.parse(f"{word} wins").meaning == "win(it)"


@pytest.mark.parametrize("text", [HERD.replace("\n", "\r\n"), "\ufeff" + HERD.strip(), HERD.replace(" ", "\t")])
def test_the_way_that_a_file_is_saved_makes_no_difference(grammar_of, text):
    assert grammar_of(text).lexicon == grammar_of(HERD).lexicon


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        (r"kid => N {\x.goat(x)}}", 22, "expected the end"),
        (r"kid => N {kid} lamb => N {lamb}", 16, "expected the end"),
        ("kid => N lamb => N", 10, "expected the end"),
        ("kid => Noun", 8, "neither a family nor a basic category"),
        ("kid => N/_P", 11, "neither a family nor a basic category"),
        ("kid => (N/N", 12, "expected ')'"),
        ("kid => N {kid", 14, "expected '}'"),
        ("kid N", 1, "expected an entry"),
    ],
)
def test_stray_text_is_an_error_with_line_and_column(run, write, line, column, cause):
    result = run("parse", write("bad.ccg", f":- S, N\n{line}\n"), "kid")
    assert result.exit_code == 2
    assert f"bad.ccg, line 2, column {column}: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize("rules", ["application", "lambek"])
@pytest.mark.parametrize("sentence", ["Ann's goat", "Ann’s goat", "Ann 's goat"])
def test_a_clitic_can_have_an_entry(grammar_of, rules, sentence):
    grammar = grammar_of(":- S, NP, N\nAnn => NP {ann}\n's => (S/N)\\NP {\\x y.of(y,x)}\ngoat => N {goat}")
    assert grammar.with_rules(rules).parse(sentence).meaning == "of(goat,ann)"


def test_families_that_keep_doubling_are_refused(grammar_of):
    families = "".join(f"F{size + 1} :: F{size}/F{size}\n" for size in range(60))
    with pytest.raises(semgram.LimitError):
        grammar_of(f":- S\nF0 :: S\n{families}")


def test_the_papers_types_are_inferred():
    types = semgram.load(PAPER).types()
    assert [types[name] for name in ("S", "T", "CN", "(S/(S\\T))/CN")] == ["t", "e", "<e,t>", "<<e,t>,<<e,t>,t>>"]


@pytest.mark.parametrize(
    "entry", [r"hops => S\T {\x y.hop(x,y)}", r"hops => CN {exists x.man'(x)}", r"hops => T {\F.F(F)}"]
)
def test_a_term_that_does_not_fit_its_category_is_named(run, write, entry):
    result = run("show", write("bad.ccg", PAPER.read_text() + entry), "--types")
    assert result.exit_code == 2
    assert "'hops'" in result.stderr


def test_given_types_are_checked():
    with pytest.raises(TypeMismatch):
        semgram.load(PAPER).types({"S": "t", "CN": "e"})
