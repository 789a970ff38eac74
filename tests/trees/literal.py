"""The paper's own construction of a conjecture, for ranks 0 and 1. It is the reference on tiny samples."""

from functools import cache
from itertools import combinations, count, product
from math import prod

from semgram import trees
from semgram.terms import Kind
from semgram.trees.pieces import Environment, environments_of, stubs_of
from semgram.trees.rules import Phrase, RuleSet, Skeleton, TreeRule, copies, node, slot, slots_of, subtrees

P, Q, K, RANKS = 2, 2, 2, (0, 1)
SLOT = slot(0)


def skeletons(basis, rank):
    """Condition 1: the right sides that give a stub of the basis when linear stubs fill their slots."""
    found = {tree for stub in stubs_of(basis, rank, P) for tree, _ in _cuts(stub.tree, Q)}
    return [Skeleton((), _numbered(tree, count())) for tree in found if max(copies(tree), default=0) <= P]


def _cuts(tree, slots):
    """Each way to cut at most so many slots out of a stub, with the number left."""
    ways = [((), slots)]
    for child in tree.arguments:
        ways = [((*done, cut), rest) for done, left in ways for cut, rest in _cuts(child, left)]
    found = [(node(tree.head, children), left) for children, left in ways]
    if slots and not tree.reach:
        found.append((SLOT, slots - 1))
    for inner in subtrees(tree) if slots else ():
        if copies(inner) == copies(tree):
            found += [(node(SLOT, [cut]), left) for cut, left in _cuts(inner, slots - 1)]
    return found


def _numbered(tree, numbers):
    head = slot(next(numbers)) if tree.head.kind is Kind.HOLE else tree.head
    return node(head, [_numbered(child, numbers) for child in tree.arguments])


def generators(basis, rank, is_primal):
    pieces = (stubs_of if is_primal else environments_of)(basis, rank, P)
    return [chosen for size in range(1, K + 1) for chosen in combinations(pieces, size)]


def candidate_count(basis, is_primal):
    sizes = [len(generators(basis, rank, is_primal)) for rank in RANKS]
    return sum(
        sizes[rank] * prod(sizes[len(use.arguments)] for use in slots_of(skeleton.tree))
        for rank in RANKS
        for skeleton in skeletons(basis, rank)
    )


def conjecture(basis, examples, oracle, is_primal):
    ask = cache(oracle)
    accepts = cache(lambda environments, stub: all(ask(environment.plug(stub)) for environment in environments))
    by_rank, starts, numbers = [[] for _ in RANKS], [], count()
    for rank in RANKS:
        tests = (environments_of if is_primal else stubs_of)(examples, rank, P)
        for chosen in generators(basis, rank, is_primal):
            if is_primal:
                stubs, environments = chosen, tuple(e for e in tests if all(accepts((e,), stub) for stub in chosen))
            else:
                stubs, environments = tuple(stub for stub in tests if accepts(chosen, stub)), chosen
            by_rank[rank].append((name := f"N{next(numbers)}", stubs, environments))
            if rank == 0 and (all(map(ask, chosen)) if is_primal else chosen == (Environment(),)):
                starts.append(name)
    rules = []
    for rank in RANKS:
        for skeleton in skeletons(basis, rank):
            for children in product(*[by_rank[len(use.arguments)] for use in slots_of(skeleton.tree)]):
                made = {skeleton.fill(stubs) for stubs in product(*[stubs for _, stubs, _ in children])}
                for head, _, environments in by_rank[rank]:
                    if all(accepts(environments, stub) for stub in made):  # condition 2
                        rules.append(TreeRule(head, skeleton, tuple(name for name, _, _ in children)))
    return RuleSet(tuple(starts), tuple(rules))


def phrases(texts):
    return [Phrase((), trees.read(text)) for text in texts]
