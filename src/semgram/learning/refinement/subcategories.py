r"""Splitting basic categories by how their phrases are distributed, as Yoshinaka's learners do with an oracle.

In a derivation, each basic category in an entry is linked to one in another entry: the N that `every` takes is the N
that `man` is. Over all the derivations these links make a graph, whose nodes are the places in the entries:

    every ── man ── no ── men ── all
       └──── dog ───┴──── dogs ───┘

A category is split where its graph falls into two sides. It may do so by itself. Or it may once a few neutral places,
such as that of `no`, are taken out; the sides must then hold words with the same meaning, such as `man` and `men`,
which shows that form divides them and not sense. A split is made if it saves more bits than it takes to state.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, count, product
from typing import NamedTuple, TypeVar

import numpy as np

from semgram.grammar.categories import GAP, Category, Slash, final_result, slashes
from semgram.grammar.expansion import Origin, gap_category, variants
from semgram.grammar.lexicon import Entry, Frame, Lexicon, Start, Statement
from semgram.grammar.unification import basics_in
from semgram.parsing.derivation import START, Derivation

_AXES = 3  # of a graph, along which to look for two sides
_CHANCE = 0.05

_Class = tuple[str | int, ...]  # a basic category, and the side that each of its splits put the class on
_Stated = Entry | Frame | Start
_Some = TypeVar("_Some", Entry, Frame, Start)
_End = TypeVar("_End", str, int)


class _Place(NamedTuple):
    """One of the basic categories in a statement, counted from the left."""

    statement: _Stated
    position: int


_Sides = dict[_Place, int]  # a neutral place has no side
_Alternations = dict[tuple[int, ...], set[tuple[_Class, ...]]]  # the classes that some places may have together
_Graph = Mapping[_Place, Counter[_Place]]
_Chains = list[tuple[list[_Place], list[int]]]


def with_subcategories(lexicon: Lexicon, derivations: Iterable[Derivation]) -> Lexicon:
    links = _Links(derivations, variants(lexicon))
    sentences = {start.category for start in lexicon.starts}
    while splits := [split for each in links.leaves() for split in _splits(links, each) if split.saving > 0]:
        # A verb's form could be marked on its S or on its subject's NP. The first is the custom.
        links.split(max(splits, key=lambda split: (split.divided[0] in sentences, round(split.saving, 6))))
    return _relabelled(lexicon, links) if len(links.leaves()) > len({each[0] for each in links.classes}) else lexicon


class _Split(NamedTuple):
    saving: float
    divided: _Class
    sides: dict[int, int]  # by link


class _Links:
    """The links of all the derivations, numbered. A use is a statement with the link at each of its places."""

    def __init__(self, derivations: Iterable[Derivation], origins: Mapping[Entry, Origin]) -> None:
        self._origins, self._serial, self._merged = origins, count(), dict[str, str]()
        self._uses, self._steps = list[tuple[_Stated, list[str]]](), list[list[str]]()
        for derivation in derivations:
            self._link(derivation)
        numbers = defaultdict[str, int](count().__next__)
        self.uses = [(each, [numbers[_root(self._merged, end)] for end in ends]) for each, ends in self._uses]
        self.classes: list[_Class] = [()] * len(numbers)
        for statement, own in self.uses:
            for name, link in zip(basics_in(statement.category), own, strict=True):
                self.classes[link] = (name,)
        # The links that one step makes are each other's context.
        steps = ([numbers[_root(self._merged, end)] for end in ends] for ends in self._steps)
        self.siblings = {link: own for own in steps for link in own}
        self._divided = set[_Class]()

    def leaves(self, within: _Class = ()) -> list[_Class]:
        """The classes that are not split further, the commonest first."""
        counts = Counter(each for each in self.classes if each[: len(within)] == within)
        return [each for each, _ in counts.most_common() if each not in self._divided]

    def by_statement(self) -> dict[_Stated, set[tuple[_Class, ...]]]:
        """The combinations of classes that each statement was used with."""
        seen = defaultdict[_Stated, set[tuple[_Class, ...]]](set)
        for statement, own in self.uses:
            seen[statement].add(tuple([self.classes[link] for link in own]))
        return seen

    def split(self, split: _Split) -> None:
        """A link between neutral places stays in the undivided class, which stands for either side."""
        self._divided.add(split.divided)
        for link, side in split.sides.items():
            self.classes[link] = (*split.divided, side)

    def _link(self, step: Derivation) -> Category:
        """The step's category, with a new name for each end of a link."""
        if step.children and step.step != START:
            function, given = map(self._link, step.function_and_argument())
            assert isinstance(function, Slash)
            self._join(function.argument, given)
            return function.result
        assert step.entry and isinstance(statement := step.entry.statement, Entry | Frame | Start)
        origin = self._origins.get(statement) if isinstance(statement, Entry) else None
        statement = origin.entry if origin else statement
        category = _with_basics(statement.category, map(str, self._serial))
        self._uses.append((statement, list(basics_in(category))))
        if step.children:
            self._join(category, self._link(step.children[0]))
        elif origin and origin.position is not None:
            left_out = slashes(category)[origin.position].argument
            gap = left_out if origin.is_left_out else _with_basics(origin.gap, map(str, self._serial))
            category = gap_category(category, origin.position, origin.is_left_out, gap)
        return category

    def _join(self, wanted: Category, given: Category) -> None:
        self._steps.append(list(basics_in(wanted)))
        for first, second in zip(basics_in(wanted), basics_in(given), strict=True):
            self._merged[_root(self._merged, first)] = _root(self._merged, second)


