r"""The schema of a lexicon's meanings: which shapes of term can stand in which slots. It is found without parsing.

This is control-flow analysis (0-CFA). Each part of each entry's term has a flow set, the values that it may take, and
values flow between these sets until nothing changes. Each basic category has a flow set too. So `ann => NP {ann}` puts
ann in the set of NP, and `runs => S\NP {\x.run(x)}` passes that set on to the argument of run. The result covers every
derivation, under any rules of combination.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.classes import Classes, terms_of
from semgram.grammar.lexicon import FILLER, NUMBER, TEXT, Lexicon
from semgram.grammar.unification import ANY, bare, parts, substitute
from semgram.terms import Kind, Term
from semgram.terms.schema import ANY_NUMBER, ANY_TEXT, ANY_VARIABLE, ROOT, Production, Schema, Slot, head_of, shape_in

_MOST_ARGUMENTS = 6  # of a symbol, beyond those that some entry gives it


class _AbstractValue(NamedTuple):
    """A symbol or variable with `arity` arguments so far; or a lambda, bag or sequence, with what it holds."""

    head: Term
    arity: int = 0
    content: _FlowSet | None = None
    parameter: _FlowSet | None = None


class _FlowSet:
    def __init__(self) -> None:
        self.values: dict[_AbstractValue, None] = {}
        self.watchers: dict[object, Callable[[_AbstractValue], object]] = {}


def schema_of(lexicon: Lexicon, classes: Classes) -> Schema:
    """The schema of the training meanings that the lexicon keeps, and of those that its entries can make.

    A learned lexicon's categories allow far more than its weights do. So its entries are consulted only for symbols
    that no kept meaning has, which come from new names and added entries.
    """
    schema = Schema(classes.leader)
    for meaning in lexicon.fitted.meanings:
        schema.add(meaning)
    arities: dict[Term, int] = {}
    if lexicon.fitted.ranker:
        schema.widen()
        listed = sorted((shape for shapes in schema.shapes.values() for shape in shapes), key=lambda shape: shape.arity)
        arities = {shape.head: shape.arity for shape in listed}
    symbols = {classes.leader(symbol) for term in [*terms_of(lexicon), *lexicon.families] for symbol in term.symbols()}
    unlisted = symbols - {FILLER, *arities}
    for slot, shape in _Flow(lexicon, classes.leader, arities).solve() if unlisted or not arities else ():
        if not arities or not unlisted.isdisjoint([shape.head, slot.head, slot.anchor and slot.anchor.head]):
            schema.allow(slot, shape)
    return schema


class _Flow:
    """`generalised` gives the symbol that stands for a class; `arities` has the most arguments of some symbols."""

    def __init__(self, lexicon: Lexicon, generalised: Callable[[Term], Term], arities: Mapping[Term, int]) -> None:
        self.generalised, self.arities = generalised, arities
        self.agenda: deque[tuple[Callable[[_AbstractValue], object], _AbstractValue]] = deque()
        self.found: dict[tuple[Slot, Production], None] = {}
        self.categories: dict[Category, _FlowSet] = {}
        self.arguments: dict[tuple[Term, int], _FlowSet] = defaultdict(_FlowSet)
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

    def solve(self) -> list[tuple[Slot, Production]]:
        """Each shape with a slot that it may stand in."""
        while self.agenda:
            watcher, value = self.agenda.popleft()
            watcher(value)
        return list(self.found)

    def _fillers(self, lexicon: Lexicon) -> dict[str, _FlowSet]:
        fillers = defaultdict[str, _FlowSet](_FlowSet)
        for term, family in [*lexicon.families.items(), *((name.filler, name.family) for name in lexicon.names)]:
            self.join(self.evaluate(term, (), _FlowSet()), fillers[family])
        for family, accepts, _, style in lexicon.open_classes:
            if accepts == NUMBER or (accepts == TEXT and not style.constant):
                self.add(fillers[family], _AbstractValue(ANY_TEXT if accepts == TEXT else ANY_NUMBER))
        return fillers

    def add(self, flow_set: _FlowSet, value: _AbstractValue) -> _FlowSet:
        if value not in flow_set.values:
            flow_set.values[value] = None
            self.agenda += [(watcher, value) for watcher in flow_set.watchers.values()]
        return flow_set

    def watch(self, flow_set: _FlowSet, purpose: object, watcher: Callable[[_AbstractValue], object]) -> None:
        """Call the watcher with each present and future value of the set, but only once for each purpose."""
        if purpose not in flow_set.watchers:
            flow_set.watchers[purpose] = watcher
            self.agenda += [(watcher, value) for value in flow_set.values]

    def join(self, source: _FlowSet, target: _FlowSet) -> None:
        self.watch(source, target, partial(self.add, target))

    def evaluate(self, term: Term, bound: tuple[_FlowSet, ...], filler: _FlowSet) -> _FlowSet:
        if term.kind is Kind.VARIABLE:
            return bound[term.index]
        if term.is_symbol:
            return filler if term is FILLER else self.add(_FlowSet(), _AbstractValue(self.generalised(term)))
        if term.kind is Kind.APPLICATION:
            result, *arguments = (self.evaluate(child, bound, filler) for child in term.children)
            for argument in arguments:
                result = self.apply(result, argument)
            return result
        content, parameter = _FlowSet(), _FlowSet() if term.kind is Kind.LAMBDA else None
        for child in term.children:
            self.join(self.evaluate(child, (parameter, *bound) if parameter else bound, filler), content)
        return self.add(
            _FlowSet(), _AbstractValue(head_of(term.kind, term.label), bool(term.children), content, parameter)
        )

    def apply(self, function: _FlowSet, argument: _FlowSet) -> _FlowSet:
        def call(value: _AbstractValue) -> None:
            if value.content and value.parameter:
                self.join(argument, value.parameter)
                self.join(value.content, result)
            elif not value.content and value.arity < self.arities.get(value.head, self.most):
                self.join(argument, self.arguments[value.head, value.arity])
                self.add(result, _AbstractValue(value.head, value.arity + 1))

        result = _FlowSet()
        self.watch(function, call, call)
        return result

    def give(self, flow_set: _FlowSet, category: Category) -> None:
        """Let the values be those of phrases of the category."""
        while isinstance(category, Slash):
            flow_set, category = self.apply(flow_set, self.take(category.argument)), category.result
        self.join(flow_set, self.take(category))

    def take(self, category: Category) -> _FlowSet:
        """The values of all phrases of the category."""
        if isinstance(category, str):
            return self.categories.setdefault(bare(category), _FlowSet())
        if category not in self.categories:
            self.give(parameter := _FlowSet(), category.argument)
            function = _AbstractValue(head_of(Kind.LAMBDA, ""), 1, self.take(category.result), parameter)
            self.categories[category] = self.add(_FlowSet(), function)
        return self.categories[category]

    def write(self, flow_set: _FlowSet, slot: Slot) -> None:
        """Let the values stand in a slot of a finished meaning."""

        def place(value: _AbstractValue) -> None:
            shape = shape_in(slot, value.head, value.arity)
            if value.parameter:
                self.add(value.parameter, _AbstractValue(ANY_VARIABLE))
            if value.head is not slot.head or value.head.kind < Kind.SEQUENCE:  # else it merges with its parent
                self.found[slot, shape] = None
            for inner in shape.slots:
                self.write(value.content or self.arguments[value.head, inner.position], inner)

        self.watch(flow_set, slot, place)


def _instances(category: Category, known: list[Category]) -> Iterator[Category]:
    """The category with each known one in the place of `var`."""
    if ANY not in parts(category):
        yield category
    else:
        yield from (substitute(category, {ANY: other}) for other in known if other and ANY not in parts(other))
