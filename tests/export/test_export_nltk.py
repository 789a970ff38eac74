import pytest
from helpers import GOATS, formulas, term
from hypothesis import given
from nltk.ccg import chart, lexicon

import semgram
from semgram.grammar.lexicon import Entry, Lexicon

COMPILED = r"""
new york city => NP_2 {nyc}
new york => NP_2 {ny}
ann => Name {ann}
grows => S\NP_2 {\x.grow(x)}
grows => S\NP_2 {\x.farm(x)}
well => S\S {\p.well(p)}
well => S\S {\p.fully(p)}
rule Name -> NP_2 {\x.person(x)}
start S {\p.tell(p)}
start NP_2 {\x.ask(x)}
skip please -0.5
"""


def nltk_readings(exported, sentence):
    parser = chart.CCGChartParser(lexicon.fromstring(exported, include_semantics=True), chart.ApplicationRuleSet)
    return {term(str(tree.label()[0].semantics())) for tree in parser.parse(sentence.split())}


@pytest.mark.parametrize(
    ("text", "sentence", "count"),
    [
        (GOATS, "the goat bleats", 1),
        (GOATS, "ann saw bob", 2),
        (GOATS, "ann saw the goat near the farmer near bob", 4),
        (GOATS, "bleats ann", 0),
        (COMPILED, "new york city grows well", 4),
        (COMPILED, "please ann grows please", 2),
        (COMPILED, "new york", 1),
        (COMPILED, "york grows", 0),
        (":- S, NP\nwe => NP[pl] {we}\nwe => NP[pl] {us}\ngo => S\\NP[pl] {\\x.go(x)}", "we go", 2),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_nltk_gives_the_same_readings(grammar_of, text, sentence, count):
    grammar = grammar_of(text)
    ours = {reading.term for reading in grammar.parse(sentence, best=50).readings}
    assert (nltk_readings(grammar.export("nltk"), sentence), len(ours)) == (ours, count)


def test_a_learned_grammar_is_exported_with_what_it_cannot_express(run, farm):
    exported = run("export", farm, "--to", "nltk")
    assert term("feed(cleo,ann)") in nltk_readings(exported.stdout, "Cleo feeds Ann")
    assert "NLTK has no weights" in exported.stderr


def test_semgram_reads_its_own_export(goats, grammar_of):
    again = grammar_of(semgram.load(goats).export("nltk"))
    assert {reading.meaning for reading in again.parse("ann saw bob", best=5).readings} == {
        "see(ann,bob)",
        "cut(ann,bob)",
    }


@given(formulas())
def test_any_formula_keeps_its_meaning(formula):
    exported = semgram.Grammar(Lexicon([Entry("it", "S", term(formula))])).export("nltk")
    assert nltk_readings(exported, "it") == {term(formula)}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("it => S {temp(-18.5)}", "the number '-18.5'"),
        ('it => S {play("Hey Jude")}', "a string"),
        ("it => S {`a-b`}", "the name 'a-b'"),
        ("it => S {f(`all`)}", "the name"),
        (r"it => S {\x:e.goat(x)}", "a typed variable"),
        ("it => S {{eat, :agent(cat)}}", "named or unordered arguments"),
        ("it => S {[jump, jump]}", "a sequence"),
        (r"it => S {^most(\x.goat(x))}", "the binder 'most'"),
        ("C# => S {sharp}", "the word 'C#'"),
        ('"a=>b" => S {arrow}', "the word 'a=>b'"),
        ("it => S {this}\nit => S {that}", "only one of the meanings"),
    ],
)
def test_what_nltk_would_misread_is_refused(run, write, entry, cause):
    refused = run("export", write("odd.grammar", entry), "--to", "nltk")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert cause in refused.stderr
