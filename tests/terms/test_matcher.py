"""The matcher: what it finds is a solution, and it finds the solutions that were planted."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semgram import LimitError
from semgram.notations import LOGIC
from semgram.terms import AND, apply, bag, constant, lambda_, sequence, variable
from semgram.terms.matching import Matcher
from semgram.terms.parts import eta_short

read = LOGIC.read
seeded = settings(max_examples=100, derandomize=True, deadline=None)


def terms_over(*leaves):
    def larger(terms):
        several = st.lists(terms, min_size=2, max_size=2)
        return (
            terms.map(lambda term: apply(constant("f"), term))
            | several.map(lambda pair: apply(constant("g"), *pair))
            | several.map(lambda pair: bag(AND, pair))
            | several.map(sequence)
        )

    return st.recursive(st.sampled_from(leaves), larger, max_leaves=4)


closed = terms_over(constant("a"), constant("b"))
functions = terms_over(constant("a"), variable(0)).filter(lambda body: body.reach).map(lambda_)


@pytest.mark.parametrize(
    ("whole", "parts", "expected"),
    [
        ("see(ann,ann)", ["ann"], [r"\x.see(x,x)", r"\x.see(x,ann)", r"\x.see(ann,x)"]),
        ("run(ann)", ["bob"], []),
        ("exists x.(man(x) & run(x))", [r"\x.man(x)", r"\x.run(x)"], [r"\P Q.exists x.(P(x) & Q(x))"]),
        (r"\x.(old(x) & red(x) & cat(x))", [r"\x.(red(x) & cat(x))"], [r"\P x.(old(x) & P(x))"]),
    ],
)
def test_functions(whole, parts, expected):
    assert list(Matcher().functions_for(read(whole), [*map(read, parts)])) == [*map(read, expected)]


def test_an_argument_may_bind_a_variable():
    found = Matcher().arguments_for(read(r"\P.exists x.P(x)"), 1, read("exists x.(old(x) & cat(x))"))
    assert list(found) == [(read(r"\x.(old(x) & cat(x))"),)]


def test_an_argument_does_not_capture_a_variable():
    assert not list(Matcher().arguments_for(read(r"\y.exists x.see(x,y)"), 1, read("exists x.see(x,x)")))


@seeded
@given(functions, closed)
def test_planted_function_is_among_true_solutions(function, argument):
    whole = apply(function, argument)
    found = list(Matcher().functions_for(whole, [argument]))
    assert function in found
    assert all(apply(each, argument) is whole for each in found)


@seeded
@given(functions, closed)
def test_planted_argument_is_among_true_solutions(function, argument):
    whole = apply(function, argument)
    found = list(Matcher().arguments_for(function, 1, whole))
    assert (argument,) in found
    assert all(apply(function, *each) is whole for each in found)


def test_a_search_past_its_budget_is_refused():
    with pytest.raises(LimitError):
        list(Matcher(1000).functions_for(sequence([constant("a")] * 40), [constant("a")]))


@pytest.mark.parametrize(("long", "short"), [(r"\x y.see(x,y)", "see"), (r"\x y.see(y,x)",) * 2, (r"\x.f(x,x)",) * 2])
def test_eta_short(long, short):
    assert eta_short(read(long)) is read(short)
