"""The learned lexicon under the real parser: does it derive each pair, and does the pair's meaning come first?"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from semgram.errors import LimitError
from semgram.grammar.lexicon import Lexicon
from semgram.learning.exact.senses import Pair, Sense
from semgram.parsing.symbolic import SymbolicParser
from semgram.terms import Term

_RIVALS, _MAX_READINGS, _PASSES = 10, 5000, 10

# For each meaning of a sentence, the senses that it uses.
Readings = dict[Term, Counter[Sense]]


def readings_of(lexicon: Lexicon, pairs: Iterable[Pair]) -> dict[Pair, Readings]:
    """Each sentence's first few readings, and as many more as it takes to find the pair's own."""
    parser, found = SymbolicParser(lexicon), {pair: Readings() for pair in pairs}
    for pair, readings in found.items():
        with suppress(LimitError):
            for proof in islice(parser.proofs(tuple(" ".join(pair.words).split(" "))), _MAX_READINGS):
                readings[proof.term] = Counter(Sense(leaf.phrase.category, leaf.term) for leaf in proof.leaves())
                if len(readings) >= _RIVALS and pair.term in readings:
                    break
    return found


def weighed(lexicon: Lexicon, readings: dict[Pair, Readings]) -> tuple[Lexicon, list[Pair]]:
    """The lexicon with a perceptron's weights, which put the pairs' meanings first; and the pairs where they fail."""
    weights, ambiguous = Counter[Sense](), [pair for pair, found in readings.items() if len(found) > 1]

    def rival(pair: Pair) -> Counter[Sense] | None:
        scores = {term: sum(weights[sense] for sense in used.elements()) for term, used in readings[pair].items()}
        best = max(scores, key=lambda term: (scores[term], term is not pair.term))
        return None if best is pair.term else readings[pair][best]

    fewest, best = ambiguous, weights.copy()
    for _ in range(_PASSES):
        for pair in ambiguous:
            if used := rival(pair):
                weights.update(readings[pair][pair.term])
                weights.subtract(used)
        if len(unclear := [pair for pair in ambiguous if rival(pair)]) < len(fewest):
            fewest, best = unclear, weights.copy()
    entries = [entry._replace(weight=entry.weight or float(best[Sense(*entry[1:3])])) for entry in lexicon.entries]
    return replace(lexicon, entries=entries), fewest
