"""Notations: text to term and term to text. Learners and parsers see only terms.

One meaning has many spellings, and a user wants answers spelled as the data is. These three are the same term:

    logic   see(ann,bob)
    sexpr   (see ann bob)
    call    see ( ann , bob )

`choose_notation` tries each notation on a sample of the meanings and takes the one that reads the most. The notation
that it returns also holds the sample's spacing and quoting, so that it writes the third line back with its spaces.

`base` has the interface, `Notation`, and the scanner that the readers share. Each other module is one notation:
`logic` (NLTK's), `sexpr`, `call`, `json`, `top` (Gupta et al. 2018), `cogs` (Kim and Linzen 2020) and `tokens`.
"""

import re
from collections.abc import Sequence

import regex

from semgram.errors import ReadError, SemgramError
from semgram.notations.base import LETTER, Notation
from semgram.notations.call import Call
from semgram.notations.cogs import Cogs
from semgram.notations.json import Json
from semgram.notations.logic import KEYWORDS, Logic
from semgram.notations.sexpr import Sexpr
from semgram.notations.tokens import Tokens
from semgram.notations.top import Top
from semgram.terms import Kind

__all__ = ["LOGIC", "NOTATIONS", "Notation", "choose_notation"]

# In order of preference where several read the same meanings.
NOTATIONS: dict[str, type[Notation]] = {kind.name: kind for kind in (Json, Top, Sexpr, Logic, Call, Tokens, Cogs)}
LOGIC = Logic()

_SAMPLE_SIZE = 60
_words = re.compile("[a-z]+").findall


def choose_notation(texts: Sequence[str], name: str | None = None, unordered: Sequence[str] = ()) -> Notation:
    """The notation called `name`, or else the one that reads the most texts, with the texts' conventions."""
    if name is not None and name not in NOTATIONS:
        raise SemgramError(f"there is no notation {name!r}; choose from {', '.join(NOTATIONS)}")
    varied = _varied(sorted(texts))
    return NOTATIONS[name or _best_reader(varied)](tuple(unordered)).styled_like(varied).fitted_to(texts)


def _varied(texts: Sequence[str]) -> list[str]:
    """An even sample, and a text for each character or keyword that it lacks, which may rule a notation out."""
    sample = dict.fromkeys(texts[:: len(texts) // _SAMPLE_SIZE + 1])
    seen: set[str] = set()
    for text in texts:
        if not (pieces := {*text, *KEYWORDS.intersection(_words(text))}) <= seen:
            seen |= pieces
            sample[text] = None
    return list(sample)


def _best_reader(texts: Sequence[str]) -> str:
    best, fewest = "", len(texts) * 2 // 3 + 1
    for name, kind in NOTATIONS.items():
        notation, failures = kind(), 0
        for text in texts:
            failures += not _suits(notation, text)
            if failures >= fewest:
                break
        else:
            best, fewest = name, failures
    if not best:
        raise ReadError(f"cannot tell the notation of the meanings; give --notation, one of {', '.join(NOTATIONS)}")
    return best


def _suits(notation: Notation, text: str) -> bool:
    """Whether the notation reads the text, and as its writer is likely to have meant it."""
    try:
        term = notation.read(text)
    except SemgramError:
        return False
    if isinstance(notation, Tokens):
        return not set(text) & set("()[]{}")
    if isinstance(notation, Logic):
        looks_like_call = regex.search(rf"{LETTER}(?: \(| ?=)", text) and "&" not in text and _suits(Call(), text)
        return not looks_like_call and not any(part.kind is Kind.SEQUENCE for part in term.subterms())
    return True
