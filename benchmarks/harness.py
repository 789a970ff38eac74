"""What the benchmarks share: measuring whole processes, learning a task through the command, and tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from corpora import EXAMPLES, Task

import semgram
from semgram.display.text import percent as as_percent

BEST_GUESS = ("--min-confidence", "0")

# A process starts with its parent's peak memory, so a small one stands between the benchmark and what it measures.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
elapsed = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, elapsed, usage.ru_maxrss)
"""
_MAXRSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Run(NamedTuple):
    lines: list[str]
    seconds: float  # of CPU time
    elapsed: float
    megabytes: float


def python(*arguments: object, lines: Iterable[str] = (), **variables: str) -> Run:
    """Run this interpreter with `lines` as its input, and with more environment variables."""
    command = [sys.executable, "-S", "-c", _MEASURE, *map(str, arguments)]
    text = "".join(f"{line}\n" for line in lines)
    environment = os.environ | variables
    process = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", env=environment, check=True)
    *output, usage = process.stdout.removesuffix("\n").split("\n")
    status, seconds, elapsed, memory = map(float, usage.split())
    if status not in (0, 1) or "Traceback" in process.stderr:  # 1 is for input that had no answer
        raise SystemExit(f"{' '.join(command[4:])} failed with status {status:.0f}:\n{process.stderr[-2000:]}")
    return Run(output, seconds, elapsed, memory / _MAXRSS_PER_MEGABYTE)


def command(*arguments: object, lines: Iterable[str] = (), **variables: str) -> Run:
    return python("-m", "semgram", *arguments, lines=lines, **variables)


class Workspace(NamedTuple):
    """A task's files, and the commands on them."""

    task: Task
    folder: Path

    @property
    def grammar(self) -> Path:
        return self.folder / "learned.grammar"

    def learn(self, *options: object) -> Run:
        return command("learn", *self._training, "-o", self.grammar, *options)

    def cross_validate(self, *options: object) -> Run:
        return command("eval", *self._training, *options)

    def parse(self, sentences: Iterable[str], *options: object) -> Run:
        return command("parse", self.grammar, *options, lines=sentences)

    @property
    def _training(self) -> list[object]:
        names = ["--names", self.folder / "names.tsv"] if self.task.names else []
        return [self.folder / "train.tsv", *names, "--unordered", ",".join(self.task.unordered)]


@contextmanager
def workspace(task: Task) -> Iterator[Workspace]:
    load_kernels()
    with TemporaryDirectory() as folder:
        task.export(Path(folder))
        yield Workspace(task, Path(folder))


@cache
def load_kernels() -> None:
    """Keep compiling out of the figures, here and in the processes that follow."""
    semgram.cross_validate(EXAMPLES / "farm.tsv", folds=2)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def latencies(parse: Callable[[str], object], sentences: Iterable[str]) -> list[float]:
    """The milliseconds of CPU time that each sentence takes."""
    return [1000 * cpu_seconds(partial(parse, sentence)) for sentence in sentences]


def percent(flags: Sequence[object]) -> str:
    return as_percent(sum(map(bool, flags)) / len(flags)).removesuffix("%") if flags else "-"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
