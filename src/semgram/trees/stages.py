"""What keeps the search for rules small.

A stage is one setting of limits on rules and stubs. The learner starts with narrow stages, and takes wider ones until
it can derive the examples. The first stages also guess which words go with which symbols.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple, Self

from semgram.errors import SemgramError
from semgram.limits import MAX_TREE_RANK
from semgram.terms import Term
from semgram.trees.rules import Phrase, symbols


class GrammarBounds(NamedTuple):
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


class SearchStage(NamedTuple):
    p: int
    q: int
    r: int
    k: int
    cost: int  # the most that a rule may cost; see CandidateRule.cost
    weight: int  # the most terminals, and the most words, of a stub in the observation table
    partners: int  # the environments that each such stub brings to the table
    extra: int = 0  # how much more a right side may cost if it has no variables
    is_linear: bool = False  # whether the table does without stubs that copy
    examples: int = 0  # how many of the first examples fill the table, whether or not they were ever missed
    uses_cooccurrence: bool = True  # whether rules must respect Cooccurrence


def first_stages(bounds: GrammarBounds, smallest: int) -> list[SearchStage]:
    """Stages that suffice for most languages: first within the bounds that are given, and then at them.

    What a stage costs grows quickly with each of its numbers, so these widen in different directions. Some allow a
    rule as large as the `smallest` example.
    """
    ladder = (
        SearchStage(2, 2, 1, 2, cost=2, weight=1, partners=1),
        SearchStage(2, 3, 0, 2, cost=4, weight=3, partners=1),
        SearchStage(2, 3, 2, 2, cost=3, weight=1, partners=1),
        SearchStage(2, 2, 1, 2, cost=3, weight=2, partners=1),
        SearchStage(2, 4, 3, 2, cost=3, weight=1, partners=1, extra=1, is_linear=True),
        SearchStage(2, 4, 0, 3, cost=smallest + 6, weight=8, partners=1),
        SearchStage(3, 2, 2, 2, cost=3, weight=3, partners=2),
        SearchStage(4, 2, 1, 3, cost=6, weight=4, partners=1),
        SearchStage(3, 1, 1, 2, cost=smallest + 6, weight=smallest + 6, partners=1),
        SearchStage(2, 1, 4, 2, cost=5, weight=1, partners=1, extra=2, is_linear=True),
        SearchStage(2, 4, 3, 2, cost=4, weight=1, partners=1, extra=2, is_linear=True),
        SearchStage(2, 4, 3, 2, cost=3, weight=2, partners=1, extra=1),
        SearchStage(3, 2, 3, 2, cost=5, weight=1, partners=2),
        SearchStage(3, 3, 3, 2, cost=4, weight=2, partners=2),
    )
    given = _given(bounds)
    within = (
        stage._replace(**{name: min(value, getattr(stage, name)) for name, value in given.items()}) for stage in ladder
    )
    return list(dict.fromkeys([*within, *(stage._replace(**given) for stage in ladder)]))


def later_stages(bounds: GrammarBounds) -> Iterator[SearchStage]:
    """Stages that widen for ever, and guess nothing."""
    for n in count(2):
        stage = SearchStage(n, n, n - 1, n, cost=n + 1, weight=n, partners=n, examples=n, uses_cooccurrence=False)
        yield stage._replace(**_given(bounds))


def _given(bounds: GrammarBounds) -> dict[str, Any]:
    return {name: value for name, value in bounds._asdict().items() if value is not None}


class Cooccurrence:
    """A guess that saves most queries about pairs: words and symbols that always occur together come from one rule.

    If "loves" and Love occur in just the same members, they form a group, and no rule may have one without the other.
    """

    def __init__(self, members: Collection[Phrase] = ()) -> None:
        where = defaultdict[object, int](int)  # for each word and symbol, the members that hold it, as bits
        for number, (words, tree) in enumerate(members):
            for part in (*words, *symbols(tree)) if words else ():
                where[part] |= 1 << number
        of_words = {mask for part, mask in where.items() if isinstance(part, str)}
        of_symbols = {mask for part, mask in where.items() if isinstance(part, Term)}
        groups = {mask: 1 << number for number, mask in enumerate(of_words & of_symbols - {(1 << len(members)) - 1})}
        self._groups: dict[object, int] = {part: groups[mask] for part, mask in where.items() if mask in groups}

    def groups(self, parts: Iterable[object]) -> int:
        """The groups that some words or symbols belong to, as bits. The two sides of a rule should have the same."""
        found = 0
        for part in parts:
            found |= self._groups.get(part, 0)
        return found

    def admits(self, words: Iterable[object], tree: Term) -> bool:
        return not self._groups or self.groups(words) == self.groups(symbols(tree))
