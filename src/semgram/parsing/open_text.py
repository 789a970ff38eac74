"""Open text: the spans of a sentence that are worth offering to each open family.

Every span could fill every open slot. The chart sees only those that lie on a good segmentation of the sentence,
which a Viterbi pass in each direction finds.
"""

import math

from semgram.kernels.compilation import IMPOSSIBLE, Array, Record, inner, record
from semgram.parsing.features import PADDING, Weights, closing_score, inside_score, length_score, opening_score

_SPANS_PER_WORD = 4
_ANCHORED = -1.0  # the least score of a word that has lexemes of its own

# By opening and position: the scores of starting there, of ending there, of the words before it, and of that length.
BORDER = record(opening="f8", closing="f8", inside="f8", length="f8")
# By position: the best scores of the words before it and from it on, and of its word alone.
PATH = record(before="f8", after="f8", alone="f8")


@inner
def spread_lexemes(
    weights: Weights,
    tokens: Array,
    lexemes: Array,
    skipped: Array,
    margin: float,
    borders: Array,
    paths: Array,
    spread: Array,
) -> int:
    """Copy the lexemes to `spread`, the open ones, which come first, once for each likely span. Return how many."""
    length, open_classes, count = len(tokens) - 2 * PADDING, 0, 0
    while open_classes < len(lexemes) and lexemes[open_classes].longest:
        open_classes += 1
    floor = (
        _find_paths(weights, tokens, lexemes, open_classes, skipped, margin, borders, paths) if open_classes else 0.0
    )
    index = open_classes
    for start in range(length + 1):
        for end in range(start, length + 1):
            first = count
            while index < len(lexemes) and lexemes[index].start == start and lexemes[index].end == end:
                if count == len(spread):
                    return -1
                spread[count] = lexemes[index]
                spread[count].origin, count, index = index, count + 1, index + 1
            given = count
            for number in range(open_classes if start < end else 0):
                lexeme = lexemes[number]
                is_likely = _score(lexeme, borders[number], start, end) > IMPOSSIBLE / 2
                is_likely &= _merit(lexeme, borders[number], paths, start, end) >= floor
                for other in range(first, given):  # a listed value takes the place of its copy
                    is_likely &= spread[other].filler != lexeme.filler
                if is_likely:
                    if count == len(spread):
                        return -1
                    spread[count] = lexeme
                    spread[count].origin, spread[count].start, spread[count].end = number, start, end
                    count += 1
    return count


@inner
def _score(lexeme: Record, borders: Array, start: int, end: int) -> float:
    if end - start > lexeme.longest:
        return IMPOSSIBLE
    inside = borders[end].inside - borders[start].inside
    return float(lexeme.score + borders[start].opening + inside + borders[end].closing + borders[end - start].length)


@inner
def _merit(lexeme: Record, borders: Array, paths: Array, start: int, end: int) -> float:
    """The score of the best segmentation that has this span."""
    return float(paths[start].before + _score(lexeme, borders, start, end) + paths[end].after)


@inner
def _find_paths(
    weights: Weights,
    tokens: Array,
    lexemes: Array,
    open_classes: int,
    skipped: Array,
    margin: float,
    borders: Array,
    paths: Array,
) -> float:
    """Fill `borders` and `paths`, and return the least merit of a span that is offered."""
    length = len(tokens) - 2 * PADDING
    for number in range(open_classes):
        lexeme, inside = lexemes[number], 0.0
        for position in range(length + 1):
            border = borders[number, position]
            border.opening = opening_score(weights, tokens, lexeme, position, 0.0)
            border.opening += IMPOSSIBLE * tokens[position + PADDING].continues_number
            border.closing = closing_score(weights, tokens, lexeme, position, 0.0)
            border.inside, border.length = inside, length_score(weights, lexeme, position, 0.0)
            inside += inside_score(weights, tokens, lexeme, position, 0.0)
    for position in range(length):
        paths[position].alone = skipped[position + 1] - skipped[position]
    for lexeme in lexemes[open_classes:]:
        for position in range(lexeme.start, lexeme.start if lexeme.is_text else lexeme.end):
            paths[position].alone = max(paths[position].alone, _ANCHORED)
    paths[0].before = paths[length].after = 0.0
    for end in range(1, length + 1):
        start = length - end
        before, after = paths[end - 1].before + paths[end - 1].alone, paths[start + 1].after + paths[start].alone
        for number in range(open_classes):
            for width in range(1, min(end, lexemes[number].longest) + 1):
                lexeme, own = lexemes[number], borders[number]
                before = max(before, paths[end - width].before + _score(lexeme, own, end - width, end))
                after = max(after, paths[start + width].after + _score(lexeme, own, start, start + width))
        paths[end].before, paths[start].after = before, after
    while 0.1 < margin < math.inf:  # a chart without a beam takes every span
        count = 0
        for number in range(open_classes):
            for start in range(length):
                for end in range(start + 1, min(length, start + lexemes[number].longest) + 1):
                    count += _merit(lexemes[number], borders[number], paths, start, end) >= paths[0].after - margin
        if count <= _SPANS_PER_WORD * length + 20:
            break
        margin *= 0.8
    return float(paths[0].after - margin)
