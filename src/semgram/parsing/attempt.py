"""One sentence in the chart: its derivations, best first, and what each does with the words."""

import math
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice

from semgram.errors import LimitError, WriteError
from semgram.grammar.lexicon import FILLER, TEXT, Opening
from semgram.grammar.openings import cuts_brackets, filler_of, with_marks
from semgram.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS
from semgram.parsing.account import SKIPPED, Account, Objection, segments_of
from semgram.parsing.features import PADDING
from semgram.parsing.kernel import IMPOSSIBLE
from semgram.parsing.layout import BASIC
from semgram.parsing.offers import GUESSES, START, Offers, Sentence
from semgram.parsing.positions import placed_meaning
from semgram.parsing.readings import Leaf, Tree, only_tree, ranked_trees
from semgram.parsing.result import Span
from semgram.parsing.search import BEAM, NO_BEAM, Search
from semgram.parsing.wholeness import number_objections
from semgram.terms import Term, fill

Candidate = tuple[Tree, str]  # a derivation, and its meaning in the grammar's notation

_PATIENCE = 40  # meanings that have no allowed shape or that the notation cannot write, before the parser gives up
_UNSEEN_RIVALS = 0.1  # the least weight of the others, beside a reading whose share is only estimated
_MARGIN = 10.0
_BEAMS = ((BEAM, _MARGIN), (4 * BEAM, 3 * _MARGIN))
_BREAKING_A_NAME = -20.0  # for skipping a word of a listed name to get a shorter one

# The first holds the sentence's forest while its readings are drawn, so any other parse of it needs the second.
_search, _second_search = Search(), Search()


