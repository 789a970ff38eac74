"""The grammar of `cogs`."""

from semgram.export.syntax.base import DIGIT, GAP, SPACE, Syntax, joined, separated, spaced
from semgram.export.syntax.patterns import NOTHING, Characters, Pattern, either, many, optional, some
from semgram.notations.cogs import Cogs
from semgram.terms import Kind
from semgram.terms.schema import ANY_VARIABLE, Shape


class CogsSyntax(Syntax[Cogs]):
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
