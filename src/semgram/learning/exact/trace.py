"""The learner's steps in words: which hypotheses survive each pair, and why the others died."""

from collections.abc import Callable, Iterable, Sequence

from semgram.grammar.lexicon import Entry
from semgram.grammar.lexicon_file import entry_line
from semgram.learning.exact.background import Background
from semgram.learning.exact.hypotheses import Hypothesis
from semgram.learning.exact.inference import Inference
from semgram.learning.exact.naming import Names
from semgram.learning.exact.senses import Pair, traces
from semgram.notations import LOGIC

_SHOWN = 12  # hypotheses of each fate, for one pair


class Tracer:
    def __init__(self, write: Callable[[str], None], background: Background, names: Names) -> None:
        self.write, self.background, self.names = write, background, names
        self._pair: Pair | None = None

    def say(self, pair: Pair, text: str) -> None:
        """Write a line, under the heading of its pair."""
        if pair is not self._pair:
            self._pair, sentence = pair, " ".join(map(self.background.spelling, pair.words))
            self.write(f"{sentence}  =>  {LOGIC.write(pair.term)}")
        self.write(f"  {text}")

    def deaths(self, inference: Inference, pair: Pair, dead: Sequence[Hypothesis]) -> None:
        for hypothesis in dead[:_SHOWN]:
            self.say(pair, f"{hypothesis.name or 'the hypothesis'} dies: {self._reason(inference, pair, hypothesis)}")
        self._more(pair, dead, "die")

    def survivors(self, inference: Inference, pair: Pair, kept: Sequence[Hypothesis], complicated: int) -> None:
        for hypothesis in kept[:_SHOWN]:
            self.entries(inference, pair, hypothesis, hypothesis.senses)
        self._more(pair, kept, "survive")
        if complicated:
            self.say(pair, f"set aside as less simple: {complicated}")

    def entries(self, inference: Inference, pair: Pair, hypothesis: Hypothesis, words: Iterable[str]) -> None:
        lines = [
            entry_line(Entry(self.background.spelling(word), self.names.of(category), term))
            for word in dict.fromkeys(words)
            for category, term in inference.space.lookup([word], hypothesis)[0]
        ]
        for number, line in enumerate(lines or ["derives it"]):
            self.say(pair, f"{'' if number else hypothesis.name or 'all':<5} {line}")

    def _more(self, pair: Pair, hypotheses: Sequence[Hypothesis], fate: str) -> None:
        if len(hypotheses) > _SHOWN:
            self.say(pair, f"and {len(hypotheses) - _SHOWN:,} more {fate}")

    def _reason(self, inference: Inference, pair: Pair, hypothesis: Hypothesis) -> str:
        leaves, meaning = inference.space.lookup(pair.words, hypothesis), LOGIC.write(pair.term)
        words = dict(zip(map(self.background.spelling, pair.words), leaves, strict=True))
        for word, senses in words.items():
            if senses and not any(traces(sense.term) <= traces(pair.term) for sense in senses):
                return f"{word!r} means {LOGIC.write(senses[0].term)}, which is no part of {meaning}"
        if new := [repr(word) for word, senses in words.items() if not senses]:
            return f"no simple enough category and meaning for {' and '.join(new)} gives {meaning}"
        readings = inference.readings(leaves)
        return f"it gives {LOGIC.write(readings[0])}" if readings else "the categories do not combine"
