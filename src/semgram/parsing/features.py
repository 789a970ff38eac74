"""The features of a derivation. Each relates two or three atoms, such as the word before an entry and its template.

An atom is the number of a word, a symbol, a template or a category. A slot is one argument place of a template, and a
link is the step that fills it. The members of a phrase are the symbols at the top of its record or conjunction.

One function gives a step's score and its gradient: with `step` 0 it adds up weights, and otherwise it adds `step`
to the gradient of each. Grammar files name features and atoms, so neither may change its meaning.
"""

from typing import NamedTuple

from semgram.grammar.fitted import POSITION_BITS, Feature
from semgram.kernels.compilation import Array, Record, inner, lowest_bit, record
from semgram.kernels.weights import find

# The first atoms are the same in every grammar: nothing, then the numbers that positions and lengths use.
NO_ATOM, MAX_LENGTH = 0, 8
OWN_FILLER = -1  # in a frame's tables, the atom of whatever fills it
ATOM_BITS = 18
PADDING = 3  # tokens on each side of a sentence
WINDOW = 3

TOKEN = record(
    word="i4",
    stem="i4",
    ending="i4",
    skip_kind="i4",
    mark="i4",  # any that stands before it
    continues_number="?",  # as the V of 9V does, so no text starts here
    skip="f8",
)
SLOT = record(
    template="i4",
    shape="i4",
    position="i4",  # how many arguments come before it
    role="i4",  # the symbol that the argument, or a variable of it, stands under; then a second such
    role_position="i4",
    other_role="i4",
    other_position="i4",
    passes_head="i4",
    passes_members="i4",
    is_clause="i4",
    next="i4",
)


class Weights(NamedTuple):
    table: Array
    touched: Array  # how many cells have a gradient, then those cells


@inner
def _feature(weights: Weights, feature: Feature, position: int, left: int, right: int, step: float) -> float:
    return _triple(weights, feature, position, NO_ATOM, left, right, step)


@inner
def _triple(weights: Weights, feature: Feature, position: int, first: int, left: int, right: int, step: float) -> float:
    if left == NO_ATOM or right == NO_ATOM:
        return 0.0
    kind = (feature.value << POSITION_BITS) | position
    key = (((((kind << ATOM_BITS) | first) << ATOM_BITS) | left) << ATOM_BITS) | right
    cell = find(weights.table, key)
    weight = weights.table[cell]
    if step:
        if weight.gradient == 0:
            if weights.touched[0] == len(weights.touched) - 1:
                return 0.0
            weights.touched[0] += 1
            weights.touched[weights.touched[0]], weight.key = cell, key
        weight.gradient = weight.gradient + step or 1e-30
    return float(weight.value)


@inner
def skip_score(weights: Weights, tokens: Array, position: int, step: float) -> float:
    at = position + PADDING
    word = tokens[at].word
    return (
        _feature(weights, Feature.SKIP, 0, 1, word, step)
        + _feature(weights, Feature.SKIP_KIND, 0, 1, tokens[at].skip_kind, step)
        + _feature(weights, Feature.SKIP_STEM, 0, 1, tokens[at].stem, step)
        + _feature(weights, Feature.SKIP_PREVIOUS, 0, word, tokens[at - 1].word, step)
        + _feature(weights, Feature.SKIP_NEXT, 0, word, tokens[at + 1].word, step)
    )


@inner
def lexeme_score(weights: Weights, tokens: Array, lexeme: Record, step: float) -> float:
    """What all the rows of a lexeme share."""
    score = _feature(weights, Feature.BIAS, 0, 1, lexeme.source, step)
    if lexeme.inferred:
        score += _feature(weights, Feature.INFERRED, 0, lexeme.word, lexeme.filler, step)
    if not lexeme.is_text:
        return score + context_score(weights, tokens, lexeme, lexeme.filler, step)
    for position in range(lexeme.start, lexeme.end):
        score += inside_score(weights, tokens, lexeme, position, step)
    score += opening_score(weights, tokens, lexeme, lexeme.start, step)
    score += closing_score(weights, tokens, lexeme, lexeme.end, step)
    return score + length_score(weights, lexeme, lexeme.end - lexeme.start, step)


