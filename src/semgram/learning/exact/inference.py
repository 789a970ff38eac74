"""What pairs say about hypotheses: which of them derive a pair, and how they could be extended to."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import chain, count
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.categories import Category
from semgram.grammar.types import Typing
from semgram.grammar.unification import VARIABLE_MARK
from semgram.learning.exact.hypotheses import Hypothesis, Space, alternatives
from semgram.learning.exact.senses import Leaves, Pair, Sense, is_first_order, traces
from semgram.learning.exact.solving import Constraints, Question, Solver
from semgram.learning.exact.trees import Analyser
from semgram.terms import Kind, Term
from semgram.terms.matching import Matcher, unknown
from semgram.terms.parts import eta_short, symbols_in

_PAIRS_PER_EXCEPTION = 8


class Bounds(NamedTuple):
    """Which meanings a word may be given."""

    first_order: bool = False
    constant: bool = False  # only those that leave their traces in nearly every pair that has the word
    exclusive: bool = True  # none with a symbol that another word of the sentence plainly stands for
    is_light: bool = True  # none that takes a function of functions, unless the word is higher-order already


class Extension(NamedTuple):
    hypothesis: Hypothesis
    words: tuple[str, ...]  # that have a new sense
    revised: tuple[str, ...] = ()  # those of them that have lost an old one


class Inference:
    def __init__(self, space: Space, goal: Category, calculus: str, max_steps: int) -> None:
        self.space, self.goal, self.calculus = space, goal, calculus
        self.max_steps, self.steps = max_steps, 0  # for one attempt at one pair, and spent in all
        self._seen, self._traces = Counter[str](), defaultdict[str, Counter[Hashable]](Counter)  # by word
        self._commons: dict[str, set[Hashable]] = {}
        self._arities: dict[Term, set[int]] = defaultdict(set)
        self._serial = count()
        # Where the meanings have Montague's types, so must the entries.
        self._typing = Typing({})
        self._is_typed = all(self._typing.infer(*sense) for senses in space.senses.values() for sense in senses)

    def observe(self, pair: Pair) -> None:
        """Note what a pair tells about its words, even before it can be analysed."""
        found = traces(pair.term)
        self._is_typed = self._is_typed and self._typing.infer(self.goal, pair.term)
        for word in dict.fromkeys(pair.words):
            self._seen[word] += 1
            self._traces[word].update(found)
            self._commons.pop(word, None)
        for part in pair.term.subterms():
            for each in part.arguments:
                self._arities[each.head].add(len(each.arguments))
            if part.arguments:
                self._arities[part.head].add(len(part.arguments))

    def vagueness(self, word: str) -> int:
        return len(self._common(word))

    def _common(self, word: str) -> set[Hashable]:
        """What nearly all of the word's pairs have, so that one wrong pair does not spoil the search."""
        if word not in self._commons:
            least = self._seen[word] - self._seen[word] // _PAIRS_PER_EXCEPTION
            self._commons[word] = {trace for trace, seen in self._traces[word].items() if seen >= least}
        return self._commons[word]

    def readings(self, leaves: Leaves, meaning: Term | None = None, binds: bool = True) -> list[Term]:
        """The translations of a sentence whose words are all known; with `meaning`, only likely ones."""
        with suppress(LimitError), self._analyser(binds=binds) as analyser:
            return [tree.term for tree in analyser.trees(leaves, meaning)]
        return []

    def explains(self, hypothesis: Hypothesis, pair: Pair) -> bool:
        """Whether the hypothesis derives the pair, given the right answers to the choices that it leaves open."""
        decided = set(hypothesis.subjects())
        choices = [
            choice
            for choice in self.space.choices_about(pair.words)
            if all(decided.isdisjoint(each.subjects()) for each in choice)
        ]
        return any(
            pair.term in self.readings(self.space.lookup(pair.words, other | hypothesis), pair.term)
            for other in alternatives(choices)
        )

    def extensions(
        self, hypotheses: Sequence[Hypothesis], pair: Pair, options: Sequence[tuple[str, ...]], bounds: Bounds
    ) -> list[Extension]:
        """The simplest extensions of the hypotheses that derive the pair, with new senses for an option's words."""
        asked = [
            (each, Question(words, leaves))
            for each in hypotheses
            for leaves in [self.space.lookup(pair.words, each)]
            for words in options
        ]
        questions = dict.fromkeys(question for _, question in asked)
        answers = {
            question: [Hypothesis()]
            for question in questions
            if not question.learned and pair.term in self.readings(question.leaves, pair.term, binds=False)
        }
        if open_questions := [question for question in questions if question not in answers]:
            answers |= self._answers(open_questions, pair, bounds)
        return [
            Extension(self._extended(hypothesis, answer), question.learned)
            for hypothesis, question in asked
            for answer in answers.get(question, ())
        ]

    def _answers(self, questions: list[Question], pair: Pair, bounds: Bounds) -> dict[Question, list[Hypothesis]]:
        claims = [_claims(pair, question.leaves) for question in questions if bounds.exclusive]
        claimed = set.intersection(*claims) if claims else set()

        def alphabet(word: str) -> frozenset[Term]:
            symbols = symbols_in(pair.term).difference(symbol for other, symbol in claimed if other != word)
            return symbols.intersection(self._common(word)) if bounds.constant else symbols

        def admits(word: str, value: Term) -> bool:
            if bounds.constant and not traces(value) <= self._common(word):
                return False
            return (is_first_order(value) or not bounds.first_order) and _binds_what_it_quantifies(value)

        words = dict.fromkeys(chain(*(question.learned for question in questions)))
        fresh = {word: Sense(f"{VARIABLE_MARK}{next(self._serial):07}", unknown(word)) for word in words}
        alphabets = {word: alphabet(word) for word in words}
        constraints = Constraints(alphabets, admits, cache(self._is_well_typed), bounds.is_light)
        with self._analyser(passes_functions=not bounds.first_order) as analyser:
            return Solver(pair, fresh, analyser, constraints).answers(questions)

    def _is_well_typed(self, senses: tuple[Sense, ...]) -> bool:
        return not self._is_typed or self._typing.allows(senses)

    @contextmanager
    def _analyser(self, binds: bool = True, passes_functions: bool = True) -> Iterator[Analyser]:
        budget = Matcher(self.max_steps)
        try:
            yield Analyser(budget, self.goal, self.calculus, binds, passes_functions)
        finally:
            self.steps += self.max_steps - budget.steps

    def _extended(self, hypothesis: Hypothesis, answer: Hypothesis) -> Hypothesis:
        senses = {
            word: (*(hypothesis.senses.get(word) or self.space.senses.get(word, ())), self._as_written(new))
            for word, (new,) in answer.senses.items()
        }
        return hypothesis | replace(answer, senses=senses)

    def _as_written(self, sense: Sense) -> Sense:
        """`man` for `\\x.man(x)` if the pairs also use that function as an argument, as in `old(man, x)`."""
        short, arity = eta_short(sense.term), sum(part.kind is Kind.LAMBDA for part in sense.term.subterms())
        arities = self._arities.get(short, ())
        return sense._replace(term=short) if len(arities) > 1 and min(arities) < arity else sense


def _claims(pair: Pair, leaves: Leaves) -> set[tuple[str, Term]]:
    """The words with one first-order sense, and its symbols."""
    plain = [(word, senses[0]) for word, senses in zip(pair.words, leaves, strict=True) if len(senses) == 1]
    return {(word, symbol) for word, (_, term) in plain if is_first_order(term) for symbol in symbols_in(term)}


def _binds_what_it_quantifies(term: Term) -> bool:
    """False of `\\P.exists(P)`, which is only another way to write `\\P.exists x.P(x)`."""
    applications = [part for part in term.subterms() if part.arguments and part.head.kind is Kind.QUANTIFIER]
    return all(any(each.kind is Kind.LAMBDA for each in part.arguments) for part in applications)
