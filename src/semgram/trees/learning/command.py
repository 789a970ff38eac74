"""An outside program as the oracle. It gets one question a line, and answers each with a line of yes or no."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import TIMEOUT_MAX
from typing import Self

from semgram.errors import OracleError, SemgramError
from semgram.trees.learning.oracle import read_answer
from semgram.trees.text import shortened

TIMEOUT = 30.0
_LONGEST_ANSWER = 1000
_SECONDS_TO_EXIT = 1.0


class CommandOracle:
    """Starts a shell command for the length of a `with` block, and is called as any other oracle is."""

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
        with suppress(OSError):  # it has ended, perhaps with a last word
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
