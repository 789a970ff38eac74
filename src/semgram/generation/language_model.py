"""How the writers of the training sentences would say things: two smoothed models over the counts of usage.

One is of derivations: which tag heads each argument. The other is of the text: after each entry a gap, then the next
entry's tag, then its word. Scores are logarithms. Without counts, the shortest and heaviest phrases are best.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache, reduce
from itertools import pairwise, starmap
from typing import NamedTuple

from semgram.data.tokens import words_of
from semgram.generation.index import SENTENCE, START_MARK, Choice
from semgram.generation.usage import RARE, Counted, text_tag, typed_form
from semgram.generation.uses import Use, word_of
from semgram.grammar.lexicon import Lexicon

_Contexts = Iterable[Hashable]  # the vaguest first

_ANY_TAG = "#"  # without counts, tags need no names
_UNSEEN = 1e-3  # the probability of what has no count at all
_SMOOTHING = 2.0
_RARE_WORD = -3.0  # one rare word among all that are counted together
_WEIGHT_SHARE = 0.25  # an entry's weight is for parsing, and says only a little about what is usual
_GAPS_TRIED = 2  # from each context


class Token(NamedTuple):
    """An entry in a sentence, as usage names it."""

    tag: str
    word: str = RARE
    gap: str = ""  # before it


class Phrasing(NamedTuple):
    """One of a choice's phrases."""

    score: float  # out of context
    text: str
    token: Token
    weight: float  # the part of the score that no context changes


Joins = list[tuple[float, Token]]
END = Token(SENTENCE)


class Distribution:
    """The probability of an outcome in a context, with Witten-Bell smoothing towards vaguer contexts."""

    def __init__(self) -> None:
        self.counts: dict[Hashable, dict[str, int]] = defaultdict(dict)
        self._totals: dict[Hashable, int] = defaultdict(int)

    def add(self, contexts: _Contexts, outcome: str, count: int) -> None:
        for context in contexts:
            counts = self.counts[context]
            counts[outcome] = counts.get(outcome, 0) + count
            self._totals[context] += count

    def probability(self, contexts: _Contexts, outcome: str) -> float:
        probability = _UNSEEN
        for context in contexts:
            if counts := self.counts.get(context):
                rest = _SMOOTHING * len(counts)
                probability = (counts.get(outcome, 0) + rest * probability) / (self._totals[context] + rest)
        return probability


