"""The fields that statements of a grammar file share: terms between braces, and JSON."""

import json
import re
from functools import lru_cache
from typing import Any

from semgram.errors import Place, ReadError, SemgramError
from semgram.notations import LOGIC
from semgram.notations.base import Scanner
from semgram.notations.logic import TOKEN
from semgram.terms import Term

Fields = dict[str, Any]


def statement_pattern(fields: str) -> re.Pattern[str]:
    """A whole line, which may be indented and may end in a comment."""
    return re.compile(rf"\s*+{fields}\s*+(?:#[^{{}}]*+)?")


def place_of(match: re.Match[str], group: str) -> Place:
    return Place("", 1, match.start(group) + 1)


def term_in(match: re.Match[str]) -> Term:
    try:
        return _read_term(match["term"])
    except SemgramError as error:
        raise error.within(place_of(match, "term")) from None


@lru_cache(maxsize=1 << 12)
def _read_term(text: str) -> Term:
    scanner = Scanner(TOKEN, text)
    scanner.expect("{")
    term = LOGIC.read_from(scanner)
    scanner.expect("}")
    scanner.expect("")
    return term


def json_in(match: re.Match[str]) -> Any:
    try:
        return json.loads(match["json"] or "{}")
    except (ValueError, RecursionError) as error:
        raise ReadError(f"malformed JSON: {error}", place_of(match, "json")) from None


def json_text(value: object, is_sorted: bool = True) -> str:
    text = json.dumps(value, ensure_ascii=False, sort_keys=is_sorted)
    return text if text.isprintable() else json.dumps(value, sort_keys=is_sorted)


def fields_in(match: re.Match[str], defaults: Fields, pairs: str = "") -> Fields:
    """The JSON object's fields, which must have the types of their `defaults`. Lists of strings become tuples.

    The field that `pairs` names is a list of pairs of strings.
    """

    def is_strings(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)

    found = dict(defaults)
    for name, value in json_in(match).items():
        if name == pairs and isinstance(value, list) and all(is_strings(item) and len(item) == 2 for item in value):
            found[name] = tuple(map(tuple, value))
        else:
            found[name] = tuple(value) if is_strings(value) and name != pairs else value
            if name not in defaults or type(found[name]) is not type(defaults[name]):
                raise ReadError(f"bad field {name!r}", place_of(match, "json"))
    return found
