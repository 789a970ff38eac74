r"""Higher-order matching: solving `function(*parts) == whole` for the function, for the parts, or for both at once.

    matcher = Matcher()
    matcher.functions_for(see(ann, ann), [ann])          \x.see(x, x)    \x.see(x, ann)    \x.see(ann, x)
    matcher.splits(\P x.(old(x) & P(x)), ..., \x.(old(x) & cat(x)))      (\x.cat(x),)

No abstraction is vacuous. The general search, `Matcher.solve`, is complete where no unknown stands in an argument of
another; such an argument is guessed from `parts_of` the whole.

Nearly all entries apply their arguments only to distinct bound variables, which makes them patterns in the sense of
Miller (1991). `Matcher.splits` matches those in one pass, without building or opening a lambda, and gives the rest,
such as `\P.P(ann)`, to the general search.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import lru_cache
from itertools import chain, compress, count, islice

from semgram.errors import LimitError
from semgram.limits import Budget
from semgram.terms.parts import (
    Part,
    PartSummary,
    close,
    first_portions,
    loose_variables,
    opened,
    parts_of,
    portions,
    symbols_in,
    uneven_first,
)
from semgram.terms.reduction import apply, fill, instantiate, rebuild
from semgram.terms.term import (
    APPLICATION,
    BAG,
    HOLE,
    LAMBDA,
    SEQUENCE,
    VARIABLE,
    Term,
    hole,
    lambda_,
    make,
    variable,
)

_DEFAULT_STEPS = 1_000_000
MAX_SPLITS = 256  # of one meaning by one entry; a large bag has more, and the most uneven are kept
_WIDTH_OF_A_STEP = 60  # children; a wider part takes longer to split, and so counts as more steps
_MAX_DEPTH = 3
# In the general search, unknowns and the variables of opened lambdas are holes, so that every term is closed.
_UNKNOWN, _BOUND, _PART = "?", "$", "#"

Solution = dict[Term, Term]
Split = tuple[Part | None, ...]  # None for an argument that the function ignores
_Terms = tuple[Term, ...]
_Indices = tuple[int, ...]
_Known = dict[Term, Part]


def unknown(name: str) -> Term:
    return hole(_UNKNOWN + name)


def is_unknown(term: Term) -> bool:
    return term.kind is HOLE and term.label.startswith(_UNKNOWN)


class Matcher:
    """Solves equations between terms within a budget of steps, and raises LimitError once that is spent."""

    def __init__(self, steps: int = _DEFAULT_STEPS, guesses_functions: bool = True) -> None:
        self.budget = Budget(steps, "matching the meaning takes too many steps")
        self.guesses_functions = guesses_functions  # or only closed subterms, for an unknown in another's argument
        self._serial, self._depth = count(), 0
        self._arguments: dict[tuple[Term, int, Term], list[_Terms]] = {}

    def splits(
        self, function: Term, slots: tuple[bool, ...], part: Part, empties: frozenset[Term] = frozenset()
    ) -> tuple[Split, ...]:
        """The ways to give `function` its arguments so that it means `part`, as far as the budget goes.

        `slots` says for each argument whether it may be a function. Any may be one of the `empties`, which are empty
        bags and sequences.
        """
        pattern, unknowns, is_pattern = _pattern(function, len(slots), len(part.parameters))
        if is_pattern:
            found = islice(_match(pattern, part.body, part.parameters[::-1], {}, empties), MAX_SPLITS)
            distinct = dict.fromkeys([tuple(map(known.get, unknowns)) for known in found])
            self.budget.spent += (1 + len(distinct)) * (1 + len(part.body.children) // _WIDTH_OF_A_STEP)
            return tuple(distinct)
        nested = (symbols_in(each) for term in pattern.subterms() if is_unknown(term.head) for each in term.arguments)
        search = Matcher(guesses_functions=not frozenset(compress(unknowns, slots)).isdisjoint(chain(*nested)))
        search.budget, distinct = self.budget, {}
        with suppress(LimitError):
            for solution in islice(search.solve(apply(function, *unknowns), part.closed()), MAX_SPLITS):
                distinct[tuple([opened(solution[each]) if each in solution else None for each in unknowns])] = None
        return tuple(distinct)

    def solve(
        self,
        pattern: Term,
        whole: Term,
        admits: Callable[[Term, Term], bool] = lambda unknown, value: True,
        alphabets: Mapping[Term, Set[Term]] | None = None,
    ) -> Iterator[Solution]:
        """Each way to give the pattern's unknowns values, which `admits` accepts, so that it becomes `whole`.

        `alphabets`, the symbols that each unknown's value may hold, spares the guesses that could not work out.
        """
        return _Equation(self, admits, alphabets).match(pattern, whole, {}, ())

    def arguments_for(self, function: Term, arity: int, whole: Term) -> Iterator[_Terms]:
        """Each tuple of `arity` arguments to which `function` applies to give `whole`."""
        unknowns = [unknown(str(position)) for position in range(arity)]
        seen = set()
        for solution in self.solve(apply(function, *unknowns), whole):
            if len(solution) == arity and (found := tuple(solution[each] for each in unknowns)) not in seen:
                seen.add(found)
                yield found

    def functions_for(self, whole: Term, parts: Sequence[Term]) -> Iterator[Term]:
        """Each function that uses all the parts and gives `whole`. Those that abstract every copy come first."""
        if not all(symbols_in(part) <= symbols_in(whole) for part in parts):
            return
        places = [hole(f"{_PART}{position}") for position in range(len(parts))]
        seen = set()
        for body in self._bodies(whole, dict(zip(places, parts, strict=True))):
            if body not in seen and symbols_in(body).issuperset(places):
                seen.add(body)
                yield close(body, places)

    def fresh(self) -> Term:
        """A stand-in for the variable of a lambda that is being opened."""
        return hole(f"{_BOUND}{next(self._serial)}")

    def _bodies(self, term: Term, parts: Solution) -> Iterator[Term]:
        """Each way to write `term` with the parts' holes in place of what they stand for."""
        self.budget.spend()
        parts = {place: part for place, part in parts.items() if symbols_in(part) <= symbols_in(term)}
        if not parts:
            yield term
            return
        yield from self._uses(term, parts)
        if term.kind is LAMBDA:
            bound = self.fresh()
            for body in self._bodies(instantiate(term.body, [bound]), parts):
                yield lambda_(close(body, [bound]).body, term.label)
            return
        if spanning := {place: part for place, part in parts.items() if _may_span(part, term)}:
            for before, chosen, after in portions(term):
                self.budget.spend()
                for use in self._uses(rebuild(term, chosen), spanning, parts):
                    for left, right in self._all_bodies([rebuild(term, before), rebuild(term, after)], parts):
                        yield rebuild(term, (left, use, right))
        for children in self._all_bodies(term.children, parts):
            yield rebuild(term, children)

    def _uses(self, term: Term, heads: Solution, parts: Solution | None = None) -> Iterator[Term]:
        """Each way to write `term` as one of `heads`, applied to smaller terms if it is a function."""
        for place, part in heads.items():
            if part is term:
                yield place
            arity, body = _under_lambdas(part)
            if not symbols_in(part) <= symbols_in(term):
                continue
            for taken in range(1 if term.kind is LAMBDA else max(arity, 1), arity + 1):
                if taken == arity and body.head.is_symbol and body.head is not term.head:
                    continue
                for arguments in self._arguments_of(part, taken, term):
                    # A part without symbols could be used within its own arguments for ever.
                    if symbols_in(part) or all(argument.size < term.size for argument in arguments):
                        yield from (apply(place, *bodies) for bodies in self._all_bodies(arguments, parts or heads))

    def _arguments_of(self, part: Term, arity: int, term: Term) -> list[_Terms]:
        """A part that applies its arguments to each other asks for more functions, which could go on for ever."""
        if (part, arity, term) not in self._arguments:
            if self._depth == _MAX_DEPTH:
                return []
            self._depth += 1
            self._arguments[part, arity, term] = list(self.arguments_for(part, arity, term))
            self._depth -= 1
        return self._arguments[part, arity, term]

    def _all_bodies(self, terms: Sequence[Term], parts: Solution) -> Iterator[_Terms]:
        if not terms:
            yield ()
            return
        for first in self._bodies(terms[0], parts):
            yield from ((first, *rest) for rest in self._all_bodies(terms[1:], parts))


