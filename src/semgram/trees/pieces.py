"""The two halves of an example: a stub, and the environment that it is plugged into.

    Love(Adam, Eve)   =   y(Eve)  ⊙  Love(Adam, x1)   =   Love(y, Eve)  ⊙  Adam   =   ...

In a pair, a stub also has a run of the words, and its environment has those before and after. A "piece" is either half.
As text, pieces are written as in the paper, and a terminal that is named y or x1 takes backquotes.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple, Self

from semgram.data.tokens import Words
from semgram.errors import ReadError
from semgram.notations.base import Scanner, quote
from semgram.terms import Kind, Term, hole, variable
from semgram.trees.rules import Phrase, copies, node, replaced, size, substitute, substrings, subtrees
from semgram.trees.text import is_variable, read_tree, scan_symbol, write_symbol, write_tree

ANY_WEIGHT = 1 << 62
HOLE = hole("y")


class Environment(NamedTuple):
    """A tree with y(arguments) at each place where `context` has x1."""

    context: Term = variable(0)
    arguments: tuple[Term, ...] = ()
    before: Words = ()
    after: Words = ()

    @classmethod
    def around_hole(cls, tree: Term) -> Self | None:
        """The environment that a tree with `HOLE` stands for, if there is just one subtree with that head."""
        holes = [subtree for subtree in subtrees(tree) if subtree.head is HOLE]
        return cls(replaced(tree, holes[0], variable(0)), holes[0].arguments) if len(holes) == 1 else None

    def plug(self, stub: Phrase) -> Phrase:
        tree = substitute(self.context, (substitute(stub.tree, self.arguments),))
        return Phrase(self.before + stub.words + self.after, tree)


class Site(NamedTuple):
    """A subtree of an example, and the arguments from which a stub might yield it."""

    example: Phrase
    subtree: Term
    arguments: tuple[Term, ...]

    def stubs(self, copies: int, weight: int = ANY_WEIGHT) -> Iterator[Term]:
        return abstractions(self.subtree, self.arguments, copies, weight)

    def contexts(self, copies: int, weight: int = ANY_WEIGHT) -> Iterator[Term]:
        return abstractions(self.example.tree, (self.subtree,), copies, weight)


def sites(example: Phrase, rank: int, in_any_order: bool = True) -> Iterator[Site]:
    """Each site of this rank. Unless `in_any_order`, its arguments run from left to right."""
    for subtree in subtrees(example.tree):
        for arguments in _disjoint(subtree, rank):
            for ordered in dict.fromkeys(permutations(arguments)) if in_any_order else [arguments]:
                yield Site(example, subtree, ordered)


def stubs_of(examples: Iterable[Phrase], rank: int, copies: int) -> list[Phrase]:
    """The paper's Sub: the stubs with x1..x`rank`, each at most `copies` times, that occur in the examples."""
    found = (
        Phrase(example.words[start:end], stub)
        for example in examples
        for site in sites(example, rank)
        for stub in site.stubs(copies)
        for start, end in substrings(example.words)
    )
    return list(dict.fromkeys(found))


def environments_of(examples: Iterable[Phrase], rank: int, copies: int) -> list[Environment]:
    """The paper's Env: the environments with at most `copies` holes of this rank that occur in the examples."""
    found = (
        Environment(context, site.arguments, example.words[:start], example.words[end:])
        for example in examples
        for site in sites(example, rank)
        for context in site.contexts(copies)
        for start, end in substrings(example.words)
    )
    return list(dict.fromkeys(found))


def abstractions(tree: Term, arguments: tuple[Term, ...], copies: int, weight: int) -> Iterator[Term]:
    """Each stub of at most `weight` terminals that yields the tree and uses each argument 1 to `copies` times."""

    def one(subtree: Term, counts: tuple[int, ...], room: int) -> Iterator[tuple[Term, tuple[int, ...], int]]:
        for index, argument in enumerate(arguments):
            if argument is subtree and counts[index] < copies:
                yield variable(index), (*counts[:index], counts[index] + 1, *counts[index + 1 :]), room
        if _inside(subtree).isdisjoint(arguments):
            if size(subtree) <= room:
                yield subtree, counts, room - size(subtree)
        elif room:
            for children, used, left in several(subtree.arguments, counts, room - 1):
                yield node(subtree.head, children), used, left

    def several(
        trees: tuple[Term, ...], counts: tuple[int, ...], room: int
    ) -> Iterator[tuple[tuple[Term, ...], tuple[int, ...], int]]:
        if not trees:
            yield (), counts, room
            return
        for first, used, left in one(trees[0], counts, room):
            yield from (((first, *rest), *state) for rest, *state in several(trees[1:], used, left))  # type: ignore[misc]

    return (stub for stub, counts, _ in one(tree, (0,) * len(arguments), weight) if all(counts))


@lru_cache(maxsize=1 << 12)
def _inside(tree: Term) -> frozenset[Term]:
    return frozenset(subtrees(tree)) - {tree}


@lru_cache(maxsize=1 << 12)
def _disjoint(tree: Term, count: int) -> list[tuple[Term, ...]]:
    """Each tuple of `count` subtrees, none inside another, from left to right."""
    if count < 2:
        return [(subtree,) for subtree in subtrees(tree)] if count else [()]
    found: list[list[tuple[Term, ...]]] = [[()], *([] for _ in range(count))]  # by length
    for child in tree.arguments:
        for length in range(count, 0, -1):
            for taken in range(1, length + 1):
                found[length] += [old + new for old, new in product(found[length - taken], _disjoint(child, taken))]
            found[length] = list(dict.fromkeys(found[length]))
    return found[count]


def write_stub(stub: Term) -> str:
    def symbol(leaf: Term) -> str:
        is_reserved = leaf.kind is Kind.CONSTANT and (leaf.label == HOLE.label or is_variable(leaf.label))
        return quote(leaf.label, "`") if is_reserved else HOLE.label if leaf is HOLE else write_symbol(leaf)

    return write_tree(stub, symbol)


def write_environment(environment: Environment) -> str:
    return write_stub(substitute(environment.context, (node(HOLE, environment.arguments),)))


def read_stub(text: str, rank: int) -> Term:
    variables = {f"x{number + 1}": variable(number) for number in range(rank)}

    def symbol(scanner: Scanner) -> Term:
        if is_variable(scanner.token) and scanner.token not in variables:
            raise ReadError(f"the hole has no argument for {scanner.token}", scanner.place())
        return variables[scanner.take()] if scanner.token in variables else scan_symbol(scanner)

    stub = read_tree(text, symbol)
    if (missing := [*copies(stub), 0].index(0)) < rank:
        raise ReadError(f"the stub lacks x{missing + 1}")
    return stub


def read_environment(text: str) -> Environment:
    tree = read_tree(text, lambda scanner: HOLE if scanner.accept(HOLE.label) else scan_symbol(scanner))
    if (environment := Environment.around_hole(tree)) is None:
        raise ReadError("an environment has one or more holes y, all with the same arguments")
    return environment
