"""Gathering the evidence by which readings are judged, from the grammar's own accounts of its training pairs."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from semgram.grammar.evidence import ANY_FUNCTION, EDGE, Evidence, Idleness, Table, bigram
from semgram.grammar.lexicon import NUMBER
from semgram.grammar.spelling import STEM_LENGTH
from semgram.learning.statistical.ties import Ties
from semgram.parsing.account import SKIPPED, Account
from semgram.parsing.offers import ENTRY, INFERRED

# A word is free if the functions that it was idle with have half of all clauses, or are many.
_FREE_CLAUSES, _FREE_FUNCTIONS, _LEAST_FUNCTIONS = 0.5, 0.25, 3
_CHANCE = 0.1
_ONLY_FUNCTION = 0.9  # a word of a single function may be what asks for it, unless nearly all clauses have it


def gather_evidence(accounts: Sequence[Account], words: Iterable[str], is_decisive: Callable[[str], bool]) -> Evidence:
    """`words` are those whose idleness is for the evidence to settle."""
    bigrams, idle_with, opening, namers = (defaultdict[str, set[str]](set) for _ in range(4))
    settings = defaultdict[str, set[frozenset[str]]](set)  # the functions of each clause where a word was idle
    copied, uses = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
    clauses, stems = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for account in accounts:
        clauses.update(account.functions())
        for function in account.functions():
            stems[function].update({word[:STEM_LENGTH] for word in account.typed})
        for before, segment, after in account.in_context():
            token, start, end, source, functions, _ = segment
            for function in functions:
                bigrams[function] |= {bigram(before, token), bigram(token, after)}
            uses[token].update(functions)
            if source == SKIPPED:
                idle_with[token].update(functions)
                settings[token].add(frozenset(functions))
                opening[token].update(functions if before == EDGE else ())
            elif source in (ENTRY, INFERRED) and segment.symbols and segment.symbols[0] in functions:
                namers[segment.symbols[0]].add(token)
            elif segment.is_family and source != NUMBER:
                copied[token].update(account.typed[start:end])

    def are_many(functions: Collection[str], share: float = 1.0) -> bool:
        least = _FREE_CLAUSES if len(functions) > 1 else _ONLY_FUNCTION
        has_clauses = sum(clauses[function] for function in functions) >= share * least * clauses.total()
        return has_clauses or len(functions) >= max(_LEAST_FUNCTIONS, share * _FREE_FUNCTIONS * len(clauses))

    # Where a function has idle words of its own, a second word that only names it is as harmless.
    for function in {function for own in idle_with.values() if not are_many(own) for function in own}:
        for word in namers[function]:
            idle_with[word].add(function)
    idle, ties = dict[str, Idleness](), Ties(accounts)
    implied, tied = dict[str, dict[str, float]](), dict[str, dict[str, float]]()
    for word in words:
        functions, tie = tuple(sorted(idle_with.get(word, ()))), ties.everywhere(word)
        is_decisive_word = bool(functions) and is_decisive(word)
        is_free = bool(functions) and are_many(functions) and not is_decisive_word and not tie
        within = {} if is_free or not functions else ties.by_function(word)
        within = {bigram(function, word): each for function, each in within.items() if each != tie}
        for key, (symbol, is_own, _) in (within | ({word: tie} if tie else {})).items():
            if functions or not is_own:
                (implied if is_own else tied)[key] = {symbol: 1}
        if is_free:
            idle[word] = Idleness(free=True, opens=are_many(opening[word], 0.5), barred=_barred(uses[word], clauses))
        elif is_decisive_word or any(each.is_choice and not each.is_own for each in within.values()):
            idle[word] = Idleness(functions, decisive=True)
        elif not tie and any(first.isdisjoint(second) for first, second in combinations(settings[word], 2)):
            idle[word] = Idleness(functions, shared=True, barred=_barred(uses[word], clauses))
        else:
            idle[word] = Idleness(functions)

    expected = {
        function: {
            stem: round(math.log(1 - count / (clauses[function] + 2)), 3)
            for stem, count in sorted(counts.items())
            if 2 * count > clauses[function] + 2
        }
        for function, counts in sorted(stems.items())
    }
    return Evidence(
        idle,
        _table(bigrams),
        implied,
        {function: row for function, row in expected.items() if row},
        {family: dict(sorted(counts.items())) for family, counts in sorted(copied.items())},
        tied,
    )


def _barred(uses: Counter[str], clauses: Counter[str]) -> tuple[str, ...]:
    """The functions that would have shown a word, if it were as common with them as with those that have it."""
    rates = np.array([min(count / (clauses[function] + 1), 1) for function, count in uses.items()])
    chances = {size: np.mean((1 - rates) ** size) for size in set(clauses.values())}
    return tuple(sorted(each for each, size in clauses.items() if each not in uses and chances[size] < _CHANCE))


def joined(old: Evidence, new: Evidence) -> Evidence:
    """The evidence of two sets of pairs together, where the old pairs themselves are no longer to hand."""

    def union(first: Table, second: Table) -> Table:
        return {key: first.get(key, {}) | second.get(key, {}) for key in first | second}

    def either(first: Idleness, second: Idleness) -> Idleness:
        is_decisive = first.decisive or second.decisive
        if (first.free or second.free) and not is_decisive:
            barred = tuple(each for each in first.barred if each in second.barred or not second.free)
            return Idleness(free=True, opens=first.opens or second.opens, barred=barred)
        return Idleness(tuple(sorted({*first.functions, *second.functions})), is_decisive)

    if ANY_FUNCTION in old.bigrams or not old.bigrams:
        return new  # format 1 does not say where a word was idle
    idle = {word: either(old.idle.get(word, Idleness()), own) for word, own in new.idle.items()}
    implied, tied = new.implied | old.implied, new.tied | old.tied
    bigrams, copied = union(old.bigrams, new.bigrams), union(old.copied, new.copied)
    return replace(new, idle=idle, bigrams=bigrams, implied=implied, copied=copied, tied=tied)


def _table(sets: Mapping[str, set[str]]) -> Table:
    return {key: dict.fromkeys(sorted(members), 1) for key, members in sorted(sets.items())}
