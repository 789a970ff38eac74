"""What parsing a sentence gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from semgram.parsing.derivation import Derivation
from semgram.terms import Term


class Span(NamedTuple):
    """A stretch of the sentence, as typed: `text` is `sentence[start:end]`."""

    text: str
    start: int
    end: int


Pieces = tuple[tuple[Span, str], ...]


class Guess(NamedTuple):
    """A word of the sentence, and the word or symbol that it was taken for."""

    text: str
    start: int
    end: int
    taken_for: str


@dataclass(frozen=True)
class Reading:
    """One meaning of a sentence."""

    meaning: str  # in the grammar's notation
    term: Term = field(repr=False)
    confidence: float
    _derivation: Derivation = field(repr=False, compare=False)
    skipped: tuple[Span, ...] = ()
    copied: tuple[Span, ...] = ()  # open text and numbers
    guesses: tuple[Guess, ...] = ()

    @cached_property
    def derivation(self) -> Derivation:
        return self._derivation.tidied()


@dataclass(frozen=True)
class Parse:
    """A sentence's readings, best first, or why it has none. It is true if it has one."""

    sentence: str
    readings: tuple[Reading, ...] = ()
    reason: str = ""
    refused: Reading | None = None  # the best guess, where the parser would not stand behind it
    unknown: dict[str, tuple[str, ...]] = field(default_factory=dict)  # words, with the known ones they resemble
    _find_pieces: Callable[[], Pieces] = field(default=tuple, repr=False, compare=False)
    is_ambiguous: bool = False  # another reading weighs at least half as much as the best

    @cached_property
    def pieces(self) -> Pieces:
        """With no answer: the largest stretches that were understood, and their meanings. They take a second parse."""
        return self._find_pieces()

    def __getstate__(self) -> dict[str, object]:
        """A copy has the pieces, and so needs no parser."""
        return {**vars(self), "pieces": self.pieces, "_find_pieces": tuple}

    def __bool__(self) -> bool:
        return bool(self.readings)

    @property
    def meaning(self) -> str | None:
        return self.readings[0].meaning if self.readings else None

    @property
    def term(self) -> Term | None:
        return self.readings[0].term if self.readings else None

    @property
    def confidence(self) -> float:
        return self.readings[0].confidence if self.readings else 0.0

    @property
    def derivation(self) -> Derivation | None:
        return self.readings[0].derivation if self.readings else None


def derivation_with_start(reading: Reading) -> Derivation:
    """The derivation with its start at the root, even if that changes nothing."""
    return reading._derivation.with_children(tuple([child.tidied() for child in reading._derivation.children]))
