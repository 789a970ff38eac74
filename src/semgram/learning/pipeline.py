"""Learning from start to finish. `learn` and `cross_validate` both run `learn_lexicon`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from semgram.data.corpus import Corpus, Example, Progress, Report
from semgram.errors import SemgramError
from semgram.generation.language_model import with_language_model
from semgram.grammar.classes import with_meanings
from semgram.grammar.lexicon import APPLICATION, Lexicon
from semgram.learning.exact import learn_exactly
from semgram.learning.seeding import merged_with_seed, with_samples
from semgram.notations.logic import free_variables
from semgram.terms import Kind

STATISTICAL, EXACT = LEARNERS = ("statistical", "exact")


@dataclass(frozen=True)
class Options:
    learner: str | None = None  # by default both search, and the better result is kept
    seed: Lexicon | None = None  # a lexicon to start from, all of which is kept
    trace: Callable[[str], None] | None = None
    jobs: int = 1
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.learner not in (None, *LEARNERS):
            raise SemgramError(f"there is no learner {self.learner!r}; choose from {', '.join(LEARNERS)}")
        if self.learner != EXACT and (self.trace or (self.seed and self.seed.calculus != APPLICATION)):
            raise SemgramError("only the exact learner has a trace, or rules beyond application")


def learn_lexicon(corpus: Corpus, options: Options) -> tuple[Lexicon, Report]:
    lexicon, report = (_exactly if options.learner == EXACT else _in_stages)(corpus, options)
    return lexicon, report.including(corpus.set_aside)


def _exactly(corpus: Corpus, options: Options) -> tuple[Lexicon, Report]:
    seed = options.seed or Lexicon()
    lexicon, report = learn_exactly(corpus, seed, options.trace, options.progress)
    refusals = dict.fromkeys([*seed.checks.refusals, *(example.sentence for example in corpus.refusals)])
    return lexicon.with_checks(refusals=list(refusals)), report


def _in_stages(corpus: Corpus, options: Options) -> tuple[Lexicon, Report]:
    # These load numba, which takes long to import.
    from semgram.learning.choice import best_proposal
    from semgram.learning.statistical.audit import audit

    # Sums, ties and samples all go by the order of the pairs, so it must not be the file's.
    given = {example: at for at, example in enumerate(corpus.examples)}
    corpus = replace(corpus, examples=sorted(corpus.examples, key=lambda each: (each.term.digest, each.sentence)))
    if options.seed:
        lexicon, report = _from_seed(corpus, replace(options.seed, notation=corpus.notation), options)
    else:
        trained = best_proposal(corpus, not options.learner, options.progress, options.jobs)  # entries and weights
        lexicon, report = audit(trained, [each.sentence for each in corpus.refusals])  # the evidence for refusing
    lexicon = with_meanings(lexicon, [example.term for example in corpus.examples])  # for exports
    lexicon = with_language_model(lexicon, corpus.examples)  # for generation
    unexplained, set_aside = (sorted(some, key=given.__getitem__) for some in (report.unexplained, report.set_aside))
    return lexicon, Report(report.pairs, unexplained, set_aside, _unbound(unexplained, corpus))


def _unbound(examples: list[Example], corpus: Corpus) -> list[str]:
    """A note on the first pair that has a free variable, in a corpus whose other meanings bind theirs."""
    suspects = [(each, free[0]) for each in examples if (free := free_variables(each.term))]
    if not suspects or not any(part.kind is Kind.LAMBDA for each in corpus.examples for part in each.term.subterms()):
        return []
    return [f"{each.place}: {name} is a free variable. Is a binder missing?" for each, name in suspects[:1]]


def _from_seed(corpus: Corpus, seed: Lexicon, options: Options) -> tuple[Lexicon, Report]:
    from semgram.learning.choice import best_proposal
    from semgram.learning.statistical.audit import audit, trained_with_seed

    training, refusals = with_samples(corpus, seed), [each.sentence for each in corpus.refusals]
    is_statistical = bool(options.learner or seed.fitted.ranker and not seed.fitted.is_strict)
    trained = best_proposal(training, not is_statistical, options.progress, options.jobs, seed)
    set_aside = trained.set_aside
    if not trained.lexicon.fitted.is_strict:
        merged = merged_with_seed(audit(trained, refusals)[0], seed, training.examples)
        trained = replace(trained_with_seed(merged, training.examples, seed), set_aside=set_aside)
    lexicon, report = audit(trained, [*seed.checks.refusals, *refusals], seed)
    return lexicon, report.of_only(corpus.examples)
