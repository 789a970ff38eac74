"""The syntax of each notation. Each accepts what the notation writes, and the usual ways to type the same."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any

from semgram.export.ebnf import NOTHING, Alternatives, Characters, Expression, either, many, optional, some
from semgram.export.syntax import COMMA, DIGIT, GAP, SPACE, Syntax, is_bag, joined, separated, spaced, title_of
from semgram.notations import logic
from semgram.notations.base import Notation
from semgram.notations.cogs import Cogs
from semgram.notations.sexpr import Sexpr
from semgram.notations.tokens import Tokens
from semgram.terms import AND, ARGUMENTS, LIST, OR, RECORD, Kind, Term, constant, string
from semgram.terms.schema import ANY_TEXT, ANY_VARIABLE, Production, Slot

_MOST_DISTINCT_KEYS = 6  # ruling out repeated keys takes a rule for each set of them


class TokensSyntax(Syntax[Tokens]):
    def shape(self, shape: Production) -> Expression:
        if shape.head.kind is Kind.SEQUENCE:
            return self.listed(shape, GAP) or NOTHING
        return NOTHING if shape.arity else self.symbol(shape.head)


class SexprSyntax(Syntax[Sexpr]):
    variable = ("$", many(Characters("0-9a-zA-Z_")))

    def shape(self, shape: Production) -> Expression:
        head, notation = shape.head, self.notation
        if head.kind is Kind.LAMBDA:
            inside: Expression = ("lambda", GAP, self.declared(head), GAP, self.at(shape.slots[0]))
        elif head.kind is Kind.QUANTIFIER:
            scopes = [[inner for inner in self.shapes(slot) if inner.head.kind is Kind.LAMBDA] for slot in shape.slots]
            declared = either(*(self.declared(scope.head) for each in scopes for scope in each))
            bodies = [either(*(self.spread(scope.slots[0], GAP) for scope in each)) for each in scopes]
            inside = (head.label, GAP, declared, self.after_gap(bodies[0] if len(bodies) == 1 else joined(bodies, GAP)))
        elif head.kind is Kind.BAG and head.label not in (ARGUMENTS, RECORD):
            usual = {AND: notation.conjunction, OR: notation.disjunction}.get(head.label, head.label)
            members = [either(self.at(slot), self.of(shape)) for slot in shape.slots]
            inside = (either(usual, head.label), *(some(GAP, member) for member in members))
        elif shape.arity:
            inside = (self.symbol(head), self.after_gap(self.arguments(shape, GAP)))
        else:
            return self.symbol(head)
        return spaced("(", inside, ")")

    def declared(self, head: Term) -> Expression:
        return self.symbol(ANY_VARIABLE), (either(":", GAP), head.label) if head.label else ()

    def after_gap(self, arguments: Expression) -> Expression:
        return (
            either((GAP, arguments), () if isinstance(arguments, Alternatives) and () in arguments.options else NOTHING)
            if arguments
            else ()
        )


class LogicSyntax(Syntax[logic.Logic]):
    """Follows the operators' precedence, and accepts all their spellings."""

    quotes = "\"'"
    variable = (Characters("a-zA-Z"), many(DIGIT))

    def at(self, slot: Slot, context: int = logic.TOP) -> Expression:
        """What stands in the slot, with brackets around the operators that bind less tightly than the context."""
        shapes = self.shapes(slot)
        if not any(shape.arity for shape in shapes):
            return self.any_of(shapes, slot)
        plain = [shape for shape in shapes if _level(shape) < max(context, logic.EQUALITY)]
        negated = [inner for shape in shapes if _is_negation(shape) for inner in self.shapes(shape.slots[0])]
        equations = [inner for inner in negated if _level(inner) == logic.EQUALITY < context]

        def options() -> Expression:
            unequal = (self.infix(equation, logic.UNEQUAL) for equation in equations)
            return either(self.any_of(plain, slot), *unequal, spaced("(", self.at(slot), ")"))

        title = f"in {title_of(slot.head)}" if slot.head else "formula"
        return self.rule((frozenset(shapes), len(plain), len(equations)), title, options)

    def shape(self, shape: Production) -> Expression:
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

    def spellings(self, symbol: Term) -> list[Expression]:
        return super().spellings(symbol) if symbol.kind is Kind.STRING else [self.notation.write(symbol)]

    def infix(self, shape: Production, signs: Iterable[str]) -> Expression:
        between = either(*(joined([(), sign, ()], GAP if sign.isalpha() else SPACE) for sign in signs))
        sign = self.rule(between, "operator", lambda: between)
        operands = [self.at(slot, _level(shape)) for slot in shape.slots]
        if shape.head.kind is not Kind.BAG:
            return joined(operands, sign)
        operand = either(operands[0], spaced("(", self.of(shape), ")"))
        return operand, some(sign, operand)

    def bound(self, binder: Production) -> Expression:
        """What follows a binder's sign: `x.body`, or `x y.body` if the body starts with the same binder."""
        is_lambda = binder.head.kind is Kind.LAMBDA

        def scope(shape: Production) -> Expression:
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


