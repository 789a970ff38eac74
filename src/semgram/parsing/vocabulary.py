"""The words that a lexicon knows, and how features see the words of a sentence."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache

import numpy as np

from semgram.data.numbers import NumberSpan, number_spans
from semgram.data.tokens import Token, is_unspaced
from semgram.grammar.evidence import EDGE
from semgram.grammar.lexicon import NUMBER, OPENINGS, TEXT, WORD, Name, Opening
from semgram.grammar.spelling import STEM_LENGTH, SymbolIndex, WordIndex
from semgram.parsing.features import PADDING, TOKEN
from semgram.parsing.kernel import IMPOSSIBLE, Array
from semgram.parsing.tables import Tables
from semgram.terms import Term

Words = tuple[str, ...]

UNKNOWN = "<unknown>"
# Short words are often one letter apart by chance. That does most harm where any new word may be a meaning.
_SHORTEST_SLIP, _SHORTEST_OPEN_SLIP = 4, 6


class Vocabulary:
    def __init__(self, tables: Tables, is_learning: bool = False) -> None:
        self.tables, self.lexicon = tables, tables.lexicon
        # Only learning numbers new atoms; in parsing they have no weights.
        self.atom: Callable[[str], int] = tables.atoms.__getitem__ if is_learning else lambda a: tables.atoms.get(a, 0)
        self.tokeniser = self.lexicon.tokeniser()
        self.phrases: dict[Words, list[str]] = defaultdict(list)
        self.names: dict[Words, list[Name]] = defaultdict(list)
        self.longest: dict[str, int] = defaultdict(int)  # of the phrases that start with a word
        self.words = dict.fromkeys(self.lexicon.skips)  # with those that only phrases hold
        for phrase in tables.lexemes:
            self.phrases[self._register(phrase)].append(phrase)
        for name in self.lexicon.names:
            self.names[self._register(name.phrase)].append(name)
        self.openings: dict[str, dict[str, Opening]] = {kind: {} for kind in OPENINGS}
        for opening in self.lexicon.openings:
            self.openings[opening.accepts][opening.family] = opening
        self._language = next((opening.style.language for opening in self.openings[NUMBER].values()), None)
        self._edge = self._token(EDGE, EDGE, "", 0.0) * PADDING
        self._word_token = lru_cache(maxsize=1 << 14)(self._describe)
        self._intended = lru_cache(maxsize=1 << 12)(self._correct)

    def corrected(self, tokens: list[Token]) -> list[Token]:
        """The tokens with each misspelt word replaced by the one known word that it is a slip for."""
        return [
            token if token.word in self.words else token._replace(word=self._intended(token.word)) for token in tokens
        ]

    def knows(self, word: str) -> bool:
        """Whether the word can stand alone, if only to be skipped."""
        return word in self.lexicon.skips or (word,) in self.phrases or (word,) in self.names

    def numbers(self, words: Words) -> list[NumberSpan]:
        return [] if self._language is None else number_spans(words, self._language, self.lexicon.skips)

    def keys(self, word: str) -> list[Term]:
        """The symbols that the word's entries are about."""
        lexemes = (lexeme for phrase in self.phrases.get((word,), ()) for lexeme in self.tables.lexemes[phrase])
        return [lexeme.key for lexeme in lexemes if lexeme.key]

    def listed(self, words: Words, forgotten: Collection[str]) -> list[Name]:
        """The names with these words. Forgetting a word forgets it as a value of an open family."""
        is_whole = not any(word in forgotten for word in words)
        return [name for name in self.names.get(words, ()) if is_whole or name.family not in self.openings[TEXT]]

    def in_longer_names(self, words: Words) -> dict[int, str]:
        """The positions in each listed name that holds a shorter one with another meaning, and that name."""
        spans = {
            (start, end): {name.filler for name in self.names[words[start:end]]}
            for start, word in enumerate(words)
            for end in range(start + 1, min(start + self.longest.get(word, 0), len(words)) + 1)
            if words[start:end] in self.names
        }
        listed = {
            span: own for span, own in spans.items() if span[1] - span[0] > 1 and self._is_listed(words[slice(*span)])
        }
        return {
            position: " ".join(words[start:end])
            for (start, end), meanings in listed.items()
            for (first, last), inner in spans.items()
            if start <= first and last <= end and meanings.isdisjoint(inner)
            for position in (*range(start, first), *range(last, end))
        }

    def encode(self, text: str, tokens: Sequence[Token], forgotten: Collection[str]) -> Array:
        rows = [self._word_token(token.word, token.word in forgotten) for token in tokens]
        encoded = np.frombuffer(bytearray().join([self._edge, *rows, self._edge]), TOKEN)
        for position in range(1, len(tokens)) if self.openings[TEXT] else ():
            before, token = tokens[position - 1], tokens[position]
            gap = text[before.end : token.start]
            if mark := gap.strip():
                encoded["mark"][position + PADDING] = self.atom(mark[0])
            if before.word[-1].isdecimal() and before.word[0] in "-.0123456789" and gap == mark:
                encoded["continues_number"][position + PADDING] = not is_unspaced(token.word)
        return encoded

    @cached_property
    def word_index(self) -> WordIndex:
        return WordIndex(self.words)

    @cached_property
    def symbol_index(self) -> SymbolIndex:
        return SymbolIndex(self.lexicon.families)

    def _is_listed(self, words: Words) -> bool:
        """Whether the words are a name, and not only text that an open family has copied before."""
        return any(
            name.family not in self.openings[TEXT]
            or not name.weight
            or self.tokeniser.words(name.filler.label) != words
            for name in self.names[words]
        )

    def _register(self, phrase: str) -> Words:
        if words := self.tokeniser.words(phrase):
            self.longest[words[0]] = max(self.longest[words[0]], len(words))
            self.words |= dict.fromkeys(words)
        return words

    def _correct(self, word: str) -> str:
        if len(word) < _SHORTEST_SLIP - 1 or self.numbers((word,)) or 1 in self.symbol_index.spelled_by(word).values():
            return word
        slips = [slip for slip in self.word_index.slips(word) if self._may_be_meant(word, slip)]
        meant = [slip for slip in slips if self.keys(slip) or (slip,) in self.names] or slips
        senses = {(*self.keys(slip), *(name.filler for name in self.names.get((slip,), ()))) for slip in meant}
        return meant[0] if len(senses) == 1 else word

    def _may_be_meant(self, word: str, slip: str) -> bool:
        is_value = any(name.family in self.openings[TEXT] for name in self.names.get((slip,), ()))
        is_constant = self.openings[WORD] and any(key.label.casefold() == slip for key in self.keys(slip))
        is_delicate = is_value or is_constant or (word[0] != slip[0] and sorted(word) != sorted(slip))
        return not self.numbers((slip,)) and len(slip) >= (_SHORTEST_OPEN_SLIP if is_delicate else _SHORTEST_SLIP)

    def _describe(self, word: str, is_forgotten: bool) -> bytes:
        names, is_number = self.listed((word,), [word] * is_forgotten), bool(self.numbers((word,)))
        stem = (
            f"<{names[0].family}>" if names else "<number>" if is_number or word[-1].isdigit() else word[:STEM_LENGTH]
        )
        if is_forgotten or word not in self.lexicon.skips:
            is_known = bool(names) or is_number or (not is_forgotten and self.knows(word))
            skip = self.lexicon.settings.get("skip-known" if is_known else "skip-unknown", IMPOSSIBLE)
            return self._token(stem if is_number else UNKNOWN, stem, "name" if is_known else UNKNOWN, skip, word[-2:])
        skip = self.lexicon.skips[word]
        return self._token(stem if is_number else word, stem, f"{'name' * bool(names)}{int(skip)}", skip, word[-2:])

    def _token(self, word: str, stem: str, kind: str, skip: float, ending: str = "") -> bytes:
        return np.array([(*map(self.atom, (word, stem, ending, kind)), 0, False, skip)], TOKEN).tobytes()
