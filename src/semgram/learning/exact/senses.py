"""What the learner works with: pairs as words, and senses, each of which is a category and a meaning for a word."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from semgram.data.corpus import Example
from semgram.errors import LearningError
from semgram.grammar.categories import Category
from semgram.grammar.expansion import expanded
from semgram.grammar.families import implied_entries
from semgram.grammar.lexicon import IDENTITY, Lexicon, Start
from semgram.grammar.unification import VARIABLE_MARK
from semgram.limits import MAX_SENTENCE_WORDS
from semgram.notations import LOGIC
from semgram.terms import Kind, Term, apply, hole, lambda_, quantifier, variable
from semgram.terms.encodings import composed
from semgram.terms.parts import eta_short, symbols_in

QUESTION, EVENT = "Q", "E"  # categories of sentences besides S
_EXISTS = quantifier("exists")
_HIGHER_ORDER_COST, _EMPTY_COST = 3, 4


class Sense(NamedTuple):
    category: Category
    term: Term


Leaves = tuple[tuple[Sense, ...], ...]  # of each word of a sentence


class ExactPair(NamedTuple):
    words: tuple[str, ...]
    term: Term  # without what its start adds
    start: Start = Start("S")

    @property
    def meaning(self) -> Term:
        return apply(self.start.term, self.term)


def simplest_first(pair: ExactPair) -> tuple[int, tuple[str, ...], int]:
    return len(pair.words), pair.words, pair.term.digest


@lru_cache(maxsize=1 << 15)
def footprint(term: Term) -> frozenset[Hashable]:
    """What a term leaves in any meaning built from it: its symbols and operators, and which stands under which."""
    if not term.children:
        return frozenset() if term.kind in (Kind.HOLE, Kind.VARIABLE) else frozenset([term])
    found: set[Hashable] = set().union(*map(footprint, term.children))
    if term.kind in (Kind.BAG, Kind.SEQUENCE):
        found.add(term.label)
        found.update((term.label, child.head) for child in term.children if _is_fixed(child.head))
    elif _is_fixed(term.head):
        for position, child in enumerate(term.arguments):
            found.add((term.head, position))
            if _is_fixed(child.head):
                found.add((term.head, position, child.head))
    return frozenset(found)


def _is_fixed(term: Term) -> bool:
    return term.is_symbol and term.kind is not Kind.HOLE


@lru_cache(maxsize=1 << 14)
def is_first_order(term: Term) -> bool:
    """Whether a meaning says something of its own, and applies none of its variables."""
    return bool(footprint(term)) and not applies_variables(term)


def applies_variables(term: Term) -> bool:
    return any(part.arguments and part.head.kind is Kind.VARIABLE for part in term.subterms())


@lru_cache(maxsize=1 << 14)
def cost(term: Term) -> int:
    """The measure by which the learner prefers the simplest meanings."""
    # A word with no symbols should pass its argument on, and leave the arranging to the words that have some.
    emptiness = 0 if footprint(term) else 1 if eta_short(term) is IDENTITY else 3
    return term.size + _HIGHER_ORDER_COST * (not is_first_order(term)) + _EMPTY_COST * emptiness


def spells(word: str, term: Term) -> bool:
    """Whether the word starts like one of the term's symbols."""
    return any(composed(symbol.label)[:3].casefold() == word[:3] for symbol in symbols_in(term))


class Closure(NamedTuple):
    """A head that no word expresses, and that a start therefore adds: a wrapper, or the quantifier of an event.

    An adverb can modify an event only while its variable is still open, so the verb must not quantify it.
    """

    head: Term
    slots: frozenset[tuple[Term, int]] = frozenset()  # that the variable of an event fills

    @classmethod
    def of(cls, meanings: Collection[Term]) -> "Closure | None":
        head = next(iter(meanings)).head
        if head.kind is Kind.CONSTANT and all(each.head is head and len(each.arguments) == 1 for each in meanings):
            return cls(head) if len(set(meanings)) > 2 else None
        if not all(_EXISTS in symbols_in(each) for each in meanings):
            return None
        # The plainest sentences show the event: it is all that they quantify, and it is related to a name.
        plain = [each for each in meanings if sum(part.kind is Kind.LAMBDA for part in each.subterms()) == 1]
        if not plain or not all(any(len(part.arguments) > 1 for part in each.subterms()) for each in plain):
            return None
        return cls(_EXISTS, frozenset(slot for each in plain for slot in _slots_of_variable(each)))

    @property
    def start(self) -> Start:
        if self.head is _EXISTS:
            return Start(EVENT, LOGIC.read(r"\P.exists e.P(e)"))
        return Start("S", lambda_(apply(self.head, variable(0))))

    def opened(self, meaning: Term) -> Term | None:
        is_closed = meaning.head is self.head and (
            not self.slots or not self.slots.isdisjoint(_slots_of_variable(meaning))
        )
        return meaning.arguments[0] if is_closed else None


