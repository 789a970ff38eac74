"""The speed of learning and parsing, through the command and through Python.

python benchmarks/speed.py CORPORA [TASK]... [--only TABLE]...
"""

import os
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from corpora import Task, chosen_tasks, load, task_parser
from harness import Run, command, cpu_seconds, latencies, print_table, python, workspace

import semgram

TASKS = ("geo-lambda", "scan-simple", "cogs", "atis")
BULK_LINES = 20_000
NAMES = 100_000
REPEATS = 5

ATTACHMENT = r"""
:- S, NP, N
ann => NP {ann}
the => NP/N {\P.the(P)}
goat => N {\x.goat(x)}
hill => N {\x.hill(x)}
saw => (S\NP)/NP {\y x.see(x,y)}
near => (N\N)/NP {\y P x.(P(x) & near(x,y))}
near => ((S\NP)\(S\NP))/NP {\y P x.at(P(x),y)}
"""

Tasks = list[tuple[str, Task]]
Table = Iterator[list[str]]  # its header, then its rows


def bulk(task: Task, lines: int = BULK_LINES) -> list[str]:
    return list(islice(cycle(task.sentences), max(lines, len(task.test))))


def learning_and_parsing(tasks: Tasks) -> Table:
    yield [
        *("Task", "`learn` (s)", "Memory (MB)", "Python `learn` (s)", "`parse` (sentences/s)"),
        *("Python `parse` (sentences/s)", "Median (ms)", "99th percentile (ms)"),
    ]
    for name, task in tasks:
        with workspace(task) as files:
            learning, parsing = files.learn(), files.parse(bulk(task))
            grammar = _ready(semgram.load(files.grammar), task)
        times = latencies(grammar.parse, task.sentences)
        yield [
            *(f"`{name}`", f"{learning.seconds:.1f}", f"{learning.megabytes:.0f}", f"{cpu_seconds(task.learn):.1f}"),
            *(f"{len(parsing.lines) / parsing.seconds:,.0f}", f"{1000 * len(times) / sum(times):,.0f}"),
            *(f"{median(times):.2f}", f"{quantiles(times, n=100, method='inclusive')[-1]:.2f}"),
        ]


def two_jobs(tasks: Tasks) -> Table:
    yield ["Work", "One job (s)", "Two jobs (s)", "Speed-up", "Same output"]
    for name, task in tasks:
        with workspace(task) as files:
            works = {
                "learn": lambda *options: files.learn(*options)._replace(lines=files.grammar.read_bytes()),
                "parse": partial(files.parse, bulk(task, 5 * BULK_LINES)),
                "eval --folds 2": partial(files.cross_validate, "--folds", 2),
            }
            for title, work in works.items():
                one, two = work("--jobs", 1), work("--jobs", 2)
                yield [
                    *(f"`{title}` on `{name}`", f"{one.elapsed:.1f}", f"{two.elapsed:.1f}"),
                    *(f"{one.elapsed / two.elapsed:.2f}", "yes" if one.lines == two.lines else "no"),
                ]


def start_up(tasks: Tasks) -> Table:
    yield ["Whole process", "Time (s)"]
    name, task = tasks[0]
    with workspace(task) as files:
        files.learn()
        # Numba and NLTK import these if they are installed, which would slow NLTK most and flatter semgram.
        for module in ("scipy", "sklearn"):
            (files.folder / f"{module}.py").write_text("raise ImportError")
        path = os.pathsep.join([str(files.folder), *sys.path])

        def row(title: str, run: Callable[..., Run], repeats: int = REPEATS) -> list[str]:
            return [title, f"{median(run(PYTHONPATH=path).elapsed for _ in range(repeats)):.2f}"]

        answer = partial(command, "parse", files.grammar, task.sentences[0])
        yield row("`semgram --help`", partial(command, "--help"))
        yield row(f"`semgram parse`, one sentence of `{name}`", answer)
        yield row("The same, first run after installing", partial(answer, NUMBA_CACHE_DIR=str(files.folder)), 1)
        yield row('`python -c "import nltk"`', partial(python, "-c", "import nltk"))


def beside_nltk(_: Tasks) -> Table:
    from nltk.ccg import chart, lexicon

    theirs = chart.CCGChartParser(lexicon.fromstring(ATTACHMENT, include_semantics=True), chart.ApplicationRuleSet)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "attachment.ccg")).write_text(ATTACHMENT)
        ours = semgram.load(path)
    yield ["Words", "semgram (ms)", "NLTK (ms)", "Ratio"]
    chance, parse = random.Random(0), partial(ours.parse, min_confidence=0)
    assert parse("ann saw the goat near the hill")
    for phrases, their_repeats in ((2, REPEATS), (5, REPEATS), (9, 1)):  # NLTK takes half a minute for the last
        nouns = [chance.choices(["goat", "hill"], k=1 + phrases) for _ in range(REPEATS)]
        sentences = ["ann saw the " + " near the ".join(chosen) for chosen in nouns]
        our_time = median(latencies(parse, sentences))
        their_time = median(latencies(lambda text: next(iter(theirs.parse(text.split()))), sentences[:their_repeats]))
        assert all(map(parse, sentences))
        yield [str(4 + 3 * phrases), f"{our_time:.2f}", f"{their_time:,.1f}", f"{their_time / our_time:,.0f}"]


def many_names(_: Tasks) -> Table:
    yield ["Added names", "First answer (s)", "Memory (MB)", "`parse` (sentences/s)", "Python `parse` (sentences/s)"]
    task, chance = load(Path(), "home"), random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)).title() for _ in range(NAMES // 10)]
    people = [" ".join(chance.choices(words, k=2)) for _ in range(NAMES)]
    with workspace(task) as files:
        files.learn()
        (names := files.folder / "more.tsv").write_text("".join(f'{name}\t"{name}"\tcontact\n' for name in people))
        grammar, sentences = semgram.load(files.grammar), bulk(task)
        for count, options, known in ((0, (), grammar), (NAMES, ("--names", names), grammar.with_names(names))):
            first, parsing = files.parse(sentences[:1], *options), files.parse(sentences, *options)
            times = latencies(_ready(known, task).parse, sentences)
            yield [
                *(f"{count:,}", f"{first.seconds:.2f}", f"{parsing.megabytes:.0f}"),
                *(f"{len(sentences) / parsing.seconds:,.0f}", f"{1000 * len(times) / sum(times):,.0f}"),
            ]


def streaming(_: Tasks) -> Table:
    yield ["Distinct lines", "`parse` (s)", "Memory (MB)"]
    with workspace(load(Path(), "home")) as files:
        files.learn()
        for count in (BULK_LINES, 10 * BULK_LINES):
            run = files.parse(f"set the oven to {at} and add item{at} to the list" for at in range(count))
            yield [f"{count:,}", f"{run.seconds:.1f}", f"{run.megabytes:.0f}"]


def _ready(grammar: semgram.Grammar, task: Task) -> semgram.Grammar:
    """A grammar builds its parser for its first sentence."""
    grammar.parse(task.train[0][0])
    return grammar


TABLES = {
    "tasks": learning_and_parsing,
    "start": start_up,
    "nltk": beside_nltk,
    "names": many_names,
    "stream": streaming,
    "jobs": two_jobs,
}


def main() -> None:
    parser = task_parser(__doc__, TASKS)
    parser.add_argument("--only", choices=TABLES, action="append", help="print this table alone; repeatable")
    arguments = parser.parse_args()
    tasks = list(chosen_tasks(arguments))
    for name in arguments.only or TABLES:
        table = TABLES[name](tasks)
        print_table(next(table), table)


if __name__ == "__main__":
    main()
