"""Splitting a meaning: which arguments would make an entry's term into it?

    splits(\\y P x.(P(x) & near(x,y)), 2, \\x.(goat(x) & near(x,ann)))    (ann, \\x.goat(x))

Nearly all entries apply their arguments to bound variables only. Those are matched in place, in one pass over the
entry, and no lambda is built or opened. The rest, such as `\\P.P(ann)`, go to the general matcher.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, compress, islice
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.terms import Kind, Term, apply, hole, instantiate, variable
from semgram.terms.matching import Matcher, is_unknown, unknown
from semgram.terms.parts import choices, close, symbols_in
from semgram.terms.term import APPLICATION, BAG, HOLE, LAMBDA, SEQUENCE, VARIABLE, make

MAX_SPLITS = 256  # of one meaning by one entry; a large bag has more, and the most uneven are kept
_MATCHER_STEPS = 20_000
_LARGEST_REMEMBERED = 80
_WIDTH_OF_A_STEP = 60  # a wider part takes longer to split

_Terms = tuple[Term, ...]
_Scope = tuple[int, ...]  # for each variable of the pattern, the index of the same variable in the target


class Part(NamedTuple):
    """A piece of a meaning, as a function of some of its loose variables, which are given by their indices."""

    body: Term
    parameters: tuple[int, ...] = ()

    def closed(self) -> Term:
        loose = [hole(f"loose{index}") for index in range(max(self.parameters, default=-1) + 1)]
        return close(instantiate(self.body, loose), [loose[index] for index in self.parameters])


Split = tuple[Part | None, ...]  # None for an argument that the entry ignores
Outline = tuple[int, Kind, Term | None, int]  # of a part: its parameters, kind, head and children
_Known = dict[Term, Part]


class Splits(NamedTuple):
    splits: tuple[Split, ...]
    steps: int  # the work that they took


def opened(term: Term) -> Part:
    count = 0
    while term.kind is LAMBDA and not term.label:
        term, count = term.body, count + 1
    return Part(term, tuple(reversed(range(count))))


def splits(function: Term, slots: tuple[bool, ...], part: Part, empties: frozenset[Term] = frozenset()) -> Splits:
    """Each way to give `function` its arguments so that it means `part`.

    `slots` says for each argument whether it may be a function. Any may be one of the `empties`.
    """
    return (_remembered if part.body.size <= _LARGEST_REMEMBERED else _splits)(function, slots, part, empties)


def _splits(function: Term, slots: tuple[bool, ...], part: Part, empties: frozenset[Term]) -> Splits:
    pattern, unknowns, is_simple = _pattern(function, len(slots), len(part.parameters))
    if is_simple:
        found = islice(_match(pattern, part.body, part.parameters[::-1], {}, empties), MAX_SPLITS)
        distinct = dict.fromkeys([tuple(map(known.get, unknowns)) for known in found])
        return Splits(tuple(distinct), (1 + len(distinct)) * (1 + len(part.body.children) // _WIDTH_OF_A_STEP))
    nested = (symbols_in(each) for term in pattern.subterms() if is_unknown(term.head) for each in term.arguments)
    guesses_functions = not frozenset(compress(unknowns, slots)).isdisjoint(chain.from_iterable(nested))
    matcher, distinct = Matcher(_MATCHER_STEPS, guesses_functions), {}
    with suppress(LimitError):
        for solution in islice(matcher.solve(apply(function, *unknowns), part.closed()), MAX_SPLITS):
            distinct[tuple([opened(solution[each]) if each in solution else None for each in unknowns])] = None
    return Splits(tuple(distinct), _MATCHER_STEPS - matcher.steps)


_remembered = lru_cache(maxsize=1 << 14)(_splits)


def outline_of(part: Part) -> Outline:
    body = part.body
    return len(part.parameters), body.kind, body.head if body.head.is_symbol else None, len(body.children)


@lru_cache(maxsize=1 << 16)
def may_split(function: Term, arity: int, outline: Outline) -> bool:
    """A quick test, from the top of a part alone. `function` may be a frame's term, which stands for any symbol."""
    parameters, kind, head, width = outline
    pattern, _, is_simple = _pattern(function, arity, parameters)
    if not is_simple or is_unknown(pattern.head):
        return True
    if pattern.kind >= SEQUENCE:
        stretches = any(is_unknown(child.head) for child in pattern.children)
        return pattern.kind is kind and (
            len(pattern.children) <= width if stretches else len(pattern.children) == width
        )
    return len(pattern.children) == width and (pattern.head in (head, hole()) or not pattern.head.is_symbol)


@lru_cache(maxsize=1 << 14)
def _pattern(function: Term, arity: int, parameters: int) -> tuple[Term, _Terms, bool]:
    """The function applied to unknowns and then variables, the unknowns, and whether these take only variables."""
    unknowns = tuple([unknown(str(position)) for position in range(arity)])
    pattern = apply(function, *unknowns, *map(variable, reversed(range(parameters))))
    return pattern, unknowns, _is_simple(pattern)


