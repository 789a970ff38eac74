"""What could stand on each span of a sentence: entries, frames for names and open slots, guesses for new words."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from semgram.data.tokens import Token, is_punctuation, tokenise, words_of
from semgram.grammar.lexicon import WORD, Name, Opening
from semgram.grammar.spelling import STEM_LENGTH, SymbolIndex, WordIndex
from semgram.parsing.chart import OFFER
from semgram.parsing.features import PADDING, TOKEN
from semgram.parsing.forest import NONE
from semgram.parsing.kernel import IMPOSSIBLE, Array
from semgram.parsing.tables import Tables
from semgram.terms import Term

Words = tuple[str, ...]
Filler = Term | Opening | None

# Where an offer comes from.
ENTRY, INFERRED, NAME, SPELLING, INFLECTION = "entry", "inferred", "name", "spelling", "inflection"
UNKNOWN = "<unknown>"
_GUESS = 0.4 * math.log(0.5)


class Bundle(NamedTuple):
    """The offers of a phrase, still without a span, and their fillers."""

    offers: bytes
    fillers: tuple[Filler, ...]


class Sentence(NamedTuple):
    """A sentence as the chart takes it."""

    tokens: Array
    offers: Array
    fillers: list[Filler]  # by offer


class Vocabulary:
    def __init__(self, tables: Tables, is_learning: bool = False) -> None:
        self.tables, self.lexicon = tables, tables.lexicon
        # Only learning numbers new atoms; in parsing they have no weights.
        self._atom: Callable[[str], int] = tables.atoms.__getitem__ if is_learning else lambda a: tables.atoms.get(a, 0)
        alone = [words[0] for phrase in tables.lexemes if len(words := words_of(phrase)) == 1]
        self._marks = {word for word in (*alone, *self.lexicon.skips) if is_punctuation(word)}
        self._phrases: dict[Words, list[str]] = defaultdict(list)
        self._names: dict[Words, list[Name]] = defaultdict(list)
        self._longest: dict[str, int] = defaultdict(int)  # of the phrases that start with a word
        for phrase in tables.lexemes:
            self._phrases[self._register(phrase)].append(phrase)
        for name in self.lexicon.names:
            self._names[self._register(name.phrase)].append(name)
        self._bundles: dict[Words, Bundle] = {}
        self._tokens: dict[str, bytes] = {}
        self._rules = self._bundle([self._offer(tables.rule_rows, "rule")], [None])
        self._edge = self._token("<edge>", "<edge>", "", 0.0) * PADDING

    def tokens(self, text: str) -> list[Token]:
        tokens = tokenise(text, self.lexicon.tokenisation)
        return [token for token in tokens if token.word in self._marks or not is_punctuation(token.word)]

    def knows(self, word: str) -> bool:
        return word in self.lexicon.skips or (word,) in self._phrases or (word,) in self._names

    def encode(self, words: Words, forgotten: Collection[str] = ()) -> Sentence:
        """The chart's input. Learning treats rare words as `forgotten`, to see how guesses fare."""
        spans, bundles = [(0, 0)], [self._rules]
        for start, word in enumerate(words):
            for end in range(start + 1, min(start + max(self._longest.get(word, 1), 1), len(words)) + 1):
                phrase = words[start:end]
                if end == start + 1 and (word in forgotten or not self.knows(word)):
                    bundle: Bundle | None = self._guesses(word)
                else:
                    bundle = self._bundles.get(phrase) or self._known(phrase)
                if bundle:
                    spans.append((start, end))
                    bundles.append(bundle)
        offers = np.frombuffer(bytearray().join([bundle.offers for bundle in bundles]), OFFER)
        repeated = np.array(spans).repeat([len(bundle.fillers) for bundle in bundles], axis=0)
        offers["start"], offers["end"] = repeated[:, 0], repeated[:, 1]
        rows = [self._word_token(word, word in forgotten) for word in words]
        tokens = np.frombuffer(bytearray().join([self._edge, *rows, self._edge]), TOKEN)
        return Sentence(tokens, offers, [filler for bundle in bundles for filler in bundle.fillers])

    @cached_property
    def word_index(self) -> WordIndex:
        return WordIndex(dict.fromkeys([*self.lexicon.skips, *(word for words in self._phrases for word in words)]))

    @cached_property
    def _symbol_index(self) -> SymbolIndex:
        return SymbolIndex(self.lexicon.families)

    def _register(self, phrase: str) -> Words:
        words = tuple(token.word for token in self.tokens(phrase))
        if words:
            self._longest[words[0]] = max(self._longest[words[0]], len(words))
        return words

    def _word_token(self, word: str, is_forgotten: bool) -> bytes:
        if word in self._tokens and not is_forgotten:
            return self._tokens[word]
        settings, names = self.lexicon.settings, self._names.get((word,))
        stem = f"<{names[0].family}>" if names else word[:STEM_LENGTH]
        if is_forgotten or word not in self.lexicon.skips:
            is_known = bool(names) or (not is_forgotten and self.knows(word))
            skip = settings.get("skip-known" if is_known else "skip-unknown", IMPOSSIBLE)
            return self._token(UNKNOWN, stem, NAME if is_known else UNKNOWN, skip, word[-2:])
        skip = self.lexicon.skips[word]
        self._tokens[word] = self._token(word, stem, f"{NAME * bool(names)}{int(skip)}", skip, word[-2:])
        return self._tokens[word]

    def _token(self, word: str, stem: str, kind: str, skip: float, ending: str = "") -> bytes:
        return np.array([(*map(self._atom, (word, stem, ending, kind)), skip)], TOKEN).tobytes()

    def _known(self, words: Words) -> Bundle | None:
        if words not in self._phrases and words not in self._names:
            return None
        text, offers, fillers = " ".join(words), list[tuple[object, ...]](), list[Filler]()
        for lexeme in [lexeme for phrase in self._phrases.get(words, ()) for lexeme in self.tables.lexemes[phrase]]:
            offers.append(self._offer(lexeme.rows, ENTRY, text, lexeme.key))
            fillers.append(lexeme.key)
            if lexeme.key is not None:
                offers.append(self._offer(self._frames(lexeme.key), INFERRED, text, lexeme.key, hidden=lexeme.hidden))
                fillers.append(lexeme.key)
        self._add_names(words, offers, fillers)
        self._bundles[words] = self._bundle(offers, fillers)
        return self._bundles[words]

    def _add_names(self, words: Words, offers: list[tuple[object, ...]], fillers: list[Filler]) -> None:
        for name in self._names.get(words, ()):
            rows = self.tables.family_rows.get(name.family, range(0))
            offers.append(self._offer(rows, NAME, f"<{name.family}>", name.family, name.weight))
            fillers.append(name.filler)

    def _guesses(self, word: str) -> Bundle:
        """An unknown word may spell a symbol, be another form of a known word, or be a new constant itself."""
        guesses = dict.fromkeys(self._symbol_index.spelled_by(word), SPELLING)
        for other in self.word_index.inflections(word) if self.lexicon.families else ():
            for phrase in self._phrases.get((other,), ()):
                guesses = {lexeme.key: INFLECTION for lexeme in self.tables.lexemes[phrase] if lexeme.key} | guesses
        offers = [self._offer(self._frames(key), source, UNKNOWN, key, _GUESS, word) for key, source in guesses.items()]
        fillers: list[Filler] = [*guesses]
        for opening in self.lexicon.openings:
            if opening.accepts == WORD:
                rows = self.tables.family_rows.get(opening.family, range(0))
                offers.append(self._offer(rows, WORD, UNKNOWN, opening.family, opening.weight, word))
                fillers.append(opening)
        self._add_names((word,), offers, fillers)
        return self._bundle(offers, fillers)

    def _frames(self, symbol: Term) -> range:
        return self.tables.family_rows.get(self.lexicon.families[symbol], range(0))

    def _offer(
        self,
        rows: range,
        source: str,
        word: str = "",
        filler: Term | str | None = None,
        score: float = 0.0,
        spelling: str = "",
        hidden: int = 0,
    ) -> tuple[object, ...]:
        """An `OFFER`. Features see a name or an open slot as its family, which is given in place of the filler."""
        if isinstance(filler, Term):
            filler_names = filler.label, self.tables.class_of(filler)
        else:
            filler_names = (f"<{filler}>",) * 2 if filler else ("", "")
        stem = "" if source == NAME else (spelling or word)[:STEM_LENGTH]
        atoms = map(self._atom, (word, stem, f"<{source}>", *filler_names))
        return 0, 0, rows.start, rows.stop, hidden, score, NONE, *atoms, source == INFERRED, False, False

    def _bundle(self, offers: Sequence[tuple[object, ...]], fillers: Sequence[Filler]) -> Bundle:
        return Bundle(np.array(offers, OFFER).tobytes(), tuple(fillers))
