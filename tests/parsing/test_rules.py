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


@pytest.mark.parametrize("rules", WIDER)
def test_the_derivation_names_its_rules_and_covers_the_words(grammar_of, rules):
    sentence = "the man that John sees runs"
    derivation = grammar_of(EXTRACTION).with_rules(rules).parse(sentence).derivation
    clause = derivation.children[0].children[1].children[1].children[1]
    assert (sentence[clause.start : clause.end], str(clause.category)) == ("John sees", "S/NP")
    assert clause.step == {"composition": ">B", "lambek": "</I"}[rules]
    assert [sentence[leaf.start : leaf.end] for leaf in derivation.leaves()] == sentence.split()


def test_lambek_gives_both_scopes_and_the_surface_one_first(grammar_of):
    grammar = grammar_of(
        EXTRACTION
        + r"""
        everyone => S/(S\NP) {\P.all x.P(x)}
        someone => S\(S/NP) {\P.exists x.P(x)}
        someone => (S\NP)\((S\NP)/NP) {\R x.exists y.R(y,x)}
        """
    )
    found = terms_of(grammar.with_rules("lambek").parse("everyone sees someone", best=9))
    assert found == [term("all x.exists y.see(x,y)"), term("exists y.all x.see(x,y)")]


@pytest.mark.parametrize(("mark", "answers"), [("", 1), (".", 0), (",", 0)])
def test_marks_forbid_crossed_composition(grammar_of, mark, answers):
    grammar = grammar_of(EXTRACTION + rf"often => (S\NP)\{mark}(S\NP) {{\P x.often(P(x))}}")
    assert len(grammar.with_rules("composition").parse("John sees often Mary").readings) == answers


@pytest.mark.parametrize("rules", WIDER)
def test_var_joins_phrases_that_no_word_is(grammar_of, rules):
    grammar = grammar_of(":- S, NP, VP\nI => NP\nit => NP\nmay => (S\\NP)/VP\neat => VP/NP\nand => var\\.,var/.,var")
    assert grammar.with_rules(rules).parse("I may eat and may eat it")


def test_lambek_keeps_the_order_of_words(grammar_of):
    assert not grammar_of(EXTRACTION).with_rules("lambek").parse("John Mary sees")


@pytest.mark.parametrize("rules", ["application", *WIDER])
def test_parsing_twice_gives_the_same_result(grammar_of, rules):
    grammar = grammar_of(EXTRACTION).with_rules(rules)
    first, second = (grammar.parse("John runs and thinks Mary runs and runs", best=9) for _ in range(2))
    assert first == second
    assert len(first.readings) > 1


@pytest.mark.parametrize("rules", WIDER)
@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("loop again", "reduc"),
        ("John runs" + " twice" * 40, "parts"),
        ("John " * 251, "longer than"),
        ("", "empty"),
        ("John flies", "unknown words: flies"),
    ],
    ids=["endless", "doubling", "long", "empty", "unknown"],
)
def test_no_answer_has_a_reason(grammar_of, rules, sentence, cause):
    runaways = [r"loop => S/N {\F.F(F)}", r"again => N {\F.F(F)}", r"twice => S\,S {\x.pair(x,x)}"]
    result = grammar_of(EXTRACTION + "\n".join(runaways)).with_rules(rules).parse(sentence)
    assert not result
    assert cause in result.reason


def test_a_search_past_its_budget_is_refused(grammar_of, monkeypatch):
    monkeypatch.setattr("semgram.parsing.symbolic.MAX_DEDUCTION_STEPS", 1000)
    result = grammar_of(EXTRACTION).with_rules("lambek").parse("John thinks " * 20 + "Mary runs")
    assert "too ambiguous" in result.reason


def test_positions_are_written_under_any_rules(grammar_of):
    grammar = grammar_of("notation cogs\nAnn => NP {Ann}\nsleeps => S\\NP {\\x.{sleep, :agent(x)}}")
    assert grammar.parse("Ann sleeps").meaning == "sleep . agent ( x _ 1 , Ann )"
    assert grammar.with_rules("lambek").parse("Ann sleeps").meaning == "sleep . agent ( x _ 1 , Ann )"


def test_a_statistical_grammar_takes_no_wider_rules(run, farm):
    result = run("parse", farm, "Ann runs", "--rules", "lambek")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "application" in result.stderr
