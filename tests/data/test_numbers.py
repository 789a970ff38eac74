import json
import random

import pytest
from unicode_rbnf import RbnfEngine

from semgram.data.numbers import ANY_LANGUAGE, DIGITS_ONLY, LANGUAGES, choose_language, number_spans
from semgram.data.tokens import plain_words, words_of
from semgram.terms import apply, constant, number


def found(text, language, known=(), split=words_of):
    words = split(text)
    return {" ".join(words[start:end]): term.label for start, end, term in number_spans(words, language, known)}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("set to -18.5.", ["-18.5"]),
        ("set to −4 or –6", ["-4", "-6"]),
        ("from 3-5", ["3", "5"]),
        ("by .5 or -.25", ["0.5", "-0.25"]),
        ("Stop.5 more", ["5"]),
        ("pay 1,200.50 at 07", ["1200.5", "7"]),
        ("1.200,5 and 18,5 and 1,000 and 1.000.000", ["1200.5", "18.5", "1000", "1000000"]),
        ("0,125 and 2.0", ["0.125", "2.0"]),
        ("40% by 5pm", ["40", "5"]),
        ("٤٢ ๒๑ ７", ["42", "21", "7"]),
        ("version 1.2.3 of the mp3", []),
        ("twenty", []),
    ],
)
def test_digits(text, values):
    assert list(found(text, DIGITS_ONLY).values()) == values


@pytest.mark.parametrize("split", [words_of, plain_words])
@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("set to minus eighteen", "en", ["-18", "18"]),
        ("set to minus 18", "en", ["-18", "18"]),
        ("Twenty one degrees", "en", ["21"]),
        ("twenty-one degrees", "en", ["21"]),
        ("eighteen point five", "en", ["18.5"]),
        ("one hundred and five or six", "en", ["105", "6"]),
        ("a thirty second timer at five o'clock", "en", ["30", "5"]),
        ("auf dreißig oder zweiunddreißig", "de", ["30", "32"]),
        ("1.000 oder 1,250", "de", ["1000", "1.25"]),
        ("moins quatre-vingt-dix-sept", "fr", ["-97", "97"]),
    ],
)
def test_number_words(text, language, values, split):
    assert list(found(text, language, split=split).values()) == values


@pytest.mark.parametrize("language", LANGUAGES)
def test_spelled_numbers_read_back(language):
    engine = RbnfEngine.for_language(language)
    for value in random.Random(0).sample(range(-99, 100), 60):
        words = words_of(engine.format_number(value).text)
        assert (0, len(words), number(str(value))) in number_spans(words, language), words


def test_any_value_is_a_json_number():
    chance = random.Random(0)
    texts = ["".join(chance.choices("0019.,- ", k=9)) for _ in range(2000)]
    values = [value for text in texts for value in found(text, DIGITS_ONLY).values()]
    assert len(values) > 1000
    assert all(json.loads(value) == float(value) for value in values)


def test_any_language_leaves_known_words_alone():
    known = {"set", "it", "to", "one"}
    assert found("set it to twenty one", ANY_LANGUAGE, known) == {"twenty one": "21"}
    assert found("set it to zwanzig", ANY_LANGUAGE, known) == {"zwanzig": "20"}


@pytest.mark.parametrize(
    ("examples", "language"),
    [
        ({"set it to two": "2", "set it to twenty": "20", "set it to 2": "2"}, "en"),
        ({"stell auf zwei": "2", "stell auf zwanzig": "20.0"}, "de"),
        ({"set it to 2": "2", "set it to 20": "20"}, ANY_LANGUAGE),
        ({"set it to a couple": "2"}, ANY_LANGUAGE),
    ],
)
def test_choose_language(examples, language):
    pairs = [(words_of(text), apply(constant("set"), number(value))) for text, value in examples.items()]
    assert choose_language(pairs) == language


def test_meanings_without_numbers_need_no_language():
    assert choose_language([(("one", "goat"), constant("goat"))]) == DIGITS_ONLY
