"""Choosing between the two proposals, the statistical learner's and the textbook lexicon, by description length."""

from collections import defaultdict
from dataclasses import replace

from semgram.data.corpus import Corpus, Example, Progress
from semgram.data.tokens import Tokeniser
from semgram.errors import LearningError
from semgram.grammar.fitted import Evidence
from semgram.grammar.lexicon import SKIP_KNOWN, SKIP_UNKNOWN, TEXT, Lexicon
from semgram.learning.objective import description_length
from semgram.learning.seeding import has_plain_categories
from semgram.learning.statistical.audit import TrainedLexicon, as_trained
from semgram.learning.statistical.buffers import MAX_CHUNKS
from semgram.learning.statistical.crf import train_on
from semgram.learning.statistical.curriculum import induce
from semgram.learning.statistical.shapes import infer_shapes
from semgram.learning.statistical.term_arrays import MAX_NODES, MAX_SYMBOLS
from semgram.learning.statistical.tokenisation import fit_tokeniser
from semgram.learning.textbook import derivations_of, textbook_lexicon
from semgram.parsing.parser import Parser
from semgram.terms import Term

_COMPARED = 1000  # pairs
_SKIP = -10.0  # the weight of passing over a word, which a textbook lexicon does only for a best guess
_RIVALS = 5


def best_proposal(
    corpus: Corpus, tries_textbook: bool, progress: Progress | None, jobs: int, seed: Lexicon | None = None
) -> TrainedLexicon:
    """The textbook lexicon holds the seed. The statistical one does not, and is to be merged with it."""
    try:
        if seed and not has_plain_categories(seed):
            raise LearningError("the statistical learner cannot start from a lexicon with features or var")
        trained = induce(corpus, progress, jobs)
    except LearningError:
        tokeniser = seed.tokeniser() if seed else fit_tokeniser(corpus.examples, corpus.names)
        short, given = _within_limits(corpus, tokeniser), seed.open_classes if seed else ()
        if tries_textbook and short.examples and (textbook := textbook_lexicon(short, tokeniser, given, seed)):
            return _trained(textbook, corpus)
        raise
    tokeniser, open_classes = trained.lexicon.tokeniser(), trained.lexicon.open_classes
    # Any words may be open text, so a grammar that has it cannot be a strict one.
    if not tries_textbook or any(each.accepts == TEXT for each in open_classes):
        return trained
    if not (textbook := textbook_lexicon(short := _within_limits(corpus, tokeniser), tokeniser, open_classes, seed)):
        return trained

    def bits(lexicon: Lexicon) -> float:
        return description_length(lexicon, derivations_of(Parser(lexicon), _spread(short, tokeniser)), tokeniser)

    return _trained(textbook, corpus) if bits(textbook) <= bits(trained.lexicon) else trained


def _within_limits(corpus: Corpus, tokeniser: Tokeniser) -> Corpus:
    return replace(corpus, examples=[example for example in corpus.examples if _fits(example, tokeniser)])


def _fits(example: Example, tokeniser: Tokeniser) -> bool:
    words, term = tokeniser.words(example.sentence), example.term
    return 0 < len(words) <= MAX_CHUNKS and term.size <= MAX_NODES and len(term.symbols()) <= MAX_SYMBOLS


def _spread(corpus: Corpus, tokeniser: Tokeniser) -> list[Example]:
    """A sample of the distinct pairs that does not depend on their order."""
    distinct = {(tokeniser.words(each.sentence), each.term.digest): each for each in corpus.examples}
    return [distinct[key] for key in sorted(distinct)[:: len(distinct) // _COMPARED + 1]]


def _trained(lexicon: Lexicon, corpus: Corpus) -> TrainedLexicon:
    """The textbook lexicon with weights that choose among its readings, and with the shapes of its meanings."""
    parser, tokeniser = Parser(lexicon), lexicon.tokeniser()
    derivations = derivations_of(parser, _spread(_within_limits(corpus, tokeniser), tokeniser))
    derived = {example: derivation for example, derivation in derivations.items() if derivation}
    meanings = defaultdict[tuple[str, ...], set[Term]](set)
    for example in derived:
        meanings[tokeniser.words(example.sentence)].add(example.term)
    ambiguous, rivals_are_right = {}, []
    for example, derivation in derived.items():
        readings = parser.parse(example.sentence, _RIVALS).readings
        if rivals := [reading.term for reading in readings if reading.term is not example.term]:
            ambiguous[example] = derivation
            rivals_are_right += [term in meanings[tokeniser.words(example.sentence)] for term in rivals]
    evidence = Evidence(is_strict=True, rival_rate=round(sum(rivals_are_right) / (len(rivals_are_right) + 1), 3))
    shapes = infer_shapes([*lexicon.fitted.meanings, *(example.term for example in derived)])
    lexicon = train_on(lexicon, ambiguous).with_fitted(evidence=evidence).with_checks(shapes=shapes)
    settings = dict.fromkeys((SKIP_KNOWN, SKIP_UNKNOWN), _SKIP) | lexicon.settings
    trained = as_trained(replace(lexicon, settings=settings), corpus.examples)
    too_long = {pair for pair, rows in trained.examples.items() if not _fits(rows[0], tokeniser)}
    underived = {pair for pair in trained.examples.keys() - too_long if not parser.verdict(pair.sentence, pair.term)}
    return replace(trained, suspects=underived, set_aside=too_long)
