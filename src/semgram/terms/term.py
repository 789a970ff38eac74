"""The term type: immutable, hash-consed, with nameless bound variables.

Every term is in normal form, and equal terms are one object, so `==` and `hash` take constant time:

- a bound variable is the number of lambdas between it and its binder (its de Bruijn index);
- an application's head is never a lambda or another application (`reduction.apply` sees to that);
- bags and sequences are flat, one of a single child is that child, and a bag's children are sorted.

Other binders are symbols applied to lambdas: `exists x.run(x)` is `exists(\\x.run(x))`. A free variable is a
constant. A record is a bag of its head and its roles, `{eat, :agent(cat)}`, so that any of them can be split off.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any
from weakref import ref

from semgram.errors import LimitError
from semgram.limits import MAX_TERM_SIZE

_TOO_LARGE = f"the meaning has more than {MAX_TERM_SIZE:,} parts"


class Kind(IntEnum):
    CONSTANT = 0
    STRING = 1
    NUMBER = 2  # the label is the number as written
    ROLE = 3  # a named argument's name
    QUANTIFIER = 4  # a head that is written with the variable of the lambdas it is applied to
    HOLE = 5  # a named place that `fill` fills
    VARIABLE = 6
    APPLICATION = 7  # the first child is the head
    LAMBDA = 8  # the label is the variable's type, if it is written
    SEQUENCE = 9
    BAG = 10  # the label is the operator


# For inner loops: in Python 3.11, looking a member up in its enum costs as much as a call.
CONSTANT, STRING, NUMBER, ROLE, QUANTIFIER, HOLE, VARIABLE, APPLICATION, LAMBDA, SEQUENCE, BAG = Kind

# Bag operators. ARGUMENTS holds the arguments of a head whose order does not matter.
AND, OR, RECORD, ARGUMENTS = "and", "or", "", "each"


@dataclass(slots=True, weakref_slot=True, eq=False, repr=False)
class _Fields:
    """A term before it is frozen. A frozen dataclass takes five times as long to make."""

    kind: Kind
    label: str
    children: tuple[Term, ...]
    size: int  # nodes, with shared subterms counted each time
    reach: int  # how many lambdas around the term its variables need; 0 if it is closed
    digest: int  # a hash that is the same in every run, by which bags are sorted


class Term(_Fields):
    """A meaning or part of one. Make terms with the functions of this package, never with this class."""

    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a term cannot be changed")

    @property
    def is_symbol(self) -> bool:
        return self.kind <= HOLE

    @property
    def index(self) -> int:
        """A variable's de Bruijn index."""
        return self.reach - 1

    @property
    def head(self) -> Term:
        """What an application applies; any other term is its own head."""
        return self.children[0] if self.kind is APPLICATION else self

    @property
    def arguments(self) -> tuple[Term, ...]:
        return self.children[1:] if self.kind is APPLICATION else ()

    @property
    def body(self) -> Term:
        """What a lambda binds its variable in."""
        return self.children[0]

    def members(self, kind: Kind, label: str = RECORD) -> tuple[Term, ...]:
        """The term's children if it is this kind of bag or sequence; else the term alone."""
        return self.children if self.kind is kind and self.label == label else (self,)

    def subterms(self) -> Iterator[Term]:
        """The term and all that it contains, parents first, once for each occurrence."""
        stack = [self]
        while stack:
            term = stack.pop()
            yield term
            stack.extend(reversed(term.children))

    def leaves(self) -> list[Term]:
        """The subterms without children, from left to right."""
        found, stack = [], [self]
        while stack:
            term = stack.pop()
            if term.children:
                stack += term.children
            else:
                found.append(term)
        return found[::-1]

    def symbols(self) -> list[Term]:
        return [term for term in self.leaves() if term.kind <= HOLE]

    def __reduce__(self) -> tuple[object, ...]:
        return make, (self.kind, self.label, self.children)

    def __repr__(self) -> str:
        parts = [repr(self.label)] if self.label or self.is_symbol else []
        return f"{self.kind.name.lower()}({', '.join([*parts, *map(repr, self.children)])})"


_Key = tuple[Kind, str, tuple[Term, ...]]


class _Reference(ref[Term]):
    __slots__ = ("key",)
    key: _Key


# Weak, so that a long-running parser's memory stays flat. A WeakValueDictionary would double the time of `make`.
_terms: dict[_Key, _Reference] = {}
_terms_lock = threading.RLock()
_digest = attrgetter("digest")


def make(kind: Kind, label: str, children: tuple[Term, ...] = ()) -> Term:
    """The one term with these parts, which must already be in normal form."""
    key = (kind, label, children)
    if (known := _terms.get(key)) and (term := known()):
        return term
    size, reach, digests = 1, int(label) + 1 if kind is VARIABLE else 0, [kind, _label_digest(label)]
    for child in children:
        size += child.size
        digests.append(child.digest)
        if child.reach > reach:
            reach = child.reach
    if reach and kind is LAMBDA:
        reach -= 1
    draft: Any = _Fields(kind, label, children, size, reach, hash(tuple(digests)))
    draft.__class__ = Term
    with _terms_lock:
        if not ((known := _terms.get(key)) and (term := known())):
            term = draft
            _terms[key] = known = _Reference(draft, _forget)
            known.key = key
    return term


def _forget(reference: _Reference, terms: dict[_Key, _Reference] = _terms, lock: Any = _terms_lock) -> None:
    """Drop a dead term. The defaults keep what it needs alive while Python shuts down."""
    with lock:
        if terms.get(reference.key) is reference:
            del terms[reference.key]


@lru_cache(maxsize=1 << 12)
def _label_digest(label: str) -> int:
    return int.from_bytes(blake2b(label.encode(errors="surrogatepass"), digest_size=7).digest())


def constant(name: str) -> Term:
    return make(CONSTANT, name)


def string(text: str) -> Term:
    return make(STRING, text)


def number(text: str) -> Term:
    return make(NUMBER, text)


def role(name: str) -> Term:
    return make(ROLE, name)


def quantifier(name: str) -> Term:
    return make(QUANTIFIER, name)


def hole(name: str = "") -> Term:
    return make(HOLE, name)


@lru_cache(maxsize=256)
def variable(index: int) -> Term:
    return make(VARIABLE, str(index))


def lambda_(body: Term, type_name: str = "", count: int = 1) -> Term:
    """`body` under `count` lambdas."""
    for _ in range(count):
        body = make(LAMBDA, type_name, (body,))
    return body


def sequence(items: Iterable[Term]) -> Term:
    """The concatenation of the items."""
    flat = _flatten(SEQUENCE, "", items)
    return flat[0] if len(flat) == 1 else make(SEQUENCE, "", tuple(flat))


def bag(operator: str, items: Iterable[Term]) -> Term:
    """The items under an associative, commutative operator. Repeated items stay repeated."""
    flat = _flatten(BAG, operator, items)
    return flat[0] if len(flat) == 1 else make(BAG, operator, tuple(sorted(flat, key=_digest)))


def within_size(term: Term) -> Term:
    if term.size > MAX_TERM_SIZE:
        raise LimitError(_TOO_LARGE)
    return term


def _flatten(kind: Kind, label: str, items: Iterable[Term]) -> list[Term]:
    flat: list[Term] = []
    for item in items:
        if item.kind is kind and item.label == label:
            flat += item.children
        else:
            flat.append(item)
    if len(flat) > MAX_TERM_SIZE:
        raise LimitError(_TOO_LARGE)
    return flat


# Applied to a sequence, it makes a list: a value that does not merge with its neighbours.
LIST = constant("[]")
