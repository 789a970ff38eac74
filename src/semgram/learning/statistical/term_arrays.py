"""A meaning as an array of nodes, in which any part is a set of bits: one bit for each occurrence of a symbol."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from semgram.kernels.compilation import Array, record
from semgram.learning.statistical.mentions import SymbolSlot
from semgram.learning.statistical.sorts import Sorts
from semgram.terms import RECORD, Kind, Term, constant

MAX_SYMBOLS, MAX_NODES = 60, 1000
SYMBOL, BAG, SEQUENCE, LAMBDA, VARIABLE, APPLICATION = range(6)
_SHAPES = {Kind.BAG: BAG, Kind.SEQUENCE: SEQUENCE, Kind.LAMBDA: LAMBDA, Kind.VARIABLE: VARIABLE}

# In preorder. A symbol's node has its arguments as children.
NODE = record(
    shape="i8",
    label="i8",
    parent="i8",
    end="i8",  # the node after its last descendant
    bit="i8",
    mask="i8",  # the bits of its subtree
    free="i8",  # the variables that are free in it, a bit for each binder's depth
    depth="i8",
    sort="i8",
    above="i8",  # the bit of the symbol whose argument it is in
    beside="i8",  # the bits of the topmost symbols of that argument
    copies="i8",  # the lowest bit of each closed subtree that equals it
    core="i8",  # in a record or a member of one, the bit of its head, or of a role that it cannot do without
    other_core="i8",
    is_record="i8",  # with a head; or it is a role
    spread="f8",  # of a role; see `Sorts`
    is_wrapper="i8",  # it is a role that every record of its kind has
)


@dataclass
class TermArrays:
    nodes: Array
    terms: list[Term]  # by node
    symbols: list[Term]  # by bit
    symbol_nodes: list[int]
    types: Mapping[tuple[str, int], tuple[str, ...]]  # Montague's, by symbol and arity, if the meanings have them

    def symbol(self, node: int) -> Term:
        return self.symbols[self.symbol_nodes.index(node)]

    def signature(self, node: int) -> tuple[int, bool, int, tuple[str, ...]]:
        """What a symbol must share with this one to take its place.

        That is the sort of a literal or of a role's value, being a quantifier, the number of arguments, and the type.
        """
        symbol, term = self.symbol(node), self.terms[node]
        is_role = symbol.kind is Kind.ROLE and symbol is not term
        has_value = is_role or symbol.kind in (Kind.STRING, Kind.NUMBER)
        value_sort = 1 + self.nodes["sort"][node + is_role] if has_value else 0
        arity = 0 if symbol is term else len(term.arguments)
        types = self.types.get((symbol.label, arity), ()) if arity else ()
        return int(value_sort), symbol.kind is Kind.QUANTIFIER, arity, types


def as_arrays(term: Term, sorts: Sorts) -> TermArrays | None:
    """The term as arrays, or None if it has too many symbols or binders, or no symbol."""
    rows: list[list[int]] = []
    terms, symbols, symbol_nodes = list[Term](), list[Term](), list[int]()
    arguments: list[tuple[int, int]] = []  # by node: the symbol's bit and the position
    tops, copies = defaultdict[tuple[int, int], int](int), defaultdict[Term, int](int)
    names = sorts.mentions.family_of

    def visit(part: Term, parent: int, depth: int, sort: int, argument: tuple[int, int]) -> list[int]:
        node, symbol = len(rows), part if part in names else part.head
        is_symbol = symbol.is_symbol or part in names
        bit = mask = 1 << len(symbols) if is_symbol else 0
        free = 1 << depth - 1 - part.index if part.kind is Kind.VARIABLE else 0
        rows.append(row := list[int]())
        terms.append(part)
        arguments.append(argument)
        if is_symbol:
            symbols.append(symbol)
            symbol_nodes.append(node)
            tops[argument] |= bit
        for position, child in enumerate(part.children if not is_symbol else () if part is symbol else part.arguments):
            slot: SymbolSlot = symbol, position
            inside = (sorts.of_slot.get(slot, 0), (bit, position)) if is_symbol else (sort, argument)
            below = visit(child, node, depth + (part.kind is Kind.LAMBDA), *inside)
            mask, free = mask | below[5], free | below[6]
        if not part.reach:
            copies[part] |= mask & -mask
        shape = SYMBOL if is_symbol else _SHAPES.get(part.kind, APPLICATION)
        label = symbol.digest if is_symbol else constant(part.label).digest
        row += shape, label, parent, len(rows), bit, mask, free & (1 << depth) - 1, depth, sort, argument[0]
        return row

    visit(term, -1, 0, sorts.of_whole(term), (0, 0))
    if not 0 < len(symbols) <= MAX_SYMBOLS or len(rows) > MAX_NODES or max(row[7] for row in rows) > MAX_SYMBOLS:
        return None
    nodes = [
        (
            *row,
            tops[argument],
            copies.get(part, 0),
            *cores,
            part.head.kind is Kind.ROLE
            or (_is_record(part) and any(each.head.kind is not Kind.ROLE for each in part.children)),
            sorts.spread.get(part.head, 0.0),
            part.head in sorts.required,
        )
        for row, argument, part, cores in zip(rows, arguments, terms, _cores(rows, terms, sorts), strict=True)
    ]
    return TermArrays(np.array(nodes, NODE), terms, symbols, symbol_nodes, sorts.types)


def _cores(rows: list[list[int]], terms: list[Term], sorts: Sorts) -> list[list[int]]:
    """For each node, the bits of its record's head and required roles; see `core` in `NODE`."""
    cores, parents = [[0, 0] for _ in rows], [row[2] for row in rows]
    for row, parent, part in zip(rows, parents, terms, strict=True):
        if parent >= 0 and _is_record(terms[parent]):
            if part.head.kind is not Kind.ROLE:
                cores[parent][0] |= row[4]
            elif part.head in sorts.required:
                cores[parent][sorts.required.index(part.head) % 2] |= row[4]
    return [own if any(own) or parent < 0 else cores[parent] for own, parent in zip(cores, parents, strict=True)]


def _is_record(term: Term) -> bool:
    return term.kind is Kind.BAG and term.label == RECORD
