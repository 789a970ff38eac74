"""The lexicon indexed by symbol: the entries, names, frames and rules that could have a part in saying a meaning."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice

from semgram.grammar.categories import RIGHT, Category, Slash, final_result, slashes
from semgram.grammar.expansion import expanded
from semgram.grammar.families import factored_entries, frames_by_family, template_name
from semgram.grammar.lexicon import (
    APPLICATION,
    FILLER,
    IDENTITY,
    OPEN_KINDS,
    Entry,
    Frame,
    Lexicon,
    Name,
    OpenClass,
    Rule,
    Start,
    Statement,
)
from semgram.grammar.open_classes import phrase_of
from semgram.grammar.unification import ANY, accept, bare, parts, side, substitute
from semgram.parsing.derivation import Derivation
from semgram.parsing.lookup import NAME
from semgram.terms import Kind, Term, apply, fill, hole
from semgram.terms.matching import Split
from semgram.terms.parts import Part, opened, symbols_in

SENTENCE = ""  # the category that starts give
START_MARK = "^"  # before the tag of a start
_GUESS = -3.0  # the weight of a word in a frame that it is not listed in
_GAP_WEIGHT = -0.5  # a derivation without gaps comes first
_DUMMIES = 20  # the words tried in a slot whose meaning is ignored


@dataclass(eq=False)
class LexicalItem:
    """One category and meaning, and the phrases that have it, with their weights. A rule or start has no phrase.

    The language model knows an item by its tag. A family's words share each frame's tag; other entries have their own.
    """

    category: Category
    template: Term
    filler: Term | None = None
    owner: str = ""  # "<family>" for a name or an open class, or the phrase of an entry that is in no frame
    phrases: dict[str, float] = field(default_factory=dict)
    weight: float = 0.0  # of a rule or start
    is_copied: bool = False  # the phrase is the meaning's own text

    def __post_init__(self) -> None:
        own, filler = symbols_in(self.template), self.filler
        self.symbols = own - {FILLER} | symbols_in(filler) if filler else own
        # The term, or the template if that has the same structure: many items share it, so tests on it cache well.
        self.shape = self.template if not filler or filler.is_symbol else self.term

    @cached_property
    def term(self) -> Term:
        return fill(self.template, {FILLER: self.filler}) if self.filler else self.template

    @cached_property
    def tag(self) -> str:
        return (START_MARK if self.is_start else self.owner) + template_name(self.category, self.template)

    @property
    def family(self) -> str:
        """The family of a name or an open class."""
        return self.owner[1:-1]

    @property
    def is_start(self) -> bool:
        return isinstance(self.category, Slash) and self.category.result == SENTENCE


class LexicalIndex:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.frames = lexicon, frames_by_family(lexicon)
        self.unary = [*map(_unary_item, lexicon.starts), *map(_unary_item, lexicon.rules)]
        self._listed: dict[tuple[object, ...], LexicalItem] = {}
        for entry, constant, template in factored_entries(expanded(lexicon)):
            fields = entry.category, template, constant, "" if constant else entry.phrase
            item = self._listed.setdefault(fields, LexicalItem(*fields))
            item.phrases[entry.phrase] = max(entry.weight, item.phrases.get(entry.phrase, entry.weight))
        self.listed = list(self._listed.values())
        # The empty bags and sequences that some word means.
        self.empties = frozenset(
            item.template for item in self.listed if item.template.kind >= Kind.SEQUENCE and item.template.size == 1
        )
        # Each item is filed under one of its symbols: its filler, or else its rarest.
        self._frequencies = Counter(symbol for item in self.listed for symbol in symbols_in(item.template))
        self._frequencies.update(symbol for name in lexicon.names for symbol in symbols_in(name.filler))
        self._by_symbol: dict[Term | None, list[LexicalItem]] = defaultdict(list)
        self._names: dict[Term | None, list[Name]] = defaultdict(list)
        for item in (*self.unary, *self.listed):
            self._by_symbol[item.filler or self._rarest(item.template)].append(item)
        for name in lexicon.names:
            self._names[self._rarest(name.filler)].append(name)
        self.may_be_functions = lru_cache(1 << 12)(self._may_be_functions)
        self._item_of = lru_cache(1 << 12)(self._find_item)
        self._attested, self._guessed = lru_cache(1 << 12)(self._attested_for), lru_cache(1 << 12)(self._guessed_for)

    def items_for(self, meaning: Term, with_guesses: bool = True) -> list[LexicalItem]:
        """The items with no symbol outside the meaning. A guess puts a word in a frame that it is not listed in."""
        symbols, in_order = symbols_in(meaning), dict.fromkeys(meaning.symbols())
        found = [*map(self._attested, (None, *in_order)), *map(self._guessed, in_order if with_guesses else ())]
        return [item for items in found for item in items if item.symbols <= symbols]

    def item_of(self, step: Derivation, text: str) -> LexicalItem:
        """The item for the entry of a leaf, rule or start, in a derivation of `text`."""
        assert step.entry
        return self._item_of(*step.entry[:4], "" if step.children else text[step.start : step.end])

    def _find_item(
        self, statement: Statement, template: Term, filler: Term | None, source: str, typed: str
    ) -> LexicalItem:
        if isinstance(statement, Start | Rule):
            return _unary_item(statement)
        if isinstance(statement, Entry):
            return self._listed[statement.category, template, filler, "" if filler else statement.phrase]
        assert filler
        family = statement.family
        if source == NAME:
            names = [name for name in self._names[self._rarest(filler)] if name[1:3] == (family, filler)]
            return named_item(statement, filler, {name.phrase: name.weight for name in names}, False)
        if source in OPEN_KINDS:
            open_class = next(each for each in self.lexicon.open_classes if each[:2] == (family, source))
            phrase = phrase_of(open_class, filler) or typed
            return named_item(statement, filler, {phrase: self._copy_weight(open_class, filler)}, True)
        weights = _in(statement, self._guess_weights(filler) or {typed: _GUESS})
        guess = LexicalItem(statement.category, template, filler, "", weights)
        return self._listed.get((statement.category, template, filler, ""), guess)

    def _may_be_functions(self, slots: tuple[Slash, ...]) -> tuple[bool, ...]:
        """For each slot, whether the phrase that fills it may mean a function."""
        return tuple([isinstance(each, Slash) or each == ANY or bare(each) in self._functional for *_, each in slots])

    @cached_property
    def _functional(self) -> set[str]:
        """The basic categories that a phrase with a function for its meaning may have."""
        sources = {(item.category, item.template) for item in (*self.unary, *self.listed)}
        sources |= {(frame.category, frame.term) for frame in self.lexicon.frames}
        return {bare(final_result(category)) for category, term in sources if _lambdas(term) > len(slashes(category))}

    def _rarest(self, term: Term) -> Term | None:
        return term if term.is_symbol else min(term.symbols(), key=self._frequencies.__getitem__, default=None)

    def _attested_for(self, symbol: Term | None) -> list[LexicalItem]:
        copies = self._copies(symbol) if symbol and not self._has_words(symbol) else ()
        return [*self._by_symbol.get(symbol, ()), *self._named(self._names.get(symbol, ())), *copies]

    def _guessed_for(self, symbol: Term) -> list[LexicalItem]:
        return [*self._inferred(symbol), *(self._copies(symbol) if self._has_words(symbol) else ())]

    def _has_words(self, symbol: Term) -> bool:
        """Text and numbers may be spelled out whatever other words they have."""
        return symbol.kind not in (Kind.STRING, Kind.NUMBER) and (
            symbol in self._frequencies or symbol in self._by_symbol
        )

    def _copies(self, symbol: Term) -> Iterator[LexicalItem]:
        for open_class in self.lexicon.open_classes:
            if phrase := phrase_of(open_class, symbol):
                name = Name(phrase, open_class.family, symbol, self._copy_weight(open_class, symbol))
                yield from self._named([name], is_copied=True)

    def _copy_weight(self, open_class: OpenClass, symbol: Term) -> float:
        return open_class.weight + _GUESS * self._has_words(symbol)

    def _named(self, names: Iterable[Name], is_copied: bool = False) -> Iterator[LexicalItem]:
        phrases: dict[tuple[str, Term], dict[str, float]] = defaultdict(dict)
        for name in names:
            phrases[name.family, name.filler][name.phrase] = name.weight
        for (family, filler), weights in phrases.items():
            for frame in self.frames.get(family, ()):
                yield named_item(frame, filler, weights, is_copied)

    def _inferred(self, constant: Term) -> Iterator[LexicalItem]:
        """The constant's words in the frames that none of them has as an entry."""
        weights = self._guess_weights(constant)
        for frame in self.frames.get(self.lexicon.families[constant], ()) if weights else ():
            if (frame.category, frame.term, constant, "") not in self._listed:
                yield LexicalItem(frame.category, frame.term, constant, "", _in(frame, weights))

    def _guess_weights(self, constant: Term) -> dict[str, float]:
        """The constant's words, each with its weight in a frame that it is not listed in."""
        weights = dict[str, float]()
        for item in self._by_symbol.get(constant, ()):
            for phrase, weight in item.phrases.items() if item.filler else ():
                weights[phrase] = max(weight + _GUESS, weights.get(phrase, weight + _GUESS))
        return weights


