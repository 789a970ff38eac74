"""Factoring: from the entries of the best derivations to a lexicon that generalises them.

A key symbol is offered the templates of the symbols that share templates with it, so a noun seen only as a subject
can be an object. Weights start at a fraction of the entries' log-probabilities.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.lexicon import FILLER, MAX_FRAMES, WORD, Entry, Frame, Lexicon, Name, Opening, Rule, Start, Style
from semgram.grammar.openings import word_style
from semgram.grammar.spelling import SymbolIndex
from semgram.learning.statistical.association import Pair
from semgram.learning.statistical.cuts import ROOT, template
from semgram.learning.statistical.naming import category_names, category_of, fresh
from semgram.learning.statistical.phrases import find_phrases
from semgram.learning.statistical.selection import Selection
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.tuning import O
from semgram.parsing.forest import NONE
from semgram.parsing.tables import GOAL_CATEGORY
from semgram.terms import Term, fill

_RARE = 3
_BARE = 0.1  # what a use of a phrase counts for its main word alone

Template = tuple[Category, Term]
Key = Term | str | None  # a symbol, or a family of names or open values


@dataclass
class Factored:
    lexicon: Lexicon
    fingerprints: dict[Template, int]
    word_counts: Counter[str]


class _Usage:
    """What the best derivations use."""

    def __init__(self, pairs: Sequence[Pair], selection: Selection, sorts: Sorts) -> None:
        self.entries = defaultdict[tuple[str, Term | None, int], float](float)  # of words
        self.by_key = defaultdict[Key, Counter[int]](Counter)
        self.synonyms = Counter[tuple[str, Term]]()  # words that turn out to be names
        self.mentioned, self.starts, self.anchored = Counter[Term](), Counter[int](), Counter[str]()
        self.words, self.copied, self.rules = Counter[str](), Counter[str](), Counter[int]()
        self.templates: dict[int, Template] = {}
        self.signatures: dict[int, object] = {}
        cuts, numbers = selection.cuts[selection.is_best], selection.pair_numbers[selection.is_best].tolist()
        names, phrases = category_names(cuts, sorts), find_phrases(pairs, numbers, cuts)
        for at, (number, (unit, node, fingerprint)) in enumerate(
            zip(numbers, cuts[["unit", "key", "template"]].tolist(), strict=True)
        ):
            pair = pairs[number]
            if fingerprint not in self.templates:
                self.templates[fingerprint] = category_of(cuts[at], names), template(pair.anatomy, cuts[at])
                self.signatures[fingerprint] = pair.anatomy.signature(node) if node != NONE else None
            start, end, token, fillers, family, _ = pair.units[unit]
            key = pair.anatomy.symbol(node) if node != NONE else None
            self.copied.update(pair.words[start:end] if family in sorts.mentions.openings else ())
            self.anchored.update(pair.words[start:end])
            if start == end and cuts[at]["category"] != ROOT:
                self.rules[fingerprint] += 1
            elif start == end:
                self.starts[fingerprint] += 1
                self.words.update(pair.words)
            elif key and (family := family or sorts.mentions.family_of.get(key, "")):
                self.by_key[family][fingerprint] += 1
                self.mentioned[key] += 1
                self.synonyms.update([] if fillers else [(token, key)])
            else:
                if span := phrases.get((number, unit)):
                    self.entries[token, key, fingerprint] += _BARE
                    token = " ".join(pair.words[slice(*span)])
                    self.words[token] += 1
                self.entries[token, key, fingerprint] += 1
                self.by_key[key][fingerprint] += 1
        self.by_key.pop(None, None)


def factor(pairs: Sequence[Pair], selection: Selection, sorts: Sorts, names: Sequence[Name]) -> Factored:
    usage, lexicon = _Usage(pairs, selection, sorts), Lexicon(starts=[])
    rates = _TemplateRates(usage)
    for fingerprint, count in usage.starts.most_common():
        category, term = usage.templates[fingerprint]
        assert isinstance(category, Slash)
        lexicon.starts.append(Start(category.argument, term, O["startp"] * _weight(count / usage.starts.total())))
        usage.templates[fingerprint] = Slash(GOAL_CATEGORY, RIGHT, category.argument), term
    for fingerprint, count in usage.rules.most_common():
        if count < O["minrule"]:
            break
        category, term = usage.templates[fingerprint]
        assert isinstance(category, Slash)
        lexicon.rules.append(
            Rule(category.argument, category.result, term, O["rulep"] * _weight(count / (count + O["rulek"])))
        )
    frame_rates = _add_families(
        lexicon,
        usage,
        rates,
        pairs,
        [name.family for name in names] + list(sorts.mentions.openings),
        sorts.mentions.openings,
    )
    _add_entries(lexicon, usage, frame_rates)
    lexicon.names += sorts.mentions.values
    for name in names:
        count = usage.mentioned[name.filler]
        lexicon.names.append(name._replace(weight=0.5 * math.log((count + 0.5) / (count + 3))))
    for (word, filler), count in usage.synonyms.items():
        lexicon.names.append(
            Name(word, sorts.mentions.family_of[filler], filler, _weight(count / (usage.words[word] + 1)))
        )
    lexicon.openings += sorts.mentions.openings.values()
    copies = _add_word_openings(lexicon, usage, rates)
    _add_guesses(lexicon, usage)
    lexicon.features["wrapper", "1"] = {role.label: 1.0 for role in sorts.required}
    for word, count in sorted(usage.words.items()):
        if " " in word or count == usage.copied[word] == 1:
            continue  # it is left unknown, so that it teaches how unknown words are copied
        lexicon.skips[word] = (1 if count > usage.anchored[word] else O["ns"]) * math.log(
            (count - usage.anchored[word] + (0.3 if count > usage.anchored[word] or not copies else 0.02)) / (count + 1)
        )
    lexicon.settings = {"skip-unknown": math.log(0.02 if copies else 0.3), "skip-known": math.log(0.02)}
    return Factored(lexicon, {found: fingerprint for fingerprint, found in usage.templates.items()}, usage.words)


class _TemplateRates:
    """P(template | key), smoothed by a walk from the key's templates to other keys and on to theirs."""

    def __init__(self, usage: _Usage) -> None:
        self.fingerprints = list(dict.fromkeys(found for counts in usage.by_key.values() for found in counts))
        self.columns = {fingerprint: column for column, fingerprint in enumerate(self.fingerprints)}
        self.signatures = [usage.signatures[fingerprint] for fingerprint in self.fingerprints]
        self.totals, self.walk = np.zeros(len(self.columns)), np.zeros((len(self.columns),) * 2)
        for counts in usage.by_key.values():
            columns, roots = [self.columns[found] for found in counts], np.sqrt(list(counts.values()))
            self.totals[columns] += roots**2
            self.walk[np.ix_(columns, columns)] += np.outer(roots, roots / roots.sum())
        self.walk /= self.walk.sum(axis=1, keepdims=True)

    def __call__(self, counts: dict[int, float], signatures: set[object], most: int = 0) -> dict[int, float]:
        own, fits = np.zeros(len(self.columns)), np.array([signature in signatures for signature in self.signatures])
        columns = [self.columns[found] for found in counts]
        own[columns] = list(counts.values())
        general = self.totals * fits / max((self.totals * fits).sum(), 1)
        similar = (own[columns] @ self.walk[columns] * fits + general) / (own.sum() + 1)
        rates = (own + 5 * similar) / (own.sum() + 5)
        ranked = np.argsort(-rates - (own > 0), kind="stable")[
            : min(MAX_FRAMES, max(most or O["frames"], len(counts)))
        ].tolist()
        return {self.fingerprints[at]: float(rates[at]) for at in ranked if own[at] or similar[at] > O["minp"]}


