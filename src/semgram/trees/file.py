"""The file of a tree grammar. docs/trees.md describes it for users.

semgram tree grammar 1
start I
I -> NP VP ; VP(NP)
VP(x1) -> V NP ; V(x1, NP) | V himself ; V(x1, x1)
end
"""

import logging
import re
from collections import Counter
from collections.abc import Collection

from semgram.errors import LimitError, Place, ReadError, located
from semgram.limits import MAX_PAIR_WORDS, MAX_RULE_DEPTH, MAX_TREE_RANK, MAX_TREE_RULES
from semgram.notations.base import STRING, Scanner, quote
from semgram.terms import Kind, Term, variable
from semgram.trees.rules import RuleSet, Skeleton, TreeRule, WordPattern, copies, slot, slots_of
from semgram.trees.text import (
    BACKQUOTED,
    is_variable,
    scan_symbol,
    scan_tree,
    scanner_of,
    unquoted,
    write_symbol,
    write_tree,
)

VERSION = 1
_HEADER = re.compile(r"semgram tree grammar (\d+)")
_WORD = r"""(?![#'])(?:(?!->)[^\s(),|;"`])+"""
_TOKEN = re.compile(rf"->|{STRING}|{BACKQUOTED}|{_WORD}|[#\"'`].*|\S")
_FIRST_RULE = re.compile(r"[^\s()]+\s*(\([^()]*\)\s*)?->(?!.*=>.*\{)")
_is_word = re.compile(_WORD).fullmatch
_is_backquoted = re.compile(BACKQUOTED).fullmatch
_is_name = re.compile(r"(?!x[0-9]+$)[^\W\d][\w'.-]*").fullmatch
_log = logging.getLogger(__name__)


def is_tree_grammar(text: str) -> bool:
    """Whether the text opens as a tree grammar does, and not as a lexicon."""
    first = re.search(r"^[ \t]*(?!start\s)([^#\s].{0,200})", text, re.MULTILINE)
    return bool(first and (_HEADER.match(first[1]) or _FIRST_RULE.match(first[1])))


def write_rules(grammar: RuleSet) -> str:
    notes = [f"unfinished {quote(grammar.unfinished)}"] if grammar.unfinished else []
    return "\n".join([f"semgram tree grammar {VERSION}", *notes, *rule_lines(grammar), "end", ""])


def rule_lines(grammar: RuleSet) -> list[str]:
    names = {rule.head for rule in grammar.rules}
    return [f"start {' '.join(grammar.starts)}", *(" -> ".join(rule_sides(rule, names)) for rule in grammar.rules)]


def rule_sides(rule: TreeRule, names: Collection[str] = ()) -> tuple[str, str]:
    """The left and the right side. Terminals are quoted where they would read as one of the nonterminals `names`."""
    words, labels = rule.skeleton.words, list(rule.children)
    order = [part for part in words if isinstance(part, int)]
    for name in set(labels):
        if (numbers := [number for number in order if rule.children[number] == name]) != sorted(numbers):
            for mark, number in enumerate(numbers, 1):
                labels[number] = f"{name}@{mark}"

    def word(text: str) -> str:
        is_plain = _is_word(text) and text.isprintable() and not is_variable(text)
        return text if is_plain and text.partition("@")[0] not in names else quote(text, "`")

    def symbol(leaf: Term) -> str:
        if leaf.kind is Kind.HOLE:
            return labels[int(leaf.label)]
        text = write_symbol(leaf)
        return word(text) if leaf.kind is Kind.CONSTANT and text == leaf.label else text

    variables = ", ".join(f"x{number + 1}" for number in range(rule.rank))
    sentence = "".join(f"{labels[part] if isinstance(part, int) else word(part)} " for part in words)
    tree = write_tree(rule.skeleton.tree, symbol)
    return rule.head + (variables and f"({variables})"), f"{sentence}; {tree}" if words else tree


