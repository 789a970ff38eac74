"""A parser of commands: open text, numbers, lists, real typing, and refusal."""

import json

import pytest

import semgram


def calls(grammar, sentence):
    result = grammar.parse(sentence)
    assert result, result.reason
    return [(call["name"], call["arguments"]) for call in json.loads(result.meaning)]


@pytest.mark.parametrize("item", ["Nan's 3% yoghurt", "Goethestraße biscuits", "c++ books", "tea (green)"])
def test_open_text_comes_back_as_typed_with_its_offsets(home, item):
    sentence = f"add {item} to the shopping list"
    assert calls(home, sentence) == [("add_item", {"item": item})]
    assert home.parse(sentence).readings[0].copied == ((item, 4, 4 + len(item)),)


@pytest.mark.parametrize(("typed", "value"), [("-18.5.", -18.5), ("minus eighteen", -18), ("twenty one", 21), ("7", 7)])
def test_numbers_are_values(home, typed, value):
    assert calls(home, f"set the freezer to {typed}") == [("set_temperature", {"device": "freezer", "degrees": value})]


def test_a_list_may_be_longer_than_any_in_training(home):
    found = calls(home, "turn off the hall light and set the oven to 180 and lock the front door and call Dad")
    assert [name for name, _ in found] == ["set_power", "set_temperature", "set_lock", "call"]


@pytest.mark.parametrize(
    "typed",
    [
        "Turn on the KITCHEN light!",
        "turn on the “kitchen” light?",
        "turn-on the kitchen light",
        "plaese turn on the kitchen light",
    ],
)
def test_typing_does_not_change_the_meaning(home, typed):
    assert calls(home, typed) == calls(home, "turn on the kitchen light")


@pytest.mark.parametrize("name", [("the plumber", '"Mr Okoro"', "contact"), ("the plumber", '"Mr Okoro"')])
def test_names_are_added_without_learning_again(home, name):
    assert calls(home.with_names([name]), "call the plumber") == [("call", {"contact": "Mr Okoro"})]


@pytest.mark.parametrize("sentence", ["purple monkey dishwasher", "who invented the light bulb and in which century"])
def test_what_is_off_topic_is_refused_with_a_reason(home, sentence):
    result = home.parse(sentence)
    assert not result
    assert result.refused.confidence < 0.1
    assert result.unknown.keys() & {"monkey", "invented"}
    assert home.parse(sentence, min_confidence=0).meaning == result.refused.meaning


def doors():
    for door in ("gate", "shed", "safe", "box"):
        for verb in ("open", "close", "paint"):
            yield f"{verb} the {door}", f"{verb}({door})"
            yield f"please {verb} the {door}", f"{verb}({door})"
            yield f"never {verb} the {door}", f"forbid({verb}({door}))"


def test_a_negation_is_never_dropped_to_make_a_parse_fit():
    grammar = semgram.learn(list(doors()))
    assert grammar.parse("open the gate please").meaning == "open(gate)"
    result = grammar.parse("open the gate never")
    assert result.meaning in (None, "forbid(open(gate))")
    assert result or "'never'" in result.reason


def test_a_refusal_gives_near_words_and_the_pieces_that_were_understood():
    result = semgram.learn(list(doors())).parse("open the gate kindly afterwards painting xylophones")
    assert not result
    assert result.unknown["painting"] == ("paint",)
    assert [(span.text, meaning) for span, meaning in result.pieces] == [("open the gate", "open(gate)")]


def test_a_sole_parse_is_not_thereby_a_sure_one():
    grammar = semgram.learn(list(doors()))
    sure, doubtful = (
        grammar.parse(text, best=2, min_confidence=0) for text in ("open the gate", "open fizz buzz gate")
    )
    assert sure.meaning == doubtful.meaning
    assert doubtful.confidence < 0.6 < sure.confidence


def test_a_script_without_spaces_has_open_text_and_survives_saving(tmp_path):
    things = ["牛奶", "苹果", "面包", "鸡蛋", "咖啡豆", "绿茶"]
    pairs = [
        (f"{verb}{thing}", {name: thing}) for thing in things for verb, name in (("请买", "buy"), ("不要", "drop"))
    ]
    semgram.learn(pairs).save(tmp_path / "shop.grammar")
    assert json.loads(semgram.load(tmp_path / "shop.grammar").parse("请买香蕉").meaning) == {"buy": "香蕉"}


def test_constants_that_spell_their_words_are_open_too():
    towns = ["new york", "san antonio", "el paso", "reno", "waco", "santa fe"]
    grammar = semgram.learn([(f"fly to {town} now", f"(fly {town.replace(' ', '_')}:c)") for town in towns])
    assert grammar.parse("fly to Las Vegas now").meaning == "(fly las_vegas:c)"
