"""Fragments: the small connected sets of symbols that a unit might express in one meaning."""

from semgram.kernels.compilation import Array, Record, inner, record
from semgram.kernels.forest import NONE
from semgram.learning.statistical.splitting import count_bits

MAX_FRAGMENTS, _KEPT = 128, 24
MAX_OWN = 5

# `sure` has the bits of the symbols that the word nearly always brings.
UNIT = record(token="i8", sure="i8", skip="f8", may_be_keyless="?", is_end="?", fragments="i4")
# A unit's claim on a symbol: its score as the key of its entry, and as any other symbol of it. The key is the
# symbol with the highest rank.
CLAIM = record(keying="f8", owning="f8", rank="f8")
FRAGMENT = record(mask="i8", key="i4", key_bit="i4", score="f8")


@inner
def find_fragments(
    nodes: Array, symbol_nodes: Array, unit: Record, claims: Array, is_flat: bool, margin: float, found: Array
) -> int:
    """Put the unit's best fragments in `found`, best first, and return how many there are."""
    count = 0
    if unit.may_be_keyless:
        count = _insert(found, 0, 0, 0, NONE, NONE, unit.skip)
    for bit in range(len(symbol_nodes)):
        node = nodes[symbol_nodes[bit]]
        if claims[bit].keying > -margin and not (is_flat and node.copies & (node.bit - 1)):
            key = NONE if unit.is_end else symbol_nodes[bit]
            count = _insert(found, count, 0, node.bit, key, bit, claims[bit].keying)
    done = 0
    while done < min(count, _KEPT):  # best first: a fragment scores no better than those it grows from
        mask, key, key_bit, score = found[done].mask, found[done].key, found[done].key_bit, found[done].score
        done += 1
        near = 0
        for bit in range(len(symbol_nodes)):
            if (mask >> bit) & 1:
                near |= nodes[symbol_nodes[bit]].above | nodes[symbol_nodes[bit]].beside
        for bit in range(len(symbol_nodes) if 0 < count_bits(mask) < MAX_OWN else 0):
            node, larger = nodes[symbol_nodes[bit]], score + claims[bit].owning
            if node.bit & mask or not (node.bit & near or node.above & mask) or larger < -margin:
                continue
            if claims[bit].rank <= claims[key_bit].rank and not (is_flat and node.copies & (node.bit - 1)):
                count = _insert(found, count, done, mask | node.bit, key, key_bit, larger)
    return done


@inner
def _insert(found: Array, count: int, done: int, mask: int, key: int, key_bit: int, score: float) -> int:
    for index in range(count):
        if found[index].mask == mask:
            return count
    position = min(count, len(found) - 1)
    while position > done and found[position - 1].score < score:
        found[position] = found[position - 1]
        position -= 1
    fragment = found[position]
    fragment.mask, fragment.key, fragment.key_bit, fragment.score = mask, key, key_bit, score
    return min(count + 1, len(found))
