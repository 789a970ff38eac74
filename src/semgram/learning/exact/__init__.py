"""Tellier's exact learner (Syntactico-Semantic Learning of Categorical Grammars, 1998).

`search` picks the next pair. `trees` gives its analyses and `inference` solves them for the unknown words. What
survives is held in `hypotheses`; when nothing does, `repair` reopens a known word. `lexicons` makes the result.
"""

from semgram.learning.exact.learner import Learner, learn_exactly

__all__ = ["Learner", "learn_exactly"]
