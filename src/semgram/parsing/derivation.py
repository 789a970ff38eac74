"""Derivations: how a sentence's words combine into its meaning. Both charts make them, and all else reads them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from semgram.data.tokens import Token
from semgram.grammar.categories import Category
from semgram.grammar.lexicon import Statement
from semgram.notations.base import placed
from semgram.terms import Kind, Term, apply, fill

# The names of the steps that every grammar has.
LEAF, FORWARD, BACKWARD, UNARY, START = "", ">", "<", "rule", "start"
INTRODUCTION = "I"  # after a slash, the name of the Lambek calculus's step that discharges an assumption


class Instance(NamedTuple):
    """An entry, frame, rule or start of the lexicon, as one step uses it."""

    statement: Statement
    template: Term  # with a gap where it has a filler
    filler: Term | None
    source: str  # how it was found; see lookup.py
    family: str  # of a name or an open class
    first: int  # it covers the tokens from this one up to `end`; a rule or a start covers none
    end: int


@dataclass(slots=True, unsafe_hash=True)
class Derivation:
    """One step and those below it. It covers `sentence[start:end]`; words there that no leaf covers are skipped."""

    category: Category
    start: int
    end: int
    step: str = LEAF
    children: tuple[Derivation, ...] = ()  # in the order of the sentence
    # The step's term is this applied to its children's terms. Plain application needs none.
    combinator: Term | None = field(default=None, repr=False)
    entry: Instance | None = field(default=None, repr=False)
    score: float = field(default=0.0, repr=False, compare=False)
    _term: Term | None = field(default=None, repr=False, compare=False)

    @property
    def term(self) -> Term:
        """It is worked out when first asked for, and from all of a function's arguments at once."""
        if self._term is None:
            arguments, step = [], self
            while step._term is None and step.combinator is None:
                step, argument = step.function_and_argument()
                arguments.append(argument.term)
            if step._term is None:
                arguments += [child.term for child in reversed(step.children)]
            function = step._term or step.combinator
            assert function
            self._term = apply(function, *reversed(arguments)) if arguments else function
        return self._term

    def function_and_argument(self) -> tuple[Derivation, Derivation]:
        """The children of a step of application."""
        left, right = self.children
        return (left, right) if self.step == FORWARD else (right, left)

    def leaves(self) -> list[Derivation]:
        """The entries used, from left to right."""
        leaves, stack = [], [self]
        while stack:
            derivation = stack.pop()
            if derivation.children:
                stack += derivation.children
            elif derivation.start < derivation.end:
                leaves.append(derivation)
        return leaves[::-1]

    def spine(self) -> tuple[Derivation, list[Derivation]]:
        """The leaf, rule or start that heads this step, and the arguments that it takes, in order."""
        head, arguments = self, []
        while head.step in (FORWARD, BACKWARD) and len(head.children) == 2:
            head, argument = head.function_and_argument()
            arguments.append(argument)
        return head, [*head.children, *reversed(arguments)]

    def is_applicative(self) -> bool:
        """Whether it only applies the lexicon's statements, with no composition, type raising or assumption."""
        head, arguments = self.spine()
        return head.entry is not None and all(argument.is_applicative() for argument in arguments)

    def with_children(self, children: tuple[Derivation, ...]) -> Derivation:
        """The same step, with the same term, over other children."""
        return replace(self, children=children, _term=self.term)

    def tidied(self) -> Derivation:
        """The derivation as users see it: without assumptions, and without the steps that then change nothing."""
        children = tuple([child.tidied() for child in self.children if child.start < child.end])
        if len(children) != 1 or children[0].category != self.category or self.step == UNARY:
            return self.with_children(children)
        if self.step == START and children[0].term is not self.term:
            return self.with_children(children)
        is_marked = self.step.endswith(INTRODUCTION) and children[0].children
        return replace(children[0], step=children[0].step + self.step) if is_marked else children[0]


def placed_meaning(derivation: Derivation, text: str, tokens: Sequence[Token]) -> Term:
    """The meaning with each constant `placed` at its word, for notations that write where that stands."""
    if not derivation.children:
        words = tokens[derivation.entry.first : derivation.entry.end] if derivation.entry else ()
        return _placed_entry(derivation.term, tuple([(word.word, len(text[: word.end].split()) - 1) for word in words]))
    parts = derivation.children if derivation.combinator else derivation.function_and_argument()
    terms = [placed_meaning(part, text, tokens) for part in parts]
    return apply(derivation.combinator, *terms) if derivation.combinator else apply(*terms)


@lru_cache(maxsize=1 << 14)
def _placed_entry(term: Term, words: tuple[tuple[str, int], ...]) -> Term:
    """Of a phrase's words, a constant takes the one that is spelled most like it."""

    def position(name: str) -> int:
        return max((len(commonprefix([word, name.casefold()])), at) for word, at in words)[1]

    constants = [symbol for symbol in term.symbols() if symbol.kind is Kind.CONSTANT and words]
    return fill(term, {symbol: placed(symbol, position(symbol.label)) for symbol in constants})
