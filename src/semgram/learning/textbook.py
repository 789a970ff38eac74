"""The textbook lexicon: Tellier's search, on a corpus that looks clean, with the result refined.

It is one of the two proposals that `pipeline` chooses between. The pairs that it cannot derive are left out.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from semgram.data.corpus import Corpus, Example
from semgram.data.numbers import number_spans
from semgram.data.tokens import Tokeniser
from semgram.grammar.lexicon import NUMBER, WORD, Lexicon, OpenClass, Statement
from semgram.grammar.open_classes import filler_of
from semgram.learning.exact.learner import lexicons_for_most
from semgram.learning.objective import description_length
from semgram.learning.refinement.gaps import gap_variants
from semgram.learning.refinement.paradigms import with_affixes, with_shared_entries
from semgram.learning.refinement.subcategories import with_subcategories
from semgram.learning.refinement.unseen import with_guesses, with_unused_names
from semgram.learning.seeding import has_plain_categories
from semgram.parsing.derivation import Derivation
from semgram.parsing.parser import Parser
from semgram.terms import Kind, Term
from semgram.terms.parts import symbols_in

Derivations = Mapping[Example, Derivation | None]

_CLEAN = 0.8  # the share of a word's pairs that must have its symbol, and of the pairs whose symbols must have words
_NUMBERS = "number"  # a family
_SEARCHED = 400  # pairs
# Records and sequences can be divided among the words in so many ways that a long search of them seldom pays.
_STEPS, _STEPS_FOR_LISTS = 2_000_000, 150_000


def textbook_lexicon(
    corpus: Corpus, tokeniser: Tokeniser, open_classes: Sequence[OpenClass] = (), seed: Lexicon | None = None
) -> Lexicon | None:
    """It takes the open classes of numbers and of unknown words from those that are given.

    A seed keeps its categories, so the result is not refined. If it has features, no other search can extend it, and
    this one goes on however many pairs it must leave out.
    """
    examples = list({(tokeniser.words(each.sentence), each.term): each for each in corpus.examples}.values())
    least = _CLEAN * (not seed or has_plain_categories(seed))
    if least and not _Cooccurrence(examples[:: len(examples) // _SEARCHED + 1], tokeniser).looks_clean():
        return None
    corpus = replace(corpus, examples=_sample(examples, tokeniser))
    # To the search, each number is a name.
    numbers = [each._replace(family=_NUMBERS) for each in open_classes if each.accepts == NUMBER][:1]
    values = [name for each in numbers for name in _values(each, corpus.examples, tokeniser)]
    corpus = replace(corpus, names=[*corpus.names, *values])

    def with_numbers(lexicon: Lexicon) -> Lexicon:
        names = [name for name in lexicon.names if name.family != _NUMBERS or not numbers]
        return replace(lexicon, names=names, open_classes=list(dict.fromkeys([*lexicon.open_classes, *numbers])))

    if seed:
        return next(map(with_numbers, lexicons_for_most(corpus, least, _steps_for(corpus), seed)), None)
    candidates = [_refined(with_numbers(each), corpus.examples, tokeniser) for each in _searched(corpus, tokeniser)]
    if not (best := min(candidates, key=lambda each: each.bits, default=None)):
        return None
    lexicon = with_unused_names(with_shared_entries(best.lexicon))
    return with_affixes(with_guesses(lexicon, [each for each in open_classes if each.accepts == WORD]))


def _steps_for(corpus: Corpus) -> int:
    parts = {part for example in corpus.examples for part in example.term.subterms()}
    return _STEPS_FOR_LISTS if any(part.kind in (Kind.SEQUENCE, Kind.ROLE) for part in parts) else _STEPS


class _Candidate(NamedTuple):
    lexicon: Lexicon
    derivations: Derivations
    bits: float


def _values(numbers: OpenClass, examples: Iterable[Example], tokeniser: Tokeniser) -> list[Example]:
    found = {}
    for example in examples:
        tokens = tokeniser.tokens(example.sentence)
        for start, end, _ in number_spans(tokeniser.words(example.sentence), numbers.style.language):
            typed = example.sentence[tokens[start].start : tokens[end - 1].end]
            if (value := filler_of(numbers, typed)) in symbols_in(example.term):
                found[typed] = Example(typed, value, numbers.family)
    return list(found.values())


def _searched(corpus: Corpus, tokeniser: Tokeniser) -> Iterator[Lexicon]:
    """The search runs on the words as they are, and again with synonyms such as `walk` and `walks` as one word.

    The second run cannot give each form of a verb a meaning of its own, so it must find what `does` or `to` does.
    """
    yield from lexicons_for_most(corpus, _CLEAN, steps := _steps_for(corpus))
    spellings, leaders = dict[str, str](), _Cooccurrence(corpus.examples, tokeniser).synonyms()
    for example in corpus.examples if leaders else ():
        for word, start, end in tokeniser.tokens(example.sentence):
            spellings[word] = max(spellings.get(word, ""), example.sentence[start:end])

    def merged(example: Example) -> Example:
        text = example.sentence
        for word, start, end in reversed(tokeniser.tokens(text)):
            text = text[:start] + spellings[leaders[word]] + text[end:] if word in leaders else text
        return example._replace(sentence=text)

    if leaders:
        for lexicon in lexicons_for_most(replace(corpus, examples=list(map(merged, corpus.examples))), _CLEAN, steps):
            others = [
                entry._replace(phrase=spellings[word])
                for word, leader in leaders.items()
                for entry in lexicon.entries
                if tokeniser.words(entry.phrase) == (leader,)
            ]
            yield replace(lexicon, entries=[*lexicon.entries, *others])


def _refined(lexicon: Lexicon, examples: Sequence[Example], tokeniser: Tokeniser) -> _Candidate:
    def measured(lexicon: Lexicon, derivations: Derivations) -> _Candidate:
        return _Candidate(lexicon, derivations, description_length(lexicon, derivations, tokeniser))

    def size(candidate: _Candidate) -> int:
        return len(candidate.lexicon.entries) + list(candidate.derivations.values()).count(None)

    best = measured(*_pruned(lexicon, examples))
    while True:
        gapped = [measured(*_pruned(each, examples)) for each in gap_variants(best.lexicon)]
        if not (better := [each for each in gapped if size(each) < size(best) and each.bits < best.bits]):
            break
        best = min(better, key=lambda each: each.bits)
    split = with_subcategories(best.lexicon, filter(None, best.derivations.values()))
    return best if split is best.lexicon else measured(split, derivations_of(Parser(split), examples))


def derivations_of(parser: Parser, examples: Iterable[Example]) -> Derivations:
    """The best derivation of each pair's meaning."""
    verdicts = {example: parser.verdict(example.sentence, example.term) for example in examples}
    return {example: verdict and verdict.derivation for example, verdict in verdicts.items()}