def _unary_item(statement: Start | Rule) -> LexicalItem:
    """A rule or a start, as a function of the phrase that it applies to."""
    source, result = (statement.category, SENTENCE) if isinstance(statement, Start) else statement[:2]
    return LexicalItem(Slash(result, RIGHT, source), statement.term, weight=statement.weight)


def named_item(frame: Frame, filler: Term, phrases: dict[str, float], is_copied: bool) -> LexicalItem:
    return LexicalItem(
        frame.category, frame.term, filler, f"<{frame.family}>", _in(frame, phrases), is_copied=is_copied
    )


@lru_cache(maxsize=1 << 14)
def slots_for(category: Category, wanted: Category) -> list[tuple[Slash, ...]]:
    """Each run of slots that an entry of `category` can fill to become a `wanted`."""
    slots, found = slashes(category), list[tuple[Slash, ...]]()
    for taken, result in enumerate([category, *(slot.result for slot in slots)]):
        if SENTENCE in parts(result) or wanted == SENTENCE:
            found += [tuple(slots[:taken])] * (result == wanted)
        elif (values := accept(result, wanted) if ANY in parts(result) else accept(wanted, result)) is not None:
            found.append(tuple([slot._replace(argument=substitute(slot.argument, values)) for slot in slots[:taken]]))
    return found


