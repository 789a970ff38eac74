"""Names for the category variables that are left: letters as in the paper, or NP and N where the types say so."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import count
from string import ascii_uppercase

from semgram.grammar.categories import Category
from semgram.grammar.lexicon import Entry
from semgram.grammar.types import ENTITY, PREDICATE, TypeMismatch, Typing
from semgram.grammar.unification import basics_in, is_variable, resolve, variables_in

_BY_TYPE = {ENTITY: "NP", PREDICATE: "N"}


class Names:
    """Gives each variable the next free letter when it first meets it."""

    def __init__(self, taken: Collection[str]) -> None:
        self.taken, self._names = {*taken}, dict[str, str]()
        self._letters = (f"{letter}{round_ or ''}" for round_ in count() for letter in ascii_uppercase)

    def of(self, category: Category) -> Category:
        for variable in variables_in(category):
            if variable not in self._names:
                self._names[variable] = next(letter for letter in self._letters if letter not in self.taken)
        return resolve(category, self._names)

    def follow_types(self, entries: Sequence[Entry]) -> None:
        """Call the commonest category of entities NP, and that of predicates N."""
        typing = Typing()
        with suppress(TypeMismatch):  # meanings need not be Montague's
            for entry in entries:
                typing.add(entry)
            for variable, _ in Counter(entry.category for entry in entries).most_common():
                name = _BY_TYPE.get(typing.type_of(variable)) if is_variable(variable) else None
                if name and name not in self.taken:
                    self._names[str(variable)] = name
                    self.taken.add(name)


def basics_of(categories: Iterable[Category]) -> set[str]:
    return {name for category in categories for name in basics_in(category)}
