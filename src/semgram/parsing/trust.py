"""How far a reading of a learned grammar can be trusted: is the sentence on topic, and is the reading its meaning?

No negative examples are needed: a sentence is on topic if its words and their neighbours are familiar from training.
learning/statistical/expectations.py records what is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semgram.grammar.lexicon import TEXT
from semgram.grammar.spelling import STEM_LENGTH
from semgram.parsing.offers import GUESSES
from semgram.parsing.readings import Leaf
from semgram.parsing.vocabulary import EDGE, Vocabulary, Words
from semgram.terms import Term

MIN_CONFIDENCE = 0.1
_ALWAYS_ANCHORED = math.log(0.16)  # the weight of skipping a word that was seen once, and not skipped


class Trust(NamedTuple):
    confidence: float
    is_on_topic: bool = True
    dropped: tuple[int, ...] = ()  # the positions of skipped words that are known to carry meaning


@dataclass(slots=True)
class _Tally:
    """A sentence's words. A name, a number or a stretch of copied text counts as one, its family."""

    familiar: int = 0  # known after the word before it, or licensed there by the grammar
    novel: int = 0  # known, but not there
    unknown: int = 0  # and skipped
    guessed: int = 0
    copied: int = 0  # unknown words inside copied text


def trust_in(
    vocabulary: Vocabulary, words: Words, leaves: Sequence[Leaf], term: Term, agreement: float, score: float
) -> Trust:
    """`agreement` is the share of the derivations that use the same symbols.

    The two logistic models were fitted once, on held-out training pairs of eight corpora; docs/learner.md says how.
    """
    leaf_at = {position: leaf for leaf in leaves for position in range(leaf.start, leaf.end)}
    tally, stems = _tally(vocabulary, words, leaf_at), {word[:STEM_LENGTH] for word in words}
    expected = vocabulary.lexicon.features.get(("expected", "1"), {})
    absent = sum(weight for stem, weight in expected.items() if stem not in stems)
    on_topic = _logistic(
        0.8 + 0.6 * tally.familiar - 0.8 * tally.novel - 1.6 * tally.unknown - 3.6 * tally.guessed - tally.copied
        + 1.3 * absent + 1.8 * score / (len(words) + 1)
    )  # fmt: skip
    agreement = min(max(agreement, 0.001), 0.999)
    odds = math.log(agreement / (1 - agreement))
    right = _logistic(0.72 * odds - 0.3 - 0.32 * tally.novel - 0.56 * tally.unknown - 1.3 * tally.guessed)
    dropped = _dropped(vocabulary, words, [at for at in range(len(words)) if at not in leaf_at], leaves, term)
    return Trust(on_topic * right * (0.9 * MIN_CONFIDENCE if dropped else 1), on_topic > 0.5, dropped)


def _logistic(odds: float) -> float:
    return 1 / (1 + math.exp(min(-odds, 50)))


def _tally(vocabulary: Vocabulary, words: Words, leaf_at: dict[int, Leaf]) -> _Tally:
    tally, features, previous, was_anchored, position = _Tally(), vocabulary.lexicon.features, EDGE, True, 0
    while position <= len(words):
        leaf, token, end = leaf_at.get(position), words[position] if position < len(words) else EDGE, position + 1
        is_sure = leaf is not None and leaf.offer.source not in GUESSES
        is_anchored = token == EDGE or is_sure
        if leaf and is_sure and leaf.offer.family:
            token, end, is_anchored = f"<{leaf.offer.family}>", leaf.end, leaf.offer.source != TEXT
            tally.copied += 0 if is_anchored else sum(word not in vocabulary.words for word in words[position:end])
        followers = features.get(("follows", previous))
        if not (is_sure or token == EDGE or token in vocabulary.words):
            tally.guessed += leaf is not None
            tally.unknown += leaf is None
        elif (is_anchored and was_anchored) or (followers and token in followers):
            tally.familiar += 1
        else:
            tally.novel += bool(followers)
        previous, was_anchored, position = token, is_anchored, end
    return tally


def _dropped(
    vocabulary: Vocabulary, words: Words, skipped: list[int], leaves: Sequence[Leaf], term: Term
) -> tuple[int, ...]:
    """A word is dropped if it always comes with one of some symbols, and the meaning has none of them."""
    needs = {at: found for at in skipped if (found := _implied(vocabulary, words[at]))}
    if not needs:
        return ()
    present = {symbol.label for symbol in term.symbols()} | {f"<{leaf.offer.family}>" for leaf in leaves}
    return tuple(at for at, implied in needs.items() if present.isdisjoint(implied))


def _implied(vocabulary: Vocabulary, word: str) -> list[str]:
    lexicon = vocabulary.lexicon
    if implied := lexicon.features.get(("implies", word)):
        return list(implied)
    if lexicon.skips.get(word, -math.inf) > _ALWAYS_ANCHORED:
        return []
    meanings = [*vocabulary.keys(word), *(name.filler for name in vocabulary.names.get((word,), ()))]
    meanings += [value for _, _, value in vocabulary.numbers((word,))]
    return [meaning.symbols()[-1].label for meaning in meanings if meaning.symbols()]
