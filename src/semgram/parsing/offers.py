"""What could stand on each span of a sentence: entries, frames for names and open slots, guesses for new words."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from semgram.data.tokens import Token
from semgram.grammar.lexicon import MAX_FRAMES, NUMBER, TEXT, WORD, Name, Opening
from semgram.grammar.openings import fits_pattern, has_pattern, with_marks
from semgram.grammar.spelling import STEM_LENGTH
from semgram.parsing.forest import NONE
from semgram.parsing.kernel import Array
from semgram.parsing.layout import OFFER
from semgram.parsing.vocabulary import UNKNOWN, Vocabulary, Words
from semgram.terms import Term

Mention = tuple[int, int, str]  # a span and its family

# Where an offer comes from, if not from an open family.
START, RULE, ENTRY, INFERRED, NAME = "start", "rule", "entry", "inferred", "name"
SPELLING, INFLECTION, VAGUE = "spelling", "inflection", "vague"
GUESSES = (SPELLING, INFLECTION, VAGUE, WORD)
_GUESS = 0.4 * math.log(0.5)


class Offer(NamedTuple):
    """Some rows of the tables, and what fills their gap. Features see a name or a copy as its family."""

    source: str
    rows: range
    filler: Term | Opening | None = None
    family: str = ""
    score: float = 0.0
    hidden: int = 0


class Bundle(NamedTuple):
    """The offers of a phrase, and the same as `OFFER`s that still lack a span."""

    offers: Sequence[Offer]
    encoded: bytes


class Sentence(NamedTuple):
    """A sentence as the chart takes it."""

    tokens: Array
    offers: Array
    origins: list[Offer]


class Offers:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.tables, self.lexicon = vocabulary, vocabulary.tables, vocabulary.lexicon
        self._numbers = self._copies(vocabulary.openings[NUMBER].values())
        texts = vocabulary.openings[TEXT].values()
        self._anywhere = self._copies([each for each in texts if not has_pattern(each.style)], is_spread=True)
        self._patterned = [each for each in texts if has_pattern(each.style)]
        self._rules = self._bundle(
            [*_in_offers(START, self.tables.start_rows), *_in_offers(RULE, self.tables.rule_rows)]
        )
        self._rare, vague = (self.lexicon.features.get((name, "1"), {}) for name in ("rare", "vague"))
        self._vague = {key: (VAGUE, vague[key.label]) for key in self.lexicon.families if key.label in vague}
        self._known = lru_cache(maxsize=1 << 14)(self._look_up)
        self._guessed = lru_cache(maxsize=1 << 12)(self._guess)

    def encode(
        self, text: str, tokens: Sequence[Token], forgotten: Collection[str] = (), given: Iterable[Mention] = ()
    ) -> Sentence:
        """The chart's input. Learning has rare words `forgotten`, to see how guesses fare, and open text `given`."""
        words, vocabulary = tuple([token.word for token in tokens]), self.vocabulary
        placed = [(0, 0, self._anywhere), (0, 0, self._rules), *self._phrases(words, forgotten)]
        placed += [(start, end, self._numbers) for start, end, _ in vocabulary.numbers(words)]
        for start, end, family in dict.fromkeys([*given, *self._matches(text, tokens)]):
            is_listed = any(name.family == family for name in vocabulary.listed(words[start:end], forgotten))
            if family in vocabulary.openings[TEXT] and not is_listed:
                placed.append((start, end, self._copies([vocabulary.openings[TEXT][family]])))
        placed.sort(key=itemgetter(0, 1))
        offers = np.frombuffer(bytearray().join([bundle.encoded for _, _, bundle in placed]), OFFER)
        offers["start"] = [start for start, _, bundle in placed for _ in bundle.offers]
        offers["end"] = [end for _, end, bundle in placed for _ in bundle.offers]
        origins = [offer for _, _, bundle in placed for offer in bundle.offers]
        return Sentence(vocabulary.encode(text, tokens, forgotten), offers, origins)

    def _matches(self, text: str, tokens: Sequence[Token]) -> Iterator[Mention]:
        """The spans that fit the patterns of the open families that have one."""
        for opening in self._patterned:
            for first, token in enumerate(tokens):
                for last in range(first, min(first + opening.style.longest, len(tokens))):
                    start, end = with_marks(opening.style, text, token.start, tokens[last].end)
                    if fits_pattern(opening.style, text[start:end]):
                        yield first, last + 1, opening.family

    def _phrases(self, words: Words, forgotten: Collection[str]) -> Iterator[tuple[int, int, Bundle]]:
        vocabulary = self.vocabulary
        for start, word in enumerate(words):
            is_new = word in forgotten or not vocabulary.knows(word)
            if is_new or word in self._rare:
                yield start, start + 1, self._guessed(word, is_new)
            for end in range(start + 1 + is_new, min(start + vocabulary.longest.get(word, 0), len(words)) + 1):
                phrase = words[start:end]
                if phrase in vocabulary.phrases or (
                    phrase in vocabulary.names and vocabulary.listed(phrase, forgotten)
                ):
                    yield start, end, self._known(phrase)

    def _look_up(self, words: Words) -> Bundle:
        offers = []
        for phrase in self.vocabulary.phrases.get(words, ()):
            for key, rows, hidden in self.tables.lexemes[phrase]:
                offers += _in_offers(ENTRY, rows, key)
                if key is not None:
                    offers.append(Offer(INFERRED, self._frames(self.lexicon.families[key]), key, hidden=hidden))
        return self._bundle([*offers, *map(self._named, self.vocabulary.names.get(words, ()))], " ".join(words))

    def _guess(self, word: str, is_new: bool) -> Bundle:
        """A word may spell a symbol, be another form of a known word, or mean what rare words often do.

        A new word may also be a new constant.
        """
        vocabulary, guesses = self.vocabulary, dict(self._vague)
        for other in vocabulary.word_index.inflections(word) if self.lexicon.families else ():
            guesses |= dict.fromkeys(vocabulary.keys(other), (INFLECTION, _GUESS))
        guesses |= dict.fromkeys(vocabulary.symbol_index.spelled_by(word), (SPELLING, _GUESS))
        doubt, own = (0.0, {}) if is_new else (self._rare[word], self.lexicon.features.get(("inferred", word), {}))
        offers = [
            Offer(source, self._frames(self.lexicon.families[key]), key, score=score + doubt)
            for key, (source, score) in guesses.items()
            if key.label not in own  # these it has as entries, unless the user has deleted them
        ]
        if is_new:
            for opening in vocabulary.openings[WORD].values():
                offers += [self._open(opening)] * word[1:].endswith(opening.style.ending)
            offers += map(self._named, vocabulary.listed((word,), [word]))
        return self._bundle(offers, UNKNOWN if is_new else word, word)

    def _copies(self, openings: Collection[Opening], is_spread: bool = False) -> Bundle:
        return self._bundle(list(map(self._open, openings)), is_spread=is_spread)

    def _open(self, opening: Opening) -> Offer:
        return Offer(opening.accepts, self._frames(opening.family), opening, opening.family, opening.weight)

    def _named(self, name: Name) -> Offer:
        return Offer(NAME, self._frames(name.family), name.filler, name.family, name.weight)

    def _frames(self, family: str) -> range:
        return self.tables.family_rows.get(family, range(0))

    def _bundle(self, offers: Sequence[Offer], word: str = "", spelling: str = "", is_spread: bool = False) -> Bundle:
        records = []
        for source, rows, filler, family, score, hidden in offers:
            label = kind = f"<{family}>" if family else ""
            if isinstance(filler, Term) and not family:
                label, kind = filler.label, self.tables.class_of(filler)
            words = (label, "") if source in (NAME, TEXT, NUMBER) else (word, (spelling or word)[:STEM_LENGTH])
            atoms = map(self.vocabulary.atom, (*words, f"<{source}>", label, kind))
            longest = filler.style.longest if is_spread and isinstance(filler, Opening) else 0
            flags = self.tables.members.get(label, 0), longest, source == INFERRED, source == TEXT
            records.append((0, 0, 0, rows.start, rows.stop, hidden, score, NONE, *atoms, *flags))
        return Bundle(offers, np.array(records, OFFER).tobytes())


def _in_offers(source: str, rows: range, filler: Term | None = None) -> list[Offer]:
    """An offer has no more rows than it has bits to hide them with."""
    return [Offer(source, rows[at : at + MAX_FRAMES], filler) for at in range(0, len(rows), MAX_FRAMES)]