def _lambdas(term: Term) -> int:
    return 1 + _lambdas(term.body) if term.kind is Kind.LAMBDA else 0


def _in(frame: Frame, weights: dict[str, float]) -> dict[str, float]:
    return {phrase: weight + frame.weight for phrase, weight in weights.items()}


@dataclass(eq=False, kw_only=True)
class Assumption(LexicalItem):
    """The rule that makes an `X/Y` of an X that ends in a gap, or an `X\\Y` of one that starts with it."""

    gap: LexicalItem
    edge: int

    def splits(self, part: Part) -> tuple[Split, ...]:
        return ((opened(apply(part.closed(), self.gap.term)),),)

    def discharged(self, items: tuple[LexicalItem, ...]) -> tuple[LexicalItem, ...]:
        """The items without the gap; none if it is not at the edge."""
        if items[self.edge] is not self.gap:
            return ()
        return items[:-1] if self.edge else items[1:]


def with_implied(items: list[LexicalItem], index: LexicalIndex) -> list[LexicalItem]:
    r"""The items, and those that a hand-written lexicon needs although the meaning has no symbol for them:

    - An entry with `var`, for each category that `var` might stand for.
    - Words to fill a slot whose meaning is ignored, as `it` does for `rains => S\NP {\x.rain}`.
    - Gaps, under composition or the Lambek calculus. `john sees` is an `S/NP` because, with an assumed NP after it,
      it is an S. The assumed phrase has no words, and its meaning is a hole.
    """
    gaps = _gaps(items) if index.lexicon.calculus != APPLICATION else ()
    return list(dict.fromkeys([*items, *_instances(items), *_dummies(items, index), *gaps]))


def _instances(items: list[LexicalItem]) -> Iterator[LexicalItem]:
    for item in [item for item in items if final_result(item.category) == ANY]:
        for value in dict.fromkeys([slot for other in items if other.phrases for slot in slashes(other.category)]):
            if ANY not in parts(value):
                yield replace(item, category=substitute(item.category, {ANY: value}))


def _dummies(items: list[LexicalItem], index: LexicalIndex) -> Iterator[LexicalItem]:
    for wanted in dict.fromkeys([slot for item in items for slot in _ignored(item.category, item.template)]):
        yield from islice((item for item in index.listed if accept(wanted, item.category) is not None), _DUMMIES)


@lru_cache(maxsize=1 << 12)
def _ignored(category: Category, term: Term) -> list[Category]:
    """The categories of the arguments that the term does not use."""
    marks = {hole(str(position)): slot.argument for position, slot in enumerate(slashes(category))}
    used = symbols_in(apply(term, *marks))
    return [argument for mark, argument in marks.items() if mark not in used]


def _gaps(items: list[LexicalItem]) -> Iterator[LexicalItem]:
    """An assumption and its gap for each function that one of them takes as an argument."""
    arguments = (part for item in items for slot in slashes(item.category) for part in parts(slot.argument))
    for wanted in dict.fromkeys(argument for argument in arguments if isinstance(argument, Slash)):
        gap, edge = LexicalItem(wanted.argument, hole(f"gap in {wanted}")), -1 if side(wanted) == RIGHT else 0
        yield gap
        yield Assumption(Slash(wanted, RIGHT, wanted.result), IDENTITY, weight=_GAP_WEIGHT, gap=gap, edge=edge)
