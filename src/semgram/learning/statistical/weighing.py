"""Weighing: fit the weights of a lexicon as a conditional random field whose derivations are latent.

Each step compares two charts of a sentence: the derivations of its meaning, and all derivations, in which every
wrong choice gets a head start so that right ones learn to win by a margin. The optimiser is averaged AdaGrad.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semgram.grammar.lexicon import POSITION_BITS, RELATIONS, WORD, Lexicon, Opening
from semgram.grammar.openings import filler_of
from semgram.learning.statistical.association import Pair
from semgram.learning.statistical.factoring import Factored
from semgram.learning.statistical.selection import Selection
from semgram.learning.statistical.tuning import O, log
from semgram.parsing.chart import BASIC, CATEGORY, GOAL, LEFTWARD, RIGHTWARD
from semgram.parsing.features import ATOM_BITS, PADDING, Weights
from semgram.parsing.forest import NONE
from semgram.parsing.kernel import Array, kernel
from semgram.parsing.offers import Offers
from semgram.parsing.search import BEAM, MARGIN, NO_BEAM, Search
from semgram.parsing.tables import Numbering, Tables
from semgram.parsing.vocabulary import Vocabulary
from semgram.parsing.weights import place, with_room

_MAX_TOUCHED = 1 << 14


@dataclass
class _Lesson:
    tokens: Array
    offers: Array
    categories: Array  # of the forced chart
    forced_tokens: Array
    forced_offers: Array
    rest: int = 0  # epochs to sit out


def weigh(pairs: Sequence[Pair], selection: Selection, factored: Factored, tick: Callable[[float], None]) -> Lexicon:
    tables = Tables(factored.lexicon, has_features=True)
    lessons = _Lessons(tables, factored).of(pairs, selection)
    log("lessons", len(lessons), "forced offers", np.mean([len(x.forced_offers) for x in lessons]))
    model_off = tables.model.weights.off
    touched = np.zeros(_MAX_TOUCHED + 1, np.int32)
    model = tables.model._replace(
        weights=Weights(with_room(tables.model.weights.table, 2 * _MAX_TOUCHED), touched, model_off)
    )
    search, shuffler, steps, used = (
        Search(),
        random.Random(O["seed"]),
        0,
        int(np.count_nonzero(model.weights.table["key"])),
    )
    for lesson in lessons if O["pmi"] else ():
        if search.run(model, lesson.categories, lesson.forced_tokens, lesson.forced_offers, NO_BEAM, math.inf):
            search.add_gradient(model, lesson.forced_tokens, 1.0)
            used += _tally(model.weights)
            if 2 * (used + _MAX_TOUCHED) > len(model.weights.table):
                model = model._replace(
                    weights=Weights(with_room(model.weights.table, used + _MAX_TOUCHED), touched, model_off)
                )
    if O["pmi"]:
        model = model._replace(weights=Weights(_with_absences(model.weights.table), touched, model_off))
        used = int(np.count_nonzero(model.weights.table["key"]))
    for epoch in range(O["epochs"] if len(lessons) < 2500 else O["bigep"]):
        shuffler.shuffle(lessons)
        loss = 0.0
        for lesson in lessons:
            lesson.rest -= 1
            if lesson.rest >= 0:
                steps += 1
                continue
            if not search.run(model, lesson.categories, lesson.forced_tokens, lesson.forced_offers, NO_BEAM, math.inf):
                continue
            right = search.log_total()
            search.add_gradient(model, lesson.forced_tokens, 1.0)
            scale = 0.0
            if search.run(model, tables.categories, lesson.tokens, lesson.offers, BEAM, MARGIN):
                search.add_gradient(model, lesson.tokens, -1.0)
                # If the right derivations fell off the beam, the gradient is of less use.
                scale = math.exp(min(0.0, search.log_total() - right + 0.1))
                loss += min(20, abs(search.log_total() - right))
                lesson.rest = O["rest"] * (abs(search.log_total() - right) < O["easy"])
            steps += 1
            used += _take_step(model.weights, scale, steps, O["lr"], O["eps"])
            if 2 * (used + _MAX_TOUCHED) > len(model.weights.table):
                model = model._replace(
                    weights=Weights(with_room(model.weights.table, used + _MAX_TOUCHED), touched, model_off)
                )
        log("loss", loss / len(lessons), used)
        tick((epoch + 1) / O["epochs"])
        if loss < 0.01 * len(lessons):
            break
    table = model.weights.table
    table["value"] -= table["drift"] / (steps + 1)
    return _weighted(tables, table)


def _with_absences(table: Array) -> Array:
    seen = table[table["drift"] > 0]
    table["drift"] = 0
    groups, keys, values = seen["key"] >> 3 * ATOM_BITS, [], []
    for group in np.unique(groups).tolist():
        if RELATIONS[group >> POSITION_BITS] in O["pr"].split(","):
            own = seen[groups == group]
            (lefts, row), (rights, column) = (
                np.unique(side, return_inverse=True)
                for side in (own["key"] >> ATOM_BITS, own["key"] & (1 << ATOM_BITS) - 1)
            )
            observed = np.zeros((len(lefts), len(rights)))
            observed[row, column] = own["drift"]
            surprise = np.log((observed + 1) / (np.outer(observed.sum(1), observed.sum(0)) / observed.sum() + 1))
            row, column = np.nonzero((surprise < -0.2) | (surprise > O["ppos"]))
            keys.append(lefts[row] << ATOM_BITS | rights[column])
            values.append(
                (O["idle"] if RELATIONS[group >> POSITION_BITS] == "slot-idle" else O["pmi"]) * surprise[row, column]
            )
    all_keys = np.concatenate(keys)
    table, cells = with_room(table, len(all_keys) + 2 * _MAX_TOUCHED), np.empty(len(all_keys), np.int64)
    place(table, all_keys, cells)
    table["value"][cells] += np.concatenate(values)
    return table


@kernel
def _tally(weights: Weights) -> int:
    new = 0
    for cell in weights.touched[1 : weights.touched[0] + 1]:
        weight = weights.table[cell]
        new += weight.drift == 0
        weight.drift, weight.gradient = weight.drift + weight.gradient, 0.0
    weights.touched[0] = 0
    return new


@kernel
def _take_step(weights: Weights, scale: float, time: int, rate: float, eps: float) -> int:
    """Move each weight that has a gradient, and return how many had never moved."""
    new = 0
    for cell in weights.touched[1 : weights.touched[0] + 1]:
        weight = weights.table[cell]
        gradient, weight.gradient = scale * weight.gradient, 0.0
        new += weight.squares == 0
        weight.squares += gradient * gradient + 1e-20
        step = rate * gradient / np.sqrt(weight.squares + eps)
        weight.value += step
        weight.drift += time * step
    weights.touched[0] = 0
    return new


def _weighted(tables: Tables, table: Array) -> Lexicon:
    """The lexicon with the table's weights; each row's own weight goes to its entry."""
    weights, own = tables.model.rows["weight"].copy(), table[table["key"] >> ATOM_BITS == 1]
    weights[(own["key"] & (1 << ATOM_BITS) - 1) - 1] += own["value"]
    weight_of = dict(zip(tables.statements, weights.round(3).tolist(), strict=True))
    lexicon = tables.lexicon
    entries = [entry._replace(weight=weight_of[entry]) for entry in lexicon.entries]
    return replace(
        lexicon,
        entries=sorted(entries, key=lambda entry: (entry.phrase, -entry.weight)),
        starts=[start._replace(weight=weight_of[start]) for start in lexicon.starts],
        rules=[rule._replace(weight=weight_of[rule]) for rule in lexicon.rules],
        frames=[frame._replace(weight=weight_of[frame]) for frame in lexicon.frames],
        names=[name._replace(weight=round(name.weight, 3)) for name in lexicon.names],
        skips={word: round(weight, 3) for word, weight in lexicon.skips.items()},
        settings={name: round(value, 3) for name, value in lexicon.settings.items()},
        features=tables.features_of(table, O["least"]),
    )


class _Lessons:
    """Finds the rows of the lexicon that the cuts of a pair's derivations stand for."""

    def __init__(self, tables: Tables, factored: Factored) -> None:
        self.vocabulary, self.word_counts = Vocabulary(tables, is_learning=True), factored.word_counts
        self.offers = Offers(self.vocabulary)
        self.fingerprints = [factored.fingerprints.get(source, 0) for source in tables.sources]
        self._rows: dict[tuple[int, int], dict[int, int]] = {}

    def of(self, pairs: Sequence[Pair], selection: Selection) -> list[_Lesson]:
        is_usable = np.isin(selection.cuts["template"], self.fingerprints) & (
            (selection.posteriors > O["latent"]) | selection.is_best
        )
        cuts, by_pair = selection.cuts[is_usable], defaultdict[int, dict[tuple[int, ...], None]](dict)
        columns = [cuts[field] for field in ("unit", "key", "template", "part", "rights")]
        parts = np.where(np.arange(3) < cuts["count"][:, None], cuts["parts"], 0)
        for number, *cut in np.column_stack([selection.pair_numbers[is_usable], *columns, parts]).tolist():
            by_pair[number][tuple(cut)] = None
        lessons = []
        for number, own_cuts in by_pair.items():
            rare = {word for word in pairs[number].words if self.word_counts[word] <= O["hapax"]}
            rare &= self.vocabulary.lexicon.skips.keys()
            lessons += [self._lesson(pairs[number], own_cuts, forgotten) for forgotten in [(), *[rare] * bool(rare)]]
        return lessons

    def _lesson(self, pair: Pair, cuts: Collection[tuple[int, ...]], forgotten: Collection[str]) -> _Lesson:
        tokens, offers, origins = self.offers.encode(
            pair.sentence,
            self.vocabulary.tokens(pair.sentence),
            forgotten,
            [(unit.start, unit.end, unit.family) for unit in pair.units if unit.family],
        )
        by_span = defaultdict(list)
        for number, (start, end, *rows) in enumerate(
            offers[["start", "end", "first_row", "end_row", "hidden"]].tolist()
        ):
            by_span[start, end] += [(number, *rows)] * (start < end or origins[number].filler is None)
        categories, forced = Numbering[object]({0: GOAL}), []
        for unit, node, fingerprint, part, rights, *parts in cuts:
            start, end, _, _, family, _ = pair.units[unit]
            key, category = pair.anatomy.symbol(node) if node != NONE else None, categories[part]
            for position, argument in reversed(list(enumerate(parts))):
                if argument:
                    direction = RIGHTWARD if position < rights or start == end else LEFTWARD
                    category = categories[category, categories[argument], direction]
            spans = [(0, 0)] if start == end else [(start, end), *[(start - 1, end), (start, end + 1)] * (not family)]
            for number, first, last, hidden in (offer for span in spans for offer in by_span[span]):
                filler, row = origins[number].filler, self._row(first, last).get(fingerprint)
                if isinstance(filler, Opening):
                    is_word = filler.accepts == WORD and not family and offers[number]["start"] == start
                    is_key = filler_of(filler, pair.words[start]) is key if is_word else filler.family == family
                else:
                    is_key = filler is key
                if is_key and row is not None and not (hidden >> row - first) & 1:
                    forced.append((number, row, category))
        numbers, rows, forced_categories = np.array(sorted(forced), int).reshape(-1, 3).T
        forced_offers = offers[numbers]
        forced_offers["first_row"], forced_offers["end_row"], forced_offers["hidden"] = rows, rows + 1, 0
        # The right rows leave their offers for offers of their own, which get no head start.
        np.bitwise_or.at(offers["hidden"], numbers, 1 << (rows - offers["first_row"][numbers]))
        offers["score"] += O["cost"]
        firsts = np.unique(numbers << 32 | rows, return_index=True)[1]
        free = np.insert(offers, numbers[firsts], forced_offers[firsts])
        forced_offers["category"] = forced_categories
        anchored = np.zeros(len(tokens), bool)
        for start, end in forced_offers[["start", "end"]].tolist():
            anchored[start + PADDING : end + PADDING] = True
        free_tokens = tokens.copy()
        free_tokens["skip"] += O["cost"] * anchored * O["skipcost"]
        table = [found if isinstance(found, tuple) else (0, 0, BASIC) for found in categories]
        return _Lesson(free_tokens, free, np.array(table, CATEGORY), free_tokens, forced_offers)

    def _row(self, first: int, end: int) -> dict[int, int]:
        if (first, end) not in self._rows:
            self._rows[first, end] = {self.fingerprints[row]: row for row in range(first, end)}
        return self._rows[first, end]
