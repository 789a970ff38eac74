"""The errors that bad input raises. Anything else is a bug in semgram."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Place:
    """Where in the user's input something stands. Lines and columns count from 1; 0 is unknown."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        parts = (self.file, self.line and f"line {self.line}", self.column and f"column {self.column}")
        return ", ".join(part for part in parts if part)


NOWHERE = Place()


class SemgramError(Exception):
    """The root of semgram's errors: a cause and, where there is one, its place."""

    def __init__(self, cause: str, place: Place = NOWHERE) -> None:
        super().__init__(cause, place)
        self.cause, self.place = cause, place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place != NOWHERE else self.cause

    def within(self, start: Place) -> "SemgramError":
        """The same error, for a text that begins at `start` of a larger one."""
        if self.place.line > 1:
            return type(self)(self.cause, Place(start.file, start.line + self.place.line - 1, self.place.column))
        return type(self)(self.cause, replace(start, column=max(start.column - 1, 0) + self.place.column))


@contextmanager
def located(start: Place) -> Iterator[None]:
    """Give errors their place in a larger text."""
    try:
        yield
    except SemgramError as error:
        raise error.within(start) from None


class ReadError(SemgramError):
    """A meaning or a file is malformed."""


class WriteError(SemgramError):
    """A term has no written form in the notation asked for."""


class LimitError(SemgramError):
    """Input is past a stated limit of size, nesting or work."""


class LearningError(SemgramError):
    """No grammar can be learned from the examples."""


class OracleError(LearningError):
    """A membership oracle failed, or contradicted an example."""
