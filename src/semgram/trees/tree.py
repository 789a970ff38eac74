"""Trees and stubs. A tree is a term without binders; a stub also has the leaves x1, x2, ..., its loose variables.

Everything about tree grammars is written for phrases, which pair words with a tree. A plain tree has no words.
"""

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from semgram.terms import Kind, Term
from semgram.terms.term import make

Words = tuple[str, ...]

_SHALLOW = 200  # the size of a term that is safe to recurse on


class Phrase(NamedTuple):
    words: Words
    tree: Term


def node(symbol: Term, children: Sequence[Term]) -> Term:
    return make(Kind.APPLICATION, "", (symbol, *children)) if children else symbol


@lru_cache(maxsize=1 << 16)
def substitute(stub: Term, arguments: tuple[Term, ...]) -> Term:
    """The stub with the arguments in place of x1, x2, ..."""
    if not stub.reach:
        return stub
    if not stub.children:
        return arguments[stub.reach - 1]
    return make(
        Kind.APPLICATION, "", tuple([substitute(part, arguments) if part.reach else part for part in stub.children])
    )


def subtrees(tree: Term, known: Container[Term] = ()) -> Iterator[Term]:
    """Each distinct subtree once, children first, without entering those that are `known`."""
    seen, stack = set[Term](), [(tree, False)]
    while stack:
        subtree, is_finished = stack.pop()
        if is_finished:
            yield subtree
        elif subtree not in seen and subtree not in known:
            seen.add(subtree)
            stack.append((subtree, True))
            stack.extend([(child, False) for child in subtree.children[:0:-1]])


def replaced(tree: Term, old: Term, new: Term) -> Term:
    """The tree with `new` for each occurrence of the subtree `old`."""
    results = {old: new}
    for subtree in subtrees(tree, [old]):
        results[subtree] = node(subtree.head, [results[child] for child in subtree.arguments])
    return results[tree]


@lru_cache(maxsize=1 << 16)
def size(tree: Term) -> int:
    """The number of nodes, variables included."""
    if tree.size < _SHALLOW:
        return 1 + sum([size(child) for child in tree.children[1:]])
    sizes: dict[Term, int] = {}
    for subtree in subtrees(tree):
        sizes[subtree] = 1 + sum([sizes[child] for child in subtree.children[1:]])
    return sizes[tree]


def depth(tree: Term) -> int:
    """The number of brackets around the deepest leaf."""
    depths: dict[Term, int] = {}
    for subtree in subtrees(tree):
        depths[subtree] = 1 + max([depths[child] for child in subtree.children[1:]], default=-1)
    return depths[tree]


def copies(stub: Term) -> list[int]:
    """How often each of x1, x2, ... occurs."""
    indices = [leaf.index for leaf in stub.subterms() if leaf.kind is Kind.VARIABLE] if stub.reach else []
    return [indices.count(index) for index in range(stub.reach)]


@lru_cache(maxsize=1 << 14)
def weight(stub: Term) -> int:
    """The number of nodes that are not variables."""
    return size(stub) - sum(copies(stub))


def substrings(words: Words) -> list[tuple[int, int]]:
    """Where each non-empty run of the words starts and ends, shortest first. No words have one, empty, run."""
    count = len(words)
    return [(start, start + length) for length in range(1, count + 1) for start in range(count - length + 1)] or [
        (0, 0)
    ]


@lru_cache(maxsize=1 << 14)
def symbols(tree: Term) -> frozenset[Term]:
    return frozenset(subtree.head for subtree in subtrees(tree) if subtree.head.kind < Kind.HOLE)
