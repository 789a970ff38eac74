"""Learn a readable grammar from sentences paired with their meanings."""

from semgram.api import Grammar, learn, load
from semgram.errors import SemgramError

__all__ = ["Grammar", "SemgramError", "learn", "load"]
