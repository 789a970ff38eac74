"""A parser's derivation as a tree of the choices that generation works with."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from semgram.data.tokens import plain_words
from semgram.generation.index import SENTENCE, Choice, Stock
from semgram.grammar.categories import Category, Slash
from semgram.parsing.derivation import BACKWARD, FORWARD, START, Derivation
from semgram.terms import Term, apply


class Use(NamedTuple):
    """A choice in a derivation, with its word, its place in the text, and its arguments."""

    choice: Choice
    word: str = ""
    start: int = 0
    end: int = 0
    arguments: tuple[Use, ...] = ()

    def all(self) -> list[Use]:
        return [self, *[use for argument in self.arguments for use in argument.all()]]

    def spoken(self, text: str) -> tuple[list[Use], list[str]]:
        """This start and then the uses with words, in order; and the gap before each of them and after the last."""
        uses = [self, *sorted([use for use in self.all() if use.choice.phrases], key=lambda use: use.start)]
        gaps = ["", *[text[left.end : right.start] for left, right in pairwise(uses)], text[uses[-1].end :]]
        return uses, [gap if gap == " " else re.sub(r"\s+", " ", gap) for gap in gaps]


@lru_cache(maxsize=1 << 12)
def word_of(phrase: str) -> str:
    """A phrase as usage names it, whatever its case and spacing."""
    return " ".join(plain_words(phrase)) or phrase


class Reader:
    """Finds the choices that a parser's derivation is made of."""

    def __init__(self, stock: Stock) -> None:
        self.stock, self._choices = stock, dict[tuple[Category, Term, str], Choice | None]()

    def root(self, derivation: Derivation, text: str) -> Use | None:
        whole = derivation.children[0] if derivation.step == START else derivation
        return self._unspoken(SENTENCE, derivation.term, whole, text)

    def _use(self, step: Derivation, text: str) -> Use | None:
        if not step.children:
            key = step.category, step.term, word_of(text[step.start : step.end])
            if key not in self._choices:
                self._choices[key] = self._choice(*key)
            return Use(choice, key[2], step.start, step.end) if (choice := self._choices[key]) else None
        if len(step.children) == 1:
            return self._unspoken(step.category, step.term, step.children[0], text)
        if step.step not in (FORWARD, BACKWARD):
            return None
        function, argument = (self._use(child, text) for child in step.children[:: 1 if step.step == FORWARD else -1])
        return function and argument and Use(*function[:4], (*function.arguments, argument))

    def _unspoken(self, result: Category, term: Term, child: Derivation, text: str) -> Use | None:
        for choice in self.stock.unspoken:
            category = choice.category
            fits = isinstance(category, Slash) and (category.result, category.argument) == (result, child.category)
            if fits and apply(choice.term, child.term) is term:
                return (argument := self._use(child, text)) and Use(choice, arguments=(argument,))
        return None

    def _choice(self, category: Category, term: Term, word: str) -> Choice | None:
        """The choice that has the word, or else one whose frame the parser may have guessed for it."""
        choices = [each for each in self.stock.choices_for(term) if each.category == category and each.term is term]
        having = (choice for choice in choices if word in map(word_of, choice.phrases))
        return next(having, None) or next((choice for choice in choices if choice.filler), None)