@inner
def opening_score(weights: Weights, tokens: Array, lexeme: Record, start: int, step: float) -> float:
    """How well open text starts here. Each clue counts for the family, and for open text in general."""
    at, score = start + PADDING, 0.0
    for kind in (lexeme.filler, lexeme.source):
        score += _feature(weights, Feature.FIRST, 0, tokens[at].word, kind, step)
        score += _feature(weights, Feature.FIRST, 1, tokens[at].stem, kind, step)
        score += _feature(weights, Feature.FIRST, 2, tokens[at].mark, kind, step)
        score += _feature(weights, Feature.PREVIOUS, 0, tokens[at - 1].word, kind, step)
        score += _triple(weights, Feature.PREVIOUS, 1, tokens[at - 2].word, tokens[at - 1].word, kind, step)
        score += _triple(weights, Feature.PREVIOUS, 2, tokens[at - 1].word, tokens[at].word, kind, step)
    for distance in range(WINDOW):
        score += _feature(weights, Feature.BEFORE, 0, tokens[at - 1 - distance].stem, lexeme.filler, step)
    return score


@inner
def closing_score(weights: Weights, tokens: Array, lexeme: Record, end: int, step: float) -> float:
    at, score = end + PADDING, 0.0
    for kind in (lexeme.filler, lexeme.source):
        score += _feature(weights, Feature.LAST, 0, tokens[at - 1].word, kind, step)
        score += _feature(weights, Feature.LAST, 1, tokens[at - 1].stem, kind, step)
        score += _feature(weights, Feature.LAST, 2, tokens[at].mark, kind, step)
        score += _feature(weights, Feature.NEXT, 0, tokens[at].word, kind, step)
        score += _triple(weights, Feature.NEXT, 1, tokens[at + 1].stem, tokens[at].word, kind, step)
    for distance in range(WINDOW):
        score += _feature(weights, Feature.AFTER, 0, tokens[at + distance].stem, lexeme.filler, step)
    return score


@inner
def inside_score(weights: Weights, tokens: Array, lexeme: Record, position: int, step: float) -> float:
    token = tokens[position + PADDING]
    return (
        _feature(weights, Feature.INSIDE, 0, token.word, lexeme.filler, step)
        + _feature(weights, Feature.INSIDE, 0, token.word, lexeme.source, step)
        + _feature(weights, Feature.INSIDE, 1, token.stem, lexeme.filler, step)
        + _feature(weights, Feature.INSIDE, 2, token.mark, lexeme.source, step)
        + _feature(weights, Feature.INSIDE, 3, token.ending, lexeme.filler, step)
        + _feature(weights, Feature.INSIDE, 4, token.skip_kind, lexeme.source, step)
    )


@inner
def length_score(weights: Weights, lexeme: Record, length: int, step: float) -> float:
    length = min(length, MAX_LENGTH)
    return (
        _feature(weights, Feature.BIAS, 0, 1, lexeme.filler, step)
        + _feature(weights, Feature.LENGTH, 0, length, lexeme.source, step)
        + _feature(weights, Feature.LENGTH, 0, length, lexeme.filler, step)
    )


@inner
def own_score(weights: Weights, tokens: Array, lexeme: Record, row: Record, step: float) -> float:
    """A row's own weight, which learning moves to the entry or frame at the end, and how it suits its filler."""
    score = _feature(weights, Feature.OWN, 0, 1, row.own, step)
    if lexeme.filler:
        score += _feature(weights, Feature.BIAS, 1, lexeme.filler, row.template, step)
        score += _feature(weights, Feature.KEY_SHAPE, 0, lexeme.filler, row.atoms[1], step)
        score += _feature(weights, Feature.CLASS_TEMPLATE, 0, lexeme.filler_class, row.template, step)
        score += _triple(
            weights,
            Feature.PREVIOUS_ENTRY,
            0,
            tokens[lexeme.start + PADDING - 1].word,
            lexeme.filler,
            row.template,
            step,
        )
        score += _triple(
            weights, Feature.NEXT_ENTRY, 0, tokens[lexeme.end + PADDING].word, lexeme.filler, row.template, step
        )
    return score


@inner
def context_score(weights: Weights, tokens: Array, lexeme: Record, atom: int, step: float) -> float:
    """How well an atom of an entry suits the words at and around the lexeme's span."""
    score = _feature(weights, Feature.BIAS, 0, 1, atom, step)
    if lexeme.start == lexeme.end or atom == NO_ATOM:
        return score
    start, end = lexeme.start + PADDING, lexeme.end + PADDING
    score += _feature(weights, Feature.WORD, 0, lexeme.word, atom, step)
    score += _feature(weights, Feature.STEM, 0, lexeme.stem, atom, step)
    score += _feature(weights, Feature.PREVIOUS, 0, tokens[start - 1].word, atom, step)
    score += _feature(weights, Feature.NEXT, 0, tokens[end].word, atom, step)
    for distance in range(WINDOW):
        score += _feature(weights, Feature.BEFORE, 0, tokens[start - 1 - distance].stem, atom, step)
        score += _feature(weights, Feature.AFTER, 0, tokens[end + distance].stem, atom, step)
    return score


