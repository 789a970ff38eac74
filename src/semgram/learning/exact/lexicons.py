"""From the hypotheses that survive to one lexicon, with named categories, no needless senses, and weights."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from string import ascii_uppercase

from semgram.data.tokens import Token
from semgram.errors import LimitError
from semgram.grammar.categories import Category
from semgram.grammar.lexicon import FILLER, Entry, Frame, Lexicon, Start
from semgram.grammar.shapes import ENTITY
from semgram.grammar.types import PREDICATE, TypeMismatch, Typing
from semgram.grammar.unification import basics_in, is_variable, resolve, variables_in
from semgram.learning.exact.hypotheses import Hypothesis, HypothesisSpace
from semgram.learning.exact.repair import HOMONYM_PAIRS
from semgram.learning.exact.senses import EVENT, QUESTION, Background, ExactPair
from semgram.parsing.derivation import Derivation
from semgram.parsing.lookup import Lookup
from semgram.parsing.symbolic import SymbolicForest
from semgram.terms import Term
from semgram.terms.parts import symbols_in


def learned_entries(space: HypothesisSpace, hypothesis: Hypothesis, background: Background) -> list[Entry]:
    """The entries that a hypothesis adds to those given, still with variables."""
    words = list({**space.senses, **hypothesis.senses})
    return [
        Entry(background.spelling(word), *sense)
        for word, senses in zip(words, space.lookup(words, hypothesis), strict=True)
        for sense in senses[len(background.senses.get(word, ())) :]
    ]


def lexicon_of(space: HypothesisSpace, hypothesis: Hypothesis, background: Background, starts: set[Start]) -> Lexicon:
    """The given lexicon with the hypothesis's entries, and with a name for each variable."""
    given, bindings = background.lexicon, {**space.bindings, **hypothesis.bindings}
    if not given.entries:
        given = replace(given, starts=sorted(starts, key=lambda start: (start.category != "S", start.category)))
    entries = sorted(learned_entries(space, hypothesis, background), key=lambda entry: entry.phrase.casefold())
    categories = {family: resolve(variable, bindings) for family, variable in background.families.items()}
    named = [
        Entry(name.phrase, categories[name.family], name.filler) for name in given.names if name.family in categories
    ]
    names = CategoryNames(given)
    names.follow_types(given.entries, [*named, *entries])
    return replace(
        given,
        entries=[*given.entries, *(entry._replace(category=names.of(entry.category)) for entry in entries)],
        frames=[*given.frames, *(Frame(family, names.of(each), FILLER) for family, each in categories.items())],
    )


_BY_TYPE = {ENTITY: "NP", PREDICATE: "N"}


class CategoryNames:
    """Names for the category variables that are left: letters as in the paper, or NP and N where the types say so."""

    def __init__(self, given: Lexicon) -> None:
        statements = (each for some in (given.entries, given.frames, given.starts) for each in some)
        self.taken, self._names = {name for each in statements for name in basics_in(each.category)}, dict[str, str]()
        self.taken |= {"S", QUESTION, EVENT}
        self._letters = (f"{letter}{round_ or ''}" for round_ in count() for letter in ascii_uppercase)

    def of(self, category: Category) -> Category:
        for variable in variables_in(category):
            if variable not in self._names:
                self._names[variable] = next(letter for letter in self._letters if letter not in self.taken)
        return resolve(category, self._names)

    def follow_types(self, given: Sequence[Entry], learned: Sequence[Entry]) -> None:
        """Call the commonest category of entities NP, and that of predicates N.

        If no pair links a given category to the learned ones, it goes to the commonest of those that has its type.
        """
        typing, entries = Typing(), [*given, *learned]
        linked = {"S", *(name for entry in learned for name in basics_in(entry.category))}
        spare = [name for entry in given for name in basics_in(entry.category) if name not in linked]
        with suppress(TypeMismatch):  # meanings need not be Montague's
            for entry in entries:
                typing.add(entry)
            for variable, _ in Counter(entry.category for entry in entries).most_common():
                own = typing.type_of(variable) if is_variable(variable) else ""
                alike = [name for name in spare if name not in self._names.values() and typing.type_of(name) == own]
                if name := next(iter(alike), None) or (_BY_TYPE.get(own) not in self.taken and _BY_TYPE.get(own)):
                    self._names[str(variable)] = name
                    self.taken.add(name)


