"""An account of a sentence: what one reading does with each of its words. It is all that judging a reading needs."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from semgram.data.tokens import Token
from semgram.grammar.fitted import EDGE
from semgram.grammar.lexicon import NUMBER, TEXT, WORD
from semgram.grammar.shapes import Shapes, is_connective
from semgram.parsing.derivation import Derivation
from semgram.parsing.lookup import GUESSES, NAME
from semgram.terms import LIST, Kind, Term
from semgram.terms.parts import symbols_in

SKIPPED = ""


class Segment(NamedTuple):
    """A word, or the words of a name, a number or copied text."""

    token: str  # the word, or the family in angle brackets
    start: int
    end: int
    source: str  # of its lexeme, or SKIPPED
    functions: tuple[str, ...]  # of the clauses that it may belong to
    symbols: tuple[
        str, ...
    ] = ()  # the labels in what fills its frame: a name's meaning, a value, or an entry's constant

    @property
    def is_family(self) -> bool:
        return self.source in (NAME, TEXT, NUMBER)


class Objection(NamedTuple):
    """A reason not to give a reading as the answer, whatever its score."""

    reason: str
    position: int | None = None  # of a word that another derivation of the same meaning might account for


class Account(NamedTuple):
    typed: tuple[str, ...]  # the words, before any was respelled
    words: tuple[str, ...]
    segments: list[Segment]
    term: Term
    agreement: float  # the share of the derivations that give the same symbols to the same spans
    lead: float  # its share of the weight of the best few readings, with objections counted against them
    score: float
    objections: tuple[Objection, ...]  # those that take no evidence to find

    def in_context(self) -> Iterator[tuple[str, Segment, str]]:
        """Each segment between the tokens before and after it."""
        tokens = [EDGE, *[segment.token for segment in self.segments], EDGE]
        return zip(tokens, self.segments, tokens[2:], strict=False)

    def guesses(self) -> Iterator[tuple[int, str]]:
        """The position of each word that was taken for another word or for a symbol, and that word or symbol."""
        for segment in self.segments:
            if segment.source in GUESSES:
                yield segment.start, segment.symbols[0]
            elif segment.source != TEXT and self.words is not self.typed:
                positions = range(segment.start, segment.end)
                yield from ((at, self.words[at]) for at in positions if self.words[at] != self.typed[at])

    def symbols(self) -> list[str]:
        """The labels of the meaning's symbols, but for names, numbers and copied text their families."""
        families = [segment for segment in self.segments if segment.is_family]
        values = {label for segment in families for label in segment.symbols}
        own = [symbol.label for symbol in self.term.symbols() if symbol.label not in values]
        return own + [segment.token for segment in families]

    def conjuncts(self) -> list[tuple[str, str]]:
        """The heads of each two members of one conjunction or disjunction, in alphabetical order."""
        bags = filter(is_connective, self.term.subterms())
        return [pair for bag in bags for pair in combinations(sorted([each.head.label for each in bag.children]), 2)]

    def functions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([function for segment in self.segments for function in segment.functions]))


def segments_of(tokens: Sequence[Token], leaves: Sequence[Derivation], term: Term, shapes: Shapes) -> list[Segment]:
    """A skipped word belongs to the clauses of the entries on both sides of it."""
    owners, segments, done = _functions_by_leaf(leaves, term, shapes), list[Segment](), 0
    for number, entry in enumerate([*[leaf.entry for leaf in leaves], None]):
        if done < (start := entry.first if entry else len(tokens)):
            near = tuple(dict.fromkeys([each for own in owners[max(number - 1, 0) : number + 1] for each in own]))
            segments += [Segment(tokens[at].word, at, at + 1, SKIPPED, near) for at in range(done, start)]
        if entry:
            source, own, done = entry.source, owners[number], entry.end
            labels = tuple([symbol.label for symbol in entry.filler.symbols()]) if entry.filler else ()
            if entry.family and source != WORD:
                segments.append(Segment(f"<{entry.family}>", start, done, source, own, labels))
            else:
                segments += [Segment(tokens[at].word, at, at + 1, source, own, labels) for at in range(start, done)]
    return segments


def _functions_by_leaf(leaves: Sequence[Derivation], term: Term, shapes: Shapes) -> list[tuple[str, ...]]:
    """In a list of clauses, an entry belongs to those that have its symbols; in logic, to the least closed one."""
    every = tuple(dict.fromkeys(shapes.functions(term))) or ("",)
    whole = term.arguments[0] if term.head is LIST and term.arguments else term
    if shapes.signatures:
        closed = [part for part in term.subterms() if part.arguments and not part.reach and part is not term]
        closed.sort(key=lambda part: part.size)
        return [
            next((tuple(shapes.functions(part)) for part in closed if own and own <= symbols_in(part)), every)
            for own in (symbols_in(leaf.term) for leaf in leaves)
        ]
    if len(every) == 1 or whole.kind is not Kind.SEQUENCE:
        return [every] * len(leaves)
    clauses = [(symbols_in(clause), shapes.functions(clause)) for clause in dict.fromkeys(whole.children)]
    return [
        tuple([each for symbols, own in clauses if symbols_in(leaf.term) <= symbols for each in own]) or every
        for leaf in leaves
    ]
