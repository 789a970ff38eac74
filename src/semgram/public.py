"""The names that `import semgram` gives."""

from semgram.api import Grammar, cross_validate, learn, load
from semgram.data.rows import Columns
from semgram.errors import LearningError, LimitError, OracleError, ReadError, SemgramError, WriteError
from semgram.generation.generator import Generation
from semgram.incremental import ExactLearner
from semgram.learning.evaluation import Evaluation
from semgram.parallel import cluster
from semgram.parsing.result import Reading, Result

__all__ = [
    "Columns",
    "Evaluation",
    "ExactLearner",
    "Generation",
    "Grammar",
    "LearningError",
    "LimitError",
    "OracleError",
    "ReadError",
    "Reading",
    "Result",
    "SemgramError",
    "WriteError",
    "cluster",
    "cross_validate",
    "learn",
    "load",
]
