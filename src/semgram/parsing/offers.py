"""What could stand on each span of a sentence: entries, frames for names and open slots, guesses for new words."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from semgram.data.numbers import number_spans
from semgram.data.tokens import Token, is_punctuation, tokenise, words_of
from semgram.grammar.lexicon import NUMBER, OPENINGS, TEXT, WORD, Name, Opening
from semgram.grammar.spelling import STEM_LENGTH, SymbolIndex, WordIndex
from semgram.parsing.chart import OFFER
from semgram.parsing.features import PADDING, TOKEN
from semgram.parsing.forest import NONE
from semgram.parsing.kernel import IMPOSSIBLE, Array
from semgram.parsing.tables import Tables
from semgram.terms import Term

Words = tuple[str, ...]
Mention = tuple[int, int, str]  # a span and its family
Filler = Term | Opening | None

# Where an offer comes from.
ENTRY, INFERRED, NAME, SPELLING, INFLECTION, VAGUE = "entry", "inferred", "name", "spelling", "inflection", "vague"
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
        self._openings: dict[str, dict[str, Opening]] = {kind: {} for kind in OPENINGS}
        for opening in self.lexicon.openings:
            self._openings[opening.accepts][opening.family] = opening
        self._language = next((opening.style.language for opening in self._openings[NUMBER].values()), None)
        self._numbers = self._copies(self._openings[NUMBER].values())
        self._anywhere = self._copies(self._openings[TEXT].values(), is_spread=True)
        self._rules = self._bundle([self._offer(tables.rule_rows, "rule")], [None])
        self._edge = self._token("<edge>", "<edge>", "", 0.0) * PADDING
        self._rare, self._vague = (self.lexicon.features.get(("guess", part), {}) for part in "12")
        self._guessed = lru_cache(maxsize=1 << 12)(self._guesses)

    def tokens(self, text: str) -> list[Token]:
        tokens = tokenise(text, self.lexicon.tokenisation)
        return [token for token in tokens if token.word in self._marks or not is_punctuation(token.word)]

    def knows(self, word: str) -> bool:
        return word in self.lexicon.skips or (word,) in self._phrases or (word,) in self._names

    def is_number(self, word: str) -> bool:
        return self._language is not None and bool(number_spans((word,), self._language, self.lexicon.skips))

    def encode(
        self, text: str, tokens: Sequence[Token], forgotten: Collection[str] = (), given: Iterable[Mention] = ()
    ) -> Sentence:
        """The chart's input. Learning has rare words `forgotten`, to see how guesses fare, and open text `given`."""
        words = tuple([token.word for token in tokens])
        placed = [(0, 0, self._anywhere), (0, 0, self._rules), *self._phrase_offers(words, forgotten)]
        if self._language is not None:
            placed += [(*span[:2], self._numbers) for span in number_spans(words, self._language, self.lexicon.skips)]
        for start, end, family in given:
            is_listed = any(name.family == family for name in self._listed(words[start:end], forgotten))
            if family in self._openings[TEXT] and not is_listed:
                placed.append((start, end, self._copies([self._openings[TEXT][family]])))
        placed.sort(key=itemgetter(0, 1))
        offers = np.frombuffer(bytearray().join([bundle.offers for _, _, bundle in placed]), OFFER)
        counts = [len(bundle.fillers) for _, _, bundle in placed]
        offers["start"], offers["end"] = np.array([span[:2] for span in placed]).repeat(counts, axis=0).T
        rows = [self._word_token(word, word in forgotten) for word in words]
        encoded = np.frombuffer(bytearray().join([self._edge, *rows, self._edge]), TOKEN)
        for position in range(1, len(tokens)) if self._openings[TEXT] else ():
            if mark := text[tokens[position - 1].end : tokens[position].start].strip():
                encoded["mark"][position + PADDING] = self._atom(mark[0])
        return Sentence(encoded, offers, [filler for _, _, bundle in placed for filler in bundle.fillers])

    def _phrase_offers(self, words: Words, forgotten: Collection[str]) -> Iterator[tuple[int, int, Bundle]]:
        for start, word in enumerate(words):
            is_new = word in forgotten or not self.knows(word)
            if is_new:
                yield start, start + 1, self._guessed(word, True)
            elif word in self._rare:
                yield start, start + 1, self._guessed(word, False)
            for end in range(start + 1 + is_new, min(start + self._longest.get(word, 0), len(words)) + 1):
                phrase = words[start:end]
                if forgotten and phrase in self._names and not self._listed(phrase, forgotten):
                    continue
                if bundle := self._bundles.get(phrase) or self._known(phrase):
                    yield start, end, bundle

    def _listed(self, words: Words, forgotten: Collection[str]) -> list[Name]:
        """The names with these words. Forgetting a word forgets it as a value of an open family."""
        is_whole = not any(word in forgotten for word in words)
        return [name for name in self._names.get(words, ()) if is_whole or name.family not in self._openings[TEXT]]

    def _copies(self, openings: Collection[Opening], is_spread: bool = False) -> Bundle:
        offers = []
        for opening in openings:
            rows, word = self.tables.family_rows.get(opening.family, range(0)), f"<{opening.family}>"
            offer = self._offer(rows, opening.accepts, word, opening.family, opening.weight)
            offers.append((*offer[:-3], opening.style.longest * is_spread, False, opening.accepts == TEXT))
        return self._bundle(offers, list(openings))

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
        settings, names, is_number = (
            self.lexicon.settings,
            self._listed((word,), [word] * is_forgotten),
            self.is_number(word),
        )
        stem = (
            f"<{names[0].family}>" if names else "<number>" if is_number or word[-1].isdigit() else word[:STEM_LENGTH]
        )
        if is_forgotten or word not in self.lexicon.skips:
            is_known = bool(names) or is_number or (not is_forgotten and self.knows(word))
            skip = settings.get("skip-known" if is_known else "skip-unknown", IMPOSSIBLE)
            return self._token(stem if is_number else UNKNOWN, stem, NAME if is_known else UNKNOWN, skip, word[-2:])
        skip = self.lexicon.skips[word]
        kind = f"{NAME * bool(names)}{int(skip)}"
        self._tokens[word] = self._token(stem if is_number else word, stem, kind, skip, word[-2:])
        return self._tokens[word]

    def _token(self, word: str, stem: str, kind: str, skip: float, ending: str = "") -> bytes:
        return np.array([(*map(self._atom, (word, stem, ending, kind)), 0, skip)], TOKEN).tobytes()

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
        self._add_names(self._names.get(words, ()), offers, fillers)
        self._bundles[words] = self._bundle(offers, fillers)
        return self._bundles[words]

    def _add_names(self, names: Iterable[Name], offers: list[tuple[object, ...]], fillers: list[Filler]) -> None:
        for name in names:
            rows = self.tables.family_rows.get(name.family, range(0))
            offers.append(self._offer(rows, NAME, f"<{name.family}>", name.family, name.weight))
            fillers.append(name.filler)

    def _guesses(self, word: str, is_new: bool) -> Bundle:
        """A word may spell a symbol, be another form of a known word, or mean what rare words often do.

        A new word may also be a new constant.
        """
        guesses = dict.fromkeys(self._symbol_index.spelled_by(word), (SPELLING, _GUESS))
        for other in self.word_index.inflections(word) if self.lexicon.families else ():
            guesses = dict.fromkeys(self._keys(other), (INFLECTION, _GUESS)) | guesses
        guesses = {key: (VAGUE, self._vague[key.label]) for key in self._vague_keys} | guesses
        shown, doubt = (UNKNOWN, 0.0) if is_new else (word, self._rare[word])
        own = () if is_new else self._keys(word)
        guesses = {key: guess for key, guess in guesses.items() if key not in own}
        offers = [
            self._offer(self._frames(key), source, shown, key, score + doubt, word)
            for key, (source, score) in guesses.items()
        ]
        fillers: list[Filler] = [*guesses]
        if is_new:
            for opening in self._openings[WORD].values():
                if word.endswith(opening.style.ending) and len(word) > len(opening.style.ending):
                    rows = self.tables.family_rows.get(opening.family, range(0))
                    offers.append(self._offer(rows, WORD, UNKNOWN, opening.family, opening.weight, word))
                    fillers.append(opening)
            self._add_names(self._listed((word,), [word]), offers, fillers)
        return self._bundle(offers, fillers)

    def _keys(self, word: str) -> list[Term]:
        lexemes = (lexeme for phrase in self._phrases.get((word,), ()) for lexeme in self.tables.lexemes[phrase])
        return [lexeme.key for lexeme in lexemes if lexeme.key]

    @cached_property
    def _vague_keys(self) -> list[Term]:
        return [symbol for symbol in self.lexicon.families if symbol.label in self._vague]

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
        stem = "" if source in (NAME, TEXT, NUMBER) else (spelling or word)[:STEM_LENGTH]
        atoms = map(self._atom, (word, stem, f"<{source}>", *filler_names))
        return (
            0,
            0,
            rows.start,
            rows.stop,
            hidden,
            score,
            NONE,
            *atoms,
            self.tables.members.get(filler_names[0], 0),
            0,
            0,
            source == INFERRED,
            False,
        )

    def _bundle(self, offers: Sequence[tuple[object, ...]], fillers: Sequence[Filler]) -> Bundle:
        return Bundle(np.array(offers, OFFER).tobytes(), tuple(fillers))
