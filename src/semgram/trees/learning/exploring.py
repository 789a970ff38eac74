"""Looking for members that the examples only hint at, and for smaller ones that teach as much as a large one."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

from semgram.terms import Term
from semgram.trees.learning.alignment import Alignment
from semgram.trees.learning.budget import Budget
from semgram.trees.learning.pieces import ANY_WEIGHT, Environment, abstractions, sites
from semgram.trees.tree import Phrase, replaced, size, substrings, subtrees

_COPIES = 8
_HIGHEST_RANK = 2
_LARGEST = 100  # nodes in an example that is cut
_PIECES = 1000  # of each rank, after which no further example is cut
_WAYS = 2  # to cut one site


def analogies(examples: Sequence[Phrase], alignment: Alignment, count: int) -> Iterator[Phrase]:
    """Where two stubs of any weight share an environment, one of them in another environment of the other."""
    generator = random.Random(0)
    for rank in range(_HIGHEST_RANK + 1):
        halves: dict[tuple[Environment, Phrase], None] = {}
        for example in examples:
            if len(halves) < _PIECES and size(example.tree) <= _LARGEST:
                halves |= dict.fromkeys(islice(_halves(example, rank, alignment), _PIECES))
        stubs, environments = defaultdict[Environment, list[Phrase]](list), defaultdict[Phrase, list[Environment]](list)
        for environment, stub in halves:
            stubs[environment].append(stub)
            environments[stub].append(environment)
        links = [(around, stub) for around, stub in halves if len(stubs[around]) > 1 < len(environments[stub])]
        for around, stub in generator.choices(links, k=count) if links else ():
            yield generator.choice(environments[stub]).plug(generator.choice(stubs[around]))


def _halves(example: Phrase, rank: int, alignment: Alignment) -> Iterator[tuple[Environment, Phrase]]:
    words = example.words
    for site in sites(example, rank, in_any_order=False):
        for stub, context in product(_ways(site.subtree, site.arguments), _ways(example.tree, (site.subtree,))):
            for start, end in substrings(words):
                if alignment.admits(words[start:end], stub):
                    yield (
                        Environment(context, site.arguments, words[:start], words[end:]),
                        Phrase(words[start:end], stub),
                    )


@lru_cache(maxsize=1 << 12)
def _ways(tree: Term, arguments: tuple[Term, ...]) -> list[Term]:
    """The abstraction that takes all the copies of the arguments, and a few that take one."""
    every, one = (abstractions(tree, arguments, copies, ANY_WEIGHT) for copies in (_COPIES, 1))
    return list(dict.fromkeys([*islice(every, 1), *islice(one, _WAYS)]))


def reductions(example: Phrase, alignment: Alignment, budget: Budget) -> Iterator[Phrase]:
    """The example with a subtree replaced by a part of itself, and a pair without a run of words; large cuts first."""
    words, tree = example
    sentences = [words[:start] + words[end:] for start, end in substrings(words) if not 0 < len(words) == end - start]
    cuts = [(outer, inner) for outer in subtrees(tree) for inner in subtrees(outer) if inner is not outer]
    for outer, inner in sorted(cuts, key=lambda cut: cut[1].size - cut[0].size):
        budget.spend(len(sentences) + size(tree) // 4)
        smaller = replaced(tree, outer, inner)
        yield from (Phrase(sentence, smaller) for sentence in sentences[::-1] if alignment.admits(sentence, smaller))
