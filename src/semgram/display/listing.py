"""A lexicon, best entries first: as lines in the syntax of its file, or as an HTML table for notebooks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape

from semgram.data.tokens import words_of
from semgram.display.text import visible
from semgram.grammar.families import implied_entries
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.grammar.lexicon_file import entry_line, name_line, rule_lines, skip_line
from semgram.notations import LOGIC

ROWS_SHOWN = 200  # in a notebook


def best_first(entries: Iterable[Entry]) -> list[Entry]:
    """The entries grouped by phrase, in alphabetical order, and within a phrase by weight."""
    return sorted(entries, key=lambda entry: (entry.phrase.casefold(), -entry.weight))


def lexicon_lines(lexicon: Lexicon) -> list[str]:
    return [*map(entry_line, best_first(lexicon.entries)), *rule_lines(lexicon), *map(name_line, lexicon.names)]


def word_lines(lexicon: Lexicon, word: str) -> list[str]:
    """All that the lexicon has for a word, and for the phrases that hold it."""
    wanted = words_of(word, lexicon.tokenisation)

    def holds(phrase: str) -> bool:
        words = words_of(phrase, lexicon.tokenisation)
        return bool(wanted) and any(words[start : start + len(wanted)] == wanted for start in range(len(words)))

    entries = [entry for entry in lexicon.entries if holds(entry.phrase)]
    names = [name for name in lexicon.names if holds(name.phrase)]
    implied = [
        entry._replace(weight=round(entry.weight, 3))
        for entry in implied_entries(replace(lexicon, entries=entries, names=names))
    ]
    return [
        *map(entry_line, best_first(entries)),
        *map(name_line, names),
        *(f"{entry_line(entry)}  # implied" for entry in best_first(implied)),
        *(skip_line(skipped, lexicon) for skipped in lexicon.skips if holds(skipped)),
    ]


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
