"""The grammar of a lexicon's meanings as text, in Lark and GBNF, for constraining what a language model writes."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from semgram.errors import WriteError
from semgram.export.flow import possible_shapes
from semgram.export.syntax import SYNTAXES
from semgram.export.syntax.base import START
from semgram.export.syntax.patterns import Characters, Choice, Pattern, Repeat, Rule
from semgram.grammar.classes import Classes, terms_of
from semgram.grammar.lexicon import FILLER, Lexicon
from semgram.terms import Term
from semgram.terms.schema import Schema


def as_lark(lexicon: Lexicon) -> str:
    rules, tokens = _rules(lexicon)

    def name(rule: str) -> str:
        return "start" if rule == START else (rule.upper() if rule in tokens else rule).replace("-", "_")

    writer = _Writer(name, lambda members: "/[{}]/".format(members.replace("/", r"\/")))
    return _text("//", lexicon, [f"{name(rule)}: {writer.options(pattern)}" for rule, pattern in rules.items()])


def as_gbnf(lexicon: Lexicon) -> str:
    rules, writer = _rules(lexicon)[0], _Writer(str, "[{}]".format)
    return _text("#", lexicon, [f"{rule} ::= {writer.options(pattern)}" for rule, pattern in rules.items()])


def _text(comment: str, lexicon: Lexicon, lines: list[str]) -> str:
    return "\n".join([f"{comment} The meanings of a semgram grammar, in {lexicon.notation.name} notation.", *lines, ""])


def _rules(lexicon: Lexicon) -> tuple[dict[str, Pattern], set[str]]:
    classes = Classes(lexicon)
    syntax = SYNTAXES[lexicon.notation.name](lexicon.notation, _schema(lexicon, classes), classes.members)
    if not (rules := syntax.rules()):
        raise WriteError(f"the grammar gives no meaning that the {lexicon.notation.name} notation can express")
    return rules, syntax.tokens


def _schema(lexicon: Lexicon, classes: Classes) -> Schema:
    """The schema of the meanings that the lexicon lists, and of those that its entries can make.

    Learned categories allow far more than the weights do, so there the entries speak only for the symbols that no
    listed meaning has: new names and added entries.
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
    for slot, shape in possible_shapes(lexicon, classes.leader, arities) if unlisted or not arities else ():
        if not arities or not unlisted.isdisjoint([shape.head, slot.head, slot.anchor and slot.anchor.head]):
            schema.allow(slot, shape)
    return schema


@dataclass(frozen=True)
class _Writer:
    """The two formats write patterns alike, except for names and classes of characters."""

    name: Callable[[str], str]
    characters: Callable[[str], str]

    def options(self, pattern: Pattern) -> str:
        return " | ".join(map(self.sequence, pattern.options if isinstance(pattern, Choice) else [pattern]))

    def sequence(self, pattern: Pattern) -> str:
        return " ".join(map(self.item, pattern)) if isinstance(pattern, tuple) else self.item(pattern)

    def item(self, pattern: Pattern) -> str:
        match pattern:
            case str():
                return _literal(pattern)
            case Rule(name):
                return self.name(name)
            case Characters(members):
                return self.characters(members)
            case Repeat(inner, mark):
                return self.item(inner) + mark
        return f"({self.options(pattern)})"


def _literal(text: str) -> str:
    """Both formats know these escapes, but not JSON's \\b and \\f."""

    def escaped(character: str) -> str:
        if character.isprintable() or ord(character) > 0xFFFF:
            return json.dumps(character, ensure_ascii=False)[1:-1]
        return f"\\u{ord(character):04x}"

    return f'"{"".join(map(escaped, text))}"'
