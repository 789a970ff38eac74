"""Tellier's step: compare each tree's translation with the pair's meaning, and solve for the unknown words.

`Inference` asks which hypotheses derive a pair and how they could be extended to; `Solver` finds the extensions.
Matching has many higher-order solutions, most of them contrived and costly to list. So trees are tried in order of
their load, which is how much they pass to unknown words, and the search stops a little above the first that works.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, count
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.types import Typing
from semgram.grammar.unification import VARIABLE_MARK, resolve
from semgram.learning.exact.hypotheses import SLACK, Hypothesis, HypothesisSpace, alternatives
from semgram.learning.exact.senses import ExactPair, Leaves, Sense, applies_variables, footprint, is_first_order
from semgram.learning.exact.trees import Analyser, Analysis
from semgram.limits import Budget
from semgram.terms import Kind, Term
from semgram.terms.matching import Matcher, Solution, is_unknown, unknown
from semgram.terms.parts import eta_short, symbols_in

_STEPS_PER_TREE = 30_000  # to match one tree
_HEAVY = 20  # the load of passing a function of functions
_OWN_SLACK, _SHARED_SLACK = 1, 3  # of load, above the lightest solution to one question, and to any


class Question(NamedTuple):
    """Which new senses of the words `learned` would derive the pair, if the words had these senses already?"""

    learned: tuple[str, ...]
    leaves: Leaves


class Constraints(NamedTuple):
    """What an answer must respect."""

    alphabets: Mapping[str, Set[Term]]  # the symbols that each word's meaning may hold
    admits: Callable[[str, Term], bool]  # a word's meaning
    is_well_typed: Callable[[tuple[Sense, ...]], bool]
    is_light: bool  # whether only words that are higher-order already may take functions of functions


class Solver:
    """Answers questions about one pair. `fresh` has a variable and an unknown for each word that may be learned."""

    def __init__(
        self, pair: ExactPair, fresh: Mapping[str, Sense], analyser: Analyser, constraints: Constraints
    ) -> None:
        self.pair, self.fresh, self.analyser, self.constraints = pair, fresh, analyser, constraints
        self._alphabets = {sense.term: constraints.alphabets[word] for word, sense in fresh.items()}
        self._words = {sense.term: word for word, sense in fresh.items()}
        self._variables = tuple(str(sense.category) for sense in fresh.values())
        self._solved: dict[Term, list[Solution]] = {}

    def answers(self, questions: Iterable[Question]) -> dict[Question, list[Hypothesis]]:
        """The simplest answers to each question, as far as the budget goes."""
        found = defaultdict[Question, dict[Hashable, Hypothesis]](dict)
        with suppress(LimitError):
            for question, answer in self._answers(questions):
                key = tuple((category, eta_short(term)) for ((category, term),) in answer.senses.values())
                rivals = found[question].get(key, answer), answer
                found[question][key] = min(rivals, key=lambda each: (len(each.bindings), each.cost))
        return {question: _simplest(list(answers.values())) for question, answers in found.items()}

    def _answers(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Hypothesis]]:
        trees = [(_load(tree.term), question, tree) for question in questions for tree in self._trees(question)]
        lightest: dict[Question, int] = {}
        for load, question, tree in sorted(trees, key=lambda each: each[0]):
            if load > next(iter(lightest.values()), load) + _SHARED_SLACK:
                return
            if load >= _HEAVY and self.constraints.is_light and not self._is_higher_order(question):
                continue
            if load > lightest.get(question, load) + _OWN_SLACK or not self._is_typable(question, tree):
                continue
            for values in self._solutions(tree.term):
                if len(values) == len(question.learned) and (answer := self._answer(question, tree, values)):
                    lightest.setdefault(question, load)
                    yield question, answer

    def _is_higher_order(self, question: Question) -> bool:
        senses = dict(zip(self.pair.words, question.leaves, strict=True))
        return all(any(applies_variables(sense.term) for sense in senses[word]) for word in question.learned)

    def _trees(self, question: Question) -> list[Analysis]:
        offered = [
            (*senses, self.fresh[word]) if word in question.learned else senses
            for word, senses in zip(self.pair.words, question.leaves, strict=True)
        ]
        return self.analyser.trees(offered, self.pair.term)

    def _solutions(self, translation: Term) -> list[Solution]:
        if translation not in self._solved:
            matcher, found = Matcher(_STEPS_PER_TREE, self.analyser.passes_functions), list[Solution]()
            with suppress(LimitError, RecursionError):  # what was found by then still derives the pair
                found += matcher.solve(translation, self.pair.term, self._admits, self._alphabets)
            self._solved[translation] = found
            self.analyser.budget.spend(matcher.budget.spent)
        return self._solved[translation]

    def _admits(self, unknown: Term, value: Term) -> bool:
        return symbols_in(value) <= self._alphabets[unknown] and self.constraints.admits(self._words[unknown], value)

    def _answer(self, question: Question, tree: Analysis, values: Solution) -> Hypothesis | None:
        senses = {
            word: (Sense(resolve(self.fresh[word].category, tree.bindings), values[self.fresh[word].term]),)
            for word in question.learned
        }
        if not all(self.analyser.is_canonical(sense.category) for (sense,) in senses.values()):
            return None
        if senses and not self.constraints.is_well_typed((*_resolved(question, tree), *chain(*senses.values()))):
            return None
        return Hypothesis(senses, {name: resolve(name, tree.bindings) for name in self._assumed(tree)})

    def _is_typable(self, question: Question, tree: Analysis) -> bool:
        return not self._assumed(tree) or self.constraints.is_well_typed(_resolved(question, tree))

    def _assumed(self, tree: Analysis) -> list[str]:
        """The variables of the known senses that the tree binds."""
        return [name for name in tree.bindings if not name.startswith(self._variables)]


def _resolved(question: Question, tree: Analysis) -> tuple[Sense, ...]:
    return tuple([Sense(resolve(category, tree.bindings), term) for category, term in chain(*question.leaves)])


def _simplest(answers: list[Hypothesis]) -> list[Hypothesis]:
    limit = min(each.cost for each in answers) + SLACK * (len(answers[0].senses) > 1)
    return [each for each in answers if each.cost <= limit]


@lru_cache(maxsize=1 << 12)
def _load(translation: Term) -> int:
    """An argument of an unknown weighs 1, or 2 if it is a function, or more if it is a function of functions."""
    passed = [each for part in translation.subterms() if is_unknown(part.head) for each in part.arguments]
    return sum(1 if each.kind is not Kind.LAMBDA else _HEAVY if applies_variables(each) else 2 for each in passed)


_PAIRS_PER_EXCEPTION = 8  # one in this many of a word's pairs may lack what the others have


class MeaningBounds(NamedTuple):
    """Which meanings a word may be given."""

    first_order: bool = False
    constant: bool = False  # only those that have their footprint in nearly every pair with the word
    exclusive: bool = True  # none with a symbol that another word of the sentence plainly stands for
    is_light: bool = True  # none that takes a function of functions, unless the word is higher-order already
    arguments: int = 3  # the most that a new sense takes from the sentence


class Extension(NamedTuple):
    hypothesis: Hypothesis
    words: tuple[str, ...]  # the words that have a new sense
    revised: tuple[str, ...] = ()  # those of them that have lost an old one


class Inference:
    """Tests and extends hypotheses, with what all the pairs so far show about each word and about types."""

    def __init__(self, space: HypothesisSpace, calculus: str, max_steps: int) -> None:
        self.space, self.calculus = space, calculus
        self.max_steps, self.steps = max_steps, 0  # for one attempt at one pair, and spent in all
        self.last_step = math.inf
        self._seen, self._footprints = Counter[str](), defaultdict[str, Counter[Hashable]](Counter)  # by word
        self._shared: dict[str, set[Hashable]] = {}
        self._arities: dict[Term, set[int]] = defaultdict(set)
        self._serial = count()
        # Where the meanings have Montague's types, so must the entries.
        self._typing = Typing({})
        self._is_typed = all(self._typing.infer(*sense) for senses in space.senses.values() for sense in senses)

    def observe(self, pair: ExactPair) -> None:
        """Note what a pair tells about its words, even before it can be analysed."""
        found = footprint(pair.term)
        self._is_typed = self._is_typed and self._typing.infer(pair.start.category, pair.term)
        for word in dict.fromkeys(pair.words):
            self._seen[word] += 1
            self._footprints[word].update(found)
            self._shared.pop(word, None)
        for part in pair.term.subterms():
            for each in part.arguments:
                self._arities[each.head].add(len(each.arguments))
            if part.arguments:
                self._arities[part.head].add(len(part.arguments))

    def vagueness(self, word: str) -> int:
        """How much the word's pairs have in common. The more that is, the less they tell which part is the word's."""
        return len(self._shared_footprint(word))

    def _shared_footprint(self, word: str) -> set[Hashable]:
        """What nearly all of the word's pairs have, so that one wrong pair does not spoil the search."""
        if word not in self._shared:
            least = self._seen[word] - self._seen[word] // _PAIRS_PER_EXCEPTION
            self._shared[word] = {mark for mark, seen in self._footprints[word].items() if seen >= least}
        return self._shared[word]

    def readings(self, leaves: Leaves, pair: ExactPair, binds: bool = True, is_guided: bool = True) -> list[Term]:
        """The translations of a sentence whose words are all known. If guided, only those like the pair's meaning."""
        with suppress(LimitError), self._analyser(pair, binds) as analyser:
            return [tree.term for tree in analyser.trees(leaves, pair.term if is_guided else None)]
        return []

    def explains(self, hypothesis: Hypothesis, pair: ExactPair) -> bool:
        """Whether the hypothesis derives the pair, with some alternative from each factor that it leaves open."""
        decided = set(hypothesis.subjects())
        factors = [
            factor
            for factor in self.space.factors_about(pair.words)
            if all(decided.isdisjoint(each.subjects()) for each in factor)
        ]
        return any(
            pair.term in self.readings(self.space.lookup(pair.words, other | hypothesis), pair)
            for other in alternatives(factors)
        )

    def extensions(
        self,
        hypotheses: Sequence[Hypothesis],
        pair: ExactPair,
        options: Sequence[tuple[str, ...]],
        bounds: MeaningBounds,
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
            if not question.learned and pair.term in self.readings(question.leaves, pair, binds=False)
        }
        if open_questions := [question for question in questions if question not in answers]:
            answers |= self._answers(open_questions, pair, bounds)
        return [
            Extension(self._extended(hypothesis, answer), question.learned)
            for hypothesis, question in asked
            for answer in answers.get(question, ())
        ]

    def _answers(
        self, questions: list[Question], pair: ExactPair, bounds: MeaningBounds
    ) -> dict[Question, list[Hypothesis]]:
        claims = [_claims(pair, question.leaves) for question in questions if bounds.exclusive]
        claimed = set.intersection(*claims) if claims else set()

        def alphabet(word: str) -> frozenset[Term]:
            symbols = symbols_in(pair.term).difference(symbol for other, symbol in claimed if other != word)
            return symbols.intersection(self._shared_footprint(word)) if bounds.constant else symbols

        def admits(word: str, value: Term) -> bool:
            if bounds.constant and not footprint(value) <= self._shared_footprint(word):
                return False
            return (is_first_order(value) or not bounds.first_order) and _binds_what_it_quantifies(value)

        words = dict.fromkeys(chain(*(question.learned for question in questions)))
        fresh = {word: Sense(f"{VARIABLE_MARK}{next(self._serial):07}", unknown(word)) for word in words}
        alphabets = {word: alphabet(word) for word in words}
        constraints = Constraints(alphabets, admits, cache(self._is_well_typed), bounds.is_light)
        with self._analyser(pair, bounds=bounds) as analyser:
            return Solver(pair, fresh, analyser, constraints).answers(questions)

    def _is_well_typed(self, senses: tuple[Sense, ...]) -> bool:
        return not self._is_typed or self._typing.allows(senses)

    @contextmanager
    def _analyser(self, pair: ExactPair, binds: bool = True, bounds: MeaningBounds | None = None) -> Iterator[Analyser]:
        budget = Budget(min(self.max_steps, self.last_step - self.steps), "analysing the pair takes too many steps")
        try:
            bounds = bounds or MeaningBounds()
            yield Analyser(budget, pair.start.category, self.calculus, binds, not bounds.first_order, bounds.arguments)
        finally:
            self.steps += budget.spent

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


def _claims(pair: ExactPair, leaves: Leaves) -> set[tuple[str, Term]]:
    """The words with one first-order sense, and its symbols."""
    plain = [(word, senses[0]) for word, senses in zip(pair.words, leaves, strict=True) if len(senses) == 1]
    return {(word, symbol) for word, (_, term) in plain if is_first_order(term) for symbol in symbols_in(term)}


def _binds_what_it_quantifies(term: Term) -> bool:
    """False of `\\P.exists(P)`, which is only another way to write `\\P.exists x.P(x)`."""
    applications = [part for part in term.subterms() if part.arguments and part.head.kind is Kind.QUANTIFIER]
    return all(any(each.kind is Kind.LAMBDA for each in part.arguments) for part in applications)
