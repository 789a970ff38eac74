"""The grammar of `logic`, with its operators' precedence and all their spellings."""

from collections.abc import Iterable
from functools import partial

from semgram.export.syntax.base import COMMA, DIGIT, GAP, SPACE, Syntax, joined, spaced, title_of
from semgram.export.syntax.patterns import Characters, Pattern, either, many, some
from semgram.notations import logic
from semgram.terms import AND, OR, Kind, Term, constant
from semgram.terms.schema import ANY_VARIABLE, Shape, Slot


class LogicSyntax(Syntax[logic.Logic]):
    quotes = "\"'"
    variable = (Characters("a-zA-Z"), many(DIGIT))

    def at(self, slot: Slot, context: int = logic.TOP) -> Pattern:
        """What stands in the slot, with brackets around the operators that bind less tightly than the context."""
        shapes = self.shapes(slot)
        if not any(shape.arity for shape in shapes):
            return self.any_of(shapes, slot)
        plain = [shape for shape in shapes if _level(shape) < max(context, logic.EQUALITY)]
        negated = [inner for shape in shapes if _is_negation(shape) for inner in self.shapes(shape.slots[0])]
        equations = [inner for inner in negated if _level(inner) == logic.EQUALITY < context]

        def options() -> Pattern:
            unequal = (self.infix(equation, logic.UNEQUAL) for equation in equations)
            return either(self.any_of(plain, slot), *unequal, spaced("(", self.at(slot), ")"))

        title = f"in {title_of(slot.head)}" if slot.head else "formula"
        return self.rule((frozenset(shapes), len(plain), len(equations)), title, options)

    def shape(self, shape: Shape) -> Pattern:
        head = shape.head
        if level := _level(shape):
            signs = (sign for sign, its in logic.LEVELS.items() if its == level and sign not in logic.UNEQUAL)
            return self.infix(shape, signs)
        if _is_negation(shape):
            return _prefix(logic.NEGATIONS), self.at(shape.slots[0], logic.NEGATION)
        if head.kind is Kind.LAMBDA:
            return _prefix(logic.LAMBDAS), self.bound(shape)
        if head.kind is Kind.QUANTIFIER and head.label in logic.QUANTIFIERS and shape.arity == 1:
            return _prefix(sign for sign, name in logic.QUANTIFIERS.items() if name == head.label), self.bound(shape)
        if head.kind is Kind.SEQUENCE:
            return spaced("[", self.listed(shape, COMMA), "]")
        if head.kind is Kind.BAG:
            return self.symbol(constant(head.label)) if head.label else (), spaced("{", self.listed(shape, COMMA), "}")
        return spaced(self.symbol(head), "(", self.arguments(shape, COMMA), ")") if shape.arity else self.symbol(head)

    def spellings(self, symbol: Term) -> list[Pattern]:
        return super().spellings(symbol) if symbol.kind is Kind.STRING else [self.notation.write(symbol)]

    def infix(self, shape: Shape, signs: Iterable[str]) -> Pattern:
        between = either(*(joined([(), sign, ()], GAP if sign.isalpha() else SPACE) for sign in signs))
        sign = self.rule(between, "operator", lambda: between)
        operands = [self.at(slot, _level(shape)) for slot in shape.slots]
        if shape.head.kind is not Kind.BAG:
            return joined(operands, sign)
        operand = either(operands[0], spaced("(", self.of(shape), ")"))
        return operand, some(sign, operand)

    def bound(self, binder: Shape) -> Pattern:
        """What follows a binder's sign: `x.body`, or `x y.body` if the body starts with the same binder."""
        is_lambda = binder.head.kind is Kind.LAMBDA

        def scope(shape: Shape) -> Pattern:
            body, type_name = shape.slots[0], shape.head.label
            same = [
                each for each in self.shapes(body) if each == binder or (is_lambda and each.head.kind is Kind.LAMBDA)
            ]
            end = spaced((), ".", self.at(body, logic.LAMBDA if is_lambda else logic.QUANTIFIER))
            rest = either(end, *((GAP, self.bound(each)) for each in same))
            return self.symbol(ANY_VARIABLE), (":", type_name) if type_name else (), rest

        inner = [binder] if is_lambda else self.shapes(binder.slots[0])
        lambdas = [shape for shape in inner if shape.head.kind is Kind.LAMBDA]
        return either(*(self.rule((binder, shape), "scope", partial(scope, shape)) for shape in lambdas))


def _prefix(signs: Iterable[str]) -> Pattern:
    return either(*((sign, GAP if sign.isascii() and sign.isalpha() else SPACE) for sign in signs))


def _is_negation(shape: Shape) -> bool:
    return shape.head is logic.NOT and shape.arity == 1


def _level(shape: Shape) -> int:
    """How loosely the shape's operator binds; 0 if it has none."""
    if shape.head.kind is Kind.BAG:
        return {AND: logic.LEVELS["&"], OR: logic.LEVELS["|"]}.get(shape.head.label, 0) * shape.arity
    return logic.LEVELS[shape.head.label] if shape.head in logic.INFIXES and shape.arity == 2 else 0
