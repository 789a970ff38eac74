"""Sentences as tokens. Case, accents' encoding and the shape of quote marks make no difference to a token's word."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
# Any dash may be a minus sign, and a space that does not break may stand between groups of digits.
_NUMBER = (
    r"(?:(?<![\w\p{Dash}])\p{Dash})?(?:(?<![^\s\p{Dash}])\.)?"
    r"\d+(?:[\u00a0\u2007\u2009\u202f]\d{3}(?!\d))*(?:[.,]\d+)*"
)
_PATTERNS = {
    # A number, a word, a clitic such as 's, or a single mark.
    "words": regex.compile(rf"{_NUMBER}|\w+|(?<=\w)['’]\w+|\S"),
    # The same, but each letter of a script without spaces is a token.
    "letters": regex.compile(rf"(?V1){_NUMBER}|{_UNSPACED}\p{{M}}*|[\w--{_UNSPACED}]+|(?<=\w)['’]\w+|\S"),
}
_PUNCTUATION = regex.compile(r"[\p{Term}\p{QMark}\p{Dash}\p{Ps}\p{Pe}\p{Cc}\p{Cf}¿¡]+")
TOKENISATIONS = tuple(_PATTERNS)
APOSTROPHE = "'"
_PLAIN_MARKS = str.maketrans("‘’‚“”„", "'''\"\"\"")
_DASH = regex.compile(r"\p{Dash}")
is_unspaced = regex.compile(_UNSPACED).match


Words = tuple[str, ...]


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokenise(text: str, tokenisation: str = "words") -> list[Token]:
    """The tokens of `text`, each with its offsets in it."""
    return [Token(_fold(match[0]), *match.span()) for match in _PATTERNS[tokenisation].finditer(text)]


def words_of(text: str, tokenisation: str = "words") -> tuple[str, ...]:
    return tuple(map(_fold, _PATTERNS[tokenisation].findall(text)))


def plain_words(text: str, tokenisation: str = "words") -> tuple[str, ...]:
    """The words without the punctuation."""
    return tuple([word for word in words_of(text, tokenisation) if not is_punctuation(word)])


class Tokeniser:
    """Splits sentences into the words of one grammar. It drops punctuation and cuts words at their apostrophes, except
    for those of `words` that are a mark, such as `?`, or hold an apostrophe, such as `don't`."""

    def __init__(self, tokenisation: str = "words", words: Iterable[str] = ()) -> None:
        self.tokenisation = tokenisation
        self.kept = frozenset(word for word in words if is_punctuation(word) or APOSTROPHE in word)

    def tokens(self, text: str) -> list[Token]:
        tokens, kept = list[Token](), self.kept
        for token in tokenise(text, self.tokenisation):
            if tokens and is_clitic(token, text) and (whole := tokens[-1].word + APOSTROPHE + token.word) in kept:
                tokens[-1] = Token(whole, tokens[-1].start, token.end)
            elif token.word in kept or not is_punctuation(token.word):
                tokens.append(token)
        return tokens

    def words(self, text: str) -> tuple[str, ...]:
        return tuple([token.word for token in self.tokens(text)])


def is_clitic(token: Token, text: str) -> bool:
    """Whether the token is the part of a word that follows an apostrophe."""
    return text[token.start] in "'’" and token.end - token.start > 1


def choose_tokenisation(sentences: list[str]) -> str:
    """`letters` if the sentences are in a script without spaces and nobody has put spaces between the words."""
    runs = [len(regex.findall(rf"(?:{_UNSPACED}\p{{M}}*)+", sentence)) for sentence in sentences[:1000]]
    affected = sum(map(bool, runs))
    return "letters" if affected > len(runs) / 4 and sum(runs) < 2.5 * affected else "words"


@lru_cache(maxsize=1 << 14)
def is_punctuation(word: str) -> bool:
    """Whether the token is a mark that people type or leave out as they please. `#` and `%` are not."""
    return bool(_PUNCTUATION.fullmatch(word))


@lru_cache(maxsize=1 << 14)
def _fold(text: str) -> str:
    """The token's word. A clitic loses its apostrophe, so that "Ann's" and "Ann 's" both end in the word `s`."""
    folded = _DASH.sub("-", unicodedata.normalize("NFKC", text.casefold())).translate(_PLAIN_MARKS).replace(" ", "")
    return folded.removeprefix(APOSTROPHE) or folded or text
