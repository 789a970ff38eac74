"""Gathering the evidence by which readings are judged, from the grammar's own accounts of its training pairs.

A word is idle where training shows that it may be skipped. The evidence says with which functions (the commands or
predicates of a clause) each word was idle, which words stood side by side, and which symbols a word is tied to.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

import numpy as np

from semgram.data.spelling import STEM_LENGTH, likeness
from semgram.grammar.fitted import Evidence, Table, bigram
from semgram.grammar.lexicon import NUMBER, Idleness, Lexicon
from semgram.parsing.account import SKIPPED, Account
from semgram.parsing.lookup import ENTRY, INFERRED
from semgram.terms import Kind
from semgram.terms.parts import symbols_in

# A word is free if the functions that it was idle with have half of all clauses, or are many.
_FREE_CLAUSES, _FREE_FUNCTIONS, _LEAST_FUNCTIONS = 0.5, 0.25, 3
_SELDOM = 0.05  # a word that is idle less often than this was misread where it seemed to be
_CHANCE = 0.1  # a function is barred to a word if it would lack it less often than this
_ONLY_FUNCTION = 0.9  # a word of a single function may be what asks for it, unless nearly all clauses have it

_PRECISION = 0.9  # a word accounts for a symbol if this share of its pairs have it
_EXCEPTIONS = 0.03  # the share of a word's pairs that may have wrong labels
_SURPRISE = 1.2  # minus the logarithm of the chance that a word's pairs all have the symbol
_USUAL = 0.6  # a symbol that more of the pairs have needs no word
_COMMON = 4  # a word with more pairs than this is as good a sign as any commoner one
_SAMPLE = 9  # of a word's pairs, in which to look for other words


def gather_evidence(
    lexicon: Lexicon, accounts: Sequence[Account], is_decisive: Callable[[str], bool] = lambda word: False
) -> Lexicon:
    """The lexicon with the evidence of the accounts, and with new conditions on each skip that has any."""
    evidence, idle, places, ties = Evidence(), dict[str, Idleness](), _Places(accounts), _Ties(accounts)
    for word in lexicon.checks.idle:
        functions, tie = places.functions(word), ties.everywhere(word)
        decides = bool(functions) and is_decisive(word)
        is_free = places.is_free(word) and not decides and not tie
        within = {} if is_free or not functions else ties.by_function(word)
        own_ties = {bigram(function, word): each for function, each in within.items() if each != tie}
        decides |= any(each.is_choice and not each.is_own for each in own_ties.values())
        for key, (symbol, is_own, _) in (own_ties | ({word: tie} if tie else {})).items():
            if functions or not is_own:
                (evidence.implied if is_own else evidence.tied)[key] = {symbol: 1}
        if is_free:
            idle[word] = Idleness(free=True, opens=places.opens(word), barred=places.barred(word))
        elif not decides and not tie and places.is_shared(word):
            idle[word] = Idleness(functions, shared=True, barred=places.barred(word))
        else:
            idle[word] = Idleness(functions, decides)
    evidence = replace(evidence, bigrams=_bigrams(accounts), expected=_expected(accounts), copied=_copied(accounts))
    return lexicon.with_checks(idle=idle).with_fitted(evidence=replace(evidence, conjuncts=_conjuncts(accounts)))


def _conjuncts(accounts: Sequence[Account]) -> Table:
    found: Table = {}
    for first, second in sorted({pair for account in accounts for pair in account.conjuncts()}):
        found.setdefault(first, {})[second] = found.setdefault(second, {})[first] = 1
    return found


class _Places:
    """With which functions each word was idle."""

    def __init__(self, accounts: Sequence[Account]) -> None:
        self._clauses = Counter(function for account in accounts for function in account.functions())
        self._settings = defaultdict[str, set[frozenset[str]]](set)  # the functions of each clause that it was idle in
        self._opened, self._uses = defaultdict[str, set[str]](set), defaultdict[str, Counter[str]](Counter)
        counts, skips = Counter[str](), Counter[str]()
        namers = defaultdict[str, set[str]](set)
        for account in accounts:
            for token, start, _, source, functions, symbols in account.segments:
                self._uses[token].update(functions)
                counts[token] += 1
                skips[token] += source == SKIPPED
                if source == SKIPPED:
                    self._settings[token].add(frozenset(functions))
                    self._opened[token].update(() if start else functions)
                elif source in (ENTRY, INFERRED) and symbols and symbols[0] in functions:
                    namers[symbols[0]].add(token)
        for word in [word for word in self._settings if skips[word] < _SELDOM * counts[word]]:
            del self._settings[word]
        # Where a function has idle words of its own, a second word that only names it is as harmless.
        for function in {each for word in self._settings if not self.is_free(word) for each in self.functions(word)}:
            for word in namers[function]:
                self._settings[word].add(frozenset([function]))

    def functions(self, word: str) -> tuple[str, ...]:
        """The functions that the word was idle with. Of a clause with several, only the rarer half count."""
        ranked = (sorted(own, key=lambda each: (self._clauses[each], each)) for own in self._settings.get(word, ()))
        return tuple(sorted({function for own in ranked for function in own[: (len(own) + 1) // 2]}))

    def is_free(self, word: str) -> bool:
        """Whether the word was idle with many functions. A clause with several is only one piece of evidence."""
        settings = self._settings.get(word, set())
        functions = set[str]().union(*settings)
        is_enough = len(settings) >= min(len(functions), _FREE_FUNCTIONS * len(self._clauses))
        return is_enough and self._are_many(functions, 1.0)

    def opens(self, word: str) -> bool:
        return self._are_many(self._opened[word], 0.5)

    def is_shared(self, word: str) -> bool:
        """Whether the word was idle with a few functions, each alone in its clause."""
        return sum(len(own) == 1 for own in self._settings.get(word, ())) >= _LEAST_FUNCTIONS

    def barred(self, word: str) -> tuple[str, ...]:
        """The functions that would have shown the word, if it were as common with them as with those that have it."""
        uses, clauses = self._uses[word], self._clauses
        rates = np.array([min(count / (clauses[function] + 1), 1) for function, count in uses.items()])
        chances = {size: np.mean((1 - rates) ** size) for size in set(clauses.values())}
        return tuple(sorted(each for each, size in clauses.items() if each not in uses and chances[size] < _CHANCE))

    def _are_many(self, functions: Collection[str], share: float) -> bool:
        least = share * (_FREE_CLAUSES if len(functions) > 1 else _ONLY_FUNCTION) * self._clauses.total()
        has_clauses = bool(functions) and sum(self._clauses[function] for function in functions) >= least
        return has_clauses or len(functions) >= max(_LEAST_FUNCTIONS, share * _FREE_FUNCTIONS * len(self._clauses))


def _bigrams(accounts: Sequence[Account]) -> Table:
    found = defaultdict[str, set[str]](set)
    for account in accounts:
        for before, segment, after in account.in_context():
            for function in segment.functions:
                found[function] |= {bigram(before, segment.token), bigram(segment.token, after)}
    return {function: dict.fromkeys(sorted(own), 1) for function, own in sorted(found.items())}


def _expected(accounts: Sequence[Account]) -> Table:
    clauses, stems = Counter[str](), Counter[tuple[str, str]]()
    for account in accounts:
        clauses.update(account.functions())
        stems.update(product(account.functions(), {word[:STEM_LENGTH] for word in account.typed}))
    expected: Table = {}
    for (function, stem), count in sorted(stems.items()):
        if (rate := count / (clauses[function] + 2)) > 0.5:
            expected.setdefault(function, {})[stem] = round(math.log(1 - rate), 3)
    return expected


def _copied(accounts: Sequence[Account]) -> Table:
    counts = defaultdict[str, Counter[str]](Counter)
    for account in accounts:
        for segment in account.segments:
            if segment.is_family and segment.source != NUMBER:
                counts[segment.token].update(account.typed[segment.start : segment.end])
    return {family: dict(sorted(own.items())) for family, own in sorted(counts.items())}


def with_evidence_of(seed: Lexicon, lexicon: Lexicon) -> Lexicon:
    """The lexicon with the evidence of a seed as well as its own. The seed's training pairs are no longer to hand."""

    def union(first: Table, second: Table) -> Table:
        return {key: first.get(key, {}) | second.get(key, {}) for key in first | second}

    def either(first: Idleness, second: Idleness) -> Idleness:
        is_decisive = first.decisive or second.decisive
        if (first.free or second.free) and not is_decisive:
            barred = tuple(each for each in first.barred if each in second.barred or not second.free)
            return Idleness(free=True, opens=first.opens or second.opens, barred=barred)
        return Idleness(tuple(sorted({*first.functions, *second.functions})), is_decisive)

    old, new = seed.fitted.evidence, lexicon.fitted.evidence
    if not (old and new and old.knows_functions):
        return lexicon
    idle = {word: either(seed.checks.idle.get(word, Idleness()), own) for word, own in lexicon.checks.idle.items()}
    implied, tied = new.implied | old.implied, new.tied | old.tied
    bigrams, copied = union(old.bigrams, new.bigrams), union(old.copied, new.copied)
    evidence = replace(new, bigrams=bigrams, implied=implied, copied=copied, tied=tied)
    evidence = replace(evidence, conjuncts=union(old.conjuncts, new.conjuncts))
    return lexicon.with_checks(idle=idle).with_fitted(evidence=evidence)


