"""Rows of pairs, the columns that hold their parts, and the two formats of tables: TSV and CSV."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from typing import NamedTuple

from semgram.errors import Place, ReadError
from semgram.notations.base import NUMBER

_HEADER_DEPTH = 10  # rows in which a header is looked for
_is_column_name = re.compile(r"\s*([^\W\d][\w.-]*( [\w.-]+)?)?\s*").fullmatch
_QUOTED = r'"(?:[^"]|"")*+"'
_is_quoted = re.compile(_QUOTED).fullmatch
_TSV_CELL = re.compile(rf"{_QUOTED}(?![^\t\n])|[^\t\n]+")
_is_number = re.compile(NUMBER).fullmatch
_log = logging.getLogger(__name__)


class Row(NamedTuple):
    """A pair, still as text."""

    sentence: str
    meaning: str
    label: str
    place: Place  # where the meaning starts; it has no column if the file has escapes in the meaning
    json: str = ""  # in a JSON file, the meaning's value as it is written there


class Columns(NamedTuple):
    """Which column or key holds each part of a pair: its name, or a column's number from 1. Empty for the usual."""

    sentence: str = ""
    meaning: str = ""
    label: str = ""

    def find(self, names: Sequence[str]) -> list[int | None]:
        """The position of each part among a header's cells or a record's keys."""
        folded = [name.strip().casefold() for name in names]
        choices = ([chosen.casefold()] if chosen else usual for chosen, usual in zip(self, _USUAL_NAMES, strict=True))
        return [next((folded.index(name) for name in choice if name in folded), None) for choice in choices]

    def require(self, positions: Sequence[int | None], names: Sequence[str], place: Place) -> None:
        """Refuse names that lack a needed part, or that leave its position unclear."""
        for part, chosen, position in zip(self._fields, self, positions, strict=True):
            if position is None and (chosen or part != "label"):
                raise ReadError(
                    f"there is no {chosen or part!r} among {', '.join(map(repr, names[:10]))}; "
                    f"say where the {part} is with --{part}-column",
                    place,
                )
            if position is not None and position < len(names) and names.count(names[position]) > 1:
                raise ReadError(f"the name {names[position]!r} occurs twice", place)


ANY_COLUMNS = Columns()
_USUAL_NAMES = (["sentence", "utterance", "text", "phrase", "name"], ["meaning"], ["label", "class"])


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


class _Line(NamedTuple):
    number: int
    cells: list[str]
    is_verbatim: bool = True  # whether the cells stand in the file as they are, one character apart


def tsv_rows(text: str, file: str, columns: Columns) -> Iterator[Row]:
    """A quote mark is an ordinary character, unless the whole file shows that its writer quoted cells."""
    if '"' in text and _has_quoted_cells(text, columns):
        _log.warning(
            "%s: the cells are quoted as a spreadsheet quotes them, so they are read without those marks", file
        )
        lines = _csv_lines(text, file, "\t", skip_spaces=False)
    else:
        lines = [_Line(number, line.split("\t")) for number, line in numbered_lines(text)]
    return _rows(lines, file, columns, "\t")


def _has_quoted_cells(text: str, columns: Columns) -> bool:
    """Whether quote marks occur only around whole cells, and in a way that sentences and meanings would not explain."""
    cells = [cell for cell in _TSV_CELL.findall(text) if cell.strip()]
    quoted, bare = [cell for cell in cells if '"' in cell], [cell for cell in cells if '"' not in cell]
    if not all(map(_is_quoted, quoted)):
        return False
    lines = [line for _, line in numbered_lines(text)]
    # R and pandas quote all text and no numbers. One quoted cell a line may be a meaning that is a string.
    quotes_all_text = not bare or (all(map(_is_number, bare)) and len(quoted) > len(lines))
    quotes_header = None not in columns.find([name[1:-1] for name in lines[0].split("\t") if _is_quoted(name)])[:2]
    # Spreadsheets quote only a cell with a quote mark, a line break or a comma. A comma alone may be in a string,
    # but not one in brackets, as in "see(ann,bob)". A tab is more likely to stand between two stray quote marks.
    needs_quotes = (re.search(r'""|\n|,[^,]*[)\]}]$', cell[1:-1]) for cell in quoted if "\t" not in cell)
    return quotes_all_text or quotes_header or any(needs_quotes)


def csv_rows(text: str, file: str, columns: Columns) -> Iterator[Row]:
    declared = re.match(r'"?sep=([^\w"\n ])"?[,;\t]*(?=\n)', text)  # Excel's way to name the delimiter
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else _delimiter(text)
    return _rows(_csv_lines(text, file, delimiter, skip_spaces=True), file, columns, delimiter)


