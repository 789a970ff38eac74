"""Context-free grammars of text in EBNF, and how Lark and GBNF write them.

An expression is the right side of a rule. A string stands for itself, and a tuple is a sequence.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Nonterminal:
    name: str


@dataclass(frozen=True)
class Characters:
    """Any one character of a class, written as in a regular expression."""

    members: str


@dataclass(frozen=True)
class Alternatives:
    options: tuple[Expression, ...]


@dataclass(frozen=True)
class Repeat:
    item: Expression
    mark: str  # ?, * or +


Expression = str | tuple["Expression", ...] | Nonterminal | Characters | Alternatives | Repeat

NOTHING = Alternatives(())  # matches no text, unlike (), which matches the empty text
START = "root"


def either(*options: Expression) -> Expression:
    flat = (each for option in options for each in (option.options if isinstance(option, Alternatives) else [option]))
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else Alternatives(distinct)


def optional(*items: Expression) -> Expression:
    return Repeat(items, "?")


def many(*items: Expression) -> Expression:
    return Repeat(items, "*")


def some(*items: Expression) -> Expression:
    return Repeat(items, "+")


def pruned(expression: Expression, live: Mapping[str, Expression]) -> Expression:
    """The expression, flattened. Each nonterminal is replaced as `live` says; options that need others are dropped."""
    match expression:
        case Nonterminal(name):
            return live.get(name, NOTHING)
        case Alternatives(options):
            kept = [pruned(option, live) for option in options]
            return _repeated(either(*filter(None, kept)), "?") if () in kept else either(*kept)
        case Repeat(item, mark):
            return _repeated(pruned(item, live), mark)
        case tuple():
            items = [pruned(item, live) for item in expression]
            flat = tuple(each for item in items if item for each in (item if isinstance(item, tuple) else [item]))
            return NOTHING if NOTHING in flat else flat[0] if len(flat) == 1 else flat
    return expression or ()


def _repeated(item: Expression, mark: str) -> Expression:
    if item == NOTHING or not item:
        return item if mark == "+" else ()
    if isinstance(item, Repeat):
        return item if item.mark == mark else Repeat(item.item, "*")
    return Repeat(item, mark)


def rules_in(expression: Expression) -> list[str]:
    match expression:
        case Nonterminal(name):
            return [name]
        case Repeat(item, _):
            return rules_in(item)
        case Alternatives(items) | (tuple() as items):
            return [name for item in items for name in rules_in(item)]
    return []


def write_lark(rules: Mapping[str, Expression], tokens: Container[str], title: str) -> str:
    def name(rule: str) -> str:
        return "start" if rule == START else (rule.upper() if rule in tokens else rule).replace("-", "_")

    writer = _EbnfWriter(name, lambda members: "/[{}]/".format(members.replace("/", r"\/")))
    return "\n".join([f"// {title}", *(f"{name(rule)}: {writer.options(side)}" for rule, side in rules.items()), ""])


def write_gbnf(rules: Mapping[str, Expression], title: str) -> str:
    writer = _EbnfWriter(str, "[{}]".format)
    return "\n".join([f"# {title}", *(f"{rule} ::= {writer.options(side)}" for rule, side in rules.items()), ""])


@dataclass(frozen=True)
class _EbnfWriter:
    """The two formats write patterns alike, except for names and classes of characters."""

    name: Callable[[str], str]
    characters: Callable[[str], str]

    def options(self, expression: Expression) -> str:
        return " | ".join(
            map(self.sequence, expression.options if isinstance(expression, Alternatives) else [expression])
        )

    def sequence(self, expression: Expression) -> str:
        return " ".join(map(self.item, expression)) if isinstance(expression, tuple) else self.item(expression)

    def item(self, expression: Expression) -> str:
        match expression:
            case str():
                return _literal(expression)
            case Nonterminal(name):
                return self.name(name)
            case Characters(members):
                return self.characters(members)
            case Repeat(inner, mark):
                return self.item(inner) + mark
        return f"({self.options(expression)})"


def _literal(text: str) -> str:
    """The text in quotes, with the escapes that both formats know. They lack two of JSON's, \\b and \\f."""

    def escaped(character: str) -> str:
        if character.isprintable() or ord(character) > 0xFFFF:
            return json.dumps(character, ensure_ascii=False)[1:-1]
        return f"\\u{ord(character):04x}"

    return f'"{"".join(map(escaped, text))}"'
