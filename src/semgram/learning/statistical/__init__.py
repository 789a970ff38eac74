"""The statistical learner: from noisy pairs to a weighted lexicon. docs/learner.md explains the method."""
