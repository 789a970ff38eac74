"""Ties: the symbols that a word always comes with, and that no other word accounts for.

In "do not tell me when the bell rings", the entries may put `false` on `do`, or on `when`. The pairs still show that
an alert with `not` is always switched off, and that no likelier word is there to say so. A reading of such an alert
with `not` and without `false` is thus a misreading, whichever entries it uses.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from semgram.data.spelling import likeness
from semgram.parsing.account import SKIPPED, Account
from semgram.terms import Kind
from semgram.terms.parts import symbols_in

_PRECISION = 0.9  # a word accounts for a symbol if this share of its pairs have it
_EXCEPTIONS = 0.03  # the share of a word's pairs that may have wrong labels
_SURPRISE = 1.2  # minus the logarithm of the chance that a word's pairs all have the symbol
_USUAL = 0.6  # a symbol that more of the pairs have needs no word
_COMMON = 4  # a word with more pairs than this is as good a sign as any commoner one
_SAMPLE = 9  # of a word's pairs, in which to look for other words


class Tie(NamedTuple):
    symbol: str
    is_own: bool  # an entry of the word says so
    is_choice: bool  # the symbol is a value, and no role


class Ties:
    """Its sets of pairs are bits of an integer."""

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

    def everywhere(self, word: str) -> Tie | None:
        """A symbol that its functions have anyway is no tie of a word, unless the word's entry says it."""
        tie, own = self._tie(word, self._all), self._saying.get(word, 0)
        if not tie or tie.is_own:
            return tie
        return self._tie(word, reduce(or_, [pairs for pairs in self._serving.values() if pairs & own], own))

    def by_function(self, word: str) -> dict[str, Tie]:
        return {function: tie for function, pairs in self._serving.items() if (tie := self._tie(word, pairs))}

    def _tie(self, word: str, pairs: int) -> Tie | None:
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
        return Tie(symbol, not is_foreign, symbol not in self._roles)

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
