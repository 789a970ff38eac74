"""New pairs from a grammar."""

import os
import subprocess
import sys

import pytest
from helpers import GOATS, term

import semgram

SMALL = r"""
goat => NPsg {goat}
goats => NPpl {goats}
bleats => S\NPsg {\x.bleat(x)}
bleat => S\NPpl {\x.bleat(x)}
"""


def test_pairs_are_distinct_varied_and_right(grammar_of):
    grammar = grammar_of(GOATS)
    pairs = list(grammar.sample(60))
    assert len({pair.sentence for pair in pairs}) == 60
    assert len({len(pair.sentence.split()) for pair in pairs}) > 5
    assert all(grammar.parse(sentence).meaning == meaning for sentence, meaning in pairs)


def test_a_small_language_is_exhausted_and_that_is_said(run, write):
    result = run("sample", write("g", SMALL), "-n", 5)
    assert sorted(result.stdout.splitlines()) == ["goat bleats\tbleat(goat)", "goats bleat\tbleat(goats)"]
    assert result.exit_code == 1 and "found only 2 pairs of the 5" in result.stderr


@pytest.mark.parametrize("lexicon", ["so => S/S {\\p.p}\n", "ann => NP {ann}\n"])
def test_a_grammar_without_sentences_gives_none(grammar_of, lexicon):
    assert not list(grammar_of(lexicon).sample(3))


def test_the_seed_decides_the_pairs_in_any_process(run, farm):
    command = [sys.executable, "-m", "semgram", "sample", farm, "-n", "20", "--seed", "7"]
    elsewhere = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PYTHONHASHSEED": "5"})
    assert elsewhere.stdout == run(*command[3:]).stdout != run(*command[3:-1], 8).stdout


def test_the_pairs_can_be_learned_from(run, goats, write, tmp_path):
    pairs = write("more.tsv", run("sample", goats, "-n", 30).stdout)
    assert semgram.load(goats).evaluate(pairs).exact_match == 1


def test_learned_meanings_are_well_typed():
    rivers, towns = ["nile", "rhine", "volga", "seine", "po"], ["oslo", "bern", "lima", "rome", "pisa"]
    asked = {"length": rivers, "mayor": towns, "name": rivers + towns}
    language = {(f"the {thing} of {place}", f"{thing}({place})") for thing in asked for place in asked[thing]}
    names = [(place, place, "river" if place in rivers else "town") for place in rivers + towns]
    grammar = semgram.learn([pair for pair in sorted(language) if not pair[0].endswith(("po", "pisa"))], names=names)
    assert {(sentence, term(meaning)) for sentence, meaning in grammar.sample(50)} == {
        (sentence, term(meaning)) for sentence, meaning in language
    }
