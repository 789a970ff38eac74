"""NLTK's CCG lexicons, as `nltk.ccg.lexicon.fromstring` reads them. docs/hand-written-lexicons.md describes them.

:- S, NP, N                      # the basic categories; a sentence has the first
Det :: NP/N                      # a family: a name for a category
the => Det {\\P.iota x.P(x)}
"""

import re
from collections.abc import Callable
from typing import TypeVar

import regex

from semgram.data.files import read_lines
from semgram.errors import LimitError, Place, ReadError, SemgramError
from semgram.grammar.categories import Category, Slash, read_category
from semgram.grammar.lexicon import Entry, Lexicon, Start
from semgram.grammar.unification import ANY, bare, parts
from semgram.limits import MAX_CATEGORY_SIZE
from semgram.notations import LOGIC
from semgram.notations.base import DOUBLE_QUOTED, LETTER, Scanner, unquote
from semgram.notations.logic import TOKEN
from semgram.terms import Term, constant
from semgram.terms.encodings import composed

_Value = TypeVar("_Value")

_DECLARATION = re.compile(r"^[ \t]*:-(?![^\n#]*=>)", re.MULTILINE)
_QUOTED = re.compile(rf"\s*({DOUBLE_QUOTED})\s*")
_ARROW = re.compile(r"::|(?<![-=])[-=]+>")
# `#1 => N` is an entry, and so is `C# => N`; `#goat => N` is an entry that has been commented out.
_is_comment = re.compile(r"\s*(?:#(?!\d+\s*=>)|$)").match


def is_nltk(text: str) -> bool:
    """Whether the text declares its basic categories, as only NLTK's lexicons do."""
    return bool(_DECLARATION.search(text))


def read_nltk(text: str, file: str = "") -> Lexicon:
    """The lexicon in the text. An entry without a meaning gets its word, as a constant."""
    reader = _Reader()
    read_lines(text, file, reader.read)
    if not (reader.entries and reader.basics):
        raise ReadError(f"the lexicon has no {'basic categories' if reader.entries else 'entries'}", Place(file))
    return Lexicon(list(dict.fromkeys(reader.entries)), [Start(next(iter(reader.basics)))])


class _Reader:
    def __init__(self) -> None:
        self.basics: dict[str, None] = {}
        self.families: dict[str, Category] = {}
        self.entries: list[Entry] = []

    def read(self, line: str) -> None:
        if _is_comment(line):
            return
        if declaration := _DECLARATION.match(line):
            _read_at(line, declaration.end(), len(line), self._declare)
            return
        quoted = _QUOTED.match(line)
        arrow = _ARROW.search(line, quoted.end() if quoted else len(line) - len(line.lstrip()) + 1)
        if not arrow:
            raise ReadError("expected an entry, word => category {meaning}, or a family", Place(column=1))
        is_quoted = quoted and quoted.end() == arrow.start()
        name = unquote(quoted[1]) if quoted and is_quoted else line[: arrow.start()].strip()
        end = arrow.end() + len(re.split(r"[{#]", line[arrow.end() :], maxsplit=1)[0])
        category = _read_at(line, arrow.end(), end, self._category)
        term = _read_at(line, end, len(line), _meaning) if line[end : end + 1] == "{" else constant(name)
        if arrow[0] == "::":
            self.families[composed(name)] = category
        else:
            self.entries.append(Entry(name, category, term))

    def _declare(self, text: str) -> None:
        """declaration := NAME ("," NAME)*"""
        scanner = Scanner(regex.compile(rf"{LETTER}+|\S"), composed(text.partition("#")[0]))
        while scanner.token:
            self.basics[scanner.take() if regex.match(LETTER, scanner.token) else scanner.fail("a category")] = None
            if scanner.token:
                scanner.expect(",")

    def _category(self, text: str) -> Category:
        def expanded(category: Category) -> Category:
            if isinstance(category, Slash):
                return Slash(expanded(category.result), category.direction, expanded(category.argument))
            name = bare(category)
            if category != ANY and name not in self.families and name not in self.basics:
                column = len(regex.split(rf"(?<![^\W_]){name}\b", composed(text), maxsplit=1)[0]) + 1
                raise ReadError(f"{name!r} is neither a family nor a basic category", Place(column=column))
            return self.families.get(name, category)

        category = expanded(read_category(composed(text)))
        # Families made of families double at each step.
        if any(count > MAX_CATEGORY_SIZE for count, _ in enumerate(parts(category), 1)):
            raise LimitError(f"the category has more than {MAX_CATEGORY_SIZE} parts", Place(column=1))
        return category


def _meaning(text: str) -> Term:
    """meaning := "{" term "}" comment?"""
    scanner = Scanner(TOKEN, text)
    scanner.expect("{")
    term = LOGIC.read_from(scanner)
    scanner.expect("}")
    if scanner.token != "#":
        scanner.expect("")
    return term


def _read_at(line: str, start: int, end: int, read: Callable[[str], _Value]) -> _Value:
    try:
        return read(line[start:end])
    except SemgramError as error:
        raise error.within(Place("", 1, start + 1)) from None
