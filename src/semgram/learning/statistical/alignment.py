"""Association: which words give rise to which symbols, judged from co-occurrence alone.

Each word brings each symbol into the meaning at some rate, and so does the end of the sentence, which stands for
no word. This is IBM model 1 without its normalisation, so one word can account for several symbols in full, and
`the` loses `argmax` to the superlatives that explain it better.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semgram.data.spelling import SymbolIndex
from semgram.kernels.compilation import Array, Numbering, hash_text
from semgram.learning.statistical.fragments import CLAIM, UNIT
from semgram.learning.statistical.mentions import Unit, Words
from semgram.learning.statistical.term_arrays import Anatomy
from semgram.terms import Kind, Term

END = "<end>"

_ITERATIONS = 15
_SURE = 0.8  # the rate at which a symbol is surely a word's own
_COMMON = 10
_SPELLS = 0.7  # the likeness at which a word spells a symbol
_UNSPOKEN_START = 0.2
_SPELLING = 2.0  # a word that spells a symbol counts as this many pairs with both
_REVISION = 0.6  # how far derivations move the rates
_UNSPOKEN, _UNSPOKEN_KEY = 0.3, 0.02  # any word's claim on a symbol that goes unspoken: to hold it, and as its key
_IDLE = 0.2  # a word that is idle this often may anchor an entry without symbols
_SHARED = 0.3  # any head may claim a role with this spread


@dataclass
class Pair:
    words: Words
    term: Term
    sentence: str
    units: list[Unit]  # the last is END
    anatomy: Anatomy


class Association:
    """All its arrays run over the units, the symbols, or the cells (unit by symbol) of all pairs in turn."""

    def __init__(self, pairs: Sequence[Pair], is_flat: bool) -> None:
        self.is_flat = is_flat
        self.tokens, self.symbols = Numbering[str]({END: 0}), Numbering[Term]()
        units = [unit for pair in pairs for unit in pair.units]
        self.unit_token = np.array([self.tokens[token] for token in _in_context(units)])
        self.node_symbol = np.array([self.symbols[symbol] for pair in pairs for symbol in pair.anatomy.symbols])
        nodes = np.concatenate(
            [pair.anatomy.nodes[pair.anatomy.symbol_nodes][["spread", "is_wrapper"]] for pair in pairs]
        )
        self.is_shared_role, self.is_wrapper = nodes["spread"] > _SHARED, nodes["is_wrapper"] != 0
        self.is_mention = np.array([bool(unit.fillers) for unit in units])
        heights, widths = (
            np.array(sizes) for sizes in zip(*((len(p.units), len(p.anatomy.symbols)) for p in pairs), strict=True)
        )
        self.unit_starts, self.node_starts, self.cell_starts = (
            np.cumsum([0, *n]) for n in (heights, widths, heights * widths)
        )
        cell_pair = np.repeat(np.arange(len(pairs)), heights * widths)
        row, self.cell_bit = np.divmod(np.arange(len(cell_pair)) - self.cell_starts[cell_pair], widths[cell_pair])
        self.cell_unit, self.cell_node = self.unit_starts[cell_pair] + row, self.node_starts[cell_pair] + self.cell_bit
        links, self.cell_link = np.unique(
            self.unit_token[self.cell_unit] * len(self.symbols) + self.node_symbol[self.cell_node], return_inverse=True
        )
        self.link_token, self.link_symbol = np.divmod(links, len(self.symbols))
        self.token_counts = np.bincount(self.unit_token)
        self.cell_is_mention, self.cell_is_role, self.node_weight = self._settled(pairs, is_flat)
        self.spelling = self._spelling(links)
        self.rates = self.first_rates = self._estimate()
        self.is_padding = self._padding(pairs)
        self.skip_rates = self.first_skip_rates = self._skip_rates()

    def rows(self, pair_numbers: Array, units: Array) -> Array:
        """The first cell of each of these units."""
        cells: Array = self.cell_starts[pair_numbers] + units * np.diff(self.node_starts)[pair_numbers]
        return cells

    def revise(self, owned: Array, skipped: Array) -> None:
        """Move the rates towards those in derivations: how often each cell is owned, and each unit skipped."""
        counts = self.token_counts + 1
        owned = owned * ~self.cell_is_mention * (self.node_weight[self.cell_node] > 0)
        rates = np.bincount(self.cell_link, owned) / counts[self.link_token]
        skip_rates = (np.bincount(self.unit_token, skipped) + self.first_skip_rates) / counts
        self.rates = _REVISION * rates + (1 - _REVISION) * self.first_rates
        self.skip_rates = _REVISION * skip_rates + (1 - _REVISION) * self.first_skip_rates

    def claims(self) -> tuple[Array, Array]:
        """The `UNIT`s and `CLAIM`s of all pairs. The best claim on a symbol scores 0."""
        is_end, by_mention = (self.unit_token == 0)[self.cell_unit], self.is_mention[self.cell_unit]
        rates = np.where(self.cell_is_mention | self.cell_is_role, 3.0, self.rates[self.cell_link])
        shares = rates / (np.bincount(self.cell_node, rates)[self.cell_node] + 1e-3)
        unspoken = np.bincount(self.cell_node, np.where(is_end, shares, -0.0))
        unspoken = np.maximum(unspoken, 1 - np.bincount(self.cell_node, np.minimum(rates, 1)))
        unspoken = np.maximum(unspoken, self.is_shared_role / _UNSPOKEN)
        owning = shares + _UNSPOKEN * unspoken[self.cell_node] + 0.01
        best = np.zeros(len(self.node_symbol))
        np.maximum.at(best, self.cell_node, owning)
        claims = np.zeros(len(rates), CLAIM)
        claims["owning"] = np.log(owning / best[self.cell_node])
        keying = np.log((shares + _UNSPOKEN_KEY * unspoken[self.cell_node] + 0.001) / best[self.cell_node])
        claims["keying"] = np.where(
            by_mention & ~self.cell_is_mention, -np.inf, np.where(is_end, claims["owning"], keying)
        )
        claims["keying"][self.is_wrapper[self.cell_node] & ~is_end] = -np.inf
        is_padding = self.is_padding[self.cell_node]
        claims["owning"][is_padding] = 0
        claims["keying"][is_padding] = -np.inf
        frequency = np.bincount(self.node_symbol)[self.node_symbol][self.cell_node]
        claims["rank"] = np.where(is_end, 0, np.where(self.cell_is_mention, np.inf, (rates + 1e-3) / frequency**0.5))
        claims["rank"][is_padding] = 0
        units = np.zeros(len(self.unit_token), UNIT)
        units["token"] = np.array([hash_text(token) for token in self.tokens])[self.unit_token]
        is_sure = (self.first_rates[self.cell_link] > _SURE) | is_padding
        np.bitwise_or.at(units["sure"], self.cell_unit[is_sure], 1 << self.cell_bit[is_sure])
        units["is_end"] = self.unit_token == 0
        units["skip"] = np.where(units["is_end"], 0, np.log(self.skip_rates[self.unit_token]))
        units["may_be_keyless"] = ~self.is_mention & (units["skip"] > np.log(_IDLE))
        return units, claims

    def _settled(self, pairs: Sequence[Pair], is_flat: bool) -> tuple[Array, Array, Array]:
        """The cells where a mention meets its meaning or a copy its role, and which symbols are left to explain."""
        cells, roles, weights = np.zeros(len(self.cell_link), bool), np.zeros(len(self.cell_link), bool), []
        for pair, first in zip(pairs, self.cell_starts.tolist(), strict=False):
            symbols, mentioned, explained = pair.anatomy.symbols, Counter[Term](), set[int]()
            for row, unit in enumerate(pair.units):
                if unit.fillers:
                    mentioned.update(unit.fillers)
                    start, bits = (
                        first + row * len(symbols),
                        [at for at, each in enumerate(symbols) if each in unit.fillers],
                    )
                    cells[[start + bit for bit in bits]] = True
                    for bit in bits if unit.is_copy else ():
                        if bit and symbols[bit - 1].kind is Kind.ROLE:
                            roles[start + bit - 1] = True
                            explained.add(bit - 1)
            seen = Counter[Term]()
            for bit, symbol in enumerate(symbols):
                seen[symbol] += 1
                weights.append(
                    seen[symbol] > mentioned[symbol] and bit not in explained and not (is_flat and seen[symbol] > 1)
                )
        return cells, roles, np.array(weights, float)

    def _spelling(self, links: Array) -> Array:
        index, likeness = SymbolIndex(self.symbols), {}
        for token, number in self.tokens.items():
            for symbol, score in index.spelled_by(token.strip()).items():
                likeness[number * len(self.symbols) + self.symbols[symbol]] = score
        return np.array([likeness.get(link, 0.0) for link in links.tolist()])

    def _estimate(self) -> Array:
        weights, prior = self.node_weight[self.cell_node], _SPELLING * self.spelling
        counts = self.token_counts[self.link_token] + 1 + prior
        base = np.bincount(self.node_symbol, self.node_weight)[self.link_symbol] / self.token_counts[0]
        together = (np.bincount(self.cell_link, weights) + prior) / counts
        # Symbols that nearly every pair has are explained equally well by many words, so the start matters.
        rates: Array = np.where(self.spelling > _SPELLS, together, np.maximum(together - base, 0.15 * together))
        rates = np.where(self.link_token == 0, _UNSPOKEN_START * base, rates)
        for _ in range(_ITERATIONS):
            cells = rates[self.cell_link]
            shares = weights * cells / (np.bincount(self.cell_node, cells)[self.cell_node] + 1e-9)
            rates = (np.bincount(self.cell_link, shares) + prior) / counts
        return rates

    def _padding(self, pairs: Sequence[Pair]) -> Array:
        """The constants that only fill up an argument, as `all` does in `river(all)`, and belong to the symbol above.

        They are common, stand alone under many symbols, and mostly come without a word that surely brings them.
        """
        parents = defaultdict[Term, set[Term]](set)
        for part in {part for pair in pairs for part in pair.anatomy.terms if len(part.arguments) == 1}:
            if part.arguments[0].kind is Kind.CONSTANT and part.head.kind is Kind.CONSTANT:
                parents[part.arguments[0]].add(part.head)
        expected = self.rates * self.token_counts[self.link_token]
        spoken = np.bincount(self.link_symbol, expected * (self.rates > _SURE) * (self.link_token != 0))
        counts, is_varied = np.bincount(self.node_symbol, self.node_weight), [len(parents[s]) > 3 for s in self.symbols]
        is_padding: Array = (is_varied & (counts > 0.1 * len(pairs)) & (spoken < 0.4 * counts))[self.node_symbol]
        return is_padding

    def _skip_rates(self) -> Array:
        """A word is idle about as often as its likeliest symbols leave room for."""
        strongest = np.zeros(len(self.tokens))
        np.maximum.at(strongest, self.link_token, self.rates)
        busy = strongest * (self.token_counts + 1) / self.token_counts
        busy[self.unit_token[self.is_mention]] = 1
        rates: Array = np.maximum(1 - busy, 0.02 + 0.3 / (self.token_counts + 1))
        return rates


def _in_context(units: Sequence[Unit]) -> list[str]:
    """A word that is common both beside names and elsewhere counts as two, since it is often idle beside them."""
    tokens = [unit.token for unit in units]
    is_named = [False, *(bool(unit.fillers) for unit in units), False]
    marked = [
        unit.token if unit.fillers or unit.token == END else " " * is_named[at] + unit.token + " " * is_named[at + 2]
        for at, unit in enumerate(units)
    ]
    counts = Counter(marked)
    return [
        mark if min(counts[mark], counts[token]) >= _COMMON else token
        for mark, token in zip(marked, tokens, strict=True)
    ]
