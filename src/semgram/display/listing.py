"""A lexicon as lines in the syntax of its file, best entries first."""

from collections.abc import Iterable
from dataclasses import replace

from semgram.data.tokens import words_of
from semgram.grammar.families import implied_entries
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.grammar.lexicon_file import entry_line, name_line, rule_lines, skip_line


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
