"""The language model: how the writers of the training sentences would say things.

It has two parts. One is of derivations: which tag heads each argument. The other is of the text: after each entry a
gap, then the next entry's tag, then its word. A gap is the text between two entries: spaces, marks and skipped words.
Scores are logarithms. Without counts, the shortest and heaviest phrases are best.

A grammar file keeps the counts as rows of strings. Only common words are named, so that the rows are few and speak for
rare words too. A sentence begins with the tag of its start, and ends with an empty tag.

    link, tag, slot, tag                    an entry, one of its slots, and the entry that heads the argument there
    join, tag, word, gap, gap, tag, word    an entry and the gap before it; then the gap after it and the next entry
    fact, ...                               how symbols go together in meanings; see selectional.py
    value, family, text                     one of the commonest values of an open class
    typed, word                             how a word is written, where the lexicon has it otherwise
    capitals                                most sentences start with a capital
"""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache, reduce
from itertools import pairwise, starmap
from typing import NamedTuple

from semgram.data.corpus import Example
from semgram.data.tokens import plain_words, tokenise, words_of
from semgram.generation.index import SENTENCE, START_MARK, LexicalIndex, LexicalItem
from semgram.generation.selectional import SelectionalFacts
from semgram.grammar.lexicon import Lexicon
from semgram.parsing.derivation import Derivation
from semgram.parsing.parser import Parser
from semgram.parsing.result import derivation_with_start

Event = tuple[str, ...]
_Contexts = Iterable[Hashable]  # the vaguest first

RARE = ""  # stands for any word that is not common
_SENTENCES, _WORDS, _VALUES = 1000, 150, 30  # the most that are counted
_LONGEST_GAP = 60  # in characters
_ANY_TAG = "#"  # without counts, tags need no names
_UNSEEN = 1e-3  # the probability of what has no count at all
_SMOOTHING = 2.0
_RARE_WORD = -3.0  # one rare word among all that are counted together
_WEIGHT_SHARE = 0.25  # an entry's weight is for parsing, and says only a little about what is usual
_GAPS_TRIED = 2  # from each context


class Counted(StrEnum):
    LINK = "link"
    JOIN = "join"
    FACT = "fact"
    VALUE = "value"
    TYPED = "typed"
    CAPITALS = "capitals"


class TaggedWord(NamedTuple):
    """An entry in a sentence, as the counts name it."""

    tag: str
    word: str = RARE
    gap: str = ""  # before it


class Phrasing(NamedTuple):
    """One of an item's phrases."""

    score: float  # out of context
    text: str
    token: TaggedWord
    weight: float  # the part of the score that no context changes


Joins = list[tuple[float, TaggedWord]]  # ways to go on to a word: the score, and the word with the gap before it
END = TaggedWord(SENTENCE)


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


