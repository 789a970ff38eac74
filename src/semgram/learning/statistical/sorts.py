"""Sorts, the basic categories: argument slots are of one sort if the same symbols fill them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from semgram.data.spelling import type_of
from semgram.grammar.shapes import Shapes
from semgram.learning.statistical.mentions import Mentions, SymbolSlot
from semgram.terms import RECORD, Kind, Term

_OVERLAP = 0.15  # the Bhattacharyya coefficient above which two slots merge
_ENOUGH = 10  # a slot with fewer fillers only joins its nearest


class Sorts:
    def __init__(self, terms: Sequence[Term], mentions: Mentions, shapes: Shapes) -> None:
        self.mentions, self.types = mentions, shapes.signatures
        fillers: dict[SymbolSlot, Counter[str]] = defaultdict(Counter)
        for term in terms:
            for part, slot in mentions.parts(term):
                fillers[slot][self._filler(part, slot)] += 1
        self.required = _required_roles(terms)
        self.fillers = [fillers.pop(None, Counter())]  # by sort; 0 is for whole meanings that are like no argument
        self.of_slot: dict[SymbolSlot, int] = {}
        for cluster in _clusters(fillers):
            self.of_slot |= dict.fromkeys(cluster, len(self.fillers))
            self.fillers.append(sum((fillers[slot] for slot in cluster), Counter()))
        self._totals = [counts.total() for counts in self.fillers]
        copied = {f"<{family}>" for family in mentions.open_classes}
        # How little a role's value says about the role: much, where several roles take the same sort.
        self.spread = {
            slot[0]: math.log(self._totals[sort] / fillers[slot].total())
            for slot, sort in self.of_slot.items()
            if slot and slot[0].kind is Kind.ROLE and copied.isdisjoint(fillers[slot])
        }

    def of_whole(self, term: Term) -> int:
        tops = [self._filler(part, slot) for part, slot in self.mentions.parts(term) if slot is None]
        shares = [
            sum(counts[top] for top in tops) / (total or 1)
            for counts, total in zip(self.fillers, self._totals, strict=True)
        ]
        return max(range(len(shares)), key=lambda sort: shares[sort] if sort else 1e-9)

    def roles(self, sort: int) -> list[str]:
        return [
            slot[0].label for slot, own in self.of_slot.items() if own == sort and slot and slot[0].kind is Kind.ROLE
        ]

    def _filler(self, part: Term, slot: SymbolSlot) -> str:
        if family := self.mentions.family(part, slot):
            return f"<{family}>"
        return kind if (kind := type_of(part.head)).isalnum() else part.head.label


def _required_roles(terms: Sequence[Term]) -> list[Term]:
    """Roles that only ever come together, such as a call's name and arguments. They wrap what matters."""
    company, distinct = defaultdict[Term, Counter[frozenset[Term]]](Counter), set(terms)
    for part in {part for term in distinct for part in term.subterms()}:
        if part.kind is Kind.BAG and part.label == RECORD:
            roles = frozenset(member.head for member in part.children)
            for role in roles:
                company[role][roles] += 1
    fixed = [role for role, found in company.items() if len(found) == 1 and found.total() > 0.3 * len(distinct)]
    return sorted((role for role in fixed if role.kind is Kind.ROLE), key=lambda role: role.label)


def _clusters(fillers: dict[SymbolSlot, Counter[str]]) -> list[list[SymbolSlot]]:
    """Single-link clusters of slots, the commonest first."""
    slots = sorted(fillers, key=lambda slot: -fillers[slot].total())
    sharing = defaultdict(list)
    for number, slot in enumerate(slots):
        total = fillers[slot].total()
        for filler, count in fillers[slot].items():
            sharing[filler].append((number, (count / total) ** 0.5))
    overlap = np.zeros((len(slots), len(slots)), np.float32)
    for shares in sharing.values():
        if len(shares) > 1:
            numbers, roots = zip(*shares, strict=True)
            overlap[np.ix_(numbers, numbers)] += np.outer(roots, roots)
    cluster_of = np.arange(len(slots))
    for number, slot in enumerate(slots[1:], 1):
        earlier = overlap[number, :number]
        if fillers[slot].total() >= _ENOUGH:
            linked = cluster_of[:number][earlier > _OVERLAP]
        else:
            linked = cluster_of[[earlier.argmax()] if earlier.any() else []]
        if len(linked):
            cluster_of[np.isin(cluster_of, linked)] = cluster_of[number] = linked.min()
    clusters = defaultdict(list)
    for slot, cluster in zip(slots, cluster_of.tolist(), strict=True):
        clusters[cluster].append(slot)
    return list(clusters.values())
