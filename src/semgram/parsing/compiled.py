"""The compiled back end: running the chart from Python, and reading its arrays as derivations."""

import math
import threading
from collections.abc import Callable, Iterator

import numpy as np

from semgram.errors import LimitError
from semgram.grammar.categories import RIGHT, Slash
from semgram.kernels.beam import FULL, Workspace, new_workspace
from semgram.kernels.compilation import Array, hash_atom, inner, kernel
from semgram.kernels.forest import NONE, sum_forest
from semgram.limits import MAX_CHART_NODES
from semgram.parsing.chart import add_gradient, fill_chart
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.derivation import BACKWARD, FORWARD, START, UNARY, Derivation
from semgram.parsing.encoding import Encoder
from semgram.parsing.features import ATOM_BITS, PADDING
from semgram.parsing.hypergraph import KBest, RankedEdge
from semgram.parsing.lookup import GOAL_CATEGORY, Lookup, Sentence
from semgram.parsing.records import BASIC, NODE, Model, new_scratch
from semgram.terms import Term

BEAM, NO_BEAM = 10, 1 << 20
_MARGIN = 10.0
_BEAMS = ((BEAM, _MARGIN), (4 * BEAM, 3 * _MARGIN))  # the second is for sentences that the first cannot parse
_MAX_STEPS = 1 << 12
_hash_atom = inner(hash_atom)


class Chart(threading.local):
    """The forest of the last sentence that this thread ran, in a workspace that grows to fit."""

    def __init__(self) -> None:
        self.work, self.scratch = new_workspace(1 << 14, NODE), new_scratch(1 << 14, 64, 64)
        self.root, self.runs = NONE, 0
        self._roots, self._steps = np.zeros(1, np.int64), np.empty((_MAX_STEPS, 7), np.int64)

    def run(self, model: Model, categories: Array, tokens: Array, lexemes: Array, beam: int, margin: float) -> bool:
        """Build and sum a forest, and say whether it has a derivation."""
        size, length = len(self.work.nodes), len(tokens) - 2 * PADDING
        open_classes, longest = self.scratch.borders.shape
        if length >= longest or model.open_classes > open_classes:
            self.scratch = new_scratch(size, max(length, longest), max(model.open_classes, open_classes))
        self.runs += 1
        self.root = fill_chart(model, categories, tokens, lexemes, beam, margin, self.runs, self.work, self.scratch)
        if self.root == FULL:
            if size >= MAX_CHART_NODES:
                raise LimitError("the sentence is too ambiguous to parse")
            self.work, self.scratch = new_workspace(4 * size, NODE), new_scratch(4 * size, longest, open_classes)
            return self.run(model, categories, tokens, lexemes, beam, margin)
        nodes, edges = self.work.counts.item(0)[:2]
        self._roots[0], self._nodes, self._edges = self.root, self.work.nodes[:nodes], self.work.edges[:edges]
        if self.root != NONE:
            sum_forest(self._edges, self._roots, self.work.totals[:nodes], self.work.posteriors)
        return self.root != NONE

    def best_score(self) -> float:
        return float(self.work.totals.item(self.root)[0])

    def log_total(self) -> float:
        """The logarithm of the summed weights of all derivations."""
        best, _, inside, _ = self.work.totals.item(self.root)
        return float(best + math.log(inside))

    def best_steps(self, model: Model) -> tuple[list[list[int]], float]:
        """The best derivation, and the share of all derivations that have its symbols.

        Parents come first. A step is its node and its two tails and then, for a leaf, what `item` gives.
        """
        count = _list_best(
            self.root, self._edges, self.work.totals, self.scratch.items, self.scratch.lexemes, self._steps
        )
        return self._steps[:count].tolist(), _agreement(model.rows, self.work, self.scratch.items, self.scratch.lexemes)

    def incoming(self) -> Callable[[int], list[RankedEdge]]:
        """A function for the edges of a node, labelled with their items. Most nodes are never asked for."""
        edges, order, best = (
            self._edges,
            np.argsort(self._edges["parent"], kind="stable"),
            self._nodes["score"].tolist(),
        )
        firsts = np.searchsorted(edges["parent"][order], np.arange(len(self._nodes) + 1)).tolist()
        return lambda node: [
            (score, score, (), item)
            if item != NONE
            else (score + (best[first] + best[second]), score, (first, second), item)
            for _, first, second, item, _, _, score in sorted(
                edges.take(order[firsts[node] : firsts[node + 1]]).tolist()
            )
        ]

    def item(self, item: int) -> tuple[int, int, int, int]:
        """An item's row, span and lexeme."""
        lexeme, row = self.scratch.items.item(item)[:2]
        start, end, origin = self.scratch.lexemes.item(lexeme)[:3]
        return row, start, end, origin

    def phrases(self, group: int) -> list[tuple[int, int, int]]:
        """After a run without a root: the group's nodes with their spans, the longest and best first."""
        nodes = self._nodes
        ranked = np.lexsort((-nodes["score"], nodes["start"] - nodes["end"]))
        ranked = ranked[nodes["group"][ranked] == group]
        return list(zip(ranked.tolist(), nodes["start"][ranked].tolist(), nodes["end"][ranked].tolist(), strict=True))

    def add_gradient(self, model: Model, tokens: Array, sign: float) -> None:
        add_gradient(model, tokens, sign, self.work, self.scratch)


