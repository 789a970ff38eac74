"""The kinds of learned weight. Grammar files name them, so none may change its meaning."""

from enum import IntEnum, auto

POSITION_BITS = 3


class Relation(IntEnum):
    """A relation between two or three atoms. parsing/features.py says which atoms each takes."""

    OWN = 0
    # Of an entry and the words around it:
    INFERRED = auto()
    BIAS = auto()
    WORD = auto()
    STEM = auto()
    PREVIOUS = auto()
    NEXT = auto()
    BEFORE = auto()
    AFTER = auto()
    PREVIOUS_ENTRY = auto()
    NEXT_ENTRY = auto()
    KEY_SHAPE = auto()
    CLASS_TEMPLATE = auto()
    # Of open text:
    FIRST = auto()
    LAST = auto()
    INSIDE = auto()
    LENGTH = auto()
    # Of a skipped word:
    SKIP = auto()
    SKIP_KIND = auto()
    SKIP_STEM = auto()
    SKIP_PREVIOUS = auto()
    SKIP_NEXT = auto()
    # Of an argument in its slot:
    SLOT_TEMPLATE = auto()
    SLOT_CLASS = auto()
    SLOT_FIRST = auto()
    SLOT_LAST = auto()
    SLOT_BEFORE = auto()
    SLOT_AFTER = auto()
    SLOT_IDLE = auto()
    SHAPE_LENGTH = auto()
    SHAPE_TEMPLATE = auto()
    ROLE_HEAD = auto()
    ROLE_CLASS = auto()
    ROLE_TEMPLATE = auto()
    ROLE_FIRST = auto()
    ROLE_SIBLING = auto()
    ROLE_MEMBER = auto()
    HEAD_TEMPLATE = auto()
    TEMPLATE_HEAD = auto()
    FIRST_HEAD = auto()
    OPENING_HEAD = auto()
    MEMBERS = auto()
    CLAUSE = auto()


# A digit after the name is the position of an argument, or tells variants apart.
RELATION_NAMES = [
    f"{relation.name.lower().replace('_', '-')}{position or ''}"
    for relation in Relation
    for position in range(1 << POSITION_BITS)
]
RELATION_NUMBERS = {name: number for number, name in enumerate(RELATION_NAMES)}

# These are stored like weights, but the chart does not add them up: what rare and unknown words may mean
# (parsing/offers.py), and the roles that features see through (outline.py).
NOTES = ("rare", "vague", "wrapper")
