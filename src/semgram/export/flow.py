"""The shapes that a lexicon's meanings can have, found without parsing.

This is control-flow analysis (0-CFA). Each part of each entry's term is a pool of the values that it may take, and
values flow between pools until nothing changes. Each basic category is a pool too, which joins what entries give to
what they take. So the result covers every derivation, under any rules of combination.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.classes import terms_of
from semgram.grammar.lexicon import FILLER, NUMBER, TEXT, Lexicon
from semgram.grammar.unification import ANY, bare, parts, substitute
from semgram.terms import Kind, Term
from semgram.terms.schema import ANY_NUMBER, ANY_TEXT, ANY_VARIABLE, ROOT, Shape, Slot, head_of, shape_in

_MOST_ARGUMENTS = 6  # of a symbol, beyond those that some entry gives it


class _Value(NamedTuple):
    """A symbol or variable with `arity` arguments so far; or a lambda, bag or sequence, with what it holds."""

    head: Term
    arity: int = 0
    content: _Pool | None = None
    parameter: _Pool | None = None


class _Pool:
    def __init__(self) -> None:
        self.values: dict[_Value, None] = {}
        self.watchers: dict[object, Callable[[_Value], object]] = {}


def possible_shapes(
    lexicon: Lexicon, generalised: Callable[[Term], Term], arities: Mapping[Term, int]
) -> list[tuple[Slot, Shape]]:
    """Each shape with a slot that it may stand in. `arities` holds the most arguments that some symbols take."""
    flow = _Flow(lexicon, generalised, arities)
    while flow.agenda:
        watcher, value = flow.agenda.popleft()
        watcher(value)
    return list(flow.found)


class _Flow:
    def __init__(self, lexicon: Lexicon, generalised: Callable[[Term], Term], arities: Mapping[Term, int]) -> None:
        self.generalised, self.arities = generalised, arities
        self.agenda: deque[tuple[Callable[[_Value], object], _Value]] = deque()
        self.found: dict[tuple[Slot, Shape], None] = {}
        self.categories: dict[Category, _Pool] = {}
        self.arguments: dict[tuple[Term, int], _Pool] = defaultdict(_Pool)
        self.most = _MOST_ARGUMENTS + max(len(part.arguments) for term in terms_of(lexicon) for part in term.subterms())
        fillers = self._fillers(lexicon)
        statements = [
            *((entry.category, entry.term, "") for entry in lexicon.entries),
            *((frame.category, frame.term, frame.family) for frame in lexicon.frames),
            *((Slash(rule.result, RIGHT, rule.source), rule.term, "") for rule in lexicon.rules),
            *((Slash("", RIGHT, start.category), start.term, "") for start in lexicon.starts),
        ]
        known = dict.fromkeys(part for category, _, _ in statements for part in parts(category))
        for category, term, family in dict.fromkeys(statements):
            for instance in _instances(category, list(known)):
                self.give(self.evaluate(term, (), fillers[family]), instance)
        self.write(self.take(""), ROOT)

    def _fillers(self, lexicon: Lexicon) -> dict[str, _Pool]:
        fillers = defaultdict[str, _Pool](_Pool)
        for term, family in [*lexicon.families.items(), *((name.filler, name.family) for name in lexicon.names)]:
            self.join(self.evaluate(term, (), _Pool()), fillers[family])
        for family, accepts, _, style in lexicon.open_classes:
            if accepts == NUMBER or (accepts == TEXT and not style.constant):
                self.add(fillers[family], _Value(ANY_TEXT if accepts == TEXT else ANY_NUMBER))
        return fillers

    def add(self, pool: _Pool, value: _Value) -> _Pool:
        if value not in pool.values:
            pool.values[value] = None
            self.agenda += [(watcher, value) for watcher in pool.watchers.values()]
        return pool

    def watch(self, pool: _Pool, purpose: object, watcher: Callable[[_Value], object]) -> None:
        """Call the watcher with each value that the pool has or gets, unless that is done for this purpose already."""
        if purpose not in pool.watchers:
            pool.watchers[purpose] = watcher
            self.agenda += [(watcher, value) for value in pool.values]

    def join(self, source: _Pool, target: _Pool) -> None:
        self.watch(source, target, partial(self.add, target))

    def evaluate(self, term: Term, bound: tuple[_Pool, ...], filler: _Pool) -> _Pool:
        if term.kind is Kind.VARIABLE:
            return bound[term.index]
        if term.is_symbol:
            return filler if term is FILLER else self.add(_Pool(), _Value(self.generalised(term)))
        if term.kind is Kind.APPLICATION:
            result, *arguments = (self.evaluate(child, bound, filler) for child in term.children)
            for argument in arguments:
                result = self.apply(result, argument)
            return result
        content, parameter = _Pool(), _Pool() if term.kind is Kind.LAMBDA else None
        for child in term.children:
            self.join(self.evaluate(child, (parameter, *bound) if parameter else bound, filler), content)
        return self.add(_Pool(), _Value(head_of(term.kind, term.label), bool(term.children), content, parameter))

    def apply(self, function: _Pool, argument: _Pool) -> _Pool:
        def call(value: _Value) -> None:
            if value.content and value.parameter:
                self.join(argument, value.parameter)
                self.join(value.content, result)
            elif not value.content and value.arity < self.arities.get(value.head, self.most):
                self.join(argument, self.arguments[value.head, value.arity])
                self.add(result, _Value(value.head, value.arity + 1))

        result = _Pool()
        self.watch(function, call, call)
        return result

    def give(self, pool: _Pool, category: Category) -> None:
        """Let the values be those of phrases of the category."""
        while isinstance(category, Slash):
            pool, category = self.apply(pool, self.take(category.argument)), category.result
        self.join(pool, self.take(category))

    def take(self, category: Category) -> _Pool:
        """The values of all phrases of the category."""
        if isinstance(category, str):
            return self.categories.setdefault(bare(category), _Pool())
        if category not in self.categories:
            self.give(parameter := _Pool(), category.argument)
            function = _Value(head_of(Kind.LAMBDA, ""), 1, self.take(category.result), parameter)
            self.categories[category] = self.add(_Pool(), function)
        return self.categories[category]

    def write(self, pool: _Pool, slot: Slot) -> None:
        """Let the values stand in a slot of a finished meaning."""

        def place(value: _Value) -> None:
            shape = shape_in(slot, value.head, value.arity)
            if value.parameter:
                self.add(value.parameter, _Value(ANY_VARIABLE))
            if value.head is not slot.head or value.head.kind < Kind.SEQUENCE:  # else it merges with its parent
                self.found[slot, shape] = None
            for inner in shape.slots:
                self.write(value.content or self.arguments[value.head, inner.position], inner)

        self.watch(pool, slot, place)


def _instances(category: Category, known: list[Category]) -> Iterator[Category]:
    """The category with each known one in the place of `var`."""
    if ANY not in parts(category):
        yield category
    else:
        yield from (substitute(category, {ANY: other}) for other in known if other and ANY not in parts(other))
