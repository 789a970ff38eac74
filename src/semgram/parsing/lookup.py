"""Lexical lookup: what could stand on each span of a sentence. Both charts start from this.

The lexicon is factored, as in Kwiatkowski et al. (2011). A lexeme pairs some words with a constant, such as `see`, and
takes its categories and terms from templates, such as `(S\\NP)/NP {\\y x.@(x,y)}`. The templates are numbered rows, so
a lexeme is a constant and a range of rows: its own entries, or the frames of its family.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from semgram.data.tokens import Token, Words
from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.grammar.expansion import variants
from semgram.grammar.families import factored_entries, frames_by_family
from semgram.grammar.fitted import Ranker
from semgram.grammar.lexicon import FILLER, MAX_FRAMES, NUMBER, TEXT, WORD, Entry, Lexicon, Name, OpenClass, Statement
from semgram.grammar.open_classes import filler_of, fits_pattern, has_pattern, with_marks
from semgram.parsing.derivation import LEAF, Derivation, Instance
from semgram.parsing.result import Span
from semgram.parsing.vocabulary import UNKNOWN, Vocabulary
from semgram.terms import Term, fill

Mention = tuple[int, int, str]  # a span and its family

GOAL_CATEGORY = ""  # what starts give

# Where a lexeme comes from, if not from an open class. An inferred one has frames that its word was never seen in.
START, RULE, ENTRY, INFERRED, NAME = "start", "rule", "entry", "inferred", "name"
SPELLING, INFLECTION, VAGUE = "spelling", "inflection", "vague"
GUESSES = (SPELLING, INFLECTION, VAGUE, WORD)
_GUESS = 0.4 * math.log(0.5)


class TemplateRow(NamedTuple):
    """A statement as a template. A rule or a start is a function of the phrase that it applies to."""

    statement: Statement
    category: Category
    template: Term


class Lexeme(NamedTuple):
    source: str
    rows: range
    filler: Term | OpenClass | None = None  # of the templates' gap
    family: str = ""  # of a name or an open class
    score: float = 0.0
    hidden: int = 0  # a bit for each row that is left out, because the word has it as an entry


@dataclass(eq=False)
class Group:
    """The lexemes of one phrase. Lookup gives the same object each time, so that a chart can remember its form."""

    lexemes: Sequence[Lexeme]
    word: str = ""  # the phrase as features know it
    spelling: str = ""
    is_anywhere: bool = False  # its lexemes are open text that may stand on any span


@dataclass(frozen=True)
class Sentence:
    """A sentence as the charts take it. Rules, starts and open text stand on the empty span."""

    text: str
    tokens: Sequence[Token]
    groups: list[tuple[int, int, Group]]
    forgotten: Collection[str] = ()  # known words that are treated as unknown, for learning how guesses fare
    banned: Collection[str] = ()  # the sources of lexemes that are left out
    skip_weights: Mapping[int, float] = field(default_factory=dict)  # by position, beyond the word's own

    def span(self, first: int, end: int, filler: object = None) -> Span:
        """The text of some tokens; as the value of an open class, with the marks that belong to it."""
        left, right = self.tokens[first].start, self.tokens[end - 1].end
        if isinstance(filler, OpenClass) and filler.accepts == TEXT:
            left, right = with_marks(filler.style, self.text, left, right)
        return Span(self.text[left:right], left, right)

    def leaf(self, row: TemplateRow, lexeme: Lexeme, first: int, end: int, score: float = 0.0) -> Derivation:
        filler = lexeme.filler
        if isinstance(filler, OpenClass):
            filler = filler_of(filler, self.span(first, end, filler).text)
        term = _filled(row.template, filler) if filler else row.template
        entry = Instance(row.statement, row.template, filler, lexeme.source, lexeme.family, first, end)
        left, right = (self.tokens[first].start, self.tokens[end - 1].end) if first < end else (0, 0)
        return Derivation(row.category, left, right, LEAF, (), term, entry, score, term)


class Lookup:
    """Its rows are the starts, then the rules, the frames of each family, and the entries of each lexeme."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.variants = lexicon, variants(lexicon)
        self.rows = [
            TemplateRow(start, Slash(GOAL_CATEGORY, RIGHT, start.category), start.term) for start in lexicon.starts
        ]
        starts = _lexemes(START, range(len(self.rows)))
        rules = self._add(
            [TemplateRow(rule, Slash(rule.result, RIGHT, rule.source), rule.term) for rule in lexicon.rules]
        )
        self._frames = {
            family: self._add([TemplateRow(frame, frame.category, frame.term) for frame in frames])
            for family, frames in frames_by_family(lexicon).items()
        }
        self._entries = self._add_entries()
        constants = {phrase: [each.filler for each in own] for phrase, own in self._entries.items()}
        self.vocabulary = Vocabulary(lexicon, constants)

        texts = self.vocabulary.open_classes[TEXT].values()
        self.numbers = Group(list(map(self._open, self.vocabulary.open_classes[NUMBER].values())))
        self.any_text = Group([self._open(each) for each in texts if not has_pattern(each.style)], is_anywhere=True)
        self.rules = Group([*starts, *_lexemes(RULE, rules)])
        self._copies = {each.family: Group([self._open(each)]) for each in texts}
        self._patterned = [each for each in texts if has_pattern(each.style)]
        self._ranker = lexicon.fitted.ranker or Ranker()
        self._vague = {
            key: (VAGUE, self._ranker.vague[key.label]) for key in lexicon.families if key.label in self._ranker.vague
        }
        self._known = lru_cache(maxsize=1 << 14)(self._look_up)
        self._guessed = lru_cache(maxsize=1 << 12)(self._guess)

    def sentence(
        self, text: str, tokens: Sequence[Token], forgotten: Collection[str] = (), given: Iterable[Mention] = ()
    ) -> Sentence:
        """Learning has some words `forgotten`, and the spans that the meaning copies `given`."""
        words, vocabulary = tuple([token.word for token in tokens]), self.vocabulary
        groups = [(0, 0, self.any_text), (0, 0, self.rules), *self._phrases(words, forgotten)]
        groups += [(start, end, self.numbers) for start, end, _ in vocabulary.numbers(words)]
        for start, end, family in dict.fromkeys([*given, *self._matches(text, tokens)]):
            is_listed = any(name.family == family for name in vocabulary.listed(words[start:end], forgotten))
            if family in self._copies and not is_listed:
                groups.append((start, end, self._copies[family]))
        return Sentence(text, tokens, groups, forgotten)

    def origin(self, statement: Statement) -> Statement:
        """The lexicon's own statement that this one is, or was made from."""
        while isinstance(statement, Entry) and statement in self.variants:
            statement = self.variants[statement].entry
        return statement

    def _add(self, rows: list[TemplateRow]) -> range:
        self.rows += rows
        return range(len(self.rows) - len(rows), len(self.rows))

    def _add_entries(self) -> dict[str, list[Lexeme]]:
        """Each phrase's lexemes: its entries for each constant, and the other frames of that constant's family."""
        grouped, lexemes = (
            defaultdict[tuple[str, Term | None], list[TemplateRow]](list),
            defaultdict[str, list[Lexeme]](list),
        )
        entries = [*self.lexicon.entries, *self.variants]
        for entry, constant, template in factored_entries(replace(self.lexicon, entries=entries)):
            grouped[entry.phrase, constant].append(TemplateRow(entry, entry.category, template))
        bits = {
            (family, *self.rows[row][1:]): 1 << at for family, own in self._frames.items() for at, row in enumerate(own)
        }
        for (phrase, constant), rows in grouped.items():
            lexemes[phrase] += _lexemes(ENTRY, self._add(rows), constant)
            if constant:
                family = self.lexicon.families[constant]
                hidden = sum({bits[family, row.category, row.template] for row in rows})
                lexemes[phrase].append(Lexeme(INFERRED, self._frames[family], constant, hidden=hidden))
        return lexemes

    def _matches(self, text: str, tokens: Sequence[Token]) -> Iterator[Mention]:
        """The spans that fit the patterns of the open families that have one."""
        for open_class in self._patterned:
            for first, token in enumerate(tokens):
                for last in range(first, min(first + open_class.style.longest, len(tokens))):
                    start, end = with_marks(open_class.style, text, token.start, tokens[last].end)
                    if fits_pattern(open_class.style, text[start:end]):
                        yield first, last + 1, open_class.family

    def _phrases(self, words: Words, forgotten: Collection[str]) -> Iterator[tuple[int, int, Group]]:
        vocabulary = self.vocabulary
        for start, word in enumerate(words):
            is_new = word in forgotten or not vocabulary.knows(word)
            if is_new or word in self._ranker.rare:
                yield start, start + 1, self._guessed(word, is_new)
            for end in range(start + 1 + is_new, min(start + vocabulary.longest.get(word, 0), len(words)) + 1):
                phrase = words[start:end]
                if phrase in vocabulary.phrases or (
                    phrase in vocabulary.names and vocabulary.listed(phrase, forgotten)
                ):
                    yield start, end, self._known(phrase)

    def _look_up(self, words: Words) -> Group:
        entries = [lexeme for phrase in self.vocabulary.phrases.get(words, ()) for lexeme in self._entries[phrase]]
        return Group([*entries, *map(self._named, self.vocabulary.names.get(words, ()))], " ".join(words))

    def _guess(self, word: str, is_new: bool) -> Group:
        """A rare or new word may spell a symbol, be a form of a known word, or mean what rare words often do.

        A new word may also be a new constant.
        """
        vocabulary, guesses = self.vocabulary, dict(self._vague)
        for other in vocabulary.word_index.inflections(word) if self.lexicon.families else ():
            guesses |= dict.fromkeys(vocabulary.constants(other), (INFLECTION, _GUESS))
        guesses |= dict.fromkeys(vocabulary.symbol_index.spelled_by(word), (SPELLING, _GUESS))
        doubt, own = (
            (0.0, {}) if is_new else (self._ranker.rare[word], self._ranker.weights.get(("inferred", word), {}))
        )
        lexemes = [
            Lexeme(source, self._frames_of(self.lexicon.families[constant]), constant, score=score + doubt)
            for constant, (source, score) in guesses.items()
            if constant.label not in own  # these it has as entries, unless the user has deleted them
        ]
        if is_new:
            open_classes = vocabulary.open_classes[WORD].values()
            lexemes += [self._open(each) for each in open_classes if word[1:].endswith(each.style.ending)]
            lexemes += map(self._named, vocabulary.listed((word,), [word]))
        return Group(lexemes, UNKNOWN if is_new else word, word)

    def _open(self, open_class: OpenClass) -> Lexeme:
        family = open_class.family
        return Lexeme(open_class.accepts, self._frames_of(family), open_class, family, open_class.weight)

    def _named(self, name: Name) -> Lexeme:
        return Lexeme(NAME, self._frames_of(name.family), name.filler, name.family, name.weight)

    def _frames_of(self, family: str) -> range:
        return self._frames.get(family, range(0))


def _lexemes(source: str, rows: range, filler: Term | None = None) -> list[Lexeme]:
    """A lexeme has no more rows than it has bits to hide them with."""
    return [Lexeme(source, rows[at : at + MAX_FRAMES], filler) for at in range(0, len(rows), MAX_FRAMES)]


@lru_cache(maxsize=1 << 14)
def _filled(template: Term, filler: Term) -> Term:
    return fill(template, {FILLER: filler})
