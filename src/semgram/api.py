"""The Python API: learn or load a grammar, then parse with it."""

import copy
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Self

from semgram.data.files import FilePath, is_text, read_text, write_text
from semgram.data.rows import ANY_COLUMNS, Columns
from semgram.errors import LimitError, SemgramError
from semgram.grammar.classes import with_meanings
from semgram.grammar.lexicon import APPLICATION, Lexicon
from semgram.grammar.lexicon_file import read_lexicon, write_lexicon
from semgram.grammar.names import add_names
from semgram.grammar.nltk_file import is_nltk, read_nltk
from semgram.grammar.tree_file import is_tree_grammar, read_rules
from semgram.grammar.tree_lexicon import to_lexicon
from semgram.grammar.types import category_types
from semgram.learning.corpus import Corpus, Example, Progress, Report
from semgram.learning.evaluation import Evaluation, Judge, Outcome, in_order_of, questions, split
from semgram.learning.sources import (
    Sentences,
    Source,
    read_corpus,
    read_examples,
    read_meaning,
    read_names,
    read_refusals,
)
from semgram.limits import MAX_READINGS, MAX_SENTENCES
from semgram.notations import LOGIC
from semgram.parallel import parallel_map
from semgram.parsing.result import Result
from semgram.parsing.symbolic import SymbolicParser, needs_symbolic, with_calculus
from semgram.terms.encodings import composed

if TYPE_CHECKING:
    from semgram.generation.generator import Generation, Generator
    from semgram.generation.sampling import Pair
    from semgram.parsing.parser import Parser

STATISTICAL, EXACT = LEARNERS = ("statistical", "exact")
SENTENCES_PER_BATCH = 250

_log = logging.getLogger(__name__)


