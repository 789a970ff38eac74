import json
import re

import lark
import pytest
from guidance import accepts, matcher_of
from helpers import AWKWARD, GOATS, formulas
from hypothesis import given, settings
from hypothesis import strategies as st

import semgram
from semgram import terms
from semgram.grammar.classes import with_meanings
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.notations import LOGIC, NOTATIONS, choose_notation

FORMATS = ["lark", "gbnf"]
JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 1, -2.5, "", *AWKWARD]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(["", *AWKWARD]), values, max_size=8),
)

# For each notation: meanings as people type them, then texts that they do not license.
CORPORA = {
    "logic": (
        [
            "all x.(man(x) -> run(x))",
            "exists x y.(man(x) & see(x, y) & x != y)",
            "run(ann) & -run(bob) | (run(cy) ∧ run(ann))",
            r"the(\x:e.man(x), \P x.P(x))",
            "say('hi there', -18.5)",
            "doubt((run(ann) & run(bob)))",
        ],
        ["run(ann", "fly(ann)", "run(ann,bob)", "all x.", "run(ann) &", ""],
    ),
    "sexpr": (
        [
            "( lambda $0 e ( and ( flight $0 ) ( and ( from $0 ci0 ) ( late $0 ) ) ) )",
            '(argmax $v:e (city $v) (named $v "New York"))',
            "(now)",
        ],
        ["(lambda $0 e (flight $0)", "(train $0)", "(argmax $v:e (city $v))", "(flightci0)"],
    ),
    "call": (
        [
            "answer(city(loc('texas'), all))",
            "eat ( agent = * cat , theme = cake ( nmod . on = table ) )",
            "f([a, b], [])",
        ],
        ["answer(city(loc('texas')))", "eat(owner = cat)", "f([a, b)", "cake"],
    ),
    "json": (
        ['{"name": "dim", "arguments": {"level": 40, "on": true}}', '{"arguments":{"rooms":["h\\u00e9"]},"name":"go"}'],
        ['{"name": "dim"}', '{"name": "dim", "name": "dim"}', '{"name": "go", "arguments": {"level": 04, "on": true}}'],
    ),
    "top": (
        ["[IN:RAIN Will it rain [SL:WHEN on Ann's day ] ? ]", "[IN:CALL [SL:WHO [IN:KIN my [SL:TYPE aunt]] now ] ]"],
        ["[IN:SNOW ]", "[IN:RAIN [SL:WHERE here ] ]", "[IN:RAIN [SL:WHEN today ]"],
    ),
    "cogs": (
        ["* cat ( x _ 1 ) ; see . agent ( x _ 2 , x _ 1 ) AND see . theme ( x _ 2 , Ann )", "LAMBDA a . cat ( a )"],
        ["dog ( x _ 1 )", "see . owner ( x _ 2 , Ann )"],
    ),
    "tokens": (["JUMP JUMP WALK", "WALK"], ["JUMP FLY", "JUMPWALK", ""]),
}


def grammar_with(texts, notation=None):
    """A grammar whose only entry means the first text, as if a learner had explained none of the others."""
    notation = choose_notation(texts, notation)
    read = list(map(notation.read, texts))
    return semgram.Grammar(with_meanings(Lexicon([Entry("it", "S", read[0])], notation=notation), read))


def test_every_notation_is_covered():
    assert set(CORPORA) == set(NOTATIONS)


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("notation", CORPORA)
def test_meanings_are_accepted_as_typed_and_as_printed_and_others_are_not(notation, to):
    right, wrong = CORPORA[notation]
    grammar = grammar_with(right, notation)
    matcher, written = matcher_of(grammar.export(to), to), grammar.lexicon.notation
    printed = [written.write(written.read(text)) for text in right]
    assert [text for text in [*right, *printed, *wrong] if accepts(matcher, text)] == [*right, *printed]


@pytest.mark.parametrize("notation", CORPORA)
def test_lark_itself_reads_the_export(notation):
    right, wrong = CORPORA[notation]
    parser = lark.Lark(grammar_with(right, notation).export("lark"))
    assert all(parser.parse(text) for text in right)
    with pytest.raises(lark.UnexpectedInput):
        parser.parse(wrong[0])


