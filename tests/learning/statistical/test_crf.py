"""The training of weights: its gradient against finite differences, and its effect."""

import math

import numpy as np
import pytest
from stages import CORPORA, before_training

import semgram
from semgram.learning.statistical import crf
from semgram.learning.statistical.training_examples import ExampleBuilder
from semgram.parsing.compiled import NO_BEAM
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.lookup import Lookup
from semgram.parsing.parser import Parser

WIDE = 1e4  # a margin that prunes only what is impossible
AMBIGUOUS = ["senses", "records", "sequences"]  # their lexicons also derive wrong meanings


def untrained(corpus):
    """A trainer whose features have no weights yet, and its examples."""
    pairs, em, factored = before_training(corpus)
    compiled = CompiledLexicon(Lookup(factored.lexicon))
    examples = list(ExampleBuilder(compiled, factored).of(pairs, em))
    return crf._Trainer(compiled), examples


def log_likelihood(trainer, example, with_gradient=False):
    """The forced chart's log-total minus the free chart's."""
    total, chart = 0.0, trainer.chart
    forced, free = (example.forced_categories, example.forced_lexemes), (trainer.categories, example.lexemes)
    for sign, (categories, lexemes) in [(1.0, forced), (-1.0, free)]:
        assert chart.run(trainer.model, categories, example.tokens, lexemes, NO_BEAM, WIDE)
        total += sign * chart.log_total()
        if with_gradient:
            chart.add_gradient(trainer.model, example.tokens, sign)
    return total


@pytest.mark.parametrize("corpus", AMBIGUOUS)
def test_the_gradient_is_the_slope_of_the_log_likelihood(corpus):
    (trainer, examples), chance, slopes = untrained(corpus), np.random.default_rng(0), []
    table, touched = trainer.model.weights
    for example in examples[:: len(examples) // 8]:
        log_likelihood(trainer, example, with_gradient=True)  # this gives each feature a cell
        cells = touched[1 : touched[0] + 1].copy()
        table["value"][cells], table["gradient"], touched[0] = chance.normal(0, 0.1, len(cells)), 0, 0
        log_likelihood(trainer, example, with_gradient=True)
        for cell in chance.choice(cells, 40):
            value, sides = table["value"][cell], []
            for change in (0.01, -0.01):
                table["value"][cell] = value + change
                sides.append(log_likelihood(trainer, example))
            table["value"][cell] = value
            slopes.append((sides[0] - sides[1]) / 0.02)
            # The chart leaves the edges with tiny posteriors out of the gradient.
            assert table["gradient"][cell] == pytest.approx(slopes[-1], abs=0.03)
        table["gradient"], touched[0] = 0, 0
    assert min(slopes) < -0.1 and max(slopes) > 0.1


@pytest.mark.parametrize("corpus", AMBIGUOUS)
def test_steps_raise_the_likelihood(corpus):
    trainer, examples = untrained(corpus)
    before = sum(log_likelihood(trainer, example) for example in examples)
    for example in examples * 10:
        trainer.step(example)
    assert before < 0
    assert before / 2 < sum(log_likelihood(trainer, example) for example in examples)


def test_training_makes_the_right_meanings_likelier(monkeypatch):
    def loss():
        pairs = list(CORPORA["senses"]())
        parser = Parser(semgram.learn(pairs, learner="statistical").lexicon)
        return -sum(math.log(parser.verdict(sentence).account.agreement) for sentence, _ in pairs)

    trained = loss()
    monkeypatch.setattr(crf, "_MOST_EPOCHS", 0)
    assert trained < loss() / 2