class Grammar:
    """A lexicon, ready to use. Several threads may share one."""

    def __init__(self, lexicon: Lexicon, report: Report | None = None) -> None:
        self.lexicon, self.report = lexicon, report

    def parse(self, sentence: str, *, best: int = 1, min_confidence: float | None = None) -> Result:
        """Up to `best` distinct meanings of a sentence, or why it has none."""
        if not 1 <= best <= MAX_READINGS:
            raise LimitError(f"cannot give {best:,} meanings: ask for 1 to {MAX_READINGS:,}")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise SemgramError(f"the least confidence must be from 0 to 1, not {min_confidence}")
        if not is_text(sentence):
            return Result(sentence, reason="the sentence is not UTF-8 text")
        return self._parser.parse(sentence, best, min_confidence)

    def parse_all(
        self, sentences: Iterable[str], *, best: int = 1, min_confidence: float | None = None, jobs: int = 1
    ) -> Iterator[Result]:
        """The result of each sentence in turn, worked out by `jobs` processes."""
        if isinstance(sentences, str):
            raise TypeError("parse_all takes sentences; parse takes one")
        parse = partial(self.parse, best=best, min_confidence=min_confidence)
        return parallel_map(parse, sentences, jobs, SENTENCES_PER_BATCH)

    def generate(self, meaning: object, *, best: int = 1) -> "Generation":
        """Up to `best` sentences that parse to a meaning, which is text or a JSON value; or why there are none."""
        if not 1 <= best <= MAX_SENTENCES:
            raise LimitError(f"cannot give {best:,} sentences: ask for 1 to {MAX_SENTENCES:,}")
        return self._generator.generate(read_meaning(meaning, self.lexicon.notation), best)

    def sample(self, count: int, *, seed: int = 0) -> Iterator["Pair"]:
        """Random (sentence, meaning) pairs with distinct sentences: `count` of them, or all that can be found."""
        from semgram.generation.sampling import Sampler

        return islice(Sampler(self._generator, seed).pairs(), count)

    def teach(self, sentence: str, meaning: object, *, word: str | None = None) -> Self:
        """A grammar that also knows the sentence's one new word, or `word`, as this pair shows it."""
        from semgram.learning.teaching import teach

        (example,) = read_examples([(sentence, meaning)], self.lexicon.notation)
        grammar, lexicon = copy.copy(self), teach(self._generator, example, word, _parser_of)
        grammar.lexicon = with_meanings(lexicon, [*lexicon.meanings, example.term]) if lexicon.meanings else lexicon
        return grammar

    def with_names(self, names: Source) -> Self:
        """A grammar that also knows these (phrase, meaning, optional class) names."""
        grammar = copy.copy(self)
        grammar.lexicon = add_names(self.lexicon, read_names(names, self.lexicon.notation))
        families = {frame.family for frame in self.lexicon.frames}
        for family, count in Counter(name.family for name in grammar.lexicon.names[len(self.lexicon.names) :]).items():
            if family not in families:
                _log.warning(
                    "the grammar has no use for the class %r, so %s of the names cannot be parsed", family, count
                )
        return grammar

    def with_rules(self, rules: str) -> Self:
        """A grammar whose phrases combine by `application`, by `composition` too, or by the `lambek` calculus."""
        grammar = copy.copy(self)
        grammar.lexicon = with_calculus(self.lexicon, rules)
        return grammar

    def types(self, basic: Mapping[str, str] | None = None) -> dict[str, str]:
        """Each category's type, such as `<e,t>`, given those of some `basic` ones; it checks that every entry fits."""
        return category_types(self.lexicon.entries, basic)

    def evaluate(
        self,
        pairs: Source,
        *,
        refuse: Sentences = (),
        columns: Columns = ANY_COLUMNS,
        min_confidence: float | None = None,
        jobs: int = 1,
    ) -> Evaluation:
        """How the grammar's answers compare with the pairs' meanings, and whether it answers what it must `refuse`.

        That is a file, or any mixture of sentences as `str` and files as `Path`.
        """
        examples = read_examples(pairs, self.lexicon.notation, columns)
        return self._judge(examples, read_refusals(refuse), min_confidence, jobs)

    def save(self, path: FilePath) -> None:
        write_text(path, write_lexicon(self.lexicon))

    def export(self, to: str) -> str:
        """The text of a CCG lexicon for `nltk`, or of the grammar of the meanings in `lark` or `gbnf`."""
        from semgram.export import export

        return export(self.lexicon, to)

    def __repr__(self) -> str:
        return f"<Grammar of {len(self.lexicon.entries):,} entries in {self.lexicon.notation.name} notation>"

    def _repr_html_(self) -> str:
        from semgram.display.markup import lexicon_html

        return lexicon_html(self.lexicon)

    def __getstate__(self) -> dict[str, object]:
        """A copy builds its own parser and generator."""
        return {name: value for name, value in vars(self).items() if name not in ("_parser", "_generator")}

    def _judge(
        self, pairs: list[Example], refusals: list[Example], min_confidence: float | None, jobs: int = 1
    ) -> Evaluation:
        judge = Judge(partial(self.parse, min_confidence=min_confidence), self.lexicon)
        outcomes = list(parallel_map(judge, questions(pairs, refusals), jobs, SENTENCES_PER_BATCH))
        return Evaluation(outcomes[: len(pairs)], outcomes[len(pairs) :])

    @cached_property
    def _parser(self) -> "Parser | SymbolicParser":
        if needs_symbolic(self.lexicon):
            return SymbolicParser(self.lexicon)
        from semgram.parsing.parser import Parser  # numba takes long to import

        return Parser(self.lexicon)

    @cached_property
    def _generator(self) -> "Generator":
        from semgram.generation.generator import Generator

        return Generator(self.lexicon, self.parse)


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
    learner: str = STATISTICAL,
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
    _check_learner(learner)
    if learner == STATISTICAL and (trace or rules not in (None, APPLICATION)):
        raise SemgramError("only the exact learner has a trace, or rules beyond application")
    seed = starting_lexicon(start_from, rules)
    if notation is None and seed.notation != LOGIC:
        notation, unordered = seed.notation.name, unordered or seed.notation.unordered
    corpus = replace(read_corpus(pairs, names, notation, unordered, columns), refusals=read_refusals(refuse))
    if learner == EXACT:
        grammar = _learn_exactly(corpus, seed, trace, progress)
    else:
        grammar = _with_usage(_learn(corpus, progress, jobs, None if start_from is None else seed), corpus)
    grammar.report = (grammar.report or Report()).including(corpus.set_aside)
    return grammar


