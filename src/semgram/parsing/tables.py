"""A lexicon as the integer tables that the chart reads."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from semgram.errors import LimitError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, slashes
from semgram.grammar.expansion import template_name
from semgram.grammar.lexicon import (
    FILLER,
    Entry,
    Frame,
    Lexicon,
    Rule,
    Start,
)
from semgram.grammar.relations import NOTES, POSITION_BITS, RELATION_NAMES, RELATION_NUMBERS
from semgram.grammar.spelling import type_of
from semgram.parsing.features import ATOM_BITS, MAX_LENGTH, OWN_FILLER, SLOT, Weights
from semgram.parsing.kernel import Array, hash_atom
from semgram.parsing.layout import BASIC, CATEGORY, LEFTWARD, OWN_MEMBER, RIGHTWARD, ROW, ROW_ATOMS, Model
from semgram.parsing.outline import Outline, outline
from semgram.parsing.weights import weight_table
from semgram.terms import Kind, Term, fill

GOAL_CATEGORY = ""
Statement = Start | Rule | Frame | Entry
Features = dict[tuple[str, str], dict[str, float]]

_LAST_POSITION = (1 << POSITION_BITS) - 1
_Key = TypeVar("_Key", bound=Hashable)


class Numbering(dict[_Key, int]):
    """Numbers each key when it is first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = len(self)
        return len(self) - 1


class Lexeme(NamedTuple):
    """The entries of one phrase that share a key symbol: adjacent rows."""

    key: Term | None
    rows: range
    hidden: int  # the frames of the key's family that are among them, as bits


