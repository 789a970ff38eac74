"""Mentions: spans whose meaning needs no learning, because they are listed names or the meaning copies them.

A sentence is learned as a sequence of units: its mentions, and the words between them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from semgram.data.tokens import plain_words
from semgram.grammar.lexicon import TEXT, Name
from semgram.terms import Kind, Term

Words = tuple[str, ...]
Slot = tuple[Term, int] | None  # a symbol and one of its argument positions; None at the root

_COPIED = 0.5  # the share of a slot's values that must be in their sentences for the slot to be open


class Unit(NamedTuple):
    start: int
    end: int
    token: str  # a word, or a mention's family in angle brackets
    fillers: tuple[Term, ...] = ()  # what a mention means
    family: str = ""


class Mentions:
    def __init__(self, names: Sequence[Name], pairs: Sequence[tuple[Words, Term]], tokenisation: str) -> None:
        self.tokenisation = tokenisation
        self.family_of: dict[Term, str] = {}
        self._names: dict[Term, dict[Words, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in names:
            self.family_of.setdefault(name.filler, name.family)
            self._names[name.filler][plain_words(name.phrase, tokenisation)].append(name.family)
        self.openings: dict[str, str] = {}  # what each open family accepts
        self._fits: Counter[tuple[str, Slot]] = Counter()
        self._survey(pairs)

    def units(self, words: Words, term: Term) -> list[Unit]:
        """Where mentions overlap, the longest wins."""
        found: dict[tuple[int, int], dict[Term, str]] = defaultdict(dict)
        for filler, slot in self.leaves(term):
            for span, families in self._spans(words, filler, slot):
                if (
                    family := max(families, key=lambda f: self._fits[f, slot])
                ) in self.openings or filler in self._names:
                    found[span].setdefault(filler, family)
        units, free = [], set(range(len(words)))
        for (start, end), fillers in sorted(found.items(), key=lambda item: item[0][0] - item[0][1]):
            if free.issuperset(range(start, end)):
                free.difference_update(range(start, end))
                family = next(iter(fillers.values()))
                units.append(Unit(start, end, f"<{family}>", tuple(fillers), family))
        return sorted(units + [Unit(position, position + 1, words[position]) for position in free])

    def leaves(self, term: Term, slot: Slot = None) -> Iterator[tuple[Term, Slot]]:
        """The symbols of a term with the slots that they fill. A name's meaning counts as one symbol."""
        if term in self.family_of or term.is_symbol:
            yield term, slot
        elif term.head.is_symbol:
            yield term.head, slot
            for position, argument in enumerate(term.arguments):
                yield from self.leaves(argument, (term.head, position))
        else:
            for child in term.children:
                yield from self.leaves(child, slot)

    def _spans(self, words: Words, filler: Term, slot: Slot) -> Iterator[tuple[tuple[int, int], list[str]]]:
        """Each span that could be a mention of `filler`, with the families it could be of."""
        if filler in self._names:
            phrases = self._names[filler]
        elif filler.kind is Kind.STRING:
            phrases = {plain_words(filler.label, self.tokenisation): [_open_family(TEXT, slot)]}
        else:
            return
        for phrase, families in phrases.items():
            for start in range(len(words)) if phrase and phrase[0] in words else ():
                if words[start : start + len(phrase)] == phrase:
                    yield (start, start + len(phrase)), families

    def _survey(self, pairs: Sequence[tuple[Words, Term]]) -> None:
        """Count which families fill which slots, and open the slots whose values are mostly copied."""
        values, copied = Counter[str](), Counter[str]()
        for words, term in pairs:
            for filler, slot in self.leaves(term):
                if filler in self._names:
                    for _, families in self._spans(words, filler, slot):
                        self._fits.update([(families[0], slot)] * (len(families) == 1))
                elif filler.kind is Kind.STRING:
                    values[family := _open_family(TEXT, slot)] += 1
                    copied[family] += any(self._spans(words, filler, slot))
        self.openings = {family: TEXT for family, count in values.items() if copied[family] > _COPIED * count}


def _open_family(accepts: str, slot: Slot) -> str:
    return f"{accepts}:{slot[0].label}{slot[1] or ''}" if slot else accepts
