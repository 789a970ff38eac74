"""The fitted part of a grammar: numbers that learning estimates, and that nobody edits.

A lexicon parses and generates without them. The ranker says which of a sentence's derivations is likeliest, the
evidence whether that one is like the training pairs, and the language model how their writers would word a meaning.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property

from semgram.terms import Term

EDGE = "<edge>"  # the token before a sentence, and after it
ANY_FUNCTION = "<any>"

Table = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Evidence:
    """What the training pairs lead one to expect of a sentence and its meaning.

    It speaks of tokens. A token is a word or, for a name, a number or copied text, its family in angle brackets.
    """

    bigrams: Table = field(default_factory=dict)  # by function: the adjacent tokens
    implied: Table = field(default_factory=dict)  # by word, or function and word: skipping it needs one of these
    expected: Table = field(default_factory=dict)  # by function: the log-probability of lacking each usual stem
    copied: Table = field(default_factory=dict)  # by family: how often its values have each word
    tied: Table = field(default_factory=dict)  # like `implied`, but even where the word is not skipped
    conjuncts: Table = field(default_factory=dict)  # by symbol: those that it was conjoined with
    off_topic: Table = field(default_factory=dict)  # the weights that tell sentences to refuse from the pairs' own
    skipped_share: float = 0.5  # of the training words; the more are skipped, the less an entry says
    offset: float = 0.0  # added to the log-odds of each confidence
    is_strict: bool = False  # the lexicon derives its pairs word for word, so its only doubt is between readings
    rival_rate: float = 0.0  # in such a lexicon's pairs, how often a sentence's other readings are right too

    @property
    def knows_functions(self) -> bool:
        """Whether it says which words went with which functions. A file of format 1 does not."""
        return bool(self.bigrams) and ANY_FUNCTION not in self.bigrams

    @cached_property
    def all_bigrams(self) -> frozenset[str]:
        return frozenset().union(*self.bigrams.values())

    @cached_property
    def tokens_by_function(self) -> dict[str, frozenset[str]]:
        return {function: frozenset("\t".join(own).split("\t")) for function, own in self.bigrams.items()}

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset().union(*self.tokens_by_function.values())

    @cached_property
    def varied(self) -> frozenset[str]:
        """The tokens that more than one other has followed."""
        followers = Counter(each.partition("\t")[0] for each in self.all_bigrams)
        return frozenset(token for token, count in followers.items() if count > 1)

    @cached_property
    def all_copied(self) -> Counter[str]:
        counts = Counter[str]()
        for own in self.copied.values():
            counts.update({word: max(int(count), 0) for word, count in own.items()})
        return counts

    @cached_property
    def surprises(self) -> dict[str, float]:
        """By family: minus the logarithm of the chance that a word of its next value is new (Good and Turing)."""
        counts = {family: list(map(abs, own.values())) for family, own in self.copied.items()}
        return {family: math.log((sum(own) + 1) / (own.count(1) + 0.5)) for family, own in counts.items()}

    def has_bigram(self, first: str, second: str, functions: tuple[str, ...]) -> bool:
        """Whether the tokens were adjacent in a clause with one of the functions, or in any if one is new."""
        wanted = bigram(first, second)
        return any(wanted in self.bigrams.get(function, self.all_bigrams) for function in functions)


def bigram(first: str, second: str) -> str:
    return f"{first}\t{second}"


TABLES = ("bigrams", "implied", "expected", "copied", "tied", "conjuncts", "off_topic")


POSITION_BITS = 3


class Feature(IntEnum):
    """A feature template: a relation between two or three atoms, such as a word and the symbol of its entry.

    parsing/features.py says which atoms each takes. Grammar files name them, so none may change its meaning.
    """

    OWN = 0
    # Of an entry and the words around it:
    INFERRED = auto()
    BIAS = auto()
    WORD = auto()
    STEM = auto()
    PREVIOUS = auto()
    NEXT = auto()
    BEFORE = auto()
    AFTER = auto()
    PREVIOUS_ENTRY = auto()
    NEXT_ENTRY = auto()
    KEY_SHAPE = auto()
    CLASS_TEMPLATE = auto()
    # Of open text:
    FIRST = auto()
    LAST = auto()
    INSIDE = auto()
    LENGTH = auto()
    # Of a skipped word:
    SKIP = auto()
    SKIP_KIND = auto()
    SKIP_STEM = auto()
    SKIP_PREVIOUS = auto()
    SKIP_NEXT = auto()
    # Of an argument in its slot:
    SLOT_TEMPLATE = auto()
    SLOT_CLASS = auto()
    SLOT_FIRST = auto()
    SLOT_LAST = auto()
    SLOT_BEFORE = auto()
    SLOT_AFTER = auto()
    SLOT_IDLE = auto()
    SHAPE_LENGTH = auto()
    SHAPE_TEMPLATE = auto()
    ROLE_HEAD = auto()
    ROLE_CLASS = auto()
    ROLE_TEMPLATE = auto()
    ROLE_FIRST = auto()
    ROLE_SIBLING = auto()
    ROLE_MEMBER = auto()
    HEAD_TEMPLATE = auto()
    TEMPLATE_HEAD = auto()
    FIRST_HEAD = auto()
    OPENING_HEAD = auto()
    MEMBERS = auto()
    CLAUSE = auto()


# A digit after the name is the position of an argument, or tells variants apart.
FEATURE_NAMES = [
    f"{relation.name.lower().replace('_', '-')}{position or ''}"
    for relation in Feature
    for position in range(1 << POSITION_BITS)
]
FEATURE_NUMBERS = {name: number for number, name in enumerate(FEATURE_NAMES)}


# By the name of a feature and its first atoms, with a tab between two of them; then by its last atom.
FeatureWeights = dict[tuple[str, str], dict[str, float]]


@dataclass(frozen=True)
class Ranker:
    """The log-linear model of derivations, beyond the weights of the entries themselves."""

    weights: FeatureWeights = field(default_factory=dict)
    rare: dict[str, float] = field(default_factory=dict)  # by word: the weight of guessing that it has another meaning
    vague: dict[str, float] = field(default_factory=dict)  # by symbol: the weight of guessing that a word means it
    wrappers: tuple[str, ...] = ()  # roles that every record has, such as `arguments`; features look inside them


@dataclass(frozen=True)
class Fitted:
    ranker: Ranker | None = None
    evidence: Evidence | None = None  # a lexicon that has it keeps the rules of docs/refusal.md
    usage: dict[tuple[str, ...], int] = field(default_factory=dict)  # the counts of the language model
    meanings: list[Term] = field(default_factory=list)  # examples of all that an exported grammar must accept

    @property
    def is_strict(self) -> bool:
        return bool(self.evidence and self.evidence.is_strict)
