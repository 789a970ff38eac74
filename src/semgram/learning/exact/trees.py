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
from semgram.grammar.unification import Bindings, accept, is_variable, merge, resolve, side, substitute, unify
from semgram.learning.exact.senses import Sense, traces
from semgram.notations import LOGIC
from semgram.terms import Kind, Term, apply
from semgram.terms.matching import Matcher, is_unknown

MAX_ARGUMENTS = 3  # that a word which is being learned may take from the sentence
_COMPOSE, _SWAP = LOGIC.read(r"\F G x.F(G(x))"), LOGIC.read(r"\F y x.F(x,y)")


class Tree(NamedTuple):
    category: Category
    term: Term
    bindings: Bindings  # what the tree assumes about the variables of its words' categories


@dataclass(frozen=True)
class Analyser:
    """Which trees to build."""

    budget: Matcher
    goal: Category
    calculus: str  # beyond application, phrases with a gap at one edge, such as "John sees", are constituents
    binds: bool = True  # if not, variables count as basic categories
    passes_functions: bool = True  # to unknown words

    @property
    def composes(self) -> bool:
        return self.calculus != APPLICATION

    def is_canonical(self, category: Category) -> bool:
        """False of `(X/Y)\\Z` where phrases compose, since it then says no more than `(X\\Z)/Y`."""
        directions = "".join(slash.direction for slash in slashes(category))
        return not (self.composes and LEFT + RIGHT in directions)

    def trees(self, leaves: Sequence[Sequence[Sense]], meaning: Term | None) -> list[Tree]:
        """The trees of the whole sentence, without those that plainly cannot translate to `meaning`."""
        allowed, length = None if meaning is None else traces(meaning), len(leaves)
        cells = {
            (start, start + 1): [
                Tree(*sense, {}) for sense in senses if allowed is None or traces(sense.term) <= allowed
            ]
            for start, senses in enumerate(leaves)
        }
        if not all(cells.values()):
            return []
        for width in range(2, length + 1):
            for start in range(length - width + 1):
                found = {
                    (tree.category, tree.term, frozenset(tree.bindings.items())): tree
                    for middle in range(start + 1, start + width)
                    for left in cells[start, middle]
                    for right in cells[middle, start + width]
                    for tree in self._combined(left, right, width == length)
                    if allowed is None or traces(tree.term) <= allowed
                }
                cells[start, start + width] = list(found.values())
        unified = [(tree, self._unify(tree.category, self.goal, tree.bindings)) for tree in cells[0, length]]
        return [Tree(self.goal, tree.term, bindings) for tree, bindings in unified if bindings is not None]

    def _combined(self, left: Tree, right: Tree, is_root: bool) -> Iterator[Tree]:
        self.budget.spend()
        for function, direction, argument in ((left, RIGHT, right), (right, LEFT, left)):
            for result, wanted, given, combinator, assumed in self._ways(function, direction, argument):
                bindings = self._unify(wanted, given, assumed)
                if bindings is not None and is_root:
                    bindings = self._unify(result, self.goal, bindings)
                if bindings is not None and (argument.bindings or function.bindings):
                    inherited = merge(function.bindings, argument.bindings)
                    bindings = None if inherited is None else merge(inherited, bindings)
                if bindings is not None and (term := _applied(combinator, function.term, argument.term)):
                    self.budget.spend(4)
                    yield Tree(resolve(result, bindings) if bindings else result, term, bindings)

    def _ways(
        self, function: Tree, direction: str, argument: Tree
    ) -> Iterator[tuple[Category, Category, Category, Term, Bindings]]:
        """Each way to combine two trees: its result, two categories that must unify, its term and its assumption."""
        category, given, term = function.category, argument.category, function.term
        is_open = is_unknown(term.head)
        if is_open and not self.passes_functions and argument.term.kind is Kind.LAMBDA:
            return
        if isinstance(category, str):
            is_function = len(term.arguments) < MAX_ARGUMENTS if is_open else term.kind is Kind.LAMBDA
            if self.binds and is_function and is_variable(category):
                result = f"{category}r"
                yield result, f"{category}a", given, IDENTITY, {category: Slash(result, direction, f"{category}a")}
        elif side(category) == direction:
            if (values := accept(category.argument, given)) is None:
                yield category.result, category.argument, given, IDENTITY, {}
            else:  # which a given entry's features or `var` may allow where unification would not
                yield substitute(category.result, values), given, given, IDENTITY, {}
            if self.composes and isinstance(given, Slash) and given.direction == direction:
                yield given._replace(result=category.result), category.argument, given.result, _COMPOSE, {}
        elif self.composes and isinstance(inner := category.result, Slash) and inner.direction == direction:
            yield category._replace(result=inner.result), inner.argument, given, _SWAP, {}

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
