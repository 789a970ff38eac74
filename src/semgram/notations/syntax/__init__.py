"""The grammar of each notation. Each accepts what the notation writes, and the usual ways to type the same."""

from abc import abstractmethod
from functools import partial
from typing import Any

from semgram.notations.base import Notation
from semgram.notations.call import Call
from semgram.notations.cogs import Cogs
from semgram.notations.json import Json
from semgram.notations.logic import Logic
from semgram.notations.sexpr import Sexpr
from semgram.notations.syntax.base import COMMA, DIGIT, GAP, SPACE, Syntax, is_bag, joined, separated, spaced
from semgram.notations.syntax.logic import LogicSyntax
from semgram.notations.syntax.patterns import NOTHING, Characters, Choice, Pattern, either, many, optional, some
from semgram.notations.tokens import Tokens
from semgram.notations.top import Top
from semgram.terms import AND, ARGUMENTS, LIST, OR, RECORD, Kind, Term, string
from semgram.terms.schema import ANY_TEXT, ANY_VARIABLE, Shape

_MOST_DISTINCT_KEYS = 6  # ruling out repeated keys takes a rule for each set of them


class _Tokens(Syntax[Tokens]):
    def shape(self, shape: Shape) -> Pattern:
        if shape.head.kind is Kind.SEQUENCE:
            return self.listed(shape, GAP) or NOTHING
        return NOTHING if shape.arity else self.symbol(shape.head)


class _Sexpr(Syntax[Sexpr]):
    variable = ("$", many(Characters("0-9a-zA-Z_")))

    def shape(self, shape: Shape) -> Pattern:
        head, notation = shape.head, self.notation
        if head.kind is Kind.LAMBDA:
            inside: Pattern = ("lambda", GAP, self.declared(head), GAP, self.at(shape.slots[0]))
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

    def declared(self, head: Term) -> Pattern:
        return self.symbol(ANY_VARIABLE), (either(":", GAP), head.label) if head.label else ()

    def after_gap(self, arguments: Pattern) -> Pattern:
        return (
            either((GAP, arguments), () if isinstance(arguments, Choice) and () in arguments.options else NOTHING)
            if arguments
            else ()
        )


class _Records(Syntax[Notation]):
    """For the notations that write a record as its head, followed by its roles."""

    def shape(self, shape: Shape) -> Pattern:
        if not is_bag(shape, RECORD):
            return self.record([shape], [])
        members = [member for slot in shape.slots for member in self.shapes(slot)]
        roles = [member for member in members if member.head.kind is Kind.ROLE]
        return self.record([member for member in members if member not in roles], roles)

    @abstractmethod
    def record(self, heads: list[Shape], roles: list[Shape]) -> Pattern: ...

    def fields(self, roles: list[Shape]) -> Pattern:
        named = [role for role in roles if role.arity]
        return either(*(self.rule(("field", role), role.head.label, partial(self.field, role)) for role in named))

    @abstractmethod
    def field(self, role: Shape) -> Pattern: ...

    def items(self, shape: Shape) -> Pattern:
        """A list between square brackets."""
        inner = self.shapes(shape.slots[0])
        lists = [self.listed(each, COMMA) for each in inner if each.head.kind is Kind.SEQUENCE]
        single = self.any_of([each for each in inner if each.head.kind is not Kind.SEQUENCE], shape.slots[0])
        return spaced("[", optional(either(separated(single, COMMA), *lists)), "]")


class _Call(_Records):
    quotes = "\"'"

    def record(self, heads: list[Shape], roles: list[Shape]) -> Pattern:
        mark = optional(either(*(role.head.label for role in roles if not role.arity)), GAP)
        field = self.rule(("fields", *roles), "argument", partial(self.fields, roles))

        def call(shape: Shape) -> Pattern:
            if shape.head is LIST and shape.arity:
                return self.items(shape)
            if not shape.arity:
                return self.symbol(shape.head), optional(SPACE, spaced("(", separated(field, COMMA), ")"))
            return spaced(self.symbol(shape.head), "(", (self.arguments(shape, COMMA), many(COMMA, field)), ")")

        return mark, either(*map(call, heads))

    def field(self, role: Shape) -> Pattern:
        return spaced(joined(role.head.label.split(), GAP), "=", self.at(role.slots[0]))

    def spellings(self, symbol: Term) -> list[Pattern]:
        return [joined(symbol.label.split(), GAP)] if symbol.kind is Kind.CONSTANT else super().spellings(symbol)


class _Json(_Records):
    integer = either("0", (Characters("1-9"), many(DIGIT)))

    def shape(self, shape: Shape) -> Pattern:
        if shape.head.kind is Kind.ROLE:
            return spaced("{", self.fields([shape]), "}")
        if is_bag(shape, RECORD):
            return super().shape(shape) if shape.arity else spaced("{", "}")
        if shape.arity:
            return self.items(shape) if shape.head is LIST else NOTHING
        return self.symbol(shape.head)

    def record(self, heads: list[Shape], roles: list[Shape]) -> Pattern:
        if len(roles) > _MOST_DISTINCT_KEYS:
            return spaced(
                "{", separated(self.rule(("fields", *roles), "field", partial(self.fields, roles)), COMMA), "}"
            )
        return spaced("{", self.distinct(tuple(roles), least=2), "}")

    def distinct(self, roles: tuple[Shape, ...], least: int) -> Pattern:
        """At least so many of the fields, in any order, and none twice."""

        def starting_with(role: Shape) -> Pattern:
            rest = (COMMA, self.distinct(tuple(other for other in roles if other != role), 1))
            return self.fields([role]), rest if least > 1 else optional(rest)

        return self.rule((frozenset(roles), least), "fields", lambda: either(*map(starting_with, roles)))

    def field(self, role: Shape) -> Pattern:
        return spaced(self.symbol(string(role.head.label)), ":", self.at(role.slots[0]))


class _Top(_Records):
    def shape(self, shape: Shape) -> Pattern:
        if shape.head is ANY_TEXT or shape.head.kind is Kind.STRING:
            return optional(separated(self.word(), GAP))
        return super().shape(shape)

    def record(self, heads: list[Shape], roles: list[Shape]) -> Pattern:
        intents = either(*(self.symbol(head.head) for head in heads if head.head.kind is Kind.CONSTANT))
        return "[", intents, many(GAP, either(self.word(), self.fields(roles))), SPACE, "]"

    def field(self, role: Shape) -> Pattern:
        slot, words = role.slots[0], many(GAP, self.word())
        value = self.spread(slot, (words, GAP))
        has_intents = any(shape.head.kind in (Kind.CONSTANT, Kind.BAG) for shape in self.shapes(slot))
        return "[", role.head.label, (words, optional(GAP, value), words) if has_intents else words, SPACE, "]"

    def word(self) -> Pattern:
        return self.token("word", some(Characters(r"^\x00-\x20\[\]")))


class _Cogs(Syntax[Cogs]):
    """The conjuncts are flat, so only the words and roles are constrained."""

    variable = Characters("a-z")

    def meaning(self) -> Pattern:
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

    def shape(self, shape: Shape) -> Pattern:
        return NOTHING


SYNTAXES: dict[str, type[Syntax[Any]]] = {
    Call.name: _Call,
    Cogs.name: _Cogs,
    Json.name: _Json,
    Logic.name: LogicSyntax,
    Sexpr.name: _Sexpr,
    Tokens.name: _Tokens,
    Top.name: _Top,
}
