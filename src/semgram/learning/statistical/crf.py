"""Fitting the weights of a lexicon as a conditional random field whose derivations are latent.

Each step compares two charts of a sentence: the forced chart has the derivations of its meaning, and the free chart has
all derivations. The gradient is the difference between their expected counts of features. In the free chart each wrong
choice has a cost added to its score, so that right ones learn to win by a margin. The optimiser is averaged AdaGrad,
with a proximal step for the penalty (Duchi et al. 2011).
"""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from semgram.data.corpus import Example
from semgram.grammar.fitted import POSITION_BITS, Feature, Ranker
from semgram.grammar.lexicon import Lexicon
from semgram.kernels.compilation import Array, kernel
from semgram.kernels.weights import insert_keys, with_room
from semgram.learning.statistical.alignment import ChunkedPair
from semgram.learning.statistical.em import EMResult
from semgram.learning.statistical.factoring import Factored
from semgram.learning.statistical.training_examples import ExampleBuilder, TrainingExample, example_of
from semgram.parsing.compiled import BEAM, NO_BEAM, Chart
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.derivation import Derivation
from semgram.parsing.encoding import Encoder
from semgram.parsing.features import ATOM_BITS, Weights
from semgram.parsing.lookup import Lookup

_STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 2500, 3, 30  # a few pairs need more epochs to move the weights as far
_RATE = 0.12
_PENALTY = 0.02  # on the square of each weight that a step touches
_MARGIN = 7.0  # narrower than in parsing, which meets words in frames that they never had
_LEARNED, _REST = 0.1, 2  # an example with less loss than this sits out so many epochs
_LEAST_WEIGHT = 0.005
_NEVER_TWICE = -5.0  # for a member that no record or conjunction was seen to repeat
_MAX_TOUCHED = 1 << 14  # features in a step

# How much it counts against a feature that it is rarer in the right derivations than its two sides would suggest.
# Gradients alone would never say so once the training pairs are told apart.
_ABSENCES = {
    Feature.SLOT_IDLE: 2.0,
    Feature.MEMBERS: 1.25,
    **dict.fromkeys((Feature.SLOT_FIRST, Feature.SLOT_TEMPLATE, Feature.ROLE_HEAD), 0.5),
}


def train(pairs: Sequence[ChunkedPair], em: EMResult, factored: Factored, tick: Callable[[float], None]) -> Lexicon:
    """The factored lexicon with fitted weights. `tick` is told what share of the work is done."""
    compiled = CompiledLexicon(Lookup(factored.lexicon))
    examples = list(ExampleBuilder(compiled, factored).of(pairs, em))
    trainer = _Trainer(compiled)
    examples = [example for example in examples if trainer.count(example)]
    trainer.penalise_absences()
    return _fitted(compiled, trainer, examples, tick)


def train_on(lexicon: Lexicon, derivations: Mapping[Example, Derivation]) -> Lexicon:
    """The lexicon with weights that favour these derivations. It needs none if no sentence has another reading."""
    compiled = CompiledLexicon(Lookup(lexicon.with_fitted(ranker=Ranker())))
    encoder = Encoder(compiled, is_learning=True)
    examples = [example_of(derivation, example.sentence, encoder) for example, derivation in derivations.items()]
    return _fitted(compiled, _Trainer(compiled), examples, lambda done: None)


def _fitted(
    compiled: CompiledLexicon, trainer: "_Trainer", examples: list[TrainingExample], tick: Callable[[float], None]
) -> Lexicon:
    shuffler = random.Random(0)
    epochs = min(_MOST_EPOCHS, max(_LEAST_EPOCHS, math.ceil(_STEPS / (len(examples) + 1))))
    for epoch in range(epochs):
        shuffler.shuffle(examples)
        for number, example in enumerate(examples):
            trainer.step(example)
            if not number % 200:
                tick((epoch + number / len(examples)) / epochs)
    return _weighted(compiled, trainer.averaged())


