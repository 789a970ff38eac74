"""What counts as a word: the marks that tell meanings apart, and the forms whose apostrophes do not divide them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from semgram.data.corpus import Example
from semgram.data.tokens import (
    APOSTROPHE,
    Tokeniser,
    choose_tokenisation,
    is_clitic,
    is_punctuation,
    tokenise,
    words_of,
)
from semgram.terms import Kind, Term

_RELIABLE = 0.9  # how closely a mark must go with a symbol, as the F-measure of the one for the other
_LEAST_USES = 3


def fit_tokeniser(examples: Sequence[Example], names: Sequence[Example]) -> Tokeniser:
    tokenisation = choose_tokenisation([example.sentence for example in examples])
    return Tokeniser(tokenisation, [*_marks(examples, tokenisation), *_wholes([*examples, *names], tokenisation)])


def _wholes(examples: Sequence[Example], tokenisation: str) -> list[str]:
    """The forms, such as `don't`, with no part that is a word by itself or that a meaning holds without the other.

    A part that joins several others, as the `l` of `l'eau` and `l'air` does, is a word by itself. A clitic that mostly
    follows what is no word, as `t` does, is none in `can't` either.
    """
    hosts, clitics, alone = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set), set[str]()
    if not any(mark in example.sentence for example in examples for mark in "'’"):
        return []
    for example in examples:
        tokens = tokenise(example.sentence, tokenisation)
        joined = [at for at, token in enumerate(tokens) if at and is_clitic(token, example.sentence)]
        alone.update(token.word for at, token in enumerate(tokens) if at not in joined and at + 1 not in joined)
        for at in joined:
            host, clitic = tokens[at - 1].word, tokens[at].word
            hosts[clitic].add(host)
            clitics[host].add(clitic)
            for symbol in example.term.symbols():
                held = words_of(symbol.label.replace("_", " "), tokenisation)
                alone.update({host, clitic}.intersection(held) if (host in held) != (clitic in held) else ())
    free = alone | {host for host, own in clitics.items() if len(own) > 1}
    return [
        host + APOSTROPHE + clitic
        for clitic, own in hosts.items()
        if clitic not in alone and 2 * len(own & free) <= len(own)
        for host in own
    ]


def _marks(examples: Sequence[Example], tokenisation: str) -> list[str]:
    """A mark is a word if sentences that differ only in it mostly differ in meaning, or if it goes with some symbol
    nearly always, and the words do not show that symbol."""
    pairs = list(dict.fromkeys((words_of(example.sentence, tokenisation), example.term) for example in examples))
    saying = defaultdict[str, set[int]](set)
    for number, (words, _) in enumerate(pairs):
        for word in words:
            saying[word].add(number)
    marks = [word for word, own in saying.items() if is_punctuation(word) and len(own) < len(pairs)]
    having = defaultdict[Term | None, set[int]](set)
    for number, (_, term) in enumerate(pairs if marks else ()):
        for symbol in [*term.symbols(), *[None] * (term.kind is Kind.LAMBDA)]:  # a lambda may be what asks
            having[symbol].add(number)
    telling = [own for own in having.values() if len(own) < _RELIABLE**2 * len(pairs)] or [set[int]()]
    closest = {mark: max(telling, key=partial(_closeness, saying[mark])) for mark in marks}
    chosen = list[str]()
    # Where `?` is a word, the `.` of the other sentences has nothing left to tell.
    for mark in sorted(marks, key=lambda mark: "FULL STOP" in unicodedata.name(mark[0], "")):
        unmarked = set(range(len(pairs))).difference(*[saying[each] for each in chosen])
        if chosen and _closeness(saying[mark], unmarked) >= _RELIABLE:
            continue
        is_close = len(saying[mark]) >= _LEAST_USES and _closeness(saying[mark], closest[mark]) >= _RELIABLE
        if (is_close and not _words_tell(closest[mark], pairs)) or _is_contrastive(mark, pairs, chosen):
            chosen.append(mark)
    return chosen


def _words_tell(chosen: set[int], pairs: list[tuple[tuple[str, ...], Term]]) -> bool:
    """Whether the chosen pairs are known by words, or first words, that the others lack."""
    cues = defaultdict[tuple[str, bool], set[int]](set)
    for number, (words, _) in enumerate(pairs):
        for at, word in enumerate([word for word in words if not is_punctuation(word)]):
            cues[word, False].add(number)
            cues[word, not at].add(number)
    told = [own for own in cues.values() if len(own) >= _LEAST_USES and len(own & chosen) >= _RELIABLE * len(own)]
    return _closeness(set[int]().union(*told), chosen) >= _RELIABLE


def _is_contrastive(mark: str, pairs: list[tuple[tuple[str, ...], Term]], chosen: list[str]) -> bool:
    alike, uses = defaultdict[tuple[str, ...], tuple[set[Term], set[Term]]](lambda: (set(), set())), 0
    for words, term in pairs:
        alike[tuple([word for word in words if word in chosen or not is_punctuation(word)])][mark in words].add(term)
        uses += mark in words
    verdicts = Counter(
        plain.isdisjoint(marked) and not _differ_in_marks(plain, marked)
        for plain, marked in alike.values()
        if plain and marked
    )
    return verdicts[True] > max(verdicts[False], 0.01 * uses)


def _differ_in_marks(first: set[Term], second: set[Term]) -> bool:
    """Whether the meanings differ only in the marks of the text that they copy."""

    def bare(term: Term) -> tuple[str, ...]:
        return tuple(sorted("".join(filter(str.isalnum, symbol.label)) for symbol in term.symbols()))

    texts = (symbol for term in first for symbol in term.symbols() if symbol.kind is Kind.STRING)
    return any(texts) and not set(map(bare, first)).isdisjoint(map(bare, second))


def _closeness(first: set[int], second: set[int]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))
