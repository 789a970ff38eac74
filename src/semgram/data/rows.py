"""What every format of pairs is read into, and how its columns or keys are found."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from semgram.errors import Place, ReadError


class Row(NamedTuple):
    """A pair, still as text. Its place is where the meaning starts; without a column if the file escapes that."""

    sentence: str
    meaning: str
    label: str
    place: Place


class Columns(NamedTuple):
    """Which column or key holds each part of a pair: its name, or a column's number from 1. Empty for the usual."""

    sentence: str = ""
    meaning: str = ""
    label: str = ""

    def find(self, names: Sequence[str]) -> list[int | None]:
        """The position of each part among a header's cells or a record's keys."""
        folded = [name.strip().casefold() for name in names]
        choices = ([chosen.casefold()] if chosen else usual for chosen, usual in zip(self, _USUAL_NAMES, strict=True))
        return [next((folded.index(name) for name in choice if name in folded), None) for choice in choices]

    def require(self, positions: Sequence[int | None], names: Sequence[str], place: Place) -> None:
        """Refuse names that lack a needed part, or that leave its position unclear."""
        for part, chosen, position in zip(self._fields, self, positions, strict=True):
            if position is None and (chosen or part != "label"):
                raise ReadError(
                    f"there is no {chosen or part!r} among {', '.join(map(repr, names[:10]))}; "
                    f"say where the {part} is with --{part}-column",
                    place,
                )
            if position is not None and position < len(names) and names.count(names[position]) > 1:
                raise ReadError(f"the name {names[position]!r} occurs twice", place)


ANY_COLUMNS = Columns()
_USUAL_NAMES = (["sentence", "utterance", "text", "phrase", "name"], ["meaning"], ["label", "class"])


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
