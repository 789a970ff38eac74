"""Random hand-written lexicons, each with a sentence that it is likely to derive."""

from hypothesis import strategies as st

from semgram.grammar.categories import LEFT, RIGHT, Slash, slashes
from semgram.terms.parts import eta_short

WORDS = ["wa", "wb", "wc", "wd"]
BASICS = ["S", "NP", "N"]
directions = st.sampled_from([LEFT, RIGHT])


def categories(basics, directions=directions):
    atoms = st.sampled_from(basics)
    return atoms | atoms | st.builds(Slash, atoms, directions, atoms)


@st.composite
def derived(draw, category, length, arguments, directions=directions):
    """The categories of `length` words that reduce to `category` by application."""
    if length == 1:
        return [category]
    argument, direction, split = draw(arguments), draw(directions), draw(st.integers(1, length - 1))
    function = draw(derived(Slash(category, direction, argument), split, arguments, directions))
    rest = draw(derived(argument, length - split, arguments, directions))
    return function + rest if direction[0] == RIGHT else rest + function


@st.composite
def lexicons(draw, basics=BASICS, longest=6, directions=directions):
    """Distinct (word, category) pairs, and some words. Words share their categories, which makes for ambiguity."""
    length, arguments = draw(st.integers(2, longest)), categories(basics, directions)
    words = draw(st.lists(st.sampled_from(WORDS), min_size=length, max_size=length))
    pairs = []
    for _ in range(draw(st.integers(1, 3))):
        pairs += zip(words, draw(derived("S", length, arguments, directions)), strict=True)
    return list(dict.fromkeys(pairs)), draw(st.just(words) | st.just(words) | st.permutations(words))


def entry_lines(pairs):
    """Entries whose meanings record the whole derivation."""
    for number, (word, category) in enumerate(pairs):
        names = [f"P{position}" for position in range(len(slashes(category)))]
        meaning = f"\\{' '.join(names)}.sense{number}({','.join(names)})" if names else f"sense{number}"
        yield f"{word} => {category} {{{meaning}}}"


def readings(grammar, words):
    """All the meanings of the words, in order."""
    result = grammar.parse(" ".join(words), best=1000)
    assert result or "combine" in result.reason
    return [eta_short(reading.term) for reading in result.readings]
