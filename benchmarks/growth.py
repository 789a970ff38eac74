"""How time and memory grow with the pairs, the vocabulary and the length of sentences, in a generated language.

python benchmarks/growth.py [CURVE]... [--points N] [--plot FILE]
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from corpora import Rows, Task, matching
from harness import BEST_GUESS, latencies, percent, print_table, workspace
from languages import BASIC, Language, Phrase

import semgram
from semgram.notations import LOGIC
from semgram.terms import apply

PAIRS, WORDS, TEST_PAIRS = 10_000, 100, 200
COSTS = ("Learning (s)", "Learning (MB)", "Parsing (ms a sentence)", "Parsing (MB)")


class Reports(Language):
    """A language whose sentences can be of any length: "Ann says Bob thinks every goat sleeps"."""

    def __init__(self, words: int) -> None:
        super().__init__(0, words, (*BASIC, "attitude"))

    def long_pairs(self, count: int, length: int) -> Rows:
        found: Rows = []
        while len(found) < count:
            sentence = self._sentence(0.3)
            while len(sentence.words) < length:
                predicate, subject = self._apply("attitude", sentence, "transitive"), self._word("name")
                words = self._with_subject(predicate.words, subject.words)
                sentence = Phrase(words, apply(predicate.term, subject.term))
            if len(sentence.words) == length:
                found.append((" ".join(sentence.words), LOGIC.write(sentence.term)))
        return found


def short_sentences(pairs: int, words: int) -> Task:
    language, distinct = Reports(words), {}
    while (missing := TEST_PAIRS + pairs - len(distinct)) > 0:
        distinct.update(language.pairs(missing, shortest=4))
    rows: Rows = list(distinct.items())
    return Task(rows[TEST_PAIRS:], rows[:TEST_PAIRS])


def long_sentences(length: int) -> Task:
    language = Reports(WORDS)
    train = language.pairs(PAIRS // 10) + language.long_pairs(PAIRS // 100, length)
    return Task(train, language.long_pairs(TEST_PAIRS, length))


class Curve(NamedTuple):
    title: str
    sizes: tuple[int, ...]
    task: Callable[[int], Task]


CURVES = {
    "pairs": Curve("Training pairs", (2_400, 8_000, 24_000, 80_000, 240_000), lambda n: short_sentences(n, WORDS)),
    "vocabulary": Curve("Words in the language", (40, 125, 400, 1_250), lambda n: short_sentences(PAIRS, n)),
    "length": Curve("Words in a sentence", (10, 20, 50, 100), long_sentences),
}


class Point(NamedTuple):
    size: int
    costs: tuple[float, ...]
    marks: list[bool]

    def cells(self) -> list[str]:
        costs = [f"{cost:,.{digits}f}" for cost, digits in zip(self.costs, (1, 0, 2, 0), strict=True)]
        return [f"{self.size:,}", *costs, percent(self.marks)]


def measure(size: int, task: Task) -> Point:
    with workspace(task) as files:
        learning, parsing = files.learn(), files.parse(task.sentences, *BEST_GUESS)
        times = latencies(semgram.load(files.grammar).parse, task.sentences)[1:]  # the first builds the parser
    costs = learning.seconds, learning.megabytes, fmean(times), parsing.megabytes
    return Point(size, costs, task.marks(parsing.lines))


def plot(curves: dict[str, list[Point]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure((3.4 * len(curves), 7.5), layout="constrained")
    grid = figure.subplots(3, len(curves), sharex="col", sharey="row", squeeze=False)
    for (learning, parsing, memory), (title, points) in zip(grid.T, curves.items(), strict=True):
        sizes = [point.size for point in points]
        seconds, learning_memory, milliseconds, parsing_memory = zip(*(point.costs for point in points), strict=True)
        for axes, values in ((learning, seconds), (parsing, milliseconds)):
            axes.loglog(sizes, values, "o-", label="measured")
            axes.loglog(sizes, [values[0] * size / sizes[0] for size in sizes], ":", color="grey", label="linear")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.yaxis.set_major_formatter("{x:g}")
        memory.plot(sizes, learning_memory, "o-", label="learning")
        memory.plot(sizes, parsing_memory, "s-", label="parsing")
        memory.set_xticks(sizes, [f"{size:,}" for size in sizes], fontsize="small")
        memory.set_xlabel(title)
    for axes, label in zip(grid[:, 0], (COSTS[0], COSTS[2], "Peak memory (MB)"), strict=True):
        axes.set_ylabel(label)
        axes.legend(frameon=False)
    for axes in grid.flat:
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    grid[2, 0].set_ylim(bottom=0)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("curves", nargs="*", default=["*"], help=f"any of {', '.join(CURVES)} (default: all)")
    parser.add_argument("--points", type=int, metavar="N", help="measure only the N smallest sizes of each curve")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the curves in this SVG or PNG file")
    arguments, measured = parser.parse_args(), {}
    for title, sizes, task in map(CURVES.get, matching(arguments.curves, list(CURVES))):
        measured[title] = [measure(size, task(size)) for size in sizes[: arguments.points]]
        print_table([title, *COSTS, "Best guess right (%)"], map(Point.cells, measured[title]))
    if arguments.plot:
        plot(measured, arguments.plot)


if __name__ == "__main__":
    main()
