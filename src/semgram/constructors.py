"""The ways to get a Grammar: load one, learn one from all pairs at once, or learn one a pair at a time."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from semgram.api.evaluation import Evaluation, Outcome, evaluate, in_order_of, split
from semgram.api.grammar import Grammar
from semgram.data.corpus import Corpus, Progress
from semgram.data.files import FilePath, read_text
from semgram.data.sources import Sentences, Source, read_corpus, read_examples, read_refusals
from semgram.data.tables import ANY_COLUMNS, Columns
from semgram.grammar.lexicon import APPLICATION, Lexicon
from semgram.grammar.lexicon_file import read_lexicon
from semgram.grammar.nltk_file import is_nltk, read_nltk
from semgram.learning.exact.learner import PATIENCE, IncrementalLearner, Survivor
from semgram.learning.pipeline import Options, learn_lexicon
from semgram.notations import LOGIC, choose_notation
from semgram.parallel import parallel_map
from semgram.parsing.parser import Parser
from semgram.terms.encodings import composed
from semgram.trees.file import is_tree_grammar, read_rules
from semgram.trees.lexicon import to_lexicon

_log = logging.getLogger(__name__)


def load(path: FilePath) -> Grammar:
    """The grammar in a file of semgram's format, of NLTK's for CCG lexicons, or of a tree grammar of pairs."""
    text = read_text(path)
    if is_tree_grammar(text):
        return Grammar(to_lexicon(read_rules(text, str(path))))
    lexicon = (read_nltk if is_nltk(text) else read_lexicon)(text, str(path))
    # Unlike phrases, these are compared with the words of sentences as they stand.
    lexicon.skips = {composed(word): weight for word, weight in lexicon.skips.items()}
    return Grammar(lexicon)


def learn(
    pairs: Source,
    *,
    names: Source = (),
    refuse: Sentences = (),
    notation: str | None = None,
    unordered: Sequence[str] = (),
    columns: Columns = ANY_COLUMNS,
    learner: str | None = None,
    start_from: Grammar | FilePath | None = None,
    rules: str | None = None,
    trace: Callable[[str], None] | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Grammar:
    """A grammar learned from (sentence, meaning) pairs and (phrase, meaning, optional class) names, or their files.

    It keeps the entries of `start_from`, and gives no answer to the sentences of `refuse` and their like.
    The `exact` learner can also learn under wider `rules`, and gives each
    line of its reasoning to `trace`.
    """
    options = Options(learner, _seed(start_from, rules), trace, jobs, progress)
    if notation is None and options.seed and options.seed.notation != LOGIC:
        notation, unordered = options.seed.notation.name, unordered or options.seed.notation.unordered
    corpus = replace(read_corpus(pairs, names, notation, unordered, columns), refusals=read_refusals(refuse))
    return Grammar(*learn_lexicon(corpus, options))


def cross_validate(
    pairs: Source,
    folds: int,
    *,
    refuse: Sentences = (),
    names: Source = (),
    notation: str | None = None,
    unordered: Sequence[str] = (),
    columns: Columns = ANY_COLUMNS,
    learner: str | None = None,
    min_confidence: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Evaluation:
    """The outcome of each pair and each sentence to `refuse`, under a grammar learned from the other folds."""
    options = Options(learner)
    corpus = read_corpus(pairs, names, notation, unordered, columns)
    corpus = replace(corpus, refusals=[*corpus.refusals, *read_refusals(refuse)])
    for example in corpus.set_aside:
        _log.warning("%s: set aside as too long", example.place)
    outcomes, refusals = list[Outcome](), list[Outcome]()
    for fold in parallel_map(partial(_test_fold, options, min_confidence), split(corpus, folds), jobs):
        outcomes += fold.outcomes
        refusals += fold.refusals
        if progress:
            progress("cross-validating", len(outcomes) / len(corpus.examples))
    return Evaluation(in_order_of(corpus.examples, outcomes), in_order_of(corpus.refusals, refusals))


class ExactLearner:
    """Tellier's learner. It defers a pair that has more than `patience` new words until others have taught some.

    >>> learner = ExactLearner()
    >>> learner.add("John runs", "run(john)")
    >>> [hypothesis.name for hypothesis in learner.hypotheses()], learner.undetermined
    (['H1', 'H2'], ['John', 'runs'])
    """

    def __init__(
        self,
        *,
        notation: str = "logic",
        start_from: Grammar | FilePath | None = None,
        rules: str | None = None,
        trace: Callable[[str], None] | None = None,
        patience: int = PATIENCE,
    ) -> None:
        self._notation = choose_notation([], notation)
        seed = replace(_seed(start_from, rules) or Lexicon(), notation=self._notation)
        self._learner = IncrementalLearner(seed, trace, patience)

    def add(self, sentence: str, meaning: object) -> None:
        """Learn from one more pair."""
        self._learner.add(*read_examples([(sentence, meaning)], self._notation))

    def hypotheses(self) -> Iterator[Survivor]:
        """The hypotheses that survive, the simplest first. Independent choices multiply, so there may be many."""
        return self._learner.hypotheses()

    @property
    def undetermined(self) -> list[str]:
        """The words about which the hypotheses differ."""
        return self._learner.undetermined

    @property
    def waiting(self) -> list[str]:
        """The sentences that are deferred, or that no hypothesis derives along with the others."""
        return [example.sentence for example in self._learner.waiting]

    def grammar(self) -> Grammar:
        """The grammar that `learn` would give for all the pairs so far, those that are waiting included."""
        return Grammar(*self._learner.result())


def _seed(start_from: Grammar | FilePath | None, rules: str | None) -> Lexicon | None:
    """The lexicon that learning starts from. Wider rules are given as an empty lexicon that has them."""
    if start_from is None:
        return Lexicon().with_calculus(rules) if rules and rules != APPLICATION else None
    lexicon = (start_from if isinstance(start_from, Grammar) else load(start_from)).lexicon
    return lexicon.with_calculus(rules) if rules else lexicon


def _test_fold(options: Options, min_confidence: float | None, fold: tuple[Corpus, Corpus]) -> Evaluation:
    training, held_out = fold
    parser = Parser(learn_lexicon(training, options)[0])
    return evaluate(parser, held_out.examples, held_out.refusals, min_confidence)
