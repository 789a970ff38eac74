"""Trees as text: `and(Love(Adam, Eve), p("a string", 3, `an odd symbol`))`. A pair is `sentence<TAB>tree`."""

import re
import unicodedata
from collections.abc import Callable

from semgram.data.files import is_text
from semgram.data.tokens import Words
from semgram.errors import LimitError, Place, ReadError, located
from semgram.limits import MAX_MEANING_CHARACTERS, MAX_PAIR_WORDS, MAX_TREE_DEPTH
from semgram.notations.base import STRING, Scanner, atom, quote, unquote
from semgram.terms import Kind, Term, constant, string
from semgram.trees.rules import Phrase, node

BACKQUOTED = r"`(?:[^`\\]|\\.)*`"
_WORD = r"""[^\s(),"'`][^\s(),"`]*"""
_TOKEN = re.compile(rf"{STRING}|{BACKQUOTED}|{_WORD}|[\"'`].*|\S")
_LONGEST_QUOTATION = 200  # characters of a phrase that a message shows
_is_word = re.compile(_WORD).fullmatch
is_variable = re.compile(r"x[1-9][0-9]*").fullmatch
_is_quoted = re.compile(rf"{STRING}|{BACKQUOTED}").fullmatch


def read_tree(text: str, symbol: Callable[[Scanner], Term] | None = None) -> Term:
    """The tree that the text stands for."""
    scanner = scanner_of(_TOKEN, text)
    tree = scan_tree(scanner, symbol or scan_symbol, MAX_TREE_DEPTH)
    scanner.expect("")
    return tree


def read_phrase(line: str) -> Phrase:
    """A tree, or a sentence, a tab and a tree."""
    _check_line(line)
    if "\t" not in line.strip():
        return Phrase((), read_tree(line))
    start = line.index("\t", len(line) - len(line.lstrip())) + 1
    words = read_words(line[:start])
    with located(Place("", 0, start + 1)):
        return Phrase(words, read_tree(line[start:]))


def read_words(sentence: str) -> Words:
    _check_line(sentence)
    words = tuple(_composed(sentence).split())
    if not words:
        raise ReadError("the sentence is empty")
    if len(words) > MAX_PAIR_WORDS:
        raise LimitError(f"the sentence is longer than {MAX_PAIR_WORDS} words")
    return words


def scanner_of(tokens: re.Pattern[str], line: str) -> Scanner:
    _check_line(line)
    scanner = Scanner(tokens, line)
    if not line.isascii():
        scanner.tokens = [token if _is_quoted(token) else _composed(token) for token in scanner.tokens]
        scanner.token = scanner.tokens[0]
    return scanner


def unquoted(token: str) -> str:
    if not is_text(text := unquote(token)):
        raise ReadError("a quoted text holds half of a surrogate pair")
    return _composed(text)


def symbol_named(symbol: str) -> Term:
    """The symbol that the text spells. Text that would need backquotes is taken as the name of a constant."""
    _check_line(symbol)
    return read_tree(symbol) if _is_word(symbol) or _is_quoted(symbol) else constant(_composed(symbol))


def _composed(text: str) -> str:
    """The text with each accent in one encoding."""
    return unicodedata.normalize("NFC", text)


def _check_line(text: str) -> None:
    if len(text) > MAX_MEANING_CHARACTERS:
        raise LimitError(f"the line is longer than {MAX_MEANING_CHARACTERS:,} characters")
    if not is_text(text):
        raise ReadError("the line is not UTF-8 text")


def scan_tree(scanner: Scanner, symbol: Callable[[Scanner], Term], deepest: int) -> Term:
    """tree := symbol ("(" tree ("," tree)* ")")?"""
    open_nodes: list[tuple[Term, list[Term]]] = []
    while True:
        tree = symbol(scanner)
        if tree.is_symbol and scanner.accept("("):
            open_nodes.append((tree, []))
            if len(open_nodes) > deepest:
                raise LimitError(f"nested more than {deepest:,} deep", scanner.place())
            continue
        while open_nodes and scanner.accept(")"):
            head, children = open_nodes.pop()
            tree = node(head, [*children, tree])
        if not open_nodes:
            return tree
        if not scanner.accept(","):
            scanner.fail("',' or ')'")
        open_nodes[-1][1].append(tree)


def scan_symbol(scanner: Scanner) -> Term:
    if not (_is_word(scanner.token) or _is_quoted(scanner.token)):
        scanner.fail("a symbol")
    token = scanner.take()
    return (constant if token[0] == "`" else string)(unquoted(token)) if _is_quoted(token) else atom(token)


def write_symbol(symbol: Term) -> str:
    label = symbol.label
    if symbol.kind is Kind.VARIABLE:
        return f"x{symbol.reach}"
    if symbol.kind is Kind.STRING:
        return quote(label)
    return label if _is_word(label) and label.isprintable() and atom(label) is symbol else quote(label, "`")


def write_tree(tree: Term, symbol: Callable[[Term], str] = write_symbol) -> str:
    """The text of a tree or stub."""
    pieces, stack, spellings = list[str](), list[Term | str]([tree]), dict[Term, str]()
    while stack:
        part = stack.pop()
        if isinstance(part, str):
            pieces.append(part)
        elif part.children:
            stack.append(")")
            for child in part.children[:0:-1]:
                stack += (child, ", ")
            stack[-1:] = ("(", part.children[0])
        else:
            pieces.append(spellings.get(part) or spellings.setdefault(part, symbol(part)))
    return "".join(pieces)


def write_phrase(phrase: Phrase) -> str:
    return (" ".join(phrase.words) + "\t" if phrase.words else "") + write_tree(phrase.tree)


def describe(phrase: Phrase) -> str:
    """The phrase as a message quotes it."""
    return shortened(write_phrase(phrase))


def shortened(line: str) -> str:
    return line[:_LONGEST_QUOTATION].replace("\t", " ; ") + "..." * (len(line) > _LONGEST_QUOTATION)
