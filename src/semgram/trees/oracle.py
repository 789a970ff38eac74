"""The membership oracle, which says whether a tree or pair belongs to the language, and the budget for asking it.

Each question is asked once, and its answer can go straight to a file:

    semgram answers 1
    c(a, a)<TAB>yes

The answer ends its line, so a line that an interrupt cut short never reads as another answer.
"""

import math
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import TIMEOUT_MAX
from typing import Self

from semgram.data.files import FilePath, append_text, check_output, read_text, write_text
from semgram.errors import OracleError, Place, ReadError, SemgramError, located
from semgram.limits import Budget
from semgram.trees.rules import Phrase
from semgram.trees.text import read_phrase, shortened, write_phrase

TIMEOUT = 30.0  # seconds that a command may take over one answer
_LONGEST_ANSWER = 1000
_SECONDS_TO_EXIT = 1.0
_STEPS_PER_QUERY = 30
_HEADER = "semgram answers 1"
_ANSWERS = {"yes": True, "y": True, "no": False, "n": False}


class Oracle:
    """Puts questions to a judge, and remembers the answers."""

    def __init__(self, judge: Callable[[Phrase], bool], file: FilePath | None = None) -> None:
        self._judge, self._file = judge, file
        self.saved = {} if file is None else _open_answers(file)
        # A saved answer is added here only when its question comes up, so that a resumed run goes the same way.
        self.answers: dict[Phrase, bool] = {}
        self.accepted: list[Phrase] = []
        self.queries = 0  # the questions that reached the judge

    def ask(self, phrase: Phrase) -> bool:
        if (answer := self.answers.get(phrase)) is None:
            answer = self.answers[phrase] = self.saved[phrase] if phrase in self.saved else self._query(phrase)
            if answer:
                self.accepted.append(phrase)
        return answer

    def _query(self, phrase: Phrase) -> bool:
        answer = self._judge(phrase)
        self.queries += 1
        if self._file is not None:
            append_text(self._file, f"{write_phrase(phrase)}\t{'yes' if answer else 'no'}\n")
        return answer


def read_answer(text: str) -> bool | None:
    return _ANSWERS.get(text.strip().lower())


def _open_answers(file: FilePath) -> dict[Phrase, bool]:
    """The answers in a file, which is left ready for more."""
    check_output(file)
    name = os.fspath(file)
    text = read_text(file) if Path(file).exists() else ""
    header, *lines = text.split("\n")
    if text.strip() and header.strip() != _HEADER:
        raise ReadError(f"this is not a file of answers, whose first line is '{_HEADER}'", Place(name))
    if lines and read_answer(lines[-1].rpartition("\t")[2]) is None:
        lines.pop()  # empty, or cut short
    answers: dict[Phrase, bool] = {}
    for number, line in enumerate(lines, 2):
        question, _, reply = line.rstrip().rpartition("\t")
        if line.strip():
            with located(Place(name, number)):
                if (answer := read_answer(reply)) is None:
                    raise ReadError("expected a tab and yes or no at the end of the line")
                answers[read_phrase(question)] = answer
    if not text.strip() or not text.endswith("\n"):
        write_text(file, "\n".join([_HEADER, *lines, ""]))
    return answers


class Exhausted(Exception):
    """Learning stops early. The message says why."""


class TooManySteps(Exception):
    """An allowance of steps is spent. It is no LimitError, which the learner passes on to the user."""


class OracleBudget(Budget):
    """What learning may spend: the queries and seconds that the user allows, and steps, which bound time and memory."""

    error = TooManySteps

    def __init__(self, oracle: Oracle, max_queries: float, max_seconds: float) -> None:
        super().__init__(math.inf, "the allowance of steps is spent")
        self.oracle, self.max_queries, self.max_seconds = oracle, max_queries, max_seconds
        self._last_query = self._deadline = math.inf

    def renew(self) -> None:
        """Start the queries and the seconds afresh."""
        self._last_query = self.oracle.queries + self.max_queries
        self._deadline = time.monotonic() + self.max_seconds

    @contextmanager
    def allowing(self, steps: int) -> Iterator[None]:
        """Raise TooManySteps after this many more, or sooner if an outer allowance ends."""
        outer, self.limit = self.limit, min(self.limit, self.spent + steps)
        try:
            yield
        except RecursionError:
            raise TooManySteps from None
        finally:
            self.limit = outer

    def spend(self, steps: int = 1) -> None:
        Budget.spend(self, steps)
        if self._deadline < math.inf and time.monotonic() > self._deadline:
            raise Exhausted(f"the budget of {self.max_seconds:g} seconds ran out")

    def ask(self, phrase: Phrase) -> bool:
        if (answer := self.oracle.answers.get(phrase)) is not None:
            self.spend()
            return answer
        self.spend(_STEPS_PER_QUERY)
        if self.oracle.queries >= self._last_query and phrase not in self.oracle.saved:
            raise Exhausted(f"the budget of {self.max_queries:,} queries ran out")
        return self.oracle.ask(phrase)


class CommandOracle:
    """A shell command as an oracle, for the length of a `with` block. It answers each line with yes or no."""

    def __init__(self, command: str, timeout: float = TIMEOUT) -> None:
        if not 0 < timeout <= TIMEOUT_MAX:
            raise SemgramError("the oracle's timeout must be a positive number of seconds")
        self.command, self.timeout = command, timeout

    def __enter__(self) -> Self:
        # In a session of its own, so that all that the shell starts can be ended with it.
        self._process = subprocess.Popen(
            self.command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._messenger = ThreadPoolExecutor(1)  # pipes have no timeouts, but waiting for a thread does
        self._is_busy = False
        return self

    def __call__(self, *question: str) -> bool:
        line = "\t".join(question)
        self._is_busy = True
        try:
            reply = self._messenger.submit(self._exchange, line).result(self.timeout)
        except TimeoutError:
            raise OracleError(
                f"the oracle did not answer about {shortened(line)} within {self.timeout:g} seconds; "
                "it must read a line at a time, and flush each answer"
            ) from None
        self._is_busy = False
        if not reply:
            status = "closed its output" if self._wait() is None else f"ended with status {self._process.returncode}"
            raise OracleError(f"the oracle {status} before it answered about {shortened(line)}")
        if (answer := read_answer(reply)) is None:
            raise OracleError(
                f"the oracle answered {shortened(reply.strip())!r} about {shortened(line)}, not yes or no"
            )
        return answer

    def __exit__(self, *error: object) -> None:
        if not self._is_busy:
            self._close_input()
            self._wait()
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._messenger.submit(self._close_pipes)
        self._messenger.shutdown(wait=False)

    def _exchange(self, line: str) -> str:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # the command has ended, but it may have written an answer first
            self._process.stdin.write(f"{line}\n".encode())
            self._process.stdin.flush()
        return self._process.stdout.readline(_LONGEST_ANSWER).decode("utf-8-sig", "replace")

    def _wait(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_EXIT)
        return self._process.returncode

    def _close_input(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _close_pipes(self) -> None:
        assert self._process.stdout
        self._close_input()
        self._process.stdout.close()
