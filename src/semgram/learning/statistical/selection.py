"""Selection: of all the entries that the search proposes, find the few that the corpus keeps using.

The model generates a derivation from the top: P(template | category) P(key | template) P(word | key, template),
and skipped words from a distribution of their own. It is fitted by EM in which each pair is scored with the counts
of the *other* pairs, so an entry that only one pair uses has nothing but the prior, which favours small templates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semgram.errors import LearningError
from semgram.learning.statistical.anatomy import MAX_SYMBOLS
from semgram.learning.statistical.association import Association, Pair
from semgram.learning.statistical.proposals import STATE, Problem, Room, new_room, propose
from semgram.learning.statistical.tuning import O, log
from semgram.parallel import parallel_map
from semgram.parsing.cells import FULL, Workspace, new_workspace
from semgram.parsing.forest import NONE, TOTAL, mark_best, sum_forest
from semgram.parsing.kernel import Array
from semgram.parsing.tables import Numbering
from semgram.parsing.weights import weight_table
from semgram.terms import Term

_PAIRS_PER_BATCH = 200


@dataclass
class Selection:
    """Every proposed cut, with its pair, its probability, and whether the pair's best derivation uses it."""

    cuts: Array
    pair_numbers: Array
    posteriors: Array
    is_best: Array
    skipped: Array  # by unit of all pairs: the probability that it is skipped
    misfits: Array  # by pair: how badly its words account for its meaning
    known: Array | None = None  # for the next search


@dataclass
class _Forests:
    """The forests of all pairs as one. Skips count units across all pairs, and items are numbers of cuts."""

    edges: Array
    roots: Array
    cuts: Array
    pair_numbers: Array


def select(
    pairs: Sequence[Pair], family_of: dict[Term, str], is_flat: bool, known: Array | None, jobs: int
) -> Selection:
    """Search and fit twice, or once if the templates of an earlier selection are `known`."""
    association = Association(pairs, is_flat)
    for _ in range(O["rounds"] if known is None else 1):
        units, claims = association.claims()
        forests = _search(pairs, association, units, claims, weight_table([], []) if known is None else known, jobs)
        log("search", len(forests.roots), "/", len(pairs), "edges", len(forests.edges), "cuts", len(forests.cuts))
        selection = _fit(forests, pairs, association, family_of)
        log("fit templates", len(set(selection.cuts["template"][selection.is_best].tolist())))
        association.revise(_owned(selection, association), selection.skipped)
        selection.known = known = _known(selection, association, units)
    return selection


def _search(
    pairs: Sequence[Pair], association: Association, units: Array, claims: Array, known: Array, jobs: int
) -> _Forests:
    problems = (
        (
            pair.anatomy.nodes,
            np.array(pair.anatomy.symbol_nodes),
            units[association.unit_starts[number] : association.unit_starts[number + 1]],
            claims[association.cell_starts[number] : association.cell_starts[number + 1]].reshape(len(pair.units), -1),
        )
        for number, pair in enumerate(pairs)
    )
    searched = parallel_map(_Searcher(association.is_flat, known), problems, jobs, _PAIRS_PER_BATCH)
    found = {number: forest for number, forest in enumerate(searched) if forest}
    if not found:
        raise LearningError(
            "no pair has a derivation: the meanings have far more symbols than the sentences have words"
        )
    numbers, (all_edges, all_cuts) = list(found), zip(*found.values(), strict=True)
    edges, lengths, sizes = _joined(all_edges), list(map(len, all_edges)), list(map(len, all_cuts))
    node_starts = np.cumsum([0, *(own[-1]["parent"] + 1 for own in all_edges)])
    for fields, starts in (
        (("parent", "first", "second"), node_starts[:-1]),
        (("skip_start", "skip_end"), association.unit_starts[numbers]),
        (("item",), np.cumsum([0, *sizes[:-1]])),
    ):
        offsets = np.repeat(starts, lengths)
        for field in fields:
            edges[field] += np.where(edges[field] == NONE, 0, offsets)
    return _Forests(edges, node_starts[1:] - 1, _joined(all_cuts), np.repeat(numbers, sizes))


