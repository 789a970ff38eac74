"""Fit the coefficients of the confidence model, and check them on corpora that are left out of the fit.

python benchmarks/confidence.py CORPORA [TASK]... [--jobs N]

It reads no test set. Each training set is cross-validated. Where it has functions, a third of them is also held out,
as requests that a grammar must refuse. Copy the last line to src/semgram/parsing/confidence.py.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from corpora import Task, load, matching, task_parser
from harness import percent, print_table
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression

from semgram.learning.statistical.shapes import infer_shapes
from semgram.parsing.confidence import MIN_CONFIDENCE, Signs, signs_of
from semgram.parsing.parser import Parser

TASKS = (
    *("home", "home-assistant", "hwu", "snips", "reminder-25", "reminder-sample", "pizza"),
    *("geo-lambda", "geo-funql-de", "atis", "eve", "scan-simple_p1"),
)
HELD_OUT = 700  # pairs are enough for a task; more would not make it count for more
STRAY_WEIGHT = 0.3  # of the requests for missing functions, beside the task's own pairs


class Sample(NamedTuple):
    """The readings of held-out sentences that nothing objects to."""

    name: str
    is_stray: bool
    sentences: int
    signs: np.ndarray
    marks: np.ndarray

    @property
    def corpus(self) -> str:
        return self.name.partition("-")[0] if self.name != "home-assistant" else self.name


def splits(task: Task) -> Iterator[tuple[bool, Task]]:
    for fold in range(min(5, -(-5 * HELD_OUT // len(task.train)))):
        yield False, task.development(fold)
    terms = [task.notation.read(meaning) for _, meaning in task.train]
    shapes = infer_shapes(terms)
    functions = sorted({function for term in terms for function in shapes.functions(term)})
    for seed in range(2 if shapes.tags else 0):
        missing = set(random.Random(seed).sample(functions, len(functions) // 3))
        is_kept = [missing.isdisjoint(shapes.functions(term)) for term in terms]
        train, test = (
            [row for row, own in zip(task.train, is_kept, strict=True) if own == side] for side in (True, False)
        )
        yield True, replace(task, train=train, test=test[: HELD_OUT // 2])


def observe(task: Task) -> list[tuple[Signs, bool]]:
    lexicon = task.learn().lexicon
    parser, found = Parser(lexicon), []
    for sentence, meaning in task.test:
        verdict = parser.verdict(sentence)
        if verdict and not verdict.objections:
            found.append(
                (signs_of(verdict.account, lexicon, lexicon.fitted.evidence), task.is_right(verdict.meaning, meaning))
            )
    return found


def collect(tasks: dict[str, Task], jobs: int) -> list[Sample]:
    work = [(name, *split) for name, task in tasks.items() for split in splits(task)]
    observed = Parallel(jobs)(delayed(observe)(task) for *_, task in work)
    samples = []
    for key in dict.fromkeys(each[:2] for each in work):
        own = [(each[2], found) for each, found in zip(work, observed, strict=True) if each[:2] == key]
        rows = [row for _, found in own for row in found]
        signs = np.array([signs for signs, _ in rows], float).reshape(-1, len(Signs._fields))
        samples.append(
            Sample(*key, sum(len(task.test) for task, _ in own), signs, np.array([m for _, m in rows], bool))
        )
    return samples


def fit(samples: Sequence[Sample]) -> np.ndarray:
    weights = [
        np.full(len(each.marks), min(1, HELD_OUT / each.sentences) * (STRAY_WEIGHT if each.is_stray else 1))
        for each in samples
    ]
    signs, marks = np.vstack([each.signs for each in samples]), np.concatenate([each.marks for each in samples])
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    return model.fit(signs, marks, np.concatenate(weights)).coef_[0]


def checked(sample: Sample, samples: Sequence[Sample]) -> list[str]:
    """A row of the table, by a model that has seen nothing of the sample's corpus."""
    chances = 1 / (1 + np.exp(-sample.signs @ fit([each for each in samples if each.corpus != sample.corpus])))
    is_answered, unanswered = chances >= MIN_CONFIDENCE, [False] * (sample.sentences - len(chances))
    right, wrong = (percent([*(is_answered & marks), *unanswered]) for marks in (sample.marks, ~sample.marks))
    if sample.is_stray:
        return [f"`{sample.name}`, missing functions", f"{sample.sentences:,}", "-", wrong, "-", "-"]
    precision, confidence = percent(list(sample.marks[is_answered])), f"{100 * chances[is_answered].mean():.1f}"
    return [f"`{sample.name}`", f"{sample.sentences:,}", right, wrong, precision, confidence]


def main() -> None:
    parser = task_parser(__doc__, TASKS)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    samples = collect({name: load(arguments.corpora, name) for name in matching(arguments.tasks)}, arguments.jobs)
    header = ["Left out", "Sentences", "Right (%)", "Wrong (%)", "Precision (%)", "Mean confidence (%)"]
    print_table(header, (checked(sample, samples) for sample in samples))
    print(f"COEFFICIENTS = {Signs(*fit(samples).round(2).tolist())}")


if __name__ == "__main__":
    main()
