"""Each parser against a plain one: NLTK's, a CKY that lists every derivation, and Gentzen's search for proofs."""

import math
from dataclasses import replace
from functools import cache

import pytest
from helpers import term
from hypothesis import given, settings
from hypothesis import strategies as st
from lexicons import BASICS, entry_lines, lexicons, readings
from nltk.ccg import chart, lexicon
from nltk.ccg.api import Direction

from semgram import Grammar
from semgram.grammar.categories import LEFT, RIGHT, Slash
from semgram.grammar.lexicon import Entry, Rule, Start
from semgram.grammar.lexicon_file import read_lexicon
from semgram.grammar.nltk_file import read_nltk
from semgram.terms import apply, constant, hole
from semgram.terms.parts import close, eta_short

FEATURED = [*BASICS, "NP[sg]", "NP[pl]", "NP[sg,fem]"]


@pytest.fixture(autouse=True)
def nltk_minds_directions(monkeypatch):
    """NLTK lets `X/Y` fill an argument `X\\Y`, a fault that semgram does not copy."""
    unify = Direction.can_unify
    monkeypatch.setattr(
        Direction, "can_unify", lambda one, other: unify(one, other) if one.dir() == other.dir() else None
    )


def nltk_text(pairs):
    return "\n".join([f":- {', '.join(BASICS)}", *entry_lines(pairs)])


def nltk_readings(text, words, rules):
    trees = chart.CCGChartParser(lexicon.fromstring(text, include_semantics=True), rules).parse(words)
    return {eta_short(term(meaning)) for meaning in {str(tree.label()[0].semantics()) for tree in trees}}


@given(lexicons(longest=5), st.data())
def test_application_agrees_with_nltk(drawn, data):
    pairs, words = drawn

    def varied(category):
        if isinstance(category, Slash):
            marks = data.draw(st.sampled_from(["", "", "", "", ".", ","]))
            return Slash(varied(category.result), category.direction + marks, varied(category.argument))
        return data.draw(st.sampled_from(FEATURED[3:] + ["NP"] * 3)) if category == "NP" else category

    featured = nltk_text(dict.fromkeys([*pairs, *((word, varied(category)) for word, category in pairs)]))
    for text in (featured, nltk_text(pairs)):  # the second goes to the compiled chart
        found = readings(Grammar(read_nltk(text)), words)
        assert len(found) == len(set(found))
        assert set(found) == nltk_readings(text, words, chart.ApplicationRuleSet)


@given(lexicons(FEATURED, longest=3), st.data())
def test_var_agrees_with_nltk(drawn, data):
    pairs, words = drawn
    start = data.draw(st.integers(0, len(words) - 1))
    end = data.draw(st.integers(start + 1, len(words)))
    words = [*words[:end], "and", *words[start:]]
    text = nltk_text(pairs) + "\nand => var\\.,var/.,var {\\F G.both(G,F)}"
    assert set(readings(Grammar(read_nltk(text)), words)) == nltk_readings(text, words, chart.ApplicationRuleSet)


@given(lexicons(longest=4))
def test_composition_has_all_of_nltks_readings(drawn):
    pairs, words = drawn
    text, rules = nltk_text(pairs), chart.ApplicationRuleSet + chart.CompositionRuleSet + chart.TypeRaiseRuleSet
    found = readings(Grammar(read_nltk(text)).with_rules("composition"), words)
    assert len(found) == len(set(found))
    assert set(found) >= nltk_readings(text, words, rules)


def all_derivations(lexicon, words):
    """The (meaning, score) of every derivation by application and at most one unary rule on each phrase."""

    @cache
    def phrases(start, end):
        found = [entry[1:] for entry in lexicon.entries if entry.phrase == " ".join(words[start:end])]
        for middle in range(start + 1, end):
            for left in phrases(start, middle):
                for right in phrases(middle, end):
                    for (category, function, score), direction, other in ((left, RIGHT, right), (right, LEFT, left)):
                        if isinstance(category, Slash) and category[1:] == (direction, other[0]):
                            found.append((category.result, apply(function, other[1]), score + other[2]))
        return found + [
            (rule.result, apply(rule.term, meaning), score + rule.weight)
            for rule in lexicon.rules
            for category, meaning, score in found
            if category == rule.source
        ]

    return [
        (apply(start.term, meaning), score + start.weight)
        for start in lexicon.starts
        for category, meaning, score in phrases(0, len(words))
        if category == start.category
    ]


