"""A small and readable grammar, out of the thousands of rules that pass their tests.

Finding the smallest set of rules that derives the goals is a set cover problem, so `select` is a heuristic. A rule's
price is shared among the goals that could use it. The cheapest derivations under those shares give a first set, which
is pruned. Then parts of the set are banned in turn, to see whether something smaller takes their place.

`tidied` and `as_rule_set` then make the rules easier to read, without changing their language.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count
from string import ascii_uppercase

from semgram.terms import Kind, Term, variable
from semgram.trees.chart import CandidateRule, RuleChart, RuleEdge
from semgram.trees.concepts import START, Concept
from semgram.trees.oracle import OracleBudget
from semgram.trees.rules import RuleSet, Skeleton, TreeRule, copies, node, size, slot, slots_of, substitute, subtrees
from semgram.trees.stages import GrammarBounds

_Weights = dict[int, float]  # by rule

_EDGES_PER_STEP = 10
_PROMISING = 120  # only this many rules, those with the least shares, may replace banned ones
_KEPT = 0.05  # the share of its weight that a rule has once it is chosen


def price(rules: Collection[CandidateRule]) -> float:
    """The size of a grammar."""
    return sum(map(_price, rules)) + sum(1 + concept.rank for concept in {rule.head for rule in rules})


def _price(rule: CandidateRule) -> float:
    """The size of a rule, less a little for each nonterminal, because those make it more general."""
    return 3 + rule.cost - len(rule.children) / 16


def select(chart: RuleChart, goals: Sequence[int], budget: OracleBudget) -> list[CandidateRule]:
    return _SetCover(chart.rules, _RuleForest(chart.edges, goals, budget)).best()


class _SetCover:
    def __init__(self, rules: Sequence[CandidateRule], forest: "_RuleForest") -> None:
        self.rules, self.forest, self.reach = rules, forest, forest.reach()
        self.prices = {rule: _price(rules[rule]) for rule in self.reach}
        self.shares = {rule: self.prices[rule] / count for rule, count in self.reach.items()}

    def best(self) -> list[CandidateRule]:
        firsts = list(filter(None, map(self._cover, self._first_weights())))
        promising = heapq.nsmallest(_PROMISING, self.shares, key=self.shares.__getitem__)
        promising += heapq.nlargest(_PROMISING // 4, self.shares, key=self._generality)
        self.shares = {rule: self.shares[rule] for rule in chain(promising, *firsts)}
        self.forest = self.forest.with_only(self.shares)
        best, tried = min(firsts, key=self._price), set[frozenset[int]]()
        while banned := next((part for part in self._parts(best) if part not in tried), None):
            tried.add(banned)
            weights = self.shares | {rule: self.shares[rule] * _KEPT for rule in best}
            if other := self._cover({rule: weight for rule, weight in weights.items() if rule not in banned}):
                best = min(best, other, key=self._price)
        return [self.rules[rule] for rule in best]

    def _price(self, rules: list[int]) -> float:
        return price([self.rules[rule] for rule in rules])

    def _generality(self, rule: int) -> tuple[int, int]:
        return self.reach[rule], len(self.rules[rule].children)

    def _first_weights(self) -> Iterator[_Weights]:
        ranks = {rule: self.rules[rule].head.rank for rule in self.shares}
        for highest in sorted(set(ranks.values())):
            yield {rule: share / self.reach[rule] for rule, share in self.shares.items() if ranks[rule] <= highest}
        yield self.shares
        # Favour rules with more nonterminals: they are more general, even if there are too few goals to show it.
        yield {rule: share / 4 ** len(self.rules[rule].children) for rule, share in self.shares.items()}

    def _parts(self, rules: list[int]) -> Iterator[frozenset[int]]:
        """What to ban: all the rules of each nonterminal in use, and then each rule but those of a single terminal."""
        for head in dict.fromkeys(self.rules[rule].head for rule in rules):
            if head is not START:
                yield frozenset(rule for rule in self.shares if self.rules[rule].head is head)
        yield from (frozenset([rule]) for rule in rules if self.rules[rule].children or self.rules[rule].cost > 1)

    def _cover(self, weights: _Weights) -> list[int] | None:
        """Rules that derive the goals, of which none can be spared."""
        if (first := self.forest.cheapest(weights)) is None:
            return None
        used = self.forest.cheapest(weights | {rule: weights[rule] / (1 + count) for rule, count in first.items()})
        kept = used = used or first
        forest = self.forest.with_only(used)
        for rule in sorted(used, key=lambda rule: used[rule] / self.prices[rule]):
            if rule in kept:
                kept = forest.cheapest({other: weights[other] for other in kept if other != rule}) or kept
        return list(kept)


class _RuleForest:
    """The edges that lead to some goals."""

    def __init__(self, edges: Sequence[RuleEdge], goals: Sequence[int], budget: OracleBudget) -> None:
        into = defaultdict[int, list[RuleEdge]](list)
        for edge in edges:
            into[edge.vertex].append(edge)
        self.goals, self.budget, self.edges = goals, budget, list[RuleEdge]()
        stack = list(goals)
        while stack:
            for edge in into.pop(stack.pop(), ()):
                if edge.vertex not in edge.children:
                    self.edges.append(edge)
                    stack += edge.children
        self.uses = defaultdict[int, list[int]](list)
        for number, edge in enumerate(self.edges):
            for child in edge.children:
                self.uses[child].append(number)

    def with_only(self, rules: Collection[int]) -> "_RuleForest":
        return _RuleForest([edge for edge in self.edges if edge.rule in rules], self.goals, self.budget)

    def reach(self) -> dict[int, int]:
        """For each rule, how many goals have a derivation that uses it."""
        above = defaultdict(int, {goal: 1 << number for number, goal in enumerate(self.goals)})
        is_growing = True
        while is_growing:
            self.budget.spend(len(self.edges) // _EDGES_PER_STEP)
            is_growing = False
            for vertex, _, children in self.edges:
                for child in children:
                    if above[vertex] & ~above[child]:
                        above[child] |= above[vertex]
                        is_growing = True
        goals = defaultdict[int, int](int)
        for vertex, rule, _ in self.edges:
            goals[rule] |= above[vertex]
        return {rule: mask.bit_count() for rule, mask in goals.items()}

    def cheapest(self, weights: _Weights) -> Counter[int] | None:
        """How often the cheapest derivations use each rule; None if the rules that have weights miss a goal."""
        edges = self.edges
        self.budget.spend(1 + len(edges) // _EDGES_PER_STEP)
        waiting = [len(edge.children) for edge in edges]
        totals = [weights.get(edge.rule, math.inf) for edge in edges]
        agenda = [(total, number) for number, total in enumerate(totals) if not waiting[number] and total < math.inf]
        heapq.heapify(agenda)
        best: dict[int, RuleEdge] = {}
        while agenda:
            total, number = heapq.heappop(agenda)
            if (vertex := edges[number].vertex) not in best:
                best[vertex] = edges[number]
                for use in self.uses[vertex]:
                    waiting[use] -= 1
                    totals[use] += total
                    if not waiting[use] and totals[use] < math.inf and edges[use].vertex not in best:
                        heapq.heappush(agenda, (totals[use], use))
        if not all(goal in best for goal in self.goals):
            return None
        used, stack = Counter[int](), list(self.goals)
        while stack:
            if edge := best.pop(stack.pop(), None):
                used[edge.rule] += 1
                stack += edge.children
        return used


def as_rule_set(rules: Sequence[CandidateRule]) -> RuleSet:
    """The rules from the start symbol downwards. Nonterminals are named by letters that are no word or symbol."""
    taken = {subtree.head.label for rule in rules for subtree in subtrees(rule.skeleton.tree)}
    taken |= {part for rule in rules for part in rule.skeleton.words if isinstance(part, str)}
    letters = (f"{letter}{number or ''}" for number in count() for letter in "I" + ascii_uppercase.replace("I", ""))
    free = (name for name in letters if name not in taken)
    names, result = {START: next(free)}, []
    for head in (order := [START]):
        for rule in sorted((rule for rule in rules if rule.head is head), key=_length):
            for child in rule.children:
                if child not in names:
                    names[child] = next(free)
                    order.append(child)
            result.append(TreeRule(names[head], rule.skeleton, tuple([names[child] for child in rule.children])))
    return RuleSet((names[START],), tuple(result))


def tidied(rules: Sequence[CandidateRule], bounds: GrammarBounds) -> list[CandidateRule]:
    """The rules, with each nonterminal spelled out where it is used if that leaves fewer rules."""
    result = list(rules)
    while shorter := next((new for new in _simplified(result, bounds) if len(new) < len(result)), None):
        result = shorter
    return result


def _simplified(rules: list[CandidateRule], bounds: GrammarBounds) -> Iterator[list[CandidateRule]]:
    match [rule for rule in rules if rule.head is START]:
        case [CandidateRule(_, Skeleton(() | (0,), tree), (child,)) as only] if tree is slot(0):
            yield [_renamed(rule, child) for rule in rules if rule is not only]
    for concept in dict.fromkeys(rule.head for rule in rules if rule.head is not START):
        own = [rule for rule in rules if rule.head is concept]
        if any(concept in rule.children or rule.head is START for rule in own):
            continue
        kept, pending = list[CandidateRule](), [rule for rule in rules if rule.head is not concept]
        for rule in pending:
            if concept not in rule.children:
                kept.append(rule)
            elif len(pending) < 4 * len(rules) and all(inlined := [_inlined(rule, inner, bounds) for inner in own]):
                pending += filter(None, inlined)
            else:
                break
        else:
            yield [rule for rule in dict.fromkeys(kept) if not _is_trivial(rule)]


def _renamed(rule: CandidateRule, start: Concept) -> CandidateRule:
    head, *children = (START if concept is start else concept for concept in (rule.head, *rule.children))
    return CandidateRule(head, rule.skeleton, tuple(children))


def _inlined(outer: CandidateRule, inner: CandidateRule, bounds: GrammarBounds) -> CandidateRule | None:
    """`outer` with `inner` for the first use of its nonterminal, unless that copies a slot or breaks a bound."""
    at = outer.children.index(inner.head)

    def marked(tree: Term, is_inner: bool) -> Term:
        head, parts = tree.head, tuple([marked(child, is_inner) for child in tree.arguments])
        if head.kind is not Kind.HOLE:
            return node(head, parts)
        if not is_inner and head is slot(at):
            return substitute(marked(inner.skeleton.tree, True), parts)
        return node(slot(int(head.label) + is_inner * len(outer.children)), parts)

    tree = marked(outer.skeleton.tree, False)
    order = [int(use.head.label) for use in slots_of(tree)]
    most_copies = max(copies(tree), default=0)
    if len(set(order)) < len(order) or len(order) > (bounds.q or len(order)) or most_copies > (bounds.p or most_copies):
        return None
    concepts = outer.children + inner.children
    spliced = [part + len(outer.children) if isinstance(part, int) else part for part in inner.skeleton.words]
    words = [new for part in outer.skeleton.words for new in (spliced if part == at else [part])]

    def renumbered(part: Term) -> Term:
        head = slot(order.index(int(part.head.label))) if part.head.kind is Kind.HOLE else part.head
        return node(head, [renumbered(child) for child in part.arguments])

    pattern = tuple([order.index(part) if isinstance(part, int) else part for part in words])
    return CandidateRule(outer.head, Skeleton(pattern, renumbered(tree)), tuple([concepts[number] for number in order]))


def _is_trivial(rule: CandidateRule) -> bool:
    """Whether the rule is A -> A."""
    tree = node(slot(0), [variable(index) for index in range(rule.head.rank)])
    return rule.children == (rule.head,) and rule.skeleton in (Skeleton((), tree), Skeleton((0,), tree))


def _length(rule: CandidateRule) -> tuple[int, int]:
    return -len(rule.children), size(rule.skeleton.tree)
