"""The symbolic back end, for what the compiled chart does not cover: features, `var`, composition and Lambek's rules.

Under these a sentence has no fixed set of categories to number in advance, so the chart is plain Python.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice

from semgram.errors import LimitError
from semgram.grammar.lexicon import APPLICATION, COMPOSITION, LAMBEK, Lexicon, OpenClass
from semgram.grammar.unification import is_plain
from semgram.limits import MAX_DEDUCTION_STEPS, Budget
from semgram.parsing import lookup as sources
from semgram.parsing.ccg import fill_chart
from semgram.parsing.derivation import LEAF, START, UNARY, Derivation, Instance
from semgram.parsing.hypergraph import Cell, Edge, KBest, Node, RankedEdge, log_sum
from semgram.parsing.lambek import Prover
from semgram.parsing.lookup import Lexeme, Lookup, Sentence
from semgram.terms import Term
from semgram.terms.parts import eta_short

_RIVALS = 5  # the least number of readings that share the weight, where one reading has many derivations


def needs_symbolic(lexicon: Lexicon) -> bool:
    """Whether the compiled chart would miss some of the lexicon's derivations."""
    categories = {each.category for some in (lexicon.entries, lexicon.frames) for each in some}
    return lexicon.calculus != APPLICATION or not (lexicon.fitted.ranker or all(map(is_plain, categories)))


class SymbolicBackEnd:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup

    def forest(self, sentence: Sentence, is_second: bool = False) -> "SymbolicForest":
        return SymbolicForest(self.lookup, sentence)


