"""Factoring: from the entries of the best derivations to a lexicon that generalises them.

A constant is offered the templates of the constants that share templates with it. So a noun that was seen only as a
subject can be an object, and an unknown word can do what rare words do.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from semgram.data.spelling import SymbolIndex
from semgram.grammar.categories import Slash
from semgram.grammar.fitted import Fitted, Ranker
from semgram.grammar.lexicon import (
    FILLER,
    MAX_FRAMES,
    SKIP_KNOWN,
    SKIP_UNKNOWN,
    WORD,
    Entry,
    Frame,
    Lexicon,
    Name,
    OpenClass,
    Rule,
    Start,
    Style,
)
from semgram.grammar.open_classes import word_style
from semgram.learning.statistical.alignment import ChunkedPair
from semgram.learning.statistical.counts import Constant, Template, ViterbiCounts, fresh, weight_of
from semgram.learning.statistical.em import EMResult
from semgram.learning.statistical.sorts import Sorts
from semgram.terms import LIST, Kind, Term, fill
from semgram.terms.parts import symbols_in

_VAGUE_CONSTANTS = 6
_NEVER_SKIPPED = 1.5  # training seldom tries to skip such a word, so its cost has to start high
_RARE = 3  # occurrences of a word
_FRAMES, _OPEN_FRAMES = 20, 4  # in a family, unless it was seen with more; open text is tried on many spans
_LEAST_RATE = 1e-3
_LEAF = (0, False, 0, ())  # the signature of a symbol without arguments


@dataclass
class Factored:
    lexicon: Lexicon
    fingerprints: dict[Template, int]
    word_counts: Counter[str]


def factor(pairs: Sequence[ChunkedPair], em: EMResult, sorts: Sorts, names: Sequence[Name]) -> Factored:
    viterbi = ViterbiCounts(pairs, em, sorts)
    mentions = sorts.mentions
    open_classes = [each for each in mentions.open_classes.values() if each.family not in mentions.fixed]
    ranker = Ranker(wrappers=tuple(sorted({role.label for role in sorts.required})))
    lexicon = Lexicon(starts=[], open_classes=open_classes, fitted=Fitted(ranker))
    families = _Families(lexicon, viterbi)
    families.add_named([*(name.family for name in names), *mentions.open_classes])
    families.add_symbols(pairs)
    _add_skips(lexicon, viterbi, families.add_unknown())
    _add_rules(lexicon, viterbi, sorts.required)
    _add_entries(lexicon, ranker, viterbi, families)
    _add_names(lexicon, viterbi, names)
    _add_guesses(lexicon, ranker, viterbi)
    return Factored(lexicon, {found: fingerprint for fingerprint, found in viterbi.templates.items()}, viterbi.words)


def _add_rules(lexicon: Lexicon, viterbi: ViterbiCounts, wrappers: Sequence[Term]) -> None:
    """The starts, and the rules that more than one pair needs or that only put phrases together."""
    for fingerprint, count in (viterbi.starts + viterbi.rules).most_common():
        category, term = viterbi.templates[fingerprint]
        assert isinstance(category, Slash)
        if fingerprint in viterbi.starts:
            lexicon.starts.append(Start(category.argument, term, weight_of(count / viterbi.starts.total())))
        elif count > 1 or symbols_in(term) <= {LIST, *wrappers}:
            lexicon.rules.append(Rule(category.argument, category.result, term, weight_of(count / (count + 50))))


def _add_entries(lexicon: Lexicon, ranker: Ranker, viterbi: ViterbiCounts, families: _Families) -> None:
    lexemes = defaultdict[tuple[str, Term | None], float](float)
    for (phrase, constant, _), count in viterbi.entries.items():
        lexemes[phrase, constant] += count
    for (phrase, constant, fingerprint), count in viterbi.entries.items():
        uses, (category, term) = lexemes[phrase, constant], viterbi.templates[fingerprint]
        share = (uses + 0.1) / (viterbi.words[phrase] + viterbi.phrases[phrase] + 1) / (uses + 5)
        weight = weight_of(share * (count + 5 * families.rates.get(constant, {}).get(fingerprint, 0)))
        lexicon.entries.append(Entry(phrase, category, fill(term, {FILLER: constant}) if constant else term, weight))
        if constant:
            ranker.weights.setdefault(("inferred", phrase), {})[constant.label] = weight_of(5 * share)


def _add_names(lexicon: Lexicon, viterbi: ViterbiCounts, names: Sequence[Name]) -> None:
    lexicon.names += viterbi.mentions.values
    for name in names:
        count = viterbi.mentioned[name.filler]
        lexicon.names.append(name._replace(weight=0.5 * math.log((count + 0.5) / (count + 3))))
    null_aligned = {part for some in (lexicon.rules, lexicon.starts) for each in some for part in each.term.subterms()}
    for (word, filler), count in viterbi.synonyms.items():
        # One pair cannot show that a word means a name that is null-aligned in others.
        if count > 1 or filler not in null_aligned:
            weight = weight_of(count / (viterbi.words[word] + 1))
            lexicon.names.append(Name(word, viterbi.mentions.family_of[filler], filler, weight))


def _add_skips(lexicon: Lexicon, viterbi: ViterbiCounts, words_are_constants: bool) -> None:
    """A word that was copied once is left unknown, so that it teaches how unknown words are copied."""
    doubt = 0.02 if words_are_constants else 0.3  # the chance that a word is skipped, though it never was
    lexicon.settings = {SKIP_UNKNOWN: math.log(doubt), SKIP_KNOWN: math.log(0.02)}
    for word, count in sorted(viterbi.words.items()):
        if skipped := count - viterbi.anchored[word]:
            lexicon.skips[word] = math.log((skipped + 0.3) / (count + 1))
        elif not count == viterbi.copied[word] == 1 or word in viterbi.mentions.tokeniser.kept:
            lexicon.skips[word] = (1 if viterbi.copied[word] else _NEVER_SKIPPED) * math.log(doubt / (count + 1))


def _add_guesses(lexicon: Lexicon, ranker: Ranker, viterbi: ViterbiCounts) -> None:
    """A rare word may mean more than it was seen to. An unknown one may mean what several rare words do."""
    rare = {word: count for word, count in viterbi.words.items() if count <= _RARE and not viterbi.copied[word]}
    ranker.rare.update({word: round(weight_of(1 / (count + 1)), 3) for word, count in rare.items()})
    spelled = SymbolIndex(lexicon.families).spelled_by
    constants = Counter(
        constant
        for word, constant, _ in viterbi.entries
        if constant and 0 < viterbi.words[word] <= 2 and constant not in spelled(word)
    )
    vague = [constant.label for constant, count in constants.most_common(_VAGUE_CONSTANTS) if count > 1]
    ranker.vague.update(dict.fromkeys(vague, round(weight_of(0.05), 3)))


class _Families:
    """Adds families to a lexicon: sets of constants, with the templates that they are offered as frames.

    P(template | constant) is smoothed by a random walk, from the constant's templates to the other constants that have
    them, and on to their templates.
    """

    def __init__(self, lexicon: Lexicon, viterbi: ViterbiCounts) -> None:
        self.lexicon, self.viterbi, self.taken = lexicon, viterbi, set[str]()
        self.rates: dict[Constant, dict[int, float]] = {}
        self._templates = list(
            dict.fromkeys(template for counts in viterbi.by_constant.values() for template in counts)
        )
        self._columns = {template: column for column, template in enumerate(self._templates)}
        self._signatures = [viterbi.signatures[template] for template in self._templates]
        self._totals, self._walk = np.zeros(len(self._columns)), np.zeros((len(self._columns),) * 2)
        for counts in viterbi.by_constant.values():
            columns, roots = [self._columns[template] for template in counts], np.sqrt(list(counts.values()))
            self._totals[columns] += roots**2
            self._walk[np.ix_(columns, columns)] += np.outer(roots, roots / roots.sum())
        self._walk /= self._walk.sum(axis=1, keepdims=True)

    def add_named(self, families: Sequence[str]) -> None:
        """The families of names and of open slots."""
        slots = {template: slot for template in self._templates if (slot := self._slot_of(template))}
        for family in dict.fromkeys(families):
            counts, is_open = self.viterbi.by_constant[family], family in self.viterbi.mentions.open_classes
            self.taken.add(family)
            signatures = {self.viterbi.signatures[template] for template in counts} or {_LEAF}
            # A slot's values do not take the frames of another slot, even if some value is in both.
            barred = {template for template, slot in slots.items() if is_open and slot != family}
            counts = Counter({template: count for template, count in counts.items() if template not in barred})
            self._add(family, counts, signatures, _OPEN_FRAMES if is_open else _FRAMES, barred)

    def add_symbols(self, pairs: Sequence[ChunkedPair]) -> None:
        """Symbols that have the same templates make one family, named after the commonest of them."""
        signatures, by_constant = defaultdict[Term, set[object]](set), self.viterbi.by_constant
        for pair in pairs:
            for node, symbol in zip(pair.arrays.symbol_nodes, pair.arrays.symbols, strict=True):
                signatures[symbol].add(pair.arrays.signature(node))
        mentioned = {
            *self.viterbi.mentioned,
            *(filler for pair in pairs for chunk in pair.chunks for filler in chunk.fillers),
        }
        groups = defaultdict[object, list[Term]](list)
        for symbol in sorted(signatures, key=lambda symbol: -by_constant[symbol].total()):
            if symbol.is_symbol and (symbol not in mentioned or by_constant[symbol]):
                groups[frozenset(by_constant[symbol]), frozenset(signatures[symbol])].append(symbol)
        for symbols in groups.values():
            family = fresh(symbols[0].label.partition(":<")[0] or "empty", self.taken)
            mean = {
                template: sum(by_constant[each][template] for each in symbols) / len(symbols)
                for template in by_constant[symbols[0]]
            }
            self.rates |= dict.fromkeys(symbols, self._add(family, mean, signatures[symbols[0]]))
            self.lexicon.families |= dict.fromkeys(symbols, family)

    def add_unknown(self) -> bool:
        """If rare words tend to spell their constants, then so do unknown words, with the rare ones' frames."""
        rare = [
            (word, constant, template)
            for word, constant, template in self.viterbi.entries
            if constant and 0 < self.viterbi.words[word] <= _RARE
        ]
        uses, constants = defaultdict[Style, Counter[int]](Counter), defaultdict[Style, set[Term]](set)
        for word, constant, template in rare:
            if style := word_style(word, constant):
                uses[style][template] += 1
                constants[style].add(constant)
        common = {style: counts for style, counts in uses.items() if len(constants[style]) >= max(2, 0.01 * len(rare))}
        total = sum(counts.total() for counts in common.values())
        if total <= 0.2 * len(rare):
            return False
        for style, counts in common.items():
            family = fresh("unknown", self.taken)
            scaled = {template: 3 * count / counts.total() for template, count in counts.items()}
            self._add(family, scaled, {self.viterbi.signatures[template] for template in counts})
            weight = weight_of(counts.total() / total) + len(style.ending) / 2  # few words fit an ending by chance
            self.lexicon.open_classes.append(OpenClass(family, WORD, round(weight, 3), style))
        return True

    def _slot_of(self, template: int) -> str:
        """The open family of text whose role holds the template's gap, if one does."""
        parts = self.viterbi.templates[template][1].subterms()
        roles = (part.head.label for part in parts if part.head.kind is Kind.ROLE and part.arguments == (FILLER,))
        return next((role for role in roles if role in self.viterbi.mentions.open_classes), "")

    def _add(
        self,
        family: str,
        counts: Mapping[int, float],
        signatures: set[object],
        most: int = _FRAMES,
        barred: Container[int] = (),
    ) -> dict[int, float]:
        """Add the frames of a family that was seen with these counts of templates, and return the rate of each."""
        fits = np.array([signature in signatures for signature in self._signatures], bool)
        fits &= np.array([template not in barred for template in self._templates], bool)
        own = np.zeros(len(self._columns))
        columns = [self._columns[template] for template in counts]
        own[columns] = list(counts.values())
        general = self._totals * fits / max((self._totals * fits).sum(), 1)
        similar = (own[columns] @ self._walk[columns] * fits + general) / (own.sum() + 1)
        smoothed = (own + 5 * similar) / (own.sum() + 5)
        ranked = np.argsort(-smoothed - (own > 0), kind="stable")[: min(MAX_FRAMES, max(most, len(counts)))].tolist()
        rates = {self._templates[at]: float(smoothed[at]) for at in ranked if own[at] or similar[at] > _LEAST_RATE}
        self.lexicon.frames += [
            Frame(family, *self.viterbi.templates[at], weight_of(rate)) for at, rate in rates.items()
        ]
        return rates
