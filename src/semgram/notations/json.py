"""`json`: an object is a record of roles, and an array is a list."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from semgram.notations.base import DOUBLE_QUOTED, NUMBER, Notation, Ranks, Scanner, atom, commonest, unquote
from semgram.terms import LIST, RECORD, Kind, Term, apply, bag, role, sequence, string

_TOKEN = re.compile(rf"{DOUBLE_QUOTED}|{NUMBER}|\w+|\S")
_is_number = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?").fullmatch
_KEYWORDS = ("true", "false", "null")


@dataclass(frozen=True)
class Json(Notation):
    name = "json"
    comma: str = ", "
    colon: str = ": "
    keys: tuple[str, ...] = ()  # in the order in which they are written

    def styled_like(self, texts: Sequence[str]) -> Self:
        keys = [
            unquote(key) for text in texts for key, colon in re.findall(rf"({DOUBLE_QUOTED})\s*(:?)", text) if colon
        ]
        comma, colon = commonest(r"(, ?)", texts, ", "), commonest(r"(: ?)", texts, ": ")
        return replace(self, comma=comma, colon=colon, keys=tuple(dict.fromkeys(keys)))

    def read_name(self, text: str) -> Term:
        """A name's string needs no quote marks, which CSV and JSON Lines would take off."""
        return self.read(text) if text[:1] in '{["' or text in _KEYWORDS or _is_number(text) else string(text)

    def _read(self, text: str) -> Term:
        # The standard reader would lose how numbers are written, and has no limit on nesting.
        return Scanner(_TOKEN, text).whole(self._value)

    def _value(self, scanner: Scanner) -> Term:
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
            items.append(self._field(scanner, keys) if token == "{" else self._value(scanner))
        scanner.ascend()
        return bag(RECORD, items) if token == "{" else apply(LIST, sequence(items))

    def _field(self, scanner: Scanner, keys: set[Term]) -> Term:
        key = role(unquote(scanner.token)) if _is_string(scanner.token) else scanner.fail("a key in double quotes")
        if key in keys:
            scanner.fail("a key that the object does not have yet")
        keys.add(key)
        scanner.take()
        scanner.expect(":")
        return apply(key, self._value(scanner))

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
        fields = {field.head.label: field for field in members if field.head.kind is Kind.ROLE and field.arguments}
        if len(fields) != len(members):
            self.refuse("anything but values, lists and objects with distinct keys")
        keys = [key for key in self.keys if key in fields] + sorted(fields.keys() - self.keys)
        texts = [
            json.dumps(key, ensure_ascii=False) + self.colon + self._write(fields[key].arguments[0], ranks)
            for key in keys
        ]
        return f"{{{self.comma.join(texts)}}}"


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'
