"""Phrases with a gap, for lexicons that combine by composition or the Lambek calculus.

`john sees` is an `S/NP` because, with an assumed NP after it, it is an S. The assumed phrase has no words, and its
meaning is a hole.
"""

from dataclasses import dataclass

from semgram.generation.splitting import Part, Splits, opened
from semgram.generation.stock import Choice
from semgram.grammar.agreement import parts, side
from semgram.grammar.categories import RIGHT, Slash, slashes
from semgram.grammar.lexicon import IDENTITY
from semgram.terms import apply, hole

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


def with_gaps(choices: list[Choice]) -> list[Choice]:
    """The choices, with an assumption and its gap for each function that one of them takes as an argument."""
    arguments = (part for choice in choices for slot in slashes(choice.category) for part in parts(slot.argument))
    added = list[Choice]()
    for wanted in dict.fromkeys(argument for argument in arguments if isinstance(argument, Slash)):
        gap, edge = Choice(wanted.argument, hole(f"gap in {wanted}")), -1 if side(wanted) == RIGHT else 0
        added += gap, Assumption(Slash(wanted, RIGHT, wanted.result), IDENTITY, weight=_WEIGHT, gap=gap, edge=edge)
    return [*choices, *added]
