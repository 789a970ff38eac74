"""Looking for members that the examples only hint at, and for smaller ones that teach as much as a large one."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from semgram.grammar.tree import Phrase, replaced, size, substrings, subtrees
from semgram.learning.distributional.alignment import Alignment
from semgram.learning.distributional.budget import Budget
from semgram.learning.distributional.pieces import Environment, Site

_COPIES = 2
_WAYS = 4  # to cut a site, among which one is drawn


def crossings(examples: Sequence[Phrase], alignment: Alignment, count: int) -> Iterator[Phrase]:
    """Random stubs of the examples, of any weight, each in a random environment of theirs."""
    generator = random.Random(0)

    def halves(rank: int, is_whole: bool) -> tuple[Environment, Phrase]:
        example = generator.choice(examples)
        subtree = example.tree if is_whole else generator.choice(list(subtrees(example.tree)))
        site = Site(example, subtree, tuple(generator.choices(list(subtrees(subtree)), k=rank)))
        context = generator.choice(list(islice(site.contexts(_COPIES), _WAYS)))
        stub = generator.choice(list(islice(site.stubs(_COPIES), _WAYS)))
        words, spans = example.words, substrings(example.words)
        start, end = generator.choice([span for span in spans if alignment.admits(words[slice(*span)], stub)] or spans)
        return Environment(context, site.arguments, words[:start], words[end:]), Phrase(words[start:end], stub)

    for number in range(count):
        yield halves(number % 2, False)[0].plug(halves(number % 2, number % 4 < 2)[1])


def reductions(example: Phrase, alignment: Alignment, budget: Budget) -> Iterator[Phrase]:
    """The example with one subtree replaced by a part of itself and, in a pair, without a run of its words."""
    words = example.words
    sentences = [words[:start] + words[end:] for start, end in substrings(words) if not 0 < len(words) == end - start]
    for outer in subtrees(example.tree):
        for inner in subtrees(outer):
            if inner is not outer:
                budget.spend(len(sentences) + size(example.tree) // 4)
                tree = replaced(example.tree, outer, inner)
                yield from (Phrase(sentence, tree) for sentence in sentences if alignment.admits(sentence, tree))
