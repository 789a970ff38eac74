"""Asking llguidance whether an exported grammar accepts a text."""

from functools import cache

import llguidance
from llguidance.gbnf_to_lark import gbnf_to_lark


class Bytes:
    """A tokeniser with a token for each byte."""

    tokens = [bytes([byte]) for byte in range(256)] + [b"<end>"]
    eos_token_id, bos_token_id, special_token_ids = 256, None, [256]

    def __call__(self, text):
        return list(text)


@cache
def tokeniser():
    return llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))


def matcher_of(exported, to):
    grammar = llguidance.LLMatcher.grammar_from_lark(gbnf_to_lark(exported) if to == "gbnf" else exported)
    assert llguidance.LLMatcher.validate_grammar(grammar, tokeniser()) == ""
    return llguidance.LLMatcher(tokeniser(), grammar, log_level=0)


def accepts(matcher, text):
    matcher = matcher.deep_copy()
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()
