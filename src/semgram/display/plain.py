"""Results as plain data for JSON."""

from semgram.parsing.result import Parse, Reading


def result_data(result: Parse) -> dict[str, object]:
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


def _reading_data(reading: Reading) -> dict[str, object]:
    return {
        "meaning": reading.meaning,
        "confidence": round(reading.confidence, 4),
        "skipped": [span._asdict() for span in reading.skipped],
        "copied": [span._asdict() for span in reading.copied],
        "guesses": [guess._asdict() for guess in reading.guesses],
    }
