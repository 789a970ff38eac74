"""From a schema to the EBNF rules of its terms as text. This is the part that all notations share."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import ClassVar, Generic, TypeVar

from semgram.export.ebnf import (
    NOTHING,
    START,
    Characters,
    Expression,
    Nonterminal,
    either,
    many,
    optional,
    pruned,
    rules_in,
    some,
)
from semgram.notations.base import Notation, quote
from semgram.terms import ARGUMENTS, LIST, Kind, Term
from semgram.terms.schema import ANY_NUMBER, ANY_TEXT, ROOT, Production, Schema, Slot

_Notation = TypeVar("_Notation", bound=Notation, covariant=True)

SPACE = Nonterminal("space")
GAP = (" ", SPACE)
COMMA = (SPACE, ",", SPACE)
DIGIT = Characters("0-9")


def _string(mark: str) -> Expression:
    escape = either(
        Characters(r"""\\/"'bfnrt""" if mark == "'" else r'\\/"bfnrt'), ("u", *[Characters("0-9a-fA-F")] * 4)
    )
    return mark, many(either(Characters(rf"^{mark}\\\x00-\x1f"), ("\\", escape))), mark


class Syntax(ABC, Generic[_Notation]):
    """The grammar of the texts of a schema's terms, with a rule for each slot and each shape.

    No rule is left-recursive, because GBNF does not allow that.
    """

    quotes: ClassVar[str] = '"'
    variable: ClassVar[Expression] = NOTHING
    integer: ClassVar[Expression] = some(DIGIT)

    def __init__(self, notation: _Notation, schema: Schema, members: Mapping[Term, list[Term]]) -> None:
        self.notation, self.schema, self.members = notation, schema, members
        self.tokens: set[str] = set()  # the rules that a lexer should match
        self._rules: dict[Hashable, Nonterminal] = {}
        self._uses = Counter([START, SPACE.name, "start"])
        self._unmade: deque[tuple[str, Callable[[], Expression]]] = deque()

    def rules(self) -> dict[str, Expression]:
        """The rules that can take part in a text, from START down."""
        # SPACE is recursive, or llguidance would fuse small rules into tokens, and its lexer would choose wrongly.
        rules = {START: self.meaning(), SPACE.name: optional(*GAP)}
        while self._unmade:
            name, make = self._unmade.popleft()
            rules[name] = make()
        live: dict[str, Expression] = {}
        while found := [name for name in rules if name not in live and pruned(rules[name], live) != NOTHING]:
            for name in found:  # a rule of one word, or of another rule, is written where it is used
                is_short = isinstance(rules[name], str | Nonterminal) and name != START
                live[name] = pruned(rules[name], live) if is_short else Nonterminal(name)
        kept, wanted = dict[str, Expression](), deque([START] * (START in live))
        while wanted:
            if (name := wanted.popleft()) not in kept:
                kept[name] = pruned(rules[name], live)
                wanted += rules_in(kept[name])
        return kept

    def meaning(self) -> Expression:
        return self.at(ROOT)

    @abstractmethod
    def shape(self, shape: Production) -> Expression:
        """The texts of the terms of a shape."""

    def rule(self, key: Hashable, title: str, make: Callable[[], Expression]) -> Nonterminal:
        """The one rule for a key. It is made later, so that rules can refer to each other."""
        if key not in self._rules:
            name = "-".join(re.findall("[a-z]+", title.lower()))[:30].strip("-") or "symbol"
            self._uses[name] += 1
            self._rules[key] = Nonterminal(name + (f"-{self._uses[name]}" if self._uses[name] > 1 else ""))
            self._unmade.append((self._rules[key].name, make))
        return self._rules[key]

    def token(self, title: str, expression: Expression) -> Nonterminal:
        rule = self.rule(title, title, lambda: expression)
        self.tokens.add(rule.name)
        return rule

    def shapes(self, slot: Slot) -> list[Production]:
        return list(self.schema.shapes.get(slot, ()))

    def at(self, slot: Slot) -> Expression:
        """The texts of whatever may stand in the slot."""
        return self.any_of(self.shapes(slot), slot)

    def any_of(self, shapes: Iterable[Production], slot: Slot) -> Expression:
        options = [self.of(shape) for shape in shapes]
        if len(options) < 2:
            return either(*options)
        return self.rule(
            frozenset(options), f"in {title_of(slot.head)}" if slot.head else "meaning", partial(either, *options)
        )

    def of(self, shape: Production) -> Nonterminal:
        """The rule for a shape."""
        return self.rule(shape, title_of(shape.head) if shape.arity else "leaf", partial(self.shape, shape))

    def listed(self, shape: Production, comma: Expression) -> Expression:
        """The members of a bag or sequence."""
        return separated(self.at(shape.slots[0]), comma) if shape.arity else ()

    def arguments(self, shape: Production, comma: Expression) -> Expression:
        """The arguments in turn, or any number of them where their order is free."""
        if shape.arity != 1:
            return joined([self.at(slot) for slot in shape.slots], comma)
        return self.spread(shape.slots[0], comma)

    def spread(self, slot: Slot, comma: Expression) -> Expression:
        """What stands in the slot, with a bag of arguments as a list."""
        bags = [shape for shape in self.shapes(slot) if is_bag(shape, ARGUMENTS)]
        return either(self.at(slot), *(self.listed(bag, comma) for bag in bags))

    def symbol(self, head: Term) -> Expression:
        """Any symbol of the head's class."""
        if head is ANY_TEXT:
            return self.token("string", either(*map(_string, self.quotes)))
        if head is ANY_NUMBER:
            exponent = optional(Characters("eE"), optional(Characters("+\\x2d")), some(DIGIT))
            return self.token("number", (optional("-"), self.integer, optional(".", some(DIGIT)), exponent))
        if head.kind is Kind.VARIABLE:
            return self.token("variable", self.variable)
        spellings = either(*(text for member in self.members.get(head, [head]) for text in self.spellings(member)))
        return self.rule(head, f"like {head.label}", lambda: spellings) if head in self.members else spellings

    def spellings(self, symbol: Term) -> list[Expression]:
        if symbol.kind is Kind.STRING:
            return [*(quote(symbol.label, mark) for mark in self.quotes), json.dumps(symbol.label)]
        return [symbol.label] if symbol.kind is Kind.CONSTANT else []


def title_of(head: Term) -> str:
    """What the rules for a head are called."""
    if head.kind is Kind.LAMBDA or not re.search("[a-zA-Z]", head.label):
        return "list" if head is LIST else "record" if head.kind is Kind.BAG else head.kind.name
    return head.label.partition(":<")[0]


def is_bag(shape: Production, operator: str) -> bool:
    return shape.head.kind is Kind.BAG and shape.head.label == operator


def spaced(*items: Expression) -> Expression:
    """The items in turn, with or without spaces between them."""
    return joined(items, SPACE)


def joined(items: Iterable[Expression], between: Expression) -> Expression:
    return tuple(part for item in items for part in (between, item))[1:]


def separated(item: Expression, between: Expression) -> Expression:
    return item, many(between, item)
