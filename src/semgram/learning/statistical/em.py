"""Selection: of all the entries that the search proposes, find the few that the corpus keeps using.

The model generates a derivation from the top: P(template | category) P(key | template) P(word | key, template),
and skipped words from a distribution of their own. It is fitted by EM in which each pair is scored with the counts
of the *other* pairs, so an entry that only one pair uses has nothing but the prior, which favours small templates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semgram.kernels.compilation import Array, Numbering
from semgram.kernels.forest import NONE, TOTAL, mark_best, sum_forest
from semgram.kernels.weights import weight_table
from semgram.learning.statistical.alignment import Association, Pair
from semgram.learning.statistical.forests import Forests, search
from semgram.learning.statistical.term_arrays import MAX_SYMBOLS
from semgram.terms import Term

_ROUNDS, _ITERATIONS = 3, 6
_SIZE_PRIOR = 1.5
_ALIGNMENT = 0.5  # the weight of the association's claims beside the model
_SUSPECT = 1.5  # the least misfit of a pair that may be mislabelled


@dataclass
class Selection:
    """Every proposed cut, with its pair, its probability, and whether the pair's best derivation uses it."""

    cuts: Array
    pair_numbers: Array
    posteriors: Array
    is_best: Array
    skipped: Array  # by unit of all pairs: the probability that it is skipped
    is_suspect: Array  # by pair: its words account for its meaning far worse than others' do
    known: Array | None = None  # for the next search


def select(
    pairs: Sequence[Pair], family_of: dict[Term, str], is_flat: bool, known: Array | None, jobs: int
) -> Selection:
    """Search and fit several times, or once if the templates of an earlier selection are `known`."""
    association, is_guided = Association(pairs, is_flat), known is not None
    known = weight_table([], []) if known is None else known
    for _ in range(1 if is_guided else _ROUNDS):
        units, claims = association.claims()
        forests = search(pairs, association, units, claims, known, is_guided, jobs)
        selection = _fit(forests, pairs, association, family_of)
        association.revise(_owned(selection, association), selection.skipped)
        selection.known = known = _known(selection, association, units)
    return selection


def _fit(forests: Forests, pairs: Sequence[Pair], association: Association, family_of: dict[Term, str]) -> Selection:
    edges, cuts, tokens = forests.edges, forests.cuts, association.unit_token
    model, bias = _Model(forests, pairs, association, family_of), _ALIGNMENT * cuts["alignment"] - cuts["cost"]
    totals, posteriors = np.empty(forests.roots[-1] + 1, TOTAL), np.empty(len(edges))
    has_cut = edges["item"] != NONE
    items, shares = edges["item"][has_cut], np.zeros(len(cuts))
    # Words such as `twice` bring no symbol to a sequence, and are not idle for that.
    skipped = association.skip_rates[tokens] * (tokens != 0) * (0.02 if association.is_flat else 1)
    for _ in range(_ITERATIONS):
        skips = np.cumsum(
            np.append(0, model.skip_scores(skipped) + _ALIGNMENT * np.log(association.skip_rates[tokens]))
        )
        scores = skips[edges["skip_end"]] - skips[edges["skip_start"]]
        scores[has_cut] += (model.cut_scores(shares) + bias)[items]
        edges["score"] = scores
        sum_forest(edges, forests.roots, totals, posteriors)
        shares = np.bincount(items, posteriors[has_cut]).astype(float)
        opened, closed = (np.bincount(edges[side], posteriors, len(tokens) + 1) for side in ("skip_start", "skip_end"))
        skipped = np.cumsum(opened - closed)[:-1].clip(0, 1)
    mark_best(edges, forests.roots, totals, posteriors)
    fits = np.bincount(model.unit_pairs, skipped * np.log(association.first_skip_rates[tokens]))
    fits += np.bincount(forests.pair_numbers, shares * cuts["alignment"], len(pairs))
    misfits = -fits / np.sqrt(np.diff(association.unit_starts))
    is_suspect = misfits > max(_SUSPECT, 3 * float(np.quantile(misfits, 0.9)))
    return Selection(
        cuts, forests.pair_numbers, shares, np.bincount(items, posteriors[has_cut]) > 0, skipped, is_suspect
    )


class _Counter:
    """For each event, the expected count of its kind in all other pairs."""

    def __init__(self, kinds: Array, pair_numbers: Array) -> None:
        self.kinds = np.unique(kinds, return_inverse=True)[1]
        self.own = np.unique(pair_numbers * (self.kinds.max() + 1) + self.kinds, return_inverse=True)[1]

    def __call__(self, weights: Array) -> Array:
        others: Array = np.bincount(self.kinds, weights)[self.kinds] - np.bincount(self.own, weights)[self.own]
        return others.clip(0)


