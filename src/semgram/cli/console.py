"""The three standard streams: lines in, results out, and messages and progress beside them."""

import io
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

from semgram.display.text import visible
from semgram.limits import MAX_MEANING_CHARACTERS

if TYPE_CHECKING:
    from semgram.data.corpus import Progress

NO_ANSWER, BAD_INPUT = 1, 2  # exit statuses


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def prepare_console() -> None:
    """Make the streams UTF-8 whatever the locale, and show what the library logs."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline="\n")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("semgram")
    log.setLevel(logging.INFO)
    log.handlers = [_Messages()]


def input_lines(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments, or else the lines of standard input as they come. Lines past every limit are cut short."""
    yield from arguments
    longest = MAX_MEANING_CHARACTERS + 2
    while not arguments and sys.stdin and (line := sys.stdin.readline(longest)):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(longest)
        yield line.rstrip("\r\n")


def print_answers(answers: Iterable[tuple[str, int, str]], unit: str) -> NoReturn:
    """Print each output as it comes, and its message if it has one. Exit with the highest status."""
    highest = 0
    for number, (text, status, message) in enumerate(answers, 1):
        emit(text)
        if message:
            tell(f"{unit} {number}: {message}")
        highest = max(highest, status)
    sys.exit(highest)


def emit(text: str) -> None:
    """Print a result at once. A program gets it as it is; a terminal gets no control characters."""
    print(visible(text) if sys.stdout and sys.stdout.isatty() else text, flush=True)


def close_output() -> None:
    """Drop what could not be written, which Python would otherwise try again at exit, and complain of."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    """A callback that draws a bar, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns()[:-1], progress.TimeElapsedColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)
