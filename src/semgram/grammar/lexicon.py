"""The lexicon: all that a grammar knows. A derivation's score is the sum of the weights that it uses."""

from dataclasses import dataclass, field
from typing import NamedTuple

from semgram.grammar.categories import Category
from semgram.notations import LOGIC, Notation
from semgram.terms import Term, hole, lambda_, variable

IDENTITY = lambda_(variable(0))
FILLER = hole()


class Entry(NamedTuple):
    """A word or phrase, with one category and meaning."""

    phrase: str
    category: Category
    term: Term
    weight: float = 0.0


class Start(NamedTuple):
    """A category that a whole sentence may have, and the function that makes its meaning the sentence's."""

    category: Category
    term: Term = IDENTITY
    weight: float = 0.0


class Rule(NamedTuple):
    """A unary rule: any phrase of category `source` is also a `result`, with `term` applied to its meaning."""

    source: Category
    result: Category
    term: Term
    weight: float = 0.0


class Frame(NamedTuple):
    """An entry that every member of a family has. Its term holds `FILLER` where the member's meaning goes."""

    family: str
    category: Category
    term: Term
    weight: float = 0.0


class Member(NamedTuple):
    """A word or phrase that has all the frames of a family."""

    phrase: str
    family: str
    filler: Term
    weight: float = 0.0


@dataclass
class Lexicon:
    entries: list[Entry] = field(default_factory=list)
    starts: list[Start] = field(default_factory=lambda: [Start("S")])
    rules: list[Rule] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    skips: dict[str, float] = field(default_factory=dict)  # the words that a parse may pass over
    features: dict[str, dict[str, float]] = field(default_factory=dict)  # see parsing/features.py
    notation: Notation = LOGIC
    tokenisation: str = "words"
