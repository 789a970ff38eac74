"""Which phrases an argument accepts, as NLTK's CCG lexicons have it.

Features narrow: `NP` accepts `NP[sg]`, but not the reverse. `var` accepts anything, and then stands for it in the
rest of its category. Marks after a slash forbid composition (`,`) or crossing (`.`); `_` takes the other's marks.
"""

from collections.abc import Iterator
from functools import lru_cache

from semgram.grammar.categories import Category, Slash

ANY, ANY_MARKS, NO_COMPOSITION, NO_CROSSING = "var", "_", ",", "."

Substitution = dict[str, Category]  # for ANY and ANY_MARKS


def side(slash: Slash) -> str:
    """RIGHT or LEFT: the direction without its marks."""
    return slash.direction[0]


def bare(basic: str) -> str:
    """A basic category without its features."""
    return basic.partition("[")[0]


def parts(category: Category) -> Iterator[Category]:
    """The category and all those within it."""
    yield category
    if isinstance(category, Slash):
        yield from parts(category.result)
        yield from parts(category.argument)


def is_plain(category: Category) -> bool:
    """Whether the category has no features, `var` or marks, so that only its equal fits it."""
    return all(
        len(part.direction) == 1 if isinstance(part, Slash) else part != ANY and "[" not in part
        for part in parts(category)
    )


@lru_cache(maxsize=1 << 16)
def accept(wanted: Category, given: Category) -> Substitution | None:
    """What `var` and `_` stand for if `given` fills the argument `wanted`; None if it does not."""
    if wanted == ANY:
        return {ANY: given}
    if isinstance(wanted, str):
        fits = isinstance(given, str) and bare(wanted) == bare(given) and _features(wanted) <= _features(given)
        return {} if fits else None
    if isinstance(given, str):
        return {} if given == ANY else None
    ours, theirs = wanted.direction[1:], given.direction[1:]
    found = accept(wanted.result, given.result)
    if found is None or side(wanted) != side(given) or not (ours == theirs or ANY_MARKS in (ours, theirs)):
        return None
    if ANY_MARKS in (ours, theirs):
        found = {ANY_MARKS: ours if theirs == ANY_MARKS else theirs} | found
    rest = accept(substitute(wanted.argument, found), given.argument)
    return None if rest is None else rest | found


def substitute(category: Category, values: Substitution) -> Category:
    if not values or isinstance(category, str):
        return values.get(ANY, ANY) if category == ANY else category
    marks = category.direction[1:]
    direction = f"{side(category)}{values.get(marks, marks)}"
    return Slash(substitute(category.result, values), direction, substitute(category.argument, values))


def _features(basic: str) -> set[str]:
    return set(basic.partition("[")[2].rstrip("]").split(",")) - {""}
