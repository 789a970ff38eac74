"""Learn a readable grammar from sentences paired with their meanings."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semgram import trees as trees
    from semgram.public import *  # noqa: F403
else:
    # The library is imported on first use, so that `semgram --help` need not wait for it.
    def __getattr__(name):
        if not name.startswith("_") and find_spec(f"semgram.{name}"):
            return import_module(f"semgram.{name}")
        try:
            return getattr(import_module("semgram.public"), name)
        except AttributeError:
            raise AttributeError(f"module 'semgram' has no attribute {name!r}") from None

    def __dir__():
        return __getattr__("__all__")
