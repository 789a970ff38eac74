"""Composition and the Lambek calculus."""

import pytest
from helpers import GOATS, term

EXTRACTION = r"""
:- S, NP, N
the => NP/N {\P.the(P)}
man => N {\x.man(x)}
John => NP {john}
Mary => NP {mary}
sees => (S\NP)/NP {\y x.see(x,y)}
thinks => (S\NP)/S {\p x.think(x,p)}
runs => S\NP {\x.run(x)}
that => (N\N)/(S/NP) {\Q P x.(P(x) & Q(x))}
and => var\.,var/.,var {\Q P x.(P(x) & Q(x))}
"""
WIDER = ["composition", "lambek"]


def terms_of(result):
    return [reading.term for reading in result.readings]


@pytest.mark.parametrize("rules", WIDER)
@pytest.mark.parametrize(
    ("sentence", "meaning"),
    [
        ("the man that John sees runs", r"run(the(\x.(man(x) & see(john,x))))"),
        ("the man that Mary thinks John sees runs", r"run(the(\x.(man(x) & think(mary,see(john,x)))))"),
        ("John sees and Mary sees the man", r"see(john,the(\x.man(x))) & see(mary,the(\x.man(x)))"),
    ],
)
def test_phrases_with_gaps(grammar_of, rules, sentence, meaning):
    grammar = grammar_of(EXTRACTION)
    assert not grammar.parse(sentence)
    assert terms_of(grammar.with_rules(rules).parse(sentence, best=9)) == [term(meaning)]


@pytest.mark.parametrize("rules", WIDER)
def test_spurious_ambiguity_is_listed_once(run, goats, rules):
    result = run("parse", goats, "the goat near the farmer bleats", "--rules", rules, "--best", 9)
    assert [*map(term, result.stdout.split("\t"))] == [term(r"bleat(the(\x.(goat(x) & near(x,the(\y.farmer(y))))))")]


@pytest.mark.parametrize("rules", ["application", *WIDER])
def test_homonyms_give_both_readings_best_first(grammar_of, rules):
    result = grammar_of(GOATS).with_rules(rules).parse("ann saw bob", best=9)
    assert terms_of(result) == [term("see(ann,bob)"), term("cut(ann,bob)")]
    assert result.confidence == pytest.approx(0.731, abs=0.001)
