"""The statistical learner: from noisy pairs to a weighted lexicon. docs/learner.md explains the method."""

from semgram.learning.statistical.curriculum import learn_lexicon

__all__ = ["learn_lexicon"]
