"""Learning from a given lexicon, the seed, with the statistical learner.

The learner makes its own categories, so it learns a lexicon apart: from the pairs, and from pairs sampled from the
seed, which lead it to the seed's analyses. Its categories are then named after the seed's. The result has all of the
seed, and whatever the learned lexicon adds without contradicting it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count, islice
from typing import TypeVar

from semgram.data.corpus import Corpus, Example
from semgram.generation.generator import Generator
from semgram.generation.language_model import word_of
from semgram.generation.sampling import Sampler
from semgram.grammar.categories import RIGHT, Category, Slash, final_result
from semgram.grammar.families import template_name
from semgram.grammar.fitted import Ranker
from semgram.grammar.lexicon import FILLER, Lexicon
from semgram.grammar.shapes import Shapes
from semgram.grammar.unification import basics_in, is_plain
from semgram.parsing.parser import Parser
from semgram.terms import Term, fill
from semgram.terms.parts import eta_short, symbols_in

_Statement = TypeVar("_Statement", bound=tuple[object, ...])  # with its weight last

_SAMPLES_PER_ENTRY, _MAX_SAMPLES, _LONGEST_SAMPLE = 4, 1000, 12


def has_plain_categories(seed: Lexicon) -> bool:
    return all(is_plain(entry.category) for entry in seed.entries)


def with_samples(corpus: Corpus, seed: Lexicon) -> Corpus:
    examples, names = [*corpus.examples, *_samples(seed, corpus)], [*corpus.names, *_other_names(seed, corpus)]
    return replace(corpus, examples=examples, names=names)


def merged_with_seed(learned: Lexicon, seed: Lexicon, examples: Sequence[Example]) -> Lexicon:
    learned = named_after(learned, seed)
    # Two sets of weights do not always mix, so a learned seed is also tried without its ranker and families.
    bare = replace(seed, frames=[], families={}, open_classes=[], skips={}, settings={}).with_fitted(ranker=None)
    attempts = (_completed(each, learned, examples) for each in ([seed, bare] if seed.fitted.ranker else [seed]))
    return min(attempts, key=lambda attempt: len(attempt[1]))[0]


def _completed(seed: Lexicon, learned: Lexicon, examples: Sequence[Example]) -> tuple[Lexicon, list[Example]]:
    """The seed with what it needs of the learned lexicon, and the examples that it still gets wrong."""
    kept = _agreeing(seed, learned)
    wrong = _unexplained(examples, merged := _merged(seed, learned, kept))
    if needed := _needed(learned, wrong) - kept:
        wrong = _unexplained(examples, merged := _merged(seed, learned, kept | needed))
    return merged, wrong


def _samples(seed: Lexicon, corpus: Corpus) -> Iterator[Example]:
    wanted = min(_SAMPLES_PER_ENTRY * len(seed.entries), _MAX_SAMPLES)
    for sentence, meaning in islice(Sampler(Generator(Parser(seed)), 0).pairs(), wanted):
        if len(sentence.split()) <= _LONGEST_SAMPLE:
            yield Example(sentence, corpus.notation.read(meaning))


def _other_names(seed: Lexicon, corpus: Corpus) -> Iterator[Example]:
    given, opened = {name[:2] for name in corpus.names}, {open_class.family for open_class in seed.open_classes}
    names = (Example(name.phrase, name.filler, name.family) for name in seed.names if name.family not in opened)
    return (name for name in names if name[:2] not in given)


def _unexplained(examples: Sequence[Example], lexicon: Lexicon) -> list[Example]:
    parse = Parser(lexicon).parse
    return [example for example in examples if parse(example.sentence, min_confidence=0).term is not example.term]


def _agreeing(seed: Lexicon, learned: Lexicon) -> set[tuple[str, Term]]:
    """The learned entries of the words that the seed lacks, and further frames for a hand-written seed's senses."""
    senses = defaultdict[str, list[frozenset[Term]]](list, {word: [] for word in seed.skips})
    for entry in seed.entries:
        senses[word_of(entry.phrase)] += [] if seed.fitted.ranker else [symbols_in(entry.term)]
    return {
        (entry.phrase, entry.term)
        for entry in learned.entries
        if word_of(entry.phrase) not in senses or symbols_in(entry.term) in senses[word_of(entry.phrase)]
    }


