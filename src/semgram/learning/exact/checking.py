"""The learned lexicon under the real parser: does it derive each pair, and does the pair's meaning come first?"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from semgram.errors import LimitError
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.learning.exact.repair import HOMONYM_PAIRS
from semgram.learning.exact.senses import Pair
from semgram.parsing.symbolic import SymbolicParser
from semgram.terms import Term
from semgram.terms.parts import symbols_in

_RIVALS, _MAX_READINGS, _PASSES = 10, 5000, 10

# For each meaning of a sentence, the entries that it uses.
Readings = dict[Term, Counter[Entry]]


def readings_of(lexicon: Lexicon, pairs: Iterable[Pair]) -> dict[Pair, Readings]:
    parser = SymbolicParser(lexicon)
    return {pair: _readings(parser, pair) for pair in pairs}


def _readings(parser: SymbolicParser, pair: Pair) -> Readings:
    """The sentence's first few readings, and as many more as it takes to find the pair's own."""
    found = Readings()
    with suppress(LimitError):
        for proof in islice(parser.proofs(tuple(" ".join(pair.words).split(" "))), _MAX_READINGS):
            found[proof.term] = Counter(leaf.step.entry for leaf in proof.leaves() if leaf.step.entry)
            if len(found) >= _RIVALS and pair.term in found:
                break
    return found


def _uses(readings: dict[Pair, Readings]) -> Counter[Entry]:
    return Counter(entry for pair, found in readings.items() for entry in found[pair.term])


def pruned(lexicon: Lexicon, given: Lexicon, readings: dict[Pair, Readings]) -> Lexicon:
    """The lexicon without the senses that later ones made needless. It brings `readings` up to date."""
    learned = lexicon.entries[len(given.entries) :]
    senses, uses = Counter(entry.phrase for entry in learned), _uses(readings)
    for entry in sorted((entry for entry in learned if senses[entry.phrase] > 1), key=uses.__getitem__):
        trial = replace(lexicon, entries=[each for each in lexicon.entries if each != entry])
        parser = SymbolicParser(trial)
        if all(pair.term in _readings(parser, pair) for pair, found in readings.items() if entry in found[pair.term]):
            lexicon = trial
            readings |= readings_of(
                trial, [pair for pair, found in readings.items() if any(entry in used for used in found.values())]
            )
    return lexicon


def weighed(lexicon: Lexicon, given: Lexicon, readings: dict[Pair, Readings]) -> tuple[Lexicon, list[Pair]]:
    """The lexicon with a perceptron's weights, which put the pairs' meanings first; and the pairs where they fail."""
    weights, ambiguous = Counter[Entry](), [pair for pair, found in readings.items() if len(found) > 1]
    learned = set(lexicon.entries[len(given.entries) :])

    def weight(entry: Entry) -> float:
        return float(weights[entry]) if entry in learned else entry.weight

    def rival(pair: Pair) -> Counter[Entry] | None:
        scores = {term: sum(map(weight, used.elements())) for term, used in readings[pair].items()}
        best = max(scores, key=lambda term: (scores[term], term is not pair.term))
        return None if best is pair.term else readings[pair][best]

    unclear, best = [pair for pair in ambiguous if rival(pair)], lexicon.entries
    for _ in range(_PASSES if unclear else 0):
        for pair in ambiguous:
            if used := rival(pair):
                weights.update(readings[pair][pair.term])
                weights.subtract(used)
        if len(left := [pair for pair in ambiguous if rival(pair)]) < len(unclear):
            unclear, best = left, [entry._replace(weight=weight(entry)) for entry in lexicon.entries]
    return replace(lexicon, entries=best), unclear


def mistakes(given: Lexicon, readings: dict[Pair, Readings], unclear: Collection[Pair]) -> Iterator[Pair]:
    """The pairs that look wrong: a word has a sense that hardly any other pair needs, where its usual one would do."""
    uses = _uses(readings)
    uses.update(dict.fromkeys(given.entries, HOMONYM_PAIRS))
    for pair, found in readings.items():
        own = found[pair.term]
        rare = {entry.phrase for entry in own if uses[entry] < HOMONYM_PAIRS}
        rivals = (used for term, used in found.items() if pair in unclear or symbols_in(term) != symbols_in(pair.term))
        if any(entry.phrase in rare for used in rivals for entry in used - own):
            yield pair
