"""Learn a readable grammar from sentences paired with their meanings. docs/architecture.md is a guide to the code."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

# The module of each public name. It is imported on first use, so that `semgram --help` need not wait for the library.
_MODULES = {
    **dict.fromkeys(("ExactLearner", "cross_validate", "learn", "load"), "constructors"),
    **dict.fromkeys(
        ("LearningError", "LimitError", "OracleError", "ReadError", "SemgramError", "WriteError"), "errors"
    ),
    **dict.fromkeys(("Grammar", "Result"), "api.grammar"),
    "Columns": "data.tables",
    "Evaluation": "api.evaluation",
    "Generation": "generation.generator",
    "Reading": "parsing.result",
    "cluster": "parallel",
}

if TYPE_CHECKING:
    from semgram import trees as trees
    from semgram.api.evaluation import Evaluation as Evaluation
    from semgram.api.grammar import Grammar as Grammar
    from semgram.api.grammar import Result as Result
    from semgram.constructors import ExactLearner as ExactLearner
    from semgram.constructors import cross_validate as cross_validate
    from semgram.constructors import learn as learn
    from semgram.constructors import load as load
    from semgram.data.tables import Columns as Columns
    from semgram.errors import LearningError as LearningError
    from semgram.errors import LimitError as LimitError
    from semgram.errors import OracleError as OracleError
    from semgram.errors import ReadError as ReadError
    from semgram.errors import SemgramError as SemgramError
    from semgram.errors import WriteError as WriteError
    from semgram.generation.generator import Generation as Generation
    from semgram.parallel import cluster as cluster
    from semgram.parsing.result import Reading as Reading
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name in _MODULES:
            return getattr(import_module(f"semgram.{_MODULES[name]}"), name)
        if not name.startswith("_") and find_spec(f"semgram.{name}"):
            return import_module(f"semgram.{name}")
        raise AttributeError(f"module 'semgram' has no attribute {name!r}")

    def __dir__():
        return __all__
