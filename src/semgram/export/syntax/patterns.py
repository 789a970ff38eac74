"""The right sides of the rules of a context-free grammar of text. A string is itself, and a tuple is a sequence."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str


@dataclass(frozen=True)
class Characters:
    """Any one character of a class, written as in a regular expression."""

    members: str


@dataclass(frozen=True)
class Choice:
    options: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repeat:
    item: Pattern
    mark: str  # ?, * or +


Pattern = str | tuple["Pattern", ...] | Rule | Characters | Choice | Repeat

NOTHING = Choice(())


def either(*options: Pattern) -> Pattern:
    flat = (each for option in options for each in (option.options if isinstance(option, Choice) else [option]))
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else Choice(distinct)


def optional(*items: Pattern) -> Pattern:
    return Repeat(items, "?")


def many(*items: Pattern) -> Pattern:
    return Repeat(items, "*")


def some(*items: Pattern) -> Pattern:
    return Repeat(items, "+")


def pruned(pattern: Pattern, live: Mapping[str, Pattern]) -> Pattern:
    """The pattern, flattened, with what `live` gives for each rule, and without the options that need other rules."""
    match pattern:
        case Rule(name):
            return live.get(name, NOTHING)
        case Choice(options):
            kept = [pruned(option, live) for option in options]
            return _repeated(either(*filter(None, kept)), "?") if () in kept else either(*kept)
        case Repeat(item, mark):
            return _repeated(pruned(item, live), mark)
        case tuple():
            items = [pruned(item, live) for item in pattern]
            flat = tuple(each for item in items if item for each in (item if isinstance(item, tuple) else [item]))
            return NOTHING if NOTHING in flat else flat[0] if len(flat) == 1 else flat
    return pattern or ()


def _repeated(item: Pattern, mark: str) -> Pattern:
    if item == NOTHING or not item:
        return item if mark == "+" else ()
    if isinstance(item, Repeat):
        return item if item.mark == mark else Repeat(item.item, "*")
    return Repeat(item, mark)


def rules_in(pattern: Pattern) -> list[str]:
    match pattern:
        case Rule(name):
            return [name]
        case Repeat(item, _):
            return rules_in(item)
        case Choice(items) | (tuple() as items):
            return [name for item in items for name in rules_in(item)]
    return []
