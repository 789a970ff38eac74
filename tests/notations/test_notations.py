import json

import pytest
from helpers import any_terms, formulas, term, texts
from hypothesis import given
from hypothesis import strategies as st
from nltk.sem import logic as nltk_logic

from semgram import LimitError, ReadError, SemgramError, WriteError
from semgram.notations import LOGIC, NOTATIONS, choose_notation
from semgram.notations.logic import Logic
from semgram.terms import AND, OR, Kind, apply, bag, constant, lambda_, quantifier, variable

SAMPLES = [
    ("logic", "all x.(man(x) -> run(x))"),
    ("logic", "∀x.(man(x) → ¬run'(x))"),
    ("logic", 'play(ann, "Hey Jude", -18.5)'),
    ("sexpr", "(lambda $0:e (and (state $0) (next_to $0 texas:s)))"),
    ("sexpr", "( lambda $0 e ( exists $1 ( from $0 $1 ) ) )"),
    ("sexpr", "(argmax $0 (city $0) (size $0))"),
    ("sexpr", "(lambda $0:e (and:<t*,t> (city:<c,t> $0) (in:<c,<s,t>> $0 ohio:s)))"),
    ("call", "eat ( agent = * cat , theme = cake ( nmod . on = table ) )"),
    ("call", "order(['tea', 'cake'], table=4)"),
    ("json", '{"name": "set_light", "arguments": {"room": "hall", "level": 40}}'),
    ("json", '{"on":true,"levels":[1.50,[],{}],"note":null}'),
    ("top", "[IN:GET_WEATHER [SL:PLACE [IN:GET_HOME [SL:OWNER my aunt ] ] ] ]"),
    ("tokens", "I_JUMP I_JUMP I_WALK"),
]


def reader(name, *unordered):
    return NOTATIONS[name](unordered).read


@pytest.mark.parametrize(("name", "text"), SAMPLES)
def test_the_notation_is_recognised_and_prints_as_the_data_does(name, text):
    notation = choose_notation([text])
    assert notation.name == name
    assert notation.write(notation.read(text)) == text


def test_an_unclear_notation_is_asked_for():
    with pytest.raises(ReadError, match="--notation"):
        choose_notation(["f(((", ") ("])


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("logic", "λx.(p(x) ∧ q(x))", r"\y.(q(y) & p(y))"),
        ("sexpr", "(lambda $0 e (and (p $0) (q $0)))", "(lambda $7:e (and (q $7) (p $7)))"),
        ("call", "eat(agent=cat, theme=cake)", "eat ( theme = cake , agent = cat )"),
        ("json", '{"a": 1, "b": [2, 3]}', '{"b": [2, 3], "a": 1}'),
        ("top", "[IN:A so [SL:B x ] [SL:C y ] ]", "[IN:A [SL:C y ] please [SL:B x ] ]"),
    ],
)
def test_spellings_of_one_meaning_are_equal(name, one, other):
    assert reader(name)(one) == reader(name)(other)


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("json", "[1, 2]", "[2, 1]"),
        ("json", "[[1], [2]]", "[[1, 2]]"),
        ("json", "1", '"1"'),
        ("call", "f(a, b)", "f(b, a)"),
        ("call", "f()", "f"),
        ("tokens", "A B", "B A"),
    ],
)
def test_different_meanings_differ(name, one, other):
    assert reader(name)(one) != reader(name)(other)


@pytest.mark.parametrize("unordered", ["meet", "all"])
def test_unordered_heads_take_their_arguments_in_any_order(unordered):
    assert reader("sexpr", unordered)("(meet a b)") == reader("sexpr", unordered)("(meet b a)")


def test_an_operator_in_an_argument_stays_in_that_argument():
    assert term("believe(ann, lie(bob) & cheat(bob))").arguments == (term("ann"), term("lie(bob) & cheat(bob)"))


def test_literals_are_numbers_and_strings():
    (degrees,), (song,) = term("temp(-18.5)").arguments, term('play("Hey Jude")').arguments
    assert (degrees.kind, degrees.label, song.kind, song.label) == (Kind.NUMBER, "-18.5", Kind.STRING, "Hey Jude")


def test_binders_bind_tightly_as_in_nltk():
    assert term(r"\x.goat(x) & old(x)") == term(r"(\y.goat(y)) & old(x)")


def test_a_written_variable_avoids_the_constants():
    assert LOGIC.write(term(r"\y.see(x,y)")) == r"\y.see(x,y)"