class Tables:
    """Rows stand for the starts, then the rules, the frames of each family, and the entries of each lexeme."""

    def __init__(self, lexicon: Lexicon, has_features: bool) -> None:
        self.lexicon, self.has_features = lexicon, has_features
        self.atoms: Numbering[str] = Numbering({"": 0} | {str(number): number for number in range(1, MAX_LENGTH + 1)})
        self.category_numbers: Numbering[Category] = Numbering({GOAL_CATEGORY: 0})
        self.statements: list[Statement] = []  # by row
        self.sources: list[tuple[Category, Term]] = []  # by row
        self._rows: list[tuple[object, ...]] = []
        self._slots: list[tuple[int, ...]] = [(0,) * len(SLOT.names or ())]
        self._templates: dict[tuple[Category, Term], tuple[object, ...]] = {}

        self._wrappers = frozenset(lexicon.features.get(("wrapper", "1"), ()))
        self._members = Numbering[str]({"": 0})

        for start in lexicon.starts:
            self._add_row(start, Slash(GOAL_CATEGORY, RIGHT, start.category), start.term)
        for rule in lexicon.rules:
            self._add_row(rule, Slash(rule.result, RIGHT, rule.source), rule.term)
        self.start_rows, self.rule_rows = range(len(lexicon.starts)), range(len(lexicon.starts), len(self._rows))
        self.family_rows: dict[str, range] = {}
        self._frame_numbers: dict[tuple[str, Category, Term], int] = {}
        self._add_frames(lexicon.frames)
        self.lexemes: dict[str, list[Lexeme]] = defaultdict(list)
        self._add_entries(lexicon.entries)

        self.categories = self._category_table()
        named = dict.fromkeys(f"<{name.family}>" for name in lexicon.names)
        roles_first = sorted(lexicon.families, key=lambda symbol: symbol.kind is not Kind.ROLE)
        for label in [*named, *(symbol.label for symbol in roles_first)] if has_features else ():
            self._member_bit(label)
        self.members = {label: 1 << bit for label, bit in self._members.items() if bit}
        members = np.array([self.atoms[label] for label in self._members])
        weights = Weights(self._weight_table(lexicon.features), np.zeros(1, np.int32))
        rows, slots = np.array(self._rows, ROW), np.array(self._slots, SLOT)
        self.model = Model(rows, slots, members, weights, len(lexicon.openings))

    def check_size(self) -> None:
        if self.has_features and max(len(self.atoms), len(self._rows) + 1) >> ATOM_BITS:
            raise LimitError(f"the grammar has more than {(1 << ATOM_BITS) - 1:,} entries, or words and symbols")

    def class_of(self, symbol: Term) -> str:
        return f"<{type_of(symbol) or self.lexicon.families.get(symbol, '')}>"

    def features_of(self, table: Array, least: float) -> Features:
        """The weights of a table, by the names of their relations and atoms."""
        atoms, features = list(self.atoms), defaultdict[tuple[str, str], dict[str, float]](dict)
        kept = table[(np.abs(table["value"]) >= least) & (table["key"] >> (3 * ATOM_BITS + POSITION_BITS) > 0)]
        kept, mask = kept[np.argsort(kept["key"])], (1 << ATOM_BITS) - 1
        prefixes, starts = np.unique(kept["key"] >> ATOM_BITS, return_index=True)
        rights, values = (
            [atoms[right] for right in (kept["key"] & mask).tolist()],
            kept["value"].astype(float).round(3).tolist(),
        )
        for prefix, (start, end) in zip(prefixes.tolist(), pairwise([*starts.tolist(), len(kept)]), strict=True):
            first, left = atoms[prefix >> ATOM_BITS & mask], atoms[prefix & mask]
            name = RELATION_NAMES[prefix >> 2 * ATOM_BITS], f"{first}\t{left}" if first else left
            features[name] = dict(zip(rights[start:end], values[start:end], strict=True))
        return features | {name: row for name, row in self.lexicon.features.items() if name[0] in NOTES and row}

    def _weight_table(self, features: Features) -> Array:
        prefixes, sizes, rights, values = list[int](), list[int](), list[str](), list[float]()
        for (relation, atoms), row in features.items():
            if relation not in NOTES:
                first, _, left = atoms.rpartition("\t")
                prefixes.append(
                    (RELATION_NUMBERS[relation] << ATOM_BITS | self.atoms[first]) << ATOM_BITS | self.atoms[left]
                )
                sizes.append(len(row))
                rights += row
                values += row.values()
        numbers = np.fromiter(map(self.atoms.__getitem__, rights), np.int64, len(rights))
        self.check_size()
        return weight_table(np.array(prefixes, np.int64).repeat(sizes) << ATOM_BITS | numbers, values)

    def _member_bit(self, label: str) -> int:
        """Features follow the first symbols, as many as there are bits, into the records that they are members of."""
        return 1 << self._members[label] if label in self._members or len(self._members) < 63 else 0

    def _add_frames(self, frames: Sequence[Frame]) -> None:
        by_family = defaultdict(list)
        for frame in frames:
            by_family[frame.family].append(frame)
        for family, members in by_family.items():
            self.family_rows[family] = range(len(self._rows), len(self._rows) + len(members))
            for number, frame in enumerate(members):
                self._frame_numbers[family, frame.category, frame.term] = number
                self._add_row(frame, frame.category, frame.term)

    def _add_entries(self, entries: Sequence[Entry]) -> None:
        grouped = defaultdict(list)
        for entry in entries:
            key, template = self._factor(entry)
            grouped[entry.phrase, key].append((entry, template))
        for (phrase, key), members in grouped.items():
            first, hidden = len(self._rows), 0
            for entry, template in members:
                self._add_row(entry, entry.category, template)
                if key is not None:
                    hidden |= 1 << self._frame_numbers[self.lexicon.families[key], entry.category, template]
            self.lexemes[phrase].append(Lexeme(key, range(first, len(self._rows)), hidden))

    def _factor(self, entry: Entry) -> tuple[Term | None, Term]:
        """The symbol whose family has the entry as a frame, if there is one, and that frame's term."""
        for symbol in dict.fromkeys(entry.term.symbols()) if self.lexicon.families else ():
            family = self.lexicon.families.get(symbol)
            if family and (family, entry.category, term := fill(entry.term, {symbol: FILLER})) in self._frame_numbers:
                return symbol, term
        return None, entry.term

    def _add_row(self, statement: Statement, category: Category, term: Term) -> None:
        self.statements.append(statement)
        self.sources.append((category, term))
        if (category, term) not in self._templates:
            self._templates[category, term] = self._template(category, term)
        self._rows.append((statement.weight, self.category_numbers[category], *self._templates[category, term]))

    def _template(self, category: Category, term: Term) -> tuple[object, ...]:
        """A row's fields from `slot` on."""
        if not self.has_features:
            return 0, 0, 0, 0, 0, 0, 0, (0,) * ROW_ATOMS
        shape, template = self.atoms[str(category)], self.atoms[template_name(category, term)]
        sketch: Outline = outline(term, len(slashes(category)), self._wrappers)
        first_slot = len(self._slots) if sketch.slots else 0
        for position, (slot, slash) in enumerate(zip(sketch.slots, slashes(category), strict=True)):
            # A modifier's argument stands under no symbol: its role is to be modified from one side.
            modified = OWN_FILLER if FILLER in sketch.symbols else template, _LAST_POSITION - (slash.direction == LEFT)
            roles = [(self._atom(symbol), min(place, _LAST_POSITION - 2)) for symbol, place in slot.roles] or [modified]
            other = roles[-1] if len(roles) > 1 else (0, 0)
            following = len(self._slots) + 1 if position + 1 < len(sketch.slots) else 0
            self._slots.append(
                (
                    template,
                    shape,
                    min(position, _LAST_POSITION),
                    *roles[0],
                    *other,
                    slot.passes_head,
                    slot.passes_members,
                    slash.result == GOAL_CATEGORY or (slot.is_item and FILLER not in sketch.symbols),
                    following,
                )
            )
        atoms = [template, shape, *(self._atom(symbol) for symbol in sketch.symbols if symbol is not FILLER)]
        head = (self._atom(sketch.head), self.atoms[self.class_of(sketch.head)]) if sketch.head else (0, 0)
        symbols = sum(hash_atom(self.atoms[symbol.label]) for symbol in term.symbols() if symbol is not FILLER)
        members = sum({OWN_MEMBER if symbol is FILLER else self._member_bit(symbol.label) for symbol in sketch.members})
        return first_slot, template, *head, sketch.head_rank, members, symbols, (*atoms, *[0] * ROW_ATOMS)[:ROW_ATOMS]

    def _atom(self, symbol: Term) -> int:
        return OWN_FILLER if symbol is FILLER else self.atoms[symbol.label]

    def _category_table(self) -> Array:
        table, categories = [], list(self.category_numbers)
        for category in categories:  # it grows as parts are numbered
            if isinstance(category, str):
                table.append((0, 0, BASIC))
                continue
            for part in (category.result, category.argument):
                if self.category_numbers[part] == len(categories):
                    categories.append(part)
            direction = RIGHTWARD if category.direction == RIGHT else LEFTWARD
            table.append((self.category_numbers[category.result], self.category_numbers[category.argument], direction))
        return np.array(table, CATEGORY)
