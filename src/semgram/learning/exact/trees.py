"""Every analysis tree of a sentence whose categories hold variables, each translated into a term.

A word that is still to be learned has a variable as its category and an unknown as its meaning. So "Paul runs", with
`runs => S\\A {\\x.run(x)}`, has a tree that binds Paul's category to A and translates to `run(?paul)`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, slashes
from semgram.grammar.lexicon import APPLICATION, IDENTITY
from semgram.grammar.unification import Bindings, accept, is_variable, lasting, merge, resolve, side, substitute, unify
from semgram.learning.exact.senses import Sense, footprint
from semgram.limits import Budget
from semgram.notations import LOGIC
from semgram.parsing.ccg import COMPOSE, CellPairs, cky
from semgram.terms import Kind, Term, apply
from semgram.terms.matching import is_unknown

_COMPOSE = COMPOSE[RIGHT]
_SWAP = LOGIC.read(r"\F y x.F(x,y)")  # lets a function take its second argument first, as in "John sees"


class Analysis(NamedTuple):
    """An analysis tree, of which only the root is kept."""

    category: Category
    term: Term
    bindings: Bindings  # what the tree assumes about the variables of its words' categories


@dataclass(frozen=True)
class Analyser:
    """Builds the analysis trees of sentences, under one set of rules."""

    budget: Budget
    goal: Category
    calculus: str  # beyond application, phrases with a gap at one edge, such as "John sees", are constituents
    binds: bool = True  # if not, variables count as basic categories
    passes_functions: bool = True  # whether an unknown word may take a function as its argument
    arguments: int = 3  # the most that it may take

    @property
    def composes(self) -> bool:
        return self.calculus != APPLICATION

    def is_canonical(self, category: Category) -> bool:
        """False of `(X/Y)\\Z` where phrases compose, since it then says no more than `(X\\Z)/Y`."""
        directions = "".join(slash.direction for slash in slashes(category))
        return not (self.composes and LEFT + RIGHT in directions)

    def trees(self, leaves: Sequence[Sequence[Sense]], meaning: Term | None) -> list[Analysis]:
        """The trees of the whole sentence, without those that plainly cannot translate to `meaning`."""
        allowed, length = None if meaning is None else footprint(meaning), len(leaves)
        cells = {
            (at, at + 1): [
                Analysis(*sense, {}) for sense in senses if allowed is None or footprint(sense.term) <= allowed
            ]
            for at, senses in enumerate(leaves)
        }
        if not all(cells.values()):
            return []

        def combine(start: int, end: int, pairs: CellPairs[Analysis]) -> list[Analysis]:
            found = {
                (tree.category, tree.term, frozenset(tree.bindings.items())): tree
                for lefts, rights in pairs
                for left in lefts
                for right in rights
                for tree in self._combined(left, right, end - start == length)
                if allowed is None or footprint(tree.term) <= allowed
            }
            return cells.get((start, end)) or list(found.values())

        roots = cky(cells, length, combine).get((0, length), ())
        unified = [(tree, self._unify(tree.category, self.goal, tree.bindings)) for tree in roots]
        return [Analysis(self.goal, tree.term, bindings) for tree, bindings in unified if bindings is not None]

    def _combined(self, left: Analysis, right: Analysis, is_root: bool) -> Iterator[Analysis]:
        self.budget.spend()
        for function, direction, argument in ((left, RIGHT, right), (right, LEFT, left)):
            for result, combinator, bindings in self._steps(function, direction, argument):
                if bindings is not None and is_root:
                    bindings = self._unify(result, self.goal, bindings)
                if bindings is not None and (argument.bindings or function.bindings):
                    inherited = merge(function.bindings, argument.bindings)
                    bindings = None if inherited is None else merge(inherited, bindings)
                if bindings is not None and (term := _applied(combinator, function.term, argument.term)):
                    self.budget.spend(4)
                    yield Analysis(resolve(result, bindings) if bindings else result, term, bindings)

    def _steps(
        self, function: Analysis, direction: str, argument: Analysis
    ) -> Iterator[tuple[Category, Term, Bindings | None]]:
        """The result, combinator and bindings of each rule for two trees. The bindings are None if the rule fails."""
        category, given, term = function.category, argument.category, function.term
        is_open = is_unknown(term.head)
        if is_open and not self.passes_functions and argument.term.kind is Kind.LAMBDA:
            return
        if isinstance(category, str):
            is_function = len(term.arguments) < self.arguments if is_open else term.kind is Kind.LAMBDA
            if self.binds and is_function and is_variable(category):
                result, wanted = f"{category}r", f"{category}a"  # the variable is taken to be a function of these
                yield result, IDENTITY, unify(wanted, given, {category: Slash(result, direction, wanted)})
        elif side(category) == direction:
            if (values := accept(category.argument, given)) is not None:
                bindings = lasting(values)
                if self.binds or not bindings:
                    applied = category.result if bindings is values else substitute(category.result, values)
                    yield applied, IDENTITY, bindings
            if self.composes and isinstance(given, Slash) and given.direction == direction:
                yield given._replace(result=category.result), _COMPOSE, self._unify(category.argument, given.result, {})
        elif self.composes and isinstance(inner := category.result, Slash) and inner.direction == direction:
            yield category._replace(result=inner.result), _SWAP, self._unify(inner.argument, given, {})

    def _unify(self, first: Category, second: Category, bindings: Bindings) -> Bindings | None:
        if first == second:
            return bindings
        return unify(first, second, bindings) if self.binds else None


@lru_cache(maxsize=1 << 15)
def _applied(combinator: Term, function: Term, argument: Term) -> Term | None:
    try:
        return apply(function, argument) if combinator is IDENTITY else apply(combinator, function, argument)
    except LimitError:  # a variable let through an ill-typed application
        return None
