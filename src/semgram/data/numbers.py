"""Numbers in a sentence as values: digits with signs and decimals, and number words in the languages of text2num."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, localcontext
from functools import lru_cache
from typing import Any, NamedTuple

from semgram.terms import Kind, Term, number

NumberSpan = tuple[int, int, Term]

LANGUAGES = ("da", "de", "en", "es", "fr", "it", "nl", "pt")
DIGITS_ONLY, ANY_LANGUAGE = "", "any"

_is_digits = re.compile(r"-?\d*(?:[.,]\d+)*").fullmatch
# One value is not enough, because a common word of one language can be a number in another.
_VALUES_THAT_SHOW_A_LANGUAGE = 2


def number_spans(words: Sequence[str], language: str, known: Container[str] = ()) -> list[NumberSpan]:
    """The start, end and value of each number among `words`, in order.

    A number after the word for minus is given with and without it, since the word may be an operator. `ANY_LANGUAGE`
    tries each language, but ignores a number made only of `known` words, since those have other uses.
    """
    if not any(_starts_number(word, language) for word in words):
        return []
    digits = [(at, at + 1, value) for at, word in enumerate(words) if (value := _digits_value(word, language))]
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
    return value.replace(".", _decimal_mark(language)) if "." in value else value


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
def _digits_value(word: str, language: str) -> str | None:
    """The number that `word` writes, as JSON would write it; nothing for a date or a version, such as 1.2.3.

    People use either decimal mark in any language, so the language only settles what 1,000 and 1.000 are.
    """
    if not (word[-1:].isdecimal() and _is_digits(word)):
        return None
    digits = "".join([str(unicodedata.decimal(character, character)) for character in word])
    value = Decimal(digits) if digits.lstrip("-").isdecimal() else _marked_value(digits, language)
    if value is None:
        return None
    whole, _, fraction = f"{value:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0') or '0'}" if fraction else whole


def _marked_value(digits: str, language: str) -> Decimal | None:
    from babel.numbers import NumberFormatError, parse_decimal

    for locale in ("en", "de") if _decimal_mark(language) == "." else ("de", "en"):  # 1,000.5 and 1.000,5
        with suppress(NumberFormatError), localcontext(prec=2 * len(digits)):
            return parse_decimal(digits, locale, strict=True)
    return None


@lru_cache(maxsize=len(LANGUAGES) + 2)
def _decimal_mark(language: str) -> str:
    from babel.numbers import get_decimal_symbol

    return get_decimal_symbol(language) if language in LANGUAGES else "."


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
        if value := _digits_value(found.text, language):
            yield places[found.start], places[found.end - 1] + 1, value


@lru_cache(maxsize=1 << 15)
def _word(text: str, language: str) -> _Word:
    found = _find([_Word(text)], language) if text.isalpha() else []
    # Ordinals are barred, or a "thirty second" timer would be the 32nd. So are single letters, such as "o" for zero.
    is_barred = bool(found) and (found[0].is_ordinal or len(text) == 1)
    return _Word(text, bool(found) and not is_barred, is_barred)


def _find(tokens: list[_Word], language: str) -> list[Any]:
    from text_to_num import find_numbers

    return list(find_numbers(tokens, language, 0))


@lru_cache(maxsize=len(LANGUAGES))
def _minus(language: str) -> str:
    """The language's word for minus."""
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language).format_number(-2).text.casefold().split()[0]
