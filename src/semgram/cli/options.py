"""The options that several commands share."""

import functools
import logging
import math
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from semgram import Columns, Grammar, cluster, load
from semgram.grammar.lexicon import CALCULI
from semgram.learning.pipeline import LEARNERS
from semgram.notations import NOTATIONS

Command = Callable[..., None]

names_option = click.option(
    "--names", metavar="FILE", multiple=True, help="A file of names: phrase, meaning and optional class. Repeatable."
)
refuse_option = click.option(
    "--refuse",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),  # the API takes a `str` among several for a sentence
    help="A file of sentences, one a line, that must get no answer. Repeatable.",
)
notation_option = click.option(
    "--notation", type=click.Choice(list(NOTATIONS)), help="How meanings are written.  [default: what reads them]"
)
learner_option = click.option(
    "--learner", type=click.Choice(LEARNERS), help="Use one search alone; exact is Tellier's, for clean data."
)
rules_option = click.option(
    "--rules", type=click.Choice(CALCULI), help="How phrases combine.  [default: the grammar's, or application]"
)
unordered_option = click.option(
    "--unordered", metavar="HEAD,...|all", default="", help="Heads whose arguments may come in any order."
)


def _refuse_nan(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number from 0 to 1.")
    return value


confidence_option = click.option(
    "--min-confidence",
    metavar="P",
    type=click.FloatRange(0, 1),
    callback=_refuse_nan,
    help="Refuse answers less sure than this; 0 always gives the best guess.  [default: the grammar's]",
)


def loaded(path: str, names: tuple[str, ...], rules: str | None = None) -> Grammar:
    """The grammar in a file, with --names and --rules."""
    grammar = load(path).with_names(names) if names else load(path)
    return grammar.with_rules(rules) if rules else grammar


def column_options(command: Command) -> Command:
    """Adds an option for each part of a pair, and passes them on as `columns`."""

    @functools.wraps(command)
    def with_columns(**arguments: Any) -> None:
        command(columns=Columns(*(arguments.pop(f"{part}_column") for part in Columns._fields)), **arguments)

    for part in reversed(Columns._fields):
        help_text = f"The header, JSON key or column number of the {part}."
        click.option(f"--{part}-column", metavar="NAME", default="", help=help_text)(with_columns)
    return with_columns


def worker_options(command: Command) -> Command:
    """Adds --jobs and --scheduler, and runs the command on the cluster if there is one."""

    @click.option("--jobs", metavar="N", type=int, help="Worker processes; -1 for one on each core.  [default: 1]")
    @click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
    @functools.wraps(command)
    def with_workers(jobs: int | None, scheduler: str | None, **arguments: Any) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise click.BadParameter("give a number from 1 up, or -1.", param_hint="'--jobs'")
        with cluster(scheduler) if scheduler else nullcontext():
            for name in ("distributed", "distributed.client"):  # they would add tracebacks to our error
                logging.getLogger(name).handlers = [logging.NullHandler()]
            command(jobs=-1 if scheduler else jobs or 1, **arguments)

    return with_workers
