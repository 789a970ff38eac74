"""The learner's two ways in: one pair at a time, and all pairs at once."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from semgram.data.corpus import Corpus, Example, Progress, Report
from semgram.data.tokens import choose_tokenisation
from semgram.errors import LearningError
from semgram.grammar.families import add_names
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.grammar.lexicon_file import entry_line
from semgram.learning.exact.hypotheses import combinations_of
from semgram.learning.exact.lexicons import CategoryNames, ParserCheck, learned_entries, lexicon_of
from semgram.learning.exact.search import FIRST_REPAIR, FULL_EFFORT, MAX_NEW_WORDS, Effort, ExactSearch, Tracer
from semgram.learning.exact.senses import Background, Closure, ExactPair, simplest_first
from semgram.notations.logic import free_variables

PATIENCE = 2  # new words in a pair that is learned from as it comes
_REPLAYS, _REPLAY_STEPS = 3, 500_000  # after a defeat, and if it took no more steps than this
_FEW_PAIRS, _REPLAY_SPACING = 30, 1.2  # past a few pairs, replays grow rarer, so that their total time is linear
_WORDS_SHOWN = 20


class Survivor(NamedTuple):
    """A hypothesis that derives every pair so far. Letters in its categories stand for any category."""

    name: str
    entries: list[Entry]

    def __str__(self) -> str:
        return "\n".join([self.name, *(f"  {entry_line(entry)}" for entry in self.entries)])


class IncrementalLearner:
    def __init__(
        self,
        given: Lexicon,
        trace: Callable[[str], None] | None = None,
        patience: int = PATIENCE,
        closure: Closure | None = None,
    ) -> None:
        # While more pairs may come, one that is hard to analyse had better wait than be guessed at.
        self._effort = Effort(patience, steps=15_000, stages=FIRST_REPAIR + 1, survivors=32, length=2 * patience + 1)
        self._background = Background(given, closure)
        self._names = CategoryNames(given)
        self._search = ExactSearch(self._background, self._effort)
        self._search.tracer = self._tracer = Tracer(trace, self._background, self._names) if trace else None
        self._examples: dict[ExactPair, Example] = {}
        # The pairs that killed every hypothesis in the last replay, and those that have done so since.
        self._defeats, self._fatal = set[ExactPair](), list[ExactPair]()
        self._next_replay = 0.0

    @property
    def waiting(self) -> list[Example]:
        """The pairs that the hypotheses do not derive yet."""
        return [example for pair, example in self._examples.items() if pair in self._search.waiting]

    @property
    def undetermined(self) -> list[str]:
        """The words about which the hypotheses differ."""
        return self._undetermined(self._search)

    def hypotheses(self) -> Iterator[Survivor]:
        """The surviving hypotheses, the simplest first."""
        space = self._search.space
        for hypothesis in combinations_of([tuple(sorted(factor, key=space.rank)) for factor in space.factors]):
            entries = learned_entries(space, hypothesis, self._background)
            named = [entry._replace(category=self._names.of(entry.category)) for entry in entries]
            yield Survivor(hypothesis.name or space.name, named)

    def add(self, example: Example) -> None:
        """Learn from a pair, and from those that were waiting for its words."""
        if not (pair := self.keep(example)):
            return
        self._search.add([pair])
        self._fatal += [each for each in self._search.run(repairs=False) if each not in self._defeats]
        self._fatal = [each for each in self._fatal if each in self._search.waiting]
        if self._fatal and len(self._examples) >= self._next_replay:
            self._replay(self._fatal[-1])
        elif self._tracer and pair in self._search.waiting:
            reason = "the next replay" if pair in self._fatal else "more of its words are known"
            self._tracer.say(pair, f"waits until {reason}")

    def keep(self, example: Example) -> ExactPair | None:
        """Keep a pair for `result` without learning from it now. A repeated one gives None."""
        pair = self._background.pair(example)
        return pair if self._examples.setdefault(pair, example) is example else None

    def result(self, progress: Progress | None = None) -> tuple[Lexicon, Report]:
        """The simplest lexicon for all the pairs. They are replayed simplest first, whatever order they came in."""
        if not self._examples:
            raise LearningError("there are no pairs")
        search = self._finished_search(progress)
        lexicon = lexicon_of(
            search.space, search.space.simplest(), self._background, {pair.start for pair in self._examples}
        )
        check = ParserCheck(lexicon, len(self._background.lexicon.entries), sorted(self._examples, key=simplest_first))
        if contradicted := check.contradicted():
            raise self._failure(contradicted)
        check.prune()
        lexicon, unclear = check.weighed()
        if mistake := next(check.mistakes(set(unclear)), None):
            raise self._failure(mistake)
        notes = []
        if words := self._undetermined(search):
            notes.append(f"Several lexicons fit the pairs; this is the simplest. Undetermined: {_listed(words)}")
        if ambiguous := [repr(self._examples[pair].sentence) for pair in unclear]:
            notes.append(f"Ambiguous, so that the pair's meaning may not be the first reading: {_listed(ambiguous, 3)}")
        return lexicon, Report(len(self._examples), notes=notes)

    def _finished_search(self, progress: Progress | None) -> ExactSearch:
        """A pair that kills every hypothesis may have come too late, so the next replay takes it early."""
        failures: dict[ExactPair, LearningError] = {}
        while True:
            search = ExactSearch(self._background, FULL_EFFORT, failures, progress)
            search.add(list(self._examples))
            if not (defeat := next(search.run(), None) or search.next_waiting()):
                return search
            is_last = defeat in failures or len(failures) == _REPLAYS or search.inference.steps > _REPLAY_STEPS
            failures.setdefault(defeat, self._failure(defeat, len(search.space.new_words(defeat.words))))
            if is_last:
                raise next(iter(failures.values()))

    def _replay(self, fatal: ExactPair) -> None:
        old, tracer, self._search = self._search, self._tracer, ExactSearch(self._background, self._effort)
        self._search.add(list(self._examples))
        self._defeats = set(self._search.run())
        self._fatal = []
        self._next_replay = len(self._examples) * _REPLAY_SPACING * (len(self._examples) > _FEW_PAIRS)
        if tracer:
            tracer.deaths(old.inference, fatal, old.hypotheses_about(fatal))
            tracer.say(fatal, "none is left, so the bounds widen and the pairs are replayed")
            if fatal in self._search.waiting:
                tracer.say(fatal, "waits: no hypothesis derives it along with the others")
            else:
                for hypothesis in self._search.hypotheses_about(fatal)[:1]:
                    tracer.entries(self._search.inference, fatal, hypothesis, fatal.words)
        self._search.tracer = tracer

    def _undetermined(self, search: ExactSearch) -> list[str]:
        return sorted(map(self._background.spelling, search.space.undetermined()), key=str.casefold)

    def _failure(self, pair: ExactPair, new_words: int = 0) -> LearningError:
        example = self._examples[pair]
        cause = f"no lexicon within the exact learner's bounds gives {example.sentence!r} its meaning"
        if new_words > MAX_NEW_WORDS:
            cause += f": {new_words} of its words are new, and a pair may bring {MAX_NEW_WORDS}"
        elif free := free_variables(example.term):
            return LearningError(f"{cause}, in which {free[0]} is a free variable. Is a binder missing?", example.place)
        else:
            cause += " and the other pairs theirs"
        return LearningError(f"{cause}. For noisy or irregular data, use the statistical learner", example.place)


def learn_exactly(
    corpus: Corpus, given: Lexicon, trace: Callable[[str], None] | None = None, progress: Progress | None = None
) -> tuple[Lexicon, Report]:
    learner = IncrementalLearner(
        _given_for(corpus, given), trace, closure=Closure.of([each.term for each in corpus.examples])
    )
    for example in corpus.examples:
        (learner.add if trace else learner.keep)(example)
    lexicon, report = learner.result(progress)
    return lexicon, replace(report, pairs=len(corpus.examples))


def lexicons_for_most(corpus: Corpus, least: float, most_steps: int, given: Lexicon | None = None) -> Iterator[Lexicon]:
    """Lexicons that derive at `least` this share of the pairs. Each later one takes early what defeated the last."""
    closure = Closure.of([each.term for each in corpus.examples])
    background = Background(_given_for(corpus, given or Lexicon()), closure)
    pairs, urgent = dict.fromkeys(map(background.pair, corpus.examples)), set[ExactPair]()
    for _ in range(_REPLAYS):
        search = ExactSearch(background, FULL_EFFORT._replace(haste=most_steps), urgent)
        search.add(list(pairs))
        list(search.run())
        if len(search.waiting) > (1 - least) * len(pairs):
            return
        yield lexicon_of(search.space, search.space.simplest(), background, {pair.start for pair in pairs})
        if search.is_exhausted or not (defeat := search.next_waiting()) or defeat in urgent:
            return
        urgent.add(defeat)


def _given_for(corpus: Corpus, given: Lexicon) -> Lexicon:
    tokenisation = choose_tokenisation(sorted(example.sentence for example in corpus.examples))
    return replace(add_names(given, corpus.names), notation=corpus.notation, tokenisation=tokenisation)


def _listed(items: list[str], most: int = _WORDS_SHOWN) -> str:
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)
