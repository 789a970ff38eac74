"""The entries that a lexicon implies, through its families and names, without listing them."""

from collections import defaultdict
from collections.abc import Iterator

from semgram.grammar.lexicon import FILLER, Entry, Frame, Lexicon, Name
from semgram.terms import fill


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


def _members(lexicon: Lexicon) -> Iterator[Name]:
    frames = {frame[:3] for frame in lexicon.frames}
    for entry in lexicon.entries:
        for symbol in entry.term.symbols():
            family = lexicon.families.get(symbol)
            if family and (family, entry.category, fill(entry.term, {symbol: FILLER})) in frames:
                yield Name(entry.phrase, family, symbol)
                break
