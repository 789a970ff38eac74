"""Combinatory rules, by CKY over categories that may hold features and `var`.

    >   X/Y  Y    =>  X            <    Y    X\\Y  =>  X           application
    >B  X/Y  Y/Z  =>  X/Z          <B   Y\\Z  X\\Y  =>  X\\Z         composition
    >Bx X/Y  Y\\Z  =>  X\\Z          <Bx  Y/Z  X\\Y  =>  X/Z         crossed composition
    >T  X  =>  T/(T\\X)             <T   X  =>  T\\(T/X)            type raising

As in NLTK, only basic categories are raised, and only to take a function that some word of the sentence ends up as.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, slashes
from semgram.grammar.lexicon import Rule
from semgram.grammar.unification import ANY, NO_COMPOSITION, NO_CROSSING, accept, parts, side, substitute
from semgram.limits import MAX_CATEGORY_SIZE, Budget
from semgram.notations import LOGIC
from semgram.parsing.derivation import BACKWARD, FORWARD, UNARY, Instance
from semgram.parsing.hypergraph import DETOUR, Cell, Edge, Node
from semgram.parsing.lookup import RULE
from semgram.terms import Term

# By the side on which the function finds its argument. The terms take their phrases in the order of the sentence.
APPLY = {RIGHT: LOGIC.read(r"\F x.F(x)"), LEFT: LOGIC.read(r"\x F.F(x)")}
COMPOSE = {RIGHT: LOGIC.read(r"\F G x.F(G(x))"), LEFT: LOGIC.read(r"\G F x.F(G(x))")}
ARROWS = {RIGHT: FORWARD, LEFT: BACKWARD}
_RAISE = APPLY[LEFT]

_Item = TypeVar("_Item")
_Cells = dict[tuple[int, int], list[_Item]]  # by the first token of a span and the one after its last
CellPairs = list[tuple[list[_Item], list[_Item]]]  # the left and right cells of each way to cut a span in two


def cky(
    leaves: _Cells[_Item], length: int, combine: Callable[[int, int, CellPairs[_Item]], list[_Item]]
) -> _Cells[_Item]:
    """The items of each span that has any. `combine` gives all of a span's items, including any leaves on it."""
    chart = dict(leaves)
    ends: list[list[int]] = [[] for _ in range(length)]  # of the filled cells that begin at each token
    for end in range(1, length + 1):
        for start in reversed(range(end)):
            pairs = [(chart[start, middle], chart[middle, end]) for middle in ends[start] if (middle, end) in chart]
            if (pairs or (start, end) in chart) and (items := combine(start, end, pairs)):
                chart[start, end] = items
                ends[start].append(end)
    return chart


def fill_chart(
    leaves: Sequence[Node], length: int, rules: Sequence[Rule], composes: bool, budget: Budget
) -> _Cells[Node]:
    """The phrases of each span that has any, under the combinatory rules and the lexicon's unary `rules`."""
    lexical: _Cells[Node] = {}
    for leaf in leaves:
        lexical.setdefault((leaf.start, leaf.end), []).append(leaf)
    functions = dict.fromkeys(each[-1] for leaf in leaves if composes and (each := slashes(leaf.category)))

    def combine(start: int, end: int, pairs: CellPairs[Node]) -> list[Node]:
        cell = Cell()
        for lefts, rights in pairs:
            for right in rights:
                budget.spend(len(lefts))
                for left in lefts:
                    for category, name, term, weight in _combinations(left.category, right.category, composes):
                        cell.add(category, start, end, Edge(name, term, (left, right), weight))
        phrases = [*lexical.get((start, end), ()), *cell.values()]
        phrases += [ruled for phrase in phrases for ruled in _ruled(phrase, rules)]
        return phrases + [raised for phrase in phrases for each in functions for raised in _raised(phrase, each)]

    return cky(lexical, length, combine)


@lru_cache(maxsize=1 << 16)
def _combinations(left: Category, right: Category, composes: bool) -> list[tuple[Category, str, Term, float]]:
    found = []
    for function, direction, other in ((left, RIGHT, right), (right, LEFT, left)):
        if isinstance(function, str) or side(function) != direction:
            continue
        if (values := accept(function.argument, other)) is not None:
            found.append((substitute(function.result, values), ARROWS[direction], APPLY[direction], 0.0))
        if (
            composes
            and isinstance(other, Slash)
            and slashes(other)
            and (values := accept(function.argument, other.result)) is not None
        ):
            marks, crosses = function.direction + other.direction, side(other) != direction
            if NO_COMPOSITION not in marks and not (crosses and NO_CROSSING in marks):
                result = other._replace(result=substitute(function.result, values))
                found.append((result, f"{ARROWS[direction]}B{'x' * crosses}", COMPOSE[direction], DETOUR))
    # A `var` that takes another can double a category at each word.
    return [each for each in found if next(islice(parts(each[0]), MAX_CATEGORY_SIZE, None), None) is None]


def _ruled(phrase: Node, rules: Sequence[Rule]) -> Iterator[Node]:
    for rule in rules:
        if (values := accept(rule.source, phrase.category)) is not None:
            edge = Edge(UNARY, rule.term, (phrase,), rule.weight, Instance(rule, rule.term, None, RULE, "", 0, 0))
            yield Node(substitute(rule.result, values), phrase.start, phrase.end, edge)


def _raised(phrase: Node, function: Slash) -> Iterator[Node]:
    is_basic = isinstance(phrase.category, str) and ANY not in (phrase.category, function.result)
    if is_basic and accept(function.argument, phrase.category) is not None:
        direction = RIGHT if side(function) == LEFT else LEFT
        category = Slash(function.result, direction + function.direction[1:], function)
        yield Node(category, phrase.start, phrase.end, Edge(f"{ARROWS[direction]}T", _RAISE, (phrase,), DETOUR))
