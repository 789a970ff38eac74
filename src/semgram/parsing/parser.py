"""The parser: from a sentence to its readings, or to the reason why it has none."""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from semgram.data.tokens import Token
from semgram.errors import LimitError, WriteError
from semgram.grammar.categories import RIGHT, Slash
from semgram.grammar.lexicon import FILLER, Lexicon, Opening
from semgram.grammar.openings import filler_of
from semgram.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS
from semgram.parsing.derivation import BACKWARD, FORWARD, START, UNARY, Derivation
from semgram.parsing.offers import Sentence, Vocabulary
from semgram.parsing.positions import placed_meaning
from semgram.parsing.readings import Leaf, Tree, only_tree, ranked_trees
from semgram.parsing.result import Reading, Result, Span
from semgram.parsing.search import NO_BEAM, Search
from semgram.parsing.tables import GOAL_CATEGORY, Tables
from semgram.terms import Term, fill

BEAM, MARGIN = 16, 9.0
_PATIENCE = 20  # readings that the notation cannot write, before the parser gives up

_search = Search()


class Parser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.tables = Tables(lexicon, bool(lexicon.features))
        self.vocabulary = Vocabulary(self.tables)

    def parse(self, text: str, best: int = 1, min_confidence: float | None = None) -> Result:
        try:
            tokens = self._tokens(text)
            readings = tuple(islice(self._readings(text, tokens, best), best))
        except LimitError as error:
            return Result(text, reason=str(error))
        except RecursionError:
            return Result(text, reason="the derivation nests too deeply")
        if readings:
            return Result(text, readings)
        unknown = [token.word for token in tokens if not self.vocabulary.knows(token.word)]
        return Result(text, reason=f"unknown words: {', '.join(unknown)}" if unknown else "the words do not combine")

    def best_term(self, text: str) -> Term | None:
        """The best derivation's meaning, however doubtful."""
        try:
            tokens = self._tokens(text)
            tree = next(self.trees(text, tokens, self.vocabulary.encode(text, tokens)), None)
            return tree and tree.meaning()
        except (LimitError, RecursionError):
            return None

    def _tokens(self, text: str) -> list[Token]:
        if len(text) > MAX_SENTENCE_CHARACTERS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_CHARACTERS:,} characters")
        tokens = self.vocabulary.tokens(text)
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_WORDS} words")
        return tokens

    def _readings(self, text: str, tokens: list[Token], wanted: int) -> Iterator[Reading]:
        sentence = self.vocabulary.encode(text, tokens)
        for tree in islice(self.trees(text, tokens, sentence), wanted + _PATIENCE):
            leaves = _leaves(tree)
            ranks = {symbol: leaf.start for leaf in reversed(leaves) for symbol in _symbols(leaf.term)}
            try:
                term = placed_meaning(tree, text, tokens) if self.lexicon.notation.writes_positions else tree.meaning()
                meaning = self.lexicon.notation.write(term, ranks)
            except WriteError:
                continue
            covered = {position for leaf in leaves for position in range(leaf.start, leaf.end)}
            skipped = tuple(_span(text, token, token) for at, token in enumerate(tokens) if at not in covered)
            confidence = math.exp(tree.score - _search.log_total())
            yield Reading(meaning, tree.meaning(), confidence, partial(_derivation, tree, tokens), skipped)

    def trees(self, text: str, tokens: list[Token], sentence: Sentence) -> Iterator[Tree]:
        """Derivations with distinct meanings, best first."""
        search, inputs = _search, (self.tables.model, self.tables.categories, sentence.tokens, sentence.offers)
        from semgram.learning.statistical.tuning import O

        beams = (
            ((O["cbeam"], O["cmargin"]), (4 * BEAM, 4 * MARGIN)) if self.lexicon.features else ((NO_BEAM, math.inf),)
        )
        if not any(search.run(*inputs, *beam) for beam in beams):
            return

        def leaf_of(item: int) -> Leaf:
            offer, row = search.scratch.items[item].item()[:2]
            start, end, *_, origin, _, _, _ = search.scratch.offers[offer].item()
            (category, term), filler = self.tables.sources[row], sentence.fillers[origin]
            if isinstance(filler, Opening):
                filler = filler_of(filler, text[tokens[start].start : tokens[end - 1].end])
            return Leaf(category, _filled(term, filler) if filler else term, start, end, item)

        first = only_tree(search.edges[search.best_edges()].tolist(), leaf_of)
        yield first
        others = ranked_trees(search.edges.tolist(), search.totals["best"].tolist(), leaf_of)
        yield from (tree for tree in others if tree.meaning() is not first.meaning())


@lru_cache(maxsize=1 << 14)
def _filled(term: Term, filler: Term) -> Term:
    return fill(term, {FILLER: filler})


@lru_cache(maxsize=1 << 14)
def _symbols(term: Term) -> list[Term]:
    return term.symbols()


def _leaves(tree: Tree) -> list[Leaf]:
    """The entries of a derivation, from left to right."""
    leaves, stack = [], [tree]
    while stack:
        tree = stack.pop()
        if tree.function and tree.argument:
            stack += (tree.function, tree.argument)
        elif tree.leaf and tree.leaf.start < tree.leaf.end:
            leaves.append(tree.leaf)
    return sorted(leaves, key=lambda leaf: leaf.start)


def _span(text: str, first: Token, last: Token) -> Span:
    return Span(text[first.start : last.end], first.start, last.end)


def _derivation(tree: Tree, tokens: list[Token]) -> Derivation:
    if leaf := tree.leaf:
        return Derivation(leaf.category, leaf.term, tokens[leaf.start].start, tokens[leaf.end - 1].end)
    assert tree.function and tree.argument
    argument, rule = _derivation(tree.argument, tokens), tree.function.leaf
    if rule and rule.start == rule.end:
        assert isinstance(rule.category, Slash)
        if rule.category.result != GOAL_CATEGORY:
            return Derivation(rule.category.result, tree.meaning(), argument.start, argument.end, UNARY, (argument,))
        if tree.meaning() is argument.term:
            return argument
        return Derivation(argument.category, tree.meaning(), argument.start, argument.end, START, (argument,))
    function = _derivation(tree.function, tokens)
    assert isinstance(function.category, Slash)
    step, pair = (
        (FORWARD, (function, argument)) if function.category.direction == RIGHT else (BACKWARD, (argument, function))
    )
    return Derivation(function.category.result, tree.meaning(), pair[0].start, pair[1].end, step, pair)
