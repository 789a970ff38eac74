"""How much off-topic input a grammar refuses by default, what that costs, and how well confidence is calibrated.

python benchmarks/refusal.py CORPORA [TASK]... [--dev]
"""

import random
from collections.abc import Sequence
from statistics import fmean

from corpora import Task, chosen_tasks, load, task_parser
from harness import percent, print_table

# One task for each corpus. A task is about the topic with which its name starts.
TOPICS = {
    "scan": "scan-simple",
    "cogs": "cogs",
    "geo": "geo-lambda",
    "atis": "atis",
    "eve": "eve",
    "pizza": "pizza",
    "reminder": "reminder-25",
}
SAMPLE = 500
BINS = 5

Guess = tuple[float, bool]  # its confidence, and whether it is right


def sample(task: Task) -> list[str]:
    sentences = list(dict.fromkeys(task.sentences))
    return random.Random(0).sample(sentences, min(SAMPLE, len(sentences)))


def measure(name: str, task: Task, samples: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """The task's row in each of the two tables."""
    grammar = task.learn()
    refused = {
        topic: [] if name.startswith(topic) else [not result for result in grammar.parse_all(sentences)]
        for topic, sentences in samples.items()
    }
    missing = [not result for result in grammar.parse_all(task.refuse)]
    guesses = list(grammar.parse_all(task.sentences, min_confidence=0))
    answers = [result.meaning for result in grammar.parse_all(task.sentences)]
    guessed_right, answered_right = task.marks([guess.meaning for guess in guesses]), task.marks(answers)
    kept = [now for before, now in zip(guessed_right, answered_right, strict=True) if before]
    precision = [is_right for answer, is_right in zip(answers, answered_right, strict=True) if answer]
    bins = binned([(guess.confidence, right) for guess, right in zip(guesses, guessed_right, strict=True) if guess])
    shares = (kept, precision, [flag for flags in refused.values() for flag in flags], missing)
    cells = [f"{percent([is_right for _, is_right in bin_])} of {len(bin_):,}" if bin_ else "-" for bin_ in bins]
    return [f"`{name}`", *map(percent, shares)], [f"`{name}`", f"{100 * calibration_error(bins):.1f}", *cells]


def binned(guesses: Sequence[Guess]) -> list[list[Guess]]:
    return [[guess for guess in guesses if min(int(guess[0] * BINS), BINS - 1) == at] for at in range(BINS)]


def calibration_error(bins: Sequence[Sequence[Guess]]) -> float:
    """The gap between a bin's mean confidence and its share of right guesses, averaged over the guesses."""
    gaps = [abs(fmean(confidence - is_right for confidence, is_right in bin_)) if bin_ else 0 for bin_ in bins]
    return fmean(gaps, [len(bin_) for bin_ in bins]) if any(bins) else 0


def main() -> None:
    arguments = task_parser(
        __doc__, ("home", "home-assistant", "hwu", "snips", "reminder-25", "geo-lambda", "pizza")
    ).parse_args()
    samples = {topic: sample(load(arguments.corpora, name, arguments.dev)) for topic, name in TOPICS.items()}
    refusal, calibration = zip(*(measure(name, task, samples) for name, task in chosen_tasks(arguments)), strict=True)
    print_table(
        [
            "Grammar",
            "Right answers kept (%)",
            "Precision (%)",
            "Off-topic refused (%)",
            "Missing functions refused (%)",
        ],
        refusal,
    )
    ranges = [f"Right at {at / BINS:g} to {(at + 1) / BINS:g} (%)" for at in range(BINS)]
    print_table(["Grammar", "Calibration error (points)", *ranges], calibration)


if __name__ == "__main__":
    main()
