"""A derivation laid out under its words, on a grid of characters that the terminal and SVG share.

A derivation that is too wide is cut into numbered panels, each of which stands as one phrase in a later panel.
"""

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Literal, NamedTuple

from semgram.display.text import visible, width, wrapped
from semgram.notations import LOGIC
from semgram.parsing.derivation import Derivation
from semgram.parsing.result import Parse, Reading
from semgram.terms import Kind, Term, constant, fill

Look = Literal["word", "skipped", "line", "category", "term", "meaning", "note"]

_GAP = 2  # between columns
_NARROWEST, _WIDEST = 20, 48  # the range of widths at which the text of a column is wrapped
_MOST_LINES = 6  # of a term
_LARGEST_TERM = 2000

SVG_COLUMNS = 130

_FONT_SIZE, _COLUMN, _ROW, _MARGIN = 14, 8.5, 20, 16  # in pixels; fonts of fixed width are about 0.6 of their size
_LOOKS: dict[Look, str] = {
    "word": 'font-weight="bold"',
    "skipped": 'fill="#767676"',
    "line": 'fill="#555"',
    "category": 'fill="#0b5cad"',
    "term": 'fill="#222"',
    "meaning": 'font-weight="bold"',
    "note": 'fill="#555"',
}


class Mark(NamedTuple):
    """Text at a place. A line runs for `length` columns, and its text is the name of its step."""

    column: int
    text: str
    style: Look
    length: int = 0


Line = list[Mark]


class _Column(NamedTuple):
    """An entry with its words, or words that no entry covers."""

    words: str
    leaf: Derivation | None = None


def figure(result: Parse, columns: int) -> list[Line]:
    """Each reading's derivation and meaning; or why there is none, with what the parser did understand."""
    columns, rows = max(columns, 2 * _NARROWEST + _GAP), list[Line]()
    for reading in result.readings or filter(None, [result.refused]):
        rows += [[]] if rows else []
        for panel in _panels(result.sentence, reading.derivation, columns):
            rows += [*panel, []]
        rows[-1:] = _caption(reading, "meaning" if result else "refused", columns)
    if not result:
        rows = rows or _paragraph(result.sentence[: 4 * columns], "word", columns)
        rows += _paragraph(f"no answer: {result.reason}", "meaning", columns)
        for span, meaning in result.pieces:
            rows += _paragraph(f"understood: {span.text} => {meaning}", "note", columns)
    return rows


def as_text(rows: list[Line]) -> str:
    return "\n".join(map(_row_text, rows))


def _row_text(row: Line) -> str:
    text = ""
    for column, content, style, length in sorted(row):
        text += " " * (column - width(text)) + content.rjust(length, "·" if style == "skipped" else "─")
    return text


def as_svg(rows: list[Line]) -> str:
    """A picture that needs no style sheet, script or particular font."""
    columns = max((mark.column + max(mark.length, width(mark.text)) for row in rows for mark in row), default=0)
    across, down = round(columns * _COLUMN) + 2 * _MARGIN, len(rows) * _ROW + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}" '
            f'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="{_FONT_SIZE}" xml:space="preserve">',
            '<rect width="100%" height="100%" fill="white"/>',
            *(_svg_elements(mark, _MARGIN + (number + 0.5) * _ROW) for number, row in enumerate(rows) for mark in row),
            "</svg>",
        ]
    )


def _svg_elements(mark: Mark, middle: float) -> str:
    left, line = _MARGIN + mark.column * _COLUMN, ""
    if mark.length:
        length = (mark.length - len(mark.text)) * _COLUMN
        dashes = ' stroke-dasharray="2 3"' if mark.style == "skipped" else ""
        left, line = left + length, f'<path d="M{left} {middle}h{length}" stroke="#767676"{dashes}/>'
    text = f'<text x="{left}" y="{middle + 4.5}" {_LOOKS[mark.style]}>{escape(mark.text)}</text>'
    return line + text * bool(mark.text)


def _caption(reading: Reading, title: str, columns: int) -> list[Line]:
    note = f"confidence: {reading.confidence:.2f}"
    for name, spans in (("skipped", reading.skipped), ("copied", reading.copied)):
        note += f"; {name}: {', '.join(span.text for span in spans)}" if spans else ""
    if reading.guesses:
        note += f"; guessed: {', '.join(f'{guess.text} as {guess.taken_for}' for guess in reading.guesses)}"
    return _paragraph(f"{title}: {reading.meaning}", "meaning", columns) + _paragraph(note, "note", columns)


