"""Splitting a meaning in place gives what the general matcher gives."""

from helpers import formulas, term
from hypothesis import given
from hypothesis import strategies as st

from semgram import terms
from semgram.terms.matching import Matcher, may_split
from semgram.terms.parts import Part, opened

CONNECTIVES = [
    (r"\p q.(p & q)", 2),
    (r"\p.-p", 1),
    (r"\p.(p | p)", 1),
    (r"\y x.see(x,y)", 2),
    (r"\x.see(x,x)", 1),
    (r"\P.all x.P(x)", 1),
    (r"\P Q.exists x.(P(x) & Q(x))", 2),
    (r"\P p.all x.(P(x) -> p)", 2),
    (r"\P.(all x.P(x) & exists y.-P(y))", 1),
    (r"\R.all x.exists y.R(y,x)", 1),
    (r"\P.P(ann)", 1),
]
REPEATERS = [(r"\x y.[x,y]", 2), (r"\x.[x,x]", 1), (r"\x y.[x,y,x,y]", 2), (r"\x y.[y,a,x,x]", 2)]


def check(function, arity, whole):
    splits = Matcher().splits(function, (True,) * arity, Part(whole))
    found = {tuple(part.closed() for part in split) for split in splits}
    assert all(terms.apply(function, *arguments) is whole for arguments in found)
    assert found >= set(Matcher().arguments_for(function, arity, whole))
    assert not found or may_split(function, arity, Part(whole).summary())
    return found


@given(formulas())
def test_formulas(formula):
    for text, arity in CONNECTIVES:
        check(term(text), arity, term(formula))


@given(st.sampled_from(CONNECTIVES[5:]), formulas(2, "xy"), formulas(1, "x"))
def test_a_function_is_found_in_what_it_makes(connective, first, second):
    text, arity = connective
    if "R" in text:
        arguments = [term(rf"\x y.({first})")]
    else:
        arguments = [term(rf"\x.({first})"), term(rf"\x.({second})" if "Q" in text else second)][:arity]
    whole = terms.apply(term(text), *arguments)
    assert check(term(text), arity, whole) or "ann" in text


@given(st.lists(st.sampled_from("ab"), min_size=1, max_size=4), st.integers(1, 2))
def test_sequences(letters, times):
    for text, arity in REPEATERS:
        check(term(text), arity, terms.sequence(map(terms.constant, letters * times)))


def test_a_part_with_parameters_matches_any_form_of_the_function():
    for function in ("goat", r"\x.goat(x)", r"\x:e.goat(x)"):
        assert Matcher().splits(term(function), (), opened(term(r"\x.goat(x)"))) == ((),)
