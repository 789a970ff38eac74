"""How well a grammar parses pairs that it has not seen, and refuses the sentences that it must.

Each sentence is parsed once. Its outcome keeps the best guess, from which the outcome at any threshold follows.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from semgram.data.corpus import Corpus, Example
from semgram.data.tokens import plain_words, words_of
from semgram.display.text import percent
from semgram.errors import SemgramError
from semgram.grammar.classes import Classes
from semgram.grammar.lexicon import Lexicon
from semgram.notations.base import quote
from semgram.parallel import SENTENCES_PER_BATCH, parallel_map
from semgram.parsing.parser import Parser
from semgram.parsing.result import Reading
from semgram.terms import ARGUMENTS, LIST, RECORD, Kind, Term, constant
from semgram.terms.encodings import composed
from semgram.terms.schema import ANY_TEXT

THRESHOLDS = (0.0, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99)

# An example, and the pairs that have its sentence. A sentence to refuse has none.
TestItem = tuple[Example, list[Example]]


class Confusion(NamedTuple):
    """How a wrong answer differs from the expected meaning, in a form that similar mistakes share.

    For "dim the hall to 5", the answer `dim(scene="hall", level=5)` lacks `room=<text>` and has `scene=<text>` instead.
    Both sides are empty if the symbols are right and their arrangement is not.
    """

    missing: tuple[str, ...] = ()
    instead: tuple[str, ...] = ()


class BestGuess(NamedTuple):
    """A sentence's best reading, whether or not it was given as the answer."""

    meaning: str
    confidence: float
    is_right: bool
    confusion: Confusion | None = None  # of a wrong guess for a pair


class Outcome(NamedTuple):
    """What parsing one example's sentence gave."""

    example: Example
    expected: str  # empty for a sentence to refuse
    answer: str | None
    is_right: bool
    reason: str  # why there is no answer
    guess: BestGuess | None = None

    def at(self, min_confidence: float) -> "Outcome":
        if not self.guess:
            return self
        if self.guess.confidence >= min_confidence:
            return self._replace(answer=self.guess.meaning, is_right=self.guess.is_right, reason="")
        reason = self.reason or f"the confidence is only {self.guess.confidence:.2f}"
        return self._replace(answer=None, is_right=not self.expected, reason=reason)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Outcomes, and their shares from 0 to 1. An answer is right if it equals any meaning listed for its sentence."""

    outcomes: list[Outcome]  # of the pairs, which are all that the shares count
    refusals: list[Outcome] = field(default_factory=list)  # of the sentences that must get no answer

    @property
    def right(self) -> float:
        return _share([outcome.is_right for outcome in self.outcomes])

    @property
    def wrong(self) -> float:
        return _share([outcome.answer is not None and not outcome.is_right for outcome in self.outcomes])

    @property
    def refused(self) -> float:
        return _share([outcome.answer is None for outcome in self.outcomes])

    @property
    def exact_match(self) -> float:
        """What papers call `right`."""
        return self.right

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
    def false_answers(self) -> list[Outcome]:
        """The sentences to refuse that were answered."""
        return [outcome for outcome in self.refusals if not outcome.is_right]

    @property
    def confusions(self) -> list[tuple[Confusion, int]]:
        """How the wrong answers differ from their meanings, with how many do so, the commonest first."""
        guesses = [outcome.guess for outcome in self.errors if outcome.answer is not None]
        return Counter(guess.confusion for guess in guesses if guess and guess.confusion).most_common()

    @property
    def by_label(self) -> dict[str, "Evaluation"]:
        groups = defaultdict(list)
        for outcome in self.outcomes:
            groups[outcome.example.label].append(outcome)
        return {label: Evaluation(groups[label]) for label in sorted(groups)} if any(groups) else {}

    @property
    def by_threshold(self) -> dict[float, "Evaluation"]:
        return {threshold: self.at(threshold) for threshold in THRESHOLDS}

    def at(self, min_confidence: float) -> "Evaluation":
        """The evaluation that this threshold would have given."""
        return Evaluation(*([each.at(min_confidence) for each in some] for some in (self.outcomes, self.refusals)))

    def __repr__(self) -> str:
        refusals = f"; {len(self.false_answers):,} of {len(self.refusals):,} to refuse answered" * bool(self.refusals)
        return (
            f"<Evaluation of {len(self.outcomes):,} pairs: {percent(self.right)} right, "
            f"{percent(self.wrong)} wrong, {percent(self.refused)} refused{refusals}>"
        )


def evaluate(
    parser: Parser, pairs: list[Example], refusals: list[Example], min_confidence: float | None, jobs: int = 1
) -> Evaluation:
    scorer = _Scorer(parser, min_confidence)
    outcomes = list(parallel_map(scorer, _questions(pairs, refusals), jobs, SENTENCES_PER_BATCH))
    return Evaluation(outcomes[: len(pairs)], outcomes[len(pairs) :])


class _Scorer:
    """Gives each question its outcome."""

    def __init__(self, parser: Parser, min_confidence: float | None) -> None:
        self._parse = partial(parser.parse, min_confidence=min_confidence)
        self._notation, self._comparer = parser.lexicon.notation, _Comparer(parser.lexicon)

    def __call__(self, question: TestItem) -> Outcome:
        example, pairs = question
        result = self._parse(example.sentence)
        reading = result.readings[0] if result else result.refused
        guess = self._guess(reading, example, pairs) if reading else None
        expected = (example.text or self._notation.write(example.term)) if pairs else ""
        is_right = guess.is_right if result and guess else not pairs
        return Outcome(example, expected, result.meaning, is_right, result.reason, guess)

    def _guess(self, reading: Reading, example: Example, pairs: list[Example]) -> BestGuess:
        is_right = any(self._means(reading, pair) for pair in pairs)
        is_confused = pairs and not is_right
        confusion = self._comparer.confusion(example.sentence, example.term, reading.term) if is_confused else None
        return BestGuess(reading.meaning, reading.confidence, is_right, confusion)

    def _means(self, reading: Reading, pair: Example) -> bool:
        if pair.text:
            return composed(pair.text).replace(" ", "") == composed(reading.meaning).replace(" ", "")
        return self._notation.agree(reading.term, pair.term)


def _questions(pairs: list[Example], refusals: list[Example]) -> Iterator[TestItem]:
    """The pairs, and then the sentences to refuse."""
    keys, alike = list(map(_normalised, pairs)), defaultdict[object, dict[object, Example]](dict)
    for key, pair in zip(keys, pairs, strict=True):
        alike[key][pair.term, pair.text] = pair
    yield from ((pair, list(alike[key].values())) for key, pair in zip(keys, pairs, strict=True))
    yield from ((refusal, []) for refusal in refusals)


def split(corpus: Corpus, folds: int) -> list[tuple[Corpus, Corpus]]:
    """Each fold's training and test parts. Repeats of a sentence share a fold, so none is tested as seen."""
    fold_of = _dealt(corpus.examples, folds)
    if not 2 <= folds <= len(fold_of):
        raise SemgramError(f"cannot make {folds} folds: give from 2 to the number of sentences, {len(fold_of)}")
    # The sentences to refuse are dealt separately, so that giving them does not change the folds of the pairs.
    fold_of = _dealt(corpus.refusals, folds) | fold_of
    places = {each.sentence: fold_of[_normalised(each)] for each in [*corpus.examples, *corpus.refusals]}

    def part(fold: int, is_tested: bool) -> Corpus:
        examples, refusals = (
            [each for each in some if (places[each.sentence] == fold) == is_tested]
            for some in (corpus.examples, corpus.refusals)
        )
        return replace(corpus, examples=examples, refusals=refusals)

    return [(part(fold, is_tested=False), part(fold, is_tested=True)) for fold in range(folds)]


