import json
from xml.etree import ElementTree

import pytest
from helpers import AWKWARD

import semgram
from semgram import terms
from semgram.display.text import visible
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.notations import LOGIC

pytestmark = pytest.mark.parametrize("text", AWKWARD)


@pytest.fixture
def meaning(text):
    return terms.apply(terms.constant(text), terms.string(text))


@pytest.fixture
def path(text, meaning, tmp_path):
    semgram.Grammar(Lexicon([Entry(f"say {text} now", "S", meaning)])).save(tmp_path / "odd.grammar")
    return tmp_path / "odd.grammar"


def test_the_command_prints_the_meaning_on_one_line(run, path, text, meaning):
    printed = run("parse", path, f"say {text} now").stdout
    assert (LOGIC.read(printed), printed[:-1].isprintable()) == (meaning, True)


def test_json_gives_the_sentence_back(run, path, text):
    assert json.loads(run("parse", path, f"say {text} now", "--json").stdout)["sentence"] == f"say {text} now"


def test_show_prints_a_lexicon_that_means_the_same(run, path, grammar_of):
    assert grammar_of(run("show", path).stdout).lexicon == semgram.load(path).lexicon


def test_pictures_and_tables_hold_it_as_text(path, text, meaning):
    grammar = semgram.load(path)
    for markup in (grammar.parse(f"say {text} now").svg(), grammar._repr_html_()):
        shown = list(ElementTree.fromstring(markup).itertext())
        assert LOGIC.write(meaning) in shown
        assert any(visible(text.replace("\n", " ")) in each.replace("\n", " ") for each in shown)


def test_drawings_and_messages_cannot_steer_a_terminal(run, path, text):
    explained = run("parse", path, f"say {text} now", f"{text} what", "--explain")
    assert explained.output.replace("\n", "").isprintable()
