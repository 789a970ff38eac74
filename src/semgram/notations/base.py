"""What the notations share: their interface, a scanner, literals, and the order in which bags are written."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, NoReturn, Self

import regex

from semgram.errors import LimitError, Place, ReadError, WriteError
from semgram.limits import MAX_MEANING_CHARACTERS, MAX_NESTING
from semgram.terms import ARGUMENTS, RECORD, Kind, Term, apply, bag, constant, number, role, string
from semgram.terms.encodings import composed, is_equivalent
from semgram.terms.term import BAG, within_size

NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
# No string starts after a backslash: trying each escaped mark of an unclosed one would take quadratic time.
DOUBLE_QUOTED = r'(?<!\\)"(?:[^"\\]++|\\.)*+"'
STRING = DOUBLE_QUOTED + r"|(?<!\\)'(?:[^'\\]++|\\.)*+'"
# For `regex`, whose \w holds combining marks as that of `re` does not, but lacks numerals such as ₁.
LETTER = r"[\w\p{N}]"
ALL_HEADS = "all"
POSITION = role("@")

Ranks = Mapping[Term, int]

_is_number = re.compile(NUMBER).fullmatch
_has_huge_exponent = re.compile(r"[eE][-+]?0*+[0-9]{18}").search  # too large for `Decimal`, which compares numbers
_ESCAPE = re.compile(r"\\(u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


@dataclass(frozen=True)
class Notation(ABC):
    """A way to write terms. Its fields are the conventions of one corpus, which a grammar file records."""

    name: ClassVar[str]
    # Whether the text holds the positions of words. `read` drops them, and `write` needs them added by `placed`.
    writes_positions: ClassVar[bool] = False
    unordered: tuple[str, ...] = ()

    def read(self, text: str) -> Term:
        """The term that `text` stands for."""
        if len(text) > MAX_MEANING_CHARACTERS:
            raise LimitError(f"the meaning is longer than {MAX_MEANING_CHARACTERS:,} characters")
        term = within_size(self._read(text))
        for symbol in term.symbols() if _has_huge_exponent(text) else ():
            if symbol.kind is Kind.NUMBER and _has_huge_exponent(symbol.label):
                raise ReadError("the number's exponent is too large", place_in(text, text.find(symbol.label)))
        return term

    def read_name(self, text: str) -> Term:
        """The meaning of a name."""
        return self.read(text)

    def write(self, term: Term, ranks: Ranks | None = None) -> str:
        """The text of `term`. Unordered children come in the order that `ranks` gives their symbols."""
        try:
            return self._write(within_size(term), ranks or {})
        except RecursionError:
            raise LimitError("the meaning nests too deeply") from None

    def styled_like(self, texts: Sequence[str]) -> Self:
        """This notation with the spacing, quoting and spelling that the texts use."""
        return self

    def fitted_to(self, texts: Sequence[str]) -> Self:
        """This notation with the conventions that must be found from all the texts, and not from a sample."""
        return self

    def key_of(self, label: str) -> str:
        """The name that a role is written with."""
        return label

    @abstractmethod
    def _read(self, text: str) -> Term: ...

    @abstractmethod
    def _write(self, term: Term, ranks: Ranks) -> str: ...

    def call(self, head: Term, arguments: Sequence[Term]) -> Term:
        """`head` applied to the arguments as written: to one bag, if there are none or their order is free."""
        heads, label = list(map(composed, self.unordered)), composed(head.label)
        free = heads and (ALL_HEADS in heads or label.partition(":")[0] in heads)
        if not arguments or label in heads or (free and head.kind is Kind.CONSTANT):
            return apply(head, bag(ARGUMENTS, arguments))
        return apply(head, *arguments)

    def agree(self, answer: Term | None, meaning: Term) -> bool:
        """Whether an answer counts as this meaning. Accents may differ in encoding, as copied text keeps its own."""
        return answer is not None and is_equivalent(answer, meaning)

    def refuse(self, what: str) -> NoReturn:
        raise WriteError(f"the {self.name} notation cannot express {what}")


class Scanner:
    """The tokens of a text, one at a time. `token` is empty at the end."""

    def __init__(self, pattern: "re.Pattern[str] | regex.Pattern[str]", text: str) -> None:
        self.pattern, self.text = pattern, text
        self.tokens: list[str] = [*pattern.findall(text), ""]
        self.position = self.depth = 0
        self.token = self.tokens[0]

    def take(self) -> str:
        taken = self.token
        if taken:
            self.position += 1
            self.token = self.tokens[self.position]
        return taken

    def accept(self, *tokens: str) -> bool:
        if self.token not in tokens:
            return False
        self.position += 1
        self.token = self.tokens[self.position]
        return True

    def expect(self, token: str) -> None:
        if self.token != token:
            self.fail(repr(token) if token else "the end")
        if token:
            self.position += 1
            self.token = self.tokens[self.position]

    def whole(self, read: Callable[["Scanner"], Term]) -> Term:
        """The term that `read` finds, which must take up all the text."""
        term = read(self)
        self.expect("")
        return term

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise LimitError(f"nested more than {MAX_NESTING} deep", self.place())

    def ascend(self) -> None:
        self.depth -= 1

    def fail(self, expected: str) -> NoReturn:
        found = repr(self.token[:40]) if self.token else "the end"
        raise ReadError(f"expected {expected}, found {found}", self.place())

    def offset(self) -> int:
        """Where in the text the current token starts."""
        starts = [match.start() for match in self.pattern.finditer(self.text)]
        return [*starts, len(self.text.rstrip())][self.position]

    def place(self) -> Place:
        return place_in(self.text, self.offset())


def place_in(text: str, offset: int) -> Place:
    return Place("", text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def placed(symbol: Term, position: int) -> Term:
    """A record of the symbol and the position of its word."""
    return bag(RECORD, [symbol, apply(POSITION, number(str(position)))])


@lru_cache(maxsize=1 << 12)
def atom(token: str) -> Term:
    """The string, number or constant that a token spells."""
    if len(token) > 1 and token[0] in "\"'" and token[-1] == token[0]:
        return string(unquote(token))
    return number(token) if _is_number(token) else constant(token)


def unquote(token: str) -> str:
    """The text inside any pair of quote marks, with JSON's escapes. An unknown escape stays as it is."""
    text = token[1:-1]
    return _ESCAPE.sub(_unescape, text) if "\\" in text else text


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) > 1:
        return str(json.loads(f'"{match[0]}"'))
    return _ESCAPES.get(escape, escape if escape in "\\/\"'`" else match[0])