class _Model:
    """The generative model. Each of its distributions backs off to a coarser one."""

    def __init__(
        self, forests: Forests, pairs: Sequence[Pair], association: Association, family_of: dict[Term, str]
    ) -> None:
        tokens, vocabulary = association.unit_token, len(association.tokens)
        units = association.unit_starts[forests.pair_numbers] + forests.cuts["unit"]
        keys, kinds = _keys(forests.cuts, forests.pair_numbers, pairs, family_of)
        # The same entry on the same unit recurs with other arguments; the counts need it once.
        identities = forests.cuts["template"] + units * 1_000_003 + keys * 7_000_000_000_003
        _, firsts, self.entry_of = np.unique(identities, return_index=True, return_inverse=True)
        cuts, numbers, units, keys = forests.cuts[firsts], forests.pair_numbers[firsts], units[firsts], keys[firsts]
        words, templates = tokens[units], np.unique(cuts["template"], return_inverse=True)[1]
        framed = templates * (keys.max() + 1) + keys
        events = (
            cuts["category"],
            templates,
            kinds[firsts],
            keys,
            framed,
            keys * vocabulary + words,
            framed * vocabulary + words,
        )
        self.counters = [_Counter(event, numbers) for event in events]
        self.unit_pairs = np.repeat(np.arange(len(pairs)), np.diff(association.unit_starts))
        self.by_word, word_prior = _Counter(tokens, self.unit_pairs), association.token_counts / len(tokens)
        self.word_prior, self.template_prior = word_prior[tokens], np.exp(-_SIZE_PRIOR * cuts["size"])
        self.key_prior, self.has_key, self.has_word = 1 / (keys.max() + 1), keys != 0, words != 0
        self.lexeme_prior = _lexeme_prior(association, cuts, numbers, pairs, word_prior[words], self.has_key)

    def cut_scores(self, shares: Array) -> Array:
        counts = np.bincount(self.entry_of, shares)
        category, template, kind, key, framed, lexeme, entry = (counter(counts) for counter in self.counters)
        key_rate = np.where(self.has_key, (key + 10 * self.key_prior) / (kind + 10), 1)
        word_rate = (lexeme + 2 * self.lexeme_prior) / (key + 2)
        rates = (template + 10 * self.template_prior) / (category + 10) * (framed + 20 * key_rate) / (template + 20)
        scores: Array = np.log(rates * np.where(self.has_word, (entry + 5 * word_rate) / (framed + 5), 1) + 1e-30)
        return scores[self.entry_of]

    def skip_scores(self, skipped: Array) -> Array:
        scores: Array = np.log((self.by_word(skipped) + 20 * self.word_prior) / (len(skipped) + 20))
        return scores


def _keys(cuts: Array, pair_numbers: Array, pairs: Sequence[Pair], family_of: dict[Term, str]) -> tuple[Array, Array]:
    """A number for each cut's key, 0 for none, and one for the key's kind. Names of one family are one key."""
    keys, kinds = Numbering[object]({None: 0}), Numbering[object]({None: 0})
    by_node, starts = list[tuple[int, int]](), []
    for pair in pairs:
        starts.append(len(by_node))
        mentioned = {filler: unit.family for unit in pair.units for filler in unit.fillers}
        row = [(0, 0)] * (len(pair.anatomy.nodes) + 1)
        for node, symbol in zip(pair.anatomy.symbol_nodes, pair.anatomy.symbols, strict=True):
            row[node + 1] = (
                keys[mentioned.get(symbol) or family_of.get(symbol) or symbol],
                kinds[pair.anatomy.signature(node)],
            )
        by_node += row
    found = np.array(by_node)[np.array(starts)[pair_numbers] + cuts["key"] + 1]
    return found[:, 0], found[:, 1]


def _lexeme_prior(
    association: Association, cuts: Array, numbers: Array, pairs: Sequence[Pair], word_prior: Array, has_key: Array
) -> Array:
    """P(word | key) according to the association."""
    expected = association.rates * association.token_counts[association.link_token]
    given_symbol = expected / (np.bincount(association.link_symbol, expected)[association.link_symbol] + 1e-3)
    bits = np.concatenate([np.cumsum(pair.anatomy.nodes["bit"] != 0) - 1 for pair in pairs])
    starts = np.cumsum([0] + [len(pair.anatomy.nodes) for pair in pairs])
    cells = association.rows(numbers, cuts["unit"]) + bits[starts[numbers] + cuts["key"].clip(0)].clip(0)
    keyed = np.where(
        association.cell_is_mention[cells], 1, given_symbol[association.cell_link[cells]] + 0.02 * word_prior
    )
    return np.where(has_key, keyed, word_prior)


def _owned(selection: Selection, association: Association) -> Array:
    """The probability, for each cell, that the unit's entry holds the symbol."""
    likely = selection.posteriors > 1e-3
    cuts, numbers = selection.cuts[likely], selection.pair_numbers[likely]
    rows = association.rows(numbers, cuts["unit"])
    which, bits = np.nonzero(cuts["own"][:, None] >> np.arange(MAX_SYMBOLS) & 1)
    return np.bincount(rows[which] + bits, selection.posteriors[likely][which], len(association.cell_link))


def _known(selection: Selection, association: Association, units: Array) -> Array:
    """For the next search: the templates that several pairs use, alone and with their words."""
    likely = selection.posteriors > 1e-2
    cuts, posteriors = selection.cuts[likely], selection.posteriors[likely]
    tokens = units["token"][association.unit_starts[selection.pair_numbers[likely]] + cuts["unit"]]
    keys, which = np.unique(np.concatenate([cuts["template"], cuts["template"] + tokens]), return_inverse=True)
    counts = np.bincount(which, np.tile(posteriors, 2))
    is_alone = np.bincount(which[: len(cuts)], minlength=len(keys)) > 0
    scores = np.log(counts / (counts + 2)) - is_alone * 0.5
    return weight_table(keys[counts > 1.5], scores[counts > 1.5])
