"""The nonterminals. Each is a concept: a set of stubs and a set of environments that all accept each other.

An observation table records which small stubs of the examples the oracle accepts in which of their environments:

                      y(Adam)   Love(y(Adam), Eve)
    Love(x1, Eve)       yes            no
    Love(x1, x1)        yes            no
    x1                  no             yes

The primal learner names a nonterminal by up to k stubs, its generators. Its tests are the environments that accept them
all, which are the intersection, or meet, of their rows. The dual learner reads the table with the two roles swapped.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import chain, combinations, islice, zip_longest
from math import comb
from operator import and_

from semgram.terms import Kind, Term
from semgram.trees.oracle import OracleBudget
from semgram.trees.pieces import Environment, sites
from semgram.trees.rules import Phrase, copies, size, substrings, subtrees, weight
from semgram.trees.stages import Cooccurrence, SearchStage

Piece = Phrase | Environment

_FEW_STUBS = 8  # a table with fewer stubs still gets environments for this many
_FEW_LONE = 2  # nonterminals with a single stub are kept only if there are at most this many
_MANY_STUBS = 30  # once a table has this many stubs, only the sources add new ones
_HEAVIEST = 12  # a refuter may name a nonterminal if it is at most this many times the stage's weight


@dataclass(frozen=True, eq=False)
class Concept:
    """A nonterminal. Of its tests it keeps those that tell it from the others, and those that refuted a rule."""

    rank: int
    generators: tuple[Piece, ...]
    stubs: tuple[Phrase, ...]
    environments: tuple[Environment, ...]


START = Concept(0, (), (), (Environment(),))  # never on a right side


@dataclass
class Observations:
    """The examples and pieces from which nonterminals are made."""

    examples: dict[Phrase, None] = field(default_factory=dict)  # all that were given, in order
    sources: list[Phrase] = field(default_factory=list)  # examples that earlier nonterminals did not explain
    goals: list[Phrase] = field(default_factory=list)  # examples that earlier conjectures missed
    refuters: dict[Piece, None] = field(default_factory=dict)  # pieces that showed a rule to be wrong


def concepts(
    observations: Observations, stage: SearchStage, cooccurrence: Cooccurrence, is_primal: bool, budget: OracleBudget
) -> Iterator[Concept]:
    """One nonterminal for each set of tests that up to k generators pass together."""
    for rank in range(stage.r + 1):
        stubs, environments = _pieces(observations, rank, stage, cooccurrence, budget)
        generators, tests = (stubs, environments) if is_primal else (environments, stubs)
        refuters = [piece for piece in observations.refuters if _rank(piece) == rank]
        generators += [
            piece for piece in refuters if isinstance(piece, Phrase) == is_primal and _may_name(piece, stage)
        ]
        table = _ObservationTable(
            generators, tests, [piece for piece in refuters if isinstance(piece, Phrase) != is_primal], budget
        )
        for row, names in _needed(table, stage.k).items():
            pieces = (*names, *table.telling_tests(row))
            yield Concept(
                rank,
                names,
                tuple(piece for piece in pieces if isinstance(piece, Phrase)),
                tuple(piece for piece in pieces if isinstance(piece, Environment)),
            )


def _pieces(
    observations: Observations, rank: int, stage: SearchStage, cooccurrence: Cooccurrence, budget: OracleBudget
) -> tuple[list[Piece], list[Piece]]:
    """The light stubs of the examples, and the lightest environments in which each occurs."""
    partners = defaultdict[Phrase, dict[Environment, None]](dict)
    sources = dict.fromkeys([*observations.sources, *islice(observations.examples, stage.examples)])
    for example in sources | dict.fromkeys(observations.goals):
        has_room = example in sources or len(partners) < _MANY_STUBS * stage.partners
        words = example.words
        budget.spend(comb(len(list(subtrees(example.tree))), rank) // 4)  # before the sites take the memory
        spans = [(start, end) for start, end in substrings(words) if end - start <= stage.weight]
        for site in sites(example, rank, in_any_order=stage.partners > 1):
            budget.spend(1 + len(site.subtree.children) // 4)
            for tree in site.stubs(1 if stage.is_linear else stage.p, stage.weight):
                budget.spend(len(spans) + size(example.tree) // 2)
                for start, end in spans:
                    stub = Phrase(words[start:end], tree)
                    if stub in partners or (has_room and cooccurrence.admits(*stub)):
                        for context in islice(site.contexts(stage.p), stage.partners + 1):
                            partners[stub][Environment(context, site.arguments, words[:start], words[end:])] = None
    lightest = sorted(partners, key=_weight)
    rounds = zip_longest(*[_varied(partners[stub]) for stub in lightest])
    chosen = islice(filter(None, chain(*rounds)), max(len(lightest), _FEW_STUBS) * stage.partners)
    return list(lightest), sorted(dict.fromkeys(chosen), key=_weight)


def _varied(environments: Iterable[Environment]) -> list[Environment]:
    """The environments, lightest first, but interleaved with those that differ in more than their arguments."""
    lightest = sorted(environments, key=_weight)
    firsts: dict[Environment, Environment] = {}
    for environment in lightest:
        firsts.setdefault(environment._replace(arguments=()), environment)
    return list(dict.fromkeys(filter(None, chain(*zip_longest(firsts.values(), lightest)))))


def _needed(table: "_ObservationTable", most: int) -> dict[int, tuple[Piece, ...]]:
    """The meets that are worth a nonterminal.

    Of those that differ only in the order of their arguments, one is enough. A meet with a single stub can be spelled
    out in the rules, unless that copies more than p allows. A few of those are kept all the same, because they may have
    other stubs that are too heavy for the table.
    """
    meets = table.meets(most)
    stubs = {row: [piece for piece in table.closure(row) if isinstance(piece, Phrase)] for row in meets}
    ordered = {row: found for row in meets if (found := [stub for stub in stubs[row] if _is_in_order(stub.tree)])}
    needed = [row for row in ordered if len(stubs[row]) > 1 or max(copies(stubs[row][0].tree), default=1) > 1]
    covered = {stub for found in ordered.values() if len(found) > 1 for stub in found}
    lone = [row for row in ordered if row not in needed and stubs[row][0] not in covered]
    return {row: meets[row] for row in needed + lone * (len(lone) <= _FEW_LONE)}


def _is_in_order(stub: Term) -> bool:
    firsts = list(dict.fromkeys(leaf.index for leaf in stub.subterms() if leaf.kind is Kind.VARIABLE))
    return firsts == sorted(firsts)


def _may_name(piece: Piece, stage: SearchStage) -> bool:
    tree = piece.tree if isinstance(piece, Phrase) else piece.context
    return max(copies(tree), default=0) <= stage.p and _weight(piece) <= _HEAVIEST * stage.weight


def _rank(piece: Piece) -> int:
    return piece.tree.reach if isinstance(piece, Phrase) else len(piece.arguments)


@lru_cache(maxsize=1 << 14)
def _weight(piece: Piece) -> int:
    """Its terminals and words."""
    if isinstance(piece, Phrase):
        return weight(piece.tree) + len(piece.words)
    return _weight(Phrase(piece.before + piece.after, piece.context)) + sum(map(size, piece.arguments))


class _ObservationTable:
    """Which tests each generator of one rank passes. Rows and columns are sets, as bits."""

    def __init__(
        self, generators: list[Piece], tests: list[Piece], refuters: list[Piece], budget: OracleBudget
    ) -> None:
        self.generators, self.tests = generators, list(dict.fromkeys([*refuters, *tests]))
        self.refuters, self.budget = len(refuters), budget
        self.rows, self.columns = [0] * len(self.generators), [0] * len(self.tests)
        for line, generator in enumerate(self.generators):
            for column, test in enumerate(self.tests):
                if budget.ask(_plugged(generator, test)):
                    self.rows[line] |= 1 << column
                    self.columns[column] |= 1 << line

    def meets(self, most: int) -> dict[int, tuple[Piece, ...]]:
        """Each non-empty intersection of up to `most` rows, with its lightest generators."""
        singles: dict[int, Piece] = {}
        found: dict[int, tuple[Piece, ...]] = {}
        for row, generator in zip(self.rows, self.generators, strict=True):
            if row and row not in singles:
                overlapping = [other for other in singles if row & other]
                for count in range(min(most, len(overlapping) + 1)):
                    for others in combinations(overlapping, count):
                        self.budget.spend()
                        if (meet := reduce(and_, others, row)) and meet not in found:
                            found[meet] = (*[singles[other] for other in others], generator)
                singles[row] = generator
        return found

    def closure(self, row: int) -> list[Piece]:
        """The tests of a row, and the generators that pass them all."""
        return [self.tests[at] for at in _bits(row)] + [self.generators[at] for at in _bits(self._passing(row))]

    def _passing(self, row: int) -> int:
        """The generators that pass all the tests of a row."""
        return reduce(and_, [self.columns[column] for column in _bits(row)])

    def telling_tests(self, row: int) -> list[Piece]:
        """A few tests of the row that together shut out every generator that the whole row does."""
        columns, outside = _bits(row), (1 << len(self.rows)) - 1 & ~self._passing(row)
        chosen: list[int] = []
        while outside or not chosen:
            chosen.append(min(columns, key=lambda column: (outside & self.columns[column]).bit_count()))
            outside &= self.columns[chosen[-1]]
        chosen += [column for column in columns if column < self.refuters and column not in chosen]
        return [self.tests[column] for column in chosen]


def _plugged(one: Piece, other: Piece) -> Phrase:
    return one.plug(other) if isinstance(one, Environment) else other.plug(one)  # type: ignore[arg-type, union-attr]


def _bits(mask: int) -> list[int]:
    return [position for position in range(mask.bit_length()) if mask >> position & 1]
