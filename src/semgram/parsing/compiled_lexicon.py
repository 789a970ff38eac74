"""A lexicon as the integer tables that the chart reads."""

from collections import defaultdict
from functools import cache
from itertools import pairwise

import numpy as np

from semgram.data.spelling import type_of
from semgram.errors import LimitError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, slashes
from semgram.grammar.families import template_name
from semgram.grammar.fitted import FEATURE_NAMES, FEATURE_NUMBERS, POSITION_BITS, FeatureWeights, Ranker
from semgram.grammar.lexicon import (
    FILLER,
)
from semgram.kernels.compilation import Array, Numbering, hash_atom
from semgram.kernels.weights import weight_table
from semgram.parsing.features import ATOM_BITS, MAX_LENGTH, OWN_FILLER, SLOT, Weights
from semgram.parsing.heads import Heads, heads_of
from semgram.parsing.lookup import GOAL_CATEGORY, Lookup
from semgram.parsing.records import BASIC, CATEGORY, LEFTWARD, OWN_MEMBER, RIGHTWARD, ROW, ROW_ATOMS, Model
from semgram.terms import Kind, Term

_LAST_POSITION = (1 << POSITION_BITS) - 1


class CompiledLexicon:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup, self.lexicon = lookup, (lexicon := lookup.lexicon)
        # Without its ranker, a learned grammar still needs its symbols numbered, to find which derivations agree.
        self.has_features = has_features = bool(lexicon.fitted.ranker or lexicon.fitted.evidence)
        ranker = lexicon.fitted.ranker or Ranker()
        self.atoms: Numbering[str] = Numbering({"": 0} | {str(number): number for number in range(1, MAX_LENGTH + 1)})
        self.category_numbers: Numbering[Category] = Numbering({GOAL_CATEGORY: 0})
        self._slots: list[tuple[int, ...]] = [(0,) * len(SLOT.names or ())]
        self._wrappers, self._members, fields_of = (
            frozenset(ranker.wrappers),
            Numbering[str]({"": 0}),
            cache(self._template),
        )
        own = {row.statement: number for number, row in enumerate(lookup.rows, 1)}
        self._rows = [
            (
                row.statement.weight,
                own.get(lookup.origin(row.statement), 0),
                self.category_numbers[row.category],
                *fields_of(*row[1:]),
            )
            for row in lookup.rows
        ]
        self.categories = self._category_table()
        named = dict.fromkeys(f"<{name.family}>" for name in lexicon.names)
        roles_first = sorted(lexicon.families, key=lambda symbol: symbol.kind is not Kind.ROLE)
        for label in [*named, *(symbol.label for symbol in roles_first)] if has_features else ():
            self._member_bit(label)
        self.members = {label: 1 << bit for label, bit in self._members.items() if bit}
        members = np.array([self.atoms[label] for label in self._members])
        weights = Weights(self._weight_table(ranker.weights), np.zeros(1, np.int32))
        rows, slots = np.array(self._rows, ROW), np.array(self._slots, SLOT)
        self.model = Model(rows, slots, members, weights, len(lexicon.open_classes))

    def check_size(self) -> None:
        if self.has_features and max(len(self.atoms), len(self._rows) + 1) >> ATOM_BITS:
            raise LimitError(f"the grammar has more than {(1 << ATOM_BITS) - 1:,} entries, or words and symbols")

    def class_of(self, symbol: Term) -> str:
        return f"<{type_of(symbol) or self.lexicon.families.get(symbol, '')}>"

    def features_of(self, table: Array, least: float) -> FeatureWeights:
        """The weights of a table, by the names of their features and atoms."""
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
            name = FEATURE_NAMES[prefix >> 2 * ATOM_BITS], f"{first}\t{left}" if first else left
            features[name] = dict(zip(rights[start:end], values[start:end], strict=True))
        return dict(features)

    def _weight_table(self, features: FeatureWeights) -> Array:
        prefixes, sizes, rights, values = list[int](), list[int](), list[str](), list[float]()
        for (feature, atoms), row in features.items():
            first, _, left = atoms.rpartition("\t")
            prefixes.append((FEATURE_NUMBERS[feature] << ATOM_BITS | self.atoms[first]) << ATOM_BITS | self.atoms[left])
            sizes.append(len(row))
            rights += row
            values += row.values()
        numbers = np.fromiter(map(self.atoms.__getitem__, rights), np.int64, len(rights))
        self.check_size()
        return weight_table(np.array(prefixes, np.int64).repeat(sizes) << ATOM_BITS | numbers, values)

    def _member_bit(self, label: str) -> int:
        """Features follow the first symbols, as many as there are bits, into the records that they are members of."""
        return 1 << self._members[label] if label in self._members or len(self._members) < 63 else 0

    def _template(self, category: Category, term: Term) -> tuple[object, ...]:
        """A row's fields from `slot` on."""
        if not self.has_features:
            return 0, 0, 0, 0, 0, 0, 0, (0,) * ROW_ATOMS
        shape, template = self.atoms[str(category)], self.atoms[template_name(category, term)]
        heads: Heads = heads_of(term, len(slashes(category)), self._wrappers)
        first_slot = len(self._slots) if heads.slots else 0
        for position, (slot, slash) in enumerate(zip(heads.slots, slashes(category), strict=True)):
            # A modifier's argument stands under no symbol: its role is to be modified from one side.
            modified = OWN_FILLER if FILLER in heads.symbols else template, _LAST_POSITION - (slash.direction == LEFT)
            roles = [(self._atom(symbol), min(place, _LAST_POSITION - 2)) for symbol, place in slot.roles] or [modified]
            other = roles[-1] if len(roles) > 1 else (0, 0)
            following = len(self._slots) + 1 if position + 1 < len(heads.slots) else 0
            self._slots.append(
                (
                    template,
                    shape,
                    min(position, _LAST_POSITION),
                    *roles[0],
                    *other,
                    slot.passes_head,
                    slot.passes_members,
                    slash.result == GOAL_CATEGORY or (slot.is_item and FILLER not in heads.symbols),
                    following,
                )
            )
        atoms = [template, shape, *(self._atom(symbol) for symbol in heads.symbols if symbol is not FILLER)]
        head = (self._atom(heads.head), self.atoms[self.class_of(heads.head)]) if heads.head else (0, 0)
        symbols = sum(hash_atom(self.atoms[symbol.label]) for symbol in term.symbols() if symbol is not FILLER)
        members = sum({OWN_MEMBER if symbol is FILLER else self._member_bit(symbol.label) for symbol in heads.members})
        return first_slot, template, *head, heads.head_rank, members, symbols, (*atoms, *[0] * ROW_ATOMS)[:ROW_ATOMS]

    def _atom(self, symbol: Term) -> int:
        return OWN_FILLER if symbol is FILLER else self.atoms[symbol.label]

    def _category_table(self) -> Array:
        table, categories = [], list(self.category_numbers)
        for category in categories:  # it grows as parts are numbered
            if not slashes(category):
                table.append((0, 0, BASIC))
                continue
            assert isinstance(category, Slash)
            for part in (category.result, category.argument):
                if self.category_numbers[part] == len(categories):
                    categories.append(part)
            direction = RIGHTWARD if category.direction == RIGHT else LEFTWARD
            table.append((self.category_numbers[category.result], self.category_numbers[category.argument], direction))
        return np.array(table, CATEGORY)
