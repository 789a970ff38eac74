r"""Paradigms: what most words of a kind do, the rest may do too.

Words of one category share their other entries. If most transitive verbs may also take their subject first, so may all.

Words of one meaning share a stem. `güldü` and `gülmedi` fill two cells of the paradigm of `laugh`, each an affix with a
category and a template. `öldü` fills the first cell for `die`, so `ölmedi` is predicted to fill the second.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, permutations
from os.path import commonprefix
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash
from semgram.grammar.expansion import is_bound
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.grammar.unification import basics_in
from semgram.limits import MAX_TEACHING_STEPS
from semgram.terms import Term, apply
from semgram.terms.matching import Matcher
from semgram.terms.parts import close, eta_short, symbols_in

_CLASSMATES = 30  # the words of a category that are compared


def with_shared_entries(lexicon: Lexicon) -> Lexicon:
    listed, added = {(*entry[:2], eta_short(entry.term)) for entry in lexicon.entries}, []
    shared = {each: shared_functions(lexicon.entries, each) for each in {entry.category for entry in lexicon.entries}}
    for entry in (entry for entry in lexicon.entries if symbols_in(entry.term)):
        for category, function in shared[entry.category]:
            if (key := (entry.phrase, category, eta_short(term := apply(function, entry.term)))) not in listed:
                listed.add(key)
                added.append(entry._replace(category=category, term=term))
    return replace(lexicon, entries=[*lexicon.entries, *added])


def shared_functions(entries: Sequence[Entry], category: Category) -> list[tuple[Category, Term]]:
    """The ways in which most words of a category make their other entries, as categories and functions of the term."""
    classmates = {entry.phrase: entry.term for entry in entries if entry.category == category}
    classmates = dict(islice(classmates.items(), _CLASSMATES))
    found = Counter[tuple[Category, Term]]()
    for entry in entries:
        term = classmates.get(entry.phrase)
        if term and entry.category != category and symbols_in(term):
            with suppress(LimitError):
                functions = Matcher(MAX_TEACHING_STEPS).functions_for(entry.term, [term])
                found.update((entry.category, function) for function in islice(functions, 1))
    return [each for each, words in found.items() if 2 * words > len(classmates)]


class _Cell(NamedTuple):
    affix: str  # with its hyphen, or empty
    category: Category
    function: Term  # of the stem's symbol


class _Stem(NamedTuple):
    form: str
    symbol: Term


def with_affixes(lexicon: Lexicon) -> Lexicon:
    """Stems and affixes take the place of whole words where affixes differ in meaning, and else add unseen forms."""
    paradigms, entries = _paradigms(lexicon.entries), dict.fromkeys(lexicon.entries)
    taken = {name for entry in entries for name in basics_in(entry.category)}
    names = (name for number in count(1) if (name := f"Stem{number if number > 1 else ''}") not in taken)
    classes, words = defaultdict[frozenset[_Cell], str](names.__next__), {entry.phrase for entry in entries}
    senses = {entry[1:3] for entry in entries}  # an irregular form blocks the regular one
    for stem, seen in paradigms.items():
        unseen = [
            cell
            for cell in _predicted(seen, paradigms)
            if _word(stem, cell) not in words and (cell.category, apply(cell.function, stem.symbol)) not in senses
        ]
        is_meaningful = len({symbols_in(cell.function) for cell in (*seen, *unseen)}) > 1
        cells = [*seen, *unseen] if is_meaningful else unseen
        for cell in cells:
            whole = Entry(_word(stem, cell), cell.category, apply(cell.function, stem.symbol))
            if not cell.affix:
                entries[whole] = None
                continue
            entries.pop(whole, None)
            name, is_suffix = classes[frozenset(each for each in cells if each.affix)], cell.affix[0] == "-"
            entries[Entry(f"{stem.form}-" if is_suffix else f"-{stem.form}", name, stem.symbol)] = None
            entries[Entry(cell.affix, Slash(cell.category, LEFT if is_suffix else RIGHT, name), cell.function)] = None
    return replace(lexicon, entries=list(entries))


def _paradigms(entries: Sequence[Entry]) -> dict[_Stem, list[_Cell]]:
    """The cells that each stem fills, with only such affixes as several stems have."""
    frequencies = Counter(symbol for _, symbol in {(e.phrase, each) for e in entries for each in symbols_in(e.term)})
    by_symbol = defaultdict[Term, list[Entry]](list)
    for entry in entries:
        if entry.term.symbols() and is_bound(f"{entry.phrase}-"):
            by_symbol[min(entry.term.symbols(), key=frequencies.__getitem__)].append(entry)
    analysed = {
        symbol: max(_analyses(symbol, own), key=lambda each: len(each[0].form)) for symbol, own in by_symbol.items()
    }
    known = [(stem, cells) for stem, cells in analysed.values() if len(stem.form) > 1 and any(c.affix for c in cells)]
    stems = Counter(affix for _, cells in known for affix in {cell.affix for cell in cells})
    paradigms = {stem: [cell for cell in cells if stems[cell.affix] > 1] for stem, cells in known}
    # A word with no other form shows no stem, so it takes the longest affix that fills such a cell elsewhere.
    filled = {cell for cells in paradigms.values() for cell in cells}
    for (word, symbol), cells in (each for each in analysed.values() if not any(cell.affix for cell in each[1])):
        for affix in sorted({cell.affix for cell in filled}, key=lambda affix: (-len(affix), affix)):
            form = word.removesuffix(affix[1:]) if affix[:1] == "-" else word.removeprefix(affix[:-1])
            own = [cell._replace(affix=affix) for cell in cells]
            if len(form) > 1 and _word(_Stem(form, symbol), own[0]) == word and not filled.isdisjoint(own):
                paradigms[_Stem(form, symbol)] = own
                break
    return {stem: cells for stem, cells in paradigms.items() if cells}


def _analyses(symbol: Term, entries: Sequence[Entry]) -> Iterator[tuple[_Stem, list[_Cell]]]:
    """The words of a symbol as one stem with suffixes, and as one with prefixes."""
    for step in (1, -1):
        stem = commonprefix([entry.phrase[::step] for entry in entries])
        rests = [entry.phrase[::step][len(stem) :] for entry in entries]
        cells = [
            _Cell(rest and f"-{rest}"[::step], entry.category, close(entry.term, [symbol]))
            for rest, entry in zip(rests, entries, strict=True)
        ]
        yield _Stem(stem[::step], symbol), cells


def _predicted(seen: Sequence[_Cell], paradigms: dict[_Stem, list[_Cell]]) -> list[_Cell]:
    """The cells that go with a stem's own in other paradigms. Of several affixes for one cell, the commonest wins."""
    votes = Counter(other for cells in paradigms.values() for own, other in permutations(cells, 2) if own in seen)
    best = {cell[1:]: cell for cell, _ in reversed(votes.most_common())}
    return [cell for key, cell in reversed(best.items()) if all(key != own[1:] for own in seen)]


def _word(stem: _Stem, cell: _Cell) -> str:
    return stem.form + cell.affix[1:] if cell.affix[:1] == "-" else cell.affix[:-1] + stem.form