class SymbolicForest:
    """As in the compiled chart, skipped words join the next entry, or the start if no entry follows them."""

    def __init__(self, lookup: Lookup, sentence: Sentence) -> None:
        self._lookup, self._lexicon, self._sentence = lookup, lookup.lexicon, sentence
        self._budget = Budget(MAX_DEDUCTION_STEPS, "the sentence is too ambiguous to parse")
        self._leaves, self._k_best = self._find_leaves(), cache(self._new_k_best)
        self._root = self._find_root()
        self.best = next(self.ranked(), None)

    @property
    def agreement(self) -> float:
        return math.exp(self.best.score - self.log_total(1)) if self.best else 0.0

    def log_total(self, wanted: int) -> float:
        """Beyond application a reading has many derivations, so each of the best few readings then counts once."""
        assert self._root
        if self._lexicon.calculus == APPLICATION:
            return self._root.log_total({})
        ranked = self.ranked()
        scores = [derivation.score for derivation in islice(ranked, wanted)]
        with suppress(LimitError):  # the rivals only bear on the confidence
            scores += (derivation.score for derivation in islice(ranked, max(_RIVALS - wanted, 0)))
        return log_sum(scores)

    def ranked(self, admits: Callable[[Term], bool] = bool) -> Iterator[Derivation]:
        return self._k_best(admits).derivations(self._root) if self._root else iter(())

    def phrases(self) -> Iterator[tuple[int, int, Iterator[Derivation]]]:
        nodes = [node for node in chain(*self._chart.values()) if isinstance(node.category, str)]
        nodes.sort(key=lambda node: (node.start - node.end, -node.score))
        return ((node.start, node.end, self._k_best(bool).derivations(node)) for node in nodes)

    @cached_property
    def _chart(self) -> dict[tuple[int, int], list[Node]]:
        composes = self._lexicon.calculus == COMPOSITION
        return fill_chart(self._leaves, len(self._sentence.tokens), self._lexicon.rules, composes, self._budget)

    def _find_root(self) -> Node | None:
        covered, root = {at for leaf in self._leaves for at in range(leaf.start, leaf.end)}, Cell()
        length, starts = len(self._sentence.tokens), self._lexicon.starts * (sources.START not in self._sentence.banned)
        for end, skipped in self._skips_before(length):
            wholes = self._wholes(end) if starts and end and covered.issuperset(range(end)) else []
            for start in starts:
                entry = Instance(start, start.term, None, sources.START, "", 0, 0)
                for whole in (node for node in wholes if node.category == start.category):
                    root.add(START, 0, length, Edge(START, start.term, (whole,), start.weight + skipped, entry))
        return root.get(START)

    def _wholes(self, end: int) -> list[Node]:
        if self._lexicon.calculus != LAMBEK:
            return self._chart.get((0, end), [])
        ruled = [node for node in chain(*self._chart.values()) if node.edges[0].step == UNARY]
        prover, goals = (
            Prover([*self._leaves, *ruled], self._budget),
            [start.category for start in self._lexicon.starts],
        )
        return [node for goal in dict.fromkeys(goals) for node in prover.prove(tuple(range(end)), goal)]

    def _find_leaves(self) -> list[Node]:
        cells = defaultdict[tuple[int, int], Cell](Cell)
        for first, end, lexeme in self._lexemes():
            for at, number in enumerate(lexeme.rows):
                if not lexeme.hidden >> at & 1:
                    leaf = self._sentence.leaf(row := self._lookup.rows[number], lexeme, first, end)
                    for start, skipped in self._skips_before(first):
                        self._budget.spend()
                        weight = lexeme.score + row.statement.weight + skipped
                        cells[start, end].add(row.category, start, end, Edge(LEAF, leaf.term, (), weight, leaf.entry))
        return [node for span in sorted(cells) for node in cells[span].values()]

    def _lexemes(self) -> Iterator[tuple[int, int, Lexeme]]:
        """The lexemes with words. Open text stands on every span that is not a listed value of its own family."""
        sentence, tokens = self._sentence, self._sentence.tokens
        found = [(first, end, lexeme) for first, end, group in sentence.groups if end for lexeme in group.lexemes]
        listed = {(first, end, lexeme.family) for first, end, lexeme in found}
        for lexeme in self._lookup.any_text.lexemes:
            assert isinstance(lexeme.filler, OpenClass)
            for first, token in enumerate(tokens):
                if not (first and self._lookup.vocabulary.continues_number(sentence.text, tokens[first - 1], token)):
                    ends = range(first + 1, min(first + lexeme.filler.style.longest, len(tokens)) + 1)
                    found += [(first, end, lexeme) for end in ends if (first, end, lexeme.family) not in listed]
        return (each for each in found if each[2].source not in sentence.banned)

    def _skips_before(self, position: int) -> Iterator[tuple[int, float]]:
        """Each position from which all the words up to this one may be skipped, with the weight of doing so."""
        total = 0.0
        yield position, total
        for at in reversed(range(position)):
            weight = self._lookup.vocabulary.skip_weight(self._sentence.tokens[at].word)
            if weight is None or (total := total + weight + self._sentence.skip_weights.get(at, 0.0)) == -math.inf:
                return
            yield at, total

    def _new_k_best(self, admits: Callable[[Term], bool]) -> KBest:
        """`\\x.f(x)` and `f` are one meaning."""
        return KBest(_incoming, self._derive, lambda term: eta_short(term) if admits(term) else None, self._budget)

    def _derive(self, label: tuple[Node, Edge], children: tuple[Derivation, ...], score: float) -> Derivation:
        (node, edge), tokens = label, self._sentence.tokens
        start = end = 0  # an assumption covers no words
        if spoken := [child for child in children if child.start < child.end]:
            start, end = spoken[0].start, spoken[-1].end
        elif edge.entry:
            start, end = tokens[edge.entry.first].start, tokens[edge.entry.end - 1].end
        category = children[0].category if edge.step == START else node.category
        return Derivation(category, start, end, edge.step, children, edge.combinator, edge.entry, score)


def _incoming(node: Node) -> list[RankedEdge]:
    return [(edge.score, edge.weight, edge.tails, (node, edge)) for edge in node.edges]
