from xml.etree import ElementTree

import pytest

import semgram
from semgram.display.text import width

LONG = "ann saw " + "the goat near " * 12 + "bob"


def texts_of(markup):
    return [element.text for element in ElementTree.fromstring(markup).iter() if element.text]


def test_explain_draws_the_derivation_under_the_words(run, goats):
    assert run("parse", goats, "Ann saw Bob", "--explain").stdout.splitlines()[:10] == [
        "Ann  saw            Bob",
        "───  ─────────────  ───",
        r"NP   (S\NP)/NP      NP",
        r"ann  \x y.see(y,x)  bob",
        "     ─────────────────>",
        r"     S\NP",
        r"     \x.see(x,bob)",
        "──────────────────────<",
        "S",
        "see(ann,bob)",
    ]


def test_skipped_words_stand_in_their_place_over_dots(grammar_of):
    lines = grammar_of("go => S {go}\nskip please -1").parse("please go").explain().splitlines()
    assert lines[:2] == ["please  go", "······  ──"]
    assert lines[-1].endswith("skipped: please")


@pytest.mark.parametrize("columns", [50, 80, 200])
def test_a_long_sentence_is_cut_into_panels_that_fit(goats, columns):
    drawing = semgram.load(goats).parse(LONG).explain(columns)
    assert max(map(width, drawing.splitlines())) <= columns
    assert drawing.count("[1]") == 2  # where it is drawn and where it is used


def test_columns_line_up_under_wide_letters_and_marks(grammar_of):
    lines = grammar_of("ที่นี่ => NP {a}\n山羊 => S\\NP {f}").parse("ที่นี่ 山羊").explain().splitlines()
    assert lines[:3] == ["ที่นี่  山羊", "──  ────", "NP  S\\NP"]


def test_joined_emoji_take_the_room_of_one():
    assert width("\N{WOMAN}\N{ZERO WIDTH JOINER}\N{EAR OF RICE}") == 2


def test_no_answer_is_explained_too(run, goats):
    explained = run("parse", goats, "ann flies", "--explain")
    assert explained.exit_code == 1
    assert "ann flies\nno answer: " in explained.stdout


def test_svg_is_well_formed_and_refers_to_nothing_outside(run, goats):
    svg = run("parse", goats, LONG, "--svg").stdout
    assert {"ann", r"(S\NP)/NP", r"\x y.see(y,x)"} <= set(texts_of(svg))
    assert {element.tag.partition("}")[2] for element in ElementTree.fromstring(svg)} == {"rect", "text", "path"}


def test_notebooks_show_results_as_svg_and_grammars_as_tables(goats):
    grammar = semgram.load(goats)
    assert "meaning: bleat(ann)" in texts_of(grammar.parse("ann bleats")._repr_svg_())
    assert {"bleats", r"S\NP", r"\x.bleat(x)"} <= set(texts_of(grammar._repr_html_()))


@pytest.mark.parametrize("arguments", [["a", "b", "--svg"], ["--svg"], ["a", "--json", "--explain"]])
def test_outputs_that_do_not_go_together_are_refused(run, goats, arguments):
    assert run("parse", goats, *arguments).exit_code == 2