def _splits(links: _Links, divided: _Class) -> Iterator[_Split]:
    """A modifier may pass a feature on, as `not` passes on the verb's form, so the graph is also made without them."""
    seen = links.by_statement()
    senses = {
        _Place(each, at): (each.category, each.term, frozenset(own), at)
        for each, own in seen.items()
        for at in range(len(min(own)))
    }
    for through_modifiers in (False, True):
        chains = _chains(links, divided, through_modifiers)
        graph = defaultdict[_Place, Counter[_Place]](Counter)
        for first, second in (ends for ends, _ in chains if len(ends) == 2):
            if first.statement != second.statement:  # that a word agrees with itself shows nothing
                graph[first][second] += 1
                graph[second][first] += 1
        components = _components(graph)
        for component in components:
            whole = [{place: int(place in component) for place in graph}] * (len(components) > 1)
            has_synonyms = len({senses[place] for place in component}) < len(component)
            for sides in [*whole, *(_cuts(component, graph) if has_synonyms else ())]:
                if (contrasts := _contrasts(sides, senses)) or sides in whole:
                    yield _split(links, divided, chains, graph, sides, contrasts)


def _chains(links: _Links, divided: _Class, through_modifiers: bool) -> _Chains:
    """The class's links, joined end to end where an entry passes its category on; each with its outer places."""
    merged, ends = dict[int, int](), list[tuple[_Place, int]]()
    for statement, own in links.uses:
        passed = _raised(statement.category) or _modified(statement.category) * through_modifiers
        inner = [pair for pair in passed if links.classes[own[pair[0]]] == links.classes[own[pair[1]]] == divided]
        for first, second in inner:
            merged[_root(merged, own[first])] = _root(merged, own[second])
        outer = [at for at, link in enumerate(own) if links.classes[link] == divided and at not in chain(*inner)]
        ends += [(_Place(statement, at), own[at]) for at in outer]
    chains = defaultdict[int, tuple[list[_Place], list[int]]](lambda: ([], []))
    for place, link in ends:
        chains[_root(merged, link)][0].append(place)
    for link in (link for link, own in enumerate(links.classes) if own == divided):
        chains[_root(merged, link)][1].append(link)
    return list(chains.values())


def _raised(category: Category) -> list[tuple[int, int]]:
    r"""The places that correspond in a type-raised category, `T/(T\NP)`, whose T may be anything."""
    for result, direction, argument in slashes(category):
        if isinstance(argument, Slash) and argument.direction not in (direction, GAP) and argument.result == result:
            size = len(list(basics_in(result)))
            return [(at, size + at) for at in range(size)]
    return []


def _modified(category: Category) -> list[tuple[int, int]]:
    """The places that correspond in a modifier's category, `X/X`."""
    sizes = [len(list(basics_in(result))) for result, _, argument in slashes(category) if result == argument]
    return [(at, size + at) for size in sizes[:1] for at in range(size)]


