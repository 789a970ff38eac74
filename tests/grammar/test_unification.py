"""Matching categories, with NLTK's features, `var` and marks and with the exact learner's variables."""

import pytest

from semgram.grammar.categories import LEFT, RIGHT, Slash, read_category
from semgram.grammar.unification import accept, lasting, unify


@pytest.mark.parametrize(
    ("wanted", "given", "values"),
    [
        ("NP", "NP[sg]", {}),
        ("NP[sg]", "NP", None),
        ("S/NP", r"S\NP", None),
        ("var/var", "N/N", {"var": "N"}),
        ("var/var", "N/NP", None),
        ("var/var", "var/var", {"var": "var"}),
        ("S/_NP", "S/.NP", {"_": "."}),
        ("S/,NP", "S/.NP", None),
    ],
)
def test_a_phrase_fills_an_argument(wanted, given, values):
    assert accept(read_category(wanted), read_category(given)) == values


def test_features_and_variables_match_in_one_category():
    assert accept(Slash("S", LEFT, "NP"), Slash("?a", LEFT, "NP[sg]")) == {"?a": "S"}


def test_var_keeps_its_value_for_one_step_only():
    assert lasting(accept(Slash("var", LEFT, "?a"), Slash("S", LEFT, "NP"))) == {"?a": "NP"}


def test_outside_an_argument_categories_must_be_equal():
    assert unify("NP", "NP[sg]", {}) is None
    assert unify("var", "NP", {}) is None


def test_a_variable_cannot_hold_itself():
    assert unify("?a", Slash("S", RIGHT, "?a"), {}) is None