def _slots_of_variable(quantified: Term) -> set[tuple[Term, int]]:
    """The argument places that the variable of a term's outermost quantifier fills."""
    body = apply(quantified.arguments[0], mark := hole("variable")) if quantified.head is _EXISTS else quantified
    return {(part.head, at) for part in body.subterms() for at, each in enumerate(part.arguments) if each is mark}


class Background:
    """What the learner is given before the first pair: rules, names and the entries of a lexicon to start from."""

    def __init__(self, lexicon: Lexicon, closure: Closure | None = None) -> None:
        self.lexicon, self._closure = lexicon, closure
        # A mark that has only a `skip` line is dropped, or else the learner would look for an entry for it.
        self._tokeniser = replace(lexicon, skips={}).tokeniser()
        # The names of a family without frames have a meaning, and share a category that is still to be learned.
        framed = {frame.family for frame in lexicon.frames}
        unframed = [name for name in lexicon.names if name.family not in framed]
        families = sorted({name.family for name in unframed})
        self.families = {family: f"{VARIABLE_MARK}-{number:07}" for number, family in enumerate(families)}
        senses = defaultdict[str, dict[Sense, None]](dict)
        for entry in (*expanded(lexicon).entries, *implied_entries(lexicon)):
            senses[" ".join(self._tokeniser.words(entry.phrase))][Sense(entry.category, entry.term)] = None
        for name in unframed:
            senses[" ".join(self._tokeniser.words(name.phrase))][Sense(self.families[name.family], name.filler)] = None
        self.senses = {phrase: tuple(each) for phrase, each in senses.items()}
        self._longest = max((phrase.count(" ") + 1 for phrase in senses), default=1)
        self._spellings: dict[str, str] = {}

    def pair(self, example: Example) -> ExactPair:
        """The example, with each given phrase as one word."""
        tokens, words = self._tokeniser.tokens(example.sentence), []
        if not 0 < len(tokens) <= MAX_SENTENCE_WORDS:
            raise LearningError(f"the exact learner takes sentences of 1 to {MAX_SENTENCE_WORDS} words", example.place)
        while tokens:
            phrases = [" ".join([token.word for token in tokens[:end]]) for end in range(self._longest, 1, -1)]
            word = next(filter(self.senses.__contains__, phrases), tokens[0].word)
            taken, tokens = tokens[: word.count(" ") + 1], tokens[word.count(" ") + 1 :]
            # Small letters sort last, so a word keeps its capital only if it always has one.
            typed = example.sentence[taken[0].start : taken[-1].end]
            self._spellings[word] = max(self._spellings.get(word, ""), typed)
            words.append(word)
        return ExactPair(tuple(words), *self._goal(example.term))

    def _goal(self, meaning: Term) -> tuple[Term, Start]:
        """What the words must make, and the start that makes the meaning of that.

        A meaning that is a function, as a question's is, has another type than a statement's, and so another category.
        A given lexicon keeps to its own starts.
        """
        starts, lambdas, body = self.lexicon.starts, 0, meaning
        while body.kind is Kind.LAMBDA:
            lambdas, body = lambdas + 1, body.body
        question = Start(f"{QUESTION}{lambdas if lambdas > 1 else ''}")
        closure, is_given = self._closure, bool(self.lexicon.entries)
        if closure and (closure.start in starts or not is_given) and (inner := closure.opened(meaning)):
            return inner, closure.start
        if is_given:
            known = {start.category: start._replace(weight=0.0) for start in starts if start.term is IDENTITY}
            return meaning, known.get(question.category if lambdas else "", starts[0]._replace(weight=0.0))
        return meaning, question if lambdas else starts[0]

    def spelling(self, word: str) -> str:
        """The word as the pairs write it."""
        return self._spellings.get(word, word)
