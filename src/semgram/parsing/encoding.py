"""A sentence as the arrays that the compiled chart reads, with its words and symbols as the atoms of features."""

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from semgram.data.spelling import STEM_LENGTH
from semgram.grammar.fitted import EDGE
from semgram.grammar.lexicon import NUMBER, TEXT, OpenClass
from semgram.kernels.compilation import IMPOSSIBLE, Array
from semgram.kernels.forest import NONE
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.features import PADDING, TOKEN
from semgram.parsing.lookup import INFERRED, NAME, Group, Lexeme, Sentence
from semgram.parsing.records import LEXEME
from semgram.parsing.vocabulary import UNKNOWN
from semgram.terms import Term


class Encoded(NamedTuple):
    tokens: Array
    lexemes: Array  # in the order of their spans
    origins: list[Lexeme]  # what each of those stands for


class Encoder:
    def __init__(self, compiled: CompiledLexicon, is_learning: bool = False) -> None:
        self.compiled, self.vocabulary, atoms = compiled, compiled.lookup.vocabulary, compiled.atoms
        # Only learning numbers new atoms; in parsing they have no weights.
        self._atom: Callable[[str], int] = atoms.__getitem__ if is_learning else lambda atom: atoms.get(atom, 0)
        for family in () if is_learning else self.vocabulary.open_classes[TEXT]:
            atoms.setdefault(f"<{family}>", len(atoms))  # by this the chart knows a listed value from a copy
        self._edge = self._token(EDGE, EDGE, "", 0.0) * PADDING
        self._word, self._group = lru_cache(1 << 14)(self._encode_word), lru_cache(1 << 15)(self._encode_group)
        self._group(compiled.lookup.numbers)

    def encode(self, sentence: Sentence) -> Encoded:
        groups = [(start, end, group.lexemes, self._group(group)) for start, end, group in sentence.groups]
        groups.sort(key=itemgetter(0, 1))
        lexemes = np.frombuffer(bytearray().join([encoded for *_, encoded in groups]), LEXEME)
        lexemes["start"] = [start for start, _, own, _ in groups for _ in own]
        lexemes["end"] = [end for _, end, own, _ in groups for _ in own]
        origins = [lexeme for _, _, own, _ in groups for lexeme in own]
        if sentence.banned:
            kept = [at for at, lexeme in enumerate(origins) if lexeme.source not in sentence.banned]
            lexemes, origins = lexemes[kept], [origins[at] for at in kept]
        return Encoded(self._tokens(sentence), lexemes, origins)

    def _tokens(self, sentence: Sentence) -> Array:
        text, tokens = sentence.text, sentence.tokens
        rows = [self._word(token.word, token.word in sentence.forgotten) for token in tokens]
        encoded = np.frombuffer(bytearray().join([self._edge, *rows, self._edge]), TOKEN)
        for position in range(1, len(tokens)) if self.vocabulary.open_classes[TEXT] else ():
            before, token = tokens[position - 1], tokens[position]
            if mark := text[before.end : token.start].strip():
                encoded["mark"][position + PADDING] = self._atom(mark[0])
            if self.vocabulary.continues_number(text, before, token):
                encoded["continues_number"][position + PADDING] = True
        for position, weight in sentence.skip_weights.items():
            encoded["skip"][position + PADDING] = max(encoded["skip"][position + PADDING] + weight, IMPOSSIBLE)
        return encoded

    def _encode_word(self, word: str, is_forgotten: bool) -> bytes:
        """Features see a name as its family, and a number as any number."""
        vocabulary, skip = self.vocabulary, self.vocabulary.skip_weight(word, is_forgotten)
        names, is_number = vocabulary.listed((word,), [word] * is_forgotten), bool(vocabulary.numbers((word,)))
        stem = (
            f"<{names[0].family}>" if names else "<number>" if is_number or word[-1].isdigit() else word[:STEM_LENGTH]
        )
        if is_forgotten or word not in vocabulary.lexicon.skips:
            seen_as, kind = UNKNOWN, "name" if vocabulary.has_meaning(word, is_forgotten) else UNKNOWN
        else:
            seen_as, kind = word, f"{'name' * bool(names)}{int(skip or 0)}"
        return self._token(stem if is_number else seen_as, stem, kind, IMPOSSIBLE if skip is None else skip, word[-2:])

    def _token(self, word: str, stem: str, kind: str, skip: float, ending: str = "") -> bytes:
        return np.array([(*map(self._atom, (word, stem, ending, kind)), 0, False, skip)], TOKEN).tobytes()

    def _encode_group(self, group: Group) -> bytes:
        """The lexemes' records, which still lack a span."""
        records, stem = [], (group.spelling or group.word)[:STEM_LENGTH]
        for source, rows, filler, family, score, hidden in group.lexemes:
            label = kind = f"<{family}>" if family else ""
            if isinstance(filler, Term) and not family:
                label, kind = filler.label, self.compiled.class_of(filler)
            words = (label, "") if source in (NAME, TEXT, NUMBER) else (group.word, stem)
            atoms = map(self._atom, (*words, f"<{source}>", label, kind))
            longest = filler.style.longest if group.is_anywhere and isinstance(filler, OpenClass) else 0
            flags = self.compiled.members.get(label, 0), longest, source == INFERRED, source == TEXT
            records.append((0, 0, 0, rows.start, rows.stop, hidden, score, NONE, *atoms, *flags))
        return np.array(records, LEXEME).tobytes()