def from_nltk(expression, bound=()):
    """NLTK's reading of a formula, as our term."""
    match expression:
        case nltk_logic.AbstractVariableExpression(variable=name):
            return variable(bound.index(name)) if name in bound else constant(name.name)
        case nltk_logic.QuantifiedExpression():
            body = from_nltk(expression.term, (expression.variable, *bound))
            return apply(quantifier(expression.getQuantifier()), lambda_(body))
        case nltk_logic.NegatedExpression():
            return apply(constant("-"), from_nltk(expression.term, bound))
        case nltk_logic.ApplicationExpression():
            return apply(from_nltk(expression.function, bound), from_nltk(expression.argument, bound))
    sign, operands = expression.getOp(), [from_nltk(side, bound) for side in (expression.first, expression.second)]
    return bag({"&": AND, "|": OR}[sign], operands) if sign in "&|" else apply(constant(sign), *operands)


@given(formulas())
def test_logic_reads_as_nltk_does(text):
    assert term(text) == from_nltk(nltk_logic.Expression.fromstring(text))


@given(formulas())
def test_nltk_reads_what_logic_writes(text):
    assert from_nltk(nltk_logic.Expression.fromstring(LOGIC.write(term(text)))) == term(text)


@given(any_terms(), st.sampled_from([LOGIC, Logic(comma=", ", quote="'", unicode=True)]))
def test_logic_writes_any_term_on_one_line_and_reads_it_back(original, notation):
    text = notation.write(original)
    assert text.isprintable()
    assert notation.read(text) is original


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(texts, values, max_size=3),
    max_leaves=8,
)


@given(json_values, st.booleans())
def test_json_agrees_with_the_standard_library(value, is_ascii):
    notation = NOTATIONS["json"]()
    assert json.loads(notation.write(notation.read(json.dumps(value, ensure_ascii=is_ascii)))) == value


@pytest.mark.parametrize(("name", "text"), SAMPLES)
@given(st.data())
def test_a_damaged_meaning_is_refused_or_round_trips(name, text, data):
    at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 3))
    damaged = text[:at] + data.draw(st.text("()[]{},.=\"'\\:* a1", max_size=2)) + text[at + length :]
    notation = choose_notation([text])
    try:
        read = notation.read(damaged)
        written = notation.write(read)
    except SemgramError:
        return
    assert notation.read(written) is read


@pytest.mark.parametrize(
    ("name", "text", "column"),
    [
        ("logic", "see(ann,,bob)", 9),
        ("sexpr", "(see ann bob))", 14),
        ("call", "see(ann, bob", 13),
        ("json", '{"a": 1, "a": 2}', 10),
        ("json", '[{"a": [1.5e+3, "{"], "b": {"c": -1, "c": 2}}]', 38),
        ("json", r'{"a": "\q"}', 8),
        ("json", "[1, -Infinity]", 5),
        ("json", "[1e9999999999999999999]", 2),
        ("logic", "set(1e-9999999999999999999)", 5),
        ("top", "[SL:DATE today ]", 2),
    ],
)
def test_a_malformed_meaning_names_its_column(name, text, column):
    with pytest.raises(ReadError) as caught:
        reader(name)(text)
    assert caught.value.place.column == column


@pytest.mark.parametrize(
    ("name", "opener"), [("logic", "f("), ("logic", "-"), ("sexpr", "(f "), ("call", "f("), ("json", "[")]
)
@pytest.mark.parametrize("depth", [1_000, 100_000])
def test_deep_nesting_is_refused(name, opener, depth):
    with pytest.raises(LimitError):
        reader(name)(opener * depth + "1")


def test_json_may_nest_up_to_the_limit():
    reader("json")("[" * 100 + "]" * 100)
    with pytest.raises(LimitError, match="column 101"):
        reader("json")("[" * 101 + "]" * 101)


@pytest.mark.parametrize("name", ["call", "json", "top", "tokens"])
def test_a_notation_refuses_what_it_cannot_express(name):
    with pytest.raises(WriteError):
        NOTATIONS[name]().write(term(r"\x.run(x)"))


def test_a_free_variable_is_never_written_where_it_would_be_bound():
    sexpr = NOTATIONS["sexpr"]()
    assert sexpr.write(sexpr.read("(or a $free)")) == "(or a $free)"


def test_an_unclosed_string_is_no_constant():
    with pytest.raises(ReadError, match="column 6: expected a string with its closing"):
        NOTATIONS["sexpr"]().read('(say "hi)')
