"""Trying a conjecture on the oracle, and finding the rule to blame for a tree that it should not derive."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from semgram.limits import MAX_PAIR_WORDS
from semgram.terms import variable
from semgram.trees.learning.chart import Candidate
from semgram.trees.learning.concepts import START, Concept, Piece
from semgram.trees.learning.pieces import HOLE, Environment
from semgram.trees.tree import Phrase, node, size

Ask = Callable[[Phrase], bool]

_VARIED = 4  # the width that gives each nonterminal some small stubs


class Probe(NamedTuple):
    """A derivation, with its yield."""

    phrase: Phrase
    rule: Candidate
    children: tuple["Probe", ...]


def probes(rules: Sequence[Candidate], width: int, max_size: int) -> Iterator[Probe]:
    """Members of the language, by the height of their derivations. Any member is among them if `width` is enough."""
    return (probe for probe in _derivations(rules, width, max_size) if probe.rule.head is START)


def variations(rules: Sequence[Candidate], spare: Sequence[Candidate], max_size: int, count: int) -> Iterator[Phrase]:
    """What the spare rules would add: each over stubs that the rules derive, in an environment of its nonterminal."""
    generator, stubs = random.Random(0), defaultdict[Concept, list[Phrase]](list)
    for probe in _derivations(rules, _VARIED, max_size):
        stubs[probe.rule.head].append(probe.phrase)
    usable = [
        rule for rule in spare if rule.children and all(concept in stubs for concept in (rule.head, *rule.children))
    ]
    for rule in generator.choices(usable, k=count) if usable else ():
        stub = rule.skeleton.fill([generator.choice(stubs[child]) for child in rule.children])
        yield generator.choice(rule.head.environments).plug(stub)


def _derivations(rules: Sequence[Candidate], width: int, max_size: int) -> Iterator[Probe]:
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


def blame_primal(probe: Probe, ask: Ask) -> tuple[Candidate, list[Piece]]:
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


def blame_dual(probe: Probe, ask: Ask) -> tuple[Candidate, list[Piece]]:
    """A rule in a rejected derivation that makes a bad stub of good ones, and those stubs."""
    for child in probe.children:
        if not all(ask(environment.plug(child.phrase)) for environment in child.rule.head.environments):
            return blame_dual(child, ask)
    return probe.rule, [child.phrase for child in probe.children]


def _around(outer: Environment, rule: Candidate, stubs: list[Phrase], number: int) -> Environment:
    """The environment of one slot, when the rule stands in `outer` and its other slots hold their stubs."""
    marker = Phrase(("",), node(HOLE, [variable(index) for index in range(rule.children[number].rank)]))
    words, tree = outer.plug(rule.skeleton.fill([*stubs[:number], marker, *stubs[number + 1 :]]))
    environment, at = Environment.around_hole(tree), words.index("") if words else 0
    assert environment
    return environment._replace(before=words[:at], after=words[at + 1 :])
