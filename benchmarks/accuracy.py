"""Exact match on each task, with the cost of learning it, through the command with default settings.

python benchmarks/accuracy.py CORPORA [TASK]... [--dev]
"""

from corpora import Task, chosen_tasks, task_parser
from harness import BEST_GUESS, percent, print_table, workspace

HEADER = (
    *("Task", "Training pairs", "Best guess right (%)", "Right by default (%)", "Wrong by default (%)"),
    *("Learning (s)", "Memory (MB)", "Grammar (kB)"),
)


def measure(name: str, task: Task) -> list[str]:
    with workspace(task) as files:
        learning = files.learn()
        guesses, answers = files.parse(task.sentences, *BEST_GUESS).lines, files.parse(task.sentences).lines
        wrong = [bool(answer) and not mark for answer, mark in zip(answers, task.marks(answers), strict=True)]
        return [
            *(f"`{name}`", f"{len(task.train):,}", percent(task.marks(guesses)), percent(task.marks(answers))),
            *(percent(wrong), f"{learning.seconds:.1f}", f"{learning.megabytes:.0f}"),
            f"{files.grammar.stat().st_size / 1000:,.0f}",
        ]


if __name__ == "__main__":
    print_table(HEADER, (measure(name, task) for name, task in chosen_tasks(task_parser(__doc__).parse_args())))
