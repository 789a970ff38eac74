"""The grammars of `call`, `json` and `top`."""

from abc import abstractmethod
from functools import partial

from semgram.export.syntax.base import COMMA, DIGIT, GAP, SPACE, Syntax, is_bag, joined, separated, spaced
from semgram.export.syntax.patterns import NOTHING, Characters, Pattern, either, many, optional, some
from semgram.notations.base import Notation
from semgram.terms import LIST, RECORD, Kind, Term, string
from semgram.terms.schema import ANY_TEXT, Shape

_MOST_DISTINCT_KEYS = 6  # ruling out repeated keys takes a rule for each set of them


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


class CallSyntax(_Records):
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


class JsonSyntax(_Records):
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
        return spaced(self.symbol(string(self.notation.key_of(role.head.label))), ":", self.at(role.slots[0]))


class TopSyntax(_Records):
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
