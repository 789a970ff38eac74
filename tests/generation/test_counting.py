"""The language model counts the entries that the parser used."""

from helpers import term

from semgram.data.corpus import Example
from semgram.generation.language_model import with_language_model

RIVER_AND_STATE = r"""
ohio => <state> {ohio} -5
ohio => <river> {ohio}
<state> => NP {@}
<river> => NP {@}
floods => S\NP {\x.flood(x)}
"""


def test_a_name_of_two_families_counts_for_the_one_that_was_parsed(grammar_of):
    lexicon = grammar_of(RIVER_AND_STATE).lexicon
    usage = with_language_model(lexicon, [Example("ohio floods", term("flood(ohio)"))]).fitted.usage
    heads = {event[-1].partition("#")[0] for event in usage if event[0] == "link"}
    assert heads == {"^", "floods", "<river>"}
