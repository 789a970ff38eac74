"""From trees and pairs, in a file or in memory, to examples."""

import os
from collections.abc import Iterable

from semgram.data.files import FilePath, read_text
from semgram.errors import NOWHERE, LimitError, Place, ReadError, located
from semgram.limits import MAX_EXAMPLE_CHILDREN, MAX_EXAMPLE_SIZE, MAX_RULE_DEPTH
from semgram.terms import Term
from semgram.trees.text import read_phrase, read_tree, read_words
from semgram.trees.tree import Phrase, depth, size, subtrees

Tree = str | Term
Member = Tree | tuple[str, Tree] | Phrase  # as text, a pair is a sentence, a tab and a tree
Examples = FilePath | Iterable[Member]

_HEADERS = (["sentence", "tree"], ["sentence", "meaning"])


def as_tree(tree: Tree) -> Term:
    if not isinstance(tree, str | Term):
        raise ReadError(f"expected a tree, found {type(tree).__name__}")
    return read_tree(tree) if isinstance(tree, str) else tree


def as_phrase(member: Member) -> Phrase:
    match member:
        case Phrase():
            return member
        case str():
            return read_phrase(member)
        case (str(sentence), tree):
            return Phrase(read_words(sentence), as_tree(tree))
    return Phrase((), as_tree(member))


def read_examples(source: Examples) -> dict[Phrase, Place]:
    """The examples, each with the place where it first stands. A file has one a line."""
    if isinstance(source, str | os.PathLike):
        name, lines = os.fspath(source), read_text(source).split("\n")
        rows: list[tuple[Member, Place]] = [
            (line, Place(name, number))
            for number, line in enumerate(lines, 1)
            if line.strip() and not (number == 1 and line.lower().split() in _HEADERS)
        ]
    else:
        name, rows = "", [(member, NOWHERE) for member in source]
    if not rows:
        raise ReadError("there are no examples", Place(name))
    examples: dict[Phrase, Place] = {}
    for member, place in rows:
        with located(place):
            examples.setdefault(_checked(as_phrase(member)), place)
    return examples


def _checked(example: Phrase) -> Phrase:
    if size(example.tree) > MAX_EXAMPLE_SIZE:
        raise LimitError(f"the example has more than {MAX_EXAMPLE_SIZE:,} nodes")
    if size(example.tree) > MAX_RULE_DEPTH and depth(example.tree) > MAX_RULE_DEPTH:
        raise LimitError(f"the example is nested more than {MAX_RULE_DEPTH} deep")
    if any(len(subtree.arguments) > MAX_EXAMPLE_CHILDREN for subtree in subtrees(example.tree)):
        raise LimitError(f"a node of the example has more than {MAX_EXAMPLE_CHILDREN} children")
    return example