def _needed(learned: Lexicon, examples: Sequence[Example]) -> set[tuple[str, Term]]:
    """The entries by which the learned lexicon explains these examples."""
    used, parse = set[tuple[str, Term]](), Parser(learned).parse
    for sentence, term, *_ in examples:
        if (result := parse(sentence, min_confidence=0)).derivation and result.term is term:
            used |= {(word_of(sentence[leaf.start : leaf.end]), leaf.term) for leaf in result.derivation.leaves()}
    return {(entry.phrase, entry.term) for entry in learned.entries if (word_of(entry.phrase), entry.term) in used}


def _merged(seed: Lexicon, learned: Lexicon, kept: set[tuple[str, Term]]) -> Lexicon:
    """The seed, with the learned entries that are `kept` and all else that was learned. The seed's weights win."""
    entries = [entry for entry in learned.entries if (entry.phrase, entry.term) in kept]
    has_own_starts = seed.starts != Lexicon().starts or all(start.category != "S" for start in learned.starts)
    merged = replace(
        learned,
        entries=_union(seed.entries, entries),
        starts=_union(seed.starts if has_own_starts else [], learned.starts),
        rules=_union(seed.rules, learned.rules),
        frames=_union(seed.frames, [frame for frame in learned.frames if frame.family not in _families(seed)]),
        families=learned.families | seed.families,
        names=_union(seed.names, learned.names),
        open_classes=[
            *seed.open_classes,
            *(each for each in learned.open_classes if each.family not in _families(seed)),
        ],
        skips=learned.skips | seed.skips,
        settings=learned.settings | seed.settings,
    )
    ranker = _joined(seed.fitted.ranker or Ranker(), learned.fitted.ranker or Ranker())
    merged = merged.with_fitted(ranker=ranker, usage=seed.fitted.usage, meanings=seed.fitted.meanings)
    merged = merged.with_checks(shapes=reduce(Shapes.allowing, seed.fitted.meanings, learned.checks.shapes))
    return replace(merged, families=dict(_adoptions(merged)) | merged.families)


def _joined(given: Ranker, learned: Ranker) -> Ranker:
    weights = given.weights | {key: row | given.weights.get(key, {}) for key, row in learned.weights.items()}
    wrappers = tuple(sorted({*given.wrappers, *learned.wrappers}))
    return Ranker(weights, learned.rare | given.rare, learned.vague | given.vague, wrappers)


def _union(given: list[_Statement], learned: list[_Statement]) -> list[_Statement]:
    stated = {statement[:-1] for statement in given}
    return [*given, *(statement for statement in learned if statement[:-1] not in stated)]


def _families(lexicon: Lexicon) -> set[str]:
    return {frame.family for frame in lexicon.frames}


def _adoptions(lexicon: Lexicon) -> Iterator[tuple[Term, str]]:
    """A family for the symbol of each simple entry: the one in which the entry's frame is heaviest."""
    of_symbols, frames = set(lexicon.families.values()), sorted(lexicon.frames, key=lambda frame: frame.weight)
    families = {(frame.category, frame.term): frame.family for frame in frames if frame.family in of_symbols}
    for entry in lexicon.entries:
        for symbol in symbols if len(symbols := symbols_in(entry.term)) == 1 else ():
            if family := families.get((entry.category, fill(entry.term, {symbol: FILLER}))):
                yield symbol, family


_SAME_ENTRY, _SAME_SHAPE, _SAME_NAME = 4, 1, 2  # votes


