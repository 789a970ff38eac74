"""Alignment: which words give rise to which symbols, judged from co-occurrence and spelling.

Each word brings each symbol into the meaning at some rate. So does the end of the sentence, which is the null word: a
symbol that it brings is null-aligned. This is IBM model 1 without its normalisation, so one word can account for
several symbols in full, and `the` loses `argmax` to the superlatives that explain it better.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import is_

import numpy as np

from semgram.data.spelling import SymbolIndex
from semgram.data.tokens import Words
from semgram.kernels.compilation import Array, Numbering, hash_text
from semgram.learning.statistical.buffers import ALIGNMENT, CHUNK
from semgram.learning.statistical.mentions import Chunk
from semgram.learning.statistical.term_arrays import TermArrays
from semgram.terms import Kind, Term

END = "<end>"

_ITERATIONS = 15
_SURE = 0.8  # the rate at which a symbol is surely a word's own
_COMMON = 10  # occurrences of a word
_SPELLS = 0.7  # the likeness at which a word spells a symbol
_NULL_START = 0.2  # the share of each symbol that is null-aligned at first
_SPELLING = 2.0  # a word that spells a symbol counts as this many pairs with both
_REVISION = 0.6  # how far derivations move the rates
# Any word may hold a null-aligned symbol: with the first share as a symbol of its entry, or the second as its constant.
_NULL_SHARE, _NULL_CONSTANT_SHARE = 0.3, 0.02
_OFTEN_SKIPPED = 0.2  # a word that is skipped this often may have a semantically empty entry, one without symbols
_SHARED = 0.3  # a role with this spread (see `Sorts`) may align with any word


@dataclass
class ChunkedPair:
    """A training pair as the search takes it."""

    words: Words
    term: Term
    sentence: str
    chunks: list[Chunk]  # the last is END
    arrays: TermArrays


class Aligner:
    """Its arrays run over the chunks, the nodes of symbols, the cells or the links of all pairs in turn.

    A cell is one chunk and one node of the same pair. A link is a token and a symbol, which many cells share. An array
    such as `cell_link` gives the link of each cell.
    """

    def __init__(self, pairs: Sequence[ChunkedPair], is_flat: bool) -> None:
        self.is_flat = is_flat
        self.tokens, self.symbols = Numbering[str]({END: 0}), Numbering[Term]()
        chunks = [chunk for pair in pairs for chunk in pair.chunks]
        self.chunk_token = np.array([self.tokens[token] for token in _in_context(chunks)])
        self.chunk_hashes = np.array([hash_text(token) for token in self.tokens])[self.chunk_token]
        self.node_symbol = np.array([self.symbols[symbol] for pair in pairs for symbol in pair.arrays.symbols])
        nodes = np.concatenate(
            [pair.arrays.nodes[pair.arrays.symbol_nodes][["spread", "is_wrapper"]] for pair in pairs]
        )
        self.is_shared_role, self.is_wrapper = nodes["spread"] > _SHARED, nodes["is_wrapper"] != 0
        self.is_mention = np.array([bool(chunk.fillers) for chunk in chunks])
        heights = np.array([len(pair.chunks) for pair in pairs])
        widths = np.array([len(pair.arrays.symbols) for pair in pairs])
        self.chunk_starts, self.node_starts = np.cumsum([0, *heights]), np.cumsum([0, *widths])
        self.cell_starts = np.cumsum([0, *heights * widths])
        cell_pair = np.repeat(np.arange(len(pairs)), heights * widths)
        row, self.cell_bit = np.divmod(np.arange(len(cell_pair)) - self.cell_starts[cell_pair], widths[cell_pair])
        self.cell_chunk, self.cell_node = (
            self.chunk_starts[cell_pair] + row,
            self.node_starts[cell_pair] + self.cell_bit,
        )
        codes = self.chunk_token[self.cell_chunk] * len(self.symbols) + self.node_symbol[self.cell_node]
        links, self.cell_link = np.unique(codes, return_inverse=True)
        self.link_token, self.link_symbol = np.divmod(links, len(self.symbols))
        self.token_counts = np.bincount(self.chunk_token)
        self.cell_is_mention, self.cell_is_role, self.node_weight = self._settled(pairs, is_flat)
        self.spelling = self._spelling(links)
        self.rates = self.first_rates = self._estimate()
        self.is_padding = self._padding(pairs)
        self.is_unsaid = self._unsaid(pairs)
        self.skip_rates = self.first_skip_rates = self._skip_rates()

    def rows(self, pair_numbers: Array, chunks: Array) -> Array:
        """The first cell of each of these chunks."""
        cells: Array = self.cell_starts[pair_numbers] + chunks * np.diff(self.node_starts)[pair_numbers]
        return cells

    def revise(self, owned: Array, skipped: Array) -> None:
        """Move the rates towards those of derivations: how often each cell is in an entry, and each chunk skipped."""
        counts = self.token_counts + 1
        owned = owned * ~self.cell_is_mention * (self.node_weight[self.cell_node] > 0)
        rates = np.bincount(self.cell_link, owned) / counts[self.link_token]
        skip_rates = (np.bincount(self.chunk_token, skipped) + self.first_skip_rates) / counts
        self.rates = _REVISION * rates + (1 - _REVISION) * self.first_rates
        self.skip_rates = _REVISION * skip_rates + (1 - _REVISION) * self.first_skip_rates

    def scores(self) -> tuple[Array, Array]:
        """The `CHUNK` and `ALIGNMENT` records of all pairs. A symbol's best alignment scores 0."""
        is_end, by_mention = (self.chunk_token == 0)[self.cell_chunk], self.is_mention[self.cell_chunk]
        rates = np.where(self.cell_is_mention | self.cell_is_role, 3.0, self.rates[self.cell_link])
        shares = rates / (np.bincount(self.cell_node, rates)[self.cell_node] + 1e-3)
        null_aligned = np.bincount(self.cell_node, np.where(is_end, shares, -0.0))
        null_aligned = np.maximum(null_aligned, 1 - np.bincount(self.cell_node, np.minimum(rates, 1)))
        null_aligned = np.maximum(null_aligned, self.is_shared_role / _NULL_SHARE)
        as_any = shares + _NULL_SHARE * null_aligned[self.cell_node] + 0.01
        as_constant = shares + _NULL_CONSTANT_SHARE * null_aligned[self.cell_node] + 0.001
        best, alignments = np.zeros(len(self.node_symbol)), np.zeros(len(rates), ALIGNMENT)
        np.maximum.at(best, self.cell_node, as_any)
        is_padding = self.is_padding[self.cell_node]
        is_barred = by_mention & ~self.cell_is_mention | self.is_wrapper[self.cell_node] & ~is_end | is_padding
        alignments["align_score"] = np.where(is_padding, 0, np.log(as_any / best[self.cell_node]))
        alignments["constant_score"] = np.log(np.where(is_end, as_any, as_constant) / best[self.cell_node])
        alignments["constant_score"][is_barred | self.is_unsaid] = -np.inf
        alignments["align_score"][self.is_unsaid] = -np.inf
        frequency = np.bincount(self.node_symbol)[self.node_symbol][self.cell_node]
        ranks = np.where(self.cell_is_mention, np.inf, (rates + 1e-3) / frequency**0.5)
        alignments["rank"] = np.where(is_end | is_padding, 0, ranks)
        chunks = np.zeros(len(self.chunk_token), CHUNK)
        chunks["token"] = self.chunk_hashes
        is_sure = (self.first_rates[self.cell_link] > _SURE) | is_padding
        np.bitwise_or.at(chunks["sure"], self.cell_chunk[is_sure], 1 << self.cell_bit[is_sure])
        chunks["is_end"] = self.chunk_token == 0
        chunks["skip"] = np.where(chunks["is_end"], 0, np.log(self.skip_rates[self.chunk_token]))
        chunks["may_be_empty"] = ~self.is_mention & (chunks["skip"] > np.log(_OFTEN_SKIPPED))
        return chunks, alignments

    def _settled(self, pairs: Sequence[ChunkedPair], is_flat: bool) -> tuple[Array, Array, Array]:
        """The cells where a mention meets its meaning or a copy its role, and which symbols are left to explain."""
        cells, roles, weights = np.zeros(len(self.cell_link), bool), np.zeros(len(self.cell_link), bool), []
        for pair, first in zip(pairs, self.cell_starts.tolist(), strict=False):
            symbols, mentioned, explained = pair.arrays.symbols, Counter[Term](), set[int]()
            for row, chunk in enumerate(pair.chunks):
                if chunk.fillers:
                    mentioned.update(chunk.fillers)
                    start = first + row * len(symbols)
                    bits = [at for at, each in enumerate(symbols) if each in chunk.fillers]
                    cells[[start + bit for bit in bits]] = True
                    for bit in bits if chunk.is_copy else ():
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
        """The rate of each link, by EM."""
        weights, prior = self.node_weight[self.cell_node], _SPELLING * self.spelling
        counts = self.token_counts[self.link_token] + 1 + prior
        base = np.bincount(self.node_symbol, self.node_weight)[self.link_symbol] / self.token_counts[0]
        together = (np.bincount(self.cell_link, weights) + prior) / counts
        # Symbols that nearly every pair has are explained equally well by many words, so the start matters.
        rates: Array = np.where(self.spelling > _SPELLS, together, np.maximum(together - base, 0.15 * together))
        rates = np.where(self.link_token == 0, _NULL_START * base, rates)
        for _ in range(_ITERATIONS):
            cells = rates[self.cell_link]
            shares = weights * cells / (np.bincount(self.cell_node, cells)[self.cell_node] + 1e-9)
            rates = (np.bincount(self.cell_link, shares) + prior) / counts
        return rates

    def _padding(self, pairs: Sequence[ChunkedPair]) -> Array:
        """The constants that only fill up an argument, as `all` does in `river(all)`, and belong to the symbol above.

        They are common, stand alone under many symbols, and mostly come without a word that surely brings them.
        """
        parents = defaultdict[Term, set[Term]](set)
        for part in {part for pair in pairs for part in pair.arrays.terms if len(part.arguments) == 1}:
            if part.arguments[0].kind is Kind.CONSTANT and part.head.kind is Kind.CONSTANT:
                parents[part.arguments[0]].add(part.head)
        expected = self.rates * self.token_counts[self.link_token]
        spoken = np.bincount(self.link_symbol, expected * (self.rates > _SURE) * (self.link_token != 0))
        counts, is_varied = np.bincount(self.node_symbol, self.node_weight), [len(parents[s]) > 3 for s in self.symbols]
        is_padding: Array = (is_varied & (counts > 0.1 * len(pairs)) & (spoken < 0.4 * counts))[self.node_symbol]
        return is_padding

    def _unsaid(self, pairs: Sequence[ChunkedPair]) -> Array:
        """The cells where a chunk meets a name that only other chunks say, each time that the meaning has it."""
        says = self.cell_is_mention | (self.rates[self.cell_link] > _SURE) & (self.spelling[self.cell_link] > _SPELLS)
        copies, is_name = list[int](), list[bool]()
        for arrays in (pair.arrays for pair in pairs):
            copies += map(Counter(arrays.symbols).__getitem__, arrays.symbols)
            is_name += map(is_, map(arrays.terms.__getitem__, arrays.symbol_nodes), arrays.symbols)
        is_said = (np.bincount(self.cell_node, says) >= copies) & is_name
        is_unsaid: Array = is_said[self.cell_node] & ~says
        return is_unsaid

    def _skip_rates(self) -> Array:
        """A word is skipped about as often as it fails to bring its likeliest symbol."""
        strongest = np.zeros(len(self.tokens))
        np.maximum.at(strongest, self.link_token, self.rates)
        busy = strongest * (self.token_counts + 1) / self.token_counts
        busy[self.chunk_token[self.is_mention]] = 1
        rates: Array = np.maximum(1 - busy, 0.02 + 0.3 / (self.token_counts + 1))
        return rates


def _in_context(chunks: Sequence[Chunk]) -> list[str]:
    """A word that is common both beside names and elsewhere counts as two, since it is often skipped beside them."""
    tokens = [chunk.token for chunk in chunks]
    is_named = [False, *(bool(chunk.fillers) for chunk in chunks), False]
    marked = [
        chunk.token
        if chunk.fillers or chunk.token == END
        else " " * is_named[at] + chunk.token + " " * is_named[at + 2]
        for at, chunk in enumerate(chunks)
    ]
    counts = Counter(marked)
    return [
        mark if min(counts[mark], counts[token]) >= _COMMON else token
        for mark, token in zip(marked, tokens, strict=True)
    ]
