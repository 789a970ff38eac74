"""Slash categories, result first as in NLTK: `X/Y` takes a Y on its right, and `X\\Y` takes one on its left.

`X|Y` takes nothing. It is an X that lacks a Y somewhere inside it; see expansion.py.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import regex

from semgram.notations.base import LETTER, Scanner

RIGHT, LEFT, GAP = "/", "\\", "|"

_TOKEN = regex.compile(rf"{LETTER}+(?:\[(?:{LETTER}|,)*\])?|[/\\][.,_]?[.,]?|\S")


class Slash(NamedTuple):
    result: Category
    direction: str  # in a hand-written lexicon, with any of NLTK's marks after it: see unification.py
    argument: Category

    def __str__(self) -> str:
        # After a slash, the underscore of a name such as `_a` would read as a mark.
        sides = self.result, self.argument
        result, argument = (side if isinstance(side, str) and side[:1] != "_" else f"({side})" for side in sides)
        return f"{result}{self.direction}{argument}"


# A basic category is its name.
Category = str | Slash


def slashes(category: Category) -> list[Slash]:
    """The category and each of its results that still takes an argument, in the order of application."""
    found = []
    while isinstance(category, Slash) and category.direction != GAP:
        found.append(category)
        category = category.result
    return found


def final_result(category: Category) -> str:
    while isinstance(category, Slash):
        category = category.result
    return category


@lru_cache(maxsize=4096)
def read_category(text: str) -> Category:
    scanner = Scanner(_TOKEN, text)
    category = _category(scanner)
    scanner.expect("")
    return category


def _category(scanner: Scanner) -> Category:
    """category := operand (SLASH operand)*"""
    depth = scanner.depth
    category = _operand(scanner)
    while scanner.token[:1] in (RIGHT, LEFT, GAP):
        scanner.descend()
        category = Slash(category, scanner.take(), _operand(scanner))
    scanner.depth = depth
    return category


def _operand(scanner: Scanner) -> Category:
    """operand := NAME | "(" category ")" """
    if not scanner.accept("("):
        return scanner.take() if regex.match(LETTER, scanner.token) else scanner.fail("a category")
    scanner.descend()
    category = _category(scanner)
    scanner.expect(")")
    scanner.ascend()
    return category
