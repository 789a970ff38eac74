"""Choosing among a sentence's readings. The chart ranks them by their weights; an objection then counts against one."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from semgram.parsing.account import SKIPPED, Account, Objection
from semgram.parsing.attempt import Attempt, Candidate
from semgram.parsing.confidence import MIN_CONFIDENCE, confidence_in
from semgram.parsing.derivation import Derivation
from semgram.parsing.lookup import GUESSES
from semgram.parsing.objections import objections_to
from semgram.parsing.vocabulary import Vocabulary
from semgram.terms import Term

_OBJECTION = 2.0  # what each takes from a reading's score
_CLEAR = 0.9  # a best reading with this agreement, and no objection, needs no comparison with its rivals
_RIVALS, _WINDOW = 5, 3.0  # how many are compared, of those that could come this near it
_SEARCHED = 50  # readings, for the meaning that a training pair gives its sentence


class Verdict(NamedTuple):
    derivation: Derivation
    meaning: str  # in the grammar's notation
    account: Account
    objections: list[Objection]
    confidence: float = 0.0

    def is_answer(self, min_confidence: float) -> bool:
        return self.confidence >= min_confidence and not self.objections

    @property
    def merit(self) -> float:
        return self.account.score - _OBJECTION * len(self.objections)


class Judge:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.lexicon, words = vocabulary, vocabulary.lexicon, vocabulary.tokeniser.words
        self.evidence, checks = self.lexicon.fitted.evidence, self.lexicon.checks
        self._pairs = {words(text): term for text, term in checks.pairs.items()}
        self._refusals = set(map(words, checks.refusals))
        # A file of format 1 has too little evidence to improve on its weights' best guess.
        self._compares = bool(self.evidence and self.evidence.knows_functions)

    def verdicts(self, attempt: Attempt, wanted: int = 1) -> Iterator[Verdict]:
        """The readings, best first. One that something objects to has confidence 0."""
        ranked = self._ranked(attempt, wanted)
        if not (best := next(ranked, None)):
            return
        if not self.evidence:
            total = attempt.forest.log_total(wanted)
            for each in chain([best], ranked):
                yield each._replace(confidence=round(math.exp(each.account.score - total), 8) * (not each.objections))
            return
        confidence = confidence_in(best.account, self.lexicon, self.evidence) * (not best.objections)
        is_doubted = confidence < MIN_CONFIDENCE
        if vouched := self._vouched(attempt):
            is_same = vouched.meaning == best.meaning
            ranked = (each for each in chain([best], ranked) if each.meaning != vouched.meaning)
            best, confidence = vouched, confidence if is_same and not is_doubted else MIN_CONFIDENCE
        yield best._replace(confidence=confidence)
        for each in ranked:
            share = math.exp(min(each.merit - best.merit, 0.0)) * (not each.objections)
            yield each._replace(confidence=min(confidence, 1 - confidence) * share)

    def having(self, attempt: Attempt, meaning: Term) -> Verdict | None:
        """The best reading with this meaning."""
        candidates, agree = islice(attempt.candidates(_SEARCHED), _SEARCHED), self.lexicon.notation.agree
        return next((self._judged(attempt, each) for each in candidates if agree(each[0].term, meaning)), None)

    def is_clear(self, account: Account) -> bool:
        """Whether the chart's best reading, with this account, is the answer by default without more ado."""
        assert self.evidence
        is_allowed = account.agreement >= _CLEAR and not self._objections(account)
        return is_allowed and confidence_in(account, self.lexicon, self.evidence) >= MIN_CONFIDENCE

    def _ranked(self, attempt: Attempt, wanted: int) -> Iterator[Verdict]:
        candidates = attempt.candidates(max(wanted, _RIVALS))
        if not (first := next(candidates, None)):
            return
        pool = [best := self._judged(attempt, first)]
        if self._compares and (best.objections or best.account.agreement < _CLEAR):
            for candidate in islice(candidates, _RIVALS):
                pool.append(self._judged(attempt, candidate))
                if candidate[0].score < max(each.merit for each in pool) - _WINDOW:
                    break
            pool.sort(key=lambda each: -each.merit)
            best, share = pool[0], 1 / sum(math.exp(each.merit - pool[0].merit) for each in pool)
            pool[0] = best._replace(account=best.account._replace(lead=share))
        yield from pool
        yield from (self._judged(attempt, candidate) for candidate in candidates)

    def _judged(self, attempt: Attempt, candidate: Candidate) -> Verdict:
        """A derivation, or else one with its meaning that avoids the guesses and skips that were objected to."""
        derivation, meaning = candidate
        account = attempt.account(derivation)
        verdict = Verdict(derivation, meaning, account, self._objections(account))
        positions = [at for _, at in verdict.objections if at is not None and self.vocabulary.knows(attempt.typed[at])]
        if derivation is attempt.forest.best and 0 < len(positions) == len(verdict.objections):
            skipped = [each.start for each in account.segments if each.source == SKIPPED and each.start in positions]
            if other := attempt.without_skipping(skipped, derivation):
                mended = attempt.account(other)._replace(
                    agreement=account.agreement, lead=account.lead, score=derivation.score
                )
                if len(objections := self._objections(mended)) < len(positions):
                    return Verdict(other, meaning, mended, objections)
        return verdict

    def _objections(self, account: Account) -> list[Objection]:
        if account.typed in self._refusals:
            return [Objection("the grammar was told to refuse this sentence")]
        return objections_to(account, self.lexicon)

    def _vouched(self, attempt: Attempt) -> Verdict | None:
        """The reading that a training pair gives the sentence, so long as the grammar still has the words for it."""
        taught = None if attempt.typed in self._refusals else self._pairs.get(attempt.typed)
        if taught and (verdict := self.having(attempt, taught)):
            alone = [each.start for each in verdict.account.segments if each.source in (SKIPPED, *GUESSES)]
            if all(self.vocabulary.knows(attempt.typed[at]) for at in alone):
                return verdict._replace(objections=[])
        return None
