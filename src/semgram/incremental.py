"""The Python API of the exact learner, one pair at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from semgram.api import Grammar, starting_lexicon
from semgram.data.files import FilePath
from semgram.learning.exact.learner import PATIENCE, Learner, Survivor
from semgram.learning.sources import read_examples
from semgram.notations import choose_notation


class ExactLearner:
    """Tellier's learner. It defers a pair that has more than `patience` new words until others have taught some.

    >>> learner = ExactLearner()
    >>> learner.add("John runs", "run(john)")
    >>> [hypothesis.name for hypothesis in learner.hypotheses()], learner.undetermined
    (['H1', 'H2'], ['John', 'runs'])
    """

    def __init__(
        self,
        *,
        notation: str = "logic",
        start_from: Grammar | FilePath | None = None,
        rules: str | None = None,
        trace: Callable[[str], None] | None = None,
        patience: int = PATIENCE,
    ) -> None:
        self._notation = choose_notation([], notation)
        self._learner = Learner(replace(starting_lexicon(start_from, rules), notation=self._notation), trace, patience)

    def add(self, sentence: str, meaning: object) -> None:
        """Learn from one more pair."""
        self._learner.add(*read_examples([(sentence, meaning)], self._notation))

    def hypotheses(self) -> Iterator[Survivor]:
        """The hypotheses that survive, the simplest first. Independent choices multiply, so there may be many."""
        return self._learner.hypotheses()

    @property
    def undetermined(self) -> list[str]:
        """The words about which the hypotheses differ."""
        return self._learner.undetermined

    @property
    def waiting(self) -> list[str]:
        """The sentences that are deferred, or that no hypothesis derives along with the others."""
        return [example.sentence for example in self._learner.waiting]

    def grammar(self) -> Grammar:
        """The grammar that `learn` would give for all the pairs so far, those that are waiting included."""
        return Grammar(*self._learner.result())