def _add_families(
    lexicon: Lexicon, usage: _Usage, rates: _TemplateRates, pairs: Sequence[Pair], named: list[str], opened
) -> dict[Key, dict[int, float]]:
    """Symbols that have the same templates make one family, named after the commonest of them."""
    signatures = defaultdict[Key, set[object]](set)
    for pair in pairs:
        for node, symbol in zip(pair.anatomy.symbol_nodes, pair.anatomy.symbols, strict=True):
            signatures[symbol].add(pair.anatomy.signature(node))
    mentioned = set(usage.mentioned) | {filler for pair in pairs for unit in pair.units for filler in unit.fillers}
    groups = defaultdict[object, list[Key]](list)
    for family in dict.fromkeys(named):
        groups[family].append(family)
        signatures[family] = {usage.signatures[found] for found in usage.by_key[family]} or {(False, False, 0)}
    for symbol in sorted(signatures, key=lambda symbol: -usage.by_key[symbol].total()):
        if isinstance(symbol, Term) and symbol.is_symbol and (symbol not in mentioned or usage.by_key[symbol]):
            groups[frozenset(usage.by_key[symbol]), frozenset(signatures[symbol])].append(symbol)
    frame_rates, taken = dict[Key, dict[int, float]](), set(named)
    for keys in groups.values():
        pooled = sum((usage.by_key[key] for key in keys), Counter[int]())
        found = rates(
            {fingerprint: count / len(keys) for fingerprint, count in pooled.items()},
            signatures[keys[0]],
            O["of"] * (keys[0] in opened),
        )
        family = (
            keys[0] if isinstance(keys[0], str) else fresh(keys[0].label.partition(":<")[0] if keys[0] else "", taken)
        )
        lexicon.frames += [
            Frame(family, *usage.templates[fingerprint], _weight(rate)) for fingerprint, rate in found.items()
        ]
        lexicon.families |= {key: family for key in keys if isinstance(key, Term)}
        frame_rates |= dict.fromkeys(keys, found)
    return frame_rates


