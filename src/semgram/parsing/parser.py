"""The parser's front end: from a sentence to its readings, or to the reason why it has none."""

import math
from functools import partial
from itertools import islice

from semgram.errors import LimitError, WriteError
from semgram.grammar.lexicon import OPEN_KINDS, Lexicon
from semgram.notations import LOGIC
from semgram.parsing.account import SKIPPED
from semgram.parsing.attempt import Attempt, BackEnd
from semgram.parsing.confidence import MIN_CONFIDENCE
from semgram.parsing.judge import Judge, Verdict
from semgram.parsing.lookup import Lookup
from semgram.parsing.result import Guess, Parse, Pieces, Reading
from semgram.parsing.symbolic import SymbolicBackEnd, needs_symbolic
from semgram.terms import Term

_NEAR_WORDS = 3
_CLOSE = 0.5  # a rival with this share of the best reading's weight makes a sentence ambiguous


class Parser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.lookup = lexicon, Lookup(lexicon)
        self.vocabulary, self.judge = self.lookup.vocabulary, Judge(self.lookup.vocabulary)
        self._back_end = _back_end(self.lookup)

    def parse(self, text: str, best: int = 1, min_confidence: float | None = None) -> Parse:
        """A reading that something objects to is given only if `min_confidence` is 0."""
        least = MIN_CONFIDENCE * bool(self.lexicon.fitted.evidence) if min_confidence is None else min_confidence
        try:
            attempt = Attempt(self.lookup, self._back_end, text)
            verdicts = self.judge.verdicts(attempt, best)
            first = next(verdicts, None)
            if not first or not (min_confidence == 0 or first.is_answer(least)):
                return self._refusal(attempt, first)
            share = first.account.lead if self.lexicon.fitted.evidence else first.confidence
            rivals = list(islice(verdicts, max(best - 1, share <= 1 / (1 + _CLOSE))))
        except LimitError as error:
            return Parse(text, reason=str(error))
        except RecursionError:
            return Parse(text, reason="the derivation nests too deeply")
        others = [each for each in rivals[: best - 1] if min_confidence == 0 or not each.objections]
        readings = tuple([_reading(attempt, verdict) for verdict in (first, *others)])
        is_ambiguous = any(not each.objections and each.merit >= first.merit + math.log(_CLOSE) for each in rivals)
        return Parse(text, readings, unknown=self._unknown(attempt, readings[0]), is_ambiguous=is_ambiguous)

    def verdict(self, text: str, meaning: Term | None = None) -> Verdict | None:
        """On the best reading, however doubtful; or on the best that has `meaning`."""
        try:
            attempt = Attempt(self.lookup, self._back_end, text)
            return self.judge.having(attempt, meaning) if meaning else next(self.judge.verdicts(attempt), None)
        except (LimitError, RecursionError):
            return None

    def __reduce__(self) -> tuple[object, ...]:
        return Parser, (self.lexicon,)

    def _unknown(self, attempt: Attempt, answer: Reading | None = None) -> dict[str, tuple[str, ...]]:
        """The words that are neither known nor copied into the answer, with the known ones that they resemble."""
        vocabulary, found, copied = self.vocabulary, {}, answer.copied if answer else ()
        for word, token in zip(attempt.typed, attempt.tokens, strict=True):
            is_known = word in vocabulary.words or vocabulary.numbers((word,))
            if not is_known and not any(span.start <= token.start < span.end for span in copied):
                near = dict.fromkeys(vocabulary.word_index.typos(word) + vocabulary.word_index.inflections(word))
                found[word] = tuple(near)[:_NEAR_WORDS]
        return found

    def _refusal(self, attempt: Attempt, verdict: Verdict | None) -> Parse:
        guess, objections = (_reading(attempt, verdict), verdict.objections) if verdict else (None, [])
        unknown = self._unknown(attempt)
        # That an unknown word would be left out goes without saying.
        causes = [
            reason
            for reason, at in objections
            if at is None or attempt.typed[at] not in unknown or reason.endswith("guess")
        ]
        if guess and not objections:
            causes.append(f"the confidence is only {math.floor(100 * guess.confidence) / 100:.2f}")
        if unknown:
            listed = [word + f" (like {', '.join(near)})" * bool(near) for word, near in unknown.items()]
            causes.append(f"unknown words: {', '.join(listed)}")
        pieces = partial(self._pieces, attempt.text, [at for _, at in objections if at is not None])
        reason = "; ".join(dict.fromkeys(causes)) or (
            "the words do not combine" if attempt.tokens else "the sentence is empty"
        )
        return Parse(attempt.text, (), reason, guess, unknown, pieces)

    def _pieces(self, text: str, unexplained: list[int]) -> Pieces:
        try:
            return tuple(
                [
                    (span, self._written(term))
                    for span, term in Attempt(self.lookup, self._back_end, text).pieces(unexplained)
                ]
            )
        except (LimitError, RecursionError):
            return ()

    def _written(self, term: Term) -> str:
        try:
            return self.lexicon.notation.write(term)
        except WriteError:
            return LOGIC.write(term)


def _back_end(lookup: Lookup) -> BackEnd:
    if needs_symbolic(lookup.lexicon):
        return SymbolicBackEnd(lookup)
    from semgram.parsing.compiled import CompiledBackEnd  # numba takes long to import

    return CompiledBackEnd(lookup)


def _reading(attempt: Attempt, verdict: Verdict) -> Reading:
    (derivation, meaning, account, _, confidence), span = verdict, attempt.sentence.span
    skipped = [span(each.start, each.end) for each in account.segments if each.source == SKIPPED]
    entries = [leaf.entry for leaf in derivation.leaves()]
    copied = [attempt.copied(entry) for entry in entries if entry and entry.source in OPEN_KINDS]
    guesses = [Guess(*span(at, at + 1), taken_for) for at, taken_for in account.guesses()]
    return Reading(meaning, account.term, confidence, derivation, tuple(skipped), tuple(copied), tuple(guesses))
