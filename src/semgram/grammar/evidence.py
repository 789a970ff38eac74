"""Evidence: what the training pairs showed, beyond the entries and their weights. The parser judges a reading by it.

It speaks of tokens. A token is a word or, for a name, a number or copied text, its family in angle brackets.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from semgram.terms import Term

EDGE = "<edge>"  # the token before a sentence, and after it
ANY_FUNCTION = "<any>"

Table = dict[str, dict[str, float]]


class Idleness(NamedTuple):
    """Where a word may be passed over. With no field set, it may be nowhere."""

    functions: tuple[str, ...] = ()  # it was idle in clauses with these, so it may be again, beside a token that it was
    decisive: bool = False  # elsewhere it changes the meaning, so it needs both of its neighbours
    free: bool = False  # it goes with many functions, so it needs neither a function nor a neighbour
    opens: bool = False  # it starts sentences of many functions too
    shared: bool = False  # it goes with a few, so it may with another, beside a token that it was beside in any
    barred: tuple[str, ...] = ()  # the functions that lack it although they have pairs enough to show it


@dataclass(frozen=True)
class Evidence:
    idle: dict[str, Idleness] = field(default_factory=dict)  # a `skip` line for any other word is the user's, and holds
    bigrams: Table = field(default_factory=dict)  # by function: the adjacent tokens
    implied: Table = field(default_factory=dict)  # by word, or function and word: skipping it needs one of these
    expected: Table = field(default_factory=dict)  # by function: the log-probability of lacking each usual stem
    copied: Table = field(default_factory=dict)  # by family: how often its values have each word
    tied: Table = field(default_factory=dict)  # like `implied`, but even where the word is not skipped
    off_topic: Table = field(default_factory=dict)  # the weights that tell sentences to refuse from the pairs' own
    pairs: dict[str, Term] = field(default_factory=dict)  # the training pairs that the parser would otherwise doubt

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


TABLES = ("bigrams", "implied", "expected", "copied", "tied", "off_topic")
