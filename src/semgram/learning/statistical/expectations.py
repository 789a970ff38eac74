"""What the training pairs lead one to expect of a sentence and its meaning. parsing/trust.py judges readings by it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from semgram.grammar.lexicon import Lexicon
from semgram.grammar.spelling import STEM_LENGTH
from semgram.learning.statistical.association import Pair
from semgram.parsing.vocabulary import EDGE

_MAX_IMPLIED = 3
_EXCEPTIONS = 0.03  # the share of a word's pairs that may have wrong labels
_SIGNIFICANCE = 4.0


def add_expectations(lexicon: Lexicon, pairs: Sequence[Pair]) -> None:
    sentences = [[unit.token for unit in pair.units[:-1]] for pair in pairs]
    for first, second in (bigram for sentence in sentences for bigram in pairwise([EDGE, *sentence, EDGE])):
        lexicon.features.setdefault(("follows", first), {})[second] = 1
    stems = Counter(stem for pair in pairs for stem in dict.fromkeys(word[:STEM_LENGTH] for word in pair.words))
    # The commonest stem may be all but a password, as `remind` is for reminders.
    absences = {stem: round(math.log(1 - count / (len(pairs) + 2)), 3) for stem, count in stems.most_common(1)}
    lexicon.features["expected", "1"] = absences
    lexicon.features |= {("implies", word): dict.fromkeys(symbols, 1) for word, symbols in _implications(pairs).items()}


def _implications(pairs: Sequence[Pair]) -> dict[str, list[str]]:
    """For words that always come with one of a few symbols, more than chance explains, those symbols."""
    having, saying = defaultdict[str, int](int), defaultdict[str, int](int)  # sets of pairs, as bits
    near = defaultdict[str, dict[str, None]](dict)
    for number, pair in enumerate(pairs):
        families = {filler: unit.token for unit in pair.units for filler in unit.fillers}
        labels = dict.fromkeys([families.get(symbol, symbol.label) for symbol in pair.anatomy.symbols])
        for symbol in labels:
            having[symbol] |= 1 << number
        for word in [unit.token for unit in pair.units[:-1] if not unit.fillers]:
            saying[word] |= 1 << number
            near[word] |= labels
    found, choice = {}, math.log(len(having))
    for word, own in saying.items():
        count, covered, symbols = own.bit_count(), 0, list[str]()
        while count > 2 and len(symbols) < _MAX_IMPLIED and (left := own & ~covered).bit_count() > _EXCEPTIONS * count:
            rarity = {symbol: math.log(len(pairs) / having[symbol].bit_count()) for symbol in near[word]}
            symbols.append(max(rarity, key=lambda symbol: (having[symbol] & left).bit_count() * rarity[symbol]))
            covered |= having[symbols[-1]]
        is_covered = (own & ~covered).bit_count() <= _EXCEPTIONS * count
        if is_covered and count * math.log(len(pairs) / covered.bit_count()) > _SIGNIFICANCE + choice * len(symbols):
            found[word] = symbols
    return found