def quote(text: str, mark: str = '"') -> str:
    """`text` between quote marks, on one line and with no control characters."""

    def escape(character: str) -> str:
        if character in (mark, "\\"):
            return "\\" + character
        return character if character.isprintable() else json.dumps(character)[1:-1].replace("\x7f", "\\u007f")

    is_plain = text.isprintable() and mark not in text and "\\" not in text
    return mark + (text if is_plain else "".join(map(escape, text))) + mark


def in_order(terms: Iterable[Term], ranks: Ranks) -> list[Term]:
    """Unordered terms as a reader expects them: by their earliest symbol in `ranks`, then the simplest first."""

    def earliest(term: Term) -> int:
        return min([ranks[leaf] for leaf in term.leaves() if leaf in ranks] or [-1])

    def simplicity(term: Term) -> tuple[int, list[tuple[int, str]]]:
        return term.size, [(-leaf.reach, leaf.label) for leaf in term.leaves()]

    terms = list(terms)
    if len(terms) < 2:
        return terms
    places = {term: earliest(term) for term in terms}
    has_ties = len(set(places.values())) < len(places)
    return sorted(sorted(terms, key=simplicity) if has_ties else terms, key=places.__getitem__)


def written_arguments(term: Term, ranks: Ranks) -> list[Term]:
    """An application's arguments as `Notation.call` was given them."""
    arguments = term.arguments
    if len(arguments) == 1 and arguments[0].kind is BAG and arguments[0].label == ARGUMENTS:
        return in_order(arguments[0].children, ranks)
    return list(arguments)


def commonest(pattern: str, texts: Sequence[str], default: str) -> str:
    """What the pattern's group matches most often in the texts, outside their strings."""
    found = Counter(match for text in texts for match in regex.findall(pattern, re.sub(STRING, '""', text)))
    return str(found.most_common(1)[0][0]) if found else default


def commonest_quote(texts: Sequence[str]) -> str:
    marks = Counter(found[0] for text in texts for found in regex.findall(rf"(?<![\w'])(?:{STRING})", text))
    return "'" if marks["'"] > marks['"'] else '"'
