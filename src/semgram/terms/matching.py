"""The matcher. It solves `function(*parts) == whole` for the function, for the parts, or for both at once.

    functions_for(see(ann, ann), [ann])            \\x.see(x, x)    \\x.see(x, ann)    \\x.see(ann, x)
    arguments_for(\\P.exists x.P(x), 1, exists x.(old(x) & cat(x)))    (\\x.(old(x) & cat(x)),)

No abstraction is vacuous, and no part stands for an empty bag or sequence. All of it rests on `Matcher.solve`, which
is complete where no unknown stands in an argument of another. Such an argument is guessed from `parts_of` the whole.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import count

from semgram.errors import LimitError
from semgram.limits import MAX_MATCHING_STEPS
from semgram.terms.parts import choices, close, parts_of, portions, symbols_in
from semgram.terms.reduction import apply, fill, instantiate, rebuild
from semgram.terms.term import Kind, Term, hole, lambda_

# Unknowns, and bound variables once their lambda is opened, are holes: then every term in play is closed.
Solution = dict[Term, Term]
_Scope = tuple[Term, ...]
_UNKNOWN, _BOUND, _PART = "?", "$", "#"
_MAX_DEPTH = 3


def unknown(name: str) -> Term:
    return hole(_UNKNOWN + name)


def is_unknown(term: Term) -> bool:
    return term.kind is Kind.HOLE and term.label.startswith(_UNKNOWN)


def arguments_for(function: Term, arity: int, whole: Term) -> Iterator[tuple[Term, ...]]:
    """Each tuple of `arity` arguments to which `function` applies to give `whole`."""
    return Matcher().arguments_for(function, arity, whole)


def functions_for(whole: Term, parts: Sequence[Term]) -> Iterator[Term]:
    """Each function that uses all the parts and gives `whole`. Those that abstract every copy come first."""
    return Matcher().functions_for(whole, parts)


class Matcher:
    """A search with a budget of steps. It guesses functions for nested unknowns only if `guesses_functions`."""

    def __init__(self, steps: int = MAX_MATCHING_STEPS, guesses_functions: bool = True) -> None:
        self.steps, self.guesses_functions = steps, guesses_functions
        self._serial, self._depth = count(), 0
        self._arguments: dict[tuple[Term, int, Term], list[tuple[Term, ...]]] = {}

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise LimitError("matching the meaning takes too many steps")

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

    def arguments_for(self, function: Term, arity: int, whole: Term) -> Iterator[tuple[Term, ...]]:
        unknowns = [unknown(str(position)) for position in range(arity)]
        seen = set()
        for solution in self.solve(apply(function, *unknowns), whole):
            if len(solution) == arity and (found := tuple(solution[each] for each in unknowns)) not in seen:
                seen.add(found)
                yield found

    def functions_for(self, whole: Term, parts: Sequence[Term]) -> Iterator[Term]:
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
        self.spend()
        parts = {place: part for place, part in parts.items() if symbols_in(part) <= symbols_in(term)}
        if not parts:
            yield term
            return
        yield from self._uses(term, parts)
        if term.kind is Kind.LAMBDA:
            bound = self.fresh()
            for body in self._bodies(instantiate(term.body, [bound]), parts):
                yield lambda_(close(body, [bound]).body, term.label)
            return
        if spanning := {place: part for place, part in parts.items() if _may_span(part, term)}:
            for before, chosen, after in portions(term):
                self.spend()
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
            arity, body = _opened(part)
            if not symbols_in(part) <= symbols_in(term):
                continue
            for taken in range(1 if term.kind is Kind.LAMBDA else max(arity, 1), arity + 1):
                if taken == arity and body.head.is_symbol and body.head is not term.head:
                    continue
                for arguments in self._arguments_of(part, taken, term):
                    # A part without symbols could be used within its own arguments for ever.
                    if symbols_in(part) or all(argument.size < term.size for argument in arguments):
                        yield from (apply(place, *bodies) for bodies in self._all_bodies(arguments, parts or heads))

    def _arguments_of(self, part: Term, arity: int, term: Term) -> list[tuple[Term, ...]]:
        """A part that applies its arguments to each other asks for more functions, which could go on for ever."""
        if (part, arity, term) not in self._arguments:
            if self._depth == _MAX_DEPTH:
                return []
            self._depth += 1
            self._arguments[part, arity, term] = list(self.arguments_for(part, arity, term))
            self._depth -= 1
        return self._arguments[part, arity, term]

    def _all_bodies(self, terms: Sequence[Term], parts: Solution) -> Iterator[tuple[Term, ...]]:
        if not terms:
            yield ()
            return
        for first in self._bodies(terms[0], parts):
            yield from ((first, *rest) for rest in self._all_bodies(terms[1:], parts))


class _Equation:
    def __init__(
        self, matcher: Matcher, admits: Callable[[Term, Term], bool], alphabets: Mapping[Term, Set[Term]] | None
    ) -> None:
        self.matcher, self.admits, self.alphabets = matcher, admits, alphabets

    def match(self, pattern: Term, target: Term, known: Solution, scope: _Scope) -> Iterator[Solution]:
        """Each extension of `known` under which `pattern` is `target`. No unknown captures a variable of `scope`."""
        self.matcher.spend()
        if not symbols_in(pattern).isdisjoint(known):
            pattern = fill(pattern, known)
        if not _has_unknowns(pattern):
            if pattern is target:
                yield known
        elif is_unknown(pattern.head):
            yield from self._flexible(pattern, target, known, scope)
        elif pattern.kind is not target.kind or pattern.label != target.label:
            return
        elif pattern.kind is Kind.LAMBDA:
            bound = self.matcher.fresh()
            bodies = instantiate(pattern.body, [bound]), instantiate(target.body, [bound])
            yield from self.match(*bodies, known, (*scope, bound))
        elif pattern.kind is Kind.BAG:
            rigid_first = tuple(sorted(pattern.children, key=lambda child: is_unknown(child.head)))
            yield from self._children(target, rigid_first, target.children, known, scope)
        elif pattern.kind is Kind.SEQUENCE or len(pattern.children) == len(target.children):
            yield from self._children(target, pattern.children, target.children, known, scope)

    def _flexible(self, pattern: Term, target: Term, known: Solution, scope: _Scope) -> Iterator[Solution]:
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

    def _guesses(self, pattern: Term, target: Term, scope: _Scope) -> Sequence[Term]:
        parts, symbols = parts_of(target, self.matcher.guesses_functions), symbols_in(pattern)
        if self.alphabets is None:
            return parts
        self.matcher.spend(len(parts) // 8)
        possible = symbols.union(scope, *(self.alphabets.get(symbol, ()) for symbol in symbols))
        return [part for part in parts if symbols_in(part) <= possible]

    def _children(
        self, parent: Term, patterns: tuple[Term, ...], targets: tuple[Term, ...], known: Solution, scope: _Scope
    ) -> Iterator[Solution]:
        if not patterns or not targets:
            if not patterns and not targets:
                yield known
            return
        stretches = parent.kind is not Kind.APPLICATION and is_unknown(patterns[0].head)
        longest = len(targets) - len(patterns) + 1 if stretches else 1
        for length in range(max(longest, 1) if len(patterns) == 1 else 1, longest + 1):
            ways = choices(targets, length) if parent.kind is Kind.BAG else [(targets[:length], targets[length:])]
            for chosen, rest in ways:
                for extended in self.match(
                    patterns[0], rebuild(parent, chosen) if length > 1 else chosen[0], known, scope
                ):
                    yield from self._children(parent, patterns[1:], rest, extended, scope)


def _has_unknowns(term: Term) -> bool:
    return any(map(is_unknown, symbols_in(term)))


def _opened(part: Term) -> tuple[int, Term]:
    """How many lambdas a term starts with, and what is under them."""
    arity = 0
    while part.kind is Kind.LAMBDA:
        arity, part = arity + 1, part.body
    return arity, part


def _may_span(part: Term, term: Term) -> bool:
    """Whether a use of `part` could stand for several children of `term`."""
    body = _opened(part)[1]
    is_alike = body.kind is term.kind and body.label == term.label
    return term.kind in (Kind.BAG, Kind.SEQUENCE) and (is_alike or body.head.kind is Kind.VARIABLE)