def in_order_of(examples: list[Example], outcomes: Iterable[Outcome]) -> list[Outcome]:
    found = {outcome.example: outcome for outcome in outcomes}
    return [found[example] for example in examples]


def _dealt(examples: list[Example], folds: int) -> dict[tuple[str, ...], int]:
    """The fold of each distinct sentence, which is the same in every run."""
    sentences = list(dict.fromkeys(map(_normalised, examples)))
    random.Random(0).shuffle(sentences)
    return {sentence: position % folds for position, sentence in enumerate(sentences)}


def _normalised(example: Example) -> tuple[str, ...]:
    """A key that is equal for sentences that differ only in case and spacing, whatever their script."""
    return words_of(example.sentence, "letters")


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0


class _Part(NamedTuple):
    symbol: Term
    slot: Term | None = None  # of a string or a number: the role or head that it stands under


class _Comparer:
    """Finds the confusion between an expected meaning and a wrong answer."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._notation, self._classes = lexicon.notation, Classes(lexicon)

    def confusion(self, sentence: str, expected: Term, answer: Term) -> Confusion:
        wanted, given = Counter(_parts(expected)), Counter(_parts(answer))
        missing, extra = wanted - given, given - wanted
        return Confusion(self._unmatched(missing, extra, sentence), self._unmatched(extra, missing, sentence))

    def _unmatched(self, parts: Counter[_Part], others: Counter[_Part], sentence: str) -> tuple[str, ...]:
        """The parts that are not just another way to write one of the others. A slot is named once, with its value."""
        left = [part for part in parts if not any(self._agree(part, other) for other in others)]
        slots = {part.slot for part in left}
        return tuple(sorted({self._name(part, sentence) for part in left if part.symbol not in slots}))

    def _agree(self, part: _Part, other: _Part) -> bool:
        return all(a is b or (a and b and self._notation.agree(a, b)) for a, b in zip(part, other, strict=True))

    def _name(self, part: _Part, sentence: str) -> str:
        symbol, name = part.symbol, part.symbol.label
        if symbol.kind is Kind.NUMBER:
            name = "<number>"
        elif symbol.kind is Kind.STRING:
            is_copied = self._classes.leader(symbol) is ANY_TEXT and _letters(name) in _letters(sentence)
            name = "<text>" if is_copied else quote(name)
        return f"{part.slot.label}={name}" if part.slot else name


def _parts(term: Term) -> Iterator[_Part]:
    stack = [_Part(term)]
    while stack:
        term, slot = stack.pop()
        if term.is_symbol:
            yield _Part(term, slot if term.kind in (Kind.STRING, Kind.NUMBER) else None)
        elif term.kind is Kind.BAG and term.label not in (RECORD, ARGUMENTS):
            yield _Part(constant(term.label))
        if term.arguments and term.head.is_symbol and term.head is not LIST:
            yield _Part(term.head)
            stack += [_Part(argument, term.head) for argument in term.arguments]
        else:
            stack += [_Part(child, slot) for child in term.children]


def _letters(text: str) -> str:
    return "".join(plain_words(text))
