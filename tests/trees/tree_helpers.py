"""Example grammars, random grammars, and a plain way to list a language."""

from itertools import product

from helpers import ROOT
from hypothesis import strategies as st

from semgram import trees
from semgram.trees.rules import size

EXAMPLES = ROOT / "examples" / "trees"
PERFECT, MEANINGS, SENTENCES = (EXAMPLES / f"{name}.grammar" for name in ("perfect", "meanings", "sentences"))

both_approaches = ["primal", "dual"]


def grammar(*rules):
    return trees.TreeGrammar.from_text("\n".join(["start I", *rules]))


def language(tree_grammar, max_size):
    return set(tree_grammar.members(max_size))


def all_trees(alphabet, max_size):
    """Every tree of up to `max_size` nodes over (symbol, rank) pairs."""
    found = []
    for nodes in range(1, max_size + 1):
        found += [
            trees.node(symbol, *children)
            for symbol, rank in alphabet
            for children in product(found, repeat=rank)
            if 1 + sum(map(size, children)) == nodes
        ]
    return found


def plain_language(tree_grammar, max_size, max_words):
    """The phrases of I, by applying every rule to everything until nothing is new."""
    found, count = {rule.head: set() for rule in tree_grammar.rules}, -1
    while count < (count := sum(map(len, found.values()))):
        for rule in tree_grammar.rules:
            for stubs in product(*[list(found[child]) for child in rule.children]):
                phrase = rule.skeleton.fill(stubs)
                if size(phrase.tree) <= max_size and len(phrase.words) <= max_words:
                    found[rule.head].add(phrase)
    return found["I"]


@st.composite
def grammars(draw, has_words=False):
    """Small grammars over a, b(_) and c(_, _), with copying, unit rules and `x1` rules."""
    ranks = {"I": 0, "A": 1, "B": 2}

    def tree(variables, depth, used):
        if len(variables) == 1 and (depth <= 0 or draw(st.booleans())):
            return variables[0]
        if depth <= 0 and not variables:
            return "a"
        options = ["c", "B"] if variables else ["a", "I", "c", "B"]
        symbol = draw(st.sampled_from(options + ["b", "A"] * (depth > 0)))
        if symbol in ranks and len(used) == 2:
            symbol = "abc"[ranks[symbol]]
        if symbol in ranks:
            used.append(symbol)
        if symbol in "aI":
            return symbol
        if symbol in "bA":
            return f"{symbol}({tree(variables, depth - 1, used)})"
        left, right = draw(st.sampled_from([(variables[:1], variables[-1:]), (variables[1:], variables[:1])]))
        return f"{symbol}({tree(left, depth - 1, used)}, {tree(right, depth - 1, used)})"

    def rule(name):
        variables, used = [f"x{number + 1}" for number in range(ranks[name])], []
        right = tree(variables, draw(st.integers(0, 2)), used)
        words = draw(st.lists(st.sampled_from(["u", "v"]), min_size=not used, max_size=2)) if has_words else []
        sentence = " ".join(draw(st.permutations(used + words))) + " ; " if has_words else ""
        return f"{name}{'(' * bool(variables)}{', '.join(variables)}{')' * bool(variables)} -> {sentence}{right}"

    word = "u ; " * has_words
    simplest = [f"I -> {word}a", f"A(x1) -> {word}b(x1)", f"B(x1, x2) -> {word}c(x1, x2)"]
    return grammar(*simplest, *map(rule, ["I", *draw(st.lists(st.sampled_from(list(ranks)), max_size=3))]))
