"""Factoring: from the entries of the best derivations to a lexicon that generalises them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from semgram.data.spelling import SymbolIndex
from semgram.grammar.categories import Slash
from semgram.grammar.fitted import Fitted, Ranker
from semgram.grammar.lexicon import FILLER, SKIP_KNOWN, SKIP_UNKNOWN, Entry, Lexicon, Name, Rule, Start
from semgram.learning.statistical.alignment import Pair
from semgram.learning.statistical.counts import Tally, Template, weight_of
from semgram.learning.statistical.em import Selection
from semgram.learning.statistical.families import RARE, Families
from semgram.learning.statistical.sorts import Sorts
from semgram.terms import LIST, Term, fill
from semgram.terms.parts import symbols_in

_VAGUE_KEYS = 6
_NEVER_SKIPPED = 1.5  # training seldom tries to skip such a word, so its cost has to start high


@dataclass
class Factored:
    lexicon: Lexicon
    fingerprints: dict[Template, int]
    word_counts: Counter[str]


def factor(pairs: Sequence[Pair], selection: Selection, sorts: Sorts, names: Sequence[Name]) -> Factored:
    tally = Tally(pairs, selection, sorts)
    mentions = sorts.mentions
    open_classes = [each for each in mentions.open_classes.values() if each.family not in mentions.fixed]
    ranker = Ranker(wrappers=tuple(sorted({role.label for role in sorts.required})))
    lexicon = Lexicon(starts=[], open_classes=open_classes, fitted=Fitted(ranker))
    families = Families(lexicon, tally)
    families.add_named([*(name.family for name in names), *mentions.open_classes])
    families.add_symbols(pairs)
    _add_skips(lexicon, tally, families.add_unknown())
    _add_rules(lexicon, tally, sorts.required)
    _add_entries(lexicon, ranker, tally, families)
    _add_names(lexicon, tally, names)
    _add_guesses(lexicon, ranker, tally)
    return Factored(lexicon, {found: fingerprint for fingerprint, found in tally.templates.items()}, tally.words)


def _add_rules(lexicon: Lexicon, tally: Tally, wrappers: Sequence[Term]) -> None:
    """The starts, and the rules that more than one pair needs or that only put phrases together."""
    for fingerprint, count in (tally.starts + tally.rules).most_common():
        category, term = tally.templates[fingerprint]
        assert isinstance(category, Slash)
        if fingerprint in tally.starts:
            lexicon.starts.append(Start(category.argument, term, weight_of(count / tally.starts.total())))
        elif count > 1 or symbols_in(term) <= {LIST, *wrappers}:
            lexicon.rules.append(Rule(category.argument, category.result, term, weight_of(count / (count + 50))))


def _add_entries(lexicon: Lexicon, ranker: Ranker, tally: Tally, families: Families) -> None:
    lexemes = defaultdict[tuple[str, Term | None], float](float)
    for (phrase, key, _), count in tally.entries.items():
        lexemes[phrase, key] += count
    for (phrase, key, fingerprint), count in tally.entries.items():
        uses, (category, term) = lexemes[phrase, key], tally.templates[fingerprint]
        share = (uses + 0.1) / (tally.words[phrase] + tally.phrases[phrase] + 1) / (uses + 5)
        weight = weight_of(share * (count + 5 * families.rates.get(key, {}).get(fingerprint, 0)))
        lexicon.entries.append(Entry(phrase, category, fill(term, {FILLER: key}) if key else term, weight))
        if key:
            ranker.weights.setdefault(("inferred", phrase), {})[key.label] = weight_of(5 * share)


def _add_names(lexicon: Lexicon, tally: Tally, names: Sequence[Name]) -> None:
    lexicon.names += tally.mentions.values
    for name in names:
        count = tally.mentioned[name.filler]
        lexicon.names.append(name._replace(weight=0.5 * math.log((count + 0.5) / (count + 3))))
    unspoken = {part for some in (lexicon.rules, lexicon.starts) for each in some for part in each.term.subterms()}
    for (word, filler), count in tally.synonyms.items():
        # One pair cannot show that a word says what goes without saying in others.
        if count > 1 or filler not in unspoken:
            weight = weight_of(count / (tally.words[word] + 1))
            lexicon.names.append(Name(word, tally.mentions.family_of[filler], filler, weight))


def _add_skips(lexicon: Lexicon, tally: Tally, words_are_constants: bool) -> None:
    """A word that was copied once is left unknown, so that it teaches how unknown words are copied."""
    doubt = 0.02 if words_are_constants else 0.3  # that a word is idle, though it was never seen to be
    lexicon.settings = {SKIP_UNKNOWN: math.log(doubt), SKIP_KNOWN: math.log(0.02)}
    for word, count in sorted(tally.words.items()):
        if idle := count - tally.anchored[word]:
            lexicon.skips[word] = math.log((idle + 0.3) / (count + 1))
        elif not count == tally.copied[word] == 1 or word in tally.mentions.tokeniser.kept:
            lexicon.skips[word] = (1 if tally.copied[word] else _NEVER_SKIPPED) * math.log(doubt / (count + 1))


def _add_guesses(lexicon: Lexicon, ranker: Ranker, tally: Tally) -> None:
    """A rare word may mean more than it was seen to. An unknown one may mean what several rare words do."""
    rare = {word: count for word, count in tally.words.items() if count <= RARE and not tally.copied[word]}
    ranker.rare.update({word: round(weight_of(1 / (count + 1)), 3) for word, count in rare.items()})
    spelled = SymbolIndex(lexicon.families).spelled_by
    keys = Counter(
        key for word, key, _ in tally.entries if key and 0 < tally.words[word] <= 2 and key not in spelled(word)
    )
    vague = [key.label for key, count in keys.most_common(_VAGUE_KEYS) if count > 1]
    ranker.vague.update(dict.fromkeys(vague, round(weight_of(0.05), 3)))
