"""The words that a lexicon knows, and those that an unknown word may be a typo for."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache

from semgram.data.numbers import NumberSpan, number_spans
from semgram.data.spelling import SymbolIndex, WordIndex
from semgram.data.tokens import Token, Words, is_unspaced
from semgram.grammar.lexicon import NUMBER, OPEN_KINDS, SKIP_KNOWN, SKIP_UNKNOWN, TEXT, WORD, Lexicon, Name, OpenClass
from semgram.terms import Term

UNKNOWN = "<unknown>"
# Short words are often one letter apart by chance. That does most harm where any new word may be a meaning.
_SHORTEST_TYPO, _SHORTEST_OPEN_TYPO = 4, 6


class Vocabulary:
    def __init__(self, lexicon: Lexicon, constants: Mapping[str, Sequence[object]]) -> None:
        """`constants` has each phrase of the entries, with the fillers of its lexemes."""
        self.lexicon, self._constants = lexicon, constants
        self.tokeniser = self.lexicon.tokeniser()
        self.phrases: dict[Words, list[str]] = defaultdict(list)
        self.names: dict[Words, list[Name]] = defaultdict(list)
        self.longest: dict[str, int] = defaultdict(int)  # of the phrases that start with a word
        self.words = dict.fromkeys(self.lexicon.skips)  # with those that only phrases hold
        for phrase in constants:
            self.phrases[self._register(phrase)].append(phrase)
        for name in self.lexicon.names:
            self.names[self._register(name.phrase)].append(name)
        self.open_classes: dict[str, dict[str, OpenClass]] = {kind: {} for kind in OPEN_KINDS}
        for open_class in self.lexicon.open_classes:
            self.open_classes[open_class.accepts][open_class.family] = open_class
        self._language = next((open_class.style.language for open_class in self.open_classes[NUMBER].values()), None)
        self._intended = lru_cache(maxsize=1 << 12)(self._correct)

    def corrected(self, tokens: list[Token]) -> list[Token]:
        """The tokens with each misspelt word replaced by the one known word that it is a typo for."""
        return [
            token if token.word in self.words else token._replace(word=self._intended(token.word)) for token in tokens
        ]

    def knows(self, word: str) -> bool:
        """Whether the word can stand alone, if only to be skipped."""
        return word in self.lexicon.skips or (word,) in self.phrases or (word,) in self.names

    def numbers(self, words: Words) -> list[NumberSpan]:
        return [] if self._language is None else number_spans(words, self._language, self.lexicon.skips)

    def constants(self, word: str) -> list[Term]:
        """The symbols that the word's entries are about."""
        fillers = (filler for phrase in self.phrases.get((word,), ()) for filler in self._constants[phrase])
        return list(dict.fromkeys([filler for filler in fillers if isinstance(filler, Term)]))

    def skip_weight(self, word: str, is_forgotten: bool = False) -> float | None:
        """The weight of passing over the word, if the lexicon allows that."""
        if word in self.lexicon.skips and not is_forgotten:
            return self.lexicon.skips[word]
        return self.lexicon.settings.get(SKIP_KNOWN if self.has_meaning(word, is_forgotten) else SKIP_UNKNOWN)

    def has_meaning(self, word: str, is_forgotten: bool) -> bool:
        is_value = bool(self.listed((word,), [word] * is_forgotten) or self.numbers((word,)))
        return is_value or (not is_forgotten and self.knows(word))

    def continues_number(self, text: str, before: Token, token: Token) -> bool:
        """Whether the token touches a number, as the V of 9V does, so that no copied text may start with it."""
        is_number = before.word[-1].isdecimal() and before.word[0] in "-.0123456789"
        return is_number and (gap := text[before.end : token.start]) == gap.strip() and not is_unspaced(token.word)

    def listed(self, words: Words, forgotten: Collection[str]) -> list[Name]:
        """The names with these words. Forgetting a word forgets it as a value of an open family."""
        is_whole = not any(word in forgotten for word in words)
        return [name for name in self.names.get(words, ()) if is_whole or name.family not in self.open_classes[TEXT]]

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

    @cached_property
    def word_index(self) -> WordIndex:
        return WordIndex(self.words)

    @cached_property
    def symbol_index(self) -> SymbolIndex:
        return SymbolIndex(self.lexicon.families)

    def _is_listed(self, words: Words) -> bool:
        """Whether the words are a name, and not only text that an open family has copied before."""
        return any(
            name.family not in self.open_classes[TEXT]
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
        if len(word) < _SHORTEST_TYPO - 1 or self.numbers((word,)) or 1 in self.symbol_index.spelled_by(word).values():
            return word
        typos = [typo for typo in self.word_index.typos(word) if self._may_be_meant(word, typo)]
        meant = [typo for typo in typos if self.constants(typo) or (typo,) in self.names] or typos
        senses = {(*self.constants(typo), *(name.filler for name in self.names.get((typo,), ()))) for typo in meant}
        return meant[0] if len(senses) == 1 else word

    def _may_be_meant(self, word: str, typo: str) -> bool:
        is_value = any(name.family in self.open_classes[TEXT] for name in self.names.get((typo,), ()))
        is_constant = self.open_classes[WORD] and any(key.label.casefold() == typo for key in self.constants(typo))
        is_delicate = is_value or is_constant or (word[0] != typo[0] and sorted(word) != sorted(typo))
        return not self.numbers((typo,)) and len(typo) >= (_SHORTEST_OPEN_TYPO if is_delicate else _SHORTEST_TYPO)
