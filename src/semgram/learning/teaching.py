"""Teaching a lexicon one new word from one pair, by Tellier's step.

Known words stand in for the new one, each in turn. A parse with a stand-in gives a category, and an equation in which
the new word's meaning is the only unknown; the matcher solves it for the pair's meaning. The word then joins the class
of the stand-in that suits it best, and so has that class's other frames too.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

from semgram.data.corpus import Corpus, Example
from semgram.data.tokens import Token, Tokeniser
from semgram.errors import LearningError, LimitError, SemgramError
from semgram.generation.generator import Generator
from semgram.generation.index import LexicalItem, named_item
from semgram.grammar.categories import Category
from semgram.grammar.fitted import Ranker
from semgram.grammar.lexicon import FILLER, Entry, Lexicon, Name
from semgram.learning.exact import learn_exactly
from semgram.learning.refinement.paradigms import shared_functions
from semgram.limits import MAX_TEACHING_STEPS
from semgram.parsing.derivation import Derivation
from semgram.parsing.parser import Parser
from semgram.parsing.result import derivation_with_start
from semgram.terms import Term, apply, fill
from semgram.terms.matching import Matcher, unknown

_Offsets = tuple[int, int]

_STAND_INS = 3  # of each kind of entry
_READINGS, _SOLUTIONS, _PROPOSALS = 6, 20, 4
_BONUSES = (0.0, 1.0, 2.0, 4.0, 8.0)  # tried in turn, until the new entry wins in its own sentence
_CLASSMATES = 30
_MEANING = unknown("meaning")


class _Proposal(NamedTuple):
    """An entry that explains the pair, and the stand-in's item that it was found through."""

    category: Category
    term: Term
    exemplar: LexicalItem
    constant: Term | None  # what fills the exemplar's template to give the term, if anything does
    fluency: float  # the language model's score for the sentence with the stand-in

    def rank(self) -> tuple[bool, int, float, int]:
        is_usual = self.constant is not None or self.term is self.exemplar.term
        return not is_usual, len(self.term.symbols()), -self.fluency, self.term.size


def teach(generator: Generator, example: Example, word: str | None) -> Lexicon:
    """The generator's lexicon with a word that makes the example's sentence mean its term."""
    example = example._replace(term=generator.encodings.recoded(example.term))
    lexicon, tokeniser = generator.index.lexicon, generator.index.lexicon.tokeniser()
    tokens = tokeniser.tokens(example.sentence)
    phrases = [tokeniser.words(word)] if word is not None else _new_phrases(tokens, tokeniser, lexicon)
    for phrase in phrases:
        if not (spans := _spans(tokens, phrase)):
            raise LearningError(f"the sentence does not hold {word!r}")
        for attempt in _attempts(generator, example, " ".join(phrase), spans):
            parser = Parser(taught := attempt.with_checks(shapes=attempt.checks.shapes.allowing(example.term)))
            if parser.parse(example.sentence, min_confidence=0).term is example.term:
                # However unusual the pair is, the grammar answers it from now on.
                pairs = taught.checks.pairs | {example.sentence: example.term}
                return taught if parser.parse(example.sentence) else taught.with_checks(pairs=pairs)
    if generator.parse(example.sentence).term is example.term:
        return lexicon
    if not phrases:
        raise LearningError("the sentence has no new word; to teach a known one another sense, give it as `word`")
    new = ", ".join(repr(" ".join(phrase)) for phrase in phrases)
    raise LearningError(f"no entry for {new} gives the sentence this meaning; all its other words must be known")


def _new_phrases(tokens: list[Token], tokeniser: Tokeniser, lexicon: Lexicon) -> list[tuple[str, ...]]:
    """Each run of unknown words, and then each of them alone: the rest may be copied text."""
    phrases = (*lexicon.skips, *(each.phrase for some in (lexicon.entries, lexicon.names) for each in some))
    known = {word for phrase in phrases for word in tokeniser.words(phrase)}
    words = [token.word for token in tokens]
    runs = [tuple(run) for is_known, run in groupby(words, known.__contains__) if not is_known]
    return list(dict.fromkeys([*runs, *((word,) for run in runs for word in run)]))[:_PROPOSALS]


def _spans(tokens: list[Token], phrase: tuple[str, ...]) -> list[_Offsets]:
    spans = list[_Offsets]()
    for at in range(len(tokens) if phrase else 0):
        run = tokens[at : at + len(phrase)]
        if tuple([token.word for token in run]) == phrase and not (spans and run[0].start < spans[-1][1]):
            spans.append((run[0].start, run[-1].end))
    return spans


def _attempts(generator: Generator, example: Example, phrase: str, spans: list[_Offsets]) -> Iterator[Lexicon]:
    """Lexicons that may explain the example, the likeliest first."""
    lexicon = generator.index.lexicon
    if generator.parse(_replaced(example.sentence, spans, "")[0], min_confidence=0).term is example.term:
        granted = dict.fromkeys(phrase.split(), 0.0)
        idle = {word: own for word, own in lexicon.checks.idle.items() if word not in granted}
        yield replace(lexicon, skips=lexicon.skips | granted).with_checks(idle=idle)
    proposals = dict[tuple[Category, Term], _Proposal]()
    for proposal in sorted(_proposals(generator, example, spans), key=_Proposal.rank):
        proposals.setdefault(proposal[:2], proposal)
    for proposal in islice(proposals.values(), _PROPOSALS):
        yield from (_with_proposal(lexicon, phrase, proposal, bonus) for bonus in _BONUSES)
    if not lexicon.fitted.ranker:
        # No known word has the category that this one needs, so it is for the exact learner to make one.
        with suppress(SemgramError):
            entries = learn_exactly(Corpus([example], notation=lexicon.notation), lexicon)[0].entries
            yield replace(
                lexicon, entries=[*dict.fromkeys([*lexicon.entries, *(e for e in entries if e.phrase == phrase)])]
            )


