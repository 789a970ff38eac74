import gc
import pickle
import weakref

import pytest
from helpers import any_terms, formulas, term
from hypothesis import given
from nltk.sem.logic import Expression

from semgram import LimitError
from semgram.terms import AND, apply, bag, constant, fill, hole, sequence


def test_reduction_does_not_capture_a_free_variable():
    reduced = term(r"(\P.exists x.(goat(x) & P(x)))(\y.chase(x,y))")
    assert reduced == term("exists z.(goat(z) & chase(x,z))")
    assert constant("x") in reduced.symbols()


def test_a_fresh_name_does_not_capture():
    assert term(r"(\x.\y.feed(x,y,z1))(y)") == term(r"\w.feed(y,w,z1)")


def test_terms_equal_up_to_bound_names_hash_together():
    assert len({term(r"\x.goat(x)"), term(r"\y.goat(y)")}) == 1


def test_conjuncts_have_no_order_but_arguments_do():
    assert term("a(x) & (b(x) & c(x))") == term("(c(x) & a(x)) & b(x)")
    assert term("see(ann,bob)") != term("see(bob,ann)")


def test_repeated_conjuncts_stay():
    assert len(term("p & p").children) == 2


def test_sequences_concatenate():
    twice = term(r"\x.[x, x]")
    assert apply(twice, term("[a, b]")) == term("[a, b, a, b]")


def test_filling_a_head_reduces():
    assert fill(term("@(ann)"), {hole(): term(r"\x.run(x)")}) == term("run(ann)")


@given(formulas(bound=("w",)), formulas(bound=("v",)))
def test_reduction_agrees_with_nltk(scope, body):
    text = rf"(\P.exists w.(({scope}) & P(w)))(\v.({body}))"
    assert term(text) == term(str(Expression.fromstring(text).simplify()))


@given(any_terms())
def test_a_pickled_term_is_the_same_object(original):
    assert pickle.loads(pickle.dumps(original)) is original


@pytest.mark.slow
@given(any_terms(), any_terms(), any_terms())
def test_bags_are_associative_and_commutative(a, b, c):
    assert bag(AND, [a, bag(AND, [b, c])]) is bag(AND, [bag(AND, [c, a]), b])


def test_unused_terms_are_freed():
    reference = weakref.ref(term("seen_once(nowhere_else)"))
    gc.collect()
    assert reference() is None


def test_a_term_that_never_stops_reducing_is_refused():
    with pytest.raises(LimitError):
        term(r"(\x.x(x))(\x.x(x))")


def test_a_sequence_that_keeps_doubling_is_refused():
    with pytest.raises(LimitError, match="parts"):
        doubled = constant("a")
        for _ in range(40):
            doubled = sequence([doubled, doubled])
