"""Sampling: new pairs from random derivations.

A statistical lexicon puts in each slot the kinds of entry that training put there. It keeps the meanings that obey
selectional.py, and the sentences whose neighbouring words training showed. Any other lexicon takes whatever fits the
slot's category, but a textbook one keeps listed names where their class was seen. Every pair is one that the
parser agrees with.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from semgram.data.numbers import number_spans
from semgram.data.tokens import plain_words
from semgram.errors import LimitError
from semgram.generation.generator import Generator, is_one_line
from semgram.generation.index import SENTENCE, LexicalItem, named_item, slots_for
from semgram.generation.language_model import Counted, Joins, TaggedWord
from semgram.generation.linearisation import wordings
from semgram.generation.realiser import joined_items
from semgram.generation.selectional import SelectionalFacts
from semgram.grammar.categories import Category, Slash
from semgram.grammar.lexicon import NUMBER, Frame, Name
from semgram.grammar.open_classes import filler_of
from semgram.terms import Term, apply

_PATIENCE = 3000  # draws in a row that give nothing new, after which the grammar is taken to have no more
_MAX_ENTRIES = 60
_DECAY = 0.85  # without counts, how much less likely each argument is at each level down
_FLATTENING = 0.7  # counts are raised to this power, so that rare constructions come up more often
_WIDTH, _BREADTH = 2, 50
_NUMBERS = list(map(str, range(1, 101)))


class Pair(NamedTuple):
    sentence: str
    meaning: str


class _ItemClass(NamedTuple):
    """Items that differ only in their constant, and a way to draw one."""

    example: LexicalItem
    draw: Callable[[], LexicalItem]


class _Option(NamedTuple):
    kind: _ItemClass
    slots: tuple[Slash, ...]


class _DeadEnd(Exception):
    """The derivation has a slot that nothing fills, or grows too large."""


class Sampler:
    def __init__(self, generator: Generator, seed: int) -> None:
        self.parse, self.index, self.model = generator.parse, generator.index, generator.model
        self._random, lexicon = random.Random(seed), self.index.lexicon
        self._facts = SelectionalFacts(lexicon)
        self._is_loose = self.model.is_learned and not lexicon.fitted.is_strict
        self._known = {event[1:] for event in lexicon.fitted.usage if event[0] == Counted.FACT}
        self._kinds = [*self._listed_kinds(), *self._named_kinds()]
        self._options: dict[tuple[Category, str, int], tuple[list[_Option], list[float]]] = {}
        self._entries_left = 0

    def pairs(self) -> Iterator[Pair]:
        """Pairs with distinct sentences, until new ones are too hard to find."""
        seen, shapes, failures = set[str](), Counter[tuple[Category, ...]](), 0
        while failures < _PATIENCE:
            if not (drawn := self._draw()) or drawn[0] in seen:
                failures += 1
                continue
            sentence, meaning, items = drawn
            # The short constructions would crowd out the rest, since fewer of their draws fail.
            shape = tuple([item.category for item in items])
            if self._random.random() * math.sqrt(shapes[shape] * len(shapes) / max(len(seen), 1)) > 1:
                continue
            seen.add(sentence)
            result, failures = self.parse(sentence), failures + 1
            if result.meaning is not None and result.term is meaning:
                shapes[shape], failures = shapes[shape] + 1, 0
                yield Pair(sentence, result.meaning)

    def _draw(self) -> tuple[str, Term, tuple[LexicalItem, ...]] | None:
        self._entries_left = _MAX_ENTRIES
        try:
            items, meaning = self._derive(SENTENCE, "", 0, 0)
        except (_DeadEnd, LimitError):
            return None
        if self._known and not self._facts.of(meaning) <= self._known:
            return None
        found = wordings(items, self.model, _WIDTH, _BREADTH, self._joins)
        return (found[0].text, meaning, items) if found and is_one_line(found[0].text) else None

    def _joins(self, left: TaggedWord, right: TaggedWord) -> Joins:
        """With Gumbel noise on the scores, taking the best is drawing at random."""
        noisy = [
            (score - math.log(self._random.expovariate(1) + 1e-300), token)
            for score, token in (self.model.seen_joins if self._is_loose else self.model.joins)(left, right)
        ]
        return sorted(noisy, reverse=True)

    def _derive(self, category: Category, parent: str, slot: int, depth: int) -> tuple[tuple[LexicalItem, ...], Term]:
        key = (category, parent, slot) if self._is_loose else (category, "", depth)
        if key not in self._options:
            self._options[key] = self._weighted_options(*key)
        options, weights = self._options[key]
        self._entries_left -= 1
        if self._entries_left < 0 or not options:
            raise _DeadEnd
        ((kind, slots),) = self._random.choices(options, cum_weights=weights)
        item = kind.draw()
        parts = [self._derive(each.argument, kind.example.tag, at, depth + 1) for at, each in enumerate(slots)]
        items = joined_items(item, slots, [items for items, _ in parts])
        return items, apply(item.term, *[term for _, term in parts])

    def _weighted_options(self, category: Category, parent: str, place: int) -> tuple[list[_Option], list[float]]:
        """`place` is the slot of a learned entry, or else the depth."""
        options = [_Option(kind, slots) for kind in self._kinds for slots in slots_for(kind.example.category, category)]
        if self._is_loose:
            counts = self.model.links.counts.get((parent, str(place)), {})
            options = [option for option in options if option.kind.example.tag in counts]
            return options, list(accumulate(counts[option.kind.example.tag] ** _FLATTENING for option in options))
        return options, list(accumulate(_DECAY ** (place * len(option.slots)) for option in options))

    def _listed_kinds(self) -> Iterator[_ItemClass]:
        groups = defaultdict[object, list[LexicalItem]](list)
        for item in (*self.index.unary, *self.index.listed):
            groups[item.tag if self._is_loose else item.category].append(item)
        for items in groups.values():
            scores = list(map(self.model.score, items))
            weights = list(accumulate(math.exp(_FLATTENING * (score - max(scores))) for score in scores))
            yield _ItemClass(items[0], self._drawer(items, weights))

    def _drawer(self, items: list[LexicalItem], weights: list[float]) -> Callable[[], LexicalItem]:
        return lambda: self._random.choices(items, cum_weights=weights)[0]

    def _named_kinds(self) -> Iterator[_ItemClass]:
        lexicon, names = self.index.lexicon, defaultdict[tuple[str, bool], list[Name]](list)
        for name in lexicon.names:
            names[name.family, False].append(name)
        for open_class in lexicon.open_classes:
            values = [
                event[2] for event in sorted(lexicon.fitted.usage) if event[:2] == (Counted.VALUE, open_class.family)
            ]
            if open_class.accepts == NUMBER:
                values = [
                    each for each in values if number_spans(plain_words(each), open_class.style.language)
                ] or _NUMBERS
            names[open_class.family, True] += [
                Name(each, open_class.family, filler_of(open_class, each)) for each in values
            ]
        for (family, is_copied), members in names.items():
            for frame in self.index.frames.get(family, ()) if members else ():
                yield self._named_kind(frame, members, is_copied)

    def _named_kind(self, frame: Frame, names: Sequence[Name], is_copied: bool) -> _ItemClass:
        def item(name: Name) -> LexicalItem:
            return named_item(frame, name.filler, {name.phrase: name.weight}, is_copied)

        return _ItemClass(item(names[0]), lambda: item(self._random.choice(names)))
