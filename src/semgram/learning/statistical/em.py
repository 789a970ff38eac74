"""EM: of all the entries that the search proposes, find the few that the corpus keeps using.

The model generates each entry of a derivation from the top, with probability

    P(template | category) P(constant | template) P(word | constant, template)

and skipped words from a distribution of their own. Each pair is scored with the expected counts of the *other* pairs,
so an entry that only one pair uses has nothing but the prior, which favours small templates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semgram.kernels.compilation import Array, Numbering
from semgram.kernels.forest import NONE, TOTAL, mark_best, sum_forest
from semgram.kernels.weights import weight_table
from semgram.learning.statistical.alignment import Aligner, ChunkedPair
from semgram.learning.statistical.proposals import Forests, build_forests
from semgram.learning.statistical.term_arrays import MAX_SYMBOLS
from semgram.terms import Term

_ROUNDS, _ITERATIONS = 3, 6
_SIZE_PRIOR = 1.5
_ALIGNMENT = 0.5  # the weight of the alignment scores beside the model
_SUSPECT = 1.5  # the least misfit of a pair that may be mislabelled


@dataclass
class EMResult:
    """Every proposed split, with its pair, its probability, and whether the pair's best derivation uses it."""

    splits: Array
    pair_numbers: Array
    posteriors: Array
    is_best: Array
    skipped: Array  # by chunk of all pairs: the probability that it is skipped
    is_suspect: Array  # by pair: its words account for its meaning far worse than others' do
    known: Array | None = None  # for the next search


def run_em(
    pairs: Sequence[ChunkedPair], family_of: dict[Term, str], is_flat: bool, known: Array | None, jobs: int
) -> EMResult:
    """Align, search and fit several times, or once if the templates of an earlier pass are `known`."""
    aligner, is_guided = Aligner(pairs, is_flat), known is not None
    known = weight_table([], []) if known is None else known
    for _ in range(1 if is_guided else _ROUNDS):
        forests = build_forests(pairs, aligner, known, is_guided, jobs)
        em = _fit(forests, pairs, aligner, family_of)
        aligner.revise(_owned(em, aligner), em.skipped)
        em.known = known = _known(em, aligner)
    return em


def _fit(forests: Forests, pairs: Sequence[ChunkedPair], aligner: Aligner, family_of: dict[Term, str]) -> EMResult:
    edges, splits, tokens = forests.edges, forests.splits, aligner.chunk_token
    model = _GenerativeModel(forests, pairs, aligner, family_of)
    bias = _ALIGNMENT * splits["alignment"] - splits["cost"]
    totals, posteriors = np.empty(forests.roots[-1] + 1, TOTAL), np.empty(len(edges))
    has_split = edges["item"] != NONE
    items, shares = edges["item"][has_split], np.zeros(len(splits))
    # Words such as `twice` bring no symbol to a sequence, and are not skipped for that reason.
    skipped = aligner.skip_rates[tokens] * (tokens != 0) * (0.02 if aligner.is_flat else 1)
    for _ in range(_ITERATIONS):
        skips = np.cumsum(np.append(0, model.skip_scores(skipped) + _ALIGNMENT * np.log(aligner.skip_rates[tokens])))
        scores = skips[edges["skip_end"]] - skips[edges["skip_start"]]
        scores[has_split] += (model.split_scores(shares) + bias)[items]
        edges["score"] = scores
        sum_forest(edges, forests.roots, totals, posteriors)
        shares = np.bincount(items, posteriors[has_split]).astype(float)
        opened, closed = (np.bincount(edges[side], posteriors, len(tokens) + 1) for side in ("skip_start", "skip_end"))
        skipped = np.cumsum(opened - closed)[:-1].clip(0, 1)
    mark_best(edges, forests.roots, totals, posteriors)
    fits = np.bincount(model.chunk_pairs, skipped * np.log(aligner.first_skip_rates[tokens]))
    fits += np.bincount(forests.pair_numbers, shares * splits["alignment"], len(pairs))
    misfits = -fits / np.sqrt(np.diff(aligner.chunk_starts))
    is_suspect = misfits > max(_SUSPECT, 3 * float(np.quantile(misfits, 0.9)))
    is_best = np.bincount(items, posteriors[has_split]) > 0
    return EMResult(splits, forests.pair_numbers, shares, is_best, skipped, is_suspect)


class _LeaveOneOut:
    """For each event, the expected count of its kind in all other pairs."""

    def __init__(self, kinds: Array, pair_numbers: Array) -> None:
        self.kinds = np.unique(kinds, return_inverse=True)[1]
        self.own = np.unique(pair_numbers * (self.kinds.max() + 1) + self.kinds, return_inverse=True)[1]

    def __call__(self, weights: Array) -> Array:
        others: Array = np.bincount(self.kinds, weights)[self.kinds] - np.bincount(self.own, weights)[self.own]
        return others.clip(0)