def _is_simple(pattern: Term) -> bool:
    if pattern.kind is APPLICATION and is_unknown(pattern.children[0]):
        return len({each for each in pattern.arguments if each.kind is VARIABLE}) == len(pattern.arguments)
    return all(map(_is_simple, pattern.children))


def _match(pattern: Term, target: Term, scope: _Scope, known: _Known, empties: frozenset[Term]) -> Iterator[_Known]:
    kind, children = pattern.kind, pattern.children
    head = children[0] if kind is APPLICATION else pattern
    if head.kind is HOLE and is_unknown(head):
        part = Part(target, tuple([scope[argument.reach - 1] for argument in children[1:]]))
        if head in known:
            if known[head] == part or (known[head].body.size == target.size and _same(known[head], part)):
                yield known
        elif not target.reach or _loose(target).issubset(part.parameters):
            yield {**known, head: part}
    elif kind is VARIABLE:
        if target.kind is VARIABLE and scope[pattern.reach - 1] == target.reach - 1:
            yield known
    elif not children:
        if pattern is target:
            yield known
    elif kind >= SEQUENCE:
        members = target.members(kind, pattern.label)
        if len(members) >= len(children) or empties:
            yield from _members(pattern, _in_matching_order(pattern), members, scope, known, empties)
    elif kind is not target.kind or pattern.label != target.label or len(children) != len(target.children):
        return
    elif kind is LAMBDA:
        yield from _match(children[0], target.children[0], (0, *[index + 1 for index in scope]), known, empties)
    elif head.children or head.kind is VARIABLE or head is target.children[0]:
        found, first = [known], int(head.is_symbol)
        for child, other in zip(children[first:], target.children[first:], strict=True):
            found = [*islice((new for old in found for new in _match(child, other, scope, old, empties)), MAX_SPLITS)]
        yield from found


def _members(
    whole: Term, patterns: _Terms, targets: _Terms, scope: _Scope, known: _Known, empties: frozenset[Term]
) -> Iterator[_Known]:
    """Share out the members of a bag or sequence. An unknown may take several."""
    if not patterns:
        if not targets:
            yield known
        return
    first, rest, kind, label = patterns[0], patterns[1:], whole.kind, whole.label
    least = 0 if empties and make(kind, label) in empties else 1
    if not is_unknown(first.head):
        lengths: Sequence[int] = (1,)
    elif first.head in known:
        lengths = (len(known[first.head].body.members(kind, label)),)
    else:
        copies = patterns.count(first)
        most = (len(targets) - least * (len(patterns) - copies)) // copies
        lengths = _uneven_first(least, most) if copies < len(patterns) else [most] * (most >= least)
    ways = (_portions(targets, length, kind is BAG) for length in lengths if length <= len(targets))
    for chosen, others in islice(chain.from_iterable(ways), MAX_SPLITS):
        if kind is SEQUENCE and rest and rest[0] is first and others[: len(chosen)] != chosen:
            continue
        for extended in _match(
            first, chosen[0] if len(chosen) == 1 else make(kind, label, chosen), scope, known, empties
        ):
            yield from _members(whole, rest, others, scope, extended, empties)


def _portions(targets: _Terms, length: int, is_bag: bool) -> Iterable[tuple[_Terms, _Terms]]:
    if not is_bag or length == len(targets):
        return [(targets[:length], targets[length:])]
    if length == 1:
        return [((target,), targets[:at] + targets[at + 1 :]) for at, target in enumerate(targets)]
    return choices(targets, length)


@lru_cache(maxsize=256)
def _uneven_first(least: int, most: int) -> list[int]:
    return sorted(range(least, most + 1), key=lambda length: min(length - least, most - length))


@lru_cache(maxsize=1 << 12)
def _in_matching_order(pattern: Term) -> _Terms:
    """A bag's fixed members come first, since they leave the least choice."""
    if pattern.kind is SEQUENCE:
        return pattern.children
    return tuple(sorted(pattern.children, key=lambda child: is_unknown(child.head)))


def _same(part: Part, other: Part) -> bool:
    """Whether parts that stand under different lambdas are one function."""
    is_open = bool(part.parameters) and _loose(other.body).issubset(other.parameters)
    return is_open and symbols_in(part.body) == symbols_in(other.body) and part.closed() is other.closed()


@lru_cache(maxsize=1 << 14)
def _loose(term: Term) -> frozenset[int]:
    if term.kind is VARIABLE:
        return frozenset([term.index])
    inner = frozenset[int]().union(*[_loose(child) for child in term.children if child.reach])
    return frozenset([index - 1 for index in inner if index]) if term.kind is LAMBDA else inner
