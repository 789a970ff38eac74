import pytest
from helpers import GOATS, any_terms, term, texts
from hypothesis import given
from hypothesis import strategies as st

import semgram
from semgram import ReadError
from semgram.grammar.categories import read_category
from semgram.grammar.fitted import Fitted, Ranker
from semgram.grammar.lexicon import Entry, Frame, Lexicon, Name, OpenClass, Rule, Start, Style
from semgram.grammar.lexicon_file import read_lexicon, write_lexicon

categories = st.sampled_from(["S", "NP2", r"(S\NP)/NP", r"S/(S\NP)"]).map(read_category)
weights = st.sampled_from([0.0, 1.5, -0.025, 1e-07])
phrases = st.sampled_from(["end", "start", "start S", "skip", "rule", "C#", "ice cream"]) | texts.filter(str.strip)
meanings = any_terms(depth=2)
styles = st.sampled_from([Style(), Style(True, "a|", '"}#', "ing", "upper", "_", 3, "de")])


def few(kind, *fields, least=0):
    return st.lists(st.builds(kind, *fields, weights), min_size=least, max_size=2)


rows = st.dictionaries(texts, weights, max_size=2)
rankers = st.builds(
    Ranker, st.dictionaries(st.tuples(st.just("word"), texts), rows, max_size=2), rows, rows, st.tuples(texts)
)
lexicons = st.builds(
    Lexicon,
    entries=few(Entry, phrases, categories, meanings, least=1),
    starts=few(Start, categories, meanings, least=1),
    rules=few(Rule, categories, categories, meanings),
    frames=few(Frame, phrases, categories, st.just(term(r"\x.@(x)"))),
    families=st.dictionaries(any_terms(depth=0), phrases, max_size=2),
    names=few(Name, phrases, phrases, meanings),
    open_classes=st.lists(
        st.builds(OpenClass, phrases, st.sampled_from(["word", "text", "number"]), weights, styles), max_size=2
    ),
    skips=st.dictionaries(phrases, weights, max_size=2),
    fitted=st.builds(Fitted, st.none() | rankers),
)


@pytest.mark.slow
@given(lexicons)
def test_any_lexicon_is_read_as_it_was_written(lexicon):
    assert read_lexicon(write_lexicon(lexicon)) == lexicon


def test_a_learned_file_is_saved_as_it_was_loaded(farm, tmp_path):
    semgram.load(farm).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == farm.read_bytes()


@pytest.mark.parametrize("phrase", ["C#", "#1", "ice cream"])
def test_odd_words_are_saved_loaded_and_parsed(grammar_of, tmp_path, phrase):
    grammar_of(f"{phrase} => NP2 {{it}}\nwins => S\\NP2 {{\\x.win(x)}}").save(tmp_path / "saved")
    assert semgram.load(tmp_path / "saved").parse(f"{phrase} wins").meaning == "win(it)"


def test_comments_and_windows_line_endings_make_no_difference(grammar_of):
    typed = "\ufeff# Goats\r\n" + GOATS.replace("}\n", "}  # a note\r\n")
    assert grammar_of(typed).lexicon == grammar_of(GOATS).lexicon


@pytest.mark.parametrize(
    ("line", "column"),
    [
        (r"goat => N {\x.goat(x)}}", 23),
        ("ann => NP {ann} bob => NP {bob}", 17),
        (r"goat => N {\x.goat(x}", 21),
        ("goat => N/ {goat}", 11),
        ("goat => N {goat} heavy", 17),
        ("goat N {goat}", 1),
    ],
)
def test_stray_text_is_an_error_with_line_and_column(line, column):
    with pytest.raises(ReadError) as caught:
        read_lexicon(f"bob => NP {{bob}}\n{line}", "my.grammar")
    assert str(caught.value).startswith(f"my.grammar, line 2, column {column}: ")


@pytest.mark.slow
def test_a_truncated_file_is_refused(farm):
    text = farm.read_text()
    for length in range(1, len(text) - 1, 37):
        with pytest.raises(ReadError):
            read_lexicon(text[:length])


def test_a_newer_format_is_refused(farm):
    with pytest.raises(ReadError, match="version 3.*upgrade"):
        read_lexicon(farm.read_text().replace("semgram grammar 2", "semgram grammar 3"))


def test_an_added_entry_changes_what_parse_does(farm, grammar_of):
    category = next(entry.category for entry in semgram.load(farm).lexicon.entries if entry.phrase == "Ann")
    edited = grammar_of(farm.read_text().replace("\nend", f"\nher aunt => {category} {{eve}}\nend"))
    assert edited.parse("Bob feeds her aunt").meaning == "feed(bob,eve)"
