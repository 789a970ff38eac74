"""A guess that saves most queries about pairs: words and symbols that always occur together come from one rule."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from semgram.terms import Term
from semgram.trees.tree import Phrase, symbols


class Alignment:
    def __init__(self, members: Collection[Phrase] = ()) -> None:
        where = defaultdict[object, int](int)  # the members that hold it, as bits
        for number, (words, tree) in enumerate(members):
            for part in (*words, *symbols(tree)) if words else ():
                where[part] |= 1 << number
        spoken = {mask for part, mask in where.items() if isinstance(part, str)}
        meant = {mask for part, mask in where.items() if isinstance(part, Term)}
        groups = {mask: 1 << number for number, mask in enumerate(spoken & meant - {(1 << len(members)) - 1})}
        self._groups: dict[object, int] = {part: groups[mask] for part, mask in where.items() if mask in groups}

    def groups(self, parts: Iterable[object]) -> int:
        """The groups that some words or symbols belong to, as bits. The two sides of a rule should have the same."""
        found = 0
        for part in parts:
            found |= self._groups.get(part, 0)
        return found

    def admits(self, words: Iterable[object], tree: Term) -> bool:
        return not self._groups or self.groups(words) == self.groups(symbols(tree))