def _components(graph: _Graph) -> list[dict[_Place, None]]:
    components, seen = [], set[_Place]()
    for start in (place for place in graph if place not in seen):
        found = [start]
        seen.add(start)
        for place in found:  # it grows
            found += (new := [other for other in graph[place] if other not in seen])
            seen.update(new)
        components.append(dict.fromkeys(found))
    return components


def _cuts(component: Iterable[_Place], graph: _Graph) -> Iterator[_Sides]:
    """Ways to divide a connected graph, by the signs of its leading eigenvectors (correspondence analysis)."""
    places = list(component)
    counts = np.array([[graph[place][other] for other in places] for place in places], float)
    roots = np.sqrt(counts.sum(axis=1))
    for axis in np.linalg.eigh(counts / np.outer(roots, roots))[1].T[-2 : -2 - _AXES : -1]:
        scores = dict(zip(places, (axis / roots).round(9).tolist(), strict=True))
        sides = {place: int(score > 0) for place, score in scores.items()}
        while True:
            crossings = {at: sum(sides.get(other, side) != side for other in graph[at]) for at, side in sides.items()}
            if not crossings[worst := max(sides, key=lambda place: (crossings[place], -abs(scores[place])))]:
                break
            del sides[worst]
        yield {place: side for place, side in sides.items() if any(other in sides for other in graph[place])}


def _contrasts(sides: _Sides, senses: Mapping[_Place, object]) -> list[list[_Place]]:
    """The places of each sense that has words on both sides."""
    synonyms = defaultdict[object, list[_Place]](list)
    for place in sides:
        synonyms[senses[place]].append(place)
    return [places for places in synonyms.values() if len({sides[place] for place in places}) > 1]


def _split(
    links: _Links, divided: _Class, chains: _Chains, graph: _Graph, sides: _Sides, contrasts: list[list[_Place]]
) -> _Split:
    """Without the split, each link pays for the side that it is on, and each synonym for which form it has."""
    by_link, contexts, agreeing = dict[int, int](), defaultdict[object, Counter[int]](Counter), []
    for ends, own in chains:
        if found := [int(sides[place]) for place in ends if place in sides]:
            by_link |= dict.fromkeys(own, found[0])
            context = tuple([link != own[0] and links.classes[link] for link in links.siblings[own[0]]])
            contexts[context][found[0]] += 1
            agreeing += [(contexts[context], found[0])] * (len(found) - 1)
    forms = []
    for places in contrasts:
        uses = Counter(sides[place] for place in places for _ in graph[place].elements())
        forms += [(uses, side) for side in uses.elements()]
    saving = max(sum(math.log2(counts.total() / counts[side]) for counts, side in each) for each in (agreeing, forms))
    # A place's side takes a bit, unless its synonym's gives it away. Saying that it is neutral takes two.
    return _Split(saving - (2 * len(graph) - len(sides) - len(contrasts)), divided, by_link)


def _relabelled(lexicon: Lexicon, links: _Links) -> Lexicon:
    """The lexicon with a statement for each combination of classes that it was seen with, or is likely to have."""
    names, leaves = dict[_Class, str](), links.leaves()
    for name in {each[0] for each in leaves}:
        own_leaves = links.leaves((name,))
        names |= {each: f"{name}[{at}]" if len(own_leaves) > 1 else str(name) for at, each in enumerate(own_leaves, 1)}
    attested = {statement: _specified(own, leaves) for statement, own in links.by_statement().items()}
    likely = {statement: _likely(statement, attested, _passed(statement, links)) for statement in attested}

    def labelled(tuples: Mapping[_Stated, set[tuple[_Class, ...]]]) -> dict[Statement, list[Category]]:
        return {
            each: [_with_basics(each.category, map(names.__getitem__, classes)) for classes in sorted(own)]
            for each, own in tuples.items()
        }

    sure, categories = labelled(attested), labelled(likely)
    usable = _usable(categories)

    def split(statements: Sequence[_Some]) -> list[_Some]:
        return [
            each._replace(category=category)
            for each in statements
            for category in categories.get(each, ())
            if category in usable or category in sure[each]
        ]

    return replace(lexicon, entries=split(lexicon.entries), frames=split(lexicon.frames), starts=split(lexicon.starts))


