"""The order of the work. A large corpus is learned easiest first, adding only the pairs that still go wrong."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, islice

from semgram.data.corpus import Corpus, Example, Progress
from semgram.data.tokens import Tokeniser, Words
from semgram.errors import LearningError
from semgram.grammar.families import name_of
from semgram.grammar.lexicon import SKIP_KNOWN, Checks, Lexicon
from semgram.kernels.compilation import Array
from semgram.learning.statistical.alignment import END, ChunkedPair
from semgram.learning.statistical.audit import RowsByPair, TrainedLexicon, account_of, unaudited
from semgram.learning.statistical.buffers import MAX_CHUNKS
from semgram.learning.statistical.crf import train
from semgram.learning.statistical.em import EMResult, run_em
from semgram.learning.statistical.factoring import factor
from semgram.learning.statistical.mentions import Chunk, Mentions, TokenisedPair
from semgram.learning.statistical.shapes import infer_shapes
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.term_arrays import as_arrays
from semgram.learning.statistical.tokenisation import fit_tokeniser
from semgram.parallel import parallel_map
from semgram.parsing.account import Account
from semgram.parsing.lookup import INFERRED
from semgram.parsing.parser import Parser
from semgram.terms import Kind, Term

# These count distinct pairs.
_SMALL = 1500  # a corpus of up to this size is learned in one pass
_EASIEST, _SAMPLE = 200, 300  # what the first pass over a larger corpus takes
_ERRORS = 50  # wrongly parsed pairs that each later pass adds
_SURVEYED, _MOST = 5000, 20_000  # the most that sorts and open slots are found from, and that are learned from
_WORTH_WORKERS = 2000

_PASSES = 10
_NOISY = 0.08  # with this share of errors, no small lexicon explains a corpus, and every pair has something to teach
_TOLERATED = 0.0005  # with this share of errors, learning stops


def induce(corpus: Corpus, progress: Progress | None = None, jobs: int = 1) -> TrainedLexicon:
    """Find the entries of a corpus, and fit their weights."""
    tokeniser = fit_tokeniser(corpus.examples, corpus.names)
    alike: dict[tuple[Words, Term], list[Example]] = {}
    for example in corpus.examples:
        alike.setdefault((tokeniser.words(example.sentence), example.term), []).append(example)
    examples = {TokenisedPair(words, term, found[0].sentence): found for (words, term), found in alike.items()}
    return _Curriculum(corpus, examples, tokeniser, progress or (lambda stage, share: None), jobs).run()


class _Curriculum:
    """Holds what is known of the whole corpus, and the pairs that have been taken to learn from so far."""

    def __init__(
        self, corpus: Corpus, examples: RowsByPair, tokeniser: Tokeniser, progress: Progress, jobs: int
    ) -> None:
        self.examples, self.notation, self.progress, self.jobs = examples, corpus.notation, progress, jobs
        self.pairs, self.names = list(examples), [name_of(row) for row in corpus.names]
        sample = self.pairs[:: len(self.pairs) // _SURVEYED + 1]
        self.mentions = Mentions(self.names, sample, tokeniser)
        self.shapes = infer_shapes([pair.term for pair in self.pairs])
        self.sorts = Sorts([pair.term for pair in sample], self.mentions, self.shapes)
        # A flat meaning, such as `JUMP JUMP WALK`, is a plain sequence of symbols.
        self.is_flat = all(token.is_symbol for pair in sample for token in pair.term.members(Kind.SEQUENCE))
        self.taken, self.words = set[TokenisedPair](), Counter[str]()
        self.chunked, self.set_aside = list[ChunkedPair](), set[TokenisedPair]()  # each taken pair is in one of these
        # From the latest pass:
        self.known: Array | None = None
        self.suspects: set[TokenisedPair] = set()
        self.accounts: dict[TokenisedPair, Account | None] = {}

    def run(self) -> TrainedLexicon:
        lexicon = self._learn_at_once() if len(self.pairs) <= _SMALL else self._learn_easiest_first()
        list(self._errors(lexicon, [pair for pair in self.pairs if pair not in self.accounts]))  # parse the rest
        language, unseen = self.mentions.language, dict.fromkeys(pair for pair in self.pairs if pair not in self.taken)
        return TrainedLexicon(lexicon, self.examples, self.accounts, language, unseen, self.suspects, self.set_aside)

    def _run_pass(self, done: float, share: float) -> Lexicon:
        """Learn from the pairs taken so far. Of all the work, `done` is behind and this pass is a further `share`."""

        def tick(stage: str, part: float) -> None:
            self.progress(stage, done + share * part)

        tick("finding entries", 0)
        em = self._find_entries()
        factored = factor(self.chunked, em, self.sorts, self.names)
        self._add_corpus_settings(factored.lexicon)
        lexicon = train(self.chunked, em, factored, lambda part: tick("weighing", (1 + 2 * part) / 3))
        tick("checking", 1)
        return unaudited(lexicon, lexicon.skips)

    def _find_entries(self) -> EMResult:
        if not self.chunked:
            raise LearningError("there is no pair to learn from")
        known = self.known if len(self.chunked) > _SMALL else None
        em = run_em(self.chunked, self.mentions.family_of, self.is_flat, known, self._jobs_for(self.chunked))
        suspects = {
            TokenisedPair(pair.words, pair.term, pair.sentence) for pair in compress(self.chunked, em.is_suspect)
        }
        self.known, self.suspects, self.accounts = em.known, suspects, {}
        return em

    def _add_corpus_settings(self, lexicon: Lexicon) -> None:
        """Give the lexicon the notation, shapes and tokenisation of the corpus. A mark that is a word needs a skip."""
        tokeniser = self.mentions.tokeniser
        lexicon.notation, lexicon.tokenisation = self.notation, tokeniser.tokenisation
        lexicon.checks = Checks(shapes=self.shapes)
        lexicon.skips |= dict.fromkeys(sorted(tokeniser.kept - lexicon.skips.keys()), lexicon.settings[SKIP_KNOWN])

    def _learn_at_once(self) -> Lexicon:
        self._take(self.pairs)
        return self._run_pass(0, 0.9)

    def _learn_easiest_first(self) -> Lexicon:
        rest = random.Random(0).sample(self.pairs, len(self.pairs))
        easiest = sorted(rest, key=lambda pair: len(pair.words) + pair.term.size)
        self._take(easiest[:_EASIEST] + rest[:_SAMPLE])
        self._cover(easiest, _SMALL)
        is_confirmed = False
        for turn in range(1, _PASSES + 1):
            lexicon = self._run_pass(1 - 1 / turn, 0.5 / turn / (turn + 1))
            rest = [pair for pair in rest if pair not in self.taken]
            is_last = turn == _PASSES or len(self.taken) >= _MOST
            wrong = list(islice(self._errors(lexicon, rest), None if is_last else _ERRORS))
            checked = rest.index(wrong[-1]) + 1 if len(wrong) == _ERRORS else len(rest)
            is_done = checked == len(rest) and len(wrong) <= _TOLERATED * checked
            if is_last:
                break
            if is_done and not is_confirmed:
                is_confirmed, is_done = True, not self._confirm()
            if not self._cover(easiest, _MOST) and is_done:
                break
            is_noisy = len(wrong) > _NOISY * checked and not self.is_flat
            self._take(rest[: _MOST - len(self.taken)] if is_noisy else wrong)
            rest = rest[checked:] + rest[:checked]
        return lexicon

    def _take(self, pairs: Sequence[TokenisedPair]) -> None:
        for pair in pairs:
            if pair not in self.taken:
                self.taken.add(pair)
                self.words.update(pair.words)
                chunks, arrays = self.mentions.chunks(pair.words, pair.term), as_arrays(pair.term, self.sorts)
                if arrays and 0 < len(chunks) <= MAX_CHUNKS:
                    end = Chunk(len(pair.words), len(pair.words), END)
                    self.chunked.append(ChunkedPair(*pair, [*chunks, end], arrays))
                else:
                    self.set_aside.add(pair)

    def _cover(self, pairs: Sequence[TokenisedPair], most: int) -> bool:
        """Take pairs until each word is seen twice, and say whether any were needed."""
        before = len(self.taken)
        for pair in pairs:
            if len(self.taken) < most and min(map(self.words.__getitem__, pair.words), default=2) < 2:
                self._take([pair])
        return len(self.taken) > before

    def _confirm(self) -> bool:
        """Take a pair for each word that was read in a frame that it is not listed with, and say whether any was."""
        pairs = {
            segment.token: pair
            for pair, account in self.accounts.items()
            for segment in (account.segments if account else ())
            if segment.source == INFERRED
        }
        self._take(list(pairs.values()))
        return bool(pairs)

    def _errors(self, lexicon: Lexicon, pairs: Sequence[TokenisedPair]) -> Iterator[TokenisedPair]:
        """Parse the pairs, keep their accounts, and yield those that get a wrong meaning or none."""
        accounts = parallel_map(partial(account_of, Parser(lexicon)), pairs, self._jobs_for(pairs), 250)
        for pair, account in zip(pairs, accounts, strict=True):
            self.accounts[pair] = account
            if not (account and self.notation.agree(account.term, pair.term)):
                yield pair

    def _jobs_for(self, work: Sequence[object]) -> int:
        return self.jobs if len(work) >= _WORTH_WORKERS else 1
