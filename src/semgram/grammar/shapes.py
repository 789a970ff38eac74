"""Shapes: which meanings a learned grammar may give.

A record's shape lists its keys. From `{"name": "dim", "arguments": {"room": "hall", "level": 4}}` and its like, the
function `dim` gets two shapes: at the path ("dim",) it requires `name` and `arguments`, and at ("dim", "arguments") it
requires `level` and may have `room`. A record's function is its head, or the value of a tag such as `name`.

A logical symbol has a signature instead: the types of its result and arguments, as far as the training meanings show
them. Symbols and keys that training never had are free, so that an entry that the user adds is not ruled out.
"""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from semgram.terms import AND, ARGUMENTS, LIST, OR, RECORD, Term
from semgram.terms.term import BAG, CONSTANT, LAMBDA, QUANTIFIER, ROLE, SEQUENCE, STRING, VARIABLE

Path = tuple[str, ...]  # a function, or "" for none, and the keys that lead from it to a record

ENTITY, TRUTH, BASIC, ANY = "e", "t", "?", "*"  # BASIC is either of the first two
WHOLE = ""  # its signature lists the types that a whole meaning may have
_REMEMBERED = 1 << 12


class KeyedRecord(NamedTuple):
    path: Path
    fields: list[tuple[str, Term | None]]  # a key may be a bare mark


class Shape(NamedTuple):
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    repeated: tuple[str, ...] = ()
    excluded: tuple[tuple[str, str], ...] = ()  # keys, with values that they take only in other functions


@dataclass(frozen=True)
class Shapes:
    tags: tuple[str, ...] = ()  # the keys whose values name a record's function
    records: dict[Path, Shape] = field(default_factory=dict)
    signatures: dict[tuple[str, int], tuple[str, ...]] = field(default_factory=dict)  # by symbol and arity

    @cached_property
    def fault(self) -> Callable[[Term], str]:
        """Says why a term cannot be a sentence's meaning, or nothing if it can."""
        return lru_cache(_REMEMBERED)(self._fault) if self.records or self.signatures else self._fault

    @cached_property
    def may_hold(self) -> Callable[[Term], bool]:
        """Says whether a phrase's meaning could be part of a sentence's. It may still lack keys, and its function."""
        return lru_cache(_REMEMBERED)(self._may_hold) if self.records else bool

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}

    def functions(self, term: Term) -> list[str]:
        """What a meaning is about: the functions of its outermost records, or else its outermost symbols."""
        if term.head is LIST or term.kind in (LAMBDA, SEQUENCE) or is_connective(term):
            return [function for part in term.arguments or term.children for function in self.functions(part)]
        if term.kind is BAG or term.head.kind is ROLE:
            return [next((record.path[0] for record in records_in(term, self.tags, self._heads)), "")]
        # A choice from a set, such as argmax(\x.P(x), ...), is about the set too.
        sets = [argument for argument in term.arguments[:1] if argument.kind is LAMBDA]
        return [term.head.label if is_typed(term.head) else "", *[each for own in sets for each in self.functions(own)]]

    def allowing(self, term: Term) -> Self:
        """The shapes, widened until they allow the term. Types cannot be widened, so they go if it breaks them."""
        shapes = dict(self.records)
        for path, fields in records_in(term, self.tags, self._heads) if shapes else ():
            counts, values = Counter(key for key, _ in fields), {(key, value.label) for key, value in fields if value}
            old = shapes.get(path, Shape(tuple(counts)))
            required = tuple(key for key in old.required if key in counts)
            optional = tuple(sorted({*old.required, *old.optional, *counts}.difference(required)))
            repeated = tuple(sorted({*old.repeated, *(key for key, count in counts.items() if count > 1)}))
            shapes[path] = Shape(
                required, optional, repeated, tuple(each for each in old.excluded if each not in values)
            )
        return replace(self, records=shapes, signatures={} if self._mistyping(term) else self.signatures)

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(key for shape in self.records.values() for key in (*shape.required, *shape.optional))

    @cached_property
    def _heads(self) -> frozenset[str]:
        """The functions whose members, if any, are their unordered arguments."""
        return frozenset(path[0] for path in self.records if path[1:] == (ARGUMENTS,))

    @cached_property
    def _symbols(self) -> frozenset[str]:
        return frozenset(symbol for symbol, _ in self.signatures)

    def _fault(self, term: Term) -> str:
        for record in records_in(term, self.tags, self._heads) if self.records else ():
            if fault := self._excess(record) or self._lack(record):
                return fault
        return self._mistyping(term)

    def _may_hold(self, part: Term) -> bool:
        records = records_in(part, self.tags, self._heads)
        return not any(self._excess(record) for record in records if record.path[0] and record.path in self.records)

    def _excess(self, record: KeyedRecord) -> str:
        path, fields = record
        shape, seen = self.records.get(path), set[str]()
        if shape is None:
            is_new = path[0] and path[:1] not in self.records or not self._keys.issuperset(path[1:])
            is_new = is_new or not self._keys.issuperset(key for key, _ in fields)
            return "" if is_new else f"{_named(path)} is never a record like this"
        for key, value in fields:
            if key in seen and key not in shape.repeated and key in self._keys:
                return f"{_named(path)} has {key} twice"
            if key not in shape.required and key not in shape.optional and key in self._keys:
                return f"{_named(path)} takes no {key}"
            if shape.excluded and value and (key, value.label) in shape.excluded:
                return f"{_named(path)} never has {value.label} for {key}"
            seen.add(key)
        return ""

    def _lack(self, record: KeyedRecord) -> str:
        if (shape := self.records.get(record.path)) and shape.required:
            keys = {key for key, _ in record.fields}
            if lacking := [key for key in shape.required if key not in keys]:
                return f"{_named(record.path)} lacks {', '.join(lacking)}"
        return ""

    def _mistyping(self, term: Term) -> str:
        if not (wholes := self.signatures.get((WHOLE, 0))):
            return ""
        if not any(_agree(self._type(term), whole) for whole in wholes):
            return f"a meaning is never of type {self._type(term)}"
        return self._inner_mistyping(term)

    @cached_property
    def _inner_mistyping(self) -> Callable[[Term], str]:
        """Meanings share most of their parts, so each is checked once."""

        @lru_cache(_REMEMBERED)
        def fault_in(term: Term) -> str:
            inner = (fault_in(child) for child in term.children if child.children)
            return self._misapplication(term) or next(filter(None, inner), "")

        return fault_in

    def _misapplication(self, term: Term) -> str:
        head, arguments = term.head, term.arguments
        if head.kind is VARIABLE and arguments:
            return "a variable is applied to arguments"
        if is_connective(term) and not all(_agree(self._type(child), TRUTH) for child in term.children):
            return f"{term.label} joins what is not a proposition"
        if arguments and head.label in self._symbols and is_typed(head):
            if not (signature := self.signatures.get((head.label, len(arguments)))):
                return f"{head.label} never has {len(arguments)} arguments"
            for argument, wanted in zip(arguments, signature[1:], strict=True):
                if not _agree(found := self._type(argument), wanted):
                    return f"{head.label} takes type {wanted}, not {found}"
        return ""

    def _type(self, term: Term) -> str:
        if term.kind is LAMBDA:
            return function_of_entity(self._type(term.body))
        if term.kind is VARIABLE:
            return ENTITY
        if is_connective(term):
            return TRUTH
        head = term.head
        if not (is_typed(head) and head.label in self._symbols):
            return ANY
        return self.signatures.get((head.label, len(term.arguments)), (function_of_entity(ANY),))[0]