# The first holds a sentence's forest while its readings are drawn, so any other parse of it needs the second.
_CHARTS = Chart(), Chart()


class CompiledBackEnd:
    def __init__(self, lookup: Lookup) -> None:
        self.encoder = Encoder(CompiledLexicon(lookup))

    def forest(self, sentence: Sentence, is_second: bool = False) -> "CompiledForest":
        return CompiledForest(self.encoder, sentence, is_second)


class CompiledForest:
    """It is good until this thread's next parse."""

    def __init__(self, encoder: Encoder, sentence: Sentence, is_second: bool) -> None:
        compiled, (tokens, lexemes, self._origins) = encoder.compiled, encoder.encode(sentence)
        self._sentence, self._rows, self._chart = sentence, compiled.lookup.rows, _CHARTS[is_second]
        self.best: Derivation | None = None
        self.agreement = 0.0
        beams = _BEAMS[: 2 - is_second] if compiled.has_features else [(NO_BEAM, math.inf)]
        if any(self._chart.run(compiled.model, compiled.categories, tokens, lexemes, *beam) for beam in beams):
            steps, self.agreement = self._chart.best_steps(compiled.model)
            score, made = self._chart.best_score(), dict[int, Derivation]()
            for node, first, second, *item in reversed(steps):
                made[node] = self._leaf(*item) if first == NONE else _applied(made[first], made[second], score)
            self.best = made[steps[0][0]]

    def log_total(self, wanted: int) -> float:
        return self._chart.log_total()

    def ranked(self, admits: Callable[[Term], bool] = bool) -> Iterator[Derivation]:
        return self._k_best(admits).derivations(self._chart.root)

    def phrases(self) -> Iterator[tuple[int, int, Iterator[Derivation]]]:
        k_best = self._k_best(bool)
        return ((start, end, k_best.derivations(node)) for node, start, end in self._chart.phrases(BASIC))

    def _k_best(self, admits: Callable[[Term], bool]) -> KBest:
        return KBest(self._chart.incoming(), self._derive, lambda term: term if admits(term) else None)

    def _derive(self, item: int, children: tuple[Derivation, ...], score: float) -> Derivation:
        if children:
            return _applied(children[0], children[1], score)
        leaf = self._leaf(*self._chart.item(item))
        leaf.score = score
        return leaf

    def _leaf(self, row: int, start: int, end: int, origin: int) -> Derivation:
        return self._sentence.leaf(self._rows[row], self._origins[origin], start, end)


def _applied(function: Derivation, argument: Derivation, score: float) -> Derivation:
    """To the chart, a rule or a start is a function that covers no words."""
    category = function.category
    assert isinstance(category, Slash)
    if function.start == function.end:
        result, step = (argument.category, START) if category.result == GOAL_CATEGORY else (category.result, UNARY)
        return Derivation(result, argument.start, argument.end, step, (argument,), function.term, function.entry, score)
    step, pair = (FORWARD, (function, argument)) if category.direction == RIGHT else (BACKWARD, (argument, function))
    return Derivation(category.result, pair[0].start, pair[1].end, step, pair, None, None, score)


@kernel
def _list_best(root: int, edges: Array, totals: Array, items: Array, lexemes: Array, steps: Array) -> int:
    steps[0, 0], count, done = root, 1, 0
    while done < count:
        step, done = steps[done], done + 1
        edge = edges[totals[step[0]].best_edge]
        step[1], step[2] = edge.first, edge.second
        if edge.item == NONE:
            steps[count, 0], steps[count + 1, 0], count = edge.first, edge.second, count + 2
        else:
            lexeme = lexemes[items[edge.item].lexeme]
            step[3], step[4], step[5], step[6] = items[edge.item].row, lexeme.start, lexeme.end, lexeme.origin
    return count


@kernel
def _agreement(rows: Array, work: Workspace, items: Array, lexemes: Array) -> float:
    """Many derivations give one meaning. A node's `key` becomes a hash of its best derivation's symbols, and its
    `estimate` the share of its derivations that have them."""
    nodes, agreement = work.nodes, 0.0
    for is_summing in (False, True):
        for index in range(work.counts[0].edges):
            edge = work.edges[index]
            parent, total = nodes[edge.parent], work.totals[edge.parent]
            if edge.item == NONE:
                key = nodes[edge.first].key + nodes[edge.second].key
                share = nodes[edge.first].estimate * nodes[edge.second].estimate
            else:
                lexeme, share = lexemes[items[edge.item].lexeme], 1.0
                filler = lexeme.filler + lexeme.is_text * (lexeme.start * 256 + lexeme.end << ATOM_BITS)
                key = rows[items[edge.item].row].symbols + _hash_atom(filler)
            if not is_summing and total.best_edge == index:
                parent.key, parent.estimate = key, 0.0
            elif is_summing and parent.key == key and total.posterior > 0:
                parent.estimate += share * work.posteriors[index] / total.posterior
                agreement = parent.estimate
    return min(agreement, 1.0)
