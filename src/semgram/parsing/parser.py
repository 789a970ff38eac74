"""The parser: from a sentence to its readings, or to the reason why it has none."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from semgram.errors import LimitError, WriteError
from semgram.grammar.lexicon import FILLER, OPENINGS, TEXT, Lexicon, Opening
from semgram.grammar.openings import filler_of
from semgram.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS
from semgram.notations import LOGIC
from semgram.parsing.features import PADDING
from semgram.parsing.kernel import IMPOSSIBLE
from semgram.parsing.layout import BASIC
from semgram.parsing.offers import GUESSES, START, Offers, Sentence
from semgram.parsing.positions import placed_meaning
from semgram.parsing.readings import Leaf, Tree, derivation_of, only_tree, ranked_trees
from semgram.parsing.result import Reading, Result, Span
from semgram.parsing.search import BEAM, NO_BEAM, Search
from semgram.parsing.tables import Tables
from semgram.parsing.trust import MIN_CONFIDENCE, Trust, trust_in
from semgram.parsing.vocabulary import Vocabulary
from semgram.terms import Term, fill

_PATIENCE = 20  # readings that the notation cannot write, before the parser gives up
_NEAR_WORDS = 3
_MARGIN = 10.0
_BRACKETS = {"(": ")", "[": "]", "{": "}", "“": "”"}

_search = Search()


class Parser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.is_learned = lexicon, ("expected", "1") in lexicon.features
        self.tables = Tables(lexicon, bool(lexicon.features))
        self.vocabulary = Vocabulary(self.tables)
        self.offers = Offers(self.vocabulary)
        self.beams = [(BEAM, _MARGIN), (4 * BEAM, 3 * _MARGIN)] if lexicon.features else [(NO_BEAM, math.inf)]

    def parse(self, text: str, best: int = 1, min_confidence: float | None = None) -> Result:
        """A learned grammar refuses, by default, what it has little confidence in."""
        least = MIN_CONFIDENCE * self.is_learned if min_confidence is None else min_confidence
        try:
            attempt = _Attempt(self, text)
            readings = tuple(islice(attempt.readings(best), best))
            if not readings or readings[0].confidence < least:
                return attempt.refusal(readings[0] if readings else None)
        except LimitError as error:
            return Result(text, reason=str(error))
        except RecursionError:
            return Result(text, reason="the derivation nests too deeply")
        return Result(text, readings, unknown=attempt.unknown())

    def best_term(self, text: str) -> Term | None:
        """The best derivation's meaning, however doubtful."""
        try:
            tree = next(_Attempt(self, text).trees(), None)
            return tree.meaning() if tree else None
        except (LimitError, RecursionError):
            return None

    def __reduce__(self) -> tuple[object, ...]:
        return Parser, (self.lexicon,)