def _csv_lines(text: str, file: str, delimiter: str, skip_spaces: bool) -> list[_Line]:
    """The rows that are not blank, in Excel's dialect, each with the number of the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=skip_spaces, strict=True)
    lines, written, number = [], text.split("\n"), 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                lines.append(_Line(number, cells, delimiter.join(cells) == written[number - 1]))
            number = reader.line_num + 1
    except csv.Error as error:
        raise ReadError(f"malformed CSV: {error}", Place(file, number)) from None
    return lines


def _delimiter(text: str) -> str:
    """The delimiter that ends a whole first cell in the largest share of rows.

    `csv.Sniffer` prefers a comma, and so splits `Ann sees Bob;see(ann,bob)` inside its meaning.
    """
    sample = [line for _, line in islice(numbered_lines(text), 1000)]

    def share(delimiter: str) -> float:
        with suppress(csv.Error):
            rows = list(csv.reader(sample, delimiter=delimiter, skipinitialspace=True))
            return sum(len(row) > 1 and _is_closed(row[0]) for row in rows) / max(len(rows), 1)
        return 0

    best = max("\t;,", key=share)  # in a tie, the comma is the likeliest to be mere text
    return best if share(best) else ","


def _is_closed(cell: str) -> bool:
    """Whether the cell ends outside all brackets and quote marks."""
    return sum(map(cell.count, "([{")) <= sum(map(cell.count, ")]}")) and cell.count('"') % 2 == 0


def _rows(lines: list[_Line], file: str, columns: Columns, delimiter: str) -> Iterator[Row]:
    if not lines:
        return
    header, positions = _find_header(lines, file, columns)
    for title in lines[: lines.index(header)] if header else ():
        _log.warning("%s: skipped, since it is above the header", Place(file, title.number))
    for line in lines[lines.index(header) + 1 :] if header else lines:
        if header and line.cells == header.cells:
            _log.warning("%s: skipped, since it repeats the header", Place(file, line.number))
            continue
        if fault := _shape_fault(line, header, lines[0], columns, delimiter):
            raise ReadError(fault, Place(file, line.number))
        sentence, meaning, label = (
            line.cells[at] if at is not None and at < len(line.cells) else "" for at in positions
        )
        starts = dict(enumerate(accumulate((len(cell) + 1 for cell in line.cells), initial=1)))
        column = starts.get(positions[1] or 0, 0) if line.is_verbatim else 0
        yield Row(sentence, meaning, label, Place(file, line.number, column))


def _find_header(lines: list[_Line], file: str, columns: Columns) -> tuple[_Line | None, list[int | None]]:
    """The header, if there is one, and the position of each part of a pair."""
    numbered = [int(chosen) - 1 if re.fullmatch(r"[1-9][0-9]{0,5}", chosen) else None for chosen in columns]
    for line in lines[:_HEADER_DEPTH]:
        named = columns.find(line.cells)
        if None not in named[:2]:
            break
    else:
        line, named = lines[0], columns.find(lines[0].cells)
        names_wanted = any(chosen and number is None for chosen, number in zip(columns, numbered, strict=True))
        is_half_named = named[:2] != [None, None] and len(line.cells) > 1 and all(map(_is_column_name, line.cells))
        if not names_wanted and not is_half_named:
            usual = [0, 1, None if any(columns) else 2]
            return None, [at if number is None else number for number, at in zip(numbered, usual, strict=True)]
    positions = [at if number is None else number for number, at in zip(numbered, named, strict=True)]
    columns.require(positions, line.cells, Place(file, line.number))
    return line, positions


def _shape_fault(line: _Line, header: _Line | None, first: _Line, columns: Columns, delimiter: str) -> str:
    """Why the line's cells cannot be the table's columns, if that is so."""
    width = len(line.cells)
    if width == 1 or (line is first and not header and not "".join(line.cells[1:]).strip()):
        hint = "; a title can only stand above a header" if line is first else ""
        mark = "a tab" if delimiter == "\t" else repr(delimiter)
        return f"expected a sentence and a meaning with {mark} between them{hint}"
    # An unquoted delimiter in a sentence would shift the cells after it.
    is_ragged = delimiter != "\t" and not header and width != len(first.cells)
    if is_ragged or (header and "".join(line.cells[len(header.cells) :]).strip()):
        model = header or first
        hint = "" if delimiter == "\t" else f"; a cell that holds {delimiter!r} needs double quotes around it"
        return f"the row has {width} cells, but line {model.number} has {len(model.cells)}{hint}"
    if not header and not any(columns) and "".join(line.cells[3:]).strip():
        return f"the row has {width} cells; say which to read with --sentence-column and --meaning-column"
    return ""
