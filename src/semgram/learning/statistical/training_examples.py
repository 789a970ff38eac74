"""Training examples: each pair as the input of two charts, a free one and one that is forced to its meaning."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from semgram.grammar.lexicon import WORD, OpenClass
from semgram.grammar.open_classes import filler_of
from semgram.kernels.compilation import Array, Numbering
from semgram.kernels.forest import NONE
from semgram.learning.statistical.alignment import ChunkedPair
from semgram.learning.statistical.em import EMResult
from semgram.learning.statistical.factoring import Factored
from semgram.learning.statistical.mentions import Chunk, TokenSpan
from semgram.learning.statistical.splitting import MAX_ARGUMENTS
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.derivation import Derivation
from semgram.parsing.encoding import Encoded, Encoder
from semgram.parsing.features import PADDING
from semgram.parsing.lookup import Lexeme
from semgram.parsing.records import BASIC, CATEGORY, GOAL, LEFTWARD, RIGHTWARD
from semgram.terms import Term

_COST = 1.0  # for each wrong entry or skip
_LEAST_POSTERIOR = 1e-6


@dataclass(slots=True)
class TrainingExample:
    tokens: Array
    lexemes: Array
    forced_categories: Array
    forced_lexemes: Array
    rest: int = 0  # epochs to sit out


class ExampleBuilder:
    """Finds the rows of the lexicon that the splits of a pair's derivations stand for."""

    def __init__(self, compiled: CompiledLexicon, factored: Factored) -> None:
        self.lookup, self.encoder = compiled.lookup, Encoder(compiled, is_learning=True)
        self.hapaxes = {word for word in factored.lexicon.skips if factored.word_counts[word] == 1}
        self.fingerprints = [factored.fingerprints.get(row[1:], 0) for row in self.lookup.rows]
        self._rows: dict[range, dict[int, int]] = {}

    def of(self, pairs: Sequence[ChunkedPair], em: EMResult) -> Iterator[TrainingExample]:
        """A pair with words that no other pair has gives a second example, in which those words are unknown."""
        is_likely = (em.posteriors > _LEAST_POSTERIOR) | em.is_best
        usable = np.flatnonzero(is_likely & np.isin(em.splits["template"], self.fingerprints))
        splits = em.splits
        parts = np.where(np.arange(MAX_ARGUMENTS) < splits["count"][usable, None], splits["parts"][usable], 0)
        fields = "chunk", "constant", "template", "part", "rights"
        table = np.column_stack([*(splits[field][usable] for field in fields), parts])
        numbers, firsts = np.unique(em.pair_numbers[usable], return_index=True)
        for number, rows in zip(numbers.tolist(), np.split(table, firsts[1:]), strict=False):
            own, rare = dict.fromkeys(map(tuple, rows.tolist())), self.hapaxes.intersection(pairs[number].words)
            yield from (self._example(pairs[number], own, forgotten) for forgotten in [(), *[rare] * bool(rare)])

    def _example(
        self, pair: ChunkedPair, splits: Collection[tuple[int, ...]], forgotten: Collection[str]
    ) -> TrainingExample:
        """In the forced chart, the basic categories are parts of the meaning, so only the pair's splits combine."""
        mentions = [(chunk.start, chunk.end, chunk.family) for chunk in pair.chunks if chunk.is_copy]
        tokens = self.lookup.vocabulary.tokeniser.tokens(pair.sentence)
        sentence = self.encoder.encode(self.lookup.sentence(pair.sentence, tokens, forgotten, mentions))
        by_span = defaultdict[TokenSpan, list[tuple[int, Lexeme]]](list)
        for number, (start, end, longest) in enumerate(sentence.lexemes[["start", "end", "longest"]].tolist()):
            by_span[start, end] += [] if longest else [(number, sentence.origins[number])]
        # A phrase covers its main word and a neighbour.
        near = [[*by_span[at - 1, end], *by_span[at, end + 1]] for at, end, *_ in pair.chunks]
        categories, forced = Numbering[object]({0: GOAL}), []
        for at, node, fingerprint, part, rights, *parts in splits:
            chunk, category = pair.chunks[at], categories[part]
            constant = pair.arrays.symbol(node) if node != NONE else None
            is_rule = chunk.start == chunk.end
            for position, argument in reversed(list(enumerate(parts))):
                if argument:
                    direction = RIGHTWARD if position < rights or is_rule else LEFTWARD
                    category = categories[category, categories[argument], direction]
            own = by_span[0, 0] if is_rule else by_span[chunk.start, chunk.end] + near[at] * (not chunk.family)
            for number, lexeme in own:
                row = self._row(lexeme.rows).get(fingerprint)
                is_hidden = row is None or lexeme.hidden >> row - lexeme.rows.start & 1
                if row is not None and not is_hidden and _has_constant(lexeme, chunk, constant):
                    forced.append((number, row, category))
        return _cost_augmented(sentence, forced, categories)

    def _row(self, rows: range) -> dict[int, int]:
        if rows not in self._rows:
            self._rows[rows] = {self.fingerprints[row]: row for row in rows}
        return self._rows[rows]