def _specified(seen: set[tuple[_Class, ...]], leaves: Sequence[_Class]) -> set[tuple[_Class, ...]]:
    """An undivided class stands for each of its leaves, unless another use shows which."""
    found = {classes for classes in seen if all(each in leaves for each in classes)}
    for classes in seen - found:
        options = set(product(*[[leaf for leaf in leaves if leaf[: len(each)] == each] for each in classes]))
        found |= options if options.isdisjoint(seen) else set()
    return found


def _passed(statement: _Stated, links: _Links) -> _Alternations:
    """The classes that a statement may pass on. A modifier passes all, unless its uses avoid some too well."""
    found, uses = _Alternations(), [own for each, own in links.uses if each == statement]
    for first, second in (raised := _raised(statement.category)) or _modified(statement.category):
        leaves = links.leaves(links.classes[uses[0][first]][:1])
        seen = {(links.classes[own[first]], links.classes[own[second]]) for own in uses}
        rates = Counter(each for each in links.classes if each in leaves)
        chance = (sum(rates[each] for each in leaves if (each, each) in seen) / rates.total()) ** len(uses)
        if raised or (chance > _CHANCE and all(one == other for one, other in seen)):
            found[first, second] = {(leaf, leaf) for leaf in leaves}
    return found


def _likely(
    statement: _Stated, attested: Mapping[_Stated, set[tuple[_Class, ...]]], options: _Alternations
) -> set[tuple[_Class, ...]]:
    """An entry varies as others of its category do, unless it or most of them have a synonym for the other case."""
    peers = {each: own for each, own in attested.items() if each.category == statement.category}
    alternations = {places: set(values) for places, values in options.items()}
    for own in peers.values():
        for places in _covarying(own):
            alternations.setdefault(places, set()).update(_at(places, own))
    found = set(attested[statement])
    for places, values in alternations.items():
        contrasted = {
            each
            for pair in combinations(peers, 2)
            if pair[0].term is pair[1].term and _at(places, peers[pair[0]]).isdisjoint(_at(places, peers[pair[1]]))
            for each in pair
        }
        if places in options or (statement not in contrasted and 2 * len(contrasted) <= len(peers)):
            found |= {
                tuple([dict(zip(places, value, strict=True)).get(at, each) for at, each in enumerate(classes)])
                for classes in found
                if _at(places, [classes]) <= values
                for value in values
            }
    return found


def _at(places: Sequence[int], tuples: Iterable[tuple[_Class, ...]]) -> set[tuple[_Class, ...]]:
    return {tuple([classes[at] for at in places]) for classes in tuples}


def _covarying(tuples: set[tuple[_Class, ...]]) -> set[tuple[int, ...]]:
    """The places that vary, in groups such that each place's class tells the others'."""
    varying = {at: size for at in range(len(next(iter(tuples)))) if (size := len(_at([at], tuples))) > 1}
    return {
        tuple([other for other in varying if size == varying[other] == len(_at([at, other], tuples))])
        for at, size in varying.items()
    }


def _usable(categories: Mapping[Statement, list[Category]]) -> set[Category]:
    """The categories whose arguments some phrase can fill, and whose results something takes."""
    starts = {each for statement, own in categories.items() if isinstance(statement, Start) for each in own}
    usable = {each for statement, own in categories.items() if not isinstance(statement, Start) for each in own}
    while True:
        given = {result for each in usable for result in (each, *(slash.result for slash in slashes(each)))}
        wanted = starts | {slash.argument for each in usable for slash in slashes(each)}
        wanted |= {final_result(each) for each in wanted if isinstance(each, Slash) and each.direction == GAP}
        kept = {each for each in usable if _can_be_used(each, given, wanted)}
        if kept == usable:
            return usable | starts
        usable = kept


def _can_be_used(category: Category, given: set[Category], wanted: set[Category]) -> bool:
    if category in wanted or not isinstance(category, Slash):
        return category in wanted
    is_filled = category.argument in given or getattr(category.argument, "direction", "") == GAP
    return is_filled and _can_be_used(category.result, given, wanted)


def _with_basics(category: Category, names: Iterator[str]) -> Category:
    if isinstance(category, str):
        return next(names)
    return Slash(_with_basics(category.result, names), category.direction, _with_basics(category.argument, names))


def _root(merged: Mapping[_End, _End], key: _End) -> _End:
    while (parent := merged.get(key, key)) != key:
        key = parent
    return key
