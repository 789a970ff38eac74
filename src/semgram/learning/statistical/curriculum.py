"""The order of the work. A large corpus is learned easiest first, adding only the pairs that still go wrong."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, islice

from semgram.data.corpus import Corpus, Example, Progress
from semgram.data.tokens import Tokeniser
from semgram.errors import LearningError
from semgram.grammar.families import name_of
from semgram.grammar.lexicon import SKIP_KNOWN, Checks, Lexicon
from semgram.kernels.compilation import Array
from semgram.learning.statistical.alignment import END, Pair
from semgram.learning.statistical.audit import Draft, account_of, unaudited
from semgram.learning.statistical.crf import weigh
from semgram.learning.statistical.em import select
from semgram.learning.statistical.factoring import factor
from semgram.learning.statistical.mentions import Case, Mentions, Unit, Words
from semgram.learning.statistical.shapes import infer_shapes
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.term_arrays import dissect
from semgram.learning.statistical.tokenisation import fit_tokeniser
from semgram.learning.statistical.workspace import MAX_UNITS
from semgram.parallel import parallel_map
from semgram.parsing.account import Account
from semgram.parsing.parser import Parser
from semgram.terms import Kind, Term

# In distinct pairs:
_SMALL = 1500  # a corpus that is learned at once
_EASIEST, _SAMPLE = 200, 300  # the first of a larger one
_ERRORS = 50  # added in a pass
_SURVEYED, _MOST = 5000, 20_000  # looked at for sorts and open slots; learned from
_WORTH_WORKERS = 2000

_PASSES = 10
_NOISY = 0.08  # with this share of errors, no small lexicon explains a corpus, and every pair has something to teach
_TOLERATED = 0.0005


def induce(corpus: Corpus, progress: Progress | None = None, jobs: int = 1) -> Draft:
    """Find the entries of a corpus, and fit their weights."""
    tokeniser = fit_tokeniser(corpus.examples, corpus.names)
    alike: dict[tuple[Words, Term], list[Example]] = {}
    for example in corpus.examples:
        alike.setdefault((tokeniser.words(example.sentence), example.term), []).append(example)
    examples = {Case(words, term, found[0].sentence): found for (words, term), found in alike.items()}
    course = _Course(corpus, list(examples), tokeniser, progress or (lambda stage, share: None), jobs)
    lexicon, unseen = course.run(), dict.fromkeys(case for case in examples if case not in course.taken)
    return Draft(
        lexicon, examples, course.readings, course.mentions.language, unseen, course.suspects, course.set_aside
    )


class _Course:
    def __init__(self, corpus: Corpus, cases: list[Case], tokeniser: Tokeniser, progress: Progress, jobs: int) -> None:
        self.cases, self.notation, self.progress, self.jobs = cases, corpus.notation, progress, jobs
        self.names, sample = [name_of(row) for row in corpus.names], cases[:: len(cases) // _SURVEYED + 1]
        self.mentions = Mentions(self.names, sample, tokeniser)
        self.sorts = Sorts([case.term for case in sample], self.mentions)
        self.shapes = infer_shapes([case.term for case in cases])
        self.is_flat = all(token.is_symbol for case in sample for token in case.term.members(Kind.SEQUENCE))
        self.pairs, self.taken, self.set_aside = list[Pair](), dict[Case, None](), set[Case]()
        self.known: Array | None = None
        self.words, self.suspects = Counter[str](), set[Case]()
        self.readings: dict[Case, Account | None] = {}  # by the latest lexicon

    def run(self) -> Lexicon:
        """The lexicon, which has read every case."""
        if len(self.cases) <= _SMALL:
            self._take(self.cases)
            lexicon = self._learn(0, 0.9)
            return self._read_rest(lexicon)
        rest = random.Random(0).sample(self.cases, len(self.cases))
        easiest = sorted(rest, key=lambda case: len(case.words) + case.term.size)
        self._take(easiest[:_EASIEST] + rest[:_SAMPLE])
        self._cover(easiest, _SMALL)
        for turn in range(1, _PASSES + 1):
            lexicon = self._learn(1 - 1 / turn, 0.5 / turn / (turn + 1))
            rest = [case for case in rest if case not in self.taken]
            is_last = turn == _PASSES or len(self.taken) >= _MOST
            wrong = list(islice(self._errors(lexicon, rest), None if is_last else _ERRORS))
            checked = rest.index(wrong[-1]) + 1 if len(wrong) == _ERRORS else len(rest)
            is_done = checked == len(rest) and len(wrong) <= _TOLERATED * checked
            if is_last or not self._cover(easiest, _MOST) and is_done:
                break
            is_noisy = len(wrong) > _NOISY * checked and not self.is_flat
            self._take(rest[: _MOST - len(self.taken)] if is_noisy else wrong)
            rest = rest[checked:] + rest[:checked]
        return self._read_rest(lexicon)

    def _read_rest(self, lexicon: Lexicon) -> Lexicon:
        list(self._errors(lexicon, [case for case in self.cases if case not in self.readings]))
        return lexicon

    def _take(self, cases: Sequence[Case]) -> None:
        for case in cases:
            if case not in self.taken:
                self.taken[case] = None
                self.words.update(case.words)
                units, anatomy = self.mentions.units(case.words, case.term), dissect(case.term, self.sorts)
                if anatomy and 0 < len(units) <= MAX_UNITS:
                    self.pairs.append(Pair(*case, [*units, Unit(len(case.words), len(case.words), END)], anatomy))
                else:
                    self.set_aside.add(case)

    def _cover(self, cases: Sequence[Case], most: int) -> bool:
        """Take cases until each word is seen twice, and say whether any were needed."""
        before = len(self.taken)
        for case in cases:
            if len(self.taken) < most and min(map(self.words.__getitem__, case.words), default=2) < 2:
                self._take([case])
        return len(self.taken) > before

    def _learn(self, done: float, share: float) -> Lexicon:
        """Learn from the pairs taken so far, which is this share of the work."""
        if not self.pairs:
            raise LearningError("there is no pair to learn from")
        self.progress("finding entries", done)
        known = self.known if len(self.pairs) > _SMALL else None
        selection = select(self.pairs, self.mentions.family_of, self.is_flat, known, self._jobs_for(self.pairs))
        factored, self.known = factor(self.pairs, selection, self.sorts, self.names), selection.known
        lexicon, tokeniser = factored.lexicon, self.mentions.tokeniser
        lexicon.notation, lexicon.tokenisation = self.notation, tokeniser.tokenisation
        lexicon.checks = Checks(shapes=self.shapes)
        lexicon.skips |= dict.fromkeys(sorted(tokeniser.kept - lexicon.skips.keys()), lexicon.settings[SKIP_KNOWN])
        self.suspects = {
            Case(pair.words, pair.term, pair.sentence) for pair in compress(self.pairs, selection.is_suspect)
        }
        lexicon = weigh(
            self.pairs, selection, factored, lambda part: self.progress("weighing", done + share * (1 + 2 * part) / 3)
        )
        lexicon, self.readings = unaudited(lexicon, lexicon.skips), {}
        self.progress("checking", done + share)
        return lexicon

    def _errors(self, lexicon: Lexicon, cases: Sequence[Case]) -> Iterator[Case]:
        accounts = parallel_map(partial(account_of, Parser(lexicon)), cases, self._jobs_for(cases), 250)
        for case, account in zip(cases, accounts, strict=True):
            self.readings[case] = account
            if not (account and self.notation.agree(account.term, case.term)):
                yield case

    def _jobs_for(self, work: Sequence[object]) -> int:
        return self.jobs if len(work) >= _WORTH_WORKERS else 1