class Fluency:
    def __init__(self, lexicon: Lexicon) -> None:
        self.links, self._gaps, self._tags, self._words, self._between, self._neighbours = (
            Distribution() for _ in range(6)
        )
        self._typed, self._tokenisation = dict[str, str](), lexicon.tokenisation
        for event, count in lexicon.fitted.usage.items():
            self._add(event, count)
        self.is_learned, self.has_capitals = bool(self._between.counts), (Counted.CAPITALS,) in lexicon.fitted.usage
        weights = (each.weight for some in (lexicon.entries, lexicon.rules, lexicon.starts) for each in some)
        self._heaviest = 0.0 if self.is_learned else max(0.0, *weights)
        self.link = lru_cache(maxsize=1 << 16)(self._link)
        self.score = lru_cache(maxsize=1 << 14)(self._score)
        self.affinity = lru_cache(maxsize=1 << 16)(self._affinity)
        self.joins = lru_cache(maxsize=1 << 16)(self._joins)
        self.phrasings = lru_cache(maxsize=1 << 14)(self._phrasings)
        self._usual_gaps = lru_cache(maxsize=1 << 14)(self._commonest_gaps)

    def _score(self, choice: Choice) -> float:
        """The score of a choice with its best phrase."""
        return self.phrasings(choice)[0].score if choice.phrases else choice.weight - self._heaviest

    def of_text(self, root: Use, text: str) -> float:
        """The score of a sentence, as it was parsed."""
        (_, *spoken), (_, *gaps) = root.spoken(text)
        tokens = [*(self._phrasing(use.choice, use.word, 0).token for use in spoken), END]
        placed = [token._replace(gap=gap) for token, gap in zip(tokens, gaps, strict=True)]
        return sum(starmap(self._join, pairwise([Token(root.choice.tag), *placed]))) if self.is_learned else 0.0

    def seen_joins(self, left: Token, right: Token) -> Joins:
        """The joins in which training showed each of the two words beside that gap and the other's tag."""
        counts = self._between.counts
        before = counts.get((left.tag if self._is_new(left) else left[:2], right.tag), ())
        after = counts.get((left.tag, right.tag if self._is_new(right) else right), ())
        joins = self.joins(left, right)
        return [join for join in joins if join[1].gap in before and join[1].gap in after] if self.is_learned else joins

    def _is_new(self, token: Token) -> bool:
        """Whether the token is a rare name, and training had none like it."""
        return token.tag.startswith("<") and token.word == RARE and RARE not in self._words.counts.get(token.tag, ())

    def _add(self, event: tuple[str, ...], count: int) -> None:
        match event:
            case Counted.LINK, parent, slot, tag:
                self.links.add(((), (parent, slot)), tag, count)
            case Counted.JOIN, left_tag, left_word, before, gap, tag, word:
                left = Token(left_tag, left_word, before)
                self._gaps.add(_gap_contexts(left), gap, count)
                self._tags.add(_tag_contexts(left, gap), tag, count)
                self._words.add(_word_contexts(left, gap, tag), word, count)
                self._neighbours.add(((), left_tag), tag, count)
                self._between.add(_surroundings(left, Token(tag, word)), gap, count)
            case Counted.TYPED, form:
                self._typed[word_of(form)] = form

    def _link(self, parent: str, slot: int, tag: str) -> float:
        """The score of a tag as the head of an argument."""
        return math.log(self.links.probability(((), (parent, str(slot))), tag))

    def _affinity(self, left: Choice, right: Choice) -> float:
        """How much likelier a choice is after another than elsewhere, whatever their words."""
        first, second = (
            self.phrasings(choice)[0].token.tag if choice.phrases else choice.tag for choice in (left, right)
        )
        probability = self._neighbours.probability
        return math.log(probability(((), first), second) / probability(((),), second))

    def _phrasings(self, choice: Choice) -> list[Phrasing]:
        """A choice's phrases, best first."""
        found = [self._phrasing(choice, phrase, weight) for phrase, weight in choice.phrases.items()]
        return sorted(found, key=lambda phrasing: -phrasing.score)

    def _phrasing(self, choice: Choice, phrase: str, weight: float) -> Phrasing:
        if not self.is_learned:
            weight -= self._heaviest + len(phrase.split())
            return Phrasing(weight, phrase, Token(_ANY_TAG), weight)
        text, word, weight = typed_form(choice, phrase, self._typed), word_of(phrase), _WEIGHT_SHARE * weight
        text = text if choice.is_copied else reduce(self._rejoined, text.split(), "").lstrip()
        if word not in self._words.counts[()]:
            word, weight = RARE, weight + _RARE_WORD
        token = Token(text_tag(choice, text), word)
        return Phrasing(weight + math.log(self._words.probability(((), token.tag), word)), text, token, weight)

    def _rejoined(self, text: str, word: str) -> str:
        """A learned phrase has spaces between its tokens, even before a clitic or in a script that has none."""
        needs_none = word[0] == "'" or (word[0].isalpha() and not text[-1:].isascii())
        is_same = needs_none and words_of(text + word, self._tokenisation) == words_of(
            f"{text} {word}", self._tokenisation
        )
        return text + word if is_same else f"{text} {word}"

    def _joins(self, left: Token, right: Token) -> Joins:
        """`right` after each gap that may follow `left`, best first, with the score of going on so."""
        plain = right._replace(gap="" if right == END else " ")
        if not self.is_learned:
            return [(0.0, plain)]
        gaps = dict.fromkeys([gap for context in _surroundings(left, right) for gap in self._usual_gaps(context)])
        tokens = [Token(right.tag, right.word, gap) for gap in gaps] or [plain]
        return sorted([(self._join(left, token), token) for token in tokens], reverse=True)

    def _commonest_gaps(self, context: Hashable) -> list[str]:
        counts = self._between.counts.get(context, {})
        return sorted(counts, key=lambda gap: (-counts[gap], gap))[:_GAPS_TRIED]

    def _join(self, left: Token, right: Token) -> float:
        return math.log(
            self._gaps.probability(_gap_contexts(left), right.gap)
            * self._tags.probability(_tag_contexts(left, right.gap), right.tag)
            * self._words.probability(_word_contexts(left, right.gap, right.tag), right.word)
        )


def _gap_contexts(left: Token) -> _Contexts:
    return (), left.tag, left[:2], left


def _tag_contexts(left: Token, gap: str) -> _Contexts:
    return (), gap, (gap, left.tag), (gap, left[:2])


def _word_contexts(left: Token, gap: str, tag: str) -> _Contexts:
    return (), tag, (tag, gap), (tag, gap, left.word)


def _surroundings(left: Token, right: Token) -> _Contexts:
    """The contexts whose gaps are tried between two tokens. The start of a sentence keeps its own."""
    is_first = left.tag.startswith(START_MARK)
    return (
        *((is_first, right.tag), (is_first, right)),
        *((left.tag, right.tag), (left.tag, right), (left[:2], right.tag), (left, right.tag)),
    )
