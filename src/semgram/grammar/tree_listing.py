"""The members of a tree language, smallest first.

Rules delete nothing, so a stub adds at least its size less its rank to any tree that it helps to derive. Stubs are
taken in the order of that gain, and each is combined with those before it, as in Knuth's lightest derivations.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence

from semgram.errors import LimitError
from semgram.grammar.tree import Phrase, size
from semgram.grammar.tree_rules import RuleSet, TreeRule, slots_of
from semgram.limits import MAX_TREE_STEPS

_Stub = tuple[int, Phrase]  # with its gain


def members(grammar: RuleSet, max_size: int, max_words: int) -> Iterator[Phrase]:
    """Each member with at most `max_size` nodes and `max_words` words, once, by nodes and then by words."""
    uses = defaultdict[str, list[tuple[TreeRule, int, int]]](list)
    done = defaultdict[str, list[_Stub]](list)
    agenda: list[tuple[int, int, int, str, Phrase]] = []
    seen: set[tuple[str, Phrase]] = set()
    listed: set[Phrase] = set()
    steps = 0

    def offer(rule: TreeRule, stubs: Sequence[Phrase]) -> None:
        nonlocal steps
        if (steps := steps + 1) > MAX_TREE_STEPS:
            raise LimitError(f"listing takes more than {MAX_TREE_STEPS:,} steps; give a smaller size")
        try:
            phrase = rule.skeleton.fill(stubs)
        except RecursionError:
            raise LimitError("the trees nest too deeply; give a smaller size") from None
        if (rule.head, phrase) not in seen and len(phrase.words) <= max_words and size(phrase.tree) <= max_size:
            seen.add((rule.head, phrase))
            heapq.heappush(agenda, (size(phrase.tree) - rule.rank, len(phrase.words), steps, rule.head, phrase))

    for rule in _useful(grammar):
        slots = slots_of(rule.skeleton.tree)
        for position, child in enumerate(rule.children):
            uses[child].append((rule, position, max_size - size(rule.skeleton.tree) + len(slots)))
        if not slots:
            offer(rule, ())
    while agenda:
        gain, _, _, name, phrase = heapq.heappop(agenda)
        if name in grammar.starts and phrase not in listed:
            listed.add(phrase)
            yield phrase
        done[name].append((gain, phrase))
        for rule, position, room in uses[name]:
            choices = [done[child] for child in rule.children]
            choices[position] = [(gain, phrase)]
            for stubs in _within(choices, room):
                offer(rule, stubs)


def _within(choices: Sequence[list[_Stub]], room: int) -> Iterator[tuple[Phrase, ...]]:
    """Each way to take one stub of each list, which is sorted, so that their gains fit the room."""
    if not choices:
        yield ()
    elif all(choices):
        least = sum(stubs[0][0] for stubs in choices[1:])
        for gain, phrase in choices[0]:
            if gain + least > room:
                break
            yield from ((phrase, *rest) for rest in _within(choices[1:], room - gain))


def _useful(grammar: RuleSet) -> list[TreeRule]:
    """The rules that a start symbol leads to."""
    children = defaultdict[str, list[str]](list)
    for rule in grammar.rules:
        children[rule.head] += rule.children
    reached, stack = set[str](), list(grammar.starts)
    while stack:
        if (name := stack.pop()) not in reached:
            reached.add(name)
            stack += children[name]
    return [rule for rule in grammar.rules if rule.head in reached]
