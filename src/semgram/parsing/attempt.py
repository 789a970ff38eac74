"""One sentence in the chart, whichever back end runs it: its derivations, and what each does with the words."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Protocol

from semgram.errors import LimitError, WriteError
from semgram.grammar.lexicon import TEXT
from semgram.grammar.open_classes import cuts_brackets
from semgram.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS
from semgram.parsing.account import SKIPPED, Account, Objection, segments_of
from semgram.parsing.derivation import Derivation, Instance, placed_meaning
from semgram.parsing.lookup import GUESSES, NAME, START, Lookup, Sentence
from semgram.parsing.objections import number_objections
from semgram.parsing.result import Span
from semgram.terms import Term

Candidate = tuple[Derivation, str]  # a derivation, and its meaning in the grammar's notation

_PATIENCE = 40  # meanings that have no allowed shape or that the notation cannot write, before the parser gives up
_UNSEEN_RIVALS = 0.1  # the least weight of the others, beside a reading whose share is only estimated
_BREAKING_A_NAME = -20.0  # for skipping a word of a listed name to get a shorter one


class Forest(Protocol):
    """All the derivations of a sentence."""

    best: Derivation | None

    @property
    def agreement(self) -> float:
        """The share of the weight of all derivations that those with the best one's symbols have."""

    def log_total(self, wanted: int) -> float:
        """The logarithm of the weight that the `wanted` best readings and all their rivals share."""

    def ranked(self, admits: Callable[[Term], bool] = ...) -> Iterator[Derivation]:
        """The best derivation of each meaning, best first. No phrase has a meaning that `admits` rules out."""

    def phrases(self) -> Iterator[tuple[int, int, Iterator[Derivation]]]:
        """With starts banned: the phrases of basic categories, longest and best first, as spans and derivations."""


class BackEnd(Protocol):
    def forest(self, sentence: Sentence, is_second: bool = False) -> Forest:
        """A second forest leaves the first one whole."""


