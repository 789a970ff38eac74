"""Selectional restrictions: which symbols go together in meanings.

Learned categories are coarse, and would let a river have a population. So a sampled meaning is kept only if training
meanings had all its facts. A fact is a symbol with the kinds of its arguments, such as `population(<state>)`, two
members of one bag, or two places of one variable. Names, copied text and the members of a large family count by class.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from semgram.grammar.lexicon import Lexicon
from semgram.terms import RECORD, Kind, Term

Fact = tuple[str, ...]

_LARGE_FAMILY = 10
_MAX_MEMBERS = 30  # of a bag, or places of a variable, that are paired


class SelectionalFacts:
    """Lists the facts of meanings, with one lexicon's classes of symbols."""

    def __init__(self, lexicon: Lexicon) -> None:
        sizes = Counter(lexicon.families.values())
        self._classes = {
            symbol: f"<{name}>" for symbol, name in lexicon.families.items() if sizes[name] >= _LARGE_FAMILY
        }
        self._classes |= {name.filler: f"<{name.family}>" for name in reversed(lexicon.names)}
        self._marks, self._is_strict = set(self._classes.values()), lexicon.fitted.is_strict
        self._in_entries = {symbol for entry in lexicon.entries for symbol in entry.term.symbols()}

    def of(self, meaning: Term) -> set[Fact]:
        """A textbook lexicon's categories leave only the facts about classes of names to be told."""
        facts = {(self._kind(meaning),), *self._facts(meaning, "", [])}
        return {fact for fact in facts if any(map("".join(fact).count, self._marks))} if self._is_strict else facts

    def _facts(self, term: Term, place: str, places: list[set[str]]) -> Iterator[Fact]:
        """`places` has those of each bound variable, the innermost last."""
        if term.kind is Kind.VARIABLE:
            places[-1 - term.index].add(place)
        elif term in self._classes:
            return
        elif term.kind is Kind.APPLICATION:
            yield (self._mark(term),)
            # The lambdas under one head are about the same thing as a rule, and so is the whole: `argmax(P, Q)`.
            shared = {place} if any(argument.kind is Kind.LAMBDA for argument in term.arguments) else set()
            for position, argument in enumerate(term.arguments):
                inside = f"{self._kind(term.head)}.{position}"
                is_lambda = argument.kind is Kind.LAMBDA
                yield from self._facts(
                    *((argument.body, inside, [*places, shared]) if is_lambda else (argument, inside, places))
                )
            yield from _pairs(sorted(shared))
        elif term.kind is Kind.LAMBDA:
            yield from self._facts(term.body, place, [*places, own := set[str]()])
            yield from _pairs(sorted(own))
        else:
            for child in dict.fromkeys(term.children):
                yield place, self._kind(child)
                yield from self._facts(child, place, places)
            yield from _pairs(sorted(map(self._mark, term.children))) if term.kind is Kind.BAG else ()

    def _mark(self, term: Term) -> str:
        arguments = term.arguments if term not in self._classes else ()
        return f"{self._kind(term)}({','.join(map(self._kind, arguments))})" if arguments else self._kind(term)

    def _kind(self, term: Term) -> str:
        if term in self._classes:
            return self._classes[term]
        if term.kind in (Kind.APPLICATION, Kind.LAMBDA):
            return self._kind(term.children[0])
        if term.kind is Kind.BAG and term.label == RECORD:
            return f"{{{','.join(sorted(map(self._kind, term.children)))}}}"
        is_copied = term.kind is Kind.NUMBER or (term.kind is Kind.STRING and term not in self._in_entries)
        return f"<{term.kind.name.lower()}>" if is_copied or term.kind in (Kind.VARIABLE, Kind.SEQUENCE) else term.label


def _pairs(items: list[str]) -> Iterator[Fact]:
    return (("&", *pair) for pair in combinations(items[:_MAX_MEMBERS], 2))
