"""Montague's types: `e`, `t` and `<u,v>`; the map from categories to types; and whether terms fit their categories.

A type is held as a category without directions, `<u,v>` as `v/u`, so that one unifier serves both.
`S` has type `t`. The types of other basic categories, and of constants, are inferred from the entries. A constant
has one type for each number of arguments that it is written with, so `eat(x)` and `eat(x,y)` can both be used.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import regex

from semgram.errors import SemgramError
from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.lexicon import Entry
from semgram.grammar.shapes import ENTITY, TRUTH
from semgram.grammar.unification import (
    ANY,
    VARIABLE_MARK,
    Bindings,
    bare,
    basics_in,
    is_variable,
    resolve,
    unify,
    variables_in,
)
from semgram.notations import LOGIC
from semgram.notations.base import LETTER, Scanner
from semgram.terms import AND, OR, Kind, Term, constant, quantifier

Type = Category


class TypeMismatch(SemgramError):
    """An entry's term does not have the type of its category."""


def function_type(argument: Type, result: Type) -> Type:
    return Slash(result, RIGHT, argument)


PREDICATE = function_type(ENTITY, TRUTH)
_CONNECTIVE = function_type(TRUTH, function_type(TRUTH, TRUTH))
CONNECTIVES = {constant("-"): function_type(TRUTH, TRUTH), constant("->"): _CONNECTIVE, constant("<->"): _CONNECTIVE}
_EQUALS, _IOTA, _QUANTIFIERS = constant("="), quantifier("iota"), (quantifier("exists"), quantifier("all"))


def write_type(type_: Type) -> str:
    return type_ if isinstance(type_, str) else f"<{write_type(type_.argument)},{write_type(type_.result)}>"


def read_type(text: str) -> Type:
    scanner = Scanner(regex.compile(rf"{LETTER}+|\S"), text)
    type_ = _type(scanner)
    scanner.expect("")
    return type_


def _type(scanner: Scanner) -> Type:
    """type := NAME | "<" type "," type ">" """
    if not scanner.accept("<"):
        return scanner.take() if scanner.token[:1].isalnum() else scanner.fail("a type")
    scanner.descend()
    argument = _type(scanner)
    scanner.expect(",")
    result = _type(scanner)
    scanner.expect(">")
    scanner.ascend()
    return function_type(argument, result)


class Typing:
    """The types that some entries give their basic categories and constants. `basic` fixes some in advance."""

    def __init__(self, basic: Mapping[str, str] | None = None) -> None:
        given = {"S": TRUTH} if basic is None else basic
        self._basic: dict[str, Type] = {name: read_type(text) for name, text in given.items()}
        self._constants: dict[tuple[Term, int], Type] = {}
        self._known: dict[str, Type] = {}  # the values of type variables
        self._bindings: Bindings = {}  # further values, on trial
        self._open: set[str] = set()  # the variables in the types of the constants on trial
        self._serial = count()

    def add(self, entry: Entry) -> None:
        """Check that an entry's term fits its category, and infer what follows from that."""
        if self.infer(entry.category, entry.term):
            return
        self._bindings, actual = {}, self._fresh()
        problem = (
            f"has type {write_type(self._settled(actual))}" if self._fits(entry.term, actual, ()) else "has no type"
        )
        wanted = f"{entry.category} needs {write_type(self.type_of(entry.category))}"
        raise TypeMismatch(f"the meaning of {entry.phrase!r}, {LOGIC.write(entry.term)}, {problem}, but {wanted}")

    def infer(self, category: Category, term: Term) -> bool:
        """Whether the term fits the category. If so, later ones must agree with it."""
        self._bindings = {}
        if is_fit := self._fits(term, self._translate(category), ()):
            self._known |= self._bindings
        return is_fit

    def allows(self, senses: Iterable[tuple[Category, Term]]) -> bool:
        """Whether all the terms could fit their categories, without making truth values of what may be entities."""
        self._bindings, self._open = {}, set()
        is_fit = all(self._fits(term, self._translate(category), ()) for category, term in senses)
        return is_fit and all(resolve(name, self._bindings) != TRUTH for name in self._open)

    def type_of(self, category: Category) -> Type:
        """The category's type, which Tellier (1998) calls k. What the entries leave open is taken to be `e`."""
        self._bindings = {}
        return self._settled(self._translate(category))

    def _settled(self, type_: Type) -> Type:
        type_ = resolve(type_, self._bindings)
        if isinstance(type_, Slash):
            return function_type(self._settled(type_.argument), self._settled(type_.result))
        return ENTITY if is_variable(type_) else type_

    def _translate(self, category: Category) -> Type:
        if isinstance(category, Slash):
            return function_type(self._translate(category.argument), self._translate(category.result))
        return (
            self._fresh()
            if category == ANY
            else resolve(self._basic.setdefault(bare(category), self._fresh()), self._known)
        )

    def _fits(self, term: Term, type_: Type, bound: tuple[Type, ...]) -> bool:
        if term.kind is Kind.LAMBDA:
            argument, result = self._fresh(), self._fresh()
            is_function = self._equate(type_, function_type(argument, result))
            return is_function and self._fits(term.body, result, (argument, *bound))
        if term.kind in (Kind.BAG, Kind.SEQUENCE):
            is_fit = term.label not in (AND, OR) or self._equate(type_, TRUTH)
            return is_fit and all(self._fits(child, type_, bound) for child in term.children)
        types = [self._fresh() for _ in term.arguments]
        for argument in reversed(types):
            type_ = function_type(argument, type_)
        return self._equate(self._head_type(term, bound), type_) and all(
            self._fits(argument, wanted, bound) for argument, wanted in zip(term.arguments, types, strict=True)
        )

    def _head_type(self, term: Term, bound: tuple[Type, ...]) -> Type:
        head, any_type = term.head, self._fresh()
        if head.kind is Kind.VARIABLE:
            return bound[head.index]
        if head is _EQUALS:
            return function_type(any_type, function_type(any_type, TRUTH))
        if head is _IOTA or head in _QUANTIFIERS:
            return function_type(function_type(any_type, TRUTH), any_type if head is _IOTA else TRUTH)
        if head.kind in (Kind.NUMBER, Kind.STRING):
            return ENTITY
        type_ = CONNECTIVES.get(head) or resolve(
            self._constants.setdefault((head, len(term.arguments)), any_type), self._known
        )
        self._open.update(variables_in(type_))
        return type_

    def _equate(self, first: Type, second: Type) -> bool:
        bindings = unify(first, second, self._bindings)
        self._bindings = self._bindings if bindings is None else bindings
        return bindings is not None

    def _fresh(self) -> str:
        return f"{VARIABLE_MARK}{next(self._serial):09}"


def category_types(entries: Sequence[Entry], basic: Mapping[str, str] | None = None) -> dict[str, str]:
    """The type of each basic category, and then of each entry's. A term that does not fit raises TypeMismatch."""
    typing = Typing(basic)
    for entry in entries:
        typing.add(entry)
    categories = [entry.category for entry in entries]
    basics = [bare(name) for category in categories for name in basics_in(category) if name != ANY]
    return {str(category): write_type(typing.type_of(category)) for category in (*basics, *categories)}