class LanguageModel:
    def __init__(self, index: LexicalIndex) -> None:
        self._index, lexicon = index, index.lexicon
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

    def _score(self, item: LexicalItem) -> float:
        """The score of an item with its best phrase."""
        return self.phrasings(item)[0].score if item.phrases else item.weight - self._heaviest

    def of_text(self, root: Derivation, text: str) -> float:
        """The score of a sentence, as it was parsed."""
        words, gaps = _words_and_gaps(self._index, root, text)
        tokens = [*(self._phrasing(item, word, 0).token for item, word in words), END]
        start = TaggedWord(self._index.item_of(root, text).tag)
        placed = [token._replace(gap=gap) for token, gap in zip(tokens, gaps, strict=True)]
        return sum(starmap(self._join, pairwise([start, *placed]))) if self.is_learned else 0.0

    def seen_joins(self, left: TaggedWord, right: TaggedWord) -> Joins:
        """The joins in which training showed each of the two words beside that gap and the other's tag."""
        counts = self._between.counts
        before = counts.get((left.tag if self._is_new(left) else left[:2], right.tag), ())
        after = counts.get((left.tag, right.tag if self._is_new(right) else right), ())
        joins = self.joins(left, right)
        return [join for join in joins if join[1].gap in before and join[1].gap in after] if self.is_learned else joins

    def _is_new(self, token: TaggedWord) -> bool:
        """Whether the token is a rare name, and training had none like it."""
        return token.tag.startswith("<") and token.word == RARE and RARE not in self._words.counts.get(token.tag, ())

    def _add(self, event: tuple[str, ...], count: int) -> None:
        match event:
            case Counted.LINK, parent, slot, tag:
                self.links.add(((), (parent, slot)), tag, count)
            case Counted.JOIN, left_tag, left_word, before, gap, tag, word:
                left = TaggedWord(left_tag, left_word, before)
                self._gaps.add(_gap_contexts(left), gap, count)
                self._tags.add(_tag_contexts(left, gap), tag, count)
                self._words.add(_word_contexts(left, gap, tag), word, count)
                self._neighbours.add(((), left_tag), tag, count)
                self._between.add(_surroundings(left, TaggedWord(tag, word)), gap, count)
            case Counted.TYPED, form:
                self._typed[word_of(form)] = form

    def _link(self, parent: str, slot: int, tag: str) -> float:
        """The score of a tag as the head of an argument."""
        return math.log(self.links.probability(((), (parent, str(slot))), tag))

    def _affinity(self, left: LexicalItem, right: LexicalItem) -> float:
        """How much likelier an item is after another than elsewhere, whatever their words."""
        first, second = (self.phrasings(item)[0].token.tag if item.phrases else item.tag for item in (left, right))
        probability = self._neighbours.probability
        return math.log(probability(((), first), second) / probability(((),), second))

    def _phrasings(self, item: LexicalItem) -> list[Phrasing]:
        """An item's phrases, best first."""
        found = [self._phrasing(item, phrase, weight) for phrase, weight in item.phrases.items()]
        return sorted(found, key=lambda phrasing: -phrasing.score)

    def _phrasing(self, item: LexicalItem, phrase: str, weight: float) -> Phrasing:
        if not self.is_learned:
            weight -= self._heaviest + len(phrase.split())
            return Phrasing(weight, phrase, TaggedWord(_ANY_TAG), weight)
        text, word, weight = _typed_form(item, phrase, self._typed), word_of(phrase), _WEIGHT_SHARE * weight
        text = text if item.is_copied else reduce(self._rejoined, text.split(), "").lstrip()
        if word not in self._words.counts[()]:
            word, weight = RARE, weight + _RARE_WORD
        token = TaggedWord(_text_tag(item, text), word)
        return Phrasing(weight + math.log(self._words.probability(((), token.tag), word)), text, token, weight)

    def _rejoined(self, text: str, word: str) -> str:
        """A learned phrase has spaces between its tokens, even before a clitic or in a script that has none."""
        needs_none = word[0] == "'" or (word[0].isalpha() and not text[-1:].isascii())
        is_same = needs_none and words_of(text + word, self._tokenisation) == words_of(
            f"{text} {word}", self._tokenisation
        )
        return text + word if is_same else f"{text} {word}"

    def _joins(self, left: TaggedWord, right: TaggedWord) -> Joins:
        """`right` after each gap that may follow `left`, best first, with the score of going on so."""
        plain = right._replace(gap="" if right == END else " ")
        if not self.is_learned:
            return [(0.0, plain)]
        gaps = dict.fromkeys([gap for context in _surroundings(left, right) for gap in self._usual_gaps(context)])
        tokens = [TaggedWord(right.tag, right.word, gap) for gap in gaps] or [plain]
        return sorted([(self._join(left, token), token) for token in tokens], reverse=True)

    def _commonest_gaps(self, context: Hashable) -> list[str]:
        counts = self._between.counts.get(context, {})
        return sorted(counts, key=lambda gap: (-counts[gap], gap))[:_GAPS_TRIED]

    def _join(self, left: TaggedWord, right: TaggedWord) -> float:
        return math.log(
            self._gaps.probability(_gap_contexts(left), right.gap)
            * self._tags.probability(_tag_contexts(left, right.gap), right.tag)
            * self._words.probability(_word_contexts(left, right.gap, right.tag), right.word)
        )


def _gap_contexts(left: TaggedWord) -> _Contexts:
    return (), left.tag, left[:2], left


def _tag_contexts(left: TaggedWord, gap: str) -> _Contexts:
    return (), gap, (gap, left.tag), (gap, left[:2])


def _word_contexts(left: TaggedWord, gap: str, tag: str) -> _Contexts:
    return (), tag, (tag, gap), (tag, gap, left.word)


def _surroundings(left: TaggedWord, right: TaggedWord) -> _Contexts:
    """The contexts whose gaps are tried between two tokens. Gaps at the start of a sentence are kept apart."""
    is_first = left.tag.startswith(START_MARK)
    return (
        *((is_first, right.tag), (is_first, right)),
        *((left.tag, right.tag), (left.tag, right), (left[:2], right.tag), (left, right.tag)),
    )


@lru_cache(maxsize=1 << 12)
def word_of(phrase: str) -> str:
    """A phrase as the counts name it, whatever its case and spacing."""
    return " ".join(plain_words(phrase)) or phrase


def _typed_form(item: LexicalItem, phrase: str, typed: Mapping[str, str]) -> str:
    """A phrase as it is written inside a sentence. A name seen only at the start takes its symbol's capital."""
    if item.is_copied:
        return next(iter(item.phrases))
    if phrase not in item.phrases:  # an entry may be listed with a capital
        phrase = next((each for each in item.phrases if word_of(each) == phrase), phrase)
    label = item.filler.label if item.filler else ""
    if phrase not in typed and label.istitle() and label.casefold() == phrase:
        return label
    return " ".join([typed.get(word, word) for word in phrase.split()])


