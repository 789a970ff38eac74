"""The features of a derivation. Each is a relation between two atoms, such as (word before, template).

One function gives a step's score and its gradient: with `step` 0 it adds up weights, and otherwise it adds `step`
to the gradient of each. Grammar files name relations and atoms, so neither may change its meaning.
"""

from typing import NamedTuple

from semgram.grammar.relations import POSITION_BITS
from semgram.grammar.relations import Relation as R
from semgram.parsing.kernel import Array, Record, inner, lowest_bit, record
from semgram.parsing.weights import find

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
def _feature(weights: Weights, relation: R, position: int, left: int, right: int, step: float) -> float:
    return _triple(weights, relation, position, NO_ATOM, left, right, step)


@inner
def _triple(weights: Weights, relation: R, position: int, first: int, left: int, right: int, step: float) -> float:
    if left == NO_ATOM or right == NO_ATOM:
        return 0.0
    kind = (relation.value << POSITION_BITS) | position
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
        _feature(weights, R.SKIP, 0, 1, word, step)
        + _feature(weights, R.SKIP_KIND, 0, 1, tokens[at].skip_kind, step)
        + _feature(weights, R.SKIP_STEM, 0, 1, tokens[at].stem, step)
        + _feature(weights, R.SKIP_PREVIOUS, 0, word, tokens[at - 1].word, step)
        + _feature(weights, R.SKIP_NEXT, 0, word, tokens[at + 1].word, step)
    )


@inner
def offer_score(weights: Weights, tokens: Array, offer: Record, step: float) -> float:
    """What all the rows of an offer share."""
    score = _feature(weights, R.BIAS, 0, 1, offer.source, step)
    if offer.inferred:
        score += _feature(weights, R.INFERRED, 0, offer.word, offer.filler, step)
    if not offer.is_text:
        return score + context_score(weights, tokens, offer, offer.filler, step)
    for position in range(offer.start, offer.end):
        score += inside_score(weights, tokens, offer, position, step)
    score += opening_score(weights, tokens, offer, offer.start, step)
    score += closing_score(weights, tokens, offer, offer.end, step)
    return score + length_score(weights, offer, offer.end - offer.start, step)


@inner
def opening_score(weights: Weights, tokens: Array, offer: Record, start: int, step: float) -> float:
    """How well open text starts here. Each clue counts for the family, and for open text in general."""
    at, score = start + PADDING, 0.0
    for kind in (offer.filler, offer.source):
        score += _feature(weights, R.FIRST, 0, tokens[at].word, kind, step)
        score += _feature(weights, R.FIRST, 1, tokens[at].stem, kind, step)
        score += _feature(weights, R.FIRST, 2, tokens[at].mark, kind, step)
        score += _feature(weights, R.PREVIOUS, 0, tokens[at - 1].word, kind, step)
        score += _triple(weights, R.PREVIOUS, 1, tokens[at - 2].word, tokens[at - 1].word, kind, step)
        score += _triple(weights, R.PREVIOUS, 2, tokens[at - 1].word, tokens[at].word, kind, step)
    for distance in range(WINDOW):
        score += _feature(weights, R.BEFORE, 0, tokens[at - 1 - distance].stem, offer.filler, step)
    return score


@inner
def closing_score(weights: Weights, tokens: Array, offer: Record, end: int, step: float) -> float:
    at, score = end + PADDING, 0.0
    for kind in (offer.filler, offer.source):
        score += _feature(weights, R.LAST, 0, tokens[at - 1].word, kind, step)
        score += _feature(weights, R.LAST, 1, tokens[at - 1].stem, kind, step)
        score += _feature(weights, R.LAST, 2, tokens[at].mark, kind, step)
        score += _feature(weights, R.NEXT, 0, tokens[at].word, kind, step)
        score += _triple(weights, R.NEXT, 1, tokens[at + 1].stem, tokens[at].word, kind, step)
    for distance in range(WINDOW):
        score += _feature(weights, R.AFTER, 0, tokens[at + distance].stem, offer.filler, step)
    return score


@inner
def inside_score(weights: Weights, tokens: Array, offer: Record, position: int, step: float) -> float:
    token = tokens[position + PADDING]
    return (
        _feature(weights, R.INSIDE, 0, token.word, offer.filler, step)
        + _feature(weights, R.INSIDE, 0, token.word, offer.source, step)
        + _feature(weights, R.INSIDE, 1, token.stem, offer.filler, step)
        + _feature(weights, R.INSIDE, 2, token.mark, offer.source, step)
        + _feature(weights, R.INSIDE, 3, token.ending, offer.filler, step)
        + _feature(weights, R.INSIDE, 4, token.skip_kind, offer.source, step)
    )


@inner
def length_score(weights: Weights, offer: Record, length: int, step: float) -> float:
    length = min(length, MAX_LENGTH)
    return (
        _feature(weights, R.BIAS, 0, 1, offer.filler, step)
        + _feature(weights, R.LENGTH, 0, length, offer.source, step)
        + _feature(weights, R.LENGTH, 0, length, offer.filler, step)
    )


