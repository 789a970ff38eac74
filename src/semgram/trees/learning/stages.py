"""How far the learner looks. It starts with small rules and few nonterminals, and widens until it can explain."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, Self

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
    extra: int = 0  # how much more a right side may cost if it has no variables
    is_linear: bool = False  # whether the table does without stubs that copy
    examples: int = 0  # how many of the first examples fill the table, whether or not they were ever missed
    aligns: bool = True  # whether to trust the guess of alignment.py


def first_stages(bounds: Bounds, smallest: int) -> list[Stage]:
    """Stages that suffice for most languages: first within the bounds that are given, and then at them.

    What a stage costs grows quickly with each of its numbers, so these widen in different directions. Some allow a
    rule as large as the `smallest` example.
    """
    ladder = (
        Stage(2, 2, 1, 2, cost=2, weight=1, partners=1),
        Stage(2, 3, 0, 2, cost=4, weight=3, partners=1),
        Stage(2, 3, 2, 2, cost=3, weight=1, partners=1),
        Stage(2, 2, 1, 2, cost=3, weight=2, partners=1),
        Stage(2, 4, 3, 2, cost=3, weight=1, partners=1, extra=1, is_linear=True),
        Stage(2, 4, 0, 3, cost=smallest + 6, weight=8, partners=1),
        Stage(3, 2, 2, 2, cost=3, weight=3, partners=2),
        Stage(4, 2, 1, 3, cost=6, weight=4, partners=1),
        Stage(3, 1, 1, 2, cost=smallest + 6, weight=smallest + 6, partners=1),
        Stage(2, 1, 4, 2, cost=5, weight=1, partners=1, extra=2, is_linear=True),
        Stage(2, 4, 3, 2, cost=4, weight=1, partners=1, extra=2, is_linear=True),
        Stage(2, 4, 3, 2, cost=3, weight=2, partners=1, extra=1),
        Stage(3, 2, 3, 2, cost=5, weight=1, partners=2),
        Stage(3, 3, 3, 2, cost=4, weight=2, partners=2),
    )
    given = _given(bounds)
    within = (
        stage._replace(**{name: min(value, getattr(stage, name)) for name, value in given.items()}) for stage in ladder
    )
    return list(dict.fromkeys([*within, *(stage._replace(**given) for stage in ladder)]))


def later_stages(bounds: Bounds) -> Iterator[Stage]:
    """Stages that widen for ever, and guess nothing."""
    for n in count(2):
        stage = Stage(n, n, n - 1, n, cost=n + 1, weight=n, partners=n, examples=n, aligns=False)
        yield stage._replace(**_given(bounds))


def _given(bounds: Bounds) -> dict[str, Any]:
    return {name: value for name, value in bounds._asdict().items() if value is not None}
