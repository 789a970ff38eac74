"""The parser for what the compiled chart does not cover: features, `var`, composition and the Lambek calculus.

Under these a sentence has no fixed set of categories to number in advance. It uses the entries, names, rules, starts
and skips of a lexicon, with their weights.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from semgram.data.tokens import Token
from semgram.errors import LimitError, SemgramError, WriteError
from semgram.grammar.agreement import is_plain
from semgram.grammar.expansion import implied_entries
from semgram.grammar.lexicon import APPLICATION, CALCULI, COMPOSITION, LAMBEK, Entry, Lexicon
from semgram.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS
from semgram.parsing.composition import fill_chart
from semgram.parsing.derivation import ENTRY, START, UNARY, Derivation
from semgram.parsing.lambek import INTRODUCTION, Prover
from semgram.parsing.phrases import Budget, Cell, Phrase, Proof, Ranking, Step
from semgram.parsing.positions import placed_entry
from semgram.parsing.result import TOLD_TO_REFUSE, Reading, Result, Span
from semgram.terms import Term, apply

RIVALS = 5  # a reading's confidence is its share of the weight of at least this many best readings


def with_calculus(lexicon: Lexicon, calculus: str) -> Lexicon:
    if calculus not in CALCULI:
        raise SemgramError(f"there are no rules called {calculus!r}; choose from {', '.join(CALCULI)}")
    if lexicon.features and calculus != APPLICATION:
        raise SemgramError(f"the weights of a statistically learned grammar hold for application, not for {calculus}")
    return replace(lexicon, calculus=calculus)


def needs_symbolic(lexicon: Lexicon) -> bool:
    """Whether the compiled chart would miss some of the lexicon's derivations."""
    categories = {entry.category for entry in lexicon.entries}
    return lexicon.calculus != APPLICATION or not (lexicon.features or all(map(is_plain, categories)))


class SymbolicParser:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        entries = [*lexicon.entries, *implied_entries(lexicon)]
        self._tokeniser = replace(lexicon, entries=entries).tokeniser()
        self._entries: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._entries[self._tokeniser.words(entry.phrase)].append(entry)
        self._refusals = set(map(self._tokeniser.words, lexicon.refusals))
        self._words, self._longest = set(chain(*self._entries)), max(map(len, self._entries), default=0)

    def parse(self, text: str, best: int = 1, min_confidence: float | None = None) -> Result:
        try:
            return self._parse(text, best, min_confidence)
        except LimitError as error:
            return Result(text, reason=str(error))
        except RecursionError:
            return Result(text, reason="the derivation nests too deeply")

    def _parse(self, text: str, best: int, min_confidence: float | None) -> Result:
        if len(text) > MAX_SENTENCE_CHARACTERS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_CHARACTERS:,} characters")
        tokens, skipped = list[Token](), list[Span]()
        for token in self._tokeniser.tokens(text):
            if token.word in self._words or token.word not in self.lexicon.skips:
                tokens.append(token)
            else:
                skipped.append(Span(text[token.start : token.end], token.start, token.end))
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise LimitError(f"the sentence is longer than {MAX_SENTENCE_WORDS} words")
        words = tuple([token.word for token in tokens])
        if min_confidence != 0 and self._tokeniser.words(text) in self._refusals:
            return Result(text, reason=TOLD_TO_REFUSE)
        if unknown := dict.fromkeys([word for word in words if word not in self._words], ()):
            return Result(text, reason=f"unknown words: {', '.join(unknown)}", unknown=dict(unknown))
        ranked = self.proofs(words)
        proofs = list(islice(ranked, best))
        with suppress(LimitError):  # the rivals only bear on the confidence
            proofs += islice(ranked, max(RIVALS - best, 0))
        shares = [math.exp(round(proof.score - proofs[0].score, 6)) for proof in proofs]
        readings = [
            Reading(meaning, proof.term, share / sum(shares), partial(_derivation, proof, tokens), (*skipped,))
            for proof, share in zip(proofs[:best], shares, strict=False)
            if (meaning := self._written(proof, text, tokens)) is not None
        ]
        if not readings:
            return Result(text, reason="the words do not combine" if words else "the sentence is empty")
        if readings[0].confidence < (min_confidence or 0.0):
            return Result(text, reason=f"the confidence is only {readings[0].confidence:.2f}", refused=readings[0])
        return Result(text, tuple(readings))

    def proofs(self, words: tuple[str, ...]) -> Iterator[Proof]:
        """Derivations with distinct meanings, best first."""
        lexicon, budget, leaves, length = self.lexicon, Budget(), list(self._leaves(words)), len(words)
        chart = fill_chart(leaves, length, lexicon.rules, lexicon.calculus == COMPOSITION, budget)
        if lexicon.calculus == LAMBEK:
            ruled = [phrase for phrase in chain(*chart.values()) if phrase.steps[0].name == UNARY]
            prover = Prover([*leaves, *ruled], budget)
            goals = dict.fromkeys(start.category for start in lexicon.starts)
            wholes = [phrase for goal in goals for phrase in prover.prove(tuple(range(length)), goal)]
        else:
            wholes = chart.get((0, length), [])
        root = Cell()
        for start in lexicon.starts:
            for phrase in wholes:
                if phrase.category == start.category:
                    root.add(START, 0, length, Step(START, start.term, (phrase,), start.weight))
        return Ranking(budget).proofs(root[START]) if root else iter(())

    def _leaves(self, words: tuple[str, ...]) -> Iterator[Phrase]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + self._longest, len(words)) + 1):
                cell = Cell()
                for entry in self._entries.get(words[start:end], ()):
                    cell.add(entry.category, start, end, Step(ENTRY, entry.term, (), entry.weight, entry))
                yield from cell.values()

    def _written(self, proof: Proof, text: str, tokens: list[Token]) -> str | None:
        ranks = {symbol: leaf.phrase.start for leaf in proof.leaves()[::-1] for symbol in leaf.term.symbols()}
        try:
            notation = self.lexicon.notation
            return notation.write(_placed(proof, text, tokens) if notation.writes_positions else proof.term, ranks)
        except WriteError:
            return None


def _placed(proof: Proof, text: str, tokens: list[Token]) -> Term:
    if proof.parts:
        return apply(proof.step.term, *[_placed(part, text, tokens) for part in proof.parts])
    return placed_entry(proof.term, text, tokens[proof.phrase.start : proof.phrase.end])


def _derivation(proof: Proof, tokens: list[Token]) -> Derivation:
    """The proof without its assumptions, and without the steps that then change nothing."""
    phrase = proof.phrase
    children = tuple([_derivation(part, tokens) for part in proof.parts if part.phrase.start < part.phrase.end])
    category = children[0].category if proof.step.name == START else phrase.category
    is_same = len(children) == 1 and children[0].category == category and proof.step.name != UNARY
    if is_same and (proof.step.name != START or children[0].term is proof.term):
        is_marked = proof.step.name.endswith(INTRODUCTION) and children[0].children
        return replace(children[0], step=children[0].step + proof.step.name) if is_marked else children[0]
    start, end = tokens[phrase.start].start, tokens[phrase.end - 1].end
    return Derivation(category, proof.term, start, end, proof.step.name, children)
