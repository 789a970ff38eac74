"""Similar spellings: typos and inflections of known words, and words that look like symbols of the meanings."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from os.path import commonprefix

from semgram.terms import Kind, Term
from semgram.terms.encodings import composed

STEM_LENGTH = 4
_LETTERS = 60  # the commonest ones, which are tried in place of a wrong or missing letter
_RELATIVES = 50  # the most words with one stem that are tried as inflections


def type_of(symbol: Term) -> str:
    """The `s` of a constant written `texas:s`."""
    return symbol.label[1:].partition(":")[2] if symbol.kind is Kind.CONSTANT else ""


def likeness(word: str, other: str) -> float:
    """1 for equal words, less for words that differ only in their endings, and otherwise 0."""
    shared, shorter, longer = len(commonprefix([word, other])), *sorted((len(word), len(other)))
    return shared / longer if word == other or shared >= max(3, 0.7 * shorter, 0.4 * longer) else 0.0


class SymbolIndex:
    """Finds the symbols that a word seems to spell, whole or in part: `highest` for `highest_one` or `high:t`."""

    def __init__(self, symbols: Iterable[Term]) -> None:
        self._pieces: dict[str, list[tuple[str, float, Term]]] = defaultdict(list)
        for symbol in symbols:
            name = composed(symbol.label.casefold())
            pieces = dict.fromkeys(re.findall(r"[^\W_]+", name), 0.8) | {name.partition(":")[0]: 1.0}
            for piece, share in pieces.items():
                if len(piece) > 1 or share == 1:
                    self._pieces[piece[:3]].append((piece, share, symbol))

    def spelled_by(self, word: str) -> dict[Term, float]:
        found: dict[Term, float] = {}
        for piece, share, symbol in self._pieces.get(word[:3], ()):
            if (score := share * likeness(word, piece)) > found.get(symbol, 0):
                found[symbol] = score
        return found


class WordIndex:
    """Finds the known words that an unknown one resembles."""

    def __init__(self, words: Collection[str]) -> None:
        self._words, self._by_stem = words, defaultdict[str, list[str]](list)
        for word in words:
            self._by_stem[word[:STEM_LENGTH]].append(word)
        self._letters = [letter for letter, _ in Counter("".join(words)).most_common(_LETTERS) if letter.isalpha()]

    def inflections(self, word: str) -> list[str]:
        others = self._by_stem.get(word[:STEM_LENGTH], ())[:_RELATIVES] if len(word) >= STEM_LENGTH else ()
        return [o for o in others if o != word and len(commonprefix([word, o])) >= 0.6 * min(len(word), len(o))]

    def typos(self, word: str) -> list[str]:
        """The words that one added, missing, wrong or misplaced letter turns into `word`.

        Looking up each edit takes the same time for any vocabulary. RapidFuzz compares with every word, which is nine
        times slower at 30,000 words, and gives another order. The order matters, as a correction takes the first.
        """
        splits = [(word[:at], word[at:]) for at in range(len(word) + 1)] if len(word) < 40 and word.isalpha() else []
        edits = [head + tail[1:2] + kept + tail[2:] for head, tail in splits for kept in (tail[:1], "")]
        edits += [
            head + letter + rest for head, tail in splits for rest in (tail, tail[1:]) for letter in self._letters
        ]
        return [other for other in dict.fromkeys(filter(self._words.__contains__, edits)) if other != word]
