"""The audit: the last stage of learning, in which a lexicon parses its own training pairs.

An account of a parse says what each word did in it. The accounts of the training pairs become the evidence by which
later readings are refused. The lexicon then answers each pair as it would by default, and the pairs that it still
refuses or misreads go into the report.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from semgram.data.corpus import Example, Report
from semgram.data.numbers import ANY_LANGUAGE, DIGITS_ONLY, number_spans
from semgram.grammar.fitted import Evidence, Table
from semgram.grammar.lexicon import NUMBER, Idleness, Lexicon
from semgram.learning.statistical.evidence import gather_evidence, with_evidence_of
from semgram.learning.statistical.mentions import TokenisedPair
from semgram.parsing.account import SKIPPED, Account
from semgram.parsing.confidence import MIN_CONFIDENCE, confidence_in
from semgram.parsing.objections import objections_to, topic_clues
from semgram.parsing.parser import Parser

_TRIALS, _DECISIVE = 9, 0.3  # a word is taken out of so many sentences, and must change this share of their meanings
_PLAIN = 0.7  # the agreement of a reading that counts as such a change
_MOST_OFFSET = 8.0
_TOPIC_STEPS, _TOPIC_PENALTY, _MOST_TOPIC_WEIGHT = 150, 0.3, 10.0

RowsByPair = Mapping[TokenisedPair, list[Example]]  # the distinct pairs, each with its rows of the corpus
_Accounts = Mapping[TokenisedPair, Account]


@dataclass
class TrainedLexicon:
    """A lexicon that has its entries and weights but no evidence yet, and how it reads its training pairs."""

    lexicon: Lexicon
    examples: RowsByPair
    accounts: Mapping[TokenisedPair, Account | None]  # of each pair's best reading
    language: str  # of number words
    unseen: Collection[TokenisedPair] = ()  # not learned from
    suspects: set[TokenisedPair] = field(default_factory=set)  # probably mislabelled
    set_aside: set[TokenisedPair] = field(default_factory=set)  # too long to learn from


def audit(trained: TrainedLexicon, refusals: Sequence[str], seed: Lexicon | None = None) -> tuple[Lexicon, Report]:
    """The lexicon with its evidence, and a report of the pairs that it does not answer rightly by default."""
    parser, agree = Parser(trained.lexicon), trained.lexicon.notation.agree
    right = {pair: each for pair, each in trained.accounts.items() if each and agree(each.term, pair.term)}
    derived = _derived(parser, trained, right)
    lexicon = _with_evidence(parser, trained, right, derived).with_checks(refusals=list(dict.fromkeys(refusals)))
    lexicon = with_evidence_of(seed, lexicon) if seed else lexicon
    if refused := list(map(parser.vocabulary.tokeniser.words, refusals)):
        lexicon = _amended(lexicon, off_topic=_topic_weights([pair.words for pair in trained.examples], refused))
    lexicon, wrong = _with_doubted_pairs(lexicon, trained, right, derived)
    unexplained, set_aside = (
        [example for pair, rows in trained.examples.items() if pair in pairs for example in rows]
        for pairs in ((wrong | trained.suspects) - trained.set_aside, trained.set_aside)
    )
    return lexicon, Report(sum(map(len, trained.examples.values())), unexplained, set_aside)


def trained_with_seed(lexicon: Lexicon, examples: Sequence[Example], seed: Lexicon) -> TrainedLexicon:
    """A lexicon that holds a seed, ready to be audited again. What the seed's author let it skip, it still may."""
    granted = seed.skips.keys() - seed.checks.idle
    return as_trained(unaudited(lexicon, [word for word in lexicon.skips if word not in granted]), examples)


def as_trained(lexicon: Lexicon, examples: Sequence[Example]) -> TrainedLexicon:
    parser, rows = Parser(lexicon), defaultdict[TokenisedPair, list[Example]](list)
    for example in examples:
        words = parser.vocabulary.tokeniser.words(example.sentence)
        rows[TokenisedPair(words, example.term, example.sentence)].append(example)
    language = next((each.style.language for each in lexicon.open_classes if each.accepts == NUMBER), DIGITS_ONLY)
    return TrainedLexicon(lexicon, rows, {pair: account_of(parser, pair) for pair in rows}, language)


def unaudited(lexicon: Lexicon, words: Iterable[str]) -> Lexicon:
    """The lexicon with nothing against skipping any of the words, whose conditions the audit will then find."""
    idle = dict.fromkeys(words, Idleness(free=True, opens=True))
    return lexicon.with_checks(idle=idle, pairs={}).with_fitted(evidence=Evidence())