class _Trainer:
    def __init__(self, compiled: CompiledLexicon) -> None:
        compiled.check_size()
        self.model, self.categories, self.chart, self.steps = compiled.model, compiled.categories, Chart(), 0
        self._make_room(0)

    def count(self, example: TrainingExample) -> bool:
        """Add the features of its right derivations to the table's `drift`, and say whether it has any."""
        if self._force(example):
            self._note(_count(self.model.weights))
            return True
        return False

    def penalise_absences(self) -> None:
        """Start each feature that the right derivations avoid, by the counts in `drift`, at a negative weight."""
        table = self.model.weights.table
        seen = table[table["drift"] > 0]
        table["drift"] = 0
        groups = seen["key"] >> 3 * ATOM_BITS
        for group in np.unique(groups).tolist():
            if strength := _ABSENCES.get(Feature(group >> POSITION_BITS)):
                keys, surprises = _absences(seen[groups == group])
                self._add(keys, strength * surprises)
        members = self.model.members[1:]
        twice = (Feature.MEMBERS << POSITION_BITS + 3 * ATOM_BITS) | members << ATOM_BITS | members
        self._add(np.setdiff1d(twice, seen["key"]), _NEVER_TWICE)

    def step(self, example: TrainingExample) -> None:
        self.steps, example.rest, chart = self.steps + 1, example.rest - 1, self.chart
        if example.rest >= 0 or not self._force(example):
            return
        right, scale = chart.log_total(), 0.0
        if chart.run(self.model, self.categories, example.tokens, example.lexemes, BEAM, _MARGIN):
            chart.add_gradient(self.model, example.tokens, -1.0)
            loss = chart.log_total() - right
            # If the right derivations fell off the beam, the gradient is of less use.
            scale, example.rest = math.exp(min(0.0, loss + 0.1)), _REST * (abs(loss) < _LEARNED)
        self._note(_take_step(self.model.weights, scale, self.steps, _RATE, _PENALTY))

    def averaged(self) -> Array:
        """The table, with each weight as its mean over all the steps."""
        table = self.model.weights.table
        table["value"] -= table["drift"] / (self.steps + 1)
        return table

    def _add(self, keys: Array, values: Array | float) -> None:
        self._note(len(keys))
        cells = np.empty(len(keys), np.int64)
        insert_keys(self.model.weights.table, keys, cells)
        self.model.weights.table["value"][cells] += values

    def _force(self, example: TrainingExample) -> bool:
        chart = self.chart
        if chart.run(self.model, example.forced_categories, example.tokens, example.forced_lexemes, NO_BEAM, math.inf):
            chart.add_gradient(self.model, example.tokens, 1.0)
            return True
        return False

    def _note(self, added: int) -> None:
        """Keep the table at most half full."""
        self.used += added
        if 2 * (self.used + _MAX_TOUCHED) > len(self.model.weights.table):
            self._make_room(added)

    def _make_room(self, coming: int) -> None:
        self.used = int(np.count_nonzero(self.model.weights.table["key"])) + coming
        table = with_room(self.model.weights.table, self.used // 4 + coming + 2 * _MAX_TOUCHED)
        self.model = self.model._replace(weights=Weights(table, np.zeros(_MAX_TOUCHED + 1, np.int32)))


def _absences(seen: Array) -> tuple[Array, Array]:
    """The pairs of atoms of one relation that are rarer than chance, and log((observed + 1) / (expected + 1))."""
    lefts, row = np.unique(seen["key"] >> ATOM_BITS, return_inverse=True)
    rights, column = np.unique(seen["key"] & (1 << ATOM_BITS) - 1, return_inverse=True)
    observed = np.zeros((len(lefts), len(rights)), np.float32)
    observed[row, column] = seen["drift"]
    surprises = np.log((observed + 1) / (np.outer(observed.sum(1), observed.sum(0)) / observed.sum() + 1))
    row, column = np.nonzero(surprises < -0.2)
    return lefts[row] << ATOM_BITS | rights[column], surprises[row, column]


@kernel
def _count(weights: Weights) -> int:
    """Add each gradient to its `drift`, and return how many features are new."""
    new = 0
    for cell in weights.touched[1 : weights.touched[0] + 1]:
        weight = weights.table[cell]
        new += weight.drift == 0
        weight.drift, weight.gradient = weight.drift + weight.gradient, 0.0
    weights.touched[0] = 0
    return new


@kernel
def _take_step(weights: Weights, scale: float, time: int, rate: float, penalty: float) -> int:
    """Move each weight that has a gradient, and return how many had never moved."""
    new = 0
    for cell in weights.touched[1 : weights.touched[0] + 1]:
        weight = weights.table[cell]
        gradient, weight.gradient = scale * weight.gradient, 0.0
        new += weight.squares == 0
        weight.squares += gradient * gradient + 1e-20
        size = rate / np.sqrt(weight.squares + 0.1)
        step = size * (gradient - penalty * weight.value) / (1 + size * penalty)
        weight.value += step
        weight.drift += time * step
    weights.touched[0] = 0
    return new


def _weighted(compiled: CompiledLexicon, table: Array) -> Lexicon:
    """The lexicon with the table's weights; each row's own weight goes to its entry."""
    weights, own = compiled.model.rows["weight"].copy(), table[table["key"] >> ATOM_BITS == 1]
    weights[(own["key"] & (1 << ATOM_BITS) - 1) - 1] += own["value"]
    weight_of = dict(zip([row.statement for row in compiled.lookup.rows], weights.round(3).tolist(), strict=True))
    lexicon = compiled.lexicon
    entries = [entry._replace(weight=weight_of[entry]) for entry in lexicon.entries]
    return replace(
        lexicon,
        entries=sorted(entries, key=lambda entry: (entry.phrase, -entry.weight)),
        starts=[start._replace(weight=weight_of[start]) for start in lexicon.starts],
        rules=[rule._replace(weight=weight_of[rule]) for rule in lexicon.rules],
        frames=[frame._replace(weight=weight_of[frame]) for frame in lexicon.frames],
        names=[name._replace(weight=round(name.weight, 3)) for name in lexicon.names],
        skips={word: round(weight, 3) for word, weight in lexicon.skips.items()},
        settings={name: round(value, 3) for name, value in lexicon.settings.items()},
    ).with_fitted(ranker=replace(lexicon.fitted.ranker or Ranker(), weights=compiled.features_of(table, _LEAST_WEIGHT)))
