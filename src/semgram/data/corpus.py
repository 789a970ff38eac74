"""What every learner takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from semgram.errors import NOWHERE, Place
from semgram.notations import LOGIC, Notation
from semgram.terms import Term

# Called with the name of a stage and the share of all the work that is done.
Progress = Callable[[str, float], None]


class Example(NamedTuple):
    """A sentence and its meaning; or a name, its meaning and, as the label, its class."""

    sentence: str
    term: Term
    label: str = ""
    place: Place = NOWHERE
    text: str = ""  # the meaning as written, if the notation writes word positions, which the term lacks


@dataclass(frozen=True)
class Corpus:
    examples: list[Example]
    names: list[Example] = field(default_factory=list)
    notation: Notation = LOGIC
    set_aside: list[Example] = field(default_factory=list)  # too large; if the meaning is, its term is a hole
    refusals: list[Example] = field(default_factory=list)  # sentences that must get no answer; their terms are holes


@dataclass(frozen=True)
class Report:
    """How learning went."""

    pairs: int = 0
    unexplained: list[Example] = field(default_factory=list)  # the grammar gives these another meaning, or none
    set_aside: list[Example] = field(default_factory=list)  # too long to learn from
    notes: list[str] = field(default_factory=list)

    def of_only(self, examples: list[Example]) -> "Report":
        """The report about these examples alone, without the pairs that learning made up."""
        unexplained, set_aside = (
            list(filter(set(examples).__contains__, some)) for some in (self.unexplained, self.set_aside)
        )
        return replace(self, pairs=len(examples), unexplained=unexplained, set_aside=set_aside)

    def including(self, set_aside: list[Example]) -> "Report":
        """The report with pairs that never reached the learner."""
        return replace(self, pairs=self.pairs + len(set_aside), set_aside=[*set_aside, *self.set_aside])
