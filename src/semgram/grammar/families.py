"""The entries that a lexicon implies, through its families and names, without listing them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from typing import Protocol

from semgram.data.spelling import type_of
from semgram.grammar.categories import Category
from semgram.grammar.lexicon import FILLER, WORD, Entry, Frame, Lexicon, Name
from semgram.grammar.open_classes import filler_of
from semgram.notations import LOGIC
from semgram.terms import Term, fill


def implied_entries(lexicon: Lexicon) -> list[Entry]:
    """Each frame of a family, for each of its names and for each phrase that has one of its frames as an entry."""
    frames, listed = frames_by_family(lexicon), {entry[:3] for entry in lexicon.entries}
    implied = (
        Entry(name.phrase, frame.category, fill(frame.term, {FILLER: name.filler}), name.weight + frame.weight)
        for name in dict.fromkeys([*_members(lexicon), *lexicon.names])
        for frame in frames[name.family]
    )
    return list({entry[:3]: entry for entry in implied if entry[:3] not in listed}.values())


def frames_by_family(lexicon: Lexicon) -> defaultdict[str, list[Frame]]:
    frames = defaultdict(list)
    for frame in lexicon.frames:
        frames[frame.family].append(frame)
    return frames


def factored_entries(lexicon: Lexicon) -> Iterator[tuple[Entry, Term | None, Term]]:
    """Each entry with the symbol whose family has it as a frame, and that frame's term; or None and its own."""
    frames = {frame[:3] for frame in lexicon.frames}
    for entry in lexicon.entries:
        for symbol in entry.term.symbols() if frames else ():
            family = lexicon.families.get(symbol)
            if family and (family, entry.category, term := fill(entry.term, {symbol: FILLER})) in frames:
                yield entry, symbol, term
                break
        else:
            yield entry, None, entry.term


@lru_cache(maxsize=1 << 14)
def template_name(category: Category, term: Term) -> str:
    """A short name that stays the same however the rest of the file is edited."""
    return "#" + blake2b(f"{category} {LOGIC.write(term)}".encode(), digest_size=4).hexdigest()


def _members(lexicon: Lexicon) -> list[Name]:
    return [Name(entry.phrase, lexicon.families[key], key) for entry, key, _ in factored_entries(lexicon) if key]


class Named(Protocol):
    @property
    def sentence(self) -> str: ...
    @property
    def term(self) -> Term: ...
    @property
    def label(self) -> str: ...


def name_of(row: Named) -> Name:
    """A name's family is its class if it was given one, or else its type or its head."""
    term = row.term
    return Name(row.sentence, row.label or type_of(term) or (term.head.label if term.arguments else "name"), term)


def add_names(lexicon: Lexicon, rows: Iterable[Named]) -> Lexicon:
    """The lexicon with more names. One of a class that it does not know joins the families of meanings like its own."""
    framed, alike = {frame.family for frame in lexicon.frames}, defaultdict[object, dict[str, None]](dict)
    plain = {frame.family for frame in lexicon.frames if frame.term is FILLER}
    for _, family, filler, _ in lexicon.names:
        alike[_kind(filler)][family] = None
    for filler, family in lexicon.families.items():
        alike[_kind(filler)] |= {family: None} if family in plain and type_of(filler) else {}
    for open_class in lexicon.open_classes:
        if open_class.accepts != WORD or open_class.family in plain:
            alike[_kind(filler_of(open_class, "1" + open_class.style.ending))][open_class.family] = None
    names = [
        name._replace(family=family)
        for name in map(name_of, rows)
        for family in ([] if name.family in framed else alike[_kind(name.filler)]) or [name.family]
    ]
    return replace(lexicon, names=[*lexicon.names, *names])


def _kind(filler: Term) -> object:
    return filler.head if filler.arguments else (filler.kind, type_of(filler))
