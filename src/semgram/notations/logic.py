"""`logic`: NLTK's syntax and precedence, extended so that it can write any term. Lexicons use it for that.

`any name`      a constant            "text", -1.5     literals           \\x:e.body   a typed variable
:agent          a role                {a, b}           a record           op{a, b}    any other bag
^argmax         a quantifier          [a, b]           a sequence         @           a hole
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

from semgram.notations.base import (
    NUMBER,
    STRING,
    Notation,
    Ranks,
    Scanner,
    atom,
    commonest,
    commonest_quote,
    in_order,
    quote,
    unquote,
    written_arguments,
)
from semgram.terms import (
    AND,
    OR,
    RECORD,
    Kind,
    Term,
    apply,
    bag,
    constant,
    hole,
    lambda_,
    quantifier,
    role,
    sequence,
    variable,
)
from semgram.terms.term import within_size

_LETTERS = r"(?:(?![λ∀∃∧∨¬→↔≠])[\w\u0080-\U0010ffff](?<!\s))"
_TYPE = rf"(?:(?:\w|{_LETTERS})++|<(?>[\w<>,*]|{_LETTERS})*>)"
_NAME = rf"{_LETTERS}+'*(?::{_TYPE})?"
_QUOTED_NAME = r"(?<!\\)`(?:[^`\\]|\\.)*`"
TOKEN = re.compile(rf"{NUMBER}(?![:']|{_LETTERS})|{_NAME}|{STRING}|{_QUOTED_NAME}|<->|<=>|->|=>|==|!=|=\u0338|\S")
_is_name = re.compile(rf"(?!{NUMBER}$){_NAME}").fullmatch

NOT, EQUALS, IMPLIES, IFF = map(constant, ("-", "=", "->", "<->"))
INFIXES = (EQUALS, IMPLIES, IFF)
UNEQUAL = ("!=", "≠", "=\u0338")  # the last is ≠, decomposed
LAMBDAS = ("\\", "λ")
NEGATIONS = ("-", "!", "not", "¬")
QUANTIFIERS = {"exists": "exists", "exist": "exists", "some": "exists", "∃": "exists", "iota": "iota"}
QUANTIFIERS |= {"all": "all", "forall": "all", "∀": "all"}

# NLTK's levels, tightest first. An operator continues an expression only inside a looser context.
LAMBDA, NEGATION, APPLICATION, EQUALITY, QUANTIFIER, _AND, _OR, _IMPLICATION, _EQUIVALENCE, TOP = range(10)
LEVELS = {
    spelling: level
    for level, spellings in (
        (EQUALITY, "= == != ≠ =\u0338"),
        (_AND, "& ^ and ∧"),
        (_OR, "| or ∨"),
        (_IMPLICATION, "-> => implies →"),
        (_EQUIVALENCE, "<-> <=> iff ↔"),
    )
    for spelling in spellings.split()
}
KEYWORDS = {*NEGATIONS, *QUANTIFIERS, *LEVELS}
_UNICODE = {"\\": "λ", "all ": "∀", "exists ": "∃", "&": "∧", "|": "∨", "-": "¬", "->": "→", "<->": "↔"}


@dataclass(frozen=True)
class Logic(Notation):
    name = "logic"
    comma: str = ","
    quote: str = '"'
    unicode: bool = False

    def styled_like(self, texts: Sequence[str]) -> Self:
        unicode = commonest(r"([\\&|λ∀∃∧∨¬→↔])", texts, "&") not in "\\&|"
        return replace(self, comma=commonest(r"(, ?)", texts, ","), quote=commonest_quote(texts), unicode=unicode)

    def read_from(self, scanner: Scanner) -> Term:
        """Read one term from a scanner of `TOKEN`s, and leave what follows it."""
        return within_size(_Reader(self, scanner).expression(TOP))

    def _read(self, text: str) -> Term:
        return Scanner(TOKEN, text).whole(self.read_from)

    def _write(self, term: Term, ranks: Ranks) -> str:
        return _Writer(self, term, ranks).write(term, ())


class _Reader:
    def __init__(self, notation: Logic, scanner: Scanner) -> None:
        self.notation, self.scanner = notation, scanner
        self.bound: list[str] = []  # innermost first

    def expression(self, context: int) -> Term:
        """expression := operand (arguments | OPERATOR expression)*"""
        scanner = self.scanner
        depth = scanner.depth
        scanner.descend()
        term = self.operand()
        while context > APPLICATION and scanner.accept("("):
            term = apply(term, *self.listed(")"))
        while (level := LEVELS.get(scanner.token, TOP)) < context:
            operator = scanner.take()
            operands = [term, self.expression(level)]
            while level in (_AND, _OR) and LEVELS.get(scanner.token) == level and scanner.take():
                operands.append(self.expression(level))
            term = _combine(level, operator, operands)
            scanner.descend()
        scanner.depth = depth
        return term

    def operand(self) -> Term:
        """operand := BINDER NAME+ "." expression | NOT expression | "(" expression ")" | collection | call"""
        scanner = self.scanner
        if scanner.accept(*LAMBDAS):
            return self.binder(None)
        if scanner.token in QUANTIFIERS:
            return self.binder(quantifier(QUANTIFIERS[scanner.take()]))
        if scanner.accept(*NEGATIONS):
            return apply(NOT, self.expression(NEGATION))
        if scanner.accept("("):
            term = self.expression(TOP)
            scanner.expect(")")
            return term
        if scanner.accept("["):
            return sequence(self.listed("]"))
        if scanner.accept("{"):
            return bag(RECORD, self.listed("}"))
        head = self.symbol()
        if head.kind is Kind.CONSTANT and scanner.accept("{"):
            return bag(head.label, self.listed("}"))
        return self.notation.call(head, self.listed(")")) if scanner.accept("(") else head

    def binder(self, head: Term | None) -> Term:
        scanner, types = self.scanner, list[str]()
        while not types or (_is_name(scanner.token) and scanner.token not in KEYWORDS):
            if not _is_name(scanner.token):
                scanner.fail("a variable")
            name, _, type_name = scanner.take().partition(":")
            types.append(self.name() if scanner.accept(":") else type_name)
            self.bound.insert(0, name)
            scanner.descend()
        scanner.accept(".")
        body = self.expression(QUANTIFIER if head else LAMBDA)
        for type_name in reversed(types):
            body = apply(head, lambda_(body, type_name)) if head else lambda_(body, type_name)
        del self.bound[: len(types)]
        return body

    def symbol(self) -> Term:
        scanner = self.scanner
        token = scanner.token
        if token in self.bound:
            return variable(self.bound.index(scanner.take()))
        if scanner.accept("@"):
            return hole()
        if scanner.accept(":"):
            return role(self.name())
        if scanner.accept("^"):
            return quantifier(self.name())
        if token in KEYWORDS:
            scanner.fail("a term")
        return atom(scanner.take()) if atom(token).kind is not Kind.CONSTANT else constant(self.name("a term"))

    def name(self, expected: str = "a name") -> str:
        token = self.scanner.token
        if len(token) > 1 and token[0] == "`":
            return unquote(self.scanner.take())
        return self.scanner.take() if _is_name(token) else self.scanner.fail(expected)

    def listed(self, closer: str) -> list[Term]:
        items: list[Term] = []
        while not self.scanner.accept(closer):
            if items and not self.scanner.accept(","):
                self.scanner.fail(f"',' or {closer!r}")
            items.append(self.expression(TOP))
        return items


def _combine(level: int, operator: str, operands: list[Term]) -> Term:
    if level in (_AND, _OR):
        return bag(AND if level == _AND else OR, operands)
    term = apply({EQUALITY: EQUALS, _IMPLICATION: IMPLIES, _EQUIVALENCE: IFF}[level], *operands)
    return apply(NOT, term) if operator in UNEQUAL else term


class _Writer:
    def __init__(self, notation: Logic, whole: Term, ranks: Ranks) -> None:
        self.notation, self.ranks = notation, ranks
        self.constants = {symbol.label for symbol in whole.symbols()}

    def write(self, term: Term, bound: tuple[str, ...]) -> str:
        match term.kind:
            case Kind.VARIABLE:
                return bound[term.index] if term.index < len(bound) else self.notation.refuse("an unbound variable")
            case Kind.LAMBDA:
                return self.binder("\\", term, bound)
            case Kind.APPLICATION:
                return self.application(term, bound)
            case Kind.SEQUENCE:
                return f"[{self.listed(term.children, bound)}]"
            case Kind.BAG if term.label in (AND, OR) and term.children:
                return self.infix("&" if term.label == AND else "|", in_order(term.children, self.ranks), bound)
            case Kind.BAG:
                members = self.listed(in_order(term.children, self.ranks), bound)
                return f"{term.label and _name(term.label)}{{{members}}}"
            case Kind.STRING:
                return quote(term.label, self.notation.quote)
            case Kind.NUMBER:
                return term.label
            case Kind.HOLE:
                return f"@{term.label}"
        return {Kind.ROLE: ":", Kind.QUANTIFIER: "^"}.get(term.kind, "") + _name(term.label)

    def application(self, term: Term, bound: tuple[str, ...]) -> str:
        head, arguments = term.head, term.arguments
        if head in INFIXES and len(arguments) == 2:
            return self.infix(head.label, arguments, bound)
        if head is NOT and len(arguments) == 1:
            operand = self.write(arguments[0], bound)
            return self.sign("-") + (f"({operand})" if operand[0].isdigit() else operand)
        is_builtin = head.kind is Kind.QUANTIFIER and head.label in QUANTIFIERS.values()
        if is_builtin and len(arguments) == 1 and arguments[0].kind is Kind.LAMBDA:
            return self.binder(f"{head.label} ", arguments[0], bound)
        function = self.write(head, bound)
        if not (head.is_symbol or head.kind is Kind.VARIABLE):
            return f"(({function})({self.listed(arguments, bound)}))"
        if self.notation.call(head, listed := written_arguments(term, self.ranks)) is not term:
            listed = list(arguments)
        return f"{function}({self.listed(listed, bound)})"

    def binder(self, sign: str, term: Term, bound: tuple[str, ...]) -> str:
        declared: list[str] = []
        while not declared or (sign == "\\" and term.kind is Kind.LAMBDA):
            letters = "PQR" if _is_applied(term.body, 0) else "xyz"
            name = next(name for name in _names(letters) if name not in bound and name not in self.constants)
            plain = not term.label or re.fullmatch(_TYPE, term.label)
            declared.append(name + (term.label and ":") + (term.label if plain else quote(term.label, "`")))
            term, bound = term.body, (name, *bound)
        return f"{self.sign(sign)}{' '.join(declared)}.{self.write(term, bound)}"

    def infix(self, sign: str, operands: Sequence[Term], bound: tuple[str, ...]) -> str:
        texts = [self.write(operand, bound) for operand in operands]
        if sign == "=" and any(leaf.kind is Kind.QUANTIFIER for leaf in operands[0].symbols()):
            texts[0] = f"({texts[0]})"  # a quantifier's scope would take in the equation
        return f"({f' {self.sign(sign)} '.join(texts)})"

    def listed(self, terms: Sequence[Term], bound: tuple[str, ...]) -> str:
        return self.notation.comma.join([self.write(term, bound) for term in terms])

    def sign(self, text: str) -> str:
        return _UNICODE.get(text, text) if self.notation.unicode else text


def _name(label: str) -> str:
    return label if _is_name(label) and label.isprintable() and label not in KEYWORDS else quote(label, "`")


def _names(letters: str) -> Iterator[str]:
    return (f"{letter}{suffix or ''}" for suffix in count() for letter in letters)


def _is_applied(term: Term, index: int) -> bool:
    """Whether the variable `index` is used as a function in `term`. NLTK needs a capital for those."""
    if term.reach <= index:
        return False
    if term.kind is Kind.APPLICATION and term.head is variable(index):
        return True
    return any(_is_applied(child, index + (term.kind is Kind.LAMBDA)) for child in term.children)


def free_variables(term: Term) -> list[str]:
    """The constants that NLTK would read as variables of individuals: a small letter, with any digits after it."""
    return [
        each.label for each in term.symbols() if each.kind is Kind.CONSTANT and re.fullmatch(r"[a-z]\d*", each.label)
    ]
