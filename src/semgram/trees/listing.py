"""The members of a tree language, smallest first.

Rules delete nothing, so a stub adds at least its size less its rank to any tree that it helps to derive. Stubs are
taken in the order of that gain, and each is combined with those before it, as in Knuth's lightest derivations.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from semgram.errors import LimitError
from semgram.limits import MAX_TREE_STEPS
from semgram.terms import Kind, Term, variable
from semgram.trees.rules import RuleSet, TreeRule, slot, slots_of
from semgram.trees.tree import Phrase, size, weight

_Shelves = dict[tuple[int, int], list[Phrase]]  # stubs by their gain and their number of words, least gain first
_Copies = dict[tuple[str, int], int]  # at least how often a nonterminal copies each argument

_ROUNDS = 3  # each makes those bounds tighter


def members(grammar: RuleSet, max_size: int, max_words: int) -> Iterator[Phrase]:
    """Each member with at most `max_size` nodes and `max_words` words, once, by nodes and then by words."""
    uses = defaultdict[str, list[tuple[TreeRule, int, int]]](list)
    done = defaultdict[str, _Shelves](dict)
    agenda: list[tuple[int, int, int, str, Phrase]] = []
    seen: set[tuple[str, Phrase]] = set()
    listed: set[Phrase] = set()
    greatest, steps = _greatest_gains(grammar, max_size), 0

    def offer(rule: TreeRule, stubs: Sequence[Phrase]) -> None:
        nonlocal steps
        if (steps := steps + 1) > MAX_TREE_STEPS:
            raise LimitError(f"listing takes more than {MAX_TREE_STEPS:,} steps; give a smaller size")
        try:
            phrase = rule.skeleton.fill(stubs)
        except RecursionError:
            raise LimitError("the trees nest too deeply; give a smaller size") from None
        gain = size(phrase.tree) - rule.rank
        if (rule.head, phrase) not in seen and len(phrase.words) <= max_words and gain <= greatest[rule.head]:
            seen.add((rule.head, phrase))
            heapq.heappush(agenda, (gain, len(phrase.words), steps, rule.head, phrase))

    for rule in (rule for rule in grammar.rules if rule.head in greatest):
        slots = slots_of(rule.skeleton.tree)
        for position, child in enumerate(rule.children):
            uses[child].append(
                (rule, position, greatest[rule.head] + rule.rank - size(rule.skeleton.tree) + len(slots))
            )
        if not slots:
            offer(rule, ())
    while agenda:
        gain, words, _, name, phrase = heapq.heappop(agenda)
        if name in grammar.starts and phrase not in listed:
            listed.add(phrase)
            yield phrase
        done[name].setdefault((gain, words), []).append(phrase)
        for rule, position, room in uses[name]:
            choices = [done[child] for child in rule.children]
            choices[position] = {(gain, words): [phrase]}
            for shelves in _within(choices, room, max_words - len(rule.skeleton.words) + len(rule.children)):
                for stubs in product(*shelves):
                    offer(rule, stubs)


def _within(choices: Sequence[_Shelves], room: int, max_words: int) -> Iterator[tuple[list[Phrase], ...]]:
    """Each way to take a shelf for each slot, so that their gains fit the room and their words are not too many."""
    if not choices:
        yield ()
    elif all(choices):
        least = sum(next(iter(shelves))[0] for shelves in choices[1:])
        for (gain, words), shelf in choices[0].items():
            if gain + least > room:
                break
            if words <= max_words:
                yield from ((shelf, *rest) for rest in _within(choices[1:], room - gain, max_words - words))


def _greatest_gains(grammar: RuleSet, max_size: int) -> dict[str, int]:
    """The most that each nonterminal's stubs can gain in a member. One that is always copied twice may gain half."""
    rules = defaultdict[str, list[TreeRule]](list)
    for rule in grammar.rules:
        rules[rule.head].append(rule)
    copies: _Copies = {}
    for _ in range(_ROUNDS):
        copies = {
            (name, index): min(max_size + 1, *(_occurrences(rule, copies)[variable(index)] for rule in own))
            for name, own in rules.items()
            for index in range(own[0].rank)
        }
    greatest = dict.fromkeys(grammar.starts, max_size)
    pending = list(greatest)
    while pending:
        for rule in rules[name := pending.pop()]:
            room, occurrences = (
                greatest[name] - weight(rule.skeleton.tree) + len(rule.children),
                _occurrences(rule, copies),
            )
            for number, child in enumerate(rule.children):
                if (gain := room // occurrences[slot(number)]) > greatest.get(child, -1):
                    greatest[child] = gain
                    pending.append(child)
    return greatest


def _occurrences(rule: TreeRule, copies: _Copies) -> Counter[Term]:
    """At least how often each variable and slot of a rule stands in what the rule yields."""
    found, stack = Counter[Term](), [(rule.skeleton.tree, 1)]
    while stack:
        tree, times = stack.pop()
        found[tree.head] += times
        name = rule.children[int(tree.head.label)] if tree.head.kind is Kind.HOLE else ""
        stack += [(child, times * copies.get((name, index), 1)) for index, child in enumerate(tree.arguments)]
    return found
