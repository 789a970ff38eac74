"""How a wrong answer differs from the expected meaning, in a form that like mistakes share.

For "dim the hall to 5", the answer `dim(scene="hall", level=5)` lacks `room=<text>` and has `scene=<text>` instead.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from semgram.data.tokens import plain_words
from semgram.grammar.classes import Classes
from semgram.grammar.lexicon import Lexicon
from semgram.notations.base import quote
from semgram.terms import ARGUMENTS, LIST, RECORD, Kind, Term, constant
from semgram.terms.schema import ANY_TEXT


class Confusion(NamedTuple):
    """Both sides are empty where the symbols are right and their arrangement is not."""

    missing: tuple[str, ...] = ()
    instead: tuple[str, ...] = ()


class _Part(NamedTuple):
    symbol: Term
    slot: Term | None = None  # of a string or a number: the role or head that it stands under


class Comparer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._notation, self._classes = lexicon.notation, Classes(lexicon)

    def confusion(self, sentence: str, expected: Term, answer: Term) -> Confusion:
        wanted, given = Counter(_parts(expected)), Counter(_parts(answer))
        missing, extra = wanted - given, given - wanted
        return Confusion(self._unmatched(missing, extra, sentence), self._unmatched(extra, missing, sentence))

    def _unmatched(self, parts: Counter[_Part], others: Counter[_Part], sentence: str) -> tuple[str, ...]:
        """The parts that are not just another way to write one of the others. A slot is named once, with its value."""
        left = [part for part in parts if not any(self._agree(part, other) for other in others)]
        slots = {part.slot for part in left}
        return tuple(sorted({self._name(part, sentence) for part in left if part.symbol not in slots}))

    def _agree(self, part: _Part, other: _Part) -> bool:
        return all(a is b or (a and b and self._notation.agree(a, b)) for a, b in zip(part, other, strict=True))

    def _name(self, part: _Part, sentence: str) -> str:
        symbol, name = part.symbol, part.symbol.label
        if symbol.kind is Kind.NUMBER:
            name = "<number>"
        elif symbol.kind is Kind.STRING:
            is_copied = self._classes.leader(symbol) is ANY_TEXT and _letters(name) in _letters(sentence)
            name = "<text>" if is_copied else quote(name)
        return f"{part.slot.label}={name}" if part.slot else name


def _parts(term: Term) -> Iterator[_Part]:
    stack = [_Part(term)]
    while stack:
        term, slot = stack.pop()
        if term.is_symbol:
            yield _Part(term, slot if term.kind in (Kind.STRING, Kind.NUMBER) else None)
        elif term.kind is Kind.BAG and term.label not in (RECORD, ARGUMENTS):
            yield _Part(constant(term.label))
        if term.arguments and term.head.is_symbol and term.head is not LIST:
            yield _Part(term.head)
            stack += [_Part(argument, term.head) for argument in term.arguments]
        else:
            stack += [_Part(child, slot) for child in term.children]


def _letters(text: str) -> str:
    return "".join(plain_words(text))
