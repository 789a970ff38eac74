"""Families: a key symbol is offered the templates of the symbols that share templates with it.

So a noun seen only as a subject can be an object, and an unknown word can do what rare words do.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence

import numpy as np

from semgram.grammar.lexicon import FILLER, MAX_FRAMES, WORD, Frame, Lexicon, OpenClass, Style
from semgram.grammar.open_classes import word_style
from semgram.learning.statistical.alignment import Pair
from semgram.learning.statistical.counts import Key, Tally, weight_of
from semgram.learning.statistical.naming import fresh
from semgram.terms import Kind, Term

RARE = 3  # occurrences of a word
_FRAMES, _OPEN_FRAMES = 20, 4  # in a family, unless it was seen with more; open text is tried on many spans
_LEAST_RATE = 1e-3
_LEAF = (0, False, 0)  # the signature of a symbol without arguments


class Families:
    """Adds families to a lexicon. P(template | key) is smoothed by a walk to other keys and on to their templates."""

    def __init__(self, lexicon: Lexicon, tally: Tally) -> None:
        self.lexicon, self.tally, self.taken = lexicon, tally, set[str]()
        self.rates: dict[Key, dict[int, float]] = {}
        self._templates = list(dict.fromkeys(found for counts in tally.by_key.values() for found in counts))
        self._columns = {found: column for column, found in enumerate(self._templates)}
        self._signatures = [tally.signatures[found] for found in self._templates]
        self._totals, self._walk = np.zeros(len(self._columns)), np.zeros((len(self._columns),) * 2)
        for counts in tally.by_key.values():
            columns, roots = [self._columns[found] for found in counts], np.sqrt(list(counts.values()))
            self._totals[columns] += roots**2
            self._walk[np.ix_(columns, columns)] += np.outer(roots, roots / roots.sum())
        self._walk /= self._walk.sum(axis=1, keepdims=True)

    def add_named(self, families: Sequence[str]) -> None:
        """The families of names and of open slots."""
        slots = {found: slot for found in self._templates if (slot := self._slot_of(found))}
        for family in dict.fromkeys(families):
            counts, is_open = self.tally.by_key[family], family in self.tally.mentions.open_classes
            self.taken.add(family)
            signatures = {self.tally.signatures[found] for found in counts} or {_LEAF}
            # A slot's values do not take the frames of another slot, even if some value is in both.
            barred = {found for found, slot in slots.items() if is_open and slot != family}
            counts = Counter({found: count for found, count in counts.items() if found not in barred})
            self._add(family, counts, signatures, _OPEN_FRAMES if is_open else _FRAMES, barred)

    def add_symbols(self, pairs: Sequence[Pair]) -> None:
        """Symbols that have the same templates make one family, named after the commonest of them."""
        signatures, by_key = defaultdict[Term, set[object]](set), self.tally.by_key
        for pair in pairs:
            for node, symbol in zip(pair.anatomy.symbol_nodes, pair.anatomy.symbols, strict=True):
                signatures[symbol].add(pair.anatomy.signature(node))
        mentioned = {
            *self.tally.mentioned,
            *(filler for pair in pairs for unit in pair.units for filler in unit.fillers),
        }
        groups = defaultdict[object, list[Term]](list)
        for symbol in sorted(signatures, key=lambda symbol: -by_key[symbol].total()):
            if symbol.is_symbol and (symbol not in mentioned or by_key[symbol]):
                groups[frozenset(by_key[symbol]), frozenset(signatures[symbol])].append(symbol)
        for symbols in groups.values():
            family = fresh(symbols[0].label.partition(":<")[0] or "empty", self.taken)
            mean = {found: sum(by_key[each][found] for each in symbols) / len(symbols) for found in by_key[symbols[0]]}
            self.rates |= dict.fromkeys(symbols, self._add(family, mean, signatures[symbols[0]]))
            self.lexicon.families |= dict.fromkeys(symbols, family)

    def add_unknown(self) -> bool:
        """If rare words tend to spell their constants, then so do unknown words, with the rare ones' frames."""
        rare = [
            (word, key, found) for word, key, found in self.tally.entries if key and 0 < self.tally.words[word] <= RARE
        ]
        uses, keys = defaultdict[Style, Counter[int]](Counter), defaultdict[Style, set[Term]](set)
        for word, key, found in rare:
            if style := word_style(word, key):
                uses[style][found] += 1
                keys[style].add(key)
        common = {style: counts for style, counts in uses.items() if len(keys[style]) >= max(2, 0.01 * len(rare))}
        total = sum(counts.total() for counts in common.values())
        if total <= 0.2 * len(rare):
            return False
        for style, counts in common.items():
            family, scaled = (
                fresh("unknown", self.taken),
                {found: 3 * n / counts.total() for found, n in counts.items()},
            )
            self._add(family, scaled, {self.tally.signatures[found] for found in counts})
            weight = weight_of(counts.total() / total) + len(style.ending) / 2  # few words fit an ending by chance
            self.lexicon.open_classes.append(OpenClass(family, WORD, round(weight, 3), style))
        return True

    def _slot_of(self, template: int) -> str:
        """The open family of text whose role holds the template's gap, if one does."""
        parts = self.tally.templates[template][1].subterms()
        roles = (part.head.label for part in parts if part.head.kind is Kind.ROLE and part.arguments == (FILLER,))
        return next((role for role in roles if role in self.tally.mentions.open_classes), "")

    def _add(
        self,
        family: str,
        counts: Mapping[int, float],
        signatures: set[object],
        most: int = _FRAMES,
        barred: Container[int] = (),
    ) -> dict[int, float]:
        own, fits = (
            np.zeros(len(self._columns)),
            np.array([signature in signatures for signature in self._signatures], bool),
        )
        fits = fits & np.array([found not in barred for found in self._templates], bool)
        columns = [self._columns[found] for found in counts]
        own[columns] = list(counts.values())
        general = self._totals * fits / max((self._totals * fits).sum(), 1)
        similar = (own[columns] @ self._walk[columns] * fits + general) / (own.sum() + 1)
        smoothed = (own + 5 * similar) / (own.sum() + 5)
        ranked = np.argsort(-smoothed - (own > 0), kind="stable")[: min(MAX_FRAMES, max(most, len(counts)))].tolist()
        rates = {self._templates[at]: float(smoothed[at]) for at in ranked if own[at] or similar[at] > _LEAST_RATE}
        self.lexicon.frames += [Frame(family, *self.tally.templates[at], weight_of(rate)) for at, rate in rates.items()]
        return rates
