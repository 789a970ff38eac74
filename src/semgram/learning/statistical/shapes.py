"""Inferring the shapes of the training meanings; see grammar/shapes.py."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from semgram.grammar.shapes import (
    ANY,
    BASIC,
    ENTITY,
    TRUTH,
    WHOLE,
    KeyedRecord,
    Path,
    Shape,
    Shapes,
    function_of_entity,
    is_connective,
    is_typed,
    records_in,
)
from semgram.grammar.types import CONNECTIVES
from semgram.terms import ARGUMENTS, Kind, Term

# A key that this many functions have is like a verb's agent: one function's few pairs say little about it.
_GENERAL = 8
_CHANCE = 0.002  # such a key is required or ruled out only where chance is less likely than this to explain the pairs
_SETTLED, _FEW_VALUES = 10, 30  # a function's uses of a key, and the key's values, for it to have a fixed set


def infer_shapes(terms: Sequence[Term]) -> Shapes:
    """`terms` has a meaning for each distinct pair."""
    counts = Counter(terms)
    parts = {part for term in counts for part in term.subterms()}
    heads = frozenset(part.head.label for part in parts if part.arguments and _is_unordered(part.arguments[0]))
    has_roles = any(part.kind is Kind.ROLE for part in parts)
    tags, by_path = _tags(counts) if has_roles else (), defaultdict[Path, list[KeyedRecord]](list)
    for term, count in counts.items():
        for record in records_in(term, tags, heads):
            by_path[record.path] += [record] * count
    has_keys = any(record.fields for records in by_path.values() for record in records)
    return Shapes(tags, _record_shapes(by_path) if has_keys else {}, _Types(counts).signatures())


def _is_unordered(term: Term) -> bool:
    return term.kind is Kind.BAG and term.label == ARGUMENTS


def _tags(terms: Counter[Term], known: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Of the keys that all the outermost records without a function have, the one that best predicts the others."""
    places = defaultdict[Path, list[dict[str, Term | None]]](list)
    for term, count in terms.items():
        for path, fields in records_in(term, known, frozenset()):
            if not path[0]:
                places[path] += [dict(fields)] * count
    for _, records in sorted(places.items(), key=lambda place: len(place[0])):
        choices = [key for key in records[0] if all((value := each.get(key)) and _is_choice(value) for each in records)]
        if gains := [(gain, key) for key in choices if (gain := _gain(key, records)) > 0]:
            return _tags(terms, (*known, max(gains)[1]))
    return known


def _gain(tag: str, records: list[dict[str, Term | None]]) -> float:
    """The log-likelihood that knowing a key's value gains for the other keys, less one for each rate that it fits."""
    totals, together, overall = Counter[object](), Counter[tuple[object, str]](), Counter[str]()
    for record in records:
        inner = {
            each.head.label for value in record.values() if value for each in value.members(Kind.BAG) if each.children
        }
        totals[record[tag]] += 1
        together.update((record[tag], key) for key in {*record, *inner})
        overall.update({*record, *inner})
    varied = [(count, totals[value]) for (value, key), count in together.items() if overall[key] < len(records)]
    gain = sum(_likelihood(*each) - 1 for each in varied) - sum(_likelihood(n, len(records)) for n in overall.values())
    return gain if 2 * len(totals) <= len(records) else 0.0


def _likelihood(count: int, total: int) -> float:
    return sum(n * math.log(n / total) for n in (count, total - count) if n)


def _record_shapes(by_path: dict[Path, list[KeyedRecord]]) -> dict[Path, Shape]:
    having = {path: Counter(key for _, fields in records for key in dict(fields)) for path, records in by_path.items()}
    # By the path below a function: for each key, how often each function that has it does; and the keys that repeat.
    rates = defaultdict[Path, dict[str, list[float]]](lambda: defaultdict(list))
    repeated, values = defaultdict[Path, set[str]](set), defaultdict[str, set[str]](set)
    for path, records in by_path.items():
        for key, count in having[path].items():
            rates[path[1:]][key].append(count / len(records))
        for _, fields in records:
            repeated[path[1:]].update(key for key, count in Counter(key for key, _ in fields).items() if count > 1)
            for key, value in fields:
                values[key].update([value.label] if value and _is_choice(value) else [])
    general = {
        under: {key: np.array(own) for key, own in keys.items() if len(own) >= _GENERAL}
        for under, keys in rates.items()
    }
    shapes = {}
    for path, records in sorted(by_path.items()):
        total, others = len(records), general.get(path[1:], {})
        omissible = {key for key, own in others.items() if np.mean(own**total * (own < 1)) > _CHANCE}
        required = {key for key, count in having[path].items() if count == total} - omissible
        allowed = {*having[path], *(key for key, own in others.items() if np.mean((1 - own) ** total) > _CHANCE)}
        keys = [tuple(sorted(part)) for part in (required, allowed - required, repeated[path[1:]] & allowed)]
        shapes[path] = Shape(keys[0], keys[1], keys[2], tuple(sorted(_excluded(records, values))))
    return shapes