def named_after(lexicon: Lexicon, seed: Lexicon) -> Lexicon:
    """The same grammar, with the seed's names for the categories that they share, and other names for the rest."""
    names = _names(lexicon, seed)

    def named(category: Category) -> Category:
        if isinstance(category, str):
            return names.get(category, category)
        return Slash(named(category.result), category.direction, named(category.argument))

    atoms = dict[str, str]()
    for category, term in _templates(lexicon):
        atoms |= {
            str(category): str(named(category)),
            template_name(category, term): template_name(named(category), term),
        }

    def renamed(atom: str) -> str:
        return "\t".join([atoms.get(part, part) for part in atom.split("\t")])

    ranker = lexicon.fitted.ranker or Ranker()
    weights = {
        (feature, renamed(left)): {renamed(right): weight for right, weight in row.items()}
        for (feature, left), row in ranker.weights.items()
    }
    return replace(
        lexicon,
        entries=[entry._replace(category=named(entry.category)) for entry in lexicon.entries],
        frames=[frame._replace(category=named(frame.category)) for frame in lexicon.frames],
        starts=[start._replace(category=named(start.category)) for start in lexicon.starts],
        rules=[rule._replace(source=named(rule.source), result=named(rule.result)) for rule in lexicon.rules],
    ).with_fitted(ranker=replace(ranker, weights=weights))


def _templates(lexicon: Lexicon) -> set[tuple[Category, Term]]:
    """The categories and terms by which weights are named."""
    return {
        *((each.category, each.term) for some in (lexicon.entries, lexicon.frames) for each in some),
        *((Slash("", RIGHT, start.category), start.term) for start in lexicon.starts),
        *((Slash(rule.result, RIGHT, rule.source), rule.term) for rule in lexicon.rules),
    }


def _names(lexicon: Lexicon, seed: Lexicon) -> dict[str, str]:
    names = dict[str, str]()
    for (own, other), _ in _votes(lexicon, seed).most_common():
        if own not in names and other not in names.values():
            names[own] = other
    own_names = {name for category, _ in _templates(lexicon) for name in basics_in(category)}
    # A category that the seed takes as an argument but never makes can only mean the lexicon's.
    taken = {final_result(category) for category, _ in _templates(replace(seed, starts=[]))} | {*names.values()}
    for name in sorted(own_names & taken - names.keys()):
        fresh = (f"{name}{number}" for number in count(2))
        names[name] = next(each for each in fresh if each not in own_names | taken and each not in names.values())
    return names


def _votes(lexicon: Lexicon, seed: Lexicon) -> Counter[tuple[str, str]]:
    """Categories correspond where they stand in the same place in entries that are the same, or of the same shape.

    So do the first arguments of a word that the two lexicons give one sense in different categories.
    """
    by_entry, by_sense, by_shape = (defaultdict[object, dict[Category, None]](dict) for _ in range(3))
    for entry in lexicon.entries:
        by_entry[entry.phrase.casefold(), eta_short(entry.term)][entry.category] = None
        by_sense[entry.phrase.casefold(), symbols_in(entry.term)][entry.category] = None
    for _, category, term, _ in (*lexicon.entries, *lexicon.frames):
        by_shape[_shape(term)][category] = None
    votes = Counter[tuple[str, str]]()
    for phrase, category, term, _ in seed.entries:
        same, alike = by_entry[phrase.casefold(), eta_short(term)], by_shape[_shape(term)]
        for own in same or alike:
            for pair in _aligned(own, category):
                votes[pair] += (_SAME_ENTRY if same else _SAME_SHAPE) + _SAME_NAME * (pair[0] == pair[1])
        for own in () if same else by_sense[phrase.casefold(), symbols_in(term)]:
            if isinstance(own, Slash) and isinstance(category, Slash) and own.direction == category.direction:
                votes.update(_aligned(own.argument, category.argument))
    return votes


def _shape(term: Term) -> Term:
    return fill(term, dict.fromkeys(symbols_in(term), FILLER))


def _aligned(category: Category, other: Category) -> list[tuple[str, str]]:
    """The basic categories that stand in the same places, if the slashes are the same."""
    pairs = list(zip(basics_in(category), basics_in(other), strict=False))
    return pairs if _skeleton(category) == _skeleton(other) else []


def _skeleton(category: Category) -> Category:
    if isinstance(category, str):
        return ""
    return Slash(_skeleton(category.result), category.direction, _skeleton(category.argument))
