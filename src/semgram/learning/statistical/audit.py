"""The audit: the last stage of learning, in which a lexicon reads its own training pairs.

Its accounts of them become its evidence. It then answers each pair as it would by default, and those that it still
refuses or misreads go into the report.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from semgram.data.numbers import ANY_LANGUAGE, DIGITS_ONLY, number_spans
from semgram.grammar.evidence import Evidence, Idleness, Table
from semgram.grammar.lexicon import NUMBER, Lexicon
from semgram.learning.corpus import Example
from semgram.learning.statistical.evidence import gather_evidence, joined
from semgram.learning.statistical.mentions import Case
from semgram.parsing.account import SKIPPED, Account
from semgram.parsing.confidence import IDLE_SHARE, MIN_CONFIDENCE, OFFSET, confidence_in
from semgram.parsing.objections import objections_to, topic_clues
from semgram.parsing.parser import Parser

_TRIALS, _DECISIVE = 9, 0.3  # a word is taken out of so many sentences, and must change this share of their meanings
_PLAIN = 0.7  # the agreement of a reading that counts as such a change
_MOST_OFFSET = 8.0
_TOPIC_STEPS, _TOPIC_PENALTY, _MOST_TOPIC_WEIGHT = 150, 0.3, 10.0


def audit(
    lexicon: Lexicon,
    readings: Mapping[Case, Account | None],
    unseen: Collection[Case],
    suspects: Collection[Case],
    refusals: Sequence[str],
    language: str,
    earlier: Evidence | None = None,
) -> tuple[Lexicon, set[Case]]:
    """The lexicon with its evidence, and the cases that it does not answer rightly by default.

    `readings` has each case's best reading. The `unseen` cases were not learned from; `suspects` may be mislabelled.
    """
    parser, agree, lexicon = (
        Parser(lexicon),
        lexicon.notation.agree,
        replace(lexicon, refusals=list(dict.fromkeys(refusals))),
    )
    right = {case: each for case, each in readings.items() if each and agree(each.term, case.term)}
    derived = {case: parser.verdict(case.sentence, case.term) for case in readings if case not in right}
    found = right | {case: verdict.account for case, verdict in derived.items() if verdict}
    accounts = {case: found[case] for case in readings if case in found and case not in suspects}
    seen = {case: account for case, account in accounts.items() if case not in unseen}
    words = list(lexicon.evidence.idle) if lexicon.evidence else []
    lexicon.evidence = gather_evidence(list(seen.values()), words, lambda word: False)
    is_decisive = cache(_Trials(parser, replace(lexicon), seen, language).is_decisive)
    lexicon.evidence = gather_evidence(list(seen.values()), words, is_decisive)
    sources = [segment.source for account in seen.values() for segment in account.segments]
    idle_share = round(sources.count(SKIPPED) / (len(sources) or 1), 3)
    lexicon.settings = {**lexicon.settings, OFFSET: 0.0, IDLE_SHARE: idle_share}
    held_out = {case: each for case in unseen if (each := readings[case]) and not objections_to(each, lexicon)}
    lexicon.settings[OFFSET] = _offset(lexicon, held_out.values(), sum(case not in right for case in held_out))
    if news := [account for case, account in accounts.items() if case in unseen and case not in held_out]:
        lexicon.evidence = gather_evidence([*seen.values(), *news], words, is_decisive)
    lexicon.evidence = joined(earlier, lexicon.evidence) if earlier else lexicon.evidence
    if refused := [parser.vocabulary.tokeniser.words(sentence) for sentence in refusals]:
        lexicon.evidence = replace(
            lexicon.evidence, off_topic=_topic_weights([case.words for case in readings], refused)
        )

    parser, meanings = Parser(lexicon), Counter(case.words for case in readings)
    unclear = [case for case in readings if case not in right or not parser.judge.is_clear(right[case])]
    wrong = [case for case in unclear if not _is_answered(parser, case)]
    pairs = {case.sentence: case.term for case in wrong if case in accounts and meanings[case.words] == 1}
    lexicon.evidence = replace(lexicon.evidence, pairs=pairs)
    parser = Parser(lexicon) if pairs else parser
    return lexicon, {case for case in wrong if case.sentence not in pairs or not _is_answered(parser, case)}


def audit_afresh(
    lexicon: Lexicon, examples: Sequence[Example], refusals: Sequence[str], seed: Lexicon
) -> tuple[Lexicon, list[Example]]:
    """The audit of a lexicon that holds a given one, the seed. What that may skip, it still may."""
    granted = seed.skips.keys() - (seed.evidence.idle if seed.evidence else ())
    lexicon = unaudited(lexicon, [word for word in lexicon.skips if word not in granted])
    parser = Parser(lexicon)
    cases = [Case(parser.vocabulary.tokeniser.words(each.sentence), each.term, each.sentence) for each in examples]
    language = next((each.style.language for each in lexicon.openings if each.accepts == NUMBER), DIGITS_ONLY)
    readings = {case: account_of(parser, case) for case in cases}
    lexicon, wrong = audit(lexicon, readings, (), (), refusals, language, seed.evidence)
    return lexicon, [example for example, case in zip(examples, cases, strict=True) if case in wrong]


def unaudited(lexicon: Lexicon, words: Iterable[str]) -> Lexicon:
    """The lexicon with evidence that objects to skipping none of the words, which the audit will then look into."""
    return replace(lexicon, evidence=Evidence(dict.fromkeys(words, Idleness(free=True, opens=True))))


def account_of(parser: Parser, case: Case) -> Account | None:
    verdict = parser.verdict(case.sentence)
    return verdict.account if verdict else None


def _is_answered(parser: Parser, case: Case) -> bool:
    verdict = parser.verdict(case.sentence)
    is_sure = verdict is not None and verdict.confidence >= MIN_CONFIDENCE
    return is_sure and parser.lexicon.notation.agree(verdict and verdict.account.term, case.term)


class _Trials:
    """Finds the words that decide meanings, as a negation does, by taking each out of sentences that have it."""

    def __init__(self, parser: Parser, lexicon: Lexicon, accounts: Mapping[Case, Account], language: str) -> None:
        self.lexicon = lexicon
        self.parser, self.language = parser, DIGITS_ONLY if language == ANY_LANGUAGE else language
        self.places = defaultdict[str, list[tuple[str, Account, int]]](list)
        for case, account in accounts.items():
            for segment in account.segments:
                self.places[segment.token].append((case.sentence, account, segment.start))

    def is_decisive(self, word: str) -> bool:
        if number_spans((word,), self.language):
            return True
        places, count = self.places[word], min(_TRIALS, len(self.places[word]))
        return sum(self._changes(*places[at * len(places) // count]) for at in range(count)) >= _DECISIVE * count

    def _changes(self, sentence: str, account: Account, position: int) -> bool:
        """Whether the sentence without the word is plainly another one, which says something that this does not."""
        token = self.parser.vocabulary.tokeniser.tokens(sentence)[position]
        if not (verdict := self.parser.verdict(f"{sentence[: token.start]} {sentence[token.end :]}")):
            return False
        is_plain = verdict.account.agreement > _PLAIN and not objections_to(verdict.account, self.lexicon)
        return is_plain and bool(Counter(verdict.account.symbols()) - Counter(account.symbols()))


def _offset(lexicon: Lexicon, accounts: Iterable[Account], errors: int) -> float:
    """What to add to the log-odds of confidence, where it expects more errors than pairs held out of learning show."""
    assert lexicon.evidence
    expected = sum(1 - confidence_in(account, lexicon, lexicon.evidence) for account in accounts)
    return round(min(math.log(max(expected / (errors + 1), 1)), _MOST_OFFSET), 3)


def _topic_weights(accepted: Sequence[Sequence[str]], refused: Sequence[Sequence[str]]) -> Table:
    """Logistic regression, by AdaGrad, for whether a sentence is one to refuse. A few such count for more each."""
    clues = [topic_clues(words) for words in (*accepted, *refused)]
    names, columns = np.unique([clue for own in clues for clue in own], return_inverse=True)
    rows = np.repeat(np.arange(len(clues)), list(map(len, clues)))
    is_refused = np.arange(len(clues)) >= len(accepted)
    importance = np.where(is_refused, np.clip(len(accepted) / len(refused), 1, _MOST_TOPIC_WEIGHT), 1)
    weights, squares = np.zeros(len(names)), np.full(len(names), 1e-9)
    for _ in range(_TOPIC_STEPS):
        chances = 0.5 + 0.5 * np.tanh(np.bincount(rows, weights[columns]) / 2)
        gradient = np.bincount(columns, (importance * (is_refused - chances))[rows]) - _TOPIC_PENALTY * weights
        squares += gradient**2
        weights += 0.5 * gradient / np.sqrt(squares)
    return {
        "1": {name: weight for name, weight in zip(names.tolist(), weights.round(2).tolist(), strict=True) if weight}
    }