def example_of(derivation: Derivation, text: str, encoder: Encoder) -> TrainingExample:
    """In the forced chart each phrase of the derivation has a basic category of its own."""
    lookup, categories, forced = encoder.compiled.lookup, Numbering[object]({id(derivation): GOAL}), []
    sentence = encoder.encode(lookup.sentence(text, lookup.vocabulary.tokeniser.tokens(text)))
    spans, phrases = sentence.lexemes[["start", "end"]].tolist(), [derivation]
    for phrase in phrases:  # it grows
        (head, arguments), category = phrase.spine(), categories[id(phrase)]
        for argument in reversed(arguments):
            category = categories[
                category, categories[id(argument)], LEFTWARD if argument.start < head.start else RIGHTWARD
            ]
        assert head.entry
        forced += [
            (number, row, category)
            for number, lexeme in enumerate(sentence.origins)
            if spans[number] == (head.entry.first, head.entry.end) and lexeme.source == head.entry.source
            for row in lexeme.rows
            if lookup.rows[row].statement == head.entry.statement and lexeme.family == head.entry.family
        ]
        phrases += arguments
    return _cost_augmented(sentence, forced, categories)


def _has_constant(lexeme: Lexeme, chunk: Chunk, constant: Term | None) -> bool:
    if not isinstance(lexeme.filler, OpenClass):
        return lexeme.filler is constant
    return filler_of(lexeme.filler, chunk.token) is constant if lexeme.source == WORD else lexeme.family == chunk.family


def _cost_augmented(
    sentence: Encoded, forced: list[tuple[int, int, int]], categories: Iterable[object]
) -> TrainingExample:
    """Give the right rows lexemes of their own, and add the cost to the score of every other choice."""
    (tokens, lexemes, _), (numbers, rows, forced_categories) = (
        sentence,
        np.array(sorted(set(forced)), int).reshape(-1, 3).T,
    )
    table = np.array([found if isinstance(found, tuple) else (0, 0, BASIC) for found in categories], CATEGORY)
    right = lexemes[numbers]
    right["first_row"], right["end_row"], right["hidden"] = rows, rows + 1, 0
    np.bitwise_or.at(lexemes["hidden"], numbers, 1 << (rows - lexemes["first_row"][numbers]))
    lexemes["score"] += _COST
    firsts = np.unique(numbers << 32 | rows, return_index=True)[1]
    free = np.insert(lexemes, numbers[firsts], right[firsts])
    right["category"] = forced_categories
    is_anchored = np.zeros(len(tokens), bool)
    for start, end in set(right[["start", "end"]].tolist()):
        is_anchored[start + PADDING : end + PADDING] = True
    tokens["skip"] += _COST * is_anchored
    return TrainingExample(tokens, free, table, right)