@dataclass
class _Searcher:
    """Finds a pair's forest, as its edges and their cuts, in room that grows to fit."""

    is_flat: bool
    known: Array
    size: int = 1 << 14

    def __call__(self, arrays: tuple[Array, Array, Array, Array]) -> tuple[Array, Array] | None:
        problem = Problem(
            *arrays,
            self.is_flat,
            self.known,
            O["rm"],
            O["keep"],
            np.array([O[k] for k in ["rule", "bag", "own", "kl", "spread", "sc"]]),
        )
        for beam, margin in (
            (O["beam"] * (O["fb"] if self.is_flat else 1), O["margin"]),
            ((4 if self.is_flat else 2) * O["beam"], 2 * O["margin"]),
        ):
            while (root := propose(problem, beam, margin, *self._space)) == FULL:
                self.size *= 2
                del self._space
            if root != NONE:
                work, room = self._space
                edges = work.edges[: work.counts[0]["edges"]].copy()
                has_cut = edges["item"] != NONE
                used, edges["item"][has_cut] = np.unique(edges["item"][has_cut], return_inverse=True)
                return edges, room.cuts[used]
        return None

    @cached_property
    def _space(self) -> tuple[Workspace, Room]:
        return new_workspace(self.size, STATE), new_room(self.size)


def _joined(arrays: Sequence[Array]) -> Array:
    """Like `np.concatenate`, which is slow on records."""
    return np.frombuffer(bytearray().join([array.data for array in arrays]), arrays[0].dtype)


class _Counter:
    """For each event, the expected count of its kind in all other pairs."""

    def __init__(self, kinds: Array, pair_numbers: Array) -> None:
        self.kinds = np.unique(kinds, return_inverse=True)[1]
        self.own = np.unique(pair_numbers * (self.kinds.max() + 1) + self.kinds, return_inverse=True)[1]

    def __call__(self, weights: Array) -> Array:
        others = np.bincount(self.kinds, weights)[self.kinds] - np.bincount(self.own, weights)[self.own]
        return np.maximum(others, 0)


def _fit(forests: _Forests, pairs: Sequence[Pair], association: Association, family_of: dict[Term, str]) -> Selection:
    edges, cuts, tokens = forests.edges, forests.cuts, association.unit_token
    cut_units = association.unit_starts[forests.pair_numbers] + cuts["unit"]
    cut_keys, cut_kinds = _keys(cuts, forests.pair_numbers, pairs, family_of)
    # The same entry on the same unit recurs in many spans; the counts need it once.
    _, firsts, entry_of = np.unique(
        cuts["template"] + cut_units * 1_000_003 + cut_keys * 7_000_000_000_003, return_index=True, return_inverse=True
    )
    numbers, words, keys = forests.pair_numbers[firsts], tokens[cut_units[firsts]], cut_keys[firsts]
    templates = np.unique(cuts["template"][firsts], return_inverse=True)[1]
    lexemes, framed = keys * len(association.tokens) + words, templates * (keys.max() + 1) + keys
    by_category, by_template, by_kind, by_key, by_framed, by_lexeme, by_entry = (
        _Counter(kinds, numbers)
        for kinds in (
            cuts["category"][firsts],
            templates,
            cut_kinds[firsts],
            keys,
            framed,
            lexemes,
            framed * len(association.tokens) + words,
        )
    )
    unit_pairs = np.repeat(np.arange(len(pairs)), np.diff(association.unit_starts))
    by_word = _Counter(tokens, unit_pairs)
    word_prior = association.token_counts / len(tokens)
    template_prior = np.exp(-O["beta"] * cuts["size"][firsts])
    key_prior = 1 / (keys.max() + 1)
    lexeme_prior = _lexeme_prior(association, cuts[firsts], numbers, pairs, cut_units[firsts], keys, word_prior)
    is_root = words == 0
    totals, posteriors = np.empty(forests.roots[-1] + 1, TOTAL), np.empty(len(edges))
    has_cut = edges["item"] != NONE
    items = edges["item"][has_cut]
    counts, skipped = (
        np.zeros(len(firsts)),
        association.skip_rates[tokens] * (tokens != 0) * (0.02 if association.is_flat else O["skip0"]),
    )
    for _ in range(O["em"]):
        with_template, with_framed, with_key = by_template(counts), by_framed(counts), by_key(counts)
        key_rate = np.where(keys == 0, 1, (with_key + 10 * key_prior) / (by_kind(counts) + 10))
        word_rate = (by_lexeme(counts) + 2 * lexeme_prior) / (with_key + 2)
        rates = (with_template + O["a1"] * template_prior) / (by_category(counts) + O["a1"])
        rates *= (with_framed + O["a2"] * key_rate) / (with_template + O["a2"])
        rates *= np.where(is_root, 1, (by_entry(counts) + O["a3"] * word_rate) / (with_framed + O["a3"]))
        skip_scores = np.log((by_word(skipped) + 20 * word_prior[tokens]) / (len(tokens) * O["skipn"] + 20))
        skip_totals = np.concatenate(
            [[0], np.cumsum(skip_scores + O["align"] * np.log(association.skip_rates[tokens]))]
        )
        scores = skip_totals[edges["skip_end"]] - skip_totals[edges["skip_start"]]
        scores[has_cut] += (np.log(rates + 1e-30)[entry_of] + O["align"] * cuts["alignment"] - cuts["cost"])[items]
        edges["score"] = scores
        sum_forest(edges, forests.roots, totals, posteriors)
        shares = np.bincount(items, posteriors[has_cut])
        counts = np.bincount(entry_of, shares)
        opened, closed = (
            np.bincount(edges[field], posteriors, len(tokens) + 1) for field in ("skip_start", "skip_end")
        )
        skipped = np.cumsum(opened - closed)[:-1].clip(0, 1)
    used = np.empty(len(edges))
    mark_best(edges, forests.roots, totals, used)
    is_best = np.bincount(items, used[has_cut]) > 0
    misfits = -np.bincount(unit_pairs, skipped * np.log(association.first_skip_rates[tokens]))
    misfits -= np.bincount(forests.pair_numbers, shares * cuts["alignment"], len(pairs))
    is_sound = (misfits < O["misfit"] * np.sqrt(np.diff(association.unit_starts)))[forests.pair_numbers]
    return Selection(cuts, forests.pair_numbers, shares * is_sound, is_best & is_sound, skipped, misfits)


