"""A number is read whole or not at all, and copied text keeps its own marks."""

import json

import pytest
from commands import as_json

import semgram

LAMPS = [
    (f"switch {state} the {thing}", as_json("power", thing=thing, state=state))
    for thing in ("fan", "pump", "lamp")
    for state in ("on", "off")
]


def arguments(grammar, sentence):
    result = grammar.parse(sentence)
    return json.loads(result.meaning) if result else None


def slot(verb, values):
    """What a grammar for one slot, beside some other commands, copies from a sentence."""
    grammar = semgram.learn(LAMPS + [(f"{verb} {value}", as_json(verb, value=value)) for value in values])
    return lambda typed: (arguments(grammar, f"{verb} {typed}") or {"arguments": {"value": None}})["arguments"]["value"]


@pytest.mark.parametrize("dash", "-‐‑‒–—−﹣－")
def test_any_dash_is_a_minus_sign(home, dash):
    assert arguments(home, f"set the freezer to {dash}12")[0]["arguments"]["degrees"] == -12


@pytest.mark.parametrize("space", "\u00a0\u2009\u202f")
def test_a_space_that_does_not_break_groups_digits(home, space):
    assert arguments(home, f"set a timer for 2{space}500 seconds")[0]["arguments"]["duration"] == 2500


@pytest.mark.parametrize(
    "typed",
    [
        "negative six",
        "- 6",
        "2½",
        "2 1/2",
        "three and a half",
        "2 500",
        "2e2",
        "3k",
        "6a",
        "4 hundred",
        "6:15",
        "5-6",
        "2²",
    ],
)
def test_a_piece_of_a_number_is_no_answer(home, typed):
    assert not home.parse(f"set the freezer to {typed}")
    assert not home.parse(f"set a timer for {typed} minutes")


@pytest.mark.parametrize(
    "item", ["12V bulbs", "2% milk", "1½ lemons", "6-packs", "2 500 nails", "two and a half lemons"]
)
def test_a_piece_of_a_word_is_no_quantity(home, item):
    assert arguments(home, f"add {item} to the list") in (None, [{"name": "add_item", "arguments": {"item": item}}])


def test_a_slot_of_floats_gives_floats():
    grammar = semgram.learn(LAMPS + [(f"weigh {n:g} kilos", as_json("weigh", kilos=n)) for n in (2.0, 3.5, 8.0, 12.0)])
    assert grammar.parse("weigh 7 kilos").meaning == as_json("weigh", kilos=7.0)
    assert grammar.parse("weigh 7.25 kilos").meaning == as_json("weigh", kilos=7.25)
    assert grammar.generate(as_json("weigh", kilos=7.0)).sentence == "weigh 7 kilos"


def test_a_path_keeps_its_dots():
    opened = slot("open", ["./run.sh", "b.csv", "../lib/c.py", ".profile", "/etc/hosts", "docs/", "my notes (old).txt"])
    paths = ["./b", "../../y", ".config", "z.txt", "/tmp/"]
    assert list(map(opened, paths)) == paths


def test_a_pattern_binds_a_slot_and_brackets_stay_paired():
    dialled = slot("dial", ["555 0101", "(0113) 496 0000", "0131 496", "+44 161 496", "112", "0808-157"])
    assert [dialled(typed) for typed in ("(029) 2018", "+1 555", "999")] == ["(029) 2018", "+1 555", "999"]
    assert dialled("grandma") is None


def test_a_final_mark_belongs_to_text_only_where_training_shows_it():
    said = slot("shout", ["hello!", "go away!", "we won!", "at last!", "look out!"])
    assert said("hooray!") == "hooray!"


@pytest.mark.parametrize("item", ["(loose) tea", "tea (loose)", "“extra” hot sauce"])
def test_brackets_stay_paired(home, item):
    assert arguments(home, f"add {item} to the list") in (None, [{"name": "add_item", "arguments": {"item": item}}])
    assert json.loads(home.parse(f"add {item} to the list", min_confidence=0).meaning)[0]["arguments"]["item"] == item


def test_a_slot_with_a_fixed_set_takes_no_other_value():
    grammar = semgram.learn(LAMPS)
    assert not grammar.parse("switch on the kettle")
    assert "kettle" not in (grammar.parse("switch on the kettle", min_confidence=0).meaning or "")


def test_a_hand_written_open_class_takes_long_text_and_known_words(grammar_of):
    grammar = grammar_of('play => S/NP {\\x.play(x)}\n<song> => NP {@}\nopen <song> text {"longest": 20}')
    assert grammar.parse("play play").meaning == 'play("play")'
    assert grammar.parse("play " + "la " * 20).meaning == f'play("{"la " * 19}la")'
    assert not grammar.parse("play " + "la " * 21)
