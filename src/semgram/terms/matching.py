"""The matcher. It solves `function(*parts) == whole` for the function, or for the parts.

    functions_for(see(ann, ann), [ann])            \\x.see(x, x)    \\x.see(x, ann)    \\x.see(ann, x)
    arguments_for(\\P.exists x.P(x), 1, exists x.(old(x) & cat(x)))    (\\x.(old(x) & cat(x)),)

No abstraction is vacuous, and no part stands for an empty bag or sequence. Both directions rest on `_match`,
which is complete where an unknown is applied to nothing but distinct bound variables (Miller's patterns).
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from semgram.terms.reduction import apply, fill, instantiate, rebuild, shift
from semgram.terms.term import Kind, Term, hole, lambda_, variable

# Unknowns, and bound variables once their lambda is opened, are holes: then every term in play is closed.
_Bindings = dict[Term, Term]
_UNKNOWN, _BOUND, _PART = "?", "$", "#"


def arguments_for(function: Term, arity: int, whole: Term) -> Iterator[tuple[Term, ...]]:
    """Each tuple of `arity` arguments to which `function` applies to give `whole`."""
    unknowns = [hole(f"{_UNKNOWN}{position}") for position in range(arity)]
    seen = set()
    for bindings in _match(apply(function, *unknowns), whole, {}, ()):
        if len(bindings) == arity and (found := tuple(bindings[unknown] for unknown in unknowns)) not in seen:
            seen.add(found)
            yield found


def functions_for(whole: Term, parts: Sequence[Term]) -> Iterator[Term]:
    """Each function that uses all the parts and gives `whole`. Those that abstract every copy come first."""
    places = [hole(f"{_PART}{position}") for position in range(len(parts))]
    seen = set()
    for body in _bodies(whole, dict(zip(places, parts, strict=True))):
        if body not in seen and set(places) <= set(body.symbols()):
            seen.add(body)
            yield _close(body, places)


def _bodies(term: Term, parts: _Bindings) -> Iterator[Term]:
    """Each way to write `term` with the parts' holes in place of what they stand for."""
    yield from _uses(term, parts)
    if term.kind is Kind.LAMBDA:
        bound = _fresh(term)
        for body in _bodies(instantiate(term.body, [bound]), parts):
            yield lambda_(_close(body, [bound]).body, term.label)
        return
    if term.kind in (Kind.BAG, Kind.SEQUENCE):
        for before, chosen, after in _portions(term):
            for use in _uses(rebuild(term, chosen), parts):
                for left in _bodies(rebuild(term, before), parts):
                    yield from (rebuild(term, (left, use, right)) for right in _bodies(rebuild(term, after), parts))
    for children in _all_bodies(term.children, parts):
        yield rebuild(term, children)


def _uses(term: Term, parts: _Bindings) -> Iterator[Term]:
    """Each way to write `term` as a part, applied to smaller terms if the part is a function."""
    for place, part in parts.items():
        arity, body = 0, part
        while body.kind is Kind.LAMBDA:
            arity, body = arity + 1, body.body
        for count in range(arity + 1):
            for arguments in arguments_for(part, count, term):
                if all(argument.size < term.size for argument in arguments):
                    yield from (apply(place, *bodies) for bodies in _all_bodies(arguments, parts))


def _all_bodies(terms: Sequence[Term], parts: _Bindings) -> Iterator[tuple[Term, ...]]:
    if not terms:
        yield ()
        return
    for first in _bodies(terms[0], parts):
        yield from ((first, *rest) for rest in _all_bodies(terms[1:], parts))


def _portions(term: Term) -> Iterator[tuple[tuple[Term, ...], tuple[Term, ...], tuple[Term, ...]]]:
    """Each range of a sequence or subset of a bag, of two or more children but not all, between the rest."""
    children = term.children
    for length in range(len(children) - 1, 1, -1):
        if term.kind is Kind.SEQUENCE:
            for start in range(len(children) - length + 1):
                yield children[:start], children[start : start + length], children[start + length :]
        else:
            yield from (((), chosen, rest) for chosen, rest in _choices(children, length))


def _choices(items: tuple[Term, ...], count: int) -> Iterator[tuple[tuple[Term, ...], tuple[Term, ...]]]:
    for picked in combinations(range(len(items)), count):
        yield tuple(items[i] for i in picked), tuple(item for i, item in enumerate(items) if i not in picked)


def _match(pattern: Term, target: Term, bindings: _Bindings, scope: tuple[Term, ...]) -> Iterator[_Bindings]:
    """Each extension of `bindings` under which `pattern` is `target`. No unknown may capture a variable of `scope`."""
    head = pattern.head
    if _is_unknown(head):
        if head in bindings:
            yield from _match(fill(pattern, bindings), target, bindings, scope)
            return
        if all(argument in scope for argument in pattern.arguments):
            values: Iterator[Term] = iter([_close(target, pattern.arguments)])
        else:
            values = functions_for(target, [fill(argument, bindings) for argument in pattern.arguments])
        yield from ({**bindings, head: value} for value in values if not set(scope) & set(value.symbols()))
    elif pattern.kind is not target.kind or pattern.label != target.label:
        return
    elif pattern.kind is Kind.LAMBDA:
        bound = _fresh(pattern, target, *scope)
        bodies = instantiate(pattern.body, [bound]), instantiate(target.body, [bound])
        yield from _match(*bodies, bindings, (*scope, bound))
    elif pattern.kind is Kind.BAG:
        rigid_first = tuple(sorted(pattern.children, key=lambda child: _is_unknown(child.head)))
        yield from _match_children(target, rigid_first, target.children, bindings, scope)
    elif pattern.kind is Kind.SEQUENCE or len(pattern.children) == len(target.children):
        yield from _match_children(target, pattern.children, target.children, bindings, scope)


def _match_children(
    parent: Term, patterns: tuple[Term, ...], targets: tuple[Term, ...], bindings: _Bindings, scope: tuple[Term, ...]
) -> Iterator[_Bindings]:
    if not patterns or not targets:
        if not patterns and not targets:
            yield bindings
        return
    stretches = parent.kind is not Kind.APPLICATION and _is_unknown(patterns[0].head)
    longest = len(targets) - len(patterns) + 1 if stretches else 1
    for count in range(longest if len(patterns) == 1 else 1, longest + 1):
        ways = _choices(targets, count) if parent.kind is Kind.BAG else [(targets[:count], targets[count:])]
        for chosen, rest in ways:
            for extended in _match(patterns[0], rebuild(parent, chosen) if count > 1 else chosen[0], bindings, scope):
                yield from _match_children(parent, patterns[1:], rest, extended, scope)


def _is_unknown(term: Term) -> bool:
    return term.kind is Kind.HOLE and term.label.startswith(_UNKNOWN)


def _fresh(*terms: Term) -> Term:
    """A stand-in for a bound variable that none of the terms holds."""
    taken = {symbol for term in terms for symbol in term.symbols()}
    return next(bound for count in range(len(taken) + 1) if (bound := hole(f"{_BOUND}{count}")) not in taken)


def _close(term: Term, places: Sequence[Term]) -> Term:
    """`term` as a function of the holes `places`."""

    def bind(subterm: Term, depth: int) -> Term:
        if subterm in places:
            return variable(depth + len(places) - 1 - places.index(subterm))
        depth += subterm.kind is Kind.LAMBDA
        return rebuild(subterm, [bind(child, depth) for child in subterm.children]) if subterm.children else subterm

    return lambda_(bind(shift(term, len(places)), 0), count=len(places))