class _Tie(NamedTuple):
    symbol: str
    is_own: bool  # an entry of the word says so
    is_choice: bool  # the symbol is a value, and no role


class _Ties:
    """Finds ties: the symbols that a word always comes with, and that no other word accounts for.

    In "do not tell me when the bell rings", the entries may put `false` on `do`, or on `when`. The pairs still show
    that an alert with `not` is always switched off, and that no likelier word is there to say so. A reading of such an
    alert with `not` and without `false` is thus a misreading, whichever entries it uses.

    A set of pairs is held as the bits of an integer.
    """

    def __init__(self, accounts: Sequence[Account]) -> None:
        self._all, self._accounts = (1 << len(accounts)) - 1, accounts
        self._having, self._saying, self._serving = (defaultdict[str, int](int) for _ in range(3))
        self._held = defaultdict[str, set[str]](set)  # the symbols that a word's entries are about
        self._families = {each.token for account in accounts for each in account.segments if each.is_family}
        self._roles = {
            each.label for account in accounts for each in symbols_in(account.term) if each.kind is Kind.ROLE
        }
        self._idle = {each.token for account in accounts for each in account.segments if each.source == SKIPPED}
        for number, account in enumerate(accounts):
            for symbol in account.symbols():
                self._having[symbol] |= 1 << number
            for segment in account.segments:
                self._saying[segment.token] |= 1 << number
                self._held[segment.token].update(segment.symbols)
            is_one_clause = len({segment.functions for segment in account.segments}) == 1
            for function in account.functions() if is_one_clause else ():
                self._serving[function] |= 1 << number

    def everywhere(self, word: str) -> _Tie | None:
        """A symbol that its functions have anyway is no tie of a word, unless the word's entry says it."""
        tie, own = self._tie(word, self._all), self._saying.get(word, 0)
        if not tie or tie.is_own:
            return tie
        return self._tie(word, reduce(or_, [pairs for pairs in self._serving.values() if pairs & own], own))

    def by_function(self, word: str) -> dict[str, _Tie]:
        return {function: tie for function, pairs in self._serving.items() if (tie := self._tie(word, pairs))}

    def _tie(self, word: str, pairs: int) -> _Tie | None:
        own = self._saying.get(word, 0) & pairs
        if (count := own.bit_count()) < 2:
            return None
        ends, found = (self._accounts[at.bit_length() - 1] for at in (own & -own, own)), []
        for symbol in {symbol for account in ends for symbol in account.symbols()} - self._families:
            having = self._having[symbol] & pairs
            rate = having.bit_count() / pairs.bit_count()
            is_tied = (own & ~having).bit_count() <= _EXCEPTIONS * count and -count * math.log(rate) > _SURPRISE
            is_own = symbol in self._held[word]
            if is_tied and rate <= _USUAL and (is_own or not self._is_explained(symbol, word, own, pairs)):
                found.append((not is_own, rate, symbol))
        if not found:
            return None
        is_foreign, _, symbol = min(found)
        return _Tie(symbol, not is_foreign, symbol not in self._roles)

    def _is_explained(self, symbol: str, word: str, own: int, pairs: int) -> bool:
        """Whether most of the word's pairs have another that spells the symbol, always says it, or is a sign of it."""
        count, having, explained, rest = own.bit_count(), self._having[symbol], 0, own
        for _ in range(min(count, _SAMPLE)):
            number, rest = (rest & -rest).bit_length() - 1, rest & rest - 1
            explained += any(
                likeness(other, symbol.casefold())
                or (symbol in segment.symbols and other not in self._idle)
                or self._is_sign(other, having, min(count, _COMMON), (pairs, self._all))
                for segment in self._accounts[number].segments
                if (other := segment.token) != word and not (segment.is_family and symbol in self._roles)
            )
        return 2 * explained > min(count, _SAMPLE)

    def _is_sign(self, word: str, having: int, least: int, scopes: Collection[int]) -> bool:
        owns = (self._saying[word] & pairs for pairs in scopes)
        return any((own & having).bit_count() > max(least, _PRECISION * own.bit_count() - 1e-9) for own in owns)
