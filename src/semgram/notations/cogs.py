"""`cogs`: `* cat ( x _ 1 ) ; sleep . agent ( x _ 2 , x _ 1 )`, where a variable is the position of a word.

The conjuncts describe a tree, which is read as nested records, `{sleep, :agent({cat, :*})}`, without the positions:
they follow from the sentence, so the parser supplies them for writing.

Whether a record is a name, a noun with a conjunct of its own, or an event without one is told from its shape
(`_usual_class`). A record of another class than its shape suggests says so with a role.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple, Self

from semgram.errors import LimitError, ReadError
from semgram.limits import MAX_NESTING, MAX_TERM_SIZE
from semgram.notations.base import POSITION, Notation, Ranks, Scanner, in_order
from semgram.terms import RECORD, Kind, Term, apply, bag, constant, lambda_, role, variable

_WORD = r"[^\s().,;*]+"
_TOKEN = re.compile(rf"x ?_ ?[0-9]{{1,9}}(?!\w)|{_WORD}|\S")
_is_word = re.compile(_WORD).fullmatch
_as_position = re.compile(r"x ?_ ?([0-9]{1,9})").fullmatch
_DEFINITE = role("*")
_NAME, _NOUN, _EVENT = _CLASSES = role("name"), role("noun"), role("event")
_EVENT_LETTER = "e"
_LETTERS = ascii_lowercase.replace(_EVENT_LETTER, "")


@dataclass
class _Node:
    """What the conjuncts say of one variable."""

    head: str = ""
    is_noun: bool = False
    is_definite: bool = False
    links: list[tuple[str, str]] = field(default_factory=list)  # roles, with their variables or names


class _Record(NamedTuple):
    head: str
    position: int | None
    marks: list[Term]
    links: list[Term]


@dataclass(frozen=True)
class Cogs(Notation):
    name = "cogs"
    writes_positions = True
    sharing: tuple[str, ...] = ()  # roles whose values share an argument with their parents, as under a control verb

    def styled_like(self, texts: Sequence[str]) -> Self:
        sharing = set[str]()
        for text in texts:
            try:
                nodes = _nodes(Scanner(_TOKEN, text))
            except ReadError:
                continue
            for node in nodes.values():
                own = {value for _, value in node.links if value in nodes}
                sharing.update(r for r, v in node.links if v in own and any(w in own for _, w in nodes[v].links))
        return replace(self, sharing=tuple(sorted(sharing)))

    def _read(self, text: str) -> Term:
        scanner, bound = Scanner(_TOKEN, text), list[str]()
        if len(scanner.tokens) == 2 and _is_word(scanner.token) and not _as_position(scanner.token):
            return _classed(scanner.token, [], _NAME)
        while scanner.accept("LAMBDA"):
            scanner.descend()
            bound.append(_word(scanner))
            scanner.expect(".")
        return _tree(_nodes(scanner, bound), bound)

    def _write(self, term: Term, ranks: Ranks) -> str:
        return _Writer(self, ranks).write(term)


def _word(scanner: Scanner) -> str:
    return scanner.take() if _is_word(scanner.token) else scanner.fail("a word")


def _nodes(scanner: Scanner, bound: Sequence[str] = ()) -> dict[str, _Node]:
    """conjuncts := conjunct (("AND" | ";") conjunct)*
    conjunct := "*"? WORD "(" variable ")" | WORD ("." WORD)+ "(" variable "," (variable | WORD) ")"
    """

    def take_variable() -> str:
        if position := _as_position(scanner.token):
            scanner.take()
            return f"x _ {int(position[1])}"
        return scanner.take() if scanner.token in bound else scanner.fail("a variable such as x _ 1")

    nodes = defaultdict[str, _Node](_Node)
    while not nodes or scanner.accept("AND", ";"):
        is_definite, head, path = scanner.accept("*"), _word(scanner), []
        while not is_definite and scanner.accept("."):
            path.append(_word(scanner))
        scanner.expect("(")
        node = nodes[subject := take_variable()]
        if node.head not in ("", head):
            raise ReadError(f"{subject} is both {node.head!r} and {head!r}", scanner.place())
        node.head = head
        if path:
            scanner.expect(",")
            node.links.append((".".join(path), take_variable() if _as_position(scanner.token) else _word(scanner)))
        else:
            node.is_noun, node.is_definite = True, is_definite or node.is_definite
        scanner.expect(")")
    scanner.expect("")
    return dict(nodes)


def _tree(nodes: dict[str, _Node], bound: list[str]) -> Term:
    """The record of the one variable that is no argument. Under LAMBDA that is the last one bound."""
    arguments = {value for node in nodes.values() for _, value in node.links}
    roots, budget = [name for name in nodes if name not in arguments], count(MAX_TERM_SIZE, -1)
    if len(roots) != 1:
        raise ReadError(f"the conjuncts must describe one tree, but {len(roots)} variables are no argument")
    if bound and (list(nodes) != bound[-1:] or len(bound) > len(_LETTERS)):
        raise ReadError(f"a primitive has up to {len(_LETTERS)} variables, and its conjuncts describe the last one")
    unreached = set(nodes)

    def record(name: str, above: tuple[str, ...]) -> Term:
        if name in above:
            raise ReadError(f"the conjuncts must describe one tree, but {name} lies under itself")
        if len(above) > MAX_NESTING or not next(budget):
            raise LimitError(f"the meaning nests more than {MAX_NESTING} deep or has over {MAX_TERM_SIZE:,} parts")
        if name not in nodes:
            if _as_position(name):
                raise ReadError(f"no conjunct describes {name}")
            return variable(bound[-2::-1].index(name)) if name in bound else _classed(name, [], _NAME)
        node = nodes[name]
        unreached.discard(name)
        roles = [apply(role(label), record(value, (*above, name))) for label, value in node.links]
        return _classed(node.head, roles + [_DEFINITE] * node.is_definite, _NOUN if node.is_noun else _EVENT)

    term = record(roots[0], ())
    if unreached:
        raise ReadError(f"the conjuncts must describe one tree, but {min(unreached)} is not part of it")
    return lambda_(term, count=len(bound[:-1]))


def _classed(head: str, roles: list[Term], kind: Term) -> Term:
    return bag(RECORD, [constant(head), *roles, *[kind] * (kind is not _usual_class(head, roles))])


def _usual_class(head: str, roles: Sequence[Term]) -> Term:
    """Names are capitalised and bare. Events have plain roles, and nouns dotted ones such as `nmod . in`."""
    if not roles and head[:1].isupper():
        return _NAME
    return _EVENT if any(member.arguments and "." not in member.head.label for member in roles) else _NOUN


class _Writer:
    """Gathers a term's conjuncts, each under the positions by which it is ordered."""

    def __init__(self, notation: Cogs, ranks: Ranks) -> None:
        self.notation, self.ranks = notation, ranks
        self.definites: dict[int, str] = {}
        self.conjuncts: set[tuple[int, int, str]] = set()
        self.heads: dict[int, str] = {}
        self.unplaced = count()

    def write(self, term: Term) -> str:
        letters: list[str] = []
        while term.kind is Kind.LAMBDA and len(letters) < len(_LETTERS):
            term, letters = term.body, [*letters, _LETTERS[len(letters)]]
        root = self._record(term)
        is_lone_word = not root.position and not root.links and _DEFINITE not in root.marks
        if term.reach > len(letters):
            self.notation.refuse("a loose variable")
        if not letters and not is_lone_word:
            self._add(term, {})
            rest = " AND ".join([text for _, _, text in sorted(self.conjuncts)])
            return " ; ".join([self.definites[at] for at in sorted(self.definites)] + [rest] * bool(rest))
        return self._primitive(root, letters)

    def _primitive(self, root: _Record, letters: list[str]) -> str:
        if (kind := _class_of(root)) is _NAME and not letters:
            return root.head
        subject = _LETTERS[len(letters)] if kind is _NOUN and len(letters) < len(_LETTERS) else _EVENT_LETTER
        conjuncts = [f"{root.head} ( {subject} )"] * (kind is not _EVENT)
        for link in sorted(root.links, key=lambda link: (link.reach, link.head.label)):
            if (value := link.arguments[0]).kind is Kind.VARIABLE:
                conjuncts.append(_conjunct(root.head, link, subject, letters[-1 - value.index]))
            elif _class_of(name := self._record(value)) is _NAME:
                conjuncts.append(_conjunct(root.head, link, subject, name.head))
            else:
                self.notation.refuse("a function of more than one word")
        prefix = "".join(f"LAMBDA {letter} . " for letter in [*letters, subject])
        return prefix + "* " * (_DEFINITE in root.marks) + " AND ".join(conjuncts)

    def _add(self, term: Term, shared: dict[Term, tuple[int, str]]) -> tuple[int, str]:
        """Add the conjuncts of a record, and return its position and how it is referred to."""
        record = self._record(term)
        position = next(self.unplaced) if record.position is None else record.position
        if (kind := _class_of(record)) is _NAME:
            return position, record.head
        if self.heads.setdefault(position, record.head) != record.head:
            self.notation.refuse("two predicates from one word")
        subject = f"x _ {position}"
        if _DEFINITE in record.marks:
            self.definites[position] = f"* {record.head} ( {subject} )"
        elif kind is _NOUN:
            self.conjuncts.add((position, -1, f"{record.head} ( {subject} )"))
        siblings: dict[Term, tuple[int, str]] = {}
        # The parser's positions show what is shared; without them, equal values are where the corpus shares them.
        for link in sorted(in_order(record.links, self.ranks), key=self._shares):
            value = link.arguments[0]
            at, text = siblings[value] = shared.get(value) or self._add(value, siblings if self._shares(link) else {})
            self.conjuncts.add((position, at, _conjunct(record.head, link, subject, text)))
        return position, subject

    def _shares(self, link: Term) -> bool:
        return link.head.label in self.notation.sharing

    def _record(self, term: Term) -> _Record:
        members = term.members(Kind.BAG)
        heads = [member.label for member in members if member.kind is Kind.CONSTANT]
        marks = [member for member in members if member is _DEFINITE or member in _CLASSES]
        roles = [member for member in members if member.head.kind is Kind.ROLE and len(member.arguments) == 1]
        if len(heads) != 1 or len(members) != 1 + len(marks) + len(roles) or not _is_word(heads[0]):
            self.notation.refuse("anything but one word with its roles")
        positions = [int(member.arguments[0].label) for member in roles if member.head is POSITION]
        links = [member for member in roles if member.head is not POSITION]
        record = _Record(heads[0], min(positions, default=None), marks, links)
        if (_class_of(record) is _NAME and (links or _DEFINITE in marks)) or (_EVENT in marks and not links):
            self.notation.refuse("a name with roles, or an event without any")
        return record


def _class_of(record: _Record) -> Term:
    stated = [mark for mark in record.marks if mark in _CLASSES]
    return stated[0] if stated else _usual_class(record.head, record.marks + record.links)


def _conjunct(head: str, link: Term, subject: str, value: str) -> str:
    return f"{head} . {link.head.label.replace('.', ' . ')} ( {subject} , {value} )"