class Attempt:
    def __init__(self, lookup: Lookup, back_end: BackEnd, text: str) -> None:
        if len(text) > MAX_SENTENCE_CHARACTERS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_CHARACTERS:,} characters")
        self.vocabulary, self.lexicon, self._back_end = lookup.vocabulary, lookup.lexicon, back_end
        tokens = self.vocabulary.tokeniser.tokens(text)
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_WORDS} words")
        self.text, self.typed = text, tuple([token.word for token in tokens])
        self.tokens = self.vocabulary.corrected(tokens) if self.lexicon.fitted.evidence else tokens
        words = tuple([token.word for token in self.tokens])
        self.words = self.typed if words == self.typed else words
        self.sentence, self._in_names = lookup.sentence(text, self.tokens), self.vocabulary.in_longer_names(self.typed)
        if self._in_names:
            self.sentence = replace(self.sentence, skip_weights=dict.fromkeys(self._in_names, _BREAKING_A_NAME))

    @cached_property
    def forest(self) -> Forest:
        return self._back_end.forest(self.sentence)

    def candidates(self, wanted: int) -> Iterator[Candidate]:
        """Derivations with distinct meanings of allowed shapes, best first; or else the best of any shape."""
        found = self._written(islice(self._shaped(wanted), wanted + _PATIENCE))
        if first := next(found, None):
            yield from chain([first], found)
        elif self.forest.best:
            yield from islice(self._written(islice(self.forest.ranked(), _PATIENCE)), 1)

    def _share_of_names(self, derivation: Derivation) -> float:
        """The chart counts the names of one family as agreeing, although a phrase may name several things."""
        share = 1.0
        for entry in (leaf.entry for leaf in derivation.leaves() if leaf.entry and leaf.entry.source == NAME):
            groups = (group for first, end, group in self.sentence.groups if (first, end) == (entry.first, entry.end))
            alike = (
                each for group in groups for each in group.lexemes if (each.source, each.family) == (NAME, entry.family)
            )
            weights = {each.filler: math.exp(each.score) for each in alike}
            share *= weights[entry.filler] / sum(weights.values()) if entry.filler in weights else 1.0
        return share

    def account(self, derivation: Derivation) -> Account:
        leaves, term, shapes, best = derivation.leaves(), derivation.term, self.lexicon.checks.shapes, self.forest.best
        segments = segments_of(self.tokens, leaves, term, shapes)
        objections = list(number_objections(self.text, self.tokens, segments, self.vocabulary))
        if fault := shapes.fault(term):
            objections.append(Objection(fault))
        broken = [self._in_names.get(segment.start) for segment in segments if segment.source == SKIPPED]
        objections += [Objection(f"{name!r} is a listed name, but would be broken up") for name in broken if name]
        for span in [self.copied(leaf.entry) for leaf in leaves if leaf.entry and leaf.entry.source == TEXT]:
            if cuts_brackets(self.text, span.start, span.end):
                objections.append(Objection(f"{span.text!r} has only one of a pair of brackets"))
        assert best
        # The chart sums the derivations of its best meaning only. Another's are taken to be in proportion.
        of_best = self.forest.agreement * self._share_of_names(best) if self.lexicon.fitted.evidence else 1.0
        if self.lexicon.fitted.is_strict:  # where two readings often have the same symbols, as two scopes do
            of_best = math.exp(best.score - self.forest.log_total(1))
        agreement = of_best * math.exp(min(derivation.score - best.score, 0.0))
        if derivation is not best and shapes.fault(best.term):  # which is then no rival
            agreement /= max(1 - of_best, agreement * (1 + _UNSEEN_RIVALS), 1e-9)
        return Account(self.typed, self.words, segments, term, agreement, agreement, derivation.score, (*objections,))

    def copied(self, entry: Instance) -> Span:
        """The text that an open class took."""
        return self.sentence.span(entry.first, entry.end, self.vocabulary.open_classes[entry.source][entry.family])

    def without_skipping(self, positions: Collection[int], derivation: Derivation) -> Derivation | None:
        """The best derivation that guesses nothing and skips none of these words, if it has this one's meaning."""
        other = self._restricted(GUESSES, positions).best
        return other if other and other.term is derivation.term else None

    def pieces(self, unexplained: Collection[int]) -> Iterator[tuple[Span, Term]]:
        """The longest stretches that are phrases without a guess, a copy or an unexplained word, in order."""
        unknown = [at for at, word in enumerate(self.typed) if word not in self.vocabulary.words]
        free, found = set(range(len(self.tokens))), []
        for start, end, derivations in self._restricted((START, TEXT, *GUESSES), [*unexplained, *unknown]).phrases():
            if free.issuperset(range(start, end)):
                free.difference_update(range(start, end))
                found.append(next(derivations))
        for each in sorted(found, key=lambda each: each.start):
            yield Span(self.text[each.start : each.end], each.start, each.end), each.term

    def _shaped(self, wanted: int) -> Iterator[Derivation]:
        shapes, best, faults = self.lexicon.checks.shapes, self.forest.best, 0
        if not best:
            return
        if not shapes.fault(best.term):
            yield best
        for derivation in self.forest.ranked(shapes.may_hold):
            if shapes.fault(derivation.term):
                if (faults := faults + 1) > wanted + _PATIENCE:
                    return
            elif derivation.term is not best.term:
                yield derivation

    def _written(self, derivations: Iterator[Derivation]) -> Iterator[Candidate]:
        notation = self.lexicon.notation
        for derivation in derivations:
            ranks = {symbol: leaf.start for leaf in reversed(derivation.leaves()) for symbol in _symbols(leaf.term)}
            term = placed_meaning(derivation, self.text, self.tokens) if notation.writes_positions else derivation.term
            try:
                yield derivation, notation.write(term, ranks)
            except WriteError:
                continue

    def _restricted(self, banned: Collection[str], unskipped: Collection[int]) -> Forest:
        weights = {**self.sentence.skip_weights, **dict.fromkeys(unskipped, -math.inf)}
        return self._back_end.forest(replace(self.sentence, banned=banned, skip_weights=weights), is_second=True)


@lru_cache(maxsize=1 << 14)
def _symbols(term: Term) -> list[Term]:
    return term.symbols()