def account_of(parser: Parser, pair: TokenisedPair) -> Account | None:
    verdict = parser.verdict(pair.sentence)
    return verdict.account if verdict else None


def _derived(parser: Parser, trained: TrainedLexicon, right: _Accounts) -> _Accounts:
    """An account of each trusted pair whose meaning the lexicon derives, whether or not as its best reading."""
    derived = {}
    for pair in trained.examples:
        if pair in right and pair not in trained.suspects:
            derived[pair] = right[pair]
        elif pair not in trained.suspects and (verdict := parser.verdict(pair.sentence, pair.term)):
            derived[pair] = verdict.account
    return derived


def _with_evidence(parser: Parser, trained: TrainedLexicon, right: _Accounts, derived: _Accounts) -> Lexicon:
    """The pairs that were not learned from first calibrate the confidence, and then count as evidence too."""
    seen = {pair: account for pair, account in derived.items() if pair not in trained.unseen}
    trials = _Trials(parser, gather_evidence(trained.lexicon, list(seen.values())), seen, trained.language)
    sources = [segment.source for account in seen.values() for segment in account.segments]
    is_decisive, skipped_share = cache(trials.is_decisive), round(sources.count(SKIPPED) / (len(sources) or 1), 3)
    lexicon = _amended(gather_evidence(trained.lexicon, list(seen.values()), is_decisive), skipped_share=skipped_share)
    held_out = {
        pair: each for pair in trained.unseen if (each := trained.accounts[pair]) and not objections_to(each, lexicon)
    }
    offset = _offset(lexicon, held_out.values(), sum(pair not in right for pair in held_out))
    if any(pair in trained.unseen and pair not in held_out for pair in derived):
        lexicon = gather_evidence(lexicon, list(derived.values()), is_decisive)
    before = trained.lexicon.fitted.evidence or Evidence()
    return _amended(
        lexicon, skipped_share=skipped_share, offset=offset, is_strict=before.is_strict, rival_rate=before.rival_rate
    )


def _with_doubted_pairs(
    lexicon: Lexicon, trained: TrainedLexicon, right: _Accounts, derived: _Accounts
) -> tuple[Lexicon, set[TokenisedPair]]:
    """The lexicon with the pairs that it derives but would not answer, and the pairs that it gets wrong even so."""
    parser, meanings = Parser(lexicon), Counter(pair.words for pair in trained.examples)
    unclear = [pair for pair in trained.examples if pair not in right or not parser.judge.is_clear(right[pair])]
    wrong = [pair for pair in unclear if not _is_answered(parser, pair)]
    if doubted := {pair.sentence: pair.term for pair in wrong if pair in derived and meanings[pair.words] == 1}:
        parser = Parser(lexicon.with_checks(pairs=doubted))
    wrong = [pair for pair in wrong if pair.sentence not in doubted or not _is_answered(parser, pair)]
    # An ambiguous sentence can be answered with only one of its meanings, so the others need only be readings.
    answered = {pair.words for pair in trained.examples.keys() - set(wrong)} if lexicon.fitted.is_strict else ()
    return parser.lexicon, {pair for pair in wrong if not (pair in derived and pair.words in answered)}


def _amended(lexicon: Lexicon, **changes: Any) -> Lexicon:
    return lexicon.with_fitted(evidence=replace(lexicon.fitted.evidence or Evidence(), **changes))


def _is_answered(parser: Parser, pair: TokenisedPair) -> bool:
    verdict = parser.verdict(pair.sentence)
    is_given = verdict is not None and verdict.is_answer(MIN_CONFIDENCE)
    return is_given and parser.lexicon.notation.agree(verdict and verdict.account.term, pair.term)


class _Trials:
    """Finds the words that decide meanings, as a negation does, by taking each out of sentences that have it."""

    def __init__(self, parser: Parser, lexicon: Lexicon, accounts: _Accounts, language: str) -> None:
        self.lexicon = lexicon
        self.parser, self.language = parser, DIGITS_ONLY if language == ANY_LANGUAGE else language
        self.places = defaultdict[str, list[tuple[str, Account, int]]](list)
        for pair, account in accounts.items():
            for segment in account.segments:
                self.places[segment.token].append((pair.sentence, account, segment.start))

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
    assert lexicon.fitted.evidence
    expected = sum(1 - confidence_in(account, lexicon, lexicon.fitted.evidence) for account in accounts)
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
