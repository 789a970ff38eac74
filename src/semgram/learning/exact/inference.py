"""Tellier's step: compare each tree's translation with the pair's meaning, and solve for the unknown words."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, slashes
from semgram.grammar.lexicon import APPLICATION
from semgram.grammar.unification import VARIABLE_MARK, resolve
from semgram.learning.exact.hypotheses import SLACK, Hypothesis, Space, alternatives
from semgram.learning.exact.senses import Pair, Sense, applies_variables, is_first_order, traces
from semgram.learning.exact.trees import Analyser
from semgram.terms import Kind, Term
from semgram.terms.matching import Matcher, Solution, is_unknown, unknown
from semgram.terms.parts import eta_short

MAX_STEPS = 300_000  # for one analysis of one pair
LOAD_SLACK = 1

_Leaves = tuple[tuple[Sense, ...], ...]


class Bounds(NamedTuple):
    """Which meanings a word may be given."""

    first_order: bool
    constant: bool  # only those that leave their traces in every pair that has the word


class Inference:
    def __init__(self, space: Space, goal: Category, calculus: str) -> None:
        self.space, self.goal, self.composes = space, goal, calculus != APPLICATION
        self.steps = 0
        self._common: dict[str, frozenset[Hashable]] = {}
        self._arities: dict[Term, set[int]] = defaultdict(set)
        self._serial = count()
        self._solved: dict[Term, list[Solution]] = {}  # the translations of the current pair

    def observe(self, pair: Pair) -> None:
        """Note what a pair tells about its words, even before it can be analysed."""
        found = traces(pair.term)
        for word in pair.words:
            self._common[word] = self._common.get(word, found) & found
        for part in pair.term.subterms():
            for each in part.arguments:
                self._arities[each.head].add(len(each.arguments))
            if part.arguments:
                self._arities[part.head].add(len(part.arguments))

    def vagueness(self, word: str) -> int:
        return len(self._common[word])

    def readings(self, leaves: _Leaves, meaning: Term | None = None, binds: bool = True) -> list[Term]:
        """The translations of a sentence whose words are all known; with `meaning`, only likely ones."""
        budget = Matcher(MAX_STEPS)
        try:
            return [tree.term for tree in Analyser(budget, self.goal, self.composes, binds).trees(leaves, meaning)]
        except LimitError:
            return []
        finally:
            self.steps += MAX_STEPS - budget.steps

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
        self, hypotheses: Sequence[Hypothesis], pair: Pair, learned: Sequence[str], bounds: Bounds
    ) -> list[list[Hypothesis]]:
        """For each hypothesis, its simplest extensions that derive the pair, with one new sense for each `learned`."""
        fresh = {word: Sense(f"{VARIABLE_MARK}{next(self._serial):07}", unknown(word)) for word in learned}
        solved: dict[_Leaves, list[Hypothesis]] = {}
        found, self._solved = [], {}
        for hypothesis in hypotheses:
            leaves = self.space.lookup(pair.words, hypothesis)
            if leaves not in solved:
                solved[leaves] = self._additions(leaves, pair, fresh, bounds)
            old = {word: hypothesis.senses.get(word) or self.space.senses.get(word, ()) for word in learned}
            found.append([
                hypothesis | replace(new, senses={word: old[word] + new.senses[word] for word in learned})
                for new in solved[leaves]
            ])  # fmt: skip
        return found

    def _additions(self, leaves: _Leaves, pair: Pair, fresh: dict[str, Sense], bounds: Bounds) -> list[Hypothesis]:
        if not fresh and pair.term in self.readings(leaves, pair.term, binds=False):
            return [Hypothesis()]
        matcher = Matcher(MAX_STEPS, guesses_functions=not bounds.first_order)
        distinct: dict[Hashable, Hypothesis] = {}
        try:
            for found in self._solutions(leaves, pair, fresh, bounds, matcher):
                key = tuple((category, eta_short(term)) for ((category, term),) in found.senses.values())
                rival = distinct.get(key, found)
                distinct[key] = min(rival, found, key=lambda each: (len(each.bindings), each.cost))
        except LimitError:
            pass  # what was found within the budget still derives the pair
        self.steps += MAX_STEPS - matcher.steps
        limit = min((each.cost for each in distinct.values()), default=0) + SLACK * (len(fresh) > 1)
        return [each for each in distinct.values() if each.cost <= limit]

    def _solutions(
        self, leaves: _Leaves, pair: Pair, fresh: dict[str, Sense], bounds: Bounds, matcher: Matcher
    ) -> Iterator[Hypothesis]:
        words = {sense.term: word for word, sense in fresh.items()}

        def admits(meaning: Term, value: Term) -> bool:
            if bounds.constant and not traces(value) <= self._common[words[meaning]]:
                return False
            return (is_first_order(value) or not bounds.first_order) and _binds_what_it_quantifies(value)

        analyser = Analyser(matcher, self.goal, self.composes, passes_functions=not bounds.first_order)
        offered = [
            (*senses, fresh[word]) if word in fresh else senses for word, senses in zip(pair.words, leaves, strict=True)
        ]
        newest = tuple(str(sense.category) for sense in fresh.values())
        lightest = None
        for tree in sorted(analyser.trees(offered, pair.term), key=lambda tree: _load(tree.term)):
            if lightest is not None and _load(tree.term) > lightest + LOAD_SLACK:
                return
            categories = {word: resolve(sense.category, tree.bindings) for word, sense in fresh.items()}
            if self.composes and any(map(_is_reassociated, categories.values())):
                continue
            if tree.term not in self._solved:
                self._solved[tree.term] = []  # a search that runs out of steps is not repeated
                self._solved[tree.term] += (
                    each for each in matcher.solve(tree.term, pair.term, admits) if len(each) == len(fresh)
                )
            bindings = {name: resolve(name, tree.bindings) for name in tree.bindings if not name.startswith(newest)}
            for values in self._solved[tree.term]:
                lightest = _load(tree.term) if lightest is None else lightest
                senses = {
                    word: (Sense(categories[word], self._as_written(values[each])),) for each, word in words.items()
                }
                yield Hypothesis(senses, bindings)

    def _as_written(self, value: Term) -> Term:
        """`man` for `\\x.man(x)` if the pairs also use that function as an argument, as in `old(man, x)`."""
        short = eta_short(value)
        return short if short.is_symbol and len(self._arities[short]) > 1 and self._is_short(short, value) else value

    def _is_short(self, symbol: Term, value: Term) -> bool:
        arity = sum(part.kind is Kind.LAMBDA for part in value.subterms())
        return min(self._arities[symbol]) < arity


@lru_cache(maxsize=1 << 12)
def _load(translation: Term) -> int:
    """How much a tree passes to its unknown words: a function weighs more than a value, and more if it takes one."""
    passed = [each for part in translation.subterms() if is_unknown(part.head) for each in part.arguments]
    return sum(1 + (each.kind is Kind.LAMBDA) * (1 + 2 * applies_variables(each)) for each in passed)


def _binds_what_it_quantifies(term: Term) -> bool:
    """False of `\\P.exists(P)`, which is only another way to write `\\P.exists x.P(x)`."""
    applications = [part for part in term.subterms() if part.arguments and part.head.kind is Kind.QUANTIFIER]
    return all(any(each.kind is Kind.LAMBDA for each in part.arguments) for part in applications)


def _is_reassociated(category: Category) -> bool:
    """True of `(X/Y)\\Z`, which says no more than `(X\\Z)/Y` where phrases compose."""
    return any(
        slash.direction == LEFT and isinstance(slash.result, Slash) and slash.result.direction == RIGHT
        for slash in slashes(category)
    )
