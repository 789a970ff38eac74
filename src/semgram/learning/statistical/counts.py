"""What the best derivations use. Templates go by their fingerprints."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from semgram.grammar.categories import Category
from semgram.kernels.forest import NONE
from semgram.learning.statistical.alignment import Pair
from semgram.learning.statistical.em import Selection
from semgram.learning.statistical.mentions import Span
from semgram.learning.statistical.multiwords import find_phrases
from semgram.learning.statistical.naming import category_names, category_of
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.splitting import ROOT, template
from semgram.terms import Term

Template = tuple[Category, Term]
Key = Term | str | None  # a symbol, or a family of names or open values

_BARE = 0.1  # what a use of a phrase counts for its main word alone


def weight_of(probability: float) -> float:
    """Weights start at a fraction of log-probabilities, which leaves room for what weighing finds."""
    return 0.4 * math.log(probability)


class Tally:
    def __init__(self, pairs: Sequence[Pair], selection: Selection, sorts: Sorts) -> None:
        self.mentions = sorts.mentions
        self.entries = defaultdict[tuple[str, Term | None, int], float](float)  # by phrase, key and template
        self.by_key = defaultdict[Key, Counter[int]](Counter)
        self.synonyms = Counter[tuple[str, Term]]()  # words that turn out to be names
        self.mentioned, self.starts, self.rules = Counter[Term](), Counter[int](), Counter[int]()
        self.words, self.phrases, self.anchored, self.copied = (Counter[str]() for _ in range(4))
        self.templates: dict[int, Template] = {}
        self.signatures: dict[int, object] = {}
        cuts, numbers = selection.cuts[selection.is_best], selection.pair_numbers[selection.is_best].tolist()
        names, phrases = category_names(cuts, sorts), find_phrases(pairs, numbers, cuts)
        for at, (unit, node, category, found) in enumerate(cuts[["unit", "key", "category", "template"]].tolist()):
            pair = pairs[numbers[at]]
            if found not in self.templates:
                self.templates[found] = category_of(cuts[at], names), template(pair.anatomy, cuts[at])
                self.signatures[found] = pair.anatomy.signature(node) if node != NONE else None
            if category == ROOT:
                self.starts[found] += 1
                self.words.update(pair.words)
            elif unit == len(pair.units) - 1:
                self.rules[found] += 1
            else:
                key = pair.anatomy.symbol(node) if node != NONE else None
                self._count(pair, unit, key, found, phrases.get((numbers[at], unit)))
        self.by_key.pop(None, None)

    def _count(self, pair: Pair, unit: int, key: Term | None, found: int, phrase: Span | None) -> None:
        start, end, token, fillers, family, is_copy = pair.units[unit]
        self.anchored.update(pair.words[start:end])
        self.copied.update(pair.words[start:end] if is_copy else ())
        if key and (family := family or self.mentions.family_of.get(key, "")):
            self.by_key[family][found] += 1
            self.mentioned[key] += 1
            self.synonyms.update([] if fillers else [(token, key)])
            return
        if phrase:
            self.entries[token, key, found] += _BARE
            token = " ".join(pair.words[slice(*phrase)])
            self.phrases[token] += 1
        self.entries[token, key, found] += 1
        self.by_key[key][found] += 1