def records_in(term: Term, tags: tuple[str, ...], heads: frozenset[str]) -> Iterator[KeyedRecord]:
    """The records of a term, outermost first. A constant alone is a record without keys.

    The unordered arguments of `heads` make a record too, in which each argument's head is its key.
    """
    stack: list[tuple[Term, Path]] = [(term, ("",))]
    while stack:
        part, path = stack.pop()
        head = part.head
        if head.kind is ROLE or (part.kind is BAG and part.label == RECORD):
            members, fields = part.members(BAG), []
            for member in members:
                key, values = member.head, member.arguments
                if key.kind is ROLE:
                    fields.append((key.label, values[0] if values else None))
                    if key.label in tags and values and values[0].kind in (STRING, CONSTANT):
                        path = (values[0].label,)
                elif key.kind is CONSTANT:
                    path = (key.label,)
                    stack += [(value, path) for value in values]
            yield KeyedRecord(path, fields)
            stack += [(value, (*path, key)) for key, value in fields if value and value.kind is not STRING]
        elif head.kind is CONSTANT and head is not LIST:
            yield KeyedRecord((head.label,), [])
            if head.label in heads and len(part.arguments) == 1:
                members = part.arguments[0].members(BAG, ARGUMENTS)
                yield KeyedRecord((head.label, ARGUMENTS), [(member.head.label, None) for member in members])
            stack += [(argument, (head.label,)) for argument in part.arguments]
        else:
            stack += [(child, path) for child in part.arguments or part.children]


def is_typed(head: Term) -> bool:
    return head.kind in (CONSTANT, QUANTIFIER) and head is not LIST


def is_connective(term: Term) -> bool:
    return term.kind is BAG and term.label in (AND, OR)


def function_of_entity(result: str) -> str:
    return f"<{ENTITY},{result}>"


def _agree(first: str, second: str) -> bool:
    """Whether two types are equal as far as they are known."""
    if first == second or ANY in (first, second):
        return True
    if "<" in (first[0], second[0]):
        return first[0] == second[0] and _agree(first[3:-1], second[3:-1])
    return BASIC in (first, second)


def _named(path: Path) -> str:
    return path[0] or ".".join(path[1:]) or "the meaning"
