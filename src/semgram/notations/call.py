"""`call`: `answer(city(loc_2('texas')))`, `eat(agent = * cat, theme = [cake, pie])`.

A call with named arguments is a record: a bag of its head and its roles. A mark before a value, as in `* cat`,
is a role without a value.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from semgram.notations.base import (
    STRING,
    Notation,
    Ranks,
    Scanner,
    atom,
    commonest,
    commonest_quote,
    in_order,
    quote,
    written_arguments,
)
from semgram.terms import LIST, RECORD, Kind, Term, apply, bag, role, sequence
from semgram.terms.term import BAG, CONSTANT, ROLE

_WORD = r"""[^\s()\[\]{},="'][^\s()\[\]{},="]*"""
_TOKEN = re.compile(rf"{STRING}|{_WORD}|\S")
_NO_WORD = "()[]{},=\"'"  # what other tokens start with
_is_word = re.compile(_WORD).fullmatch
_is_mark = re.compile(r"[^\w()\[\]{},=\"']+").fullmatch


@dataclass(frozen=True)
class Call(Notation):
    name = "call"
    opener: str = "("
    closer: str = ")"
    comma: str = ", "
    equals: str = "="
    quote: str = '"'

    def styled_like(self, texts: Sequence[str]) -> Self:
        return replace(
            self,
            opener=commonest(r"( ?\( ?)", texts, "("),
            closer=commonest(r"( ?\))", texts, ")"),
            comma=commonest(r"( ?, ?)", texts, ", "),
            equals=commonest(r"( ?= ?)", texts, "="),
            quote=commonest_quote(texts),
        )

    def _read(self, text: str) -> Term:
        return Scanner(_TOKEN, text).whole(self._value)

    def _value(self, scanner: Scanner) -> Term:
        """value := "[" arguments "]" | MARK? (STRING | name ("(" arguments ")")? | name "=" value)"""
        if scanner.accept("["):
            return apply(LIST, sequence(self._arguments(scanner, "]")))
        marks = []
        if not scanner.token.isalnum() and _is_mark(scanner.token) and _is_word(scanner.tokens[scanner.position + 1]):
            marks.append(role(scanner.take()))
        head = self._name(scanner)
        if not scanner.accept("("):
            return bag(RECORD, [*marks, head]) if marks else head
        named, positional = list[Term](), list[Term]()
        for argument in self._arguments(scanner, ")"):
            (named if argument.head.kind is ROLE else positional).append(argument)
        call = self.call(head, positional) if positional or not named else head
        return bag(RECORD, [*marks, call, *named]) if marks or named else call

    def _name(self, scanner: Scanner) -> Term:
        """name := WORD+, of several words only inside brackets, where nothing else could be meant"""
        if scanner.token[:1] in _NO_WORD:
            return atom(scanner.take()) if len(scanner.token) > 1 else scanner.fail("a value")
        name = scanner.take()
        while scanner.depth and scanner.token[:1] not in _NO_WORD:
            name += " " + scanner.take()
        return atom(name)

    def _arguments(self, scanner: Scanner, closer: str) -> list[Term]:
        scanner.descend()
        arguments: list[Term] = []
        while not scanner.accept(closer):
            if arguments and not scanner.accept(","):
                scanner.fail(f"',' or {closer!r}")
            value = self._value(scanner)
            if closer == ")" and value.kind is CONSTANT and scanner.accept("="):
                value = apply(role(value.label), self._value(scanner))
            arguments.append(value)
        scanner.ascend()
        return arguments

    def _write(self, term: Term, ranks: Ranks) -> str:
        if term.kind is CONSTANT:
            return term.label
        members = term.members(BAG)
        heads = [member for member in members if member.head.kind is not ROLE]
        if len(heads) != 1 or not heads[0].head.is_symbol:
            self.refuse("this as one call")
        call = heads[0]
        if call.head is LIST and len(members) == 1 and call.arguments:
            items = [self._write(item, ranks) for item in call.arguments[0].members(Kind.SEQUENCE)]
            return f"[{self.comma.join(items)}]"
        marks, texts = "", [self._write(argument, ranks) for argument in written_arguments(call, ranks)]
        for member in in_order([member for member in members if member is not call], ranks):
            if member.children:
                texts.append(member.children[0].label + self.equals + self._write(member.children[1], ranks))
            else:
                marks += f"{member.label} "
        name = quote(call.head.label, self.quote) if call.head.kind is Kind.STRING else call.head.label
        if not texts:
            return marks + name + (self.opener.rstrip() + self.closer if call.arguments else "")
        return marks + name + self.opener + self.comma.join(texts) + self.closer
