"""`semgram eval`."""

import json
from typing import Any

import click

from semgram import constructors
from semgram.cli.console import emit, progress_bar
from semgram.cli.options import (
    column_options,
    confidence_option,
    learner_option,
    loaded,
    names_option,
    notation_option,
    refuse_option,
    rules_option,
    unordered_option,
    worker_options,
)
from semgram.cli.scores import evaluation_data, evaluation_text
from semgram.learning.pipeline import STATISTICAL


@click.command("eval")
@click.argument("files", metavar="[GRAMMAR] PAIRS...", nargs=-1, required=True)
@click.option("--folds", metavar="K", type=click.IntRange(2), help="Take no grammar: cross-validate in K folds.")
@click.option("--errors", is_flag=True, help="Also list the wrong and the missing answers.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@refuse_option
@confidence_option
@names_option
@notation_option
@unordered_option
@learner_option
@rules_option
@column_options
@worker_options
def evaluate(
    files: tuple[str, ...],
    folds: int | None,
    errors: bool,
    as_json: bool,
    names: tuple[str, ...],
    notation: str | None,
    unordered: str,
    learner: str,
    rules: str | None,
    **options: Any,
) -> None:
    """Score a grammar on pairs, or cross-validate."""
    if folds and rules:
        raise click.UsageError("--rules needs a grammar, not --folds.")
    if folds:
        with progress_bar() as progress:
            evaluation = constructors.cross_validate(
                files,
                folds,
                names=names,
                notation=notation,
                unordered=unordered,
                learner=learner,
                progress=progress,
                **options,
            )
    elif len(files) < 2:
        raise click.UsageError("Give a grammar and pairs, or --folds and pairs.")
    elif notation or unordered or learner != STATISTICAL:
        raise click.UsageError("--notation, --unordered and --learner are for learning, so they need --folds.")
    else:
        evaluation = loaded(files[0], names, rules).evaluate(files[1:], **options)
    if as_json:
        emit(json.dumps(evaluation_data(evaluation, errors), ensure_ascii=False))
    else:
        emit(evaluation_text(evaluation, errors))