class _Attempt:
    """The parsing of one sentence."""

    def __init__(self, parser: Parser, text: str) -> None:
        if len(text) > MAX_SENTENCE_CHARACTERS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_CHARACTERS:,} characters")
        tokens = parser.vocabulary.tokens(text)
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_WORDS} words")
        self.parser, self.text, self.trust = parser, text, Trust(0.0)
        self.tokens = parser.vocabulary.corrected(tokens) if parser.is_learned else tokens
        self.sentence = parser.offers.encode(text, self.tokens)
        self.copied, self.agreement = set[int](), 0.0

    def trees(self) -> Iterator[Tree]:
        """Derivations with distinct meanings, best first."""
        tables, (tokens, offers, _) = self.parser.tables, self.sentence
        if any(_search.run(tables.model, tables.categories, tokens, offers, *beam) for beam in self.parser.beams):
            steps, self.agreement = _search.best_steps(tables.model)
            yield (first := only_tree(steps, _search.best_score(), self._leaf))
            yield from (tree for tree in self._trees_of(_search.root) if tree.meaning() is not first.meaning())

    def readings(self, wanted: int) -> Iterator[Reading]:
        notation, top = self.parser.lexicon.notation, None
        for rank, tree in enumerate(islice(self.trees(), wanted + _PATIENCE)):
            leaves, term = tree.leaves(), tree.meaning()
            ranks = {symbol: leaf.start for leaf in reversed(leaves) for symbol in _symbols(leaf.term)}
            try:
                meaning = notation.write(
                    placed_meaning(tree, self.text, self.tokens) if notation.writes_positions else term, ranks
                )
            except WriteError:
                continue
            share = math.exp(tree.score - _search.log_total())
            if not self.parser.is_learned:
                confidence = share
            elif top is None:
                words = tuple([token.word for token in self.tokens])
                self.trust = trust_in(
                    self.parser.vocabulary, words, leaves, term, share if rank else self.agreement, tree.score
                )
                confidence, top = self.trust.confidence, share
                self.copied = {
                    at for leaf in leaves if leaf.offer.source in OPENINGS for at in range(leaf.start, leaf.end)
                }
            else:
                confidence = min(self.trust.confidence, 1 - self.trust.confidence) * share / top
            covered = {position for leaf in leaves for position in range(leaf.start, leaf.end)}
            skipped = tuple([self._span(at, at + 1) for at in range(len(self.tokens)) if at not in covered])
            copied = tuple([self._span(leaf.start, leaf.end) for leaf in leaves if leaf.offer.source in OPENINGS])
            yield Reading(meaning, term, confidence, partial(derivation_of, tree, self.tokens), skipped, copied)

    def unknown(self) -> dict[str, tuple[str, ...]]:
        """The words that are neither known nor copied, with the known ones that they resemble."""
        vocabulary, found = self.parser.vocabulary, {}
        for position, (word, _, _) in enumerate(self.tokens):
            if word not in vocabulary.words and position not in self.copied and not vocabulary.numbers((word,)):
                near = dict.fromkeys(vocabulary.word_index.slips(word) + vocabulary.word_index.inflections(word))
                found[word] = tuple(near)[:_NEAR_WORDS]
        return found

    def refusal(self, guess: Reading | None) -> Result:
        self.copied.clear()
        unknown, pieces = self.unknown(), tuple(self._pieces())
        causes = [] if guess or unknown else ["the words do not combine"]
        if self.trust.dropped:
            causes.append(
                f"the best reading drops {', '.join(repr(self._span(at, at + 1).text) for at in self.trust.dropped)}"
            )
        if not self.trust.is_on_topic:
            causes.append("the sentence is unlike those that the grammar was learned from")
        if unknown:
            listed = [word + f" (like {', '.join(near)})" * bool(near) for word, near in unknown.items()]
            causes.append(f"unknown words: {', '.join(listed)}")
        if guess:
            causes.append(f"the confidence is only {guess.confidence:.2f}")
        return Result(self.text, (), "; ".join(causes), guess, unknown, pieces)

    def _pieces(self) -> Iterator[tuple[Span, str]]:
        """The longest stretches that are phrases without a guess, a copy or a dropped word, in order."""
        tables, (tokens, offers, origins) = self.parser.tables, self.sentence
        # Without starts there is no root, and the chart keeps all its cells.
        kept = [at for at, offer in enumerate(origins) if offer.source not in (START, TEXT, *GUESSES)]
        self.sentence = Sentence(tokens, offers[kept], [origins[at] for at in kept])
        for position, token in enumerate(self.tokens):
            if position in self.trust.dropped or token.word not in self.parser.vocabulary.words:
                tokens["skip"][position + PADDING] = IMPOSSIBLE
        _search.run(tables.model, tables.categories, tokens, self.sentence.offers, *self.parser.beams[0])
        free, found = set(range(len(self.tokens))), []
        for node, start, end in _search.phrases(BASIC):
            if free.issuperset(range(start, end)):
                free.difference_update(range(start, end))
                found.append(next(self._trees_of(node)))
        for tree in sorted(found, key=lambda tree: tree.leaves()[0].start):
            yield self._span(tree.leaves()[0].start, tree.leaves()[-1].end), self._written(tree.meaning())

    def _written(self, term: Term) -> str:
        try:
            return self.parser.lexicon.notation.write(term)
        except WriteError:
            return LOGIC.write(term)

    def _trees_of(self, node: int) -> Iterator[Tree]:
        return ranked_trees(*_search.forest(), node, lambda item: self._leaf(*_search.item(item)))

    def _leaf(self, row: int, start: int, end: int, origin: int) -> Leaf:
        (category, term), offer = self.parser.tables.sources[row], self.sentence.origins[origin]
        filler = (
            filler_of(offer.filler, self._span(start, end).text) if isinstance(offer.filler, Opening) else offer.filler
        )
        return Leaf(category, _filled(term, filler) if filler else term, start, end, offer)

    def _span(self, first: int, last: int) -> Span:
        start, end = self.tokens[first].start, self.tokens[last - 1].end
        for opener, closer in _BRACKETS.items() if last - first > 1 else ():
            end += self.text.startswith(closer, end) and self.text.count(opener, start, end) > self.text.count(
                closer, start, end
            )
        return Span(self.text[start:end], start, end)


@lru_cache(maxsize=1 << 14)
def _filled(term: Term, filler: Term) -> Term:
    return fill(term, {FILLER: filler})


@lru_cache(maxsize=1 << 14)
def _symbols(term: Term) -> list[Term]:
    return term.symbols()
