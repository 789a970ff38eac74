"""The statements of a grammar file that say which readings to trust: shapes, types and evidence. Each holds JSON.

shape {"of": ["dim"], "under": ["arguments"], "required": ["level"], "optional": ["room"]}
type {"of": ["see", "feed"], "result": "t", "arguments": ["e", "e"]}
evidence implied "not" {"except": 1}
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import regex

from semgram.errors import ReadError
from semgram.grammar.evidence import ANY_FUNCTION, Evidence, Idleness, bigram
from semgram.grammar.lexicon import Lexicon
from semgram.grammar.shapes import WHOLE, Shape, Shapes

Fields = dict[str, Any]

FORMAT_1_NOTES = ("follows", "expected", "implies")
_NEVER_IDLE = math.log(0.16)  # in format 1, the weight of skipping a word that was seen once, and not skipped
_is_type = regex.compile(r"[et?*]|<e,(?R)>").fullmatch


def shape_statements(shapes: Shapes) -> Iterator[tuple[str, Fields]]:
    """Functions with the same shape share a statement, and so do symbols with the same signature."""
    alike, typed = (
        defaultdict[tuple[tuple[str, ...], Shape], list[str]](list),
        defaultdict[tuple[str, ...], list[str]](list),
    )
    for path, shape in shapes.records.items():
        alike[path[1:], shape].append(path[0])
    for (symbol, _), signature in shapes.signatures.items():
        if symbol != WHOLE:
            typed[signature].append(symbol)
    if shapes.tags:
        yield "shape", {"tags": shapes.tags}
    for (under, shape), functions in alike.items():
        yield "shape", without_defaults({"of": functions, "under": under, **shape._asdict()})
    if wholes := shapes.signatures.get((WHOLE, 0)):
        yield "type", {"wholes": wholes}
    for (result, *arguments), symbols in typed.items():
        yield "type", without_defaults({"of": symbols, "result": result, "arguments": arguments})


def without_defaults(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value}


def with_shape(shapes: Shapes, fields: Fields) -> Shapes:
    found = _checked(fields, {"tags": (), "of": (), "under": (), **Shape._field_defaults}, pairs="excluded")
    shape = Shape(*(found[name] for name in Shape._fields))
    shapes.records.update({(function, *found["under"]): shape for function in found["of"]})
    return replace(shapes, tags=shapes.tags + found["tags"])


def with_type(shapes: Shapes, fields: Fields) -> Shapes:
    found = _checked(fields, {"wholes": (), "of": (), "result": "*", "arguments": ()})
    signature = found["result"], *found["arguments"]
    if not all(len(each) < 100 and _is_type(each) for each in (*signature, *found["wholes"])):
        raise ReadError("expected types such as e, t, ?, * and <e,t>")
    shapes.signatures.update({(symbol, len(signature) - 1): signature for symbol in found["of"]})
    shapes.signatures.update({(WHOLE, 0): found["wholes"]} if found["wholes"] else {})
    return shapes


def idleness_from(fields: Fields) -> Idleness:
    return Idleness(**_checked(fields, Idleness._field_defaults))


def _checked(fields: Fields, defaults: Fields, pairs: str = "") -> Fields:
    """The fields with their defaults, and with lists as tuples. The one named `pairs` lists pairs of strings."""

    def is_strings(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)

    found = dict(defaults)
    for name, value in fields.items():
        if name == pairs and isinstance(value, list) and all(is_strings(item) and len(item) == 2 for item in value):
            found[name] = tuple(map(tuple, value))
        else:
            found[name] = tuple(value) if is_strings(value) and name != pairs else value
            if name not in defaults or type(found[name]) is not type(defaults[name]):
                raise ReadError(f"bad field {name!r}")
    return found


def migrated_evidence(lexicon: Lexicon) -> Evidence | None:
    """What a learned file of format 1 has of evidence. It kept that among its weights, from which this takes it.

    It does not say with which functions a word was idle, so one that was ever idle may be skipped with any.
    """
    notes = {key: lexicon.features.pop(key) for key in list(lexicon.features) if key[0] in FORMAT_1_NOTES}
    if not (notes or ("skip-known" in lexicon.settings and (lexicon.usage or lexicon.meanings))):
        return None
    follows, implied = (
        {atom: row for (kind, atom), row in notes.items() if kind == name} for name in ("follows", "implies")
    )
    # Learning gave each word a weight below 0, so any other line is the user's.
    idle = {
        word: Idleness(free=True, opens=True) if weight > _NEVER_IDLE else Idleness()
        for word, weight in lexicon.skips.items()
        if weight < 0 and (word in follows or weight <= _NEVER_IDLE or not follows)
    }
    bigrams: dict[str, float] = {bigram(first, second): 1 for first, row in follows.items() for second in row}
    expected = {ANY_FUNCTION: notes["expected", "1"]} if ("expected", "1") in notes else {}
    return Evidence(idle, {ANY_FUNCTION: bigrams} if bigrams else {}, implied, expected)