@settings(max_examples=150)
@given(lexicons(), st.randoms(use_true_random=False))
def test_both_charts_rank_meanings_as_a_plain_cky_does(drawn, random):
    pairs, words = drawn
    pairs += [(" ".join(words[:2]), random.choice(pairs)[1]), random.choice(pairs)]  # a phrase, and a homonym
    written = read_nltk(nltk_text(pairs))
    written.entries = [entry._replace(weight=random.randint(-8, 8) / 4) for entry in written.entries]
    written.rules = [Rule(*random.sample(BASICS, 2), random.choice([term(r"\x.x"), constant("rule")]), -0.5)]
    written.starts += [Start("NP", constant("start"), -1.0)]
    derivations = all_derivations(written, words)
    best = dict(sorted(derivations, key=lambda each: each[1]))
    total = sum(math.exp(score) for _, score in derivations)
    with_a_feature = replace(written, entries=[*written.entries, Entry("unused", "NP[sg]", constant("unused"))])
    for parse in (Grammar(written).parse, Grammar(with_a_feature).parse):
        found = parse(" ".join(words), best=20).readings
        scores = [best[reading.term] for reading in found]
        assert scores == sorted(best.values(), reverse=True)[:20]
        assert len({reading.term for reading in found}) == len(found)
        assert parse(" ".join(words)).term is (found[0].term if found else None)
        assert [reading.confidence for reading in found] == pytest.approx(
            [math.exp(each) / total for each in scores], rel=1e-4, abs=1e-8
        )


def lambek_terms(row, goal, depth=0):
    """The term of every cut-free proof of a sequent. The row holds (category, term) pairs."""
    if isinstance(goal, Slash):
        assumed = (goal.argument, hole(str(depth)))
        wider = (*row, assumed) if goal.direction == RIGHT else (assumed, *row)
        return {close(body, [assumed[1]]) for body in lambek_terms(wider, goal.result, depth + 1)}
    found = {row[0][1]} if len(row) == 1 and row[0][0] == goal else set()
    for at, (category, function) in enumerate(row):
        if isinstance(category, Slash):
            is_right = category.direction == RIGHT
            for edge in range(at + 2, len(row) + 1) if is_right else range(at):
                before, taken, after = (
                    (row[:at], row[at + 1 : edge], row[edge:])
                    if is_right
                    else (row[:edge], row[edge:at], row[at + 1 :])
                )
                for argument in lambek_terms(taken, category.argument, depth):
                    found |= lambek_terms((*before, (category.result, apply(function, argument)), *after), goal, depth)
    return found


@settings(max_examples=150)
@given(lexicons(["S", "NP"], longest=4))
def test_the_lambek_parser_finds_each_proofs_term_once(drawn):
    pairs, words = drawn
    written, rows = read_nltk(nltk_text(pairs[:7])), [()]
    words = [word for word in words if word in dict(pairs[:7])]
    for word in words:
        rows = [(*row, entry[1:3]) for row in rows for entry in written.entries if entry.phrase == word]
    expected = {eta_short(found) for row in rows for found in lambek_terms(row, "S")}
    assert sorted(readings(Grammar(written).with_rules("lambek"), words), key=id) == sorted(expected, key=id)


SOME_WORDS = ["play", "play", "for", "please", "now", "Blue", "Moon", "Abba", "three", "blorp"]
EVERY_STATEMENT = r"""
play => S/NP {\x.play(x)} 0.5
play => (S/PP)/NP {\x y.play(x,y)}
for => PP/NP {\x.x}
skip for -3
skip please -0.25
skip now -1
set skip-unknown -6
<song> => NP {@}
<count> => NP {times(@)}
<band> => NP {by(@)} 0.3
open <song> text -2.1 {"longest": 2}
open <count> number 0.7 {"language": "en"}
Blue Moon => <song> {"Blue Moon"}
Abba => <band> {abba}
start S
start NP {\x.find(x)} -4.4
"""


@settings(max_examples=150)
@given(st.lists(st.sampled_from(SOME_WORDS), max_size=5))
def test_a_feature_changes_nothing_that_skips_names_and_open_classes_do(words):
    plain, with_a_feature = (
        Grammar(read_lexicon(EVERY_STATEMENT + more)).parse(" ".join(words), best=1000, min_confidence=0)
        for more in ("", "unused => NP[sg] {unused}")
    )
    assert {each.meaning: each.confidence for each in plain.readings} == pytest.approx(
        {each.meaning: each.confidence for each in with_a_feature.readings}, abs=1e-6
    )
    assert (plain.reason, plain.unknown) == (with_a_feature.reason, with_a_feature.unknown)