def _replaced(sentence: str, spans: list[_Offsets], stand_in: str) -> tuple[str, list[_Offsets]]:
    text, moved, done = "", [], 0
    for start, end in spans:
        text += sentence[done:start]
        moved.append((len(text), len(text) + len(stand_in)))
        text, done = text + stand_in, end
    return text + sentence[done:], moved


def _proposals(generator: Generator, example: Example, spans: list[_Offsets]) -> Iterator[_Proposal]:
    for stand_in in _stand_ins(generator):
        text, moved = _replaced(example.sentence, spans, stand_in)
        for reading in generator.parse(text, best=_READINGS, min_confidence=0).readings:
            root = derivation_with_start(reading)
            leaves = (
                [leaf for leaf in root.leaves() if (leaf.start, leaf.end) in moved] if root.is_applicative() else []
            )
            exemplars = [generator.index.item_of(leaf, text) for leaf in leaves]
            if len(exemplars) == len(moved) and len({exemplar.category for exemplar in exemplars}) == 1:
                for term in _solutions(root, moved, example.term):
                    constant = _constant(exemplars[0], term)
                    yield _Proposal(
                        exemplars[0].category, term, exemplars[0], constant, generator.model.of_text(root, text)
                    )


def _stand_ins(generator: Generator) -> list[str]:
    """A few of the commonest phrases of each kind of entry, and of each family of names."""
    index, model, kinds = generator.index, generator.model, defaultdict[object, list[LexicalItem]](list)
    for item in index.listed:
        family = index.lexicon.families[item.filler] if item.filler else ""
        kinds[item.category, item.template if model.is_learned else None, family].append(item)
    for name in index.lexicon.names:
        if len(kinds[name.family]) < _CLASSMATES:
            frames = index.frames.get(name.family, ())[:1]
            kinds[name.family] += [
                named_item(frame, name.filler, {name.phrase: name.weight}, False) for frame in frames
            ]
    best = (item for kind in kinds.values() for item in sorted(kind, key=model.score, reverse=True)[:_STAND_INS])
    return list(dict.fromkeys(model.phrasings(item)[0].text for item in best))


def _solutions(root: Derivation, spans: list[_Offsets], meaning: Term) -> Iterator[Term]:
    """The meanings that the words on the spans could have, for the derivation to give `meaning`."""

    def pattern(step: Derivation) -> Term:
        head, arguments = step.spine()
        is_new = not head.children and (head.start, head.end) in spans
        return apply(_MEANING if is_new else head.combinator or head.term, *map(pattern, arguments))

    with suppress(LimitError):
        for solution in islice(Matcher(MAX_TEACHING_STEPS).solve(pattern(root), meaning), _SOLUTIONS):
            yield from solution.values()


def _constant(exemplar: LexicalItem, term: Term) -> Term | None:
    is_name = bool(exemplar.owner)
    constants = (
        (part for part in term.subterms() if not part.reach and (is_name or part.is_symbol)) if exemplar.filler else ()
    )
    return next((constant for constant in constants if fill(exemplar.template, {FILLER: constant}) is term), None)


def _with_proposal(lexicon: Lexicon, phrase: str, proposal: _Proposal, bonus: float) -> Lexicon:
    exemplar, constant = proposal.exemplar, proposal.constant
    if constant and exemplar.owner:
        return replace(lexicon, names=[*lexicon.names, Name(phrase, exemplar.family, constant, bonus)])
    entry = Entry(phrase, proposal.category, proposal.term, round(max(exemplar.phrases.values()) + bonus, 3))
    if constant and exemplar.filler:
        families = {constant: lexicon.families[exemplar.filler]} | lexicon.families
        if lexicon.fitted.ranker and constant not in lexicon.families:
            lexicon = lexicon.with_fitted(ranker=_inherited(lexicon.fitted.ranker, exemplar.filler, constant))
        return replace(lexicon, entries=[*lexicon.entries, entry], families=families)
    if not lexicon.fitted.ranker:
        shared = shared_functions(lexicon.entries, entry.category)
        others = [entry._replace(category=category, term=apply(function, entry.term)) for category, function in shared]
    else:  # a synonym of a word that is in no family has that word's other entries
        same = [each for each in lexicon.entries if each.phrase in exemplar.phrases and proposal.term is exemplar.term]
        others = [each._replace(phrase=phrase) for each in same if each[1:3] != entry[1:3]]
    return replace(lexicon, entries=[*dict.fromkeys([*lexicon.entries, entry, *others])])


def _inherited(ranker: Ranker, old: Term, new: Term) -> Ranker:
    """The ranker, with the weights of an old symbol copied for a new one."""
    rows = {key: row | {new.label: row[old.label]} if old.label in row else row for key, row in ranker.weights.items()}
    own = {(feature, new.label): row for (feature, atom), row in rows.items() if atom == old.label}
    return replace(ranker, weights=own | rows)
