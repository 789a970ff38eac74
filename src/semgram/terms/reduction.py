"""Substitution. It reduces as it goes, so terms stay in normal form, and de Bruijn indices rule out capture."""

from collections.abc import Mapping, Sequence

from semgram.errors import LimitError
from semgram.limits import MAX_REDUCTION_STEPS
from semgram.terms.term import (
    APPLICATION,
    BAG,
    LAMBDA,
    SEQUENCE,
    VARIABLE,
    Term,
    bag,
    make,
    sequence,
    variable,
    within_size,
)


def apply(function: Term, *arguments: Term) -> Term:
    """The normal form of `function(*arguments)`."""
    if arguments and function.kind < APPLICATION:
        return make(APPLICATION, "", (function, *arguments))
    try:
        return _Reducer().apply(function, arguments)
    except RecursionError:
        raise LimitError("the meaning nests too deeply or never stops reducing") from None


def instantiate(term: Term, values: Sequence[Term]) -> Term:
    """`term` with its loose variable 0 replaced by `values[0]`, and so on; further ones move down."""
    return _Reducer().substitute(term, values, 0)


def fill(term: Term, values: Mapping[Term, Term]) -> Term:
    """`term` with each subterm that is a key of `values` replaced by its value, a closed term."""
    if term in values:
        return values[term]
    return rebuild(term, [fill(child, values) for child in term.children]) if term.children else term


def shift(term: Term, amount: int, depth: int = 0) -> Term:
    """`term` as it reads under `amount` more lambdas. The `depth` innermost variables stay as they are."""
    if term.reach <= depth or not amount:
        return term
    if term.kind is VARIABLE:
        return variable(term.index + amount)
    depth += term.kind is LAMBDA
    return rebuild(term, [shift(child, amount, depth) for child in term.children])


def rebuild(term: Term, children: Sequence[Term]) -> Term:
    """The normal form of `term` with other children."""
    kind = term.kind
    if kind is BAG:
        return bag(term.label, children)
    if kind is SEQUENCE:
        return sequence(children)
    if kind is APPLICATION and children[0].kind in (APPLICATION, LAMBDA):
        return apply(*children)
    return make(kind, term.label, tuple(children))


class _Reducer:
    """One reduction, with its budget of steps."""

    __slots__ = ("steps",)

    def __init__(self) -> None:
        self.steps = 0

    def apply(self, function: Term, arguments: Sequence[Term]) -> Term:
        while arguments and function.kind is LAMBDA:
            within_size(function)
            taken = 0
            while taken < len(arguments) and function.kind is LAMBDA:
                function, taken = function.children[0], taken + 1
            function, arguments = self.substitute(function, arguments[taken - 1 :: -1], 0), arguments[taken:]
        if not arguments:
            return function
        start = function.children if function.kind is APPLICATION else (function,)
        return make(APPLICATION, "", (*start, *arguments))

    def substitute(self, term: Term, values: Sequence[Term], depth: int) -> Term:
        if term.reach <= depth:
            return term
        kind = term.kind
        if kind is VARIABLE:
            position = term.reach - 1 - depth
            if position >= len(values):
                return variable(term.index - len(values))
            value = values[position]
            return shift(value, depth) if depth and value.reach else value
        self.steps += 1
        if self.steps > MAX_REDUCTION_STEPS:
            raise LimitError(f"the meaning takes more than {MAX_REDUCTION_STEPS:,} steps to reduce")
        depth += kind is LAMBDA
        children = [self.substitute(child, values, depth) if child.reach > depth else child for child in term.children]
        if kind is not APPLICATION:
            return rebuild(term, children)
        return make(kind, "", tuple(children)) if children[0].kind < kind else self.apply(children[0], children[1:])