def read_rules(text: str, file: str = "") -> RuleSet:
    """The grammar in a file's text. A hand-written one needs no header and no `end`."""
    reader = _RuleReader()
    lines = [(Place(file, number), line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and (header := _HEADER.fullmatch(lines[0][1].strip())):
        if header[1] != str(VERSION):
            cause = f"the file has format version {header[1][:9]}; this semgram reads {VERSION}, so upgrade it"
            raise ReadError(cause, lines[0][0])
        if not any(line.strip() == "end" for _, line in lines):
            raise ReadError("the file is cut short: its last line, 'end', is missing", Place(file))
        del lines[0]
    # A name is a nonterminal if it has a rule anywhere, so the left sides are read first.
    right_sides = []
    for place, line in lines:
        with located(place):
            scanner = scanner_of(_TOKEN, line)
            if scanner.tokens[-2].startswith("#"):  # a comment ends the line
                scanner.tokens[-2] = ""
                scanner.token = scanner.tokens[0]
            if head := reader.statement(scanner, place):
                right_sides.append((place, head, scanner))
    for place, head, scanner in right_sides:
        with located(place):
            reader.right_sides(head, scanner)
    for name, place in reader.starts.items():
        if reader.ranks.get(name) != 0:
            raise ReadError(
                f"the start symbol {name} {'takes arguments' if name in reader.ranks else 'has no rule'}", place
            )
    if not reader.starts:
        raise ReadError("the grammar has no start symbol; name one in a line such as 'start I'", Place(file))
    if reader.unfinished:
        _log.warning("%s is unfinished: %s", file or "the grammar", reader.unfinished)
    return RuleSet(tuple(reader.starts), tuple(dict.fromkeys(reader.rules)), reader.unfinished)


class _RuleReader:
    def __init__(self) -> None:
        self.starts: dict[str, Place] = {}
        self.ranks: dict[str, int] = {}
        self.rules: list[TreeRule] = []
        self.unfinished = ""

    def statement(self, scanner: Scanner, place: Place) -> str | None:
        """Read a line that is no rule, or read a rule up to its arrow and return its nonterminal."""
        match scanner.tokens[: scanner.tokens.index("")]:
            case [] | ["end"]:
                return None
            case ["unfinished", reason] if reason[0] == '"':
                self.unfinished = unquoted(reason)
            case ["start", following, *_] if following not in ("(", "->"):
                scanner.take()
                while scanner.token:
                    self.starts[self._name(scanner)] = place
                    scanner.accept(",")
            case ["semgram", "grammar", _]:
                raise ReadError("this is a lexicon, not a tree grammar")
            case _:
                return self._left_side(scanner)
        return None

    def right_sides(self, head: str, scanner: Scanner) -> None:
        """right_sides := right_side ("|" right_side)*"""
        while True:
            self.rules.append(rule := self._right_side(head, scanner))
            if bool(rule.skeleton.words) != bool(self.rules[0].skeleton.words):
                raise ReadError("some rules have words before a ';' and others have none")
            if len(self.rules) > MAX_TREE_RULES:
                raise LimitError(f"the grammar has more than {MAX_TREE_RULES:,} rules")
            if not scanner.accept("|"):
                return scanner.expect("")

    def _name(self, scanner: Scanner) -> str:
        return scanner.take() if _is_name(scanner.token) else scanner.fail("a nonterminal")

    def _left_side(self, scanner: Scanner) -> str:
        """left_side := NAME ("(" "x1" ("," "x2" ...)? ")")? "->" """
        name, rank = self._name(scanner), 0
        while scanner.accept("," if rank else "("):
            rank += 1
            scanner.expect(f"x{rank}")
        if rank:
            scanner.expect(")")
        scanner.expect("->")
        if rank > MAX_TREE_RANK:
            raise LimitError(f"{name} takes more than {MAX_TREE_RANK} arguments")
        if self.ranks.setdefault(name, rank) != rank:
            raise ReadError(f"{name} has rank {rank} here and rank {self.ranks[name]} in an earlier rule")
        return name

    def _right_side(self, head: str, scanner: Scanner) -> TreeRule:
        """right_side := (WORD+ ";")? tree"""
        end = scanner.position
        while scanner.tokens[end] not in ("|", "", ";", "("):
            end += 1
        tokens: list[str] = []
        if scanner.tokens[end] == ";":
            while not tokens or not scanner.accept(";"):
                is_word = scanner.token == "," or _is_word(scanner.token) or _is_backquoted(scanner.token)
                tokens.append(scanner.take() if is_word else scanner.fail("a word"))
        labels: list[str] = []
        tree = scan_tree(scanner, lambda _: self._symbol(scanner, self.ranks[head], labels), MAX_RULE_DEPTH)
        children = tuple(label.partition("@")[0] for label in labels)
        for name, use in zip(children, slots_of(tree), strict=True):
            if len(use.arguments) != self.ranks[name]:
                raise ReadError(f"{name} has rank {self.ranks[name]}, but is used with rank {len(use.arguments)}")
        if (missing := [*copies(tree), 0].index(0)) < self.ranks[head]:
            raise ReadError(f"a right side of {head} lacks x{missing + 1}; rules may not delete an argument")
        return TreeRule(head, Skeleton(self._pattern(tokens, labels) if tokens else (), tree), children)

    def _symbol(self, scanner: Scanner, rank: int, labels: list[str]) -> Term:
        token = scanner.token
        if is_variable(token):
            if len(token) > 3 or int(token[1:]) > rank:
                raise ReadError(
                    f"{token[:9]} is not on the left side; quote a terminal in `backquotes`", scanner.place()
                )
            return variable(int(scanner.take()[1:]) - 1)
        if self._is_nonterminal(token):
            if len(labels) == MAX_PAIR_WORDS:
                raise LimitError(f"a right side has more than {MAX_PAIR_WORDS} nonterminals")
            labels.append(scanner.take())
            return slot(len(labels) - 1)
        return scanner.fail("a symbol") if token in ("|", ";", "->") else scan_symbol(scanner)

    def _is_nonterminal(self, token: str) -> bool:
        return token.partition("@")[0] in self.ranks

    def _pattern(self, tokens: list[str], labels: list[str]) -> WordPattern:
        """The first V among the words is the first V of the tree, and so on; V@1 and V@2 are told apart."""
        if len(tokens) > MAX_PAIR_WORDS:
            raise LimitError(f"a right side has more than {MAX_PAIR_WORDS} words")
        in_words, in_tree = Counter(filter(self._is_nonterminal, tokens)), Counter(labels)
        for label in (in_words - in_tree) | (in_tree - in_words):
            raise ReadError(f"{label} must stand as often among the words as in the tree")
        unused, pattern = list(labels), list[str | int]()
        for token in tokens:
            if token in in_tree:
                pattern.append(number := unused.index(token))
                unused[number] = ""
            elif (word := unquoted(token) if token[0] == "`" else token).split() == [word]:
                pattern.append(word)
            else:
                raise ReadError("a word is empty or holds a space")
        return tuple(pattern)
