"""Questions that show a conjecture to be wrong.

`probes` samples the trees that the conjecture derives. If the oracle rejects one, `blame_primal` and `blame_dual` find
the rule at fault. `variations` and `analogies` guess at members that the conjecture misses, and `reductions` at smaller
versions of a large example, which are cheaper to learn from.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from math import prod
from typing import NamedTuple

from semgram.limits import MAX_PAIR_WORDS
from semgram.terms import Term, variable
from semgram.trees.chart import CandidateRule
from semgram.trees.concepts import START, Concept, Piece
from semgram.trees.oracle import OracleBudget
from semgram.trees.pieces import ANY_WEIGHT, HOLE, Environment, abstractions, sites
from semgram.trees.rules import Phrase, node, replaced, size, substrings, subtrees
from semgram.trees.stages import Cooccurrence

Ask = Callable[[Phrase], bool]

_VARIATION_WIDTH = 4  # enough to give each nonterminal some small stubs

# Limits on the cutting of examples for analogies.
_COPIES = 8
_HIGHEST_RANK = 2
_LARGEST = 100  # nodes in an example
_PIECES = 1000  # of each rank, after which no further example is cut
_WAYS = 2  # to cut one site


class Probe(NamedTuple):
    """A derivation, with its yield."""

    phrase: Phrase
    rule: CandidateRule
    children: tuple["Probe", ...]


def probes(rules: Sequence[CandidateRule], width: int, max_size: int) -> Iterator[Probe]:
    """Members of the language, by the height of their derivations. Any member is among them if `width` is enough."""
    return (probe for probe in _derivations(rules, width, max_size) if probe.rule.head is START)


def variations(
    rules: Sequence[CandidateRule], spare: Sequence[CandidateRule], max_size: int, count: int
) -> Iterator[Phrase]:
    """Random trees that the spare rules would add to the language. Each uses one spare rule over known stubs."""
    generator, stubs = random.Random(0), defaultdict[Concept, list[Phrase]](list)
    for probe in _derivations(rules, _VARIATION_WIDTH, max_size):
        stubs[probe.rule.head].append(probe.phrase)
    usable = [
        rule for rule in spare if rule.children and all(concept in stubs for concept in (rule.head, *rule.children))
    ]
    for rule in generator.choices(usable, k=count) if usable else ():
        stub = rule.skeleton.fill([generator.choice(stubs[child]) for child in rule.children])
        yield generator.choice(rule.head.environments).plug(stub)


def _derivations(rules: Sequence[CandidateRule], width: int, max_size: int) -> Iterator[Probe]:
    generator = random.Random(0)
    found = defaultdict[Concept, list[Probe]](list)
    seen: set[tuple[Concept, Phrase]] = set()
    for _ in range(width):
        known = {concept: list(probes) for concept, probes in found.items()}
        for rule in rules:
            choices = [known.get(child, []) for child in rule.children]
            count, wanted = prod(map(len, choices)), width * (2 if rule.head is START else 1)
            picks = (tuple(map(generator.choice, choices)) for _ in range(wanted))
            for children in product(*choices) if count <= wanted else picks:
                phrase = rule.skeleton.fill([child.phrase for child in children])
                is_short = size(phrase.tree) <= max_size and len(phrase.words) <= min(max_size, MAX_PAIR_WORDS)
                if is_short and (rule.head, phrase) not in seen:
                    seen.add((rule.head, phrase))
                    found[rule.head].append(probe := Probe(phrase, rule, children))
                    yield probe


def blame_primal(probe: Probe, ask: Ask) -> tuple[CandidateRule, list[Piece]]:
    """A wrong rule in a rejected derivation, and an environment that shows it: Lemma 12, run backwards.

    The environment always accepts the stubs that name the probe's nonterminal, and rejects the probe's yield.
    """
    environment = START.environments[0]
    while True:
        rule = probe.rule
        # Swap each child's yield for its generators, until all the results are accepted.
        rejected = [child.phrase for child in probe.children]
        for number, child in enumerate(rule.children):
            options = ([*rejected[:number], stub, *rejected[number + 1 :]] for stub in child.stubs)
            still = next((stubs for stubs in options if not ask(environment.plug(rule.skeleton.fill(stubs)))), None)
            if still is None:
                environment, probe = _around(environment, rule, rejected, number), probe.children[number]
                break
            rejected = still
        else:
            return rule, [environment]


def blame_dual(probe: Probe, ask: Ask) -> tuple[CandidateRule, list[Piece]]:
    """A rule in a rejected derivation that makes a bad stub of good ones, and those stubs."""
    for child in probe.children:
        if not all(ask(environment.plug(child.phrase)) for environment in child.rule.head.environments):
            return blame_dual(child, ask)
    return probe.rule, [child.phrase for child in probe.children]


def _around(outer: Environment, rule: CandidateRule, stubs: list[Phrase], number: int) -> Environment:
    """The environment of one slot, when the rule stands in `outer` and its other slots hold their stubs."""
    marker = Phrase(("",), node(HOLE, [variable(index) for index in range(rule.children[number].rank)]))
    words, tree = outer.plug(rule.skeleton.fill([*stubs[:number], marker, *stubs[number + 1 :]]))
    environment, at = Environment.around_hole(tree), words.index("") if words else 0
    assert environment
    return environment._replace(before=words[:at], after=words[at + 1 :])


def analogies(examples: Sequence[Phrase], cooccurrence: Cooccurrence, count: int) -> Iterator[Phrase]:
    """Random analogies: if two stubs share one environment, each may fit the environments of the other."""
    generator = random.Random(0)
    for rank in range(_HIGHEST_RANK + 1):
        halves: dict[tuple[Environment, Phrase], None] = {}
        for example in examples:
            if len(halves) < _PIECES and size(example.tree) <= _LARGEST:
                halves |= dict.fromkeys(islice(_halves(example, rank, cooccurrence), _PIECES))
        stubs, environments = defaultdict[Environment, list[Phrase]](list), defaultdict[Phrase, list[Environment]](list)
        for environment, stub in halves:
            stubs[environment].append(stub)
            environments[stub].append(environment)
        links = [(around, stub) for around, stub in halves if len(stubs[around]) > 1 < len(environments[stub])]
        for around, stub in generator.choices(links, k=count) if links else ():
            yield generator.choice(environments[stub]).plug(generator.choice(stubs[around]))


def _halves(example: Phrase, rank: int, cooccurrence: Cooccurrence) -> Iterator[tuple[Environment, Phrase]]:
    words = example.words
    for site in sites(example, rank, in_any_order=False):
        for stub, context in product(_ways(site.subtree, site.arguments), _ways(example.tree, (site.subtree,))):
            for start, end in substrings(words):
                if cooccurrence.admits(words[start:end], stub):
                    yield (
                        Environment(context, site.arguments, words[:start], words[end:]),
                        Phrase(words[start:end], stub),
                    )


@lru_cache(maxsize=1 << 12)
def _ways(tree: Term, arguments: tuple[Term, ...]) -> list[Term]:
    """The abstraction that takes all the copies of the arguments, and a few that take one."""
    every, one = (abstractions(tree, arguments, copies, ANY_WEIGHT) for copies in (_COPIES, 1))
    return list(dict.fromkeys([*islice(every, 1), *islice(one, _WAYS)]))


def reductions(example: Phrase, cooccurrence: Cooccurrence, budget: OracleBudget) -> Iterator[Phrase]:
    """The example with a subtree replaced by a part of itself, and a pair without a run of words; large cuts first."""
    words, tree = example
    sentences = [words[:start] + words[end:] for start, end in substrings(words) if not 0 < len(words) == end - start]
    cuts = [(outer, inner) for outer in subtrees(tree) for inner in subtrees(outer) if inner is not outer]
    for outer, inner in sorted(cuts, key=lambda cut: cut[1].size - cut[0].size):
        budget.spend(len(sentences) + size(tree) // 4)
        smaller = replaced(tree, outer, inner)
        yield from (Phrase(sentence, smaller) for sentence in sentences[::-1] if cooccurrence.admits(sentence, smaller))
