"""The product-free Lambek calculus, with its lambda terms.

To application it adds one rule: words are an `X/Y` if they are an X with a Y assumed after them, and likewise an
`X\\Y` with a Y assumed before them. So "John sees" is an `S/NP` that means `\\y.see(john,y)`.

The search builds normal proofs only, from the goal down: a function is never the result of an assumption being
discharged. A row of words and assumptions is a phrase whose meaning is a function of the assumptions' meanings.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b

from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, final_result, slashes
from semgram.grammar.lexicon import IDENTITY
from semgram.grammar.unification import ANY, accept, bare, parts, side, substitute
from semgram.limits import Budget
from semgram.parsing.ccg import ARROWS
from semgram.parsing.derivation import INTRODUCTION, LEAF
from semgram.parsing.hypergraph import DETOUR, Cell, Edge, Node
from semgram.terms import Term, apply, hole
from semgram.terms.parts import close

# The positions of adjacent words, between assumed categories.
Antecedent = tuple[int | Category, ...]
_Shape = tuple[bool, ...]  # which places of a row are assumptions, with one place for all its words


class Prover:
    def __init__(self, leaves: Sequence[Node], budget: Budget) -> None:
        self.budget = budget
        self._leaves: dict[tuple[int, int], list[Node]] = defaultdict(list)
        for leaf in _without_variables(leaves):
            self._leaves[leaf.start, leaf.end].append(leaf)
        self.prove, self._applied, self._balances = cache(self._prove), cache(self._apply), cache(self._balance)

    def _prove(self, row: Antecedent, goal: Category) -> list[Node]:
        """The row's phrases that fill an argument `goal`."""
        self.budget.spend()
        start, end = _span(row)
        assumed = sum(_weight(each) for each in row if not isinstance(each, int))
        if _weight(goal) - assumed not in self._balances(start, end):
            return []
        applied = self._applied(row, bare(final_result(goal)))
        found = [phrase for category, phrases in applied if accept(goal, category) is not None for phrase in phrases]
        if isinstance(goal, Slash) and slashes(goal):
            wider = (*row, goal.argument) if side(goal) == RIGHT else (goal.argument, *row)
            name, term, cell = side(goal) + INTRODUCTION, _discharge(_shape(wider), side(goal)), Cell()
            for body in self.prove(wider, goal.result):
                cell.add(_seen_from_outside(row, goal), start, end, Edge(name, term, (body,), DETOUR))
            found += cell.values()
        return found

    def _apply(self, row: Antecedent, result: str) -> list[tuple[Category, list[Node]]]:
        """What the row is as one word or assumption, which ends up as a `result`, with arguments that it takes."""
        (start, end), shape, cell = _span(row), _shape(row), Cell()
        if shape == (True,):
            leaves = [Node(row[0], 0, 0, Edge(LEAF, IDENTITY))] if not isinstance(row[0], int) else []
        else:
            leaves = self._leaves.get((start, end), []) if shape == (False,) else []
        self.budget.spend(len(row))
        for middle in range(1, len(row)):
            left, right = row[:middle], row[middle:]
            for head, direction, rest in ((left, RIGHT, right), (right, LEFT, left)):
                for category, functions in self._applied(head, result):
                    if isinstance(category, str) or side(category) != direction:
                        continue
                    for argument in self.prove(rest, category.argument):
                        term = _application(_shape(left), _shape(right), direction)
                        for function in functions:
                            self.budget.spend()
                            pair = (function, argument) if direction == RIGHT else (argument, function)
                            cell.add(category.result, start, end, Edge(ARROWS[direction], term, pair))
        found = [(leaf.category, [leaf]) for leaf in leaves if bare(final_result(leaf.category)) == result]
        for category, phrase in cell.items():
            phrase.category = _seen_from_outside(row, category)
            found.append((category, [phrase]))
        return found

    def _balance(self, start: int, end: int) -> set[int]:
        """The weights that the words' categories can add up to."""
        if start == end:
            return {0}
        found = {
            before + _weight(leaf.category)
            for middle in range(start, end)
            for leaf in self._leaves.get((middle, end), ())
            for before in self._balances(start, middle)
        }
        self.budget.spend(len(found) // 8)
        return found


@lru_cache(maxsize=1 << 12)
def _weight(category: Category) -> int:
    """Van Benthem's count of each basic category, in one number. A row and what it proves weigh the same."""
    if isinstance(category, Slash):
        return _weight(category.result) - _weight(category.argument)
    return int.from_bytes(blake2b(bare(category).encode(), digest_size=6).digest())


def _without_variables(leaves: Sequence[Node]) -> Iterator[Node]:
    """The leaves, with `var` as each part of the others' categories, and as phrases of them that lack an argument."""
    fixed = dict.fromkeys(part for leaf in leaves if ANY not in parts(leaf.category) for part in parts(leaf.category))
    functions = [part for part in fixed if isinstance(part, Slash)]
    gapped = [each._replace(result=final_result(each)) for each in functions]
    gapped += [
        each._replace(result=outer.result) for outer in functions for each in functions if outer.argument == each.result
    ]
    values = dict.fromkeys([*fixed, *gapped])
    for leaf in leaves:
        for category in dict.fromkeys(substitute(leaf.category, {ANY: value}) for value in values or [ANY]):
            yield from (Node(category, leaf.start, leaf.end, edge) for edge in leaf.edges)


def _span(row: Antecedent) -> tuple[int, int]:
    words = [each for each in row if isinstance(each, int)]
    return (words[0], words[-1] + 1) if words else (0, 0)


def _shape(row: Antecedent) -> _Shape:
    start = _span(row)[0]
    return tuple([not isinstance(each, int) for each in row if each == start or not isinstance(each, int)])


def _order(shape: _Shape) -> list[int]:
    """The assumptions' places as a meaning takes them: those after the words, then those before, nearest first."""
    words = shape.index(False) if False in shape else -1
    return [*range(words + 1, len(shape)), *reversed(range(words))]


def _seen_from_outside(row: Antecedent, category: Category) -> Category:
    """The category of the row's words alone."""
    words = next((at for at, each in enumerate(row) if isinstance(each, int)), -1)
    for assumed, direction in [(each, LEFT) for each in row[: max(words, 0)]] + [
        (each, RIGHT) for each in row[:words:-1]
    ]:
        if not isinstance(assumed, int):
            category = Slash(category, direction, assumed)
    return category


def _places(shape: _Shape, first: int = 0) -> list[Term]:
    """A hole for each assumption, in a meaning's order, numbered from the left of a larger row."""
    return [hole(str(first + sum(shape[:at]))) for at in _order(shape)]


@lru_cache(maxsize=1 << 10)
def _application(left: _Shape, right: _Shape, direction: str) -> Term:
    """The meaning of two adjacent rows, as a function of theirs."""
    meanings = hole("left"), hole("right")
    first, second = apply(meanings[0], *_places(left)), apply(meanings[1], *_places(right, sum(left)))
    whole = left + (right[1:] if False in left and False in right else right)
    return close(apply(first, second) if direction == RIGHT else apply(second, first), [*meanings, *_places(whole)])


@lru_cache(maxsize=1 << 10)
def _discharge(wider: _Shape, direction: str) -> Term:
    """The meaning of a row without the assumption at one end, as a function of its meaning with it."""
    meaning = hole("wider")
    rest = _places(wider[:-1]) if direction == RIGHT else _places(wider[1:], 1)
    discharged = hole(str(sum(wider) - 1 if direction == RIGHT else 0))
    return close(apply(meaning, *_places(wider)), [meaning, *rest, discharged])
