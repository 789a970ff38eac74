"""Files of pairs, and of names, which have the same form. docs/input-files.md describes the formats."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath

from semgram.data.files import FilePath, read_text
from semgram.data.records import json_rows
from semgram.data.rows import ANY_COLUMNS, Columns, Row, numbered_lines
from semgram.data.tables import csv_rows, tsv_rows
from semgram.errors import Place, ReadError

_SCAN_LINE = re.compile(r"\s*IN:\s(.*?)\sOUT:(.*)")


def read_rows(path: FilePath, columns: Columns = ANY_COLUMNS) -> list[Row]:
    """The rows of a file, in whichever format its name and first line show."""
    file, text = os.fspath(path), read_text(path)
    suffix = PurePath(file.lower().removesuffix(".gz")).suffix
    if suffix == ".csv":
        rows = csv_rows(text, file, columns)
    elif suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*\{\s*"', text):
        rows = json_rows(text, file, columns)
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
