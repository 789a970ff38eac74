"""Files of pairs, and of names, which have the same form. docs/input-files.md describes the formats."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from semgram.data.files import FilePath, read_text
from semgram.data.tables import ANY_COLUMNS, Columns, Row, csv_rows, numbered_lines, tsv_rows
from semgram.errors import LimitError, Place, ReadError

_SCAN_LINE = re.compile(r"\s*IN:\s(.*?)\sOUT:(.*)")
_BETWEEN = re.compile(r"[\s,:]*")  # only ever skipped in text that the decoder has accepted
_SPACE = re.compile(r"\s*")
# Numbers stay text, since Python refuses to convert a very long one.
_decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


def read_rows(path: FilePath, columns: Columns = ANY_COLUMNS) -> list[Row]:
    """The rows of a file, in whichever format its name and first line show."""
    file, text = os.fspath(path), read_text(path)
    suffix = PurePath(file.lower().removesuffix(".gz")).suffix
    if suffix == ".csv":
        rows = csv_rows(text, file, columns)
    elif suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*\{\s*"', text):
        rows = _json_rows(text, file, columns)
    elif _SCAN_LINE.match(text):
        rows = _scan_rows(text, file)
    elif suffix == ".tsv" or re.search(r"\S *\t+ *\S", text):
        rows = tsv_rows(text, file, columns)
    else:
        rows = _block_rows(text, file)
    if found := list(rows):
        return found
    raise ReadError("the file holds no pairs", Place(file))


def _scan_rows(text: str, file: str) -> Iterator[Row]:
    for number, line in numbered_lines(text):
        if not (match := _SCAN_LINE.fullmatch(line)):
            raise ReadError("expected IN: sentence OUT: meaning", Place(file, number))
        yield Row(match[1], match[2], "", Place(file, number, match.start(2) + 1))


def _block_rows(text: str, file: str) -> Iterator[Row]:
    """SPF's blocks: a sentence line, a meaning line and a blank line. Comment lines start with `//`."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if not line.startswith("//")]
    for is_block, group in groupby(lines, lambda numbered: bool(numbered[1].strip())):
        if not is_block:
            continue
        block = list(group)
        if len(block) != 2:
            raise ReadError(
                "expected a sentence, a tab and a meaning on each line, or blocks of a sentence line, a meaning line "
                "and a blank line; the name of a CSV file must end in .csv",
                Place(file, block[0][0]),
            )
        (_, sentence), (number, meaning) = block
        yield Row(sentence, meaning, "", Place(file, number, 1))


class _Value(NamedTuple):
    start: int
    end: int


def _json_rows(text: str, file: str, columns: Columns) -> Iterator[Row]:
    """One object a line, or one array of objects. Each value is decoded apart, to learn its place in the file."""
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def place(offset: int) -> Place:
        line = bisect_right(line_starts, offset)
        return Place(file, line, offset - line_starts[line - 1] + 1)

    def row(record: _Value) -> Row:
        if text[record.start] != "{":
            raise ReadError("expected an object with a sentence and a meaning", place(record.start))
        members = _members(text, record)
        keys, values = [_content(text, key) for key in members[::2]], members[1::2]
        positions = columns.find(keys)
        columns.require(positions, keys, Place(file, place(record.start).line))
        sentence, meaning, label = ("" if at is None else _content(text, values[at]) for at in positions)
        start, end = values[positions[1] or 0]
        offset = text.find(meaning, start, end)
        where = place(offset) if offset >= 0 else Place(file, place(start).line)
        return Row(sentence, meaning, label, where, text[start:end])

    end = 0
    while (start := _skip(_SPACE, text, end)) < len(text):
        try:
            end = _decode(text, start)[1]
            value = _Value(start, end)
            yield from map(row, _members(text, value) if text[start] == "[" else [value])
        except json.JSONDecodeError as error:
            begun = (
                "" if error.lineno == place(start).line else f", in the value that starts on line {place(start).line}"
            )
            raise ReadError(f"malformed JSON: {error.msg.removesuffix(' at')}{begun}", place(error.pos)) from None
        except RecursionError:
            raise LimitError("the JSON nests too deeply", place(start)) from None


def _members(text: str, parent: _Value) -> list[_Value]:
    """Where an array's items stand, or an object's keys and values in turn."""
    members, end = [], parent.start + 1
    while (start := _skip(_BETWEEN, text, end)) < parent.end - 1:
        end = _decode(text, start)[1]
        members.append(_Value(start, end))
    return members


def _content(text: str, value: _Value) -> str:
    """A string's text, nothing for null, and any other value as it is written."""
    written = text[value.start : value.end]
    return str(json.loads(written)) if written[0] == '"' else "" if written == "null" else written


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    return match.end() if (match := pattern.match(text, offset)) else offset
