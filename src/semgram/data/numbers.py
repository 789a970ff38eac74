"""Numbers in a sentence as values: digits with signs and decimals, and number words in the languages of text2num."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from semgram.terms import Kind, Term, number

NumberSpan = tuple[int, int, Term]

LANGUAGES = ("da", "de", "en", "es", "fr", "it", "nl", "pt")
DIGITS_ONLY, ANY_LANGUAGE = "", "any"

_DIGITS = re.compile(r"(-?)(\d*(?:[.,]\d+)*)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\D\d{3})+")
# One value may be chance: a common word of one language can be a number in another.
_VALUES_THAT_SHOW_A_LANGUAGE = 2


def number_spans(words: Sequence[str], language: str, known: Container[str] = ()) -> list[NumberSpan]:
    """The start, end and value of each number among `words`, in order.

    A number after the word for minus is given with and without it, as the word may be an operator. `ANY_LANGUAGE`
    tries each language, but takes the `known` words alone for no number, as they have other uses.
    """
    if not any(_starts_number(word, language) for word in words):
        return []
    mark = _decimal_mark(language) if language in LANGUAGES else "."
    digits = [(at, at + 1, value) for at, word in enumerate(words) if (value := _digits_value(word, mark))]
    spans = set(digits)
    for tried in _languages(language):
        doubted = known if language == ANY_LANGUAGE else ()
        spelled = [span for span in _spelled(words, tried) if not all(w in doubted for w in words[span[0] : span[1]])]
        spans.update(spelled)
        for start, end, value in digits + spelled:
            if start and value[0] != "-" and words[start - 1] not in doubted and words[start - 1] == _minus(tried):
                spans.add((start - 1, end, f"-{value}"))
    return [(start, end, number(value)) for start, end, value in sorted(spans)]


def in_digits(value: str, language: str) -> str:
    """A number as a sentence in the language writes it."""
    return value.replace(".", _decimal_mark(language)) if language in LANGUAGES else value


def choose_language(pairs: Iterable[tuple[Sequence[str], Term]]) -> str:
    """The language whose words explain the most numbers in the meanings that digits do not.

    It is `DIGITS_ONLY` if the meanings hold no numbers, and `ANY_LANGUAGE` if no language stands out.
    """
    explained: dict[str, set[Decimal]] = {}
    for words, term in pairs:
        if wanted := {Decimal(symbol.label) for symbol in term.symbols() if symbol.kind is Kind.NUMBER}:
            wanted -= _values(words, DIGITS_ONLY)
            for language in LANGUAGES:
                explained.setdefault(language, set()).update(wanted and wanted & _values(words, language))
    if not explained:
        return DIGITS_ONLY
    (runner_up, _), (count, best) = sorted((len(values), language) for language, values in explained.items())[-2:]
    return best if count > runner_up and count >= _VALUES_THAT_SHOW_A_LANGUAGE else ANY_LANGUAGE


def _values(words: Sequence[str], language: str) -> set[Decimal]:
    return {Decimal(term.label) for _, _, term in number_spans(words, language)}


def _languages(language: str) -> tuple[str, ...]:
    return LANGUAGES if language == ANY_LANGUAGE else (language,) if language else ()


@lru_cache(maxsize=1 << 14)
def _starts_number(word: str, language: str) -> bool:
    return word[-1:].isdecimal() or any(_word(word, tried).is_cardinal for tried in _languages(language))


@lru_cache(maxsize=1 << 12)
def _digits_value(word: str, decimal_mark: str) -> str | None:
    """The number that `word` writes, as JSON would write it. `decimal_mark` settles what 1,000 and 1.000 are."""
    if not word[-1:].isdecimal() or not (match := _DIGITS.fullmatch(word)):
        return None
    body = "".join([str(unicodedata.decimal(character, character)) for character in match[2]])
    marks = re.findall(r"\D", body)
    whole, fraction = body, ""
    last_mark_is_alone = marks and marks[-1] not in marks[:-1]
    if last_mark_is_alone and (len(marks) > 1 or marks[-1] == decimal_mark or not _GROUPED.fullmatch(body)):
        whole, fraction = body.split(marks.pop())
    if marks and (len(set(marks)) > 1 or not _GROUPED.fullmatch(whole)):
        return None  # a date, an address or a version
    value = re.sub(r"\D", "", whole).lstrip("0") or "0"
    return match[1] + (f"{value}.{fraction.rstrip('0') or '0'}" if fraction else value)


class _Word(NamedTuple):
    """A token as text2num wants it."""

    word: str
    is_cardinal: bool = False
    is_barred: bool = False

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.is_barred


def _spelled(words: Sequence[str], language: str) -> Iterator[tuple[int, int, str]]:
    places = [at for at, word in enumerate(words) if word != "-"]
    tokens = [_word(words[at], language) for at in places]
    for found in _find(tokens, language) if any(token.is_cardinal for token in tokens) else ():
        if value := _digits_value(found.text, _decimal_mark(language)):
            yield places[found.start], places[found.end - 1] + 1, value


@lru_cache(maxsize=1 << 15)
def _word(text: str, language: str) -> _Word:
    found = _find([_Word(text)], language) if text.isalpha() else []
    # A "thirty second" timer is not the 32nd, and a lone letter that can be read for a digit rarely is one.
    is_barred = bool(found) and (found[0].is_ordinal or len(text) == 1)
    return _Word(text, bool(found) and not is_barred, is_barred)


def _find(tokens: list[_Word], language: str) -> list[Any]:
    from text_to_num import find_numbers

    return list(find_numbers(tokens, language, 0))


@lru_cache(maxsize=len(LANGUAGES))
def _spellings(language: str) -> tuple[str, ...]:
    """The words of -2.5."""
    from unicode_rbnf import RbnfEngine

    return tuple(RbnfEngine.for_language(language).format_number(-2.5).text.casefold().split())


def _minus(language: str) -> str:
    return _spellings(language)[0]


@lru_cache(maxsize=len(LANGUAGES))
def _decimal_mark(language: str) -> str:
    return str(_find([_Word(word) for word in _spellings(language)[1:]], language)[0].text[1])