class _Cooccurrence:
    """The symbols that each word nearly always comes with. The empty word has those that all the meanings have."""

    def __init__(self, examples: Sequence[Example], tokeniser: Tokeniser) -> None:
        self._pairs = [({*tokeniser.words(each.sentence), ""}, symbols_in(each.term)) for each in examples]
        self._seen = Counter(word for words, _ in self._pairs for word in sorted(words))
        together = Counter(link for words, symbols in self._pairs for link in product(words, symbols))
        self._brought = {word: set[Term]() for word in self._seen}
        for (word, symbol), count in together.items():
            self._brought[word].update([symbol] * (count >= _CLEAN * self._seen[word]))

    def looks_clean(self) -> bool:
        """Whether most pairs have a word for each of their symbols. Those of real corpora seldom do."""
        is_clean = [symbols <= set().union(*map(self._brought.__getitem__, words)) for words, symbols in self._pairs]
        return sum(is_clean) >= _CLEAN * len(is_clean)

    def synonyms(self) -> dict[str, str]:
        """For each word that brings the same symbols as a commoner one, that word.

        A word does not count a symbol that a commoner word brings to all its pairs, as `does` brings a question's.
        """
        own, leaders = {word: set[Term]() for word in self._seen}, dict[frozenset[Term], str]()
        for words, _ in self._pairs:
            for word in words:
                others = [self._brought[other] for other in words if self._seen[other] > self._seen[word]]
                own[word] |= self._brought[word].difference(*others)
        for word, _ in [each for each in self._seen.most_common() if each[0]]:
            leaders.setdefault(frozenset(own[word]), word)
        return {
            word: leader for word in own if word and own[word] and (leader := leaders[frozenset(own[word])]) != word
        }


def _sample(examples: Sequence[Example], tokeniser: Tokeniser) -> list[Example]:
    """Some pairs of every length, and the shortest that have each word."""
    ordered = sorted(examples, key=lambda each: (len(tokeniser.words(each.sentence)), each.sentence, each.term.digest))
    if len(ordered) <= 2 * _SEARCHED:
        return ordered
    spread, seen, sample = set(ordered[:: len(ordered) // _SEARCHED]), Counter[str](), []
    for example in ordered:
        words = tokeniser.words(example.sentence)
        if example in spread or min(map(seen.__getitem__, words), default=3) < 3:
            sample.append(example)
            seen.update(words)
    return sample


def _pruned(lexicon: Lexicon, examples: Sequence[Example]) -> tuple[Lexicon, Derivations]:
    """The lexicon without the senses that the pairs can do without, the rarest first; and the pairs' derivations."""
    parser = Parser(lexicon)
    derivations = dict(derivations_of(parser, examples))
    used = {example: _entries_in(each, parser) for example, each in derivations.items()}
    senses = Counter(entry.phrase for entry in lexicon.entries)
    uses = Counter(entry for own in used.values() for entry in own)
    for entry in sorted((each for each in lexicon.entries if senses[each.phrase] > 1), key=uses.__getitem__):
        trial = Parser(replace(lexicon, entries=[each for each in lexicon.entries if each != entry]))
        touched = [example for example, own in used.items() if entry in own]
        if all(trial.verdict(example.sentence, example.term) for example in touched):
            lexicon, others = trial.lexicon, derivations_of(trial, touched)
            derivations |= others
            used |= {example: _entries_in(each, trial) for example, each in others.items()}
    needed = set().union(*used.values())
    return replace(lexicon, entries=[entry for entry in lexicon.entries if entry in needed]), derivations


def _entries_in(derivation: Derivation | None, parser: Parser) -> set[Statement]:
    leaves = derivation.leaves() if derivation else []
    return {parser.lookup.origin(leaf.entry.statement) for leaf in leaves if leaf.entry}