@pytest.mark.parametrize("notation", CORPORA)
def test_gbnf_has_no_left_recursion(notation):
    rules = dict(
        line.split(" ::= ") for line in grammar_with(CORPORA[notation][0], notation).export("gbnf").splitlines()[1:]
    )

    def firsts(tokens):
        """The rules that the options can start with, and whether they can be empty. It consumes the tokens."""
        found, is_at_start, can_be_empty = set(), True, False
        while tokens and (token := tokens.pop(0)) != ")":
            if token == "|":
                can_be_empty, is_at_start = can_be_empty or is_at_start, True
                continue
            names, is_empty = firsts(tokens) if token == "(" else ({token} & set(rules), token == "space")
            is_empty |= bool(tokens) and tokens[0] in "?*+" and tokens.pop(0) != "+"
            found, is_at_start = found | names if is_at_start else found, is_at_start and is_empty
        return found, can_be_empty or is_at_start

    token = r'"(?:[^"\\]|\\.)*"|\[(?:[^]\\]|\\.)*\]|[\w-]+|\S'
    starts = {name: firsts(re.findall(token, body))[0] for name, body in rules.items()}
    while leaves := {name for name, first in starts.items() if not first & set(starts)}:
        starts = {name: first for name, first in starts.items() if name not in leaves}
    assert not starts


@settings(max_examples=25)
@given(st.lists(formulas(), min_size=1, max_size=4))
def test_any_formulas_are_accepted_as_printed(texts):
    printed = [LOGIC.write(LOGIC.read(text)) for text in texts]
    matcher = matcher_of(grammar_with(printed, "logic").export("gbnf"), "gbnf")
    assert all(accepts(matcher, text) for text in printed)


@pytest.mark.parametrize("to", FORMATS)
def test_a_learned_grammar_accepts_its_training_meanings_and_their_like(run, farm, to):
    matcher = matcher_of(run("export", farm, "--to", to).stdout, to)
    assert all(accepts(matcher, meaning) for meaning in ["run(ann)", "see(ann,bob)", "feed(cleo, ann)"])
    assert not any(accepts(matcher, meaning) for meaning in ["ann", "run(ann,bob)", "run(eve)", "run(run(ann))"])


def test_an_entry_added_to_a_learned_grammar_is_accepted_too(farm, grammar_of):
    category = next(entry.category for entry in semgram.load(farm).lexicon.entries if entry.phrase == "Ann")
    edited = grammar_of(farm.read_text().replace("\nend", f"\nher aunt => {category} {{eve}}\nend"))
    assert accepts(matcher_of(edited.export("lark"), "lark"), "feed(bob,eve)")


def test_a_hand_written_lexicon_accepts_all_that_it_parses(grammar_of):
    grammar = grammar_of(
        GOATS
        + r"""
        sheep => N {sheep}
        every => (S/(S\NP))/N {\P Q.all x.(P(x) -> Q(x))}
        and => (var\.,var)/.,var {\P Q x.(P(x) & Q(x))}
        """
    )
    sentences = ["every goat near the sheep near ann saw bob", "ann bleats and saw the farmer", "the sheep bleats"]
    meanings = [reading.meaning for sentence in sentences for reading in grammar.parse(sentence, best=9).readings]
    matcher = matcher_of(grammar.export("lark"), "lark")
    assert len(meanings) > len(sentences)
    assert all(accepts(matcher, meaning) for meaning in meanings)
    assert not any(accepts(matcher, meaning) for meaning in ["bleat(ann,bob)", "bleat(cy)", "all x.(goat(x) -> )"])


@pytest.mark.parametrize("to", FORMATS)
def test_awkward_text_stays_text(to):
    symbols = [make(text) for text in [*AWKWARD, "\U0001f410", "//", "::="] for make in (terms.string, terms.constant)]
    meanings = [terms.apply(terms.constant("say"), symbol) for symbol in symbols]
    grammar = semgram.Grammar(Lexicon([Entry("it", "S", meaning) for meaning in meanings]))
    matcher = matcher_of(grammar.export(to), to)
    assert all(accepts(matcher, LOGIC.write(meaning)) for meaning in meanings)
    assert not accepts(matcher, 'say("other")')


@pytest.mark.parametrize("to", FORMATS)
@settings(max_examples=25)
@given(st.lists(JSON_VALUES.map(json.dumps), min_size=1, max_size=3))
def test_any_json_values_are_accepted(to, texts):
    matcher = matcher_of(grammar_with(texts, "json").export(to), to)
    assert all(accepts(matcher, text) for text in texts)


def test_a_lexicon_without_a_sentence_is_refused(grammar_of):
    with pytest.raises(semgram.WriteError, match="no meaning"):
        grammar_of("ann => NP {ann}").export("gbnf")
