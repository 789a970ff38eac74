"""`semgram eval`, and its scores as JSON and as tables."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import click

from semgram import constructors
from semgram.api.evaluation import Confusion, Evaluation, Outcome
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
from semgram.display.text import padded, percent, width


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
    learner: str | None,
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
    elif notation or unordered or learner:
        raise click.UsageError("--notation, --unordered and --learner are for learning, so they need --folds.")
    else:
        evaluation = loaded(files[0], names, rules).evaluate(files[1:], **options)
    if as_json:
        emit(json.dumps(_evaluation_data(evaluation, errors), ensure_ascii=False))
    else:
        emit(_evaluation_text(evaluation, errors))


_CONFUSIONS_SHOWN, _SYMBOLS_SHOWN = 10, 4
_SHARES = ["right", "wrong", "refused", "precision"]


def _evaluation_data(evaluation: Evaluation, with_errors: bool) -> dict[str, object]:
    data: dict[str, object] = {
        **_scores(evaluation),
        "labels": {label: _scores(part) for label, part in evaluation.by_label.items()},
        "refusals": len(evaluation.refusals),
        "false_answers": len(evaluation.false_answers),
        "thresholds": [
            {"min_confidence": threshold, **_scores(part), "false_answers": len(part.false_answers)}
            for threshold, part in evaluation.by_threshold.items()
        ],
        "confusions": [
            {**confusion._asdict(), "count": count} for confusion, count in evaluation.confusions[:_CONFUSIONS_SHOWN]
        ],
    }
    if with_errors:
        data["errors"] = [_error_data(outcome) for outcome in [*evaluation.errors, *evaluation.false_answers]]
    return data


def _evaluation_text(evaluation: Evaluation, with_errors: bool) -> str:
    errors = [*evaluation.errors, *evaluation.false_answers] if with_errors else []
    blocks = [
        *map(_error_lines, errors),
        _label_table(evaluation),
        [f"sentences to refuse: {len(evaluation.refusals):,}, answered: {_false_answers(evaluation)}"]
        if evaluation.refusals
        else [],
        _threshold_table(evaluation),
        _confusion_table(evaluation),
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _scores(evaluation: Evaluation) -> dict[str, float]:
    shares = {name: getattr(evaluation, name) for name in ("exact_match", "answered", *_SHARES)}
    return {"pairs": len(evaluation.outcomes), **shares}


def _error_data(outcome: Outcome) -> dict[str, object]:
    return {
        "file": outcome.example.place.file,
        "line": outcome.example.place.line,
        "sentence": outcome.example.sentence,
        "expected": outcome.expected or None,
        "answer": outcome.answer,
        "reason": outcome.reason or None,
    }


def _error_lines(outcome: Outcome) -> list[str]:
    return [
        f"{outcome.example.place}: {outcome.example.sentence}",
        f"  expected   {outcome.expected or 'no answer'}",
        f"  no answer  {outcome.reason}" if outcome.answer is None else f"  answer     {outcome.answer}",
    ]


def _label_table(evaluation: Evaluation) -> list[str]:
    parts = [*((label or "(no label)", part) for label, part in evaluation.by_label.items()), ("all", evaluation)]
    rows = [[label, f"{len(part.outcomes):,}", *_shares(part)] for label, part in parts]
    return list(_aligned([["", "pairs", *_SHARES], *rows], left=1))


def _threshold_table(evaluation: Evaluation) -> list[str]:
    rows = [["min confidence", *_SHARES, "to refuse, answered"]]
    rows += [[f"{least:g}", *_shares(part), _false_answers(part)] for least, part in evaluation.by_threshold.items()]
    return list(_aligned(rows if evaluation.refusals else [row[:-1] for row in rows], left=1))


def _confusion_table(evaluation: Evaluation) -> list[str]:
    rows = [[f"{count:,}", *_sides(confusion)] for confusion, count in evaluation.confusions[:_CONFUSIONS_SHOWN]]
    return list(_aligned([["wrong answers", "lack", "have instead"], *rows], left=3)) if rows else []


def _shares(evaluation: Evaluation) -> list[str]:
    precision = percent(evaluation.precision) if evaluation.answered else "-"
    return [*map(percent, (evaluation.right, evaluation.wrong, evaluation.refused)), precision]


def _false_answers(evaluation: Evaluation) -> str:
    count = len(evaluation.false_answers)
    return f"{count:,} ({percent(count / len(evaluation.refusals))})" if evaluation.refusals else ""


def _sides(confusion: Confusion) -> list[str]:
    if not any(confusion):
        return ["-", "the same symbols, arranged otherwise"]
    return [", ".join([*side[:_SYMBOLS_SHOWN], *["..."] * (len(side) > _SYMBOLS_SHOWN)]) or "-" for side in confusion]


def _aligned(rows: Sequence[Sequence[str]], left: int) -> Iterator[str]:
    """The first `left` columns are flush left, and the others flush right."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [padded(cell, widths[at]) if at < left else cell.rjust(widths[at]) for at, cell in enumerate(row)]
        yield "  ".join(cells).rstrip()
