"""`tokens`: a plain sequence, `JUMP JUMP WALK`."""

from dataclasses import dataclass

from semgram.errors import ReadError
from semgram.notations.base import Notation, Ranks, atom
from semgram.terms import Kind, Term, constant, sequence


@dataclass(frozen=True)
class Tokens(Notation):
    name = "tokens"

    def _read(self, text: str) -> Term:
        if not (tokens := text.split()):
            raise ReadError("the meaning is empty")
        return sequence([constant(token) if token[0] in "\"'" else atom(token) for token in tokens])

    def _write(self, term: Term, ranks: Ranks) -> str:
        tokens = term.members(Kind.SEQUENCE)
        if not tokens or not all(token.is_symbol for token in tokens):
            self.refuse("anything but a sequence of symbols")
        return " ".join([token.label for token in tokens])
