"""Small grammars, paths and random terms that several test files use."""

import subprocess
import sys
from pathlib import Path

from hypothesis import strategies as st

from semgram import terms
from semgram.notations import LOGIC

ROOT = Path(__file__).parents[1]
EXAMPLES, FORMAT_1 = ROOT / "examples", ROOT / "tests" / "fixtures" / "format1"
FARM_PAIRS = EXAMPLES / "farm.tsv"

GOATS = r"""
ann => NP {ann}
bob => NP {bob}
the => NP/N {\P.the(P)}
goat => N {\x.goat(x)}
farmer => N {\x.farmer(x)}
near => (N\N)/NP {\y P x.(P(x) & near(x,y))}
bleats => S\NP {\x.bleat(x)}
saw => (S\NP)/NP {\y x.see(x,y)} 1
saw => (S\NP)/NP {\y x.cut(x,y)}
"""

# Text that means something in one of the formats that we write.
AWKWARD = [
    'say "hi"',
    "it's",
    "{x}",
    "#1",
    "a => b",
    "<script>",
    "[bold]x",
    "\x1b[31m",
    "a\\b",
    "a\nb",
    "`",
    "é",
    "]]>",
]

COMMAND = [sys.executable, "-m", "semgram"]


def run_apart(*arguments, **options):
    """Runs the command in a process of its own."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)


term = LOGIC.read
texts = st.sampled_from(AWKWARD) | st.text(max_size=6)
numbers = st.sampled_from(["0", "7", "-18.5", "1e3"]).map(terms.number)


@st.composite
def any_terms(draw, depth=3, bound=0):
    """Terms of every kind, with `bound` variables in scope. No lambda is applied."""
    named = st.builds(
        lambda make, name: make(name),
        st.sampled_from([terms.constant, terms.constant, terms.string, terms.role, terms.quantifier]),
        st.sampled_from(["x", "P", "goat", "all", "exists", "-", "=", "->", "12", "6'", "5°", "and"])
        | texts.filter(bool),
    )
    variables = [st.integers(0, bound - 1).map(terms.variable)] if bound else []
    leaves = st.one_of(named, numbers, *variables)
    shape = draw(st.sampled_from(["leaf", "call", "lambda", "bag", "sequence"])) if depth else "leaf"
    if shape == "leaf":
        return draw(leaves)
    if shape == "lambda":
        return terms.lambda_(draw(any_terms(depth - 1, bound + 1)), draw(st.sampled_from(["", "e", "<e,t>", "a b"])))
    children = draw(st.lists(any_terms(depth - 1, bound), min_size=shape == "call", max_size=3))
    if shape == "call":
        return terms.apply(draw(leaves | leaves.map(lambda leaf: terms.bag(terms.OR, [leaf, leaf]))), *children)
    if shape == "sequence":
        return terms.sequence(children)
    return terms.bag(draw(st.sampled_from([terms.AND, terms.OR, terms.RECORD, terms.ARGUMENTS])), children)


@st.composite
def formulas(draw, depth=3, bound=()):
    """The text of a closed first-order formula in NLTK's syntax, with no more brackets than chance gives it."""
    shape = draw(st.sampled_from(["atom", "not", "binder", "infix", "infix", "brackets"])) if depth else "atom"
    if shape == "atom":
        first, second = (draw(st.sampled_from(["ann", "bob", *bound])) for _ in range(2))
        return draw(st.sampled_from([f"run({first})", f"see({first},{second})", f"({first} = {second})"]))
    if shape == "binder":
        name = draw(st.sampled_from("xyz"))
        return f"{draw(st.sampled_from(['all', 'exists']))} {name}.({draw(formulas(depth - 1, (*bound, name)))})"
    inner = draw(formulas(depth - 1, bound))
    if shape == "infix":
        return f"{inner} {draw(st.sampled_from(['&', '|', '->', '<->']))} {draw(formulas(depth - 1, bound))}"
    return f"- {inner}" if shape == "not" else f"({inner})"
