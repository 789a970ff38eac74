"""The hypotheses that survive, as a product of independent factors.

What all hypotheses agree on is settled. The rest falls into factors, each a short list of alternatives for some words
and some category variables. Fifty verbs with two possible categories each are fifty factors, not 2^50 lexicons.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain, count, product
from math import prod
from operator import or_

from semgram.grammar.categories import RIGHT, Category, slashes
from semgram.grammar.unification import Bindings, resolve, variables_in
from semgram.learning.exact.senses import Leaves, Sense, cost, is_first_order, spells

MAX_ALTERNATIVES = 200  # that one pair is tried against
SLACK = 5  # how much more than the simplest an alternative for several words may cost


@dataclass(frozen=True)
class Hypothesis:
    """Senses for some words, and values for some category variables."""

    senses: Mapping[str, tuple[Sense, ...]] = field(default_factory=dict)
    bindings: Bindings = field(default_factory=dict)
    name: str = ""

    def __or__(self, other: "Hypothesis") -> "Hypothesis":
        name = "+".join(filter(None, (self.name, other.name)))
        return Hypothesis({**self.senses, **other.senses}, {**self.bindings, **other.bindings}, name)

    @property
    def cost(self) -> int:
        return sum(cost(sense.term) for senses in self.senses.values() for sense in senses)

    def subjects(self) -> list[str]:
        """The words and variables that it decides. No word looks like a variable, since `?` is a token by itself."""
        return [*self.senses, *self.bindings]

    def view(self, subjects: Iterable[str]) -> tuple[Hashable, ...]:
        """What it says about the subjects, in a form that can be compared."""
        return tuple(self.senses.get(subject) or self.bindings.get(subject) for subject in subjects)

    def only(self, subjects: Sequence[str]) -> "Hypothesis":
        senses = {word: self.senses[word] for word in subjects if word in self.senses}
        return Hypothesis(senses, {name: self.bindings[name] for name in subjects if name in self.bindings}, self.name)


Factor = tuple[Hypothesis, ...]  # alternatives, of which one holds


class HypothesisSpace:
    """The settled senses and bindings, and the factors that are still open."""

    def __init__(self, given: Mapping[str, tuple[Sense, ...]], keeps_odd: bool = True) -> None:
        self._keeps_odd = keeps_odd  # alternatives that make phrases such as "John sees", beside those that do not
        self.senses, self.bindings = dict(given), dict(Hypothesis().bindings)  # settled
        self._categories = Counter(sense.category for sense in chain(*given.values()))  # of the settled senses
        self._factors: dict[str, Factor] = {}  # by subject
        self.name, self._numbers = "H", count(1)  # the name is that of what is settled

    @property
    def factors(self) -> list[Factor]:
        return list({id(factor): factor for factor in self._factors.values()}.values())

    def new_words(self, words: Iterable[str]) -> list[str]:
        return [word for word in dict.fromkeys(words) if word not in self.senses and word not in self._factors]

    def lookup(self, words: Iterable[str], hypothesis: Hypothesis) -> Leaves:
        """The senses of each word under a hypothesis."""
        bindings = {**self.bindings, **hypothesis.bindings} if hypothesis.bindings else self.bindings
        found = (hypothesis.senses.get(word) or self.senses.get(word, ()) for word in words)
        return tuple(tuple([Sense(resolve(category, bindings), term) for category, term in senses]) for senses in found)

    def factors_about(self, words: Iterable[str]) -> list[Factor]:
        """The factors that bear on the words' senses, directly or through the variables of their categories."""
        found: dict[int, Factor] = {}
        subjects = list(dict.fromkeys(words))
        for subject in subjects if self._factors else ():  # the list grows
            categories = [sense.category for sense in self.senses.get(subject, ())]
            if (factor := self._factors.get(subject)) and id(factor) not in found:
                found[id(factor)] = factor
                for each in factor:
                    categories += [sense.category for sense in chain(*each.senses.values())]
                    categories += each.bindings.values()
            for category in dict.fromkeys(categories):
                subjects += [name for name in variables_in(resolve(category, self.bindings)) if name not in subjects]
        return list(found.values())

    def replace(self, old: Iterable[Factor], survivors: Sequence[Hypothesis]) -> list[Hypothesis]:
        """Put alternatives in the place of some factors. Return those that are simple enough to be kept."""
        for hypothesis in chain(*old):
            for subject in hypothesis.subjects():
                self._factors.pop(subject, None)
        # A word that one alternative changes is no longer settled in any.
        reopened = {word: self.senses.pop(word) for each in survivors for word in each.senses if word in self.senses}
        survivors = sorted((Hypothesis(reopened) | each for each in survivors), key=self.rank)
        kept = survivors
        while True:
            pruned = kept
            for subjects in (groups := _independent(kept)):
                pruned = self._simple_enough(pruned, subjects)
            if len(pruned) == len(kept):
                break
            kept = pruned
        kept = self._named(kept)
        for subjects in groups:
            self._store(subjects, tuple({each.view(subjects): each.only(subjects) for each in kept}.values()))
        return kept

    def class_size(self, category: Category) -> int:
        """How many settled senses have the category."""
        return sum(size for each, size in self._categories.items() if resolve(each, self.bindings) == category)

    def simplest(self) -> Hypothesis:
        return reduce(or_, [min(factor, key=self.rank) for factor in self.factors], Hypothesis())

    def rank(self, hypothesis: Hypothesis) -> tuple[int, ...]:
        """The order of preference. Words mean what they spell; of equals, they have the categories of other words."""
        senses = [(word, sense) for word in sorted(hypothesis.senses) for sense in hypothesis.senses[word]]
        phrases = [slash for _, sense in senses for slash in reversed(slashes(sense.category))]
        spelled = sum(spells(word, sense.term) for word, sense in senses)
        merits = self._oddness(hypothesis), -spelled, hypothesis.cost, len(hypothesis.bindings), self._novelty(phrases)
        peers = sum(self.class_size(resolve(sense.category, self.bindings)) for _, sense in senses)
        return *merits, -peers, *(slash.direction == RIGHT for slash in phrases)

    def _oddness(self, hypothesis: Hypothesis) -> int:
        """How many first-order senses make phrases of a category that no word has, such as "John sees"."""
        senses = chain(*hypothesis.senses.values())
        return self._novelty(
            [each for category, term in senses if is_first_order(term) for each in slashes(category)[1:2]]
        )

    def _novelty(self, categories: Sequence[Category]) -> int:
        usual = {resolve(category, self.bindings) for category in self._categories if categories}
        return sum(resolve(category, self.bindings) not in usual for category in categories)

    def _simple_enough(self, hypotheses: list[Hypothesis], subjects: Sequence[str]) -> list[Hypothesis]:
        """The hypotheses that, for these subjects, cost little more than the cheapest that is no odder."""
        slack = SLACK if sum(subject in hypotheses[0].senses for subject in subjects) > 1 else 0
        merits = [(self._oddness(part), part.cost) for part in (each.only(subjects) for each in hypotheses)]
        limits = {
            odd: min(cost for other, cost in merits if other <= odd) + slack for odd in {odd for odd, _ in merits}
        }
        limits = limits if self._keeps_odd else {min(limits): limits[min(limits)]}
        return [each for each, (odd, cost) in zip(hypotheses, merits, strict=True) if cost <= limits.get(odd, -1)]

    def undetermined(self) -> list[str]:
        """The words that have other senses under other alternatives."""
        return [
            word
            for word in {**self.senses, **{word: () for factor in self.factors for word in factor[0].senses}}
            if any(len({self.lookup([word], each) for each in factor}) > 1 for factor in self.factors_about([word]))
        ]

    def _named(self, hypotheses: list[Hypothesis]) -> list[Hypothesis]:
        """As in the paper, H1 becomes H1'. Where it branches, each branch gets a new number."""
        parents = Counter(each.name for each in hypotheses)

        def name(parent: str) -> str:
            if len(hypotheses) == 1 and not parent:
                return ""
            is_renamed = parents[parent] > 1 or "+" in parent or parent.endswith("''")
            return f"H{next(self._numbers)}" if is_renamed else f"{parent}'"

        named = [replace(each, name=name(each.name)) for each in hypotheses]
        self.name = named[0].name or self.name
        return named

    def _store(self, subjects: Sequence[str], factor: Factor) -> None:
        if len(factor) > 1:
            self._factors |= dict.fromkeys(subjects, factor)
        else:
            self.senses |= factor[0].senses
            self._categories.update(sense.category for sense in chain(*factor[0].senses.values()))
            self.bindings |= factor[0].bindings


