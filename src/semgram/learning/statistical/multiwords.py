"""Phrases: an entry takes in the idle word that is nearly always beside it, as `many` takes in `how`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from semgram.kernels.compilation import Array
from semgram.learning.statistical.alignment import Pair
from semgram.learning.statistical.mentions import Span

_LEAST_USES = 3
_OF_ENTRY = 0.95  # the share of the entry's uses that must have the neighbour
_OF_NEIGHBOUR = 0.3  # and of the neighbour's, which rules out articles


def find_phrases(pairs: Sequence[Pair], numbers: list[int], cuts: Array) -> dict[tuple[int, int], Span]:
    """The spans of the phrases among the best cuts, by the numbers of their pairs and units."""
    anchors = dict.fromkeys(zip(numbers, cuts["unit"].tolist(), strict=True))
    occurrences = Counter(word for pair in pairs for word in pair.words)
    uses, places = Counter[str](), defaultdict[tuple[str, int, str], list[tuple[int, int]]](list)
    for number, at in anchors:
        units = pairs[number].units
        if not units[at].family and at < len(units) - 1:
            uses[units[at].token] += 1
            for side in (-1, 1):
                if at + side >= 0 and (number, at + side) not in anchors and not units[at + side].family:
                    places[units[at].token, side, units[at + side].token].append((number, at))
    spans, joined = {}, set()
    for (word, side, neighbour), found in places.items():
        if len(found) >= max(_LEAST_USES, _OF_ENTRY * uses[word], _OF_NEIGHBOUR * occurrences[neighbour]):
            for number, at in found:
                if (number, at) not in spans and (number, at + side) not in joined:
                    start, end = pairs[number].units[at][:2]
                    spans[number, at] = start + min(side, 0), end + max(side, 0)
                    joined.add((number, at + side))
    return spans