def _prefix(signs: Iterable[str]) -> Expression:
    return either(*((sign, GAP if sign.isascii() and sign.isalpha() else SPACE) for sign in signs))


def _is_negation(shape: Production) -> bool:
    return shape.head is logic.NOT and shape.arity == 1


def _level(shape: Production) -> int:
    """How loosely the shape's operator binds; 0 if it has none."""
    if shape.head.kind is Kind.BAG:
        return {AND: logic.LEVELS["&"], OR: logic.LEVELS["|"]}.get(shape.head.label, 0) * shape.arity
    return logic.LEVELS[shape.head.label] if shape.head in logic.INFIXES and shape.arity == 2 else 0


class CogsSyntax(Syntax[Cogs]):
    """The conjuncts are flat, so only the words and roles are constrained."""

    variable = Characters("a-z")

    def meaning(self) -> Expression:
        heads = dict.fromkeys(shape.head for shapes in self.schema.shapes.values() for shape in shapes)
        word = self.rule("word", "word", lambda: either(*(self.symbol(h) for h in heads if h.kind is Kind.CONSTANT)))
        shapes = (shape for shapes in self.schema.shapes.values() for shape in shapes if shape.arity)
        paths = [shape.head.label.split(".") for shape in shapes if shape.head.kind is Kind.ROLE]
        role = either(*(joined(path, (SPACE, ".", SPACE)) for path in paths))
        letter = self.symbol(ANY_VARIABLE)
        value = self.rule(
            "value", "value", lambda: either(spaced("x", "_", self.token("position", some(DIGIT))), letter)
        )
        noun = (optional("*", SPACE), spaced(word, "(", value, ")"))
        link = spaced(word, ".", role, "(", value, ",", either(value, word), ")")
        conjunct = self.rule("conjunct", "conjunct", lambda: either(noun, link))
        binders = many("LAMBDA", GAP, spaced(letter, ".", ()))
        return either(word, (binders, separated(conjunct, (SPACE, either("AND", ";"), SPACE))))

    def shape(self, shape: Production) -> Expression:
        return NOTHING


class _RecordSyntax(Syntax[Notation]):
    """For the notations that write a record as its head, followed by its roles."""

    def shape(self, shape: Production) -> Expression:
        if not is_bag(shape, RECORD):
            return self.record([shape], [])
        members = [member for slot in shape.slots for member in self.shapes(slot)]
        roles = [member for member in members if member.head.kind is Kind.ROLE]
        return self.record([member for member in members if member not in roles], roles)

    @abstractmethod
    def record(self, heads: list[Production], roles: list[Production]) -> Expression: ...

    def fields(self, roles: list[Production]) -> Expression:
        named = [role for role in roles if role.arity]
        return either(*(self.rule(("field", role), role.head.label, partial(self.field, role)) for role in named))

    @abstractmethod
    def field(self, role: Production) -> Expression: ...

    def items(self, shape: Production) -> Expression:
        """A list between square brackets."""
        inner = self.shapes(shape.slots[0])
        lists = [self.listed(each, COMMA) for each in inner if each.head.kind is Kind.SEQUENCE]
        single = self.any_of([each for each in inner if each.head.kind is not Kind.SEQUENCE], shape.slots[0])
        return spaced("[", optional(either(separated(single, COMMA), *lists)), "]")


