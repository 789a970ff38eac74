"""Taking terms apart: their symbols, their portions, and the functions that they hold."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, permutations
from typing import NamedTuple

from semgram.terms.reduction import instantiate, rebuild, shift
from semgram.terms.term import LAMBDA, VARIABLE, Kind, Term, hole, lambda_, variable

_Terms = tuple[Term, ...]
_MAX_ARITY, _MAX_CUTS, _MAX_PARTS = 3, 2, 2000  # of `parts_of`

PartSummary = tuple[int, Kind, Term | None, int]  # its number of parameters, kind, head and number of children


class Part(NamedTuple):
    """A piece of a meaning, as a function of some of its loose variables, which are given by their indices."""

    body: Term
    parameters: tuple[int, ...] = ()

    def closed(self) -> Term:
        """The function itself, with a lambda for each parameter."""
        loose = [hole(f"loose{index}") for index in range(max(self.parameters, default=-1) + 1)]
        return close(instantiate(self.body, loose), [loose[index] for index in self.parameters])

    def is_same(self, other: "Part") -> bool:
        """Whether parts that stand under different lambdas are one function."""
        is_open = bool(self.parameters) and loose_variables(other.body).issubset(other.parameters)
        return is_open and symbols_in(self.body) == symbols_in(other.body) and self.closed() is other.closed()

    def summary(self) -> PartSummary:
        body = self.body
        return len(self.parameters), body.kind, body.head if body.head.is_symbol else None, len(body.children)


def opened(term: Term) -> Part:
    """The inverse of `Part.closed`."""
    count = 0
    while term.kind is Kind.LAMBDA and not term.label:
        term, count = term.body, count + 1
    return Part(term, tuple(reversed(range(count))))


@lru_cache(maxsize=1 << 15)
def symbols_in(term: Term) -> frozenset[Term]:
    return frozenset([term]) if term.is_symbol else frozenset().union(*map(symbols_in, term.children))


@lru_cache(maxsize=1 << 14)
def loose_variables(term: Term) -> frozenset[int]:
    """The indices of the variables that the term does not bind."""
    if term.kind is VARIABLE:
        return frozenset([term.index])
    inner = frozenset[int]().union(*[loose_variables(child) for child in term.children if child.reach])
    return frozenset([index - 1 for index in inner if index]) if term.kind is LAMBDA else inner


def close(term: Term, places: Sequence[Term]) -> Term:
    """`term` as a function of its closed subterms `places`."""

    def bind(subterm: Term, depth: int) -> Term:
        if subterm in places:
            return variable(depth + len(places) - 1 - places.index(subterm))
        depth += subterm.kind is Kind.LAMBDA
        return rebuild(subterm, [bind(child, depth) for child in subterm.children]) if subterm.children else subterm

    return lambda_(bind(shift(term, len(places)), 0), count=len(places)) if places else term


@lru_cache(maxsize=1 << 12)
def eta_short(term: Term) -> Term:
    """`term` with each `\\x.f(x)` as `f`. Terms that differ only in that way mean the same."""
    if not term.children:
        return term
    term = rebuild(term, [eta_short(child) for child in term.children])
    if term.kind is Kind.LAMBDA and term.body.arguments[-1:] == (variable(0),):
        marker = hole("eta")
        head, *arguments, _ = instantiate(term.body, [marker]).children
        if all(marker not in symbols_in(child) for child in (head, *arguments)):
            return rebuild(term.body, [head, *arguments]) if arguments else head
    return term


def portions(term: Term) -> Iterator[tuple[_Terms, _Terms, _Terms]]:
    """Each range of a sequence or subset of a bag, of two or more children but not all, between the rest."""
    children = term.children
    for length in range(len(children) - 1, 1, -1):
        if term.kind is Kind.SEQUENCE:
            for start in range(len(children) - length + 1):
                yield children[:start], children[start : start + length], children[start + length :]
        elif term.kind is Kind.BAG:
            yield from (((), chosen, rest) for chosen, rest in subsets(children, length))


def subsets(items: _Terms, count: int) -> Iterator[tuple[_Terms, _Terms]]:
    """Each subset of `count` items, with the rest."""
    for picked in combinations(range(len(items)), count):
        yield tuple(items[i] for i in picked), tuple(item for i, item in enumerate(items) if i not in picked)


def first_portions(targets: _Terms, length: int, is_bag: bool) -> Iterable[tuple[_Terms, _Terms]]:
    """Each way to take `length` members off the front of a sequence, or out of a bag, with the rest."""
    if not is_bag or length == len(targets):
        return [(targets[:length], targets[length:])]
    if length == 1:
        return [((target,), targets[:at] + targets[at + 1 :]) for at, target in enumerate(targets)]
    return subsets(targets, length)


@lru_cache(maxsize=256)
def uneven_first(least: int, most: int) -> list[int]:
    """The lengths from `least` to `most`, from both ends inwards."""
    return sorted(range(least, most + 1), key=lambda length: min(length - least, most - length))


@lru_cache(maxsize=256)
def parts_of(whole: Term, with_functions: bool) -> _Terms:
    """Closed terms that a function could be applied to, to give `whole`.

    They are its closed pieces and, `with_functions`, its pieces as functions of their loose variables and of up to
    two of the arguments within them.
    """
    found = _functions(whole) if with_functions else (piece for piece in _pieces(whole) if not piece.reach)
    return tuple(dict.fromkeys(islice(found, _MAX_PARTS)))


def _pieces(term: Term) -> Iterator[Term]:
    """The subterms other than heads, and the portions."""
    yield term
    for child in term.arguments or term.children:
        yield from _pieces(child)
    yield from (rebuild(term, chosen) for _, chosen, _ in portions(term))


def _functions(whole: Term) -> Iterator[Term]:
    for piece in _pieces(whole):
        loose = [hole(f"loose{index}") for index in range(piece.reach)]
        piece = instantiate(piece, loose)
        inner = (each for each in islice(_pieces(piece), 1, _MAX_PARTS) if not each.reach and each not in loose)
        cuttable = [each for each in dict.fromkeys(inner) if each.kind is not Kind.LAMBDA]
        for cuts in (cuts for count in range(_MAX_CUTS + 1) for cuts in combinations(cuttable, count)):
            left = symbols_in(close(piece, cuts))
            places = [*cuts, *(each for each in loose if each in left)]
            if len(places) <= _MAX_ARITY:
                yield from (close(piece, order) for order in permutations(places))
