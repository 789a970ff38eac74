"""What learning may spend: the user's queries and seconds, and steps, which keep time and memory bounded."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from semgram.trees.learning.oracle import Oracle
from semgram.trees.tree import Phrase

_STEPS_PER_QUERY = 30


class Exhausted(Exception):
    """Learning stops early. The message says why."""


class TooManySteps(Exception):
    """An allowance of steps is spent."""


class Budget:
    def __init__(self, oracle: Oracle, max_queries: float, max_seconds: float) -> None:
        self.oracle, self.max_queries, self.max_seconds = oracle, max_queries, max_seconds
        self.steps = 0
        self._last_step = self._last_query = self._deadline = math.inf

    def renew(self) -> None:
        self._last_query = self.oracle.queries + self.max_queries
        self._deadline = time.monotonic() + self.max_seconds

    @contextmanager
    def allowing(self, steps: int) -> Iterator[None]:
        """Raise TooManySteps after this many more, or sooner if an outer allowance ends."""
        outer, self._last_step = self._last_step, min(self._last_step, self.steps + steps)
        try:
            yield
        except RecursionError:
            raise TooManySteps from None
        finally:
            self._last_step = outer

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > self._last_step:
            raise TooManySteps
        if time.monotonic() > self._deadline:
            raise Exhausted(f"the budget of {self.max_seconds:g} seconds ran out")

    def ask(self, phrase: Phrase) -> bool:
        if (answer := self.oracle.answers.get(phrase)) is not None:
            self.spend()
            return answer
        self.spend(_STEPS_PER_QUERY)
        if self.oracle.queries >= self._last_query and phrase not in self.oracle.saved:
            raise Exhausted(f"the budget of {self.max_queries:,} queries ran out")
        return self.oracle.ask(phrase)
