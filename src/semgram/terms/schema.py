"""Schemas: which shapes of term stand in which places.

From `see(ann, the(\\x.goat(x)))` a schema learns that `see` with two arguments stands at the root, `ann` first under
`see`, a lambda first under `the`, and so on. It then allows any term that is put together in those ways.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from semgram.terms.term import BAG, HOLE, LAMBDA, LIST, RECORD, SEQUENCE, Kind, Term, hole, lambda_, make, variable

# The heads that stand for many.
ANY_TEXT, ANY_NUMBER, ANY_VARIABLE = _OPEN_HEADS = hole("text"), hole("number"), variable(0)


class Slot(NamedTuple):
    """A place under a head. The members of a bag or sequence share one."""

    head: Term | None
    position: int = 0
    anchor: Slot | None = None


class Production(NamedTuple):
    """A head with so many slots. A bag's head is the empty bag, and a lambda's the identity.

    What a lambda, bag, sequence or list holds depends on its anchor: the nearest slot of a symbol above it.
    """

    head: Term
    arity: int
    anchor: Slot | None = None

    @property
    def slots(self) -> list[Slot]:
        return [Slot(self.head, position, self.anchor) for position in range(self.arity)]


ROOT = Slot(None)


def shape_in(slot: Slot, head: Term, arity: int) -> Production:
    is_named = head is not LIST and head.kind < Kind.APPLICATION
    return Production(head, arity, None if is_named else slot.anchor or slot)


@lru_cache(maxsize=256)
def head_of(kind: Kind, label: str) -> Term:
    """The head of a lambda, bag or sequence."""
    return lambda_(ANY_VARIABLE, label) if kind is LAMBDA else make(kind, label)


def _merging(slot: Slot) -> Term | None:
    """The record or sequence whose members stand in the slot. They may be no terms by themselves."""
    return slot.head if slot.head in (head_of(BAG, RECORD), head_of(SEQUENCE, "")) else None


class Schema:
    def __init__(self, generalised: Callable[[Term], Term]) -> None:
        self.generalised = generalised  # gives one symbol for all that are interchangeable
        self.shapes: dict[Slot, dict[Production, None]] = defaultdict(dict)
        self._seen: set[tuple[Term, Slot]] = set()

    def add(self, term: Term, slot: Slot = ROOT) -> bool:
        """Allow the term, and say whether that took a change."""
        if (term, slot) in self._seen:
            return False
        self._seen.add((term, slot))
        head, parts = term.head, term.arguments
        if term.kind in (LAMBDA, SEQUENCE, BAG):
            shape = shape_in(slot, head_of(term.kind, term.label), bool(term.children))
            parts, slots = term.children, shape.slots * len(term.children)
        else:
            shape = shape_in(slot, self.generalised(head) if head.kind <= HOLE else ANY_VARIABLE, len(parts))
            slots = shape.slots
        is_new = self.allow(slot, shape)
        for part, inner in zip(parts, slots, strict=True):
            is_new |= self.add(part, inner)
        return is_new

    def widen(self) -> None:
        """Let each slot take the shapes of the slots that have half or more of its own: examples show only some."""
        seen, slots_of = {slot: dict(shapes) for slot, shapes in self.shapes.items()}, defaultdict(list)
        for slot, shapes in seen.items():
            for shape in shapes:
                slots_of[shape].append(slot)
        for slot, shapes in seen.items():
            named = [shape for shape in shapes if not shape.anchor and shape.head not in _OPEN_HEADS]
            for other, shared in Counter(other for shape in named for other in slots_of[shape]).items():
                if 2 * shared >= len(named) and slot != ROOT and _merging(slot) == _merging(other):
                    self.shapes[slot] |= seen[other]

    def allow(self, slot: Slot, shape: Production) -> bool:
        shapes = self.shapes[slot]
        is_new, shapes[shape] = shape not in shapes, None
        return is_new
