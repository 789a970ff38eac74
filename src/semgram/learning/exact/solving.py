"""Tellier's step: compare each tree's translation with the pair's meaning, and solve for the unknown words.

Matching has many higher-order solutions, most of them contrived and costly to list. So trees are tried in order of
their load, which is how much they pass to unknown words, and the search stops a little above the first that works.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.unification import resolve
from semgram.learning.exact.hypotheses import SLACK, Hypothesis
from semgram.learning.exact.senses import Leaves, Pair, Sense, applies_variables
from semgram.learning.exact.trees import Analyser, Tree
from semgram.terms import Kind, Term
from semgram.terms.matching import Matcher, Solution, is_unknown
from semgram.terms.parts import eta_short, symbols_in

MAX_TREE_STEPS = 30_000  # to match one tree
_HEAVY = 20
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

    def __init__(self, pair: Pair, fresh: Mapping[str, Sense], analyser: Analyser, constraints: Constraints) -> None:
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

    def _trees(self, question: Question) -> list[Tree]:
        offered = [
            (*senses, self.fresh[word]) if word in question.learned else senses
            for word, senses in zip(self.pair.words, question.leaves, strict=True)
        ]
        return self.analyser.trees(offered, self.pair.term)

    def _solutions(self, translation: Term) -> list[Solution]:
        if translation not in self._solved:
            matcher, found = Matcher(MAX_TREE_STEPS, self.analyser.passes_functions), list[Solution]()
            with suppress(LimitError, RecursionError):  # what was found by then still derives the pair
                found += matcher.solve(translation, self.pair.term, self._admits, self._alphabets)
            self._solved[translation] = found
            self.analyser.budget.spend(MAX_TREE_STEPS - matcher.steps)
        return self._solved[translation]

    def _admits(self, unknown: Term, value: Term) -> bool:
        return symbols_in(value) <= self._alphabets[unknown] and self.constraints.admits(self._words[unknown], value)

    def _answer(self, question: Question, tree: Tree, values: Solution) -> Hypothesis | None:
        senses = {
            word: (Sense(resolve(self.fresh[word].category, tree.bindings), values[self.fresh[word].term]),)
            for word in question.learned
        }
        if not all(self.analyser.is_canonical(sense.category) for (sense,) in senses.values()):
            return None
        if senses and not self.constraints.is_well_typed((*_resolved(question, tree), *chain(*senses.values()))):
            return None
        return Hypothesis(senses, {name: resolve(name, tree.bindings) for name in self._assumed(tree)})

    def _is_typable(self, question: Question, tree: Tree) -> bool:
        return not self._assumed(tree) or self.constraints.is_well_typed(_resolved(question, tree))

    def _assumed(self, tree: Tree) -> list[str]:
        """The variables of the known senses that the tree binds."""
        return [name for name in tree.bindings if not name.startswith(self._variables)]


def _resolved(question: Question, tree: Tree) -> tuple[Sense, ...]:
    return tuple([Sense(resolve(category, tree.bindings), term) for category, term in chain(*question.leaves)])


def _simplest(answers: list[Hypothesis]) -> list[Hypothesis]:
    limit = min(each.cost for each in answers) + SLACK * (len(answers[0].senses) > 1)
    return [each for each in answers if each.cost <= limit]


@lru_cache(maxsize=1 << 12)
def _load(translation: Term) -> int:
    """An argument of an unknown weighs 1, or 2 if it is a function, or more if it is a function of functions."""
    passed = [each for part in translation.subterms() if is_unknown(part.head) for each in part.arguments]
    return sum(1 if each.kind is not Kind.LAMBDA else _HEAVY if applies_variables(each) else 2 for each in passed)
