"""How well a grammar parses pairs that it has not seen."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from semgram.errors import SemgramError
from semgram.learning.corpus import Corpus, Example
from semgram.notations import Notation
from semgram.parsing.result import Result


class Outcome(NamedTuple):
    """What parsing one example's sentence gave."""

    example: Example
    expected: str
    answer: str | None
    is_right: bool
    reason: str  # why there is no answer


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Outcomes, and their shares from 0 to 1. An answer is right if its term equals the example's."""

    outcomes: list[Outcome]

    @property
    def exact_match(self) -> float:
        return _share([outcome.is_right for outcome in self.outcomes])

    @property
    def answered(self) -> float:
        return _share([outcome.answer is not None for outcome in self.outcomes])

    @property
    def precision(self) -> float:
        """The share of answers that are right."""
        return _share([outcome.is_right for outcome in self.outcomes if outcome.answer is not None])

    @property
    def errors(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_right]

    @property
    def by_label(self) -> dict[str, "Evaluation"]:
        groups = defaultdict(list)
        for outcome in self.outcomes:
            groups[outcome.example.label].append(outcome)
        return {label: Evaluation(groups[label]) for label in sorted(groups)} if any(groups) else {}

    def __repr__(self) -> str:
        return (
            f"<Evaluation of {len(self.outcomes):,} pairs: {self.exact_match:.1%} exact, "
            f"{self.answered:.1%} answered, {self.precision:.1%} precision>"
        )


def judge(parse: Callable[[str], Result], notation: Notation, example: Example) -> Outcome:
    result = parse(example.sentence)
    is_right = notation.agree(result.term, example.term)
    if example.text:
        is_right = example.text.replace(" ", "") == (result.meaning or "").replace(" ", "")
    return Outcome(example, example.text or notation.write(example.term), result.meaning, is_right, result.reason)


def split(corpus: Corpus, folds: int) -> list[tuple[Corpus, list[Example]]]:
    """Each fold's training corpus and test examples. Repeats of a sentence share a fold, so none is tested as seen."""
    sentences = list(dict.fromkeys(example.sentence for example in corpus.examples))
    if not 2 <= folds <= len(sentences):
        raise SemgramError(f"cannot make {folds} folds: give from 2 to the number of sentences, {len(sentences)}")
    random.Random(0).shuffle(sentences)
    fold_of = {sentence: position % folds for position, sentence in enumerate(sentences)}
    return [
        (
            replace(corpus, examples=[example for example in corpus.examples if fold_of[example.sentence] != fold]),
            [example for example in corpus.examples if fold_of[example.sentence] == fold],
        )
        for fold in range(folds)
    ]


def in_order_of(examples: list[Example], outcomes: Iterable[Outcome]) -> list[Outcome]:
    found = {outcome.example: outcome for outcome in outcomes}
    return [found[example] for example in examples]


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0
