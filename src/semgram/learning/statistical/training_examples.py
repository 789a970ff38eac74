"""Lessons: each pair as two inputs of the chart, one for all derivations and one for those of its meaning."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from semgram.grammar.lexicon import WORD, OpenClass
from semgram.grammar.open_classes import filler_of
from semgram.kernels.compilation import Array, Numbering
from semgram.kernels.forest import NONE
from semgram.learning.statistical.alignment import Pair
from semgram.learning.statistical.em import Selection
from semgram.learning.statistical.factoring import Factored
from semgram.learning.statistical.mentions import Span, Unit
from semgram.learning.statistical.splitting import MAX_ARGUMENTS
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.encoding import Encoded, Encoder
from semgram.parsing.features import PADDING
from semgram.parsing.lookup import Lexeme
from semgram.parsing.records import BASIC, CATEGORY, GOAL, LEFTWARD, RIGHTWARD
from semgram.terms import Term

_HEAD_START = 1.0  # for each wrong entry or skip
_LEAST_POSTERIOR = 1e-6


@dataclass(slots=True)
class Lesson:
    tokens: Array
    lexemes: Array
    forced_categories: Array
    forced_lexemes: Array
    rest: int = 0  # epochs to sit out


class Lessons:
    """Finds the rows of the lexicon that the cuts of a pair's derivations stand for."""

    def __init__(self, tables: CompiledLexicon, factored: Factored) -> None:
        self.lookup, self.encoder = tables.lookup, Encoder(tables, is_learning=True)
        self.hapaxes = {word for word in factored.lexicon.skips if factored.word_counts[word] == 1}
        self.fingerprints = [factored.fingerprints.get(row[1:], 0) for row in self.lookup.rows]
        self._rows: dict[range, dict[int, int]] = {}

    def of(self, pairs: Sequence[Pair], selection: Selection) -> Iterator[Lesson]:
        """A pair with words of its own is taught again with those forgotten."""
        is_likely = (selection.posteriors > _LEAST_POSTERIOR) | selection.is_best
        usable = np.flatnonzero(is_likely & np.isin(selection.cuts["template"], self.fingerprints))
        cuts = selection.cuts
        parts = np.where(np.arange(MAX_ARGUMENTS) < cuts["count"][usable, None], cuts["parts"][usable], 0)
        table = np.column_stack(
            [*(cuts[field][usable] for field in ("unit", "key", "template", "part", "rights")), parts]
        )
        numbers, firsts = np.unique(selection.pair_numbers[usable], return_index=True)
        for number, rows in zip(numbers.tolist(), np.split(table, firsts[1:]), strict=False):
            own, rare = dict.fromkeys(map(tuple, rows.tolist())), self.hapaxes.intersection(pairs[number].words)
            yield from (self._lesson(pairs[number], own, forgotten) for forgotten in [(), *[rare] * bool(rare)])

    def _lesson(self, pair: Pair, cuts: Collection[tuple[int, ...]], forgotten: Collection[str]) -> Lesson:
        mentions = [(unit.start, unit.end, unit.family) for unit in pair.units if unit.is_copy]
        tokens = self.lookup.vocabulary.tokeniser.tokens(pair.sentence)
        sentence = self.encoder.encode(self.lookup.sentence(pair.sentence, tokens, forgotten, mentions))
        by_span = defaultdict[Span, list[tuple[int, Lexeme]]](list)
        for number, (start, end, longest) in enumerate(sentence.lexemes[["start", "end", "longest"]].tolist()):
            by_span[start, end] += [] if longest else [(number, sentence.origins[number])]
        # A phrase covers its main word and a neighbour.
        near = [[*by_span[at - 1, end], *by_span[at, end + 1]] for at, end, *_ in pair.units]
        categories, forced = Numbering[object]({0: GOAL}), []
        for at, node, fingerprint, part, rights, *parts in cuts:
            unit, key, category = pair.units[at], pair.anatomy.symbol(node) if node != NONE else None, categories[part]
            is_rule = unit.start == unit.end
            for position, argument in reversed(list(enumerate(parts))):
                if argument:
                    category = categories[
                        category, categories[argument], RIGHTWARD if position < rights or is_rule else LEFTWARD
                    ]
            own = by_span[0, 0] if is_rule else by_span[unit.start, unit.end] + near[at] * (not unit.family)
            for number, lexeme in own:
                row = self._row(lexeme.rows).get(fingerprint)
                if (
                    row is not None
                    and _lexemes_key(lexeme, unit, key)
                    and not lexeme.hidden >> row - lexeme.rows.start & 1
                ):
                    forced.append((number, row, category))
        table = [found if isinstance(found, tuple) else (0, 0, BASIC) for found in categories]
        return _with_head_start(sentence, np.array(sorted(forced), int).reshape(-1, 3), np.array(table, CATEGORY))

    def _row(self, rows: range) -> dict[int, int]:
        if rows not in self._rows:
            self._rows[rows] = {self.fingerprints[row]: row for row in rows}
        return self._rows[rows]


def _lexemes_key(lexeme: Lexeme, unit: Unit, key: Term | None) -> bool:
    if not isinstance(lexeme.filler, OpenClass):
        return lexeme.filler is key
    return filler_of(lexeme.filler, unit.token) is key if lexeme.source == WORD else lexeme.family == unit.family


def _with_head_start(sentence: Encoded, forced: Array, categories: Array) -> Lesson:
    """The right rows leave their lexemes for lexemes of their own, and all other choices get a head start."""
    (tokens, lexemes, _), (numbers, rows, forced_categories) = sentence, forced.T
    right = lexemes[numbers]
    right["first_row"], right["end_row"], right["hidden"] = rows, rows + 1, 0
    np.bitwise_or.at(lexemes["hidden"], numbers, 1 << (rows - lexemes["first_row"][numbers]))
    lexemes["score"] += _HEAD_START
    firsts = np.unique(numbers << 32 | rows, return_index=True)[1]
    free = np.insert(lexemes, numbers[firsts], right[firsts])
    right["category"] = forced_categories
    is_anchored = np.zeros(len(tokens), bool)
    for start, end in set(right[["start", "end"]].tolist()):
        is_anchored[start + PADDING : end + PADDING] = True
    tokens["skip"] += _HEAD_START * is_anchored
    return Lesson(tokens, free, categories, right)
