r"""Matching categories: whether a phrase fills a function's argument, and what that says about their variables.

    wanted    given
    NP        NP[sg]    fits: a phrase may have more features than are asked for
    var       S\NP      fits, and `var` stands for S\NP in the function's result
    S/_NP     S/.NP     fits, and the mark `_` stands for `.`
    S\?a      ?b\NP     fits, if ?a is NP and ?b is S

Features, `var` and the marks on slashes are NLTK's, and `var` and `_` keep their values for one step only. A name that
starts with `?` is a variable of the exact learner or of type inference, and keeps its value from then on.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from semgram.grammar.categories import Category, Slash

ANY, ANY_MARKS, NO_COMPOSITION, NO_CROSSING = "var", "_", ",", "."

VARIABLE_MARK = "?"

Bindings = Mapping[str, Category]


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


def is_variable(category: Category) -> bool:
    return isinstance(category, str) and category[:1] == VARIABLE_MARK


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


def substitute(category: Category, values: Bindings) -> Category:
    """The category with the values of `var` and `_` in their places. Unlike a variable's, these may hold `var` too."""
    if not values or isinstance(category, str):
        return values.get(ANY, ANY) if category == ANY else category
    marks = category.direction[1:]
    direction = f"{side(category)}{values.get(marks, marks)}"
    return Slash(substitute(category.result, values), direction, substitute(category.argument, values))


def lasting(bindings: Bindings) -> Bindings:
    """The bindings without those of `var` and `_`."""
    if ANY not in bindings and ANY_MARKS not in bindings:
        return bindings
    return {name: value for name, value in bindings.items() if name not in (ANY, ANY_MARKS)}


@lru_cache(maxsize=1 << 16)
def accept(wanted: Category, given: Category) -> Bindings | None:
    """The bindings under which `given` fills the argument `wanted`, or None if it does not."""
    return unify(wanted, given, {}, is_argument=True)


def unify(wanted: Category, given: Category, bindings: Bindings, is_argument: bool = False) -> Bindings | None:
    """The most general extension of `bindings` that makes two categories equal, if there is one.

    If `wanted` is a function's argument, `given` need only fit it, as features, `var` and `_` allow.
    """
    while isinstance(wanted, str) and wanted in bindings:
        wanted = bindings[wanted]
    while isinstance(given, str) and given in bindings:
        given = bindings[given]
    if is_argument and wanted == ANY:
        return {**bindings, ANY: given}
    if wanted == given and (not is_argument or isinstance(wanted, str)):
        return bindings
    if isinstance(wanted, str) or isinstance(given, str):
        # Of two variables, the one with the earlier name stays, whichever is given first.
        if is_variable(given) and not (is_variable(wanted) and str(wanted) > str(given)):
            wanted, given = given, wanted
        if is_variable(wanted):
            name = str(wanted)
            return None if name in basics_in(resolve(given, bindings)) else {**bindings, name: given}
        return bindings if is_argument and _subsumes(wanted, given) else None
    ours, theirs = wanted.direction[1:], given.direction[1:]
    has_any_marks = is_argument and ANY_MARKS in (ours, theirs)
    if wanted.direction != given.direction and not (has_any_marks and side(wanted) == side(given)):
        return None
    if (found := unify(wanted.result, given.result, bindings, is_argument)) is None:
        return None
    if not is_argument:
        return unify(wanted.argument, given.argument, found)
    if has_any_marks:
        found = {ANY_MARKS: ours if theirs == ANY_MARKS else theirs, **found}
    rest = unify(substitute(wanted.argument, found), given.argument, lasting(found), is_argument)
    return None if rest is None else {**rest, **found}  # the first value of `var` or `_` stands


def _subsumes(wanted: Category, given: Category) -> bool:
    """Whether `given` fits `wanted`, where at least one of them is basic."""
    if isinstance(wanted, Slash):
        return given == ANY
    return isinstance(given, str) and bare(wanted) == bare(given) and _features(wanted) <= _features(given)


def _features(basic: str) -> set[str]:
    return set(basic.partition("[")[2].rstrip("]").split(",")) - {""}


def merge(first: Bindings, second: Bindings) -> Bindings | None:
    """The most general bindings that hold all of both, if there are any."""
    if not first or not second:
        return first or second
    merged: Bindings | None = first
    for name, value in second.items():
        merged = None if merged is None else unify(name, value, merged)
    return merged