@inner
def own_score(weights: Weights, tokens: Array, offer: Record, number: int, row: Record, step: float) -> float:
    """A row's own weight, which learning moves to the entry or frame at the end, and how it suits its filler."""
    score = _feature(weights, R.OWN, 0, 1, number + 1, step)
    if offer.filler:
        score += _feature(weights, R.BIAS, 1, offer.filler, row.template, step)
        score += _feature(weights, R.KEY_SHAPE, 0, offer.filler, row.atoms[1], step)
        score += _feature(weights, R.CLASS_TEMPLATE, 0, offer.filler_class, row.template, step)
        score += _triple(
            weights, R.PREVIOUS_ENTRY, 0, tokens[offer.start + PADDING - 1].word, offer.filler, row.template, step
        )
        score += _triple(weights, R.NEXT_ENTRY, 0, tokens[offer.end + PADDING].word, offer.filler, row.template, step)
    return score


@inner
def context_score(weights: Weights, tokens: Array, offer: Record, atom: int, step: float) -> float:
    """How well an atom of an entry suits the words at and around the offer's span."""
    score = _feature(weights, R.BIAS, 0, 1, atom, step)
    if offer.start == offer.end or atom == NO_ATOM:
        return score
    start, end = offer.start + PADDING, offer.end + PADDING
    score += _feature(weights, R.WORD, 0, offer.word, atom, step)
    score += _feature(weights, R.STEM, 0, offer.stem, atom, step)
    score += _feature(weights, R.PREVIOUS, 0, tokens[start - 1].word, atom, step)
    score += _feature(weights, R.NEXT, 0, tokens[end].word, atom, step)
    for distance in range(WINDOW):
        score += _feature(weights, R.BEFORE, 0, tokens[start - 1 - distance].stem, atom, step)
        score += _feature(weights, R.AFTER, 0, tokens[end + distance].stem, atom, step)
    return score


@inner
def span_score(weights: Weights, tokens: Array, slot: Record, filler: int, start: int, end: int, step: float) -> float:
    """How well the span of an argument suits its slot."""
    first, role = tokens[start + PADDING].word, filler if slot.role == OWN_FILLER else slot.role
    length = end - start if end - start < 4 else 4 if end - start < 6 else 5
    return (
        _feature(weights, R.SHAPE_LENGTH, slot.position, slot.shape, length, step)
        + _feature(weights, R.SLOT_FIRST, slot.position, slot.template, first, step)
        + _feature(weights, R.ROLE_FIRST, slot.role_position, role, first, step)
        + _feature(weights, R.SLOT_LAST, slot.position, slot.template, tokens[end + PADDING - 1].word, step)
        + _feature(weights, R.SLOT_BEFORE, slot.position, slot.template, tokens[start + PADDING - 1].word, step)
        + _feature(weights, R.SLOT_AFTER, slot.position, slot.template, tokens[end + PADDING].word, step)
    )


@inner
def clause_score(
    weights: Weights, tokens: Array, function: Record, argument: Record, end: int, is_start: bool, step: float
) -> float:
    """How well all the words of a sentence, or of an item of a list, suit its head, which a start may supply."""
    score, own = 0.0, function.head if is_start else NO_ATOM
    for at in range(argument.start + PADDING, end + PADDING):
        for variant, word in enumerate((tokens[at].word, tokens[at].stem)):
            score += _feature(weights, R.CLAUSE, variant, word, argument.head, step)
            score += _feature(weights, R.CLAUSE, variant, word, own, step)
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
        score += _feature(weights, R.ROLE_MEMBER, slot.role_position, role, member, step)
        while ours and slot.passes_members:
            score += _feature(weights, R.MEMBERS, 0, members[lowest_bit(ours)], member, step)
            ours &= ours - 1
    return score + (
        _feature(weights, R.SLOT_IDLE, slot.position, slot.template, first if argument.starts_idle else 1, step)
        + _feature(weights, R.SLOT_TEMPLATE, slot.position, slot.template, argument.template, step)
        + _feature(weights, R.SLOT_CLASS, slot.position, slot.template, argument.head_class, step)
        + _feature(weights, R.SHAPE_TEMPLATE, slot.position, slot.shape, argument.template, step)
        + _feature(weights, R.ROLE_HEAD, slot.role_position, role, argument.head, step)
        + _feature(weights, R.ROLE_HEAD, slot.other_position, other_role, argument.head, step)
        + _feature(weights, R.ROLE_CLASS, slot.role_position, role, argument.head_class, step)
        + _feature(weights, R.ROLE_TEMPLATE, slot.role_position, role, argument.template, step)
        + _triple(weights, R.ROLE_SIBLING, slot.role_position, role, function.head, argument.head, step)
        + _triple(weights, R.HEAD_TEMPLATE, slot.position, slot.template, function.head, argument.template, step)
        + _triple(weights, R.TEMPLATE_HEAD, slot.position, slot.template, function.head, argument.head_class, step)
        + _triple(weights, R.FIRST_HEAD, slot.position, slot.template, first, argument.head, step)
        + _feature(weights, R.OPENING_HEAD, 0, first, argument.head, step)
    )
