"""How far the learner looks. It starts with small rules and few nonterminals, and widens until it can explain."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, Self

from semgram.errors import SemgramError
from semgram.limits import MAX_TREE_RANK


class Bounds(NamedTuple):
    """The paper's parameters. One that is None grows with the stage."""

    p: int | None = None  # copies of a variable in a rule
    q: int | None = None  # nonterminals on a right side
    r: int | None = None  # the rank of a nonterminal
    k: int | None = None  # stubs or environments that name a nonterminal

    def checked(self) -> Self:
        for name, value, least in zip(self._fields, self, (1, 0, 0, 1), strict=True):
            if value is not None and not least <= value <= MAX_TREE_RANK:
                raise SemgramError(f"{name} must be from {least} to {MAX_TREE_RANK}")
        return self


class Stage(NamedTuple):
    p: int
    q: int
    r: int
    k: int
    cost: int  # of a right side: its slots, and its terminals or its words if those are more
    weight: int  # the terminals, and the words, of a stub in the table
    partners: int  # the environments that each such stub brings to the table
    aligns: bool = True  # whether to trust the guess of alignment.py
    is_cheap: bool = False  # whether it is worth trying merely for a tidier grammar


_FIRST = (
    Stage(2, 2, 1, 2, cost=2, weight=1, partners=1, is_cheap=True),
    Stage(2, 3, 2, 2, cost=3, weight=1, partners=1, is_cheap=True),
    Stage(2, 2, 1, 2, cost=3, weight=2, partners=1, is_cheap=True),
    Stage(3, 2, 2, 2, cost=3, weight=3, partners=2),
    Stage(3, 2, 3, 2, cost=4, weight=1, partners=2),
    Stage(3, 3, 3, 2, cost=4, weight=2, partners=2),
)


def stages(bounds: Bounds) -> Iterator[Stage]:
    """Ever wider stages, at the bounds that are given."""
    given = {name: value for name, value in bounds._asdict().items() if value is not None}
    later = (Stage(n - 1, n - 1, n - 1, n - 2, cost=n, weight=n - 1, partners=n - 1, aligns=False) for n in count(4))
    for ladder in (_FIRST, later):
        yield from (stage._replace(**given) for stage in ladder)
