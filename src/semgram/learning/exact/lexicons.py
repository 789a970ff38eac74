"""From the hypotheses that survive to one lexicon."""

from dataclasses import replace

from semgram.grammar.lexicon import FILLER, Entry, Frame, Lexicon
from semgram.grammar.unification import resolve
from semgram.learning.exact.background import Background
from semgram.learning.exact.hypotheses import Hypothesis, Space
from semgram.learning.exact.naming import Names


def learned_entries(space: Space, hypothesis: Hypothesis, background: Background) -> list[Entry]:
    """The entries that a hypothesis adds to those given, still with variables."""
    words = list({**space.senses, **hypothesis.senses})
    return [
        Entry(background.spelling(word), *sense)
        for word, senses in zip(words, space.lookup(words, hypothesis), strict=True)
        for sense in senses[len(background.senses.get(word, ())) :]
    ]


def lexicon_of(space: Space, hypothesis: Hypothesis, background: Background, names: Names) -> Lexicon:
    given, bindings = background.lexicon, {**space.bindings, **hypothesis.bindings}
    entries = sorted(learned_entries(space, hypothesis, background), key=lambda entry: entry.phrase.casefold())
    categories = {family: resolve(variable, bindings) for family, variable in background.families.items()}
    named = [
        Entry(name.phrase, categories[name.family], name.filler) for name in given.names if name.family in categories
    ]
    names.follow_types([*given.entries, *named, *entries])
    return replace(
        given,
        entries=[*given.entries, *(entry._replace(category=names.of(entry.category)) for entry in entries)],
        frames=[*given.frames, *(Frame(family, names.of(each), FILLER) for family, each in categories.items())],
    )