class _Equation:
    """One run of the general search."""

    def __init__(
        self, matcher: Matcher, admits: Callable[[Term, Term], bool], alphabets: Mapping[Term, Set[Term]] | None
    ) -> None:
        self.matcher, self.admits, self.alphabets = matcher, admits, alphabets

    def match(self, pattern: Term, target: Term, known: Solution, scope: _Terms) -> Iterator[Solution]:
        """Each extension of `known` under which `pattern` is `target`. No unknown captures a variable of `scope`."""
        self.matcher.budget.spend()
        if not symbols_in(pattern).isdisjoint(known):
            pattern = fill(pattern, known)
        if not _has_unknowns(pattern):
            if pattern is target:
                yield known
        elif is_unknown(pattern.head):
            yield from self._flexible(pattern, target, known, scope)
        elif pattern.kind is not target.kind or pattern.label != target.label:
            return
        elif pattern.kind is LAMBDA:
            bound = self.matcher.fresh()
            bodies = instantiate(pattern.body, [bound]), instantiate(target.body, [bound])
            yield from self.match(*bodies, known, (*scope, bound))
        elif pattern.kind is BAG:
            yield from self._children(target, _in_matching_order(pattern), target.children, known, scope)
        elif pattern.kind is SEQUENCE or len(pattern.children) == len(target.children):
            yield from self._children(target, pattern.children, target.children, known, scope)

    def _flexible(self, pattern: Term, target: Term, known: Solution, scope: _Terms) -> Iterator[Solution]:
        head, arguments = pattern.head, pattern.arguments
        if not all(is_unknown(symbol) or symbol in symbols_in(target) for symbol in symbols_in(pattern)):
            return
        if unsolved := next(filter(_has_unknowns, arguments), None):
            for part in self._guesses(unsolved, target, scope):
                for extended in self.match(unsolved, part, known, scope):
                    yield from self.match(pattern, target, extended, scope)
            return
        is_pattern = len(set(arguments).intersection(scope)) == len(arguments)
        for value in [close(target, arguments)] if is_pattern else self.matcher.functions_for(target, arguments):
            if symbols_in(value).isdisjoint(scope) and self.admits(head, value):
                yield {**known, head: value}

    def _guesses(self, pattern: Term, target: Term, scope: _Terms) -> Sequence[Term]:
        parts, symbols = parts_of(target, self.matcher.guesses_functions), symbols_in(pattern)
        if self.alphabets is None:
            return parts
        self.matcher.budget.spend(len(parts) // 8)
        possible = symbols.union(scope, *(self.alphabets.get(symbol, ()) for symbol in symbols))
        return [part for part in parts if symbols_in(part) <= possible]

    def _children(
        self, parent: Term, patterns: _Terms, targets: _Terms, known: Solution, scope: _Terms
    ) -> Iterator[Solution]:
        if not patterns or not targets:
            if not patterns and not targets:
                yield known
            return
        stretches = parent.kind is not APPLICATION and is_unknown(patterns[0].head)
        longest = len(targets) - len(patterns) + 1 if stretches else 1
        for length in range(max(longest, 1) if len(patterns) == 1 else 1, longest + 1):
            for chosen, rest in first_portions(targets, length, parent.kind is BAG):
                for extended in self.match(
                    patterns[0], rebuild(parent, chosen) if length > 1 else chosen[0], known, scope
                ):
                    yield from self._children(parent, patterns[1:], rest, extended, scope)


def _has_unknowns(term: Term) -> bool:
    return any(map(is_unknown, symbols_in(term)))


def _under_lambdas(part: Term) -> tuple[int, Term]:
    """How many lambdas a term starts with, and what is under them."""
    arity = 0
    while part.kind is LAMBDA:
        arity, part = arity + 1, part.body
    return arity, part


def _may_span(part: Term, term: Term) -> bool:
    """Whether a use of `part` could stand for several children of `term`."""
    body = _under_lambdas(part)[1]
    is_alike = body.kind is term.kind and body.label == term.label
    return term.kind in (BAG, SEQUENCE) and (is_alike or body.head.kind is VARIABLE)


@lru_cache(maxsize=1 << 16)
def may_split(function: Term, arity: int, summary: PartSummary) -> bool:
    """False if a part's summary rules out any split. `function` may be a template, whose hole fits any symbol."""
    parameters, kind, head, width = summary
    pattern, _, is_pattern = _pattern(function, arity, parameters)
    if not is_pattern or is_unknown(pattern.head):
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
    return pattern, unknowns, _is_pattern(pattern)


def _is_pattern(pattern: Term) -> bool:
    if pattern.kind is APPLICATION and is_unknown(pattern.children[0]):
        return len({each for each in pattern.arguments if each.kind is VARIABLE}) == len(pattern.arguments)
    return all(map(_is_pattern, pattern.children))


def _match(pattern: Term, target: Term, scope: _Indices, known: _Known, empties: frozenset[Term]) -> Iterator[_Known]:
    """The fast path. `scope` gives each variable of the pattern the index of the same variable in the target."""
    kind, children = pattern.kind, pattern.children
    head = children[0] if kind is APPLICATION else pattern
    if head.kind is HOLE and is_unknown(head):
        part = Part(target, tuple([scope[argument.reach - 1] for argument in children[1:]]))
        if head in known:
            if known[head] == part or (known[head].body.size == target.size and known[head].is_same(part)):
                yield known
        elif not target.reach or loose_variables(target).issubset(part.parameters):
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
            yield from _match_members(pattern, _in_matching_order(pattern), members, scope, known, empties)
    elif kind is not target.kind or pattern.label != target.label or len(children) != len(target.children):
        return
    elif kind is LAMBDA:
        yield from _match(children[0], target.children[0], (0, *[index + 1 for index in scope]), known, empties)
    elif head.children or head.kind is VARIABLE or head is target.children[0]:
        found, first = [known], int(head.is_symbol)
        for child, other in zip(children[first:], target.children[first:], strict=True):
            found = [*islice((new for old in found for new in _match(child, other, scope, old, empties)), MAX_SPLITS)]
        yield from found


def _match_members(
    whole: Term, patterns: _Terms, targets: _Terms, scope: _Indices, known: _Known, empties: frozenset[Term]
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
        lengths = uneven_first(least, most) if copies < len(patterns) else [most] * (most >= least)
    ways = (first_portions(targets, length, kind is BAG) for length in lengths if length <= len(targets))
    for chosen, others in islice(chain.from_iterable(ways), MAX_SPLITS):
        if kind is SEQUENCE and rest and rest[0] is first and others[: len(chosen)] != chosen:
            continue
        for extended in _match(
            first, chosen[0] if len(chosen) == 1 else make(kind, label, chosen), scope, known, empties
        ):
            yield from _match_members(whole, rest, others, scope, extended, empties)


@lru_cache(maxsize=1 << 12)
def _in_matching_order(pattern: Term) -> _Terms:
    """A bag's fixed members come first, since they leave the least choice."""
    if pattern.kind is SEQUENCE:
        return pattern.children
    return tuple(sorted(pattern.children, key=lambda child: is_unknown(child.head)))
