"""The usual small command parser: a classifier for the intent, and a CRF that tags the words of slots."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pycrfsuite
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from semgram.data.numbers import number_spans
from semgram.data.tokens import Token, tokenise, words_of
from semgram.terms import Kind, Term, string

OUTSIDE = "O"
FOUND_TO_BE_TAGGED = 0.9  # a slot with fewer of its values in their sentences is classified instead


class Frame(NamedTuple):
    intent: str
    slots: list[tuple[str, Term]]


class IntentAndSlots:
    def __init__(self, examples: Sequence[tuple[str, Frame]], names: dict[str, Term], language: str = "en") -> None:
        self.names, self.language = {words_of(phrase): value for phrase, value in names.items()}, language
        self.features = make_union(
            TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True),
        )
        vectors = self.features.fit_transform([sentence for sentence, _ in examples])
        frames = [frame for _, frame in examples]
        self.intents = _classifier(vectors, [frame.intent for frame in frames])
        self.slots_of = defaultdict(set)
        slots, found = Counter(), Counter()
        spans = [list(self._spans(sentence, frame)) for sentence, frame in examples]
        for frame, located in zip(frames, spans, strict=True):
            self.slots_of[frame.intent].update(slot for slot, _ in frame.slots)
            slots.update(slot for slot, _ in frame.slots)
            found.update(slot for slot, _, _ in located)
        self.numeric = {slot for frame in frames for slot, value in frame.slots if value.kind is Kind.NUMBER}
        self.tagged = {slot for slot in slots if found[slot] >= FOUND_TO_BE_TAGGED * slots[slot]}
        self.choosers = {}
        for intent, slot in [(intent, slot) for intent, own in self.slots_of.items() for slot in own - self.tagged]:
            rows = [at for at, frame in enumerate(frames) if frame.intent == intent]
            values = [dict(frames[at].slots).get(slot) for at in rows]
            self.choosers[intent, slot] = _classifier(vectors[rows], values)
        self.tagger = self._train_tagger(examples, spans)

    def parse(self, sentence: str) -> Frame:
        vector, tokens = self.features.transform([sentence]), tokenise(sentence)
        intent = self.intents(vector)
        slots = [(slot, self.choosers[intent, slot](vector)) for slot in sorted(self.slots_of[intent] - self.tagged)]
        for slot, start, end in _chunks(self.tagger.tag(self._token_features(sentence, tokens, intent))):
            if slot in self.slots_of[intent]:
                slots.append((slot, self._value(sentence, tokens[start:end], slot in self.numeric)))
        return Frame(intent, [(slot, value) for slot, value in slots if value])

    def _value(self, sentence: str, tokens: Sequence[Token], is_number: bool) -> Term | None:
        words = tuple(token.word for token in tokens)
        if is_number:
            numbers = number_spans(words, self.language)
            return next((value for start, end, value in numbers if end - start == len(words)), None)
        return self.names.get(words) or string(sentence[tokens[0].start : tokens[-1].end])

    def _spans(self, sentence: str, frame: Frame) -> Iterator[tuple[str, int, int]]:
        """Where each slot's value stands: the first stretch that gives it and is not taken, longer values first."""
        tokens, taken = tokenise(sentence), set()
        stretches = [(start, end) for start in range(len(tokens)) for end in range(start + 1, len(tokens) + 1)]
        for slot, value in sorted(frame.slots, key=lambda pair: -len(pair[1].label)):
            for start, end in stretches:
                given = self._value(sentence, tokens[start:end], value.kind is Kind.NUMBER)
                if given and _squeezed(given) == _squeezed(value) and taken.isdisjoint(range(start, end)):
                    taken.update(range(start, end))
                    yield slot, start, end
                    break

    def _train_tagger(self, examples: Sequence[tuple[str, Frame]], spans: Sequence[list]) -> pycrfsuite.Tagger:
        options = {"c1": 0.05, "c2": 0.05, "max_iterations": 100, "feature.possible_transitions": True}
        trainer = pycrfsuite.Trainer(params=options, verbose=False)
        for (sentence, frame), located in zip(examples, spans, strict=True):
            tokens = tokenise(sentence)
            tags = [OUTSIDE] * len(tokens)
            for slot, start, end in located:
                if slot in self.tagged:
                    tags[start:end] = [f"B{slot}", *[f"I{slot}"] * (end - start - 1)]
            trainer.append(self._token_features(sentence, tokens, frame.intent), tags)
        tagger = pycrfsuite.Tagger()
        with TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder, "model")))
            tagger.open(path)
        return tagger

    def _token_features(self, sentence: str, tokens: Sequence[Token], intent: str) -> list[list[str]]:
        words = [token.word for token in tokens]
        numbers = {at for start, end, _ in number_spans(words, self.language) for at in range(start, end)}
        names = {
            at
            for start in range(len(words) if self.names else 0)
            for end in range(start + 1, len(words) + 1)
            if tuple(words[start:end]) in self.names
            for at in range(start, end)
        }
        padded = ["<", "<", *words, ">", ">"]
        return [
            [
                *(f"word{offset}={padded[at + 2 + offset]}" for offset in range(-2, 3)),
                *(f"left={padded[at + 1]} {word}", f"right={word} {padded[at + 3]}"),
                *(f"prefix={word[:3]}", f"suffix={word[-3:]}", f"capital={sentence[start].isupper()}"),
                *(f"number={at in numbers}", f"name={at in names}", f"intent={intent}"),
            ]
            for at, (word, start, _) in enumerate(tokens)
        ]


def _classifier(vectors, labels: Sequence):
    """A function from one sentence's vector to its label."""
    numbers = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    model = LinearSVC(random_state=0) if len(numbers) > 1 else DummyClassifier()
    model.fit(vectors, [numbers[label] for label in labels])
    return lambda vector: list(numbers)[model.predict(vector)[0]]


def _chunks(tags: Sequence[str]) -> list[list]:
    """The slot, start and end of each tagged stretch."""
    chunks = []
    for at, tag in enumerate(tags):
        if tag[0] == "I" and at and tags[at - 1][1:] == tag[1:]:
            chunks[-1][2] += 1
        elif tag != OUTSIDE:
            chunks.append([tag[1:], at, at + 1])
    return chunks


def _squeezed(value: Term) -> str:
    return value.label.replace(" ", "")