class CallSyntax(_RecordSyntax):
    quotes = "\"'"

    def record(self, heads: list[Production], roles: list[Production]) -> Expression:
        mark = optional(either(*(role.head.label for role in roles if not role.arity)), GAP)
        field = self.rule(("fields", *roles), "argument", partial(self.fields, roles))

        def call(shape: Production) -> Expression:
            if shape.head is LIST and shape.arity:
                return self.items(shape)
            if not shape.arity:
                return self.symbol(shape.head), optional(SPACE, spaced("(", separated(field, COMMA), ")"))
            return spaced(self.symbol(shape.head), "(", (self.arguments(shape, COMMA), many(COMMA, field)), ")")

        return mark, either(*map(call, heads))

    def field(self, role: Production) -> Expression:
        return spaced(joined(role.head.label.split(), GAP), "=", self.at(role.slots[0]))

    def spellings(self, symbol: Term) -> list[Expression]:
        return [joined(symbol.label.split(), GAP)] if symbol.kind is Kind.CONSTANT else super().spellings(symbol)


class JsonSyntax(_RecordSyntax):
    integer = either("0", (Characters("1-9"), many(DIGIT)))

    def shape(self, shape: Production) -> Expression:
        if shape.head.kind is Kind.ROLE:
            return spaced("{", self.fields([shape]), "}")
        if is_bag(shape, RECORD):
            return super().shape(shape) if shape.arity else spaced("{", "}")
        if shape.arity:
            return self.items(shape) if shape.head is LIST else NOTHING
        return self.symbol(shape.head)

    def record(self, heads: list[Production], roles: list[Production]) -> Expression:
        if len(roles) > _MOST_DISTINCT_KEYS:
            return spaced(
                "{", separated(self.rule(("fields", *roles), "field", partial(self.fields, roles)), COMMA), "}"
            )
        return spaced("{", self.distinct(tuple(roles), least=2), "}")

    def distinct(self, roles: tuple[Production, ...], least: int) -> Expression:
        """At least so many of the fields, in any order, and none twice."""

        def starting_with(role: Production) -> Expression:
            rest = (COMMA, self.distinct(tuple(other for other in roles if other != role), 1))
            return self.fields([role]), rest if least > 1 else optional(rest)

        return self.rule((frozenset(roles), least), "fields", lambda: either(*map(starting_with, roles)))

    def field(self, role: Production) -> Expression:
        return spaced(self.symbol(string(self.notation.key_of(role.head.label))), ":", self.at(role.slots[0]))


class TopSyntax(_RecordSyntax):
    def shape(self, shape: Production) -> Expression:
        if shape.head is ANY_TEXT or shape.head.kind is Kind.STRING:
            return optional(separated(self.word(), GAP))
        return super().shape(shape)

    def record(self, heads: list[Production], roles: list[Production]) -> Expression:
        intents = either(*(self.symbol(head.head) for head in heads if head.head.kind is Kind.CONSTANT))
        return "[", intents, many(GAP, either(self.word(), self.fields(roles))), SPACE, "]"

    def field(self, role: Production) -> Expression:
        slot, words = role.slots[0], many(GAP, self.word())
        value = self.spread(slot, (words, GAP))
        has_intents = any(shape.head.kind in (Kind.CONSTANT, Kind.BAG) for shape in self.shapes(slot))
        return "[", role.head.label, (words, optional(GAP, value), words) if has_intents else words, SPACE, "]"

    def word(self) -> Expression:
        return self.token("word", some(Characters(r"^\x00-\x20\[\]")))


SYNTAXES: dict[str, type[Syntax[Any]]] = {
    "call": CallSyntax,
    "cogs": CogsSyntax,
    "json": JsonSyntax,
    "logic": LogicSyntax,
    "sexpr": SexprSyntax,
    "tokens": TokensSyntax,
    "top": TopSyntax,
}