@inner
def span_score(weights: Weights, tokens: Array, slot: Record, filler: int, start: int, end: int, step: float) -> float:
    """How well the span of an argument suits its slot."""
    first, role = tokens[start + PADDING].word, filler if slot.role == OWN_FILLER else slot.role
    length = end - start if end - start < 4 else 4 if end - start < 6 else 5
    return (
        _feature(weights, Feature.SHAPE_LENGTH, slot.position, slot.shape, length, step)
        + _feature(weights, Feature.SLOT_FIRST, slot.position, slot.template, first, step)
        + _feature(weights, Feature.ROLE_FIRST, slot.role_position, role, first, step)
        + _feature(weights, Feature.SLOT_LAST, slot.position, slot.template, tokens[end + PADDING - 1].word, step)
        + _feature(weights, Feature.SLOT_BEFORE, slot.position, slot.template, tokens[start + PADDING - 1].word, step)
        + _feature(weights, Feature.SLOT_AFTER, slot.position, slot.template, tokens[end + PADDING].word, step)
    )


@inner
def clause_score(
    weights: Weights, tokens: Array, function: Record, argument: Record, end: int, is_start: bool, step: float
) -> float:
    """How well all the words of a sentence, or of an item of a list, suit its head, which a start may supply."""
    score, own = 0.0, function.head if is_start else NO_ATOM
    for at in range(argument.start + PADDING, end + PADDING):
        for variant, word in enumerate((tokens[at].word, tokens[at].stem)):
            score += _feature(weights, Feature.CLAUSE, variant, word, argument.head, step)
            score += _feature(weights, Feature.CLAUSE, variant, word, own, step)
    return score


@inner
def link_score(
    weights: Weights, members: Array, tokens: Array, slot: Record, function: Record, argument: Record, step: float
) -> float:
    """How well an argument, its head and its members suit the slot and the function so far."""
    filler, first = function.filler, tokens[argument.start + PADDING].word
    role = filler if slot.role == OWN_FILLER else slot.role
    other_role = filler if slot.other_role == OWN_FILLER else slot.other_role
    score, theirs = 0.0, argument.members
    while theirs:
        member, theirs, ours = members[lowest_bit(theirs)], theirs & (theirs - 1), function.members
        score += _feature(weights, Feature.ROLE_MEMBER, slot.role_position, role, member, step)
        while ours and slot.passes_members:
            score += _feature(weights, Feature.MEMBERS, 0, members[lowest_bit(ours)], member, step)
            ours &= ours - 1
    return score + (
        _feature(
            weights, Feature.SLOT_IDLE, slot.position, slot.template, first if argument.starts_skipped else 1, step
        )
        + _feature(weights, Feature.SLOT_TEMPLATE, slot.position, slot.template, argument.template, step)
        + _feature(weights, Feature.SLOT_CLASS, slot.position, slot.template, argument.head_class, step)
        + _feature(weights, Feature.SHAPE_TEMPLATE, slot.position, slot.shape, argument.template, step)
        + _feature(weights, Feature.ROLE_HEAD, slot.role_position, role, argument.head, step)
        + _feature(weights, Feature.ROLE_HEAD, slot.other_position, other_role, argument.head, step)
        + _feature(weights, Feature.ROLE_CLASS, slot.role_position, role, argument.head_class, step)
        + _feature(weights, Feature.ROLE_TEMPLATE, slot.role_position, role, argument.template, step)
        + _triple(weights, Feature.ROLE_SIBLING, slot.role_position, role, function.head, argument.head, step)
        + _triple(weights, Feature.HEAD_TEMPLATE, slot.position, slot.template, function.head, argument.template, step)
        + _triple(
            weights, Feature.TEMPLATE_HEAD, slot.position, slot.template, function.head, argument.head_class, step
        )
        + _triple(weights, Feature.FIRST_HEAD, slot.position, slot.template, first, argument.head, step)
        + _feature(weights, Feature.OPENING_HEAD, 0, first, argument.head, step)
    )