def alternatives(factors: Sequence[Factor]) -> Iterator[Hypothesis]:
    """Each way to decide all the factors. If there are too many, the longest factors lose their last alternatives."""
    factors = list(factors)
    while prod(map(len, factors)) > MAX_ALTERNATIVES:
        longest = max(range(len(factors)), key=lambda index: len(factors[index]))
        factors[longest] = factors[longest][:-1]
    return combinations_of(factors)


def combinations_of(factors: Iterable[Factor]) -> Iterator[Hypothesis]:
    return (reduce(or_, parts, Hypothesis()) for parts in product(*factors))


def _independent(hypotheses: Sequence[Hypothesis]) -> list[list[str]]:
    """The subjects in groups, such that the hypotheses are all the combinations of what they say about each group."""

    def variety(subjects: Sequence[str]) -> int:
        return len({each.view(subjects) for each in hypotheses})

    everything = list(dict.fromkeys(subject for each in hypotheses for subject in each.subjects()))
    settled = [subject for subject in everything if variety([subject]) == 1]
    groups: list[list[str]] = []
    for subject in (subject for subject in everything if subject not in settled):
        tied = [group for group in groups if variety([*group, subject]) < variety(group) * variety([subject])]
        groups = [*(group for group in groups if group not in tied), [*chain(*tied), subject]]
    is_product = prod(map(variety, groups)) == variety(everything)
    return [settled, *(groups if is_product else [list(chain(*groups))])]
