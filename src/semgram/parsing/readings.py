"""Reading derivations out of a forest, best first, with each meaning once.

This is the lazy k-best search of Huang and Chiang (2005), except that each node keeps one derivation per meaning,
so spurious ambiguity costs nothing.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from semgram.data.tokens import Token
from semgram.grammar.categories import RIGHT, Category, Slash
from semgram.parsing.derivation import BACKWARD, FORWARD, START, UNARY, Derivation
from semgram.parsing.forest import NONE
from semgram.parsing.offers import Offer
from semgram.parsing.tables import GOAL_CATEGORY
from semgram.terms import Term, apply

# parent, first, second, item, skip_start, skip_end, score
Edge = tuple[int, int, int, int, int, int, float]
# parent, first, second; then, of a leaf, its row, start, end and offer
Step = list[int]


class Leaf(NamedTuple):
    """An entry, rule or start on a span of tokens."""

    category: Category
    term: Term
    start: int
    end: int
    offer: Offer
    filler: Term | None  # of its frame


@dataclass(slots=True)
class Tree:
    """A leaf, or a function with its argument."""

    score: float
    leaf: Leaf | None
    function: Tree | None = None
    argument: Tree | None = None
    _meaning: Term | None = None

    def meaning(self) -> Term:
        if self._meaning is None:
            # Taking all of an entry's arguments at once spares the terms in between.
            arguments, tree = [], self
            while tree.function and tree.argument and tree._meaning is None:
                arguments.append(tree.argument.meaning())
                tree = tree.function
            function = tree.leaf.term if tree.leaf else tree.meaning()
            self._meaning = apply(function, *reversed(arguments)) if arguments else function
        return self._meaning

    def leaves(self) -> list[Leaf]:
        """The entries, from left to right."""
        leaves, stack = [], [self]
        while stack:
            tree = stack.pop()
            if tree.function and tree.argument:
                stack += (tree.function, tree.argument)
            elif tree.leaf and tree.leaf.start < tree.leaf.end:
                leaves.append(tree.leaf)
        return sorted(leaves, key=attrgetter("start"))


def only_tree(steps: list[Step], score: float, leaf_of: Callable[[int, int, int, int], Leaf]) -> Tree:
    """The derivation that these steps make up. Only the whole has a score."""
    trees: dict[int, Tree] = {}
    for parent, first, second, *item in reversed(steps):
        trees[parent] = Tree(0.0, leaf_of(*item)) if first == NONE else Tree(score, None, trees[first], trees[second])
    return trees[steps[0][0]]


def ranked_trees(
    incoming: Callable[[int], list[Edge]],
    best_scores: list[float],
    root: int,
    leaf_of: Callable[[int], Leaf],
    admits: Callable[[Term], bool] = bool,
) -> Iterator[Tree]:
    """The best derivation of each meaning of a node. No phrase has a meaning that `admits` rules out."""
    found: dict[int, list[Tree]] = defaultdict(list)
    streams: dict[int, Iterator[Tree]] = {}

    def ranked(node: int, rank: int) -> Tree | None:
        if node not in streams:
            streams[node] = stream(node)
        if rank == len(found[node]) and (tree := next(streams[node], None)):
            found[node].append(tree)
        return found[node][rank] if rank < len(found[node]) else None

    def stream(node: int) -> Iterator[Tree]:
        queue = [
            (-edge[-1] - sum(best_scores[child] for child in edge[1:3] if child != NONE), edge, 0, 0)
            for edge in incoming(node)
        ]
        heapq.heapify(queue)
        meanings = set()
        while queue:
            _, edge, left, right = heapq.heappop(queue)
            tree = tree_of(edge, left, right)
            if tree and tree.meaning() not in meanings:
                meanings.add(tree.meaning())
                if admits(tree.meaning()):
                    yield tree
            # Each pair of ranks is reached in one way only.
            for ranks in [(left, right + 1), *[(left + 1, 0)] * (right == 0)] if edge[3] == NONE else ():
                if following := tree_of(edge, *ranks):
                    heapq.heappush(queue, (-following.score, edge, *ranks))

    def tree_of(edge: Edge, left: int, right: int) -> Tree | None:
        _, first, second, item, _, _, score = edge
        if item != NONE:
            return Tree(score, leaf_of(item))
        function, argument = ranked(first, left), ranked(second, right)
        return _join(score, function, argument) if function and argument else None

    for rank in count():
        if (tree := ranked(root, rank)) is None:
            return
        yield tree


def _join(score: float, function: Tree, argument: Tree) -> Tree:
    return Tree(score + function.score + argument.score, None, function, argument)


def derivation_of(tree: Tree, tokens: Sequence[Token]) -> Derivation:
    if leaf := tree.leaf:
        return Derivation(leaf.category, leaf.term, tokens[leaf.start].start, tokens[leaf.end - 1].end)
    assert tree.function and tree.argument
    argument, rule = derivation_of(tree.argument, tokens), tree.function.leaf
    if rule and rule.start == rule.end:
        assert isinstance(rule.category, Slash)
        if rule.category.result != GOAL_CATEGORY:
            return Derivation(rule.category.result, tree.meaning(), argument.start, argument.end, UNARY, (argument,))
        if tree.meaning() is argument.term:
            return argument
        return Derivation(argument.category, tree.meaning(), argument.start, argument.end, START, (argument,))
    function = derivation_of(tree.function, tokens)
    assert isinstance(function.category, Slash)
    step, pair = (
        (FORWARD, (function, argument)) if function.category.direction == RIGHT else (BACKWARD, (argument, function))
    )
    return Derivation(function.category.result, tree.meaning(), pair[0].start, pair[1].end, step, pair)
