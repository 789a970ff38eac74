"""The learned lexicon under the real parser: does it derive each pair, and does the pair's meaning come first?"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from semgram.data.tokens import Token
from semgram.errors import LimitError
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.learning.exact.repair import HOMONYM_PAIRS
from semgram.learning.exact.senses import Pair
from semgram.parsing.derivation import Derivation
from semgram.parsing.lookup import Lookup
from semgram.parsing.symbolic import SymbolicForest
from semgram.terms import Term
from semgram.terms.parts import symbols_in

_RIVALS, _MAX_READINGS, _PASSES = 10, 5000, 10

# For each meaning of a sentence, the entries that it uses.
Readings = dict[Term, Counter[Entry]]


class Check:
    """The readings of some pairs under a lexicon. Its first `given` entries stay as they are."""

    def __init__(self, lexicon: Lexicon, given: int, pairs: Iterable[Pair]) -> None:
        self.lexicon, self._learned = lexicon, dict.fromkeys(lexicon.entries[given:])
        lookup = Lookup(lexicon)
        self._readings = {pair: _readings(lookup, pair) for pair in pairs}

    def contradicted(self) -> Pair | None:
        return next((pair for pair, found in self._readings.items() if pair.term not in found), None)

    def prune(self) -> None:
        """Drop the senses that later ones made needless."""
        senses, uses = Counter(entry.phrase for entry in self._learned), self._uses()
        for entry in sorted((each for each in self._learned if senses[each.phrase] > 1), key=uses.__getitem__):
            trial = replace(self.lexicon, entries=[each for each in self.lexicon.entries if each != entry])
            lookup = Lookup(trial)
            touched = [pair for pair, found in self._readings.items() if any(entry in used for used in found.values())]
            if all(pair.term in _readings(lookup, pair) for pair in touched):
                self.lexicon = trial
                self._readings |= {pair: _readings(lookup, pair) for pair in touched}

    def weighed(self) -> tuple[Lexicon, list[Pair]]:
        """The lexicon with a perceptron's weights, to put the pairs' meanings first; and the pairs where they fail."""
        weights, ambiguous = Counter[Entry](), [pair for pair, found in self._readings.items() if len(found) > 1]

        def weight(entry: Entry) -> float:
            return float(weights[entry]) if entry in self._learned else entry.weight

        def rival(pair: Pair) -> Counter[Entry] | None:
            scores = {term: sum(map(weight, used.elements())) for term, used in self._readings[pair].items()}
            best = max(scores, key=lambda term: (scores[term], term is not pair.term))
            return None if best is pair.term else self._readings[pair][best]

        unclear, entries = [pair for pair in ambiguous if rival(pair)], self.lexicon.entries
        for _ in range(_PASSES if unclear else 0):
            for pair in ambiguous:
                if used := rival(pair):
                    weights.update(self._readings[pair][pair.term])
                    weights.subtract(used)
            if len(left := [pair for pair in ambiguous if rival(pair)]) < len(unclear):
                unclear, entries = left, [entry._replace(weight=weight(entry)) for entry in self.lexicon.entries]
        return replace(self.lexicon, entries=entries), unclear

    def mistakes(self, unclear: Container[Pair]) -> Iterator[Pair]:
        """The pairs that look wrong: a word has a sense that hardly any other pair needs, where another would do."""
        uses = self._uses()
        for pair, found in self._readings.items():
            own, symbols = found[pair.term], symbols_in(pair.term)
            rare = {entry.phrase for entry in own if entry in self._learned and uses[entry] < HOMONYM_PAIRS}
            rivals = (used for term, used in found.items() if pair in unclear or symbols_in(term) != symbols)
            if any(entry.phrase in rare for used in rivals for entry in used - own):
                yield pair

    def _uses(self) -> Counter[Entry]:
        return Counter(entry for pair, found in self._readings.items() for entry in found[pair.term])


def _readings(lookup: Lookup, pair: Pair) -> Readings:
    """The sentence's first few readings, and as many more as it takes to find the pair's own."""
    found, text = Readings(), " ".join(pair.words)
    sentence = lookup.sentence(text, [Token(word[0], *word.span()) for word in re.finditer("[^ ]+", text)])
    with suppress(LimitError):
        for derivation in islice(SymbolicForest(lookup, sentence).ranked(), _MAX_READINGS):
            found[derivation.term] = Counter(_entry_of(leaf, text) for leaf in derivation.leaves())
            if len(found) >= _RIVALS and pair.term in found:
                break
    return found


def _entry_of(leaf: Derivation, text: str) -> Entry:
    """The leaf's entry, or the one that its frame implies."""
    if leaf.entry and isinstance(leaf.entry.statement, Entry):
        return leaf.entry.statement
    return Entry(text[leaf.start : leaf.end], leaf.category, leaf.term, leaf.score)