def _keys(cuts: Array, pair_numbers: Array, pairs: Sequence[Pair], family_of: dict[Term, str]) -> tuple[Array, Array]:
    """A number for each cut's key, 0 for none, and one for the key's kind. Names of one family are one key."""
    keys, kinds, by_node, starts = Numbering[object]({None: 0}), Numbering[object]({None: 0}), [], []
    for pair in pairs:
        starts.append(len(by_node))
        mentioned = {filler: unit.family for unit in pair.units for filler in unit.fillers}
        row = [(0, 0)] * (len(pair.anatomy.nodes) + 1)
        for node, symbol in zip(pair.anatomy.symbol_nodes, pair.anatomy.symbols, strict=True):
            row[node + 1] = (
                keys[mentioned.get(symbol) or family_of.get(symbol, symbol)],
                kinds[pair.anatomy.signature(node)],
            )
        by_node += row
    found = np.array(by_node)[np.array(starts)[pair_numbers] + cuts["key"] + 1]
    return found[:, 0], found[:, 1]


def _key_cells(association: Association, cuts: Array, pair_numbers: Array, pairs: Sequence[Pair]) -> Array:
    bits = np.concatenate([np.cumsum(pair.anatomy.nodes["bit"] != 0) - 1 for pair in pairs])
    starts = np.cumsum([0] + [len(pair.anatomy.nodes) for pair in pairs])
    widths = np.diff(association.node_starts)[pair_numbers]
    return (
        association.cell_starts[pair_numbers]
        + cuts["unit"] * widths
        + bits[starts[pair_numbers] + cuts["key"].clip(0)].clip(0)
    )


def _lexeme_prior(
    association: Association,
    cuts: Array,
    numbers: Array,
    pairs: Sequence[Pair],
    units: Array,
    keys: Array,
    word_prior: Array,
) -> Array:
    """P(word | key) according to the association."""
    expected = association.rates * association.token_counts[association.link_token]
    given_symbol = expected / (np.bincount(association.link_symbol, expected)[association.link_symbol] + 1e-3)
    cells, prior = _key_cells(association, cuts, numbers, pairs), word_prior[association.unit_token[units]]
    return np.where(
        keys == 0,
        prior,
        np.where(association.cell_is_mention[cells], 1, given_symbol[association.cell_link[cells]] + 0.02 * prior),
    )


def _owned(selection: Selection, association: Association) -> Array:
    """The probability, for each cell, that the unit's entry holds the symbol."""
    likely = selection.posteriors > 1e-3
    cuts, numbers = selection.cuts[likely], selection.pair_numbers[likely]
    rows = association.cell_starts[numbers] + cuts["unit"] * np.diff(association.node_starts)[numbers]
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
