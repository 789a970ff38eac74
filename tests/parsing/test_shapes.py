"""An answer has a shape that the training meanings allow."""

import json
import random
from collections import defaultdict

import pytest
from commands import as_call, as_json, german
from helpers import EXAMPLES, term

import semgram
from semgram.learning.statistical.shapes import infer_shapes
from semgram.notations import NOTATIONS


def shapes_of(notation, meanings):
    read = NOTATIONS[notation]().read
    shapes = infer_shapes(list(map(read, meanings)))
    return lambda text: shapes.fault(read(text))


@pytest.mark.parametrize(("notation", "write"), [("json", as_json), ("call", as_call)])
def test_a_function_has_its_own_keys_and_those_that_it_always_has(notation, write):
    fault = shapes_of(notation, [meaning for _, meaning in german(write)])
    assert not fault(write("light", on=True))
    assert not fault(write("light", on=True, room="attic"))
    assert fault(write("light", room="hall")) == "light lacks on"
    assert fault(write("heat", degrees=3, room="hall")) == "heat takes no room"


def test_what_training_never_had_is_free():
    fault = shapes_of("json", [meaning for _, meaning in german()])
    assert not fault(as_json("heat", degrees=3, until="noon"))
    assert not fault(as_json("sing", room="hall"))


def test_a_function_keeps_to_its_own_values():
    meanings = [as_json("bolt", state=state) for state in ("shut", "ajar")] * 6
    meanings += [as_json("power", state=state, plug=1) for state in ("on", "off")] * 6
    assert shapes_of("json", meanings)(as_json("bolt", state="on")) == "bolt never has on for state"


def test_a_rare_verb_has_the_roles_that_verbs_have():
    frames = ("{}(agent = ann, theme = bob)", "{}(theme = bob)", "{}(agent = bob, theme = ann)")
    fault = shapes_of("call", [frame.format(f"verb{n}") for n in range(10) for frame in frames] + ["dax(theme = ann)"])
    assert not fault("dax(agent = bob, theme = ann)")
    assert fault("verb1(agent = bob)") == "verb1 lacks theme"


@pytest.mark.parametrize(
    "meaning",
    ["exists x.(hen(x) & -x)", "-ann", "see(ann)", "see(ann,run(bob))", r"\x.run(x)", "run(ann) & bob", "all x.x(ann)"],
)
def test_logic_is_well_typed_and_closed(meaning):
    fault = shapes_of("logic", [line.split("\t")[1] for line in (EXAMPLES / "farm.tsv").read_text().splitlines()])
    assert not fault("-all x.(hen(x) -> exists y.(goat(y) & see(y,x) & -run(ann)))")
    assert fault(meaning)


def test_no_reading_of_any_word_salad_has_another_shape(home):
    """Where none has an allowed shape, the best guess stands alone, with no confidence."""
    rows = [json.loads(line) for line in (EXAMPLES / "home.jsonl").read_text("utf-8").splitlines()]
    keys, chance, checked = defaultdict(list), random.Random(0), 0
    for call in (call for row in rows for call in row["meaning"]):
        keys[call["name"]].append(set(call["arguments"]))
    for _ in range(200):
        words = " ".join(chance.choice(rows)["sentence"] for _ in range(2)).split()
        readings = home.parse(" ".join(chance.sample(words, min(len(words), 6))), best=3, min_confidence=0).readings
        for reading in readings if len(readings) > 1 or readings and readings[0].confidence else ():
            for call in json.loads(reading.meaning):
                seen, checked = keys[call["name"]], checked + 1
                assert set.intersection(*seen) <= set(call["arguments"]) <= set.union(*seen)
    assert checked > 200


def test_an_argument_called_name_is_not_the_functions_name(tmp_path):
    lists = ["chores", "gifts", "road trip", "reading", "seeds", "garden party", "films"]
    pairs = [(f"make a list called {name}", as_json("create", name=name)) for name in lists[:5]]
    pairs += [(f"drop the list called {name}", as_json("delete", name=name)) for name in lists[3:]]
    pairs += [(f"{verb} all my lists", as_json("show")) for verb in ("show", "read")]
    semgram.learn(pairs).save(tmp_path / "lists.grammar")
    grammar = semgram.load(tmp_path / "lists.grammar")
    assert grammar.parse("drop the list called wines").meaning == as_json("delete", name="wines")
    assert grammar.generate(as_json("create", name="wines")).sentence == "make a list called wines"
    assert '".name"' not in grammar.export("gbnf").replace("\\", "")
    assert not grammar.parse("wines")


def test_shapes_widen_to_allow_a_taught_meaning():
    read = NOTATIONS["json"]().read
    shapes, taught = infer_shapes([read(meaning) for _, meaning in german()]), read(as_json("heat", room="hall"))
    assert shapes.fault(taught)
    assert not shapes.allowing(taught).fault(taught)
    assert shapes.allowing(taught).fault(read(as_json("light", degrees=3, on=True)))


def test_a_farm_answer_is_never_an_entity_negated(farm):
    grammar, words = semgram.load(farm), ["no", "Ann", "sleeps", "sees", "a", "every", "goat", "Bob"]
    chance, names = random.Random(0), {term("ann"), term("bob")}
    for _ in range(300):
        result = grammar.parse(" ".join(chance.choices(words, k=3)))
        for part in result.term.subterms() if result else ():
            assert not (part.head.label == "-" and part.arguments and part.arguments[0] in names), result.meaning
