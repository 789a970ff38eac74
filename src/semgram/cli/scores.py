"""An evaluation as plain data for JSON, and as tables."""

from collections.abc import Iterator, Sequence

from semgram.api.confusions import Confusion
from semgram.api.evaluation import Evaluation, Outcome
from semgram.display.shares import percent
from semgram.display.width import padded, width

_CONFUSIONS_SHOWN, _SYMBOLS_SHOWN = 10, 4
_SHARES = ["right", "wrong", "refused", "precision"]


def evaluation_data(evaluation: Evaluation, with_errors: bool = False) -> dict[str, object]:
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


def evaluation_text(evaluation: Evaluation, with_errors: bool = False) -> str:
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
