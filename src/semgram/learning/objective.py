"""The objective by which lexicons are compared: the bits that it takes to write the training pairs down.

    length = the templates, the lexemes and the entries that the derivations use
           + the choice of an entry for each argument, given the category that is wanted
           + the words that are skipped or copied
           + the words and the meaning of each pair that has no derivation

A lexicon that is too loose pays for its choices, and one that memorises pays for its entries. A pair with a wrong label
costs less to spell out than the entries that it would need.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping

from semgram.data.corpus import Example
from semgram.data.tokens import Tokeniser
from semgram.grammar.categories import Category
from semgram.grammar.expansion import variants
from semgram.grammar.lexicon import FILLER, OPEN_KINDS, Entry, Lexicon
from semgram.grammar.unification import parts
from semgram.parsing.derivation import Derivation
from semgram.terms import Term, fill

_BITS_PER_PART = 2  # of a template, whose few kinds of part are mostly foreseen


def description_length(lexicon: Lexicon, derivations: Mapping[Example, Derivation | None], words: Tokeniser) -> float:
    """In bits. A derivation has its start at the root."""
    sentences = {example: words.tokens(example.sentence) for example in derivations}
    symbols = Counter(symbol for example in derivations for symbol in example.term.symbols())
    word_bits = math.log2(len({token.word for tokens in sentences.values() for token in tokens}) + 1)
    symbol_bits, origins = math.log2(len(symbols) + 1), variants(lexicon)
    choices = defaultdict[Hashable, Counter[Hashable]](Counter)
    entries, bits = set[tuple[Hashable, tuple[Category, Term]]](), 0.0

    def choose(step: Derivation, wanted: Category, text: str) -> None:
        nonlocal bits
        head, arguments = step.spine()
        assert head.entry
        statement, category, term = head.entry.statement, head.category, head.term
        term = head.entry.template if head.children else term
        origin = origins.get(statement) if isinstance(statement, Entry) else None
        if origin and origin.position is not None:
            category, term = origin.entry[1:3]
        phrase = "" if head.children else words.words(text[head.start : head.end])
        constant = head.entry.filler or min(term.symbols(), key=symbols.__getitem__, default=None)
        template = category, fill(term, {constant: FILLER}) if constant else term
        is_copy = head.entry.source in OPEN_KINDS
        lexeme = head.entry.family if is_copy else (phrase, constant)
        bits += word_bits * len(phrase) * is_copy
        entries.add((lexeme, template))
        choices[wanted][lexeme, template, origin and origin[1:]] += 1
        for argument in arguments:
            choose(argument, argument.category, text)

    for example, derivation in derivations.items():
        choices["is derived"][bool(derivation)] += 1
        if not derivation:
            bits += word_bits * (len(sentences[example]) + 1) + symbol_bits * example.term.size
            continue
        choose(derivation, "", example.sentence)
        leaves = derivation.leaves()
        for token in sentences[example]:
            is_skipped = not any(leaf.start <= token.start < leaf.end for leaf in leaves)
            choices["is skipped"][is_skipped] += 1
            choices["skipped word"][token.word] += is_skipped
    lexemes, templates = {lexeme for lexeme, _ in entries}, dict.fromkeys(template for _, template in entries)
    bits += sum(_template_bits(*template, symbol_bits) for template in templates)
    bits += len(lexemes) * (word_bits + symbol_bits) + len(+choices["skipped word"]) * word_bits
    bits += len(entries) * math.log2(len(templates) + 1)
    return bits + sum(_adaptive_bits((+counts).values()) for counts in choices.values())


def _template_bits(category: Category, term: Term, symbol_bits: float) -> float:
    own_symbols = sum(symbol is not FILLER for symbol in term.symbols())
    return _BITS_PER_PART * (len(list(parts(category))) + term.size) + symbol_bits * own_symbols


def _adaptive_bits(counts: Iterable[int]) -> float:
    """The length of a sequence with these counts, under a code that learns their rates as it goes (Laplace's rule)."""
    if not (counts := list(counts)):
        return 0.0
    nats = math.lgamma(sum(counts) + len(counts)) - math.lgamma(len(counts))
    return (nats - sum(math.lgamma(count + 1) for count in counts)) / math.log(2)
