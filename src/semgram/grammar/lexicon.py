"""The lexicon: all that a grammar knows. A derivation's score is the sum of the weights that it uses.

A hand-written lexicon needs only entries. A learned one also says how they generalise: a family is a set of frames,
entries with a gap for one symbol, and a word that has one of its symbol's frames as an entry has the others too.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from semgram.data.tokens import Tokeniser, words_of
from semgram.errors import SemgramError
from semgram.grammar.categories import Category
from semgram.grammar.fitted import Fitted
from semgram.grammar.shapes import Shapes
from semgram.notations import LOGIC, Notation
from semgram.terms import Term, hole, lambda_, variable

IDENTITY = lambda_(variable(0))
FILLER = hole()

# What an open family accepts: an unknown word as a constant, any span as a string, or a number.
WORD, TEXT, NUMBER = OPEN_KINDS = ("word", "text", "number")
CASES = ("", "lower", "upper", "title")
MAX_FRAMES = 63  # in a family

# The weights of passing over a word that has no skip of its own.
SKIP_KNOWN, SKIP_UNKNOWN = "skip-known", "skip-unknown"

# The sets of rules by which phrases combine.
APPLICATION, COMPOSITION, LAMBEK = CALCULI = ("application", "composition", "lambek")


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


Statement = Entry | Frame | Rule | Start  # what a step of a derivation may use


class Name(NamedTuple):
    """A word or phrase that has all the frames of a family."""

    phrase: str
    family: str
    filler: Term
    weight: float = 0.0


class Style(NamedTuple):
    """How words of the sentence become a filler. With `prefix` "part|", `ending` "ing" and `suffix` "-PROG", the word
    `going` is the constant `part|go-PROG`."""

    constant: bool = False  # of text; it is a string otherwise
    prefix: str = ""
    suffix: str = ""
    ending: str = ""
    case: str = ""  # one of `CASES`; the first leaves the words as they were typed
    space: str = " "
    longest: int = 30  # in words
    language: str = ""  # of number words
    floats: bool = False  # a whole number is written with a decimal point too
    holds: str = ""  # characters that all the text has; 0 stands for any digit
    letters: bool = True  # the text may have letters
    leading: str = ""  # marks that belong to the text when they touch its start
    trailing: str = ""  # or its end


class OpenClass(NamedTuple):
    """A family that takes its fillers from the sentence."""

    family: str
    accepts: str
    weight: float = 0.0
    style: Style = Style()


class Idleness(NamedTuple):
    """Where a word may be passed over. With no field set, it may be nowhere."""

    functions: tuple[str, ...] = ()  # it was idle in clauses with these, so it may be again, beside a token that it was
    decisive: bool = False  # elsewhere it changes the meaning, so it needs both of its neighbours
    free: bool = False  # it goes with many functions, so it needs neither a function nor a neighbour
    opens: bool = False  # it starts sentences of many functions too
    shared: bool = False  # it goes with a few, so it may with another, beside a token that it was beside in any
    barred: tuple[str, ...] = ()  # the functions that lack it although they have pairs enough to show it


@dataclass(frozen=True)
class Checks:
    """Which readings may be given as answers."""

    idle: dict[str, Idleness] = field(default_factory=dict)  # a skip of any other word is the user's, and always holds
    shapes: Shapes = field(default_factory=Shapes)
    pairs: dict[str, Term] = field(default_factory=dict)  # answered, although the parser would otherwise doubt them
    refusals: list[str] = field(default_factory=list)  # sentences that get no answer


@dataclass
class Lexicon:
    entries: list[Entry] = field(default_factory=list)
    starts: list[Start] = field(default_factory=lambda: [Start("S")])
    rules: list[Rule] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    families: dict[Term, str] = field(default_factory=dict)  # of symbols
    names: list[Name] = field(default_factory=list)
    open_classes: list[OpenClass] = field(default_factory=list)
    skips: dict[str, float] = field(default_factory=dict)  # the words that a parse may pass over, with their weights
    settings: dict[str, float] = field(default_factory=dict)  # SKIP_KNOWN and SKIP_UNKNOWN
    checks: Checks = field(default_factory=Checks)
    notation: Notation = LOGIC
    tokenisation: str = "words"
    calculus: str = APPLICATION
    fitted: Fitted = field(default_factory=Fitted)  # all the other fields are for people to read and edit

    def with_checks(self, **changes: Any) -> Self:
        return replace(self, checks=replace(self.checks, **changes))

    def with_fitted(self, **changes: Any) -> Self:
        return replace(self, fitted=replace(self.fitted, **changes))

    def with_calculus(self, calculus: str) -> Self:
        if calculus not in CALCULI:
            raise SemgramError(f"there are no rules called {calculus!r}; choose from {', '.join(CALCULI)}")
        if self.fitted.ranker and calculus != APPLICATION:
            raise SemgramError(
                f"the weights of a statistically learned grammar hold for application, not for {calculus}"
            )
        return replace(self, calculus=calculus)

    def tokeniser(self) -> Tokeniser:
        """A mark is a word if it has an entry or a `skip` line."""
        phrases = dict.fromkeys(entry.phrase for entry in self.entries)
        alone = [words[0] for phrase in phrases if len(words := words_of(phrase)) == 1]
        return Tokeniser(self.tokenisation, [*alone, *self.skips])
