"""Derivations: how a sentence's words combine into its meaning."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from semgram.grammar.categories import Category
from semgram.terms import Term

# The names of the steps that every grammar has.
ENTRY, FORWARD, BACKWARD, UNARY, START = "", ">", "<", "rule", "start"


@dataclass(frozen=True, slots=True)
class Derivation:
    """One step and those below it. It covers `sentence[start:end]`; words there that no leaf covers are skipped."""

    category: Category
    term: Term
    start: int
    end: int
    step: str = ENTRY
    children: tuple[Derivation, ...] = ()  # in the order of the sentence

    def leaves(self) -> Iterator[Derivation]:
        """The entries used, from left to right."""
        stack = [self]
        while stack:
            derivation = stack.pop()
            stack.extend(reversed(derivation.children))
            if not derivation.children:
                yield derivation
