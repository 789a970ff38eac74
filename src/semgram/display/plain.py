"""Results as plain data for JSON, and scores as a table."""

from semgram.display.width import padded, width
from semgram.learning.evaluation import Evaluation
from semgram.parsing.result import Reading, Result


def result_data(result: Result) -> dict[str, object]:
    return {
        "sentence": result.sentence,
        "meaning": result.meaning,
        "confidence": round(result.confidence, 4),
        "readings": [_reading_data(reading) for reading in result.readings],
        "reason": result.reason or None,
        "refused": result.refused and _reading_data(result.refused),
        "unknown": result.unknown,
        "pieces": [{**span._asdict(), "meaning": meaning} for span, meaning in result.pieces],
    }


def evaluation_data(evaluation: Evaluation, with_errors: bool = False) -> dict[str, object]:
    labels = {label: _scores(part) for label, part in evaluation.by_label.items()}
    errors = [
        {
            "file": example.place.file,
            "line": example.place.line,
            "sentence": example.sentence,
            "expected": expected,
            "answer": answer,
            "reason": reason or None,
        }
        for example, expected, answer, _, reason in evaluation.errors
    ]
    return {**_scores(evaluation), "labels": labels, **({"errors": errors} if with_errors else {})}


def evaluation_table(evaluation: Evaluation) -> list[str]:
    parts = [*((label or "(no label)", part) for label, part in evaluation.by_label.items()), ("all", evaluation)]
    margin = max(width(label) for label, _ in parts)
    lines = [f"{'':{margin}}  {'pairs':>7}  exact match  answered  precision"]
    for label, part in parts:
        precision = f"{part.precision:.1%}" if part.answered else "-"
        scores = f"{len(part.outcomes):7,}  {part.exact_match:11.1%}  {part.answered:8.1%}  {precision:>9}"
        lines.append(f"{padded(label, margin)}  {scores}")
    return lines


def _reading_data(reading: Reading) -> dict[str, object]:
    return {
        "meaning": reading.meaning,
        "confidence": round(reading.confidence, 4),
        "skipped": [span._asdict() for span in reading.skipped],
        "copied": [span._asdict() for span in reading.copied],
    }


def _scores(evaluation: Evaluation) -> dict[str, float]:
    return {
        "pairs": len(evaluation.outcomes),
        "exact_match": evaluation.exact_match,
        "answered": evaluation.answered,
        "precision": evaluation.precision,
    }