def _text_tag(item: LexicalItem, form: str) -> str:
    """In the model of the text, a capitalised word has its own tag, since names have other neighbours than nouns."""
    return item.tag + "*" * form[:1].isupper()


def with_language_model(lexicon: Lexicon, examples: Sequence[Example]) -> Lexicon:
    """The lexicon with the counts of a sample of the examples: those whose sentences parse to their meanings."""
    parser, index, parsed = Parser(lexicon), LexicalIndex(lexicon), list[tuple[Derivation, str]]()
    sample = random.Random(0).sample(examples, min(len(examples), _SENTENCES))
    for example in sample:
        result = parser.parse(example.sentence, min_confidence=0)
        if result.term is example.term and (root := derivation_with_start(result.readings[0])).is_applicative():
            parsed.append((root, example.sentence))
    leaves = [(head, text) for root, text in parsed for head, *_ in _links(root) if not head.children]
    words = Counter(word_of(text[leaf.start : leaf.end]) for leaf, text in leaves)
    common = {word for word, count in words.most_common(_WORDS) if count > 1}
    typed, facts, usage = _typed_forms(lexicon, examples), SelectionalFacts(lexicon), Counter[Event]()
    for root, text in parsed:
        for head, parent, slot in _links(root):
            parent_tag = index.item_of(parent, text).tag if parent else SENTENCE
            usage[Counted.LINK, parent_tag, str(slot), index.item_of(head, text).tag] += 1
        usage.update(_join_events(index, root, text, common, typed))
    usage.update({(Counted.FACT, *fact) for term in {example.term for example in sample} for fact in facts.of(term)})
    usage.update([*_value_events(starmap(index.item_of, leaves)), *((Counted.TYPED, form) for form in typed.values())])
    usage.update([(Counted.CAPITALS,)] * (2 * sum(example.sentence[:1].isupper() for example in sample) > len(sample)))
    counts = {tuple(map(str, event)): count for event, count in sorted(usage.items())}
    return lexicon.with_fitted(usage=lexicon.fitted.usage | counts)


def _links(
    step: Derivation, parent: Derivation | None = None, slot: int = 0
) -> Iterator[tuple[Derivation, Derivation | None, int]]:
    """Each leaf, rule and start of a derivation, with the one whose argument it heads and the slot of that argument."""
    head, arguments = step.spine()
    yield head, parent, slot
    for at, argument in enumerate(arguments):
        yield from _links(argument, head, at)


def _words_and_gaps(
    index: LexicalIndex, root: Derivation, text: str
) -> tuple[list[tuple[LexicalItem, str]], list[str]]:
    """The item and word of each leaf, in order; and the gap before each leaf and after the last."""
    leaves = root.leaves()
    ends, starts = [0, *(leaf.end for leaf in leaves)], [*(leaf.start for leaf in leaves), len(text)]
    gaps = [re.sub(r"\s+", " ", text[end:start]) for end, start in zip(ends, starts, strict=True)]
    return [(index.item_of(leaf, text), word_of(text[leaf.start : leaf.end])) for leaf in leaves], gaps


def _join_events(
    index: LexicalIndex, root: Derivation, text: str, common: set[str], typed: dict[str, str]
) -> Iterator[Event]:
    words, gaps = _words_and_gaps(index, root, text)
    tagged = [
        (_text_tag(item, _typed_form(item, word, typed)), word if word in common else RARE) for item, word in words
    ]
    tokens = [(index.item_of(root, text).tag, RARE), *tagged, (SENTENCE, RARE)]
    for (before, gap), (left, right) in zip(pairwise(["", *gaps]), pairwise(tokens), strict=True):
        if len(before) <= _LONGEST_GAP >= len(gap):
            yield Counted.JOIN, *left, before, gap, *right


def _value_events(items: Iterable[LexicalItem]) -> Iterator[Event]:
    values = defaultdict[str, Counter[str]](Counter)
    for item in items:
        if item.is_copied:
            values[item.family].update(item.phrases.keys())
    for family, counts in values.items():
        yield from ((Counted.VALUE, family, value) for value, _ in counts.most_common(_VALUES))


def _typed_forms(lexicon: Lexicon, examples: Sequence[Example]) -> dict[str, str]:
    """The lexicon's words that are mostly typed otherwise, inside a sentence."""
    chunks = Counter(chunk for each in examples for chunk in each.sentence.split()[each.sentence[:1].isupper() :])
    forms = Counter[tuple[str, str]]()
    for chunk, count in chunks.items():
        forms.update({(word, chunk[start:end]): count for word, start, end in tokenise(chunk, lexicon.tokenisation)})
    usual = dict(reversed([form for form, _ in forms.most_common()]))
    words = {word for some in (lexicon.entries, lexicon.names) for each in some for word in each.phrase.split()}
    return {word: form for word, form in usual.items() if word in words and form != word}
