"""`json`: an object is a record of roles, and an array is a list."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Self

from semgram.errors import LimitError, Place, ReadError
from semgram.limits import MAX_NESTING
from semgram.notations.base import DOUBLE_QUOTED, Notation, Ranks, commonest, place_in, unquote
from semgram.terms import LIST, RECORD, Kind, Term, apply, bag, constant, number, role, sequence, string

# A number keeps its spelling, and an object is a tuple of its fields, which shows a key that is repeated.
_decode = json.JSONDecoder(parse_int=number, parse_float=number, object_pairs_hook=tuple, strict=False).decode
_VALUE_OR_KEY = re.compile(rf"{DOUBLE_QUOTED}|[\[{{]|[-+.\w]+", re.DOTALL)
_is_number = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?").fullmatch
_KEYWORDS = ("true", "false", "null")
_INNER = "."


@dataclass(frozen=True)
class Json(Notation):
    name = "json"
    comma: str = ", "
    colon: str = ": "
    keys: tuple[str, ...] = ()  # in the order in which they are written
    # Keys that mean one thing in the outermost objects and another in inner ones, where `name` is the role `.name`.
    reused: tuple[str, ...] = ()

    def styled_like(self, texts: Sequence[str]) -> Self:
        """A key goes after the one that it follows in the fullest text, so the order of the texts plays no part."""
        found = (re.findall(rf"({DOUBLE_QUOTED})\s*(:?)", text) for text in texts)
        orders, keys = {tuple([unquote(key) for key, colon in own if colon]) for own in found}, list[str]()
        for order in sorted(orders, key=lambda order: (len(order) > len(set(order)), -len(order), order)):
            for at, key in enumerate(order):
                if key not in keys:
                    keys.insert(at and keys.index(order[at - 1]) + 1, key)
        comma, colon = commonest(r"(, ?)", texts, ", "), commonest(r"(: ?)", texts, ": ")
        return replace(self, comma=comma, colon=colon, keys=tuple(keys))

    def fitted_to(self, texts: Sequence[str]) -> Self:
        """A key is reused if all the outermost objects have it, and inner ones give it other values."""
        outer, inner, objects = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list), 0
        for text in texts:
            with suppress(ValueError, RecursionError):  # reading the text as a meaning reports these
                for record in _objects(json.loads(text)):
                    objects += 1
                    for key, value in record.items():
                        outer[key] += [value] if isinstance(value, str) else []
                    for key, value in _inner_fields(record):
                        inner[key].append(str(value))
        reused = [
            key
            for key, values in outer.items()
            if len(values) == objects and key in inner and not any(f'"{_INNER}{key}"' in text for text in texts)
            if 2 * sum(map(set(values).__contains__, inner[key])) < len(inner[key])
        ]
        return replace(self, reused=tuple(reused))

    def key_of(self, label: str) -> str:
        """The key that a role is written with."""
        return label[1:] if label[:1] == _INNER and label[1:] in self.reused else label

    def read_name(self, text: str) -> Term:
        """A name's string needs no quote marks, which CSV and JSON Lines would take off."""
        return self.read(text) if text[:1] in '{["' or is_scalar(text) else string(text)

    def _read(self, text: str) -> Term:
        try:
            return self._term(_decode(text), text, count())
        except json.JSONDecodeError as error:
            raise ReadError(f"malformed JSON: {error.msg.removesuffix(' at')}", place_in(text, error.pos)) from None
        except RecursionError:
            raise LimitError(f"nested more than {MAX_NESTING} deep") from None

    def _term(self, value: object, text: str, numbers: Iterator[int], depth: int = 0, is_inner: bool = False) -> Term:
        """The decoder keeps no positions, so values and keys are numbered in the order of the text to locate errors."""
        at = next(numbers)
        if isinstance(value, str):
            return string(value)
        if isinstance(value, float):
            raise ReadError("JSON has no NaN or Infinity", _place(text, at))
        if not isinstance(value, list | tuple):
            return value if isinstance(value, Term) else constant(json.dumps(value))
        if depth == MAX_NESTING:
            raise LimitError(f"nested more than {MAX_NESTING} deep", _place(text, at))
        if isinstance(value, list):
            return apply(LIST, sequence([self._term(item, text, numbers, depth + 1, is_inner) for item in value]))
        fields = {}
        for key, item in value:
            at = next(numbers)
            if key in fields:
                raise ReadError(f"the object already has the key {key[:40]!r}", _place(text, at))
            label = _INNER + key if is_inner and key in self.reused else key
            fields[key] = apply(role(label), self._term(item, text, numbers, depth + 1, True))
        return bag(RECORD, list(fields.values()))

    def _write(self, term: Term, ranks: Ranks) -> str:
        if term.kind is Kind.STRING:
            return json.dumps(term.label, ensure_ascii=not term.label.isprintable())
        if term.is_symbol and is_scalar(term.label):
            return term.label
        if term.head is LIST and term.arguments:
            return (
                f"[{self.comma.join([self._write(item, ranks) for item in term.arguments[0].members(Kind.SEQUENCE)])}]"
            )
        members = term.members(Kind.BAG)
        fields = {
            self.key_of(each.head.label): each for each in members if each.head.kind is Kind.ROLE and each.arguments
        }
        if len(fields) != len(members):
            self.refuse("anything but values, lists and objects with distinct keys")
        keys = [key for key in self.keys if key in fields] + sorted(fields.keys() - self.keys)
        texts = [
            json.dumps(key, ensure_ascii=False) + self.colon + self._write(fields[key].arguments[0], ranks)
            for key in keys
        ]
        return f"{{{self.comma.join(texts)}}}"


def is_scalar(text: str) -> bool:
    """Whether the text is a JSON number, `true`, `false` or `null`."""
    return text in _KEYWORDS or bool(_is_number(text))


def _objects(value: object) -> list[dict[str, object]]:
    """The outermost objects of a JSON value."""
    if isinstance(value, list):
        return [found for item in value for found in _objects(item)]
    return [value] if isinstance(value, dict) else []


def _inner_fields(record: dict[str, object]) -> Iterator[tuple[str, object]]:
    for inner in _objects(list(record.values())):
        yield from inner.items()
        yield from _inner_fields(inner)


def _place(text: str, at: int) -> Place:
    return place_in(text, next(islice(_VALUE_OR_KEY.finditer(text), at, None)).start())
