"""Mentions: spans whose meaning needs no learning, because they are listed names or the meaning copies them.

A sentence is learned as a sequence of chunks: its mentions, and the words between them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain, takewhile
from typing import NamedTuple

from semgram.data.numbers import choose_language, number_spans
from semgram.data.spelling import type_of
from semgram.data.tokens import Tokeniser, Words, is_punctuation
from semgram.grammar.lexicon import NUMBER, TEXT, Name, OpenClass, Style
from semgram.grammar.open_classes import case_of, characters_in, is_bracket
from semgram.limits import MAX_SENTENCE_WORDS
from semgram.terms import Kind, Term

SymbolSlot = tuple[Term, int] | None  # a symbol and one of its argument positions; None at the root
TokenSpan = tuple[int, int]

_COPIED = 0.5  # the share of a slot's values that must be in their sentences for the slot to be open
_VALUES = 3  # a slot with fewer, such as on and off, is closed
_FREE = 0.25  # if more of its values than this are seen once, a slot holds free text rather than known things
_FIXED, _FIXED_VALUES = 0.05, 20  # with fewer seen once than this, and few in all, it takes no others
_PATTERN_VALUES = 4  # what so many different values all have, the next will have too
_OPEN_WEIGHT = -1.0


class TokenisedPair(NamedTuple):
    """A training pair, with its sentence as words."""

    words: Words
    term: Term
    sentence: str


class Chunk(NamedTuple):
    """A mention, or one word outside mentions."""

    start: int
    end: int
    token: str  # a word, or a mention's family in angle brackets
    fillers: tuple[Term, ...] = ()  # what a mention means
    family: str = ""
    is_copy: bool = False  # its family is open


class Mentions:
    def __init__(self, names: Sequence[Name], pairs: Sequence[TokenisedPair], tokeniser: Tokeniser) -> None:
        self.tokeniser, self.language = tokeniser, choose_language(pair[:2] for pair in pairs)
        self.family_of: dict[Term, str] = {}  # of names
        self._names: dict[Term, dict[Words, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in names:
            self.family_of.setdefault(name.filler, name.family)
            self._names[name.filler][tokeniser.words(name.phrase)].append(name.family)
        self.open_classes: dict[str, OpenClass] = {}
        self.values: list[Name] = []  # the known things of open families, which keep their spelling however typed
        self.fixed: set[str] = set()  # the families among `open_classes` that take only their known things
        self._fits: Counter[tuple[str, SymbolSlot]] = Counter()
        self._leaves: dict[Term, list[tuple[Term, SymbolSlot]]] = {}
        self._phrases: dict[Term, Words] = {}
        self._survey(pairs)

    def chunks(self, words: Words, term: Term) -> list[Chunk]:
        """The chunks of a sentence. Where mentions overlap, the longest wins."""
        found: dict[TokenSpan, dict[Term, str]] = defaultdict(dict)
        for part, slot in self.parts(term):
            if part in self._names:
                for phrase, families in self._names[part].items():
                    for span in _places(phrase, words):
                        found[span].setdefault(part, max(families, key=lambda family: self._fits[family, slot]))
            elif family := self.family(part, slot):
                spans = self._copies(words, part)
                for span in [span for span in spans if part not in found[span]]:
                    found[span][part] = family
        chunks, free = [], set(range(len(words)))
        for (start, end), fillers in sorted(found.items(), key=lambda item: item[0][0] - item[0][1]):
            if free.issuperset(range(start, end)):
                free.difference_update(range(start, end))
                family = next(iter(fillers.values()))
                chunks.append(Chunk(start, end, f"<{family}>", tuple(fillers), family, family in self.open_classes))
        return sorted(chunks + [Chunk(position, position + 1, words[position]) for position in free])

    def parts(self, term: Term) -> list[tuple[Term, SymbolSlot]]:
        """The subterms that are names, symbols or symbols with arguments, and the slots that they fill."""
        if term not in self._leaves:
            self._leaves[term] = found = []
            stack: list[tuple[Term, SymbolSlot]] = [(term, None)]
            while stack:
                part, slot = stack.pop()
                head = part.head
                if part in self.family_of or not part.children:
                    found += [(part, slot)] * (part.is_symbol or part in self.family_of)
                elif head.is_symbol:
                    found.append((part, slot))
                    stack += [(argument, (head, position)) for position, argument in enumerate(part.arguments)]
                else:
                    stack += [(child, slot) for child in part.children]
        return self._leaves[term]

    def family(self, part: Term, slot: SymbolSlot) -> str:
        """The family of a name or of a value in an open slot; else empty."""
        family = self.family_of.get(part) or (self.open_classes and _open_family(part, slot))
        return family if family and (family in self.open_classes or part in self.family_of) else ""

    def _copies(self, words: Words, value: Term) -> list[TokenSpan]:
        if value.kind is Kind.NUMBER:
            numbers = number_spans(words, self.language)
            return [(start, end) for start, end, found in numbers if Decimal(found.label) == Decimal(value.label)]
        # Meanings often space their text otherwise than sentences do: `7 pm`, `Ann 's`.
        letters, spans = "".join(self._phrase(value)).replace("'", ""), []
        for start in range(len(words)):
            rest, end = letters, start
            while rest and end < len(words) and rest.startswith(word := words[end].replace("'", "")):
                rest, end = rest[len(word) :], end + 1
            spans += [(start, end)] * (end > start and not rest)
        return spans

    def _phrase(self, value: Term) -> Words:
        if value not in self._phrases:
            self._phrases[value] = self.tokeniser.words(_stem(value).replace("_", " "))
        return self._phrases[value]

    def _survey(self, pairs: Sequence[TokenisedPair]) -> None:
        """Count which families fill which slots, and open the slots whose values are mostly copied."""
        totals, copied = Counter[str](), defaultdict[str, Counter[Term]](Counter)
        recased, sentences = Counter[str](), defaultdict[str, list[tuple[str, str]]](list)
        for words, term, sentence in pairs:
            for part, slot in self.parts(term):
                if part in self._names:
                    phrases = self._names[part].items()
                    self._fits.update(
                        (one[0], slot) for phrase, one in phrases if len(one) == 1 and _places(phrase, words)
                    )
                elif family := _open_family(part, slot):
                    totals[family] += 1
                    if self._copies(words, part):
                        copied[family][part] += 1
                        sentences[family].append((part.label, sentence))
                        recased[family] += part.label not in sentence and part.label.lower() in sentence.lower()
        for family, values in copied.items():
            if values.total() > _COPIED * totals[family]:
                self._open(family, values, recased[family] > 0.05 * values.total(), sentences[family])
        self._fix({family: copied[family] for family, each in self.open_classes.items() if each.accepts == TEXT})

    def _open(self, family: str, values: Counter[Term], is_recased: bool, uses: list[tuple[str, str]]) -> None:
        """`uses` has each value's text with its sentence."""
        first, phrases = next(iter(values)), {self._phrase(value) for value in values}
        if first.kind is Kind.NUMBER:
            style = Style(language=self.language, floats=all("." in value.label for value in values))
            self.open_classes[family] = OpenClass(family, NUMBER, 0.0, style)
            return
        is_constant, longest = first.kind is Kind.CONSTANT, max(map(len, phrases))
        # Constants of one word need no open class: an unknown word may be any kind of constant.
        if len(phrases) < _VALUES or (is_constant and sum(len(phrase) > 1 for phrase in phrases) < 2):
            return
        stems = [_stem(value) for value in values]
        style = Style(
            case=case_of(stems) if is_recased or is_constant else "", longest=min(2 * longest + 2, MAX_SENTENCE_WORDS)
        )
        if any("_" in stem for stem in stems) and not any(" " in stem for stem in stems):
            style = style._replace(space="_")
        style = style._replace(constant=is_constant, suffix=first.label.removeprefix(stems[0]))
        style = style._replace(leading=_edge_marks(uses, 0), trailing=_edge_marks(uses, -1))
        if len(phrases) >= _PATTERN_VALUES and not is_constant:
            held = set.intersection(*map(characters_in, stems)) - {style.space}
            style = style._replace(holds="".join(sorted(held)), letters=any(map(str.isalpha, "".join(stems))))
        self.open_classes[family] = OpenClass(family, TEXT, _OPEN_WEIGHT, style)

    def _fix(self, slots: dict[str, Counter[Term]]) -> None:
        """List the known things of each slot of text, and find the slots that take no others.

        Such a slot seldom has a new value, or has only those of one that does. It then takes all of that one's.
        """
        # A listed name is found by its words, so it cannot tell `a` from `.a`.
        plain = {family: own for family, own in slots.items() if len(set(map(self._phrase, own))) == len(own)}
        settled = [own for own in plain.values() if _novelty(own) <= _FIXED and len(own) <= _FIXED_VALUES]
        for family, own in slots.items():
            style, wider = self.open_classes[family].style, [other for other in settled if own.keys() <= other.keys()]
            if wider:
                self.fixed.add(family)
            is_known = family in plain and _novelty(own) <= _FREE and not style.leading
            for value in dict.fromkeys(chain(own, *wider)) if wider or is_known or style.space != " " else ():
                count = max(own[value], 0.5)
                self.values.append(
                    Name(_stem(value).replace("_", " "), family, value, 0.5 * math.log(count / (count + 1)))
                )


