"""Categories with variables, and their unification. A variable is a basic category whose name starts with `?`."""

from collections.abc import Iterator, Mapping

from semgram.grammar.categories import Category, Slash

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
