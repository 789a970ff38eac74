"""What a lexicon has for saying a meaning: its entries, names, frames and rules, found by their symbols."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from semgram.grammar.categories import RIGHT, Category, Slash, final_result, slashes
from semgram.grammar.families import factored_entries, frames_by_family, template_name
from semgram.grammar.lexicon import FILLER, Frame, Lexicon, Name, Rule
from semgram.grammar.open_classes import phrase_of
from semgram.grammar.unification import ANY, accept, bare, parts, substitute
from semgram.terms import Kind, Term, fill
from semgram.terms.parts import symbols_in

SENTENCE = ""  # the category that starts give
START_MARK = "^"  # before the tag of a start
_GUESS = -3.0


@dataclass(eq=False)
class Choice:
    """One category and meaning, and the phrases that have it, with their weights. A rule or start has no phrase.

    Usage is counted by tag. The words of a family share the tag of a frame, and any other entry has its own.
    """

    category: Category
    template: Term
    filler: Term | None = None
    owner: str = ""  # the family of a name or open slot, or the phrase of an entry that is in no frame
    phrases: dict[str, float] = field(default_factory=dict)
    weight: float = 0.0  # of a rule or start
    is_copied: bool = False  # the phrase is the meaning's own text

    def __post_init__(self) -> None:
        own, filler = symbols_in(self.template), self.filler
        self.symbols = own - {FILLER} | symbols_in(filler) if filler else own
        # A term of the same structure, which many choices share.
        self.shape = self.template if not filler or filler.is_symbol else self.term

    @cached_property
    def term(self) -> Term:
        return fill(self.template, {FILLER: self.filler}) if self.filler else self.template

    @cached_property
    def tag(self) -> str:
        return (START_MARK if self.is_start else self.owner) + template_name(self.category, self.template)

    @property
    def family(self) -> str:
        """Of a name or an open slot."""
        return self.owner[1:-1]

    @property
    def is_start(self) -> bool:
        return isinstance(self.category, Slash) and self.category.result == SENTENCE


class Stock:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.frames = lexicon, frames_by_family(lexicon)
        self.unspoken = [
            Choice(Slash(rule.result, RIGHT, rule.source), rule.term, weight=rule.weight)
            for rule in (*(Rule(start.category, SENTENCE, *start[1:]) for start in lexicon.starts), *lexicon.rules)
        ]
        listed: dict[tuple[object, ...], Choice] = {}
        for entry, key, template in factored_entries(lexicon):
            fields = entry.category, template, key, "" if key else entry.phrase
            choice = listed.setdefault(fields, Choice(*fields))
            choice.phrases[entry.phrase] = max(entry.weight, choice.phrases.get(entry.phrase, entry.weight))
        self.listed = list(listed.values())
        self.empties = frozenset(
            choice.template
            for choice in self.listed
            if choice.template.kind >= Kind.SEQUENCE and choice.template.size == 1
        )
        # Each is filed under one of its symbols: its key, or else its rarest.
        self._uses = Counter(symbol for choice in self.listed for symbol in symbols_in(choice.template))
        self._uses.update(symbol for name in lexicon.names for symbol in symbols_in(name.filler))
        self._filed: dict[Term | None, list[Choice]] = defaultdict(list)
        self._names: dict[Term | None, list[Name]] = defaultdict(list)
        for choice in (*self.unspoken, *self.listed):
            self._filed[choice.filler or self._rarest(choice.template)].append(choice)
        for name in lexicon.names:
            self._names[self._rarest(name.filler)].append(name)
        self.may_be_functions = lru_cache(1 << 12)(self._may_be_functions)
        self._sure, self._guessed = lru_cache(1 << 12)(self._sure_for), lru_cache(1 << 12)(self._guessed_for)

    def choices_for(self, meaning: Term, with_guesses: bool = True) -> list[Choice]:
        """The choices with no symbol outside the meaning. A guess puts a word in a frame that it is not listed in."""
        symbols, in_order = symbols_in(meaning), dict.fromkeys(meaning.symbols())
        found = [*map(self._sure, (None, *in_order)), *map(self._guessed, in_order if with_guesses else ())]
        return [choice for choices in found for choice in choices if choice.symbols <= symbols]

    def _may_be_functions(self, slots: tuple[Slash, ...]) -> tuple[bool, ...]:
        return tuple([isinstance(each, Slash) or each == ANY or bare(each) in self._functional for *_, each in slots])

    @cached_property
    def _functional(self) -> set[str]:
        """The basic categories that a phrase with a function for its meaning may have."""
        sources = {(choice.category, choice.template) for choice in (*self.unspoken, *self.listed)}
        sources |= {(frame.category, frame.term) for frame in self.lexicon.frames}
        return {bare(final_result(category)) for category, term in sources if _lambdas(term) > len(slashes(category))}

    def _rarest(self, term: Term) -> Term | None:
        return term if term.is_symbol else min(term.symbols(), key=self._uses.__getitem__, default=None)

    def _sure_for(self, symbol: Term | None) -> list[Choice]:
        copies = self._copies(symbol) if symbol and not self._has_words(symbol) else ()
        return [*self._filed.get(symbol, ()), *self._named(self._names.get(symbol, ())), *copies]

    def _guessed_for(self, symbol: Term) -> list[Choice]:
        keyed = [choice for choice in self._filed.get(symbol, ()) if choice.filler]
        return [*self._inferred(symbol, keyed), *(self._copies(symbol) if self._has_words(symbol) else ())]

    def _has_words(self, symbol: Term) -> bool:
        """Text and numbers may be spelled out whatever other words they have."""
        return symbol.kind not in (Kind.STRING, Kind.NUMBER) and (symbol in self._uses or symbol in self._filed)

    def _copies(self, symbol: Term) -> Iterator[Choice]:
        for open_class in self.lexicon.open_classes:
            if phrase := phrase_of(open_class, symbol):
                weight = open_class.weight + _GUESS * self._has_words(symbol)
                yield from self._named([Name(phrase, open_class.family, symbol, weight)], is_copied=True)

    def _named(self, names: Iterable[Name], is_copied: bool = False) -> Iterator[Choice]:
        phrases: dict[tuple[str, Term], dict[str, float]] = defaultdict(dict)
        for name in names:
            phrases[name.family, name.filler][name.phrase] = name.weight
        for (family, filler), weights in phrases.items():
            for frame in self.frames.get(family, ()):
                yield named_choice(frame, filler, weights, is_copied)

    def _inferred(self, key: Term, listed: list[Choice]) -> Iterator[Choice]:
        """The key's words in the frames that none of them has as an entry."""
        taken, weights = {(choice.category, choice.template) for choice in listed}, dict[str, float]()
        for choice in listed:
            for phrase, weight in choice.phrases.items():
                weights[phrase] = max(weight + _GUESS, weights.get(phrase, weight + _GUESS))
        for frame in self.frames.get(self.lexicon.families[key], ()) if listed else ():
            if (frame.category, frame.term) not in taken:
                yield Choice(frame.category, frame.term, key, "", _in(frame, weights))


def named_choice(frame: Frame, filler: Term, phrases: dict[str, float], is_copied: bool) -> Choice:
    return Choice(frame.category, frame.term, filler, f"<{frame.family}>", _in(frame, phrases), is_copied=is_copied)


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