def _add_entries(lexicon: Lexicon, usage: _Usage, frame_rates: dict[Key, dict[int, float]]) -> None:
    lexemes = defaultdict[tuple[str, Term | None], float](float)
    for (word, key, _), count in usage.entries.items():
        lexemes[word, key] += count
    for (word, key, fingerprint), count in usage.entries.items():
        uses, (category, term) = lexemes[word, key], usage.templates[fingerprint]
        share = (uses + 0.1) / (usage.words[word] + 1) / (uses + 5)
        weight = _weight(share * (count + 5 * frame_rates.get(key, {}).get(fingerprint, 0)))
        lexicon.entries.append(Entry(word, category, fill(term, {FILLER: key}) if key else term, weight))
        if key:
            lexicon.features.setdefault(("inferred", word), {})[key.label] = _weight(5 * share)


def _add_word_openings(lexicon: Lexicon, usage: _Usage, rates: _TemplateRates) -> bool:
    """If rare words tend to spell their constants, then so do unknown words, with the rare ones' frames."""
    rare = [(word, key, found) for word, key, found in usage.entries if key and usage.words[word] <= _RARE]
    by_style, keys = defaultdict[Style, list[int]](list), defaultdict[Style, set[Term]](set)
    for word, key, found in rare:
        if style := word_style(word, key):
            by_style[style].append(found)
            keys[style].add(key)
    styles = [style for style in by_style if len(keys[style]) >= max(2, 0.01 * len(rare))]
    total = sum(len(by_style[style]) for style in styles)
    if total <= 0.2 * len(rare):
        return False
    for style in styles:
        copied = by_style[style]
        counts = {fingerprint: 3 * count / len(copied) for fingerprint, count in Counter(copied).items()}
        family = fresh("unknown", {frame.family for frame in lexicon.frames})
        for fingerprint, rate in rates(counts, {usage.signatures[found] for found in copied}).items():
            lexicon.frames.append(Frame(family, *usage.templates[fingerprint], _weight(rate)))
        weight = _weight(len(copied) / total) + len(style.ending) / 2
        lexicon.openings.append(Opening(family, WORD, round(weight, 3), style))
    return True


def _add_guesses(lexicon: Lexicon, usage: _Usage) -> None:
    """A rare word may mean more than it was seen to. An unknown one may mean what several rare words do."""
    rare = {word: _weight(1 / (count + 1)) for word, count in usage.words.items() if count <= O["rare"]}
    lexicon.features["rare", "1"] = {word: weight for word, weight in rare.items() if not usage.copied[word]}
    spelled = SymbolIndex(lexicon.families).spelled_by
    keys = Counter(key for word, key, _ in usage.entries if key and usage.words[word] <= 2 and key not in spelled(word))
    lexicon.features["vague", "1"] = {
        key.label: _weight(O["openp"]) for key, count in keys.most_common(O["open"]) if count > 1
    }


def _weight(probability: float) -> float:
    return float(O["prior"] * math.log(probability))
