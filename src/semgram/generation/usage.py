"""Counting how the training sentences use a lexicon. A grammar file keeps the counts, as rows of strings:

    link, tag, slot, tag                    an entry, one of its slots, and the entry that heads the argument there
    join, tag, word, gap, gap, tag, word    an entry and the gap before it; then the gap after it and the next entry
    fact, ...                               how symbols go together in meanings; see facts.py
    value, family, text                     one of the commonest values of an open slot
    typed, word                             how a word is written, where the lexicon has it otherwise
    capitals                                most sentences start with a capital

A gap is the text between two entries: spaces, marks and empty words. Only common words are named, so that the counts
are few and speak for the rare words too. A sentence begins with the tag of its start, and ends with an empty tag.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise

from semgram.data.corpus import Example
from semgram.data.tokens import tokenise
from semgram.generation.index import SENTENCE, Choice, Stock
from semgram.generation.selectional import Facts
from semgram.generation.uses import Reader, Use
from semgram.grammar.lexicon import Lexicon
from semgram.parsing.parser import Parser

Event = tuple[str, ...]

RARE = ""  # stands for any word that is not common

_SENTENCES, _WORDS, _VALUES = 1000, 150, 30
_LONGEST_GAP = 60  # in characters


class Counted(StrEnum):
    LINK = "link"
    JOIN = "join"
    FACT = "fact"
    VALUE = "value"
    TYPED = "typed"
    CAPITALS = "capitals"


def typed_form(choice: Choice, phrase: str, typed: Mapping[str, str]) -> str:
    """A phrase as it is written inside a sentence. A name that training has only at the start follows its symbol."""
    if choice.is_copied:
        return next(iter(choice.phrases))
    label = choice.filler.label if choice.filler else ""
    if phrase not in typed and label.istitle() and label.casefold() == phrase:
        return label
    return " ".join([typed.get(word, word) for word in phrase.split()])


def text_tag(choice: Choice, form: str) -> str:
    """In joins, words with a capital have a tag apart, since names keep other company."""
    return choice.tag + "*" * form[:1].isupper()


def with_language_model(lexicon: Lexicon, examples: Sequence[Example]) -> Lexicon:
    """The lexicon with the counts of a sample of the examples: those whose sentences parse to their meanings."""
    parser = Parser(lexicon)
    reader, derived = Reader(Stock(lexicon)), list[tuple[str, list[Use]]]()
    sample = random.Random(0).sample(examples, min(len(examples), _SENTENCES))
    for example in sample:
        result = parser.parse(example.sentence, min_confidence=0)
        derivation = result.derivation if result.term is example.term else None
        if derivation and (root := reader.root(derivation, example.sentence)):
            derived.append((example.sentence, root.all()))
    every_use = [use for _, uses in derived for use in uses if use.choice.phrases]
    typed, facts = _typed_forms(lexicon, examples), Facts(lexicon)
    common = {word for word, count in Counter(use.word for use in every_use).most_common(_WORDS) if count > 1}
    usage = Counter(event for text, uses in derived for event in (*_links(uses), *_joins(text, uses, common, typed)))
    usage.update({(Counted.FACT, *fact) for term in {example.term for example in sample} for fact in facts.of(term)})
    usage.update([*_values(every_use), *((Counted.TYPED, form) for form in typed.values())])
    usage.update([(Counted.CAPITALS,)] * (2 * sum(example.sentence[:1].isupper() for example in sample) > len(sample)))
    counts = {tuple(map(str, event)): count for event, count in sorted(usage.items())}
    return lexicon.with_fitted(usage=lexicon.fitted.usage | counts)


def _links(uses: list[Use]) -> Iterator[Event]:
    yield Counted.LINK, SENTENCE, "0", uses[0].choice.tag
    for use in uses:
        for slot, argument in enumerate(use.arguments):
            yield Counted.LINK, use.choice.tag, str(slot), argument.choice.tag


def _joins(text: str, uses: list[Use], common: set[str], typed: dict[str, str]) -> Iterator[Event]:
    def token(use: Use) -> tuple[str, str]:
        tag = text_tag(use.choice, typed_form(use.choice, use.word, typed))
        return tag, use.word if use.word in common else RARE

    spoken, gaps = uses[0].spoken(text)
    tokens = [*map(token, spoken), (SENTENCE, RARE)]
    for (before, gap), (left, right) in zip(pairwise(gaps), pairwise(tokens), strict=True):
        if len(before) <= _LONGEST_GAP >= len(gap):
            yield Counted.JOIN, *left, before, gap, *right


def _values(uses: list[Use]) -> Iterator[Event]:
    values = defaultdict[str, Counter[str]](Counter)
    for use in uses:
        if use.choice.is_copied:
            values[use.choice.family].update(use.choice.phrases.keys())
    for family, counts in values.items():
        yield from ((Counted.VALUE, family, value) for value, _ in counts.most_common(_VALUES))


def _typed_forms(lexicon: Lexicon, examples: Sequence[Example]) -> dict[str, str]:
    """The lexicon's words that are mostly typed otherwise, inside a sentence."""
    chunks = Counter(chunk for each in examples for chunk in each.sentence.split()[each.sentence[:1].isupper() :])
    forms = Counter[tuple[str, str]]()
    for chunk, count in chunks.items():
        forms.update({(word, chunk[start:end]): count for word, start, end in tokenise(chunk, lexicon.tokenisation)})
    usual = dict(reversed([form for form, _ in forms.most_common()]))
    words = {word for some in (lexicon.entries, lexicon.names) for each in some for word in each.phrase.split()}
    return {word: form for word, form in usual.items() if word in words and form != word}
