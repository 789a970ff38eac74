"""Pairs in TSV and CSV."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from semgram.errors import Place, ReadError

_HEADER_DEPTH = 10  # rows in which a header is looked for
_is_column_name = re.compile(r"\s*([^\W\d][\w.-]*( [\w.-]+)?)?\s*").fullmatch
_is_quoted = re.compile(r'"(?:[^"]|"")*+"').fullmatch
_log = logging.getLogger(__name__)


class Row(NamedTuple):
    """A pair, still as text. Its place is where the meaning starts; without a column if the file escapes that."""

    sentence: str
    meaning: str
    label: str
    place: Place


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
    lines = [_Line(number, line.split("\t")) for number, line in numbered_lines(text)]
    if '"' in text and _is_from_spreadsheet([cell for line in lines for cell in line.cells if cell]):
        _log.warning(
            "%s: the cells are quoted as a spreadsheet quotes them, so they are read without those marks", file
        )
        lines = [_Line(line.number, list(map(_unquoted, line.cells)), '"' not in "".join(line.cells)) for line in lines]
    return _rows(lines, file, columns, "\t")


def _is_from_spreadsheet(cells: list[str]) -> bool:
    """Whether quote marks occur only around whole cells, and some cell is no sentence or meaning with them."""
    quoted = [cell for cell in cells if '"' in cell]
    is_telling = (re.search(r'""|,[^,]*[)\]}]$', cell[1:-1]) for cell in quoted)
    return all(map(_is_quoted, quoted)) and (len(quoted) == len(cells) or any(is_telling))


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if '"' in cell else cell


def csv_rows(text: str, file: str, columns: Columns) -> Iterator[Row]:
    declared = re.match(r'"?sep=([^\w"\n ])"?[,;\t]*(?=\n)', text)  # Excel's way to name the delimiter
    text = text[declared.end() :] if declared else text
    delimiter, lines, number = declared[1] if declared else _delimiter(text), [], 1
    reader, raw = (
        csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True),
        text.split("\n"),
    )
    try:
        for cells in reader:
            if "".join(cells).strip():
                lines.append(_Line(number, cells, delimiter.join(cells) == raw[number - 1]))
            number = reader.line_num + 1
    except csv.Error as error:
        raise ReadError(f"malformed CSV: {error}", Place(file, number)) from None
    return _rows(lines, file, columns, delimiter)


def _delimiter(text: str) -> str:
    """The one that most lines have outside their quotes and brackets. A comma is the likeliest to be mere text."""
    lines = [re.sub(r'"[^"]*"|[(\[{].*[)\]}]', "", line) for _, line in islice(numbered_lines(text), 1000)]
    return max("\t;,", key=lambda delimiter: sum(delimiter in line for line in lines))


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
