"""A lexicon in the formats of other tools. docs/export.md says what each can express."""

from collections.abc import Callable

from semgram.errors import SemgramError
from semgram.export.meanings import as_gbnf, as_lark
from semgram.export.nltk import as_nltk
from semgram.grammar.lexicon import Lexicon

FORMATS: dict[str, Callable[[Lexicon], str]] = {"nltk": as_nltk, "lark": as_lark, "gbnf": as_gbnf}


def export(lexicon: Lexicon, to: str) -> str:
    if to not in FORMATS:
        raise SemgramError(f"there is no format {to!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[to](lexicon)
