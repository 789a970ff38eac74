"""Categories with variables, and their unification. A variable is a basic category whose name starts with `?`."""

from collections.abc import Iterator, Mapping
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


VARIABLE_MARK = "?"

Bindings = Mapping[str, Category]


def is_variable(category: Category) -> bool:
    return isinstance(category, str) and category[0] == VARIABLE_MARK


def basics_in(category: Category) -> Iterator[str]:
    """The basic categories and variables in a category, from left to right."""
    if isinstance(category, str):
        yield category
    else:
        yield from basics_in(category.result)
        yield from basics_in(category.argument)


def variables_in(category: Category) -> list[str]:
    return [name for name in basics_in(category) if name[0] == VARIABLE_MARK]


def resolve(category: Category, bindings: Bindings) -> Category:
    """The category with each bound name replaced by its value."""
    if isinstance(category, str):
        return resolve(bindings[category], bindings) if category in bindings else category
    return Slash(resolve(category.result, bindings), category.direction, resolve(category.argument, bindings))


def unify(first: Category, second: Category, bindings: Bindings) -> Bindings | None:
    """The most general extension of `bindings` that makes two categories equal, if there is one."""
    while isinstance(first, str) and first in bindings:
        first = bindings[first]
    while isinstance(second, str) and second in bindings:
        second = bindings[second]
    if first == second:
        return bindings
    # Of two variables, the one with the earlier name stays, whichever is given first.
    if is_variable(second) and not (is_variable(first) and str(first) > str(second)):
        first, second = second, first
    if isinstance(first, str):
        is_free = is_variable(first) and first not in basics_in(resolve(second, bindings))
        return {**bindings, first: second} if is_free else None
    if isinstance(second, str) or first.direction != second.direction:
        return None
    extended = unify(first.result, second.result, bindings)
    return None if extended is None else unify(first.argument, second.argument, extended)


def merge(first: Bindings, second: Bindings) -> Bindings | None:
    """The most general bindings that hold all of both, if there are any."""
    if not first or not second:
        return first or second
    merged: Bindings | None = first
    for name, value in second.items():
        merged = None if merged is None else unify(name, value, merged)
    return merged