def _novelty(values: Counter[Term]) -> float:
    """Good and Turing's estimate of the chance that the next value is a new one."""
    return sum(count == 1 for count in values.values()) / values.total()


def _edge_marks(uses: list[tuple[str, str]], side: int) -> str:
    """The marks that values have at one end (0 or -1) more often than sentences have them just outside it."""
    kept, left = Counter[str](), Counter[str]()
    for value, sentence in uses:
        kept.update(set(takewhile(is_punctuation, value[::-1] if side else value)))
        if (at := sentence.casefold().find(value.casefold())) >= 0:
            left.update(sentence[at + len(value) :][:1] if side else sentence[:at][-1:])
    return "".join(sorted(mark for mark, count in kept.items() if count > left[mark] and not is_bracket(mark)))


def _places(phrase: Words, words: Words) -> list[TokenSpan]:
    starts = range(len(words)) if phrase and phrase[0] in words else ()
    return [(start, start + len(phrase)) for start in starts if words[start : start + len(phrase)] == phrase]


def _stem(value: Term) -> str:
    return value.label.removesuffix(f":{kind}") if (kind := type_of(value)) else value.label


def _open_family(part: Term, slot: SymbolSlot) -> str:
    """The family that a value has if it is copied: its type, or else its slot."""
    place = f"{slot[0].label.partition(':<')[0]}{slot[1] or ''}" if slot else "whole"
    match part.kind:
        case Kind.STRING:
            return place
        case Kind.NUMBER:
            return f"{place}:number"
        case Kind.CONSTANT:
            return type_of(part) or f"{place}:constant"
    return ""
