"""The choices that a hand-written lexicon needs besides those with the meaning's own symbols.

- Phrases with a gap, under composition or the Lambek calculus. `john sees` is an `S/NP` because, with an assumed NP
  after it, it is an S. The assumed phrase has no words, and its meaning is a hole.
- An entry with `var`, for each category that `var` might stand for.
- Words to fill a slot whose meaning is ignored, as `it` does for `rains => S\\NP {\\x.rain}`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from semgram.generation.index import Choice, Stock
from semgram.grammar.categories import RIGHT, Category, Slash, final_result, slashes
from semgram.grammar.lexicon import APPLICATION, IDENTITY
from semgram.grammar.unification import ANY, accept, parts, side, substitute
from semgram.terms import Term, apply, hole
from semgram.terms.parts import symbols_in
from semgram.terms.patterns import Part, Splits, opened

_DUMMIES = 20
_WEIGHT = -0.5  # a derivation without gaps comes first


@dataclass(eq=False, kw_only=True)
class Assumption(Choice):
    """The rule that makes an `X/Y` of an X that ends in a gap, or an `X\\Y` of one that starts with it."""

    gap: Choice
    edge: int

    def splits(self, part: Part) -> Splits:
        return Splits(((opened(apply(part.closed(), self.gap.term)),),), 1)

    def discharged(self, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
        """The choices without the gap; none if it is not at the edge."""
        if choices[self.edge] is not self.gap:
            return ()
        return choices[:-1] if self.edge else choices[1:]


def with_implied(choices: list[Choice], stock: Stock) -> list[Choice]:
    gaps = _gaps(choices) if stock.lexicon.calculus != APPLICATION else ()
    return list(dict.fromkeys([*choices, *_instances(choices), *_dummies(choices, stock), *gaps]))


def _instances(choices: list[Choice]) -> Iterator[Choice]:
    for choice in [choice for choice in choices if final_result(choice.category) == ANY]:
        for value in dict.fromkeys([slot for other in choices if other.phrases for slot in slashes(other.category)]):
            if ANY not in parts(value):
                yield replace(choice, category=substitute(choice.category, {ANY: value}))


def _dummies(choices: list[Choice], stock: Stock) -> Iterator[Choice]:
    for wanted in dict.fromkeys([slot for choice in choices for slot in _ignored(choice.category, choice.template)]):
        yield from islice((choice for choice in stock.listed if accept(wanted, choice.category) is not None), _DUMMIES)


@lru_cache(maxsize=1 << 12)
def _ignored(category: Category, term: Term) -> list[Category]:
    """The categories of the arguments that the term does not use."""
    marks = {hole(str(position)): slot.argument for position, slot in enumerate(slashes(category))}
    used = symbols_in(apply(term, *marks))
    return [argument for mark, argument in marks.items() if mark not in used]


def _gaps(choices: list[Choice]) -> Iterator[Choice]:
    """An assumption and its gap for each function that one of them takes as an argument."""
    arguments = (part for choice in choices for slot in slashes(choice.category) for part in parts(slot.argument))
    for wanted in dict.fromkeys(argument for argument in arguments if isinstance(argument, Slash)):
        gap, edge = Choice(wanted.argument, hole(f"gap in {wanted}")), -1 if side(wanted) == RIGHT else 0
        yield gap
        yield Assumption(Slash(wanted, RIGHT, wanted.result), IDENTITY, weight=_WEIGHT, gap=gap, edge=edge)
