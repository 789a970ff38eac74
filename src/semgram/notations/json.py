"""`json`: an object is a record of roles, and an array is a list."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from semgram.notations.base import DOUBLE_QUOTED, NUMBER, Notation, Ranks, Scanner, atom, commonest, unquote
from semgram.terms import LIST, RECORD, Kind, Term, apply, bag, role, sequence, string

_TOKEN = re.compile(rf"{DOUBLE_QUOTED}|{NUMBER}|\w+|\S")
_is_number = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?").fullmatch
_KEYWORDS = ("true", "false", "null")
_INNER = "."


@dataclass(frozen=True)
class Json(Notation):
    name = "json"
    comma: str = ", "
    colon: str = ": "
    keys: tuple[str, ...] = ()  # in the order in which they are written
    # Keys that mean one thing in the outermost objects and another inside them. There, `name` is the role `.name`.
    reused: tuple[str, ...] = ()

    def styled_like(self, texts: Sequence[str]) -> Self:
        keys = [
            unquote(key) for text in texts for key, colon in re.findall(rf"({DOUBLE_QUOTED})\s*(:?)", text) if colon
        ]
        comma, colon = commonest(r"(, ?)", texts, ", "), commonest(r"(: ?)", texts, ": ")
        return replace(self, comma=comma, colon=colon, keys=tuple(dict.fromkeys(keys)))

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
        return self.read(text) if text[:1] in '{["' or text in _KEYWORDS or _is_number(text) else string(text)

    def _read(self, text: str) -> Term:
        # The standard reader would lose how numbers are written, and has no limit on nesting.
        return Scanner(_TOKEN, text).whole(self._value)

    def _value(self, scanner: Scanner, is_inner: bool = False) -> Term:
        token = scanner.token
        if token in _KEYWORDS or _is_number(token) or _is_string(token):
            return atom(scanner.take())
        if not scanner.accept("{", "["):
            scanner.fail("a JSON value")
        scanner.descend()
        closer, items, keys = "}" if token == "{" else "]", list[Term](), set[Term]()
        while not scanner.accept(closer):
            if items and not scanner.accept(","):
                scanner.fail(f"',' or {closer!r}")
            items.append(self._field(scanner, keys, is_inner) if token == "{" else self._value(scanner, is_inner))
        scanner.ascend()
        return bag(RECORD, items) if token == "{" else apply(LIST, sequence(items))

    def _field(self, scanner: Scanner, keys: set[Term], is_inner: bool) -> Term:
        key = role(unquote(scanner.token)) if _is_string(scanner.token) else scanner.fail("a key in double quotes")
        if key in keys:
            scanner.fail("a key that the object does not have yet")
        keys.add(key)
        scanner.take()
        scanner.expect(":")
        return apply(
            role(_INNER + key.label) if is_inner and key.label in self.reused else key, self._value(scanner, True)
        )

    def _write(self, term: Term, ranks: Ranks) -> str:
        if term.kind is Kind.STRING:
            return json.dumps(term.label, ensure_ascii=not term.label.isprintable())
        if term.is_symbol and (term.label in _KEYWORDS or _is_number(term.label)):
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


def _objects(value: object) -> list[dict[str, object]]:
    """The outermost objects of a JSON value."""
    if isinstance(value, list):
        return [found for item in value for found in _objects(item)]
    return [value] if isinstance(value, dict) else []


def _inner_fields(record: dict[str, object]) -> Iterator[tuple[str, object]]:
    for inner in _objects(list(record.values())):
        yield from inner.items()
        yield from _inner_fields(inner)


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'