def _paragraph(text: str, style: Look, columns: int) -> list[Line]:
    return [[Mark(0, line, style)] for line in wrapped(_one_line(text), columns)]


def _one_line(text: str) -> str:
    return visible(text.replace("\n", " ").replace("\t", " "))


def _panels(sentence: str, derivation: Derivation, columns: int) -> list[list[Line]]:
    panels: list[list[Line]] = []

    def fits(part: Derivation, start: int, end: int) -> bool:
        return _total(_widths(list(_columns(sentence, part, start, end)), _NARROWEST)) <= columns

    def shrunk(part: Derivation, start: int, end: int) -> Derivation:
        """The part, with as many of its children drawn apart as it takes to fit."""
        if fits(part, start, end):
            return part
        part = part.with_children(tuple(shrunk(child, child.start, child.end) for child in part.children))
        for child in sorted(part.children, key=lambda child: child.start - child.end):
            if child.children and not fits(part, start, end):
                panels.append(_panel(sentence, child, child.start, child.end, columns, f" [{len(panels) + 1}]"))
                stub = replace(child.with_children(()), step=f"[{len(panels)}]")
                part = part.with_children(tuple(stub if other is child else other for other in part.children))
        return part

    whole = shrunk(derivation, 0, len(sentence))
    return [*panels, _panel(sentence, whole, 0, len(sentence), columns)]


def _columns(sentence: str, derivation: Derivation, start: int, end: int) -> Iterator[_Column]:
    for leaf in [*derivation.leaves(), None]:
        if between := sentence[start : leaf.start if leaf else end].strip():
            yield _Column(_one_line(between))
        if leaf:
            yield _Column(_one_line(sentence[leaf.start : leaf.end]), leaf)
            start = max(start, leaf.end)


def _widths(columns: list[_Column], most: int) -> list[int]:
    def texts(column: _Column) -> list[str]:
        return [column.words, *([*_labels(column.leaf), f"─{column.leaf.step}"] if column.leaf else [])]

    return [max(1, min(most, max(map(width, texts(column))))) for column in columns]


def _total(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _labels(step: Derivation) -> tuple[str, str]:
    return str(step.category), LOGIC.write(_untyped(step.term)) if step.term.size <= _LARGEST_TERM else "…"


def _untyped(term: Term) -> Term:
    """The term with `state` for `state:<s,t>`: the types of functions would crowd out all else."""
    typed = (symbol for symbol in term.symbols() if symbol.kind is Kind.CONSTANT and symbol.label.endswith(">"))
    return fill(term, {symbol: constant(symbol.label.partition(":<")[0] or symbol.label) for symbol in typed})


def _panel(sentence: str, derivation: Derivation, start: int, end: int, available: int, number: str = "") -> list[Line]:
    columns = list(_columns(sentence, derivation, start, end))
    choices = (_widths(columns, most) for most in range(_WIDEST, 1, -1))
    widths = next((widths for widths in choices if _total(widths) <= available), [1] * len(columns))
    lefts = [_total(widths[:position]) + _GAP for position in range(len(columns))]
    words = [_shortened(column.words, length) for column, length in zip(columns, widths, strict=True)]
    top = max(map(len, words))
    rows: list[Line] = [[] for _ in range(top + 1)]
    for column, lines, left, length in zip(columns, words, lefts, widths, strict=True):
        for row, line in enumerate(lines, top - len(lines)):
            rows[row].append(Mark(left, line, "word" if column.leaf else "skipped"))
        if not column.leaf:
            rows[top].append(Mark(left, "", "skipped", length))
    places = (at for at, column in enumerate(columns) if column.leaf)

    def draw(step: Derivation) -> tuple[int, int, int]:
        """Draw a step under its children, and give its left and right edges and the first free row."""
        if boxes := [draw(child) for child in step.children]:
            left, right, row = boxes[0][0], boxes[-1][1], max(box[2] for box in boxes)
        else:
            left, right, row = lefts[at := next(places)], lefts[at] + widths[at], top
        name, length = step.step + number * (step is derivation), right - left
        category, term = (_shortened(label, length) for label in _labels(step))
        marks = [Mark(left, name[-length:], "line", length)]
        marks += [Mark(left, line, "category") for line in category] + [Mark(left, line, "term") for line in term]
        rows.extend([] for _ in range(row + len(marks) - len(rows)))
        for offset, mark in enumerate(marks):
            rows[row + offset].append(mark)
        return left, right, row + len(marks)

    draw(derivation)
    return rows


def _shortened(text: str, columns: int) -> list[str]:
    lines = wrapped(text, columns)
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 2], "…", lines[-1]]