class _GenerativeModel:
    """The generative model. Each of its distributions backs off to a coarser one."""

    def __init__(
        self, forests: Forests, pairs: Sequence[ChunkedPair], aligner: Aligner, family_of: dict[Term, str]
    ) -> None:
        tokens, vocabulary = aligner.chunk_token, len(aligner.tokens)
        chunks = aligner.chunk_starts[forests.pair_numbers] + forests.splits["chunk"]
        constants, kinds = _constants(forests.splits, forests.pair_numbers, pairs, family_of)
        # The same entry on the same chunk recurs with other arguments; the counts need it once.
        identities = forests.splits["template"] + chunks * 1_000_003 + constants * 7_000_000_000_003
        _, firsts, self.entry_of = np.unique(identities, return_index=True, return_inverse=True)
        splits, numbers, constants = forests.splits[firsts], forests.pair_numbers[firsts], constants[firsts]
        words, templates = tokens[chunks[firsts]], np.unique(splits["template"], return_inverse=True)[1]
        framed = templates * (constants.max() + 1) + constants
        lexemes, entries = constants * vocabulary + words, framed * vocabulary + words
        events = splits["category"], templates, kinds[firsts], constants, framed, lexemes, entries
        self.counters = [_LeaveOneOut(event, numbers) for event in events]
        self.chunk_pairs = np.repeat(np.arange(len(pairs)), np.diff(aligner.chunk_starts))
        self.by_word, word_prior = _LeaveOneOut(tokens, self.chunk_pairs), aligner.token_counts / len(tokens)
        self.word_prior, self.template_prior = word_prior[tokens], np.exp(-_SIZE_PRIOR * splits["size"])
        self.constant_prior, self.has_constant, self.has_word = 1 / (constants.max() + 1), constants != 0, words != 0
        self.lexeme_prior = _lexeme_prior(aligner, splits, numbers, pairs, word_prior[words])

    def split_scores(self, shares: Array) -> Array:
        counts = np.bincount(self.entry_of, shares)
        category, template, kind, constant, framed, lexeme, entry = (counter(counts) for counter in self.counters)
        constant_rate = np.where(self.has_constant, (constant + 10 * self.constant_prior) / (kind + 10), 1)
        word_rate = (lexeme + 2 * self.lexeme_prior) / (constant + 2)
        template_rate = (template + 10 * self.template_prior) / (category + 10)
        rates = template_rate * (framed + 20 * constant_rate) / (template + 20)
        scores: Array = np.log(rates * np.where(self.has_word, (entry + 5 * word_rate) / (framed + 5), 1) + 1e-30)
        return scores[self.entry_of]

    def skip_scores(self, skipped: Array) -> Array:
        scores: Array = np.log((self.by_word(skipped) + 20 * self.word_prior) / (len(skipped) + 20))
        return scores


def _constants(
    splits: Array, pair_numbers: Array, pairs: Sequence[ChunkedPair], family_of: dict[Term, str]
) -> tuple[Array, Array]:
    """Number each split's constant, with 0 for none, and its signature. Names of one family count as one constant."""
    constants, kinds = Numbering[object]({None: 0}), Numbering[object]({None: 0})
    by_node, starts = list[tuple[int, int]](), []
    for pair in pairs:
        starts.append(len(by_node))
        mentioned = {filler: chunk.family for chunk in pair.chunks for filler in chunk.fillers}
        row = [(0, 0)] * (len(pair.arrays.nodes) + 1)
        for node, symbol in zip(pair.arrays.symbol_nodes, pair.arrays.symbols, strict=True):
            constant = mentioned.get(symbol) or family_of.get(symbol) or symbol
            row[node + 1] = constants[constant], kinds[pair.arrays.signature(node)]
        by_node += row
    found = np.array(by_node)[np.array(starts)[pair_numbers] + splits["constant"] + 1]
    return found[:, 0], found[:, 1]


def _lexeme_prior(
    aligner: Aligner, splits: Array, numbers: Array, pairs: Sequence[ChunkedPair], word_prior: Array
) -> Array:
    """P(word | constant) according to the alignment."""
    expected = aligner.rates * aligner.token_counts[aligner.link_token]
    given_symbol = expected / (np.bincount(aligner.link_symbol, expected)[aligner.link_symbol] + 1e-3)
    bits = np.concatenate([np.cumsum(pair.arrays.nodes["bit"] != 0) - 1 for pair in pairs])
    starts = np.cumsum([0] + [len(pair.arrays.nodes) for pair in pairs])
    cells = aligner.rows(numbers, splits["chunk"]) + bits[starts[numbers] + splits["constant"].clip(0)].clip(0)
    aligned = np.where(aligner.cell_is_mention[cells], 1, given_symbol[aligner.cell_link[cells]] + 0.02 * word_prior)
    return np.where(splits["constant"] != NONE, aligned, word_prior)


def _owned(em: EMResult, aligner: Aligner) -> Array:
    """The probability, for each cell, that the chunk's entry holds the symbol."""
    likely = em.posteriors > 1e-3
    splits, numbers = em.splits[likely], em.pair_numbers[likely]
    rows = aligner.rows(numbers, splits["chunk"])
    which, bits = np.nonzero(splits["own"][:, None] >> np.arange(MAX_SYMBOLS) & 1)
    return np.bincount(rows[which] + bits, em.posteriors[likely][which], len(aligner.cell_link))


def _known(em: EMResult, aligner: Aligner) -> Array:
    """For the next search: the templates that several pairs use, alone and with their words."""
    likely = em.posteriors > 1e-2
    splits, posteriors = em.splits[likely], em.posteriors[likely]
    tokens = aligner.chunk_hashes[aligner.chunk_starts[em.pair_numbers[likely]] + splits["chunk"]]
    keys, which = np.unique(np.concatenate([splits["template"], splits["template"] + tokens]), return_inverse=True)
    counts = np.bincount(which, np.tile(posteriors, 2))
    is_alone = np.bincount(which[: len(splits)], minlength=len(keys)) > 0
    scores = np.log(counts / (counts + 2)) - is_alone * 0.5
    return weight_table(keys[counts > 1.5], scores[counts > 1.5])
