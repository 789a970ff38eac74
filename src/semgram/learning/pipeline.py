"""Learning from start to finish. `learn` and `cross_validate` both run `learn_lexicon`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from semgram.data.corpus import Corpus, Example, Progress, Report
from semgram.errors import SemgramError
from semgram.generation.language_model import with_language_model
from semgram.grammar.classes import with_meanings
from semgram.grammar.lexicon import APPLICATION, Lexicon
from semgram.learning.exact import learn_exactly
from semgram.learning.seeding import checked_seed, merged_with_seed, with_samples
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

    if options.seed:
        lexicon, report = _from_seed(corpus, replace(options.seed, notation=corpus.notation), options)
    else:
        trained = best_proposal(corpus, not options.learner, options.progress, options.jobs)  # entries and weights
        lexicon, report = audit(trained, [each.sentence for each in corpus.refusals])  # the evidence for refusing
    lexicon = with_meanings(lexicon, [example.term for example in corpus.examples])  # for exports
    lexicon = with_language_model(lexicon, corpus.examples)  # for generation
    return lexicon, replace(report, notes=[*report.notes, *_unbound(report.unexplained, corpus)])


def _unbound(examples: list[Example], corpus: Corpus) -> list[str]:
    """A note on the first pair that has a free variable, in a corpus whose other meanings bind theirs."""
    suspects = [(each, free[0]) for each in examples if (free := free_variables(each.term))]
    if not suspects or not any(part.kind is Kind.LAMBDA for each in corpus.examples for part in each.term.subterms()):
        return []
    return [f"{each.place}: {name} is a free variable. Is a binder missing?" for each, name in suspects[:1]]


def _from_seed(corpus: Corpus, seed: Lexicon, options: Options) -> tuple[Lexicon, Report]:
    from semgram.learning.choice import best_proposal, extended_textbook
    from semgram.learning.statistical.audit import audit, trained_with_seed

    refusals, is_textbook = [each.sentence for each in corpus.refusals], seed.fitted.is_strict and not options.learner
    training = with_samples(corpus, seed if is_textbook else checked_seed(seed))
    if is_textbook and (trained := extended_textbook(seed, corpus, training)):
        lexicon, report = audit(trained, [*seed.checks.refusals, *refusals], seed)
        return lexicon, report.of_only(corpus.examples)
    lexicon, report = audit(best_proposal(training, False, options.progress, options.jobs), refusals)
    trained = trained_with_seed(merged_with_seed(lexicon, seed, training.examples), training.examples, seed)
    lexicon, merged = audit(trained, [*seed.checks.refusals, *refusals], seed)
    return lexicon, replace(report, unexplained=merged.unexplained).of_only(corpus.examples)
