"""The lexicon: all that a grammar knows. A derivation's score is the sum of the weights that it uses.

A hand-written lexicon needs only entries. A learned one also says how they generalise: a family is a set of frames,
entries with a gap for one symbol, and a word that has one of its symbol's frames as an entry has the others too.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from semgram.data.tokens import Tokeniser, words_of
from semgram.grammar.categories import Category
from semgram.grammar.evidence import Evidence
from semgram.grammar.shapes import Shapes
from semgram.notations import LOGIC, Notation
from semgram.terms import Term, hole, lambda_, variable

IDENTITY = lambda_(variable(0))
FILLER = hole()

# What an open family accepts: an unknown word as a constant, any span as a string, or a number.
WORD, TEXT, NUMBER = OPENINGS = ("word", "text", "number")
CASES = ("", "lower", "upper", "title")
MAX_FRAMES = 63  # in a family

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


class Opening(NamedTuple):
    """A family that takes its fillers from the sentence."""

    family: str
    accepts: str
    weight: float = 0.0
    style: Style = Style()


@dataclass
class Lexicon:
    entries: list[Entry] = field(default_factory=list)
    starts: list[Start] = field(default_factory=lambda: [Start("S")])
    rules: list[Rule] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    families: dict[Term, str] = field(default_factory=dict)  # of symbols
    names: list[Name] = field(default_factory=list)
    openings: list[Opening] = field(default_factory=list)
    skips: dict[str, float] = field(default_factory=dict)  # the words that a parse may pass over
    features: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict)  # see parsing/features.py
    settings: dict[str, float] = field(default_factory=dict)  # see docs/grammar-files.md
    usage: dict[tuple[str, ...], int] = field(default_factory=dict)  # see generation/usage.py
    meanings: list[Term] = field(default_factory=list)  # examples of all that exports must accept
    notation: Notation = LOGIC
    tokenisation: str = "words"
    calculus: str = APPLICATION
    shapes: Shapes = field(default_factory=Shapes)
    refusals: list[str] = field(default_factory=list)  # sentences that get no answer
    evidence: Evidence | None = None  # only a lexicon that was learned statistically has it

    def tokeniser(self) -> Tokeniser:
        """A mark is a word if it has an entry or a `skip` line."""
        phrases = dict.fromkeys(entry.phrase for entry in self.entries)
        alone = [words[0] for phrase in phrases if len(words := words_of(phrase)) == 1]
        return Tokeniser(self.tokenisation, [*alone, *self.skips])