def starting_lexicon(start_from: Grammar | FilePath | None, rules: str | None) -> Lexicon:
    if start_from is not None and not isinstance(start_from, Grammar):
        start_from = load(start_from)
    lexicon = start_from.lexicon if start_from else Lexicon()
    return with_calculus(lexicon, rules) if rules else lexicon


def cross_validate(
    pairs: Source,
    folds: int,
    *,
    refuse: Sentences = (),
    names: Source = (),
    notation: str | None = None,
    unordered: Sequence[str] = (),
    columns: Columns = ANY_COLUMNS,
    learner: str = STATISTICAL,
    min_confidence: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Evaluation:
    """The outcome of each pair and each sentence to `refuse`, under a grammar learned from the other folds."""
    _check_learner(learner)
    corpus = read_corpus(pairs, names, notation, unordered, columns)
    corpus = replace(corpus, refusals=[*corpus.refusals, *read_refusals(refuse)])
    for example in corpus.set_aside:
        _log.warning("%s: set aside as too long", example.place)
    outcomes, refusals = list[Outcome](), list[Outcome]()
    for fold in parallel_map(partial(_test_fold, learner, min_confidence), split(corpus, folds), jobs):
        outcomes += fold.outcomes
        refusals += fold.refusals
        if progress:
            progress("cross-validating", len(outcomes) / len(corpus.examples))
    return Evaluation(in_order_of(corpus.examples, outcomes), in_order_of(corpus.refusals, refusals))


def _check_learner(learner: str) -> None:
    if learner not in LEARNERS:
        raise SemgramError(f"there is no learner {learner!r}; choose from {', '.join(LEARNERS)}")


def _learn_exactly(
    corpus: Corpus, start: Lexicon, trace: Callable[[str], None] | None = None, progress: Progress | None = None
) -> Grammar:
    from semgram.learning.exact import learn_exactly

    lexicon, report = learn_exactly(corpus, start, trace, progress)
    refusals = dict.fromkeys([*start.refusals, *(example.sentence for example in corpus.refusals)])
    return Grammar(replace(lexicon, refusals=list(refusals)), report)


def _learn(corpus: Corpus, progress: Progress | None = None, jobs: int = 1, seed: Lexicon | None = None) -> Grammar:
    from semgram.learning.seeding import learn_from_seed
    from semgram.learning.statistical import learn_lexicon

    learner = partial(learn_lexicon, progress=progress, jobs=jobs)
    lexicon, report = learn_from_seed(corpus, seed, learner, _parser_of) if seed else learner(corpus)
    return Grammar(with_meanings(lexicon, [*lexicon.meanings, *(example.term for example in corpus.examples)]), report)


def _parser_of(lexicon: Lexicon) -> Callable[..., Result]:
    return Grammar(lexicon).parse


def _with_usage(grammar: Grammar, corpus: Corpus) -> Grammar:
    from semgram.generation.usage import count_usage

    grammar.lexicon.usage |= count_usage(grammar.lexicon, corpus.examples, partial(grammar.parse, min_confidence=0))
    return grammar


def _test_fold(learner: str, min_confidence: float | None, fold: tuple[Corpus, Corpus]) -> Evaluation:
    corpus, held_out = fold
    grammar = _learn(corpus) if learner == STATISTICAL else _learn_exactly(corpus, Lexicon())
    return grammar._judge(held_out.examples, held_out.refusals, min_confidence)
