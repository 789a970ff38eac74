"""Figures as SVG, and grammars as HTML for notebooks. Neither needs a style sheet, a script or a particular font."""

from collections.abc import Sequence
from html import escape

from semgram.display.figure import Mark, Row, Style
from semgram.display.listing import best_first
from semgram.display.width import visible, width
from semgram.grammar.lexicon import Lexicon
from semgram.notations import LOGIC

SVG_COLUMNS = 130

_FONT_SIZE, _COLUMN, _ROW, _MARGIN = 14, 8.5, 20, 16  # in pixels; fonts of fixed width are about 0.6 of their size
_LOOKS: dict[Style, str] = {
    "word": 'font-weight="bold"',
    "skipped": 'fill="#767676"',
    "line": 'fill="#555"',
    "category": 'fill="#0b5cad"',
    "term": 'fill="#222"',
    "meaning": 'font-weight="bold"',
    "note": 'fill="#555"',
}
ROWS_SHOWN = 200


def as_svg(rows: list[Row]) -> str:
    columns = max((mark.column + max(mark.length, width(mark.text)) for row in rows for mark in row), default=0)
    across, down = round(columns * _COLUMN) + 2 * _MARGIN, len(rows) * _ROW + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}" '
            f'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="{_FONT_SIZE}" xml:space="preserve">',
            '<rect width="100%" height="100%" fill="white"/>',
            *(_shapes(mark, _MARGIN + (number + 0.5) * _ROW) for number, row in enumerate(rows) for mark in row),
            "</svg>",
        ]
    )


def _shapes(mark: Mark, middle: float) -> str:
    left, line = _MARGIN + mark.column * _COLUMN, ""
    if mark.length:
        length = (mark.length - len(mark.text)) * _COLUMN
        dashes = ' stroke-dasharray="2 3"' if mark.style == "skipped" else ""
        left, line = left + length, f'<path d="M{left} {middle}h{length}" stroke="#767676"{dashes}/>'
    text = f'<text x="{left}" y="{middle + 4.5}" {_LOOKS[mark.style]}>{escape(mark.text)}</text>'
    return line + text * bool(mark.text)


def lexicon_html(lexicon: Lexicon) -> str:
    shown = best_first(lexicon.entries)[:ROWS_SHOWN]
    rows = [(entry.phrase, entry.category, LOGIC.write(entry.term), entry.weight) for entry in shown]
    return html_table(
        f"{len(shown):,} of {len(lexicon.entries):,} entries", ("phrase", "category", "meaning", "weight"), rows
    )


def html_table(caption: str, titles: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        # Notebooks read `$...$` as mathematics, except in code.
        cell = f'<{tag} style="text-align: left"><code>{{}}</code></{tag}>'
        return f"<tr>{''.join(cell.format(escape(visible(str(content)))) for content in cells)}</tr>"

    head = [f"<table><caption>{escape(visible(caption))}</caption>", row("th", titles)]
    return "\n".join([*head, *(row("td", cells) for cells in rows), "</table>"])
