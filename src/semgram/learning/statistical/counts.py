"""Counts of the entries, phrases, rules and starts in the best derivations.

The search knows categories by numbers and templates by fingerprints. Here they get their names and their terms.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from semgram.grammar.categories import LEFT, RIGHT, Category, Slash
from semgram.kernels.compilation import Array
from semgram.kernels.forest import NONE
from semgram.learning.statistical.alignment import ChunkedPair
from semgram.learning.statistical.em import EMResult
from semgram.learning.statistical.mentions import TokenSpan
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.splitting import (
    CONTEXT,
    CONTEXT_SHIFT,
    LACK_STEP,
    LEFT_CONTEXT,
    ROOT,
    SORT_STEP,
    template,
)
from semgram.parsing.lookup import GOAL_CATEGORY
from semgram.terms import Term

Template = tuple[Category, Term]
Constant = Term | str | None  # a symbol, or a family of names or open values

_BARE = 0.1  # what a use of a phrase counts for its main word alone
_LEAST_USES = 3  # of a phrase
_OF_ENTRY = 0.95  # the share of the entry's uses that must have the neighbour
_OF_NEIGHBOUR = 0.3  # and of the neighbour's, which rules out articles

_PLAIN = ("NP", "N", "Rel", "Rel3")  # by the number of free variables
_SUFFIXES = ("", "Set", "Rel", "Rel3")


def weight_of(probability: float) -> float:
    """A weight starts at a fraction of a log-probability, which leaves room for what training finds."""
    return 0.4 * math.log(probability)


class ViterbiCounts:
    """Its counters know a template by its fingerprint, and `templates` has the category and term of each."""

    def __init__(self, pairs: Sequence[ChunkedPair], em: EMResult, sorts: Sorts) -> None:
        self.mentions = sorts.mentions
        self.entries = defaultdict[tuple[str, Term | None, int], float](float)  # by phrase, constant and template
        self.by_constant = defaultdict[Constant, Counter[int]](Counter)
        self.synonyms = Counter[tuple[str, Term]]()  # words that turn out to be names
        self.mentioned, self.starts, self.rules = Counter[Term](), Counter[int](), Counter[int]()
        self.words, self.phrases, self.anchored, self.copied = (Counter[str]() for _ in range(4))
        self.templates: dict[int, Template] = {}
        self.signatures: dict[int, object] = {}
        splits, numbers = em.splits[em.is_best], em.pair_numbers[em.is_best].tolist()
        names, phrases = _category_names(splits, sorts), _find_phrases(pairs, numbers, splits)
        for at, (chunk, node, category, fingerprint) in enumerate(
            splits[["chunk", "constant", "category", "template"]].tolist()
        ):
            pair = pairs[numbers[at]]
            if fingerprint not in self.templates:
                self.templates[fingerprint] = _category_of(splits[at], names), template(pair.arrays, splits[at])
                self.signatures[fingerprint] = pair.arrays.signature(node) if node != NONE else None
            if category == ROOT:
                self.starts[fingerprint] += 1
                self.words.update(pair.words)
            elif chunk == len(pair.chunks) - 1:
                self.rules[fingerprint] += 1
            else:
                constant = pair.arrays.symbol(node) if node != NONE else None
                self._count(pair, chunk, constant, fingerprint, phrases.get((numbers[at], chunk)))
        self.by_constant.pop(None, None)

    def _count(
        self, pair: ChunkedPair, chunk: int, constant: Term | None, fingerprint: int, phrase: TokenSpan | None
    ) -> None:
        start, end, token, fillers, family, is_copy = pair.chunks[chunk]
        self.anchored.update(pair.words[start:end])
        self.copied.update(pair.words[start:end] if is_copy else ())
        if constant and (family := family or self.mentions.family_of.get(constant, "")):
            self.by_constant[family][fingerprint] += 1
            self.mentioned[constant] += 1
            self.synonyms.update([] if fillers else [(token, constant)])
            return
        if phrase:
            self.entries[token, constant, fingerprint] += _BARE
            token = " ".join(pair.words[slice(*phrase)])
            self.phrases[token] += 1
        self.entries[token, constant, fingerprint] += 1
        self.by_constant[constant][fingerprint] += 1


def _find_phrases(pairs: Sequence[ChunkedPair], numbers: list[int], splits: Array) -> dict[tuple[int, int], TokenSpan]:
    """The spans of the phrases among the best splits, by the numbers of their pairs and chunks.

    An entry takes in a skipped word that is nearly always beside it, as `many` takes in `how`.
    """
    anchors = dict.fromkeys(zip(numbers, splits["chunk"].tolist(), strict=True))
    occurrences = Counter(word for pair in pairs for word in pair.words)
    uses, places = Counter[str](), defaultdict[tuple[str, int, str], list[tuple[int, int]]](list)
    for number, at in anchors:
        chunks = pairs[number].chunks
        if not chunks[at].family and at < len(chunks) - 1:
            uses[chunks[at].token] += 1
            for side in (-1, 1):
                if at + side >= 0 and (number, at + side) not in anchors and not chunks[at + side].family:
                    places[chunks[at].token, side, chunks[at + side].token].append((number, at))
    spans, joined = {}, set()
    for (word, side, neighbour), found in places.items():
        if len(found) >= max(_LEAST_USES, _OF_ENTRY * uses[word], _OF_NEIGHBOUR * occurrences[neighbour]):
            for number, at in found:
                if (number, at) not in spans and (number, at + side) not in joined:
                    start, end = pairs[number].chunks[at][:2]
                    spans[number, at] = start + min(side, 0), end + max(side, 0)
                    joined.add((number, at + side))
    return spans


def _category_names(splits: Array, sorts: Sorts) -> dict[int, str]:
    """The commonest category of sentences is S, of other closed terms NP, of predicates N and of relations Rel.

    The rest are named after their role or what most often fills them. A record that lacks its head is a Part.
    """
    counts = Counter(splits["category"][(splits["category"] != ROOT) & (splits["category"] < CONTEXT)].tolist())
    sentence = Counter(splits["categories"][splits["category"] == ROOT, 0].tolist()).most_common(1)[0][0]
    is_noun = sentence % LACK_STEP and np.mean(splits["count"][splits["category"] == sentence] == 0) > 0.2
    names, taken = {} if is_noun else {sentence: "S"}, {"S"}
    by_use = [*(category for category, _ in counts.most_common()), *range(len(sorts.fillers) * SORT_STEP)]
    for category in sorted(by_use, key=lambda category: category % SORT_STEP >= LACK_STEP):
        (sort, rest), free = divmod(category, SORT_STEP), category % LACK_STEP
        if category in names:
            continue
        if rest >= LACK_STEP:
            name = names[sort * SORT_STEP + free] + "Part"
        elif len(roles := sorts.roles(sort)) == 1:
            name = _titled(roles[0]) + _SUFFIXES[free]
        elif _PLAIN[free] in taken:
            name = _titled(max(sorts.fillers[sort], key=sorts.fillers[sort].__getitem__, default="")) + _SUFFIXES[free]
        else:
            name = _PLAIN[free]
        names[category] = fresh(name, taken)
    return names


def _category_of(split: np.void, names: dict[int, str]) -> Category:
    def named(number: int) -> Category:
        if number < CONTEXT:
            return names.get(number, GOAL_CATEGORY)
        result, argument = divmod(number & (LEFT_CONTEXT - 1), 1 << CONTEXT_SHIFT)
        return Slash(names[result], LEFT if number & LEFT_CONTEXT else RIGHT, names[argument])

    category, rights = named(int(split["category"])), 1 if split["category"] == ROOT else split["rights"]
    for position in reversed(range(split["count"])):
        category = Slash(category, RIGHT if position < rights else LEFT, named(int(split["categories"][position])))
    return category


def fresh(name: str, taken: set[str]) -> str:
    """The name, with a number if it is taken; and now it is."""
    found = next(each for number in count(1) if (each := f"{name}{number if number > 1 else ''}") not in taken)
    taken.add(found)
    return found


def _titled(label: str) -> str:
    name = "".join(word.capitalize() for word in re.findall(r"[^\W_]+", label.partition(":<")[0]))[:24]
    return name if name[:1].isalpha() else f"X{name}"