def _is_choice(value: Term) -> bool:
    return value.kind in (Kind.STRING, Kind.CONSTANT)


def _excluded(records: list[KeyedRecord], values: dict[str, set[str]]) -> set[tuple[str, str]]:
    """A function that keeps to half of a key's values or fewer, and has shown each of them twice, takes no other."""
    own = defaultdict[str, Counter[str]](Counter)
    for _, fields in records:
        for key, value in fields:
            own[key].update([value.label] if value and _is_choice(value) else [])
    return {
        (key, value)
        for key, counts in own.items()
        if counts.total() >= _SETTLED
        and min(counts.values()) > 1
        and 2 * len(counts) <= len(values[key]) <= _FEW_VALUES
        for value in values[key] - counts.keys()
    }


class _Types:
    """Infers types by unification. A bound variable is an entity, and what a connective joins is a truth value.

    Meanings in which the two meet are not first-order logic, and get no types.
    """

    def __init__(self, terms: Iterable[Term]) -> None:
        self._parents: dict[Hashable, Hashable] = {}
        self._depths = defaultdict[Hashable, set[int]](set)  # of the lambdas in each slot
        self._symbols, self._is_first_order = set[tuple[str, int]](), True
        # A constant alone, such as a name that is listed as a pair, says nothing about its type.
        self._wholes = {self._visit(term) if term.children else (0, BASIC) for term in terms}

    def signatures(self) -> dict[tuple[str, int], tuple[str, ...]]:
        is_logic = TRUTH in self._parents
        if not is_logic or not self._is_first_order or self._find(TRUTH) == self._find(ENTITY):
            return {}
        leaves = {self._find((symbol, 0, 0)) for symbol, arity in self._symbols if not arity}
        names = dict.fromkeys([*leaves, self._find(ENTITY)], ENTITY) | {self._find(TRUTH): TRUTH}

        def name(depth: int, slot: Hashable) -> str:
            return function_of_entity(name(depth - 1, slot)) if depth else names.get(self._find(slot), BASIC)

        def of_slot(slot: Hashable) -> str:
            depths = self._depths.get(slot, {0})
            return name(min(depths), slot) if len(depths) == 1 else ANY

        found = {key: tuple(of_slot((*key, place)) for place in range(key[1] + 1)) for key in sorted(self._symbols)}
        return {(WHOLE, 0): tuple(sorted({name(*whole) for whole in self._wholes})), **found}

    def _visit(self, term: Term) -> tuple[int, Hashable]:
        """How many lambdas the term starts with, and the type of their body. A symbol's place 0 is its result."""
        if term.kind is Kind.LAMBDA:
            depth, body = self._visit(term.body)
            return depth + 1, body
        head, arguments = term.head, term.arguments
        self._is_first_order &= not (head.kind is Kind.VARIABLE and arguments)
        if term.kind is Kind.VARIABLE:
            return 0, ENTITY
        if is_connective(term):
            for child in term.children:
                depth, body = self._visit(child)
                self._is_first_order &= not depth
                self._unify(body, TRUTH)
            return 0, TRUTH
        if not is_typed(head):
            for child in arguments or term.children:
                self._visit(child)
            return 0, object()
        self._symbols.add(key := (head.label, len(arguments)))
        for place, argument in enumerate(arguments, 1):
            depth, body = self._visit(argument)
            self._depths[*key, place].add(depth)
            self._unify(body, (*key, place))
        for place in range(len(arguments) + 1) if head in CONNECTIVES else ():
            self._unify((*key, place), TRUTH)
        return 0, (*key, 0)

    def _unify(self, first: Hashable, second: Hashable) -> None:
        self._parents[self._find(first)] = self._find(second)

    def _find(self, type_: Hashable) -> Hashable:
        parents = self._parents
        while (parent := parents.setdefault(type_, type_)) != type_:
            parents[type_], type_ = parents[parent], parent
        return type_