_RIVALS, _MAX_READINGS, _PASSES = 10, 5000, 10

# For each meaning of a sentence, the entries that it uses.
Readings = dict[Term, Counter[Entry]]


class ParserCheck:
    """Runs the real parser over the pairs with a learned lexicon, whose first `given` entries are never changed."""

    def __init__(self, lexicon: Lexicon, given: int, pairs: Iterable[ExactPair]) -> None:
        self.lexicon, self._learned = lexicon, dict.fromkeys(lexicon.entries[given:])
        lookup = Lookup(lexicon)
        self._readings = {pair: _readings(lookup, pair) for pair in pairs}

    def contradicted(self) -> ExactPair | None:
        return next((pair for pair, found in self._readings.items() if pair.meaning not in found), None)

    def prune(self) -> None:
        """Drop the senses that later ones made needless."""
        senses, uses = Counter(entry.phrase for entry in self._learned), self._uses()
        for entry in sorted((each for each in self._learned if senses[each.phrase] > 1), key=uses.__getitem__):
            trial = replace(self.lexicon, entries=[each for each in self.lexicon.entries if each != entry])
            lookup = Lookup(trial)
            touched = [pair for pair, found in self._readings.items() if any(entry in used for used in found.values())]
            if all(pair.meaning in _readings(lookup, pair) for pair in touched):
                self.lexicon = trial
                self._readings |= {pair: _readings(lookup, pair) for pair in touched}

    def weighed(self) -> tuple[Lexicon, list[ExactPair]]:
        """The lexicon with a perceptron's weights, to put the pairs' meanings first; and the pairs where they fail."""
        weights, ambiguous = Counter[Entry](), [pair for pair, found in self._readings.items() if len(found) > 1]

        def weight(entry: Entry) -> float:
            return float(weights[entry]) if entry in self._learned else entry.weight

        def rival(pair: ExactPair) -> Counter[Entry] | None:
            scores = {term: sum(map(weight, used.elements())) for term, used in self._readings[pair].items()}
            best = max(scores, key=lambda term: (scores[term], term is not pair.meaning))
            return None if best is pair.meaning else self._readings[pair][best]

        unclear, entries = [pair for pair in ambiguous if rival(pair)], self.lexicon.entries
        for _ in range(_PASSES if unclear else 0):
            for pair in ambiguous:
                if used := rival(pair):
                    weights.update(self._readings[pair][pair.meaning])
                    weights.subtract(used)
            if len(left := [pair for pair in ambiguous if rival(pair)]) < len(unclear):
                unclear, entries = left, [entry._replace(weight=weight(entry)) for entry in self.lexicon.entries]
        return replace(self.lexicon, entries=entries), unclear

    def mistakes(self, unclear: Container[ExactPair]) -> Iterator[ExactPair]:
        """The pairs that look wrong: a word has a sense that hardly any other pair needs, where another would do."""
        uses = self._uses()
        for pair, found in self._readings.items():
            own, symbols = found[pair.meaning], symbols_in(pair.meaning)
            rare = {entry.phrase for entry in own if entry in self._learned and uses[entry] < HOMONYM_PAIRS}
            rivals = (used for term, used in found.items() if pair in unclear or symbols_in(term) != symbols)
            if any(entry.phrase in rare for used in rivals for entry in used - own):
                yield pair

    def _uses(self) -> Counter[Entry]:
        return Counter(entry for pair, found in self._readings.items() for entry in found[pair.meaning])


def _readings(lookup: Lookup, pair: ExactPair) -> Readings:
    """The sentence's first few readings, and as many more as it takes to find the pair's own."""
    found, text = Readings(), " ".join(pair.words)
    sentence = lookup.sentence(text, [Token(word[0], *word.span()) for word in re.finditer("[^ ]+", text)])
    with suppress(LimitError):
        for derivation in islice(SymbolicForest(lookup, sentence).ranked(), _MAX_READINGS):
            found[derivation.term] = Counter(_entry_of(leaf, text) for leaf in derivation.leaves())
            if len(found) >= _RIVALS and pair.meaning in found:
                break
    return found


def _entry_of(leaf: Derivation, text: str) -> Entry:
    """The leaf's entry, or the one that its frame implies."""
    if leaf.entry and isinstance(leaf.entry.statement, Entry):
        return leaf.entry.statement
    return Entry(text[leaf.start : leaf.end], leaf.category, leaf.term, leaf.score)
