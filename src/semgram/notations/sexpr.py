"""`sexpr`: `(lambda $0:e (and (state $0) (next_to $0 texas:s)))`.

A `$` variable that is a list's first argument and not yet bound is bound there, whatever the head, in all the
arguments after it: `(argmax $0 (city $0) (size $0))` is `argmax` applied to two lambdas.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

from semgram.notations.base import (
    DOUBLE_QUOTED,
    Notation,
    Ranks,
    Scanner,
    atom,
    commonest,
    in_order,
    quote,
    written_arguments,
)
from semgram.terms import AND, ARGUMENTS, OR, RECORD, Kind, Term, apply, bag, constant, lambda_, quantifier, variable

_TOKEN = re.compile(rf"{DOUBLE_QUOTED}|[()]|[^\s()]+")
_is_string = re.compile(DOUBLE_QUOTED).fullmatch
_LAMBDA = "lambda"


@dataclass(frozen=True)
class Sexpr(Notation):
    name = "sexpr"
    opener: str = "("
    closer: str = ")"
    type_mark: str = ":"
    variable: str = "$"
    conjunction: str = AND
    disjunction: str = OR

    def styled_like(self, texts: Sequence[str]) -> Self:
        return replace(
            self,
            opener=commonest(r"(\( ?)", texts, "("),
            closer=commonest(r"( ?\))", texts, ")"),
            type_mark=commonest(r"lambda \$\w+([: ])[^\s()]+ \(", texts, ":"),
            variable=commonest(r"(\$[^\W\d]*)\d", texts, "$"),
            conjunction=commonest(r"\( ?(and(?::\S+)?) ", texts, AND),
            disjunction=commonest(r"\( ?(or(?::\S+)?) ", texts, OR),
        )

    def _read(self, text: str) -> Term:
        return Scanner(_TOKEN, text).whole(lambda scanner: self._expression(scanner, ()))

    def _expression(self, scanner: Scanner, bound: tuple[str, ...]) -> Term:
        """expression := ATOM | "(" expression VARIABLE? expression* ")" """
        if scanner.token in ("", ")"):
            scanner.fail("a term")
        if not scanner.accept("("):
            if scanner.token[0] == '"' and not _is_string(scanner.token):
                scanner.fail("a string with its closing quote mark")
            token = scanner.take()
            if token[0] == "$" and (name := token.partition(":")[0]) in bound:
                return variable(bound.index(name))
            return constant(token) if token[0] == "'" else atom(token)
        scanner.descend()
        head = self._expression(scanner, bound)
        name, _, type_name = scanner.token.partition(":")
        binds = name[:1] == "$" and head.kind is Kind.CONSTANT and (name not in bound or head.label == _LAMBDA)
        if binds:
            scanner.take()
            bound = (name, *bound)
        if head.children and scanner.token == ")":
            scanner.fail("an argument")
        if head.head.kind is Kind.QUANTIFIER:
            scanner.fail("no more arguments for a head that binds a variable")
        arguments = []
        while not scanner.accept(")"):
            arguments.append(self._expression(scanner, bound) if scanner.token else scanner.fail("')'"))
        scanner.ascend()
        return _bind(head.label, type_name, arguments) if binds else self._apply(head, arguments)

    def _apply(self, head: Term, arguments: list[Term]) -> Term:
        if len(arguments) > 1 and _is_connective(head):
            return bag({self.conjunction: AND, self.disjunction: OR}.get(head.label, head.label), arguments)
        return self.call(head, arguments)

    def _write(self, term: Term, ranks: Ranks) -> str:
        taken = {symbol.label.partition(":")[0] for symbol in term.symbols()}
        names = (name for number in count() if (name := f"{self.variable}{number}") not in taken)
        return self._text(term, (), names, ranks)

    def _text(self, term: Term, bound: tuple[str, ...], names: Iterator[str], ranks: Ranks) -> str:
        if term.kind is Kind.VARIABLE:
            return bound[term.index]
        if term.kind in (Kind.CONSTANT, Kind.NUMBER):
            return term.label
        if term.kind is Kind.STRING:
            return quote(term.label)
        if term.kind is Kind.LAMBDA or term.head.kind is Kind.QUANTIFIER:
            head, mark = (_LAMBDA, self.type_mark) if term.kind is Kind.LAMBDA else (term.head.label, ":")
            scopes = term.arguments or (term,)
            if any(scope.kind is not Kind.LAMBDA for scope in scopes):
                self.refuse(f"{head} without a variable")
            bound = (next(names), *bound)
            start = [head, bound[0] + (scopes[0].label and mark + scopes[0].label)]
            rest = [member for scope in scopes for member in scope.body.members(Kind.BAG, ARGUMENTS)]
        elif len(term.arguments) > 1 and _is_connective(term.head):
            self.refuse(f"{term.head.label} with its arguments in order")
        elif term.kind is Kind.APPLICATION:
            start, rest = [], [term.head, *self._unbinding(written_arguments(term, ranks), len(term.arguments) == 1)]
        elif term.kind is Kind.BAG and term.label not in (ARGUMENTS, RECORD):
            start = [{AND: self.conjunction, OR: self.disjunction}.get(term.label, term.label)]
            rest = self._unbinding(in_order(term.children, ranks), is_unordered=True)
        else:
            self.refuse(f"a bare {term.kind.name.lower()}")
        return self.opener + " ".join(start + [self._text(part, bound, names, ranks) for part in rest]) + self.closer

    def _unbinding(self, arguments: list[Term], is_unordered: bool) -> list[Term]:
        """The arguments, arranged so that no free variable comes first, where it would be read as bound."""
        if arguments and _is_free(arguments[0]):
            arguments = sorted(arguments, key=_is_free)
            if _is_free(arguments[0]) or not is_unordered:
                self.refuse("a free variable as a first argument")
        return arguments


def _is_connective(head: Term) -> bool:
    return head.kind is Kind.CONSTANT and head.label.partition(":")[0] in (AND, OR)


def _is_free(term: Term) -> bool:
    return term.kind is Kind.CONSTANT and term.label[:1] == "$"


def _bind(head: str, type_name: str, bodies: list[Term]) -> Term:
    if head == _LAMBDA and len(bodies) == 1:
        return lambda_(bodies[0], type_name)
    if head == _LAMBDA and len(bodies) == 2 and bodies[0].kind is Kind.CONSTANT and not type_name:
        return lambda_(bodies[1], bodies[0].label)
    return apply(quantifier(head), *(lambda_(body, type_name) for body in bodies or [bag(ARGUMENTS, ())]))
