"""The grammars of `tokens` and `sexpr`."""

from semgram.export.syntax.base import GAP, Syntax, joined, spaced
from semgram.export.syntax.patterns import NOTHING, Characters, Choice, Pattern, either, many, some
from semgram.notations.sexpr import Sexpr
from semgram.notations.tokens import Tokens
from semgram.terms import AND, ARGUMENTS, OR, RECORD, Kind, Term
from semgram.terms.schema import ANY_VARIABLE, Shape


class TokensSyntax(Syntax[Tokens]):
    def shape(self, shape: Shape) -> Pattern:
        if shape.head.kind is Kind.SEQUENCE:
            return self.listed(shape, GAP) or NOTHING
        return NOTHING if shape.arity else self.symbol(shape.head)


class SexprSyntax(Syntax[Sexpr]):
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
