"""Learning from start to finish. `learn` and `cross_validate` both run `learn_lexicon`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from semgram.data.corpus import Corpus, Progress, Report
from semgram.errors import SemgramError
from semgram.generation.language_model import with_language_model
from semgram.grammar.classes import with_meanings
from semgram.grammar.lexicon import APPLICATION, Lexicon
from semgram.learning.exact import learn_exactly
from semgram.learning.seeding import checked_seed, merged_with_seed, with_samples

STATISTICAL, EXACT = LEARNERS = ("statistical", "exact")


@dataclass(frozen=True)
class Options:
    learner: str = STATISTICAL
    seed: Lexicon | None = None  # a lexicon to start from, all of which is kept
    trace: Callable[[str], None] | None = None
    jobs: int = 1
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.learner not in LEARNERS:
            raise SemgramError(f"there is no learner {self.learner!r}; choose from {', '.join(LEARNERS)}")
        if self.learner == STATISTICAL and (self.trace or (self.seed and self.seed.calculus != APPLICATION)):
            raise SemgramError("only the exact learner has a trace, or rules beyond application")


def learn_lexicon(corpus: Corpus, options: Options) -> tuple[Lexicon, Report]:
    lexicon, report = (_exactly if options.learner == EXACT else _statistically)(corpus, options)
    return lexicon, report.including(corpus.set_aside)


def _exactly(corpus: Corpus, options: Options) -> tuple[Lexicon, Report]:
    seed = options.seed or Lexicon()
    lexicon, report = learn_exactly(corpus, seed, options.trace, options.progress)
    refusals = dict.fromkeys([*seed.checks.refusals, *(example.sentence for example in corpus.refusals)])
    return lexicon.with_checks(refusals=list(refusals)), report


def _statistically(corpus: Corpus, options: Options) -> tuple[Lexicon, Report]:
    # These load numba, which takes long to import.
    from semgram.learning.statistical.audit import audit, trained_with_seed
    from semgram.learning.statistical.curriculum import induce

    seed, refusals = options.seed and checked_seed(options.seed, corpus), [each.sentence for each in corpus.refusals]
    training = with_samples(corpus, seed) if seed else corpus
    trained = induce(training, options.progress, options.jobs)  # the entries and their weights
    lexicon, report = audit(trained, refusals)  # the evidence by which readings are refused
    if seed:
        trained = trained_with_seed(merged_with_seed(lexicon, seed, training.examples), training.examples, seed)
        lexicon, merged = audit(trained, [*seed.checks.refusals, *refusals], seed)
        report = replace(report, unexplained=merged.unexplained).of_only(corpus.examples)
    lexicon = with_meanings(lexicon, [example.term for example in corpus.examples])  # for exports
    return with_language_model(lexicon, corpus.examples), report  # for generation
