"""The fitted part of a grammar file, which follows the lexicon. It has its own version, so it can change alone.

fitted 1
meaning {see(ann,bob)}
confidence {"offset": 0.0, "skipped_share": 0.31}
evidence implied "not" {"except": 1}
ranker {"wrappers": ["arguments", "name"]}
guesses rare {"porch": -0.277}
weights word "saw" {"see": 0.5}
usage [["link", "", "0", "^#1c9e0a2b", 45]]
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from semgram.errors import ReadError
from semgram.grammar.file_fields import fields_in, json_in, json_text, place_of, statement_pattern, term_in
from semgram.grammar.fitted import (
    ANY_FUNCTION,
    FEATURE_NUMBERS,
    TABLES,
    Evidence,
    FeatureWeights,
    Fitted,
    Ranker,
    bigram,
)
from semgram.grammar.lexicon import SKIP_KNOWN, Idleness, Lexicon
from semgram.notations import LOGIC
from semgram.notations.base import DOUBLE_QUOTED, quote, unquote

VERSION = 1

_OBJECT, _KEY = r"(?P<json>\{.*\})", rf"(?P<key>{DOUBLE_QUOTED})"
_PATTERNS = {
    kind: statement_pattern(rf"{kind}\s++{fields}")
    for kind, fields in {
        "weights": rf"(?P<name>[a-z-]+\d?) {_KEY} {_OBJECT}",  # first, since it is nearly all the lines of a large file
        "fitted": r"(?P<version>\d++)",
        "meaning": r"(?P<term>\{.*\})",
        "confidence": _OBJECT,
        "evidence": rf"(?P<name>{'|'.join(TABLES)}) {_KEY} {_OBJECT}",
        "ranker": _OBJECT,
        "guesses": rf"(?P<name>rare|vague) {_OBJECT}",
        "usage": r"(?P<json>\[\[.*\]\])",
    }.items()
}
_CALIBRATION = {name: getattr(Evidence, name) for name in ("offset", "skipped_share", "is_strict", "rival_rate")}

# Format 1 wrote these as weights, although no derivation's score has them.
_FORMAT_1_NOTES = ("rare", "vague", "wrapper", "follows", "expected", "implies")
_NEVER_IDLE = math.log(0.16)  # in format 1, the weight of skipping a word that was seen once, and not skipped


def fitted_lines(fitted: Fitted) -> Iterator[str]:
    if fitted == Fitted():
        return
    yield from ("", "# The rest was fitted to the training pairs, and is not for editing", f"fitted {VERSION}")
    yield from (f"meaning {{{LOGIC.write(term)}}}" for term in fitted.meanings)
    if evidence := fitted.evidence:
        calibration = {name: getattr(evidence, name) for name in _CALIBRATION}
        yield f"confidence {json_text({name: own for name, own in calibration.items() if own != _CALIBRATION[name]})}"
        for name in TABLES:
            yield from (
                f"evidence {name} {quote(key)} {json_text(row)}" for key, row in getattr(evidence, name).items()
            )
    if ranker := fitted.ranker:
        yield f"ranker {json_text({'wrappers': ranker.wrappers})}"
        yield from (f"guesses {name} {json_text(row)}" for name in ("rare", "vague") if (row := getattr(ranker, name)))
        for (name, atoms), row in sorted(ranker.weights.items()):
            yield f"weights {name} {quote(atoms)} {json_text(row)}"
    for _, counts in groupby(sorted(fitted.usage.items()), lambda item: item[0][:2]):
        yield f"usage {json_text([[*event, count] for event, count in counts])}"


class FittedReader:
    def __init__(self) -> None:
        self._fitted, self._ranker, self._evidence = Fitted(), Ranker(), Evidence()
        self._kinds = set[str]()  # of the statements so far
        self._notes: FeatureWeights = {}

    def read(self, line: str, is_format_1: bool) -> bool:
        """Take the line in if it is a statement of the fitted part, and say whether it is."""
        for kind, pattern in _PATTERNS.items():
            if match := pattern.fullmatch(line):
                self._kinds.add(kind)
                self._add(kind, match, is_format_1)
                return True
        return False

    def completed(self, lexicon: Lexicon, is_format_1: bool) -> Lexicon:
        """The lexicon with its fitted part. Conditions on its skips mark it as learned, even with that part deleted."""
        has_evidence = bool(lexicon.checks.idle or self._kinds & {"confidence", "evidence"})
        ranker = self._ranker if self._kinds & {"ranker", "guesses", "weights"} else None
        fitted = replace(self._fitted, ranker=ranker, evidence=self._evidence if has_evidence else None)
        lexicon = replace(lexicon, fitted=fitted)
        return _migrated(lexicon, self._notes) if is_format_1 and not has_evidence else lexicon

    def _add(self, kind: str, match: re.Match[str], is_format_1: bool) -> None:
        match kind:
            case "weights" if match["name"] in FEATURE_NUMBERS:
                self._ranker.weights[match["name"], unquote(match["key"])] = _weights(match)
            case "weights" if is_format_1 and match["name"] in _FORMAT_1_NOTES:
                self._notes[match["name"], unquote(match["key"])] = _weights(match)
            case "weights":
                raise ReadError(f"there are no weights called {match['name']!r}", place_of(match, "name"))
            case "fitted" if match["version"] != str(VERSION):
                raise ReadError(
                    f"the fitted part has version {match['version']}; this semgram reads up to {VERSION}, so upgrade it"
                )
            case "meaning":
                self._fitted.meanings.append(term_in(match))
            case "confidence":
                _weights(match)
                self._evidence = replace(self._evidence, **fields_in(match, _CALIBRATION))
            case "evidence":
                getattr(self._evidence, match["name"])[unquote(match["key"])] = _weights(match)
            case "ranker":
                self._ranker = replace(self._ranker, **fields_in(match, {"wrappers": ()}))
            case "guesses":
                getattr(self._ranker, match["name"]).update(_weights(match))
            case "usage":
                self._fitted.usage.update(_counts(match))


def _weights(match: re.Match[str]) -> dict[str, float]:
    row: dict[str, float] = json_in(match)
    with suppress(TypeError, OverflowError):
        if sum(map(abs, row.values())) < 1e9:
            return row
    raise ReadError("a weight is not a number of ordinary size", place_of(match, "json"))


def _counts(match: re.Match[str]) -> Iterator[tuple[tuple[str, ...], int]]:
    for row in json_in(match):
        match row:
            case [*event, int(count)] if 0 < count < 1e9 and set(map(type, event)) == {str}:
                yield tuple(event), count
            case _:
                raise ReadError("expected strings and then a count", place_of(match, "json"))


def _migrated(lexicon: Lexicon, notes: FeatureWeights) -> Lexicon:
    """A lexicon of format 1, with the notes from among its weights put in their places.

    That format does not say with which functions a word was idle, so one that was ever idle may be skipped with any.
    """
    rare, vague, wrappers, expected = (notes.get((name, "1"), {}) for name in ("rare", "vague", "wrapper", "expected"))
    follows, implied = (
        {atom: row for (kind, atom), row in notes.items() if kind == name} for name in ("follows", "implies")
    )
    if ranker := lexicon.fitted.ranker:
        lexicon = lexicon.with_fitted(ranker=replace(ranker, rare=rare, vague=vague, wrappers=tuple(wrappers)))
    has_counts = SKIP_KNOWN in lexicon.settings and (lexicon.fitted.usage or lexicon.fitted.meanings)
    if not (follows or implied or expected or has_counts):
        return lexicon
    # Learning gave each word a weight below 0, so any other line is the user's.
    idle = {
        word: Idleness(free=True, opens=True) if weight > _NEVER_IDLE else Idleness()
        for word, weight in lexicon.skips.items()
        if weight < 0 and (word in follows or weight <= _NEVER_IDLE or not follows)
    }
    bigrams: dict[str, float] = {bigram(first, second): 1 for first, row in follows.items() for second in row}
    evidence = Evidence(
        {ANY_FUNCTION: bigrams} if bigrams else {}, implied, {ANY_FUNCTION: expected} if expected else {}
    )
    return lexicon.with_checks(idle=idle).with_fitted(evidence=evidence)