class Attempt:
    def __init__(self, offers: Offers, text: str) -> None:
        if len(text) > MAX_SENTENCE_CHARACTERS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_CHARACTERS:,} characters")
        self.vocabulary, self.tables, self.lexicon = offers.vocabulary, offers.tables, offers.lexicon
        tokens = self.vocabulary.tokeniser.tokens(text)
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_WORDS} words")
        self.text, self.typed = text, tuple([token.word for token in tokens])
        self.tokens = self.vocabulary.corrected(tokens) if self.lexicon.evidence else tokens
        words = tuple([token.word for token in self.tokens])
        self.words = self.typed if words == self.typed else words
        self.sentence = offers.encode(text, self.tokens)
        self._in_names = self.vocabulary.in_longer_names(self.typed)
        for position in self._in_names:
            self.sentence.tokens["skip"][position + PADDING] += _BREAKING_A_NAME
        self._beams = _BEAMS if self.tables.has_features else ((NO_BEAM, math.inf),)
        self._agreement = self._log_total = 0.0

    @cached_property
    def _best(self) -> Tree | None:
        """Asking for it fills the chart."""
        if not any(self._run(_search, self.sentence, *beam) for beam in self._beams):
            return None
        (best, self._agreement), self._log_total = self._best_tree(_search, self.sentence), _search.log_total()
        return best

    def candidates(self, wanted: int) -> Iterator[Candidate]:
        """Derivations with distinct meanings of allowed shapes, best first; or else the best of any shape."""
        found = self._written(islice(self._shaped(wanted), wanted + _PATIENCE))
        if first := next(found, None):
            yield from chain([first], found)
        elif self._best:
            yield from islice(self._written(islice(self._ranked(_search, self.sentence, _search.root), _PATIENCE)), 1)

    def is_best(self, tree: Tree) -> bool:
        return tree is self._best

    def share_of(self, tree: Tree) -> float:
        """Of the weight of all derivations."""
        return math.exp(tree.score - self._log_total)

    def account(self, tree: Tree) -> Account:
        leaves, term, shapes = tree.leaves(), tree.meaning(), self.lexicon.shapes
        segments = segments_of(self.tokens, leaves, term, shapes)
        objections = list(number_objections(self.text, self.tokens, segments, self.vocabulary))
        if fault := shapes.fault(term):
            objections.append(Objection(fault))
        broken = [self._in_names.get(segment.start) for segment in segments if segment.source == SKIPPED]
        objections += [Objection(f"{name!r} is a listed name, but would be broken up") for name in broken if name]
        for leaf in leaves:
            if leaf.offer.source == TEXT and cuts_brackets(
                self.text, *(span := self.span(leaf.start, leaf.end, leaf.offer.filler))[1:]
            ):
                objections.append(Objection(f"{span.text!r} has only one of a pair of brackets"))
        assert self._best
        # The chart sums the derivations of its best meaning only. Another's are taken to be in proportion.
        agreement = self._agreement * math.exp(min(tree.score - self._best.score, 0.0))
        if tree is not self._best and shapes.fault(self._best.meaning()):  # which is then no rival
            agreement /= max(1 - self._agreement, agreement * (1 + _UNSEEN_RIVALS), 1e-9)
        return Account(self.typed, self.words, segments, term, agreement, agreement, tree.score, tuple(objections))

    def without_skipping(self, positions: Collection[int], tree: Tree) -> Tree | None:
        """The best derivation that guesses nothing and skips none of these words, if it has the tree's meaning."""
        sentence = self._restricted(GUESSES, positions)
        if self._run(_second_search, sentence, *self._beams[0]):
            other = self._best_tree(_second_search, sentence)[0]
            return other if other.meaning() is tree.meaning() else None
        return None

    def pieces(self, unexplained: Collection[int]) -> Iterator[tuple[Span, Term]]:
        """The longest stretches that are phrases without a guess, a copy or an unexplained word, in order."""
        unknown = [at for at, word in enumerate(self.typed) if word not in self.vocabulary.words]
        # Without starts there is no root, and the chart keeps all its cells.
        sentence = self._restricted((START, TEXT, *GUESSES), [*unexplained, *unknown])
        self._run(_second_search, sentence, *self._beams[0])
        free, found = set(range(len(self.tokens))), []
        for node, start, end in _second_search.phrases(BASIC):
            if free.issuperset(range(start, end)):
                free.difference_update(range(start, end))
                found.append(next(self._ranked(_second_search, sentence, node)))
        for tree in sorted(found, key=lambda tree: tree.leaves()[0].start):
            yield self.span(tree.leaves()[0].start, tree.leaves()[-1].end), tree.meaning()

    def span(self, first: int, last: int, filler: object = None) -> Span:
        """The text of some tokens; as the value of an open family, with the marks that belong to it."""
        start, end = self.tokens[first].start, self.tokens[last - 1].end
        if isinstance(filler, Opening) and filler.accepts == TEXT:
            start, end = with_marks(filler.style, self.text, start, end)
        return Span(self.text[start:end], start, end)

    def _shaped(self, wanted: int) -> Iterator[Tree]:
        shapes, best = self.lexicon.shapes, self._best
        if best and not shapes.fault(best.meaning()):
            yield best
        faults = 0
        for tree in self._ranked(_search, self.sentence, _search.root, shapes.may_hold) if best else ():
            if shapes.fault(tree.meaning()):
                if (faults := faults + 1) > wanted + _PATIENCE:
                    return
            elif best and tree.meaning() is not best.meaning():
                yield tree

    def _written(self, trees: Iterator[Tree]) -> Iterator[Candidate]:
        notation = self.lexicon.notation
        for tree in trees:
            ranks = {symbol: leaf.start for leaf in reversed(tree.leaves()) for symbol in _symbols(leaf.term)}
            term = placed_meaning(tree, self.text, self.tokens) if notation.writes_positions else tree.meaning()
            try:
                yield tree, notation.write(term, ranks)
            except WriteError:
                continue

    def _restricted(self, sources: Collection[str], unskipped: Collection[int]) -> Sentence:
        """The sentence without the offers from some sources, and with words that cannot be skipped."""
        tokens, offers, origins = self.sentence
        kept, tokens = [at for at, offer in enumerate(origins) if offer.source not in sources], tokens.copy()
        tokens["skip"][[position + PADDING for position in unskipped]] = IMPOSSIBLE
        return Sentence(tokens, offers[kept], [origins[at] for at in kept])

    def _run(self, search: Search, sentence: Sentence, beam: int, margin: float) -> bool:
        return search.run(self.tables.model, self.tables.categories, sentence.tokens, sentence.offers, beam, margin)

    def _best_tree(self, search: Search, sentence: Sentence) -> tuple[Tree, float]:
        steps, agreement = search.best_steps(self.tables.model)
        return only_tree(steps, search.best_score(), lambda *item: self._leaf(sentence, *item)), agreement

    def _ranked(
        self, search: Search, sentence: Sentence, node: int, admits: Callable[[Term], bool] = bool
    ) -> Iterator[Tree]:
        return ranked_trees(*search.forest(), node, lambda item: self._leaf(sentence, *search.item(item)), admits)

    def _leaf(self, sentence: Sentence, row: int, start: int, end: int, origin: int) -> Leaf:
        (category, term), offer = self.tables.sources[row], sentence.origins[origin]
        filler = offer.filler
        if isinstance(filler, Opening):
            filler = filler_of(filler, self.span(start, end, filler).text)
        return Leaf(category, _filled(term, filler) if filler else term, start, end, offer, filler)


@lru_cache(maxsize=1 << 14)
def _filled(term: Term, filler: Term) -> Term:
    return fill(term, {FILLER: filler})


@lru_cache(maxsize=1 << 14)
def _symbols(term: Term) -> list[Term]:
    return term.symbols()
