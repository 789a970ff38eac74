r"""The entries that a lexicon has by rule: words made from stems and affixes, and entries that pass a gap up.

A stem ends in a hyphen and a suffix starts with one; a prefix and its stem are the other way round. Where their
categories combine, they make a word:

    gel- => Stem {come}      -medi => (S\NP)\Stem {\P x.-P(x)}      gelmedi => S\NP {\x.-come(x)}

`S|NP` is an S that lacks one NP anywhere, and it means a function of that NP. If some entry takes such a phrase, then
every other entry gets two kinds of variant, like the slash metarules of GPSG (Gazdar et al. 1985). One leaves an
argument out, and the other takes an argument that has the gap inside it:

    saw => (S\NP)/NP {\y x.see(x,y)}        saw => (S|NP)\NP {\x y.see(x,y)}
    said => (S\NP)/S {\p x.say(x,p)}        said => ((S|NP)\NP)/(S|NP) {\P x y.say(x,P(y))}

So application alone finds a gap at any depth, and the charts, the generator and the exports need no rule for it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import regex

from semgram.grammar.categories import GAP, LEFT, RIGHT, Category, Slash, final_result, slashes
from semgram.grammar.families import implied_entries
from semgram.grammar.lexicon import Entry, Lexicon
from semgram.grammar.unification import accept, bare, parts, side
from semgram.terms import Term, apply, hole
from semgram.terms.parts import close

_MORPHEMES = 5  # the most in a word
is_bound = regex.compile(r"-[\p{L}\p{M}]+-?|[\p{L}\p{M}]+-").fullmatch


class Origin(NamedTuple):
    """The entry that a variant was made from, and for a gap, how."""

    entry: Entry
    position: int | None = None  # of the argument that is left out, or that holds the gap
    is_left_out: bool = False
    gap: Category = ""


def variants(lexicon: Lexicon) -> dict[Entry, Origin]:
    listed = {entry[:3] for entry in lexicon.entries if not is_bound(entry.phrase)}
    words = {word: origin for word, origin in _words(lexicon.entries) if word[:3] not in listed}
    categories = {each.category for some in (lexicon.entries, lexicon.frames) for each in some}
    arguments = {part for category in categories for slash in slashes(category) for part in parts(slash.argument)}
    gaps = sorted({each for each in arguments if isinstance(each, Slash) and each.direction == GAP}, key=str)
    free = [entry for entry in lexicon.entries if not is_bound(entry.phrase)] if gaps else []
    return words | dict(_gapped([*free, *words, *implied_entries(lexicon)], gaps) if gaps else ())


def expanded(lexicon: Lexicon) -> Lexicon:
    """The lexicon with its variants as entries, and without the stems and affixes that went into them."""
    found = variants(lexicon)
    has_words = any(origin.position is None for origin in found.values())
    kept = [entry for entry in lexicon.entries if not (has_words and is_bound(entry.phrase))]
    return replace(lexicon, entries=[*kept, *found]) if found else lexicon


def with_basic_gaps(lexicon: Lexicon) -> Lexicon:
    """An expanded lexicon for tools that lack `|`: each category such as `S|NP` becomes a basic one."""

    def basic(category: Category) -> Category:
        if isinstance(category, str):
            return category
        if category.direction == GAP:
            return regex.sub(r"\W", "", f"{category.result}Less{category.argument}")
        return Slash(basic(category.result), category.direction, basic(category.argument))

    return replace(lexicon, entries=[entry._replace(category=basic(entry.category)) for entry in lexicon.entries])


def with_gap(category: Category, gap: Category) -> Category:
    """The category of the same phrase if it lacks a `gap`."""
    if isinstance(category, Slash) and category.direction != GAP:
        return category._replace(result=with_gap(category.result, gap))
    return Slash(category, GAP, gap)


def gap_category(category: Category, position: int, is_left_out: bool, gap: Category) -> Category:
    """The category of an entry's variant for one of its arguments."""
    assert isinstance(category, Slash)
    if position:
        return category._replace(result=gap_category(category.result, position - 1, is_left_out, gap))
    result = with_gap(category.result, gap)
    return result if is_left_out else Slash(result, category.direction, with_gap(category.argument, gap))


def _words(entries: list[Entry]) -> Iterator[tuple[Entry, Origin]]:
    """Each word that bound entries make, with its outermost affix."""
    affixes = forms = [entry for entry in entries if is_bound(entry.phrase)]
    for _ in range(_MORPHEMES - 1):
        made = {form: affix for affix, base in product(affixes, forms) if (form := _affixed(affix, base))}
        forms = [form for form in made if is_bound(form.phrase)]
        yield from ((form, Origin(affix)) for form, affix in made.items() if not is_bound(form.phrase))


def _affixed(affix: Entry, base: Entry) -> Entry | None:
    category = affix.category
    if not isinstance(category, Slash) or accept(category.argument, base.category) is None:
        return None
    left, right = (base.phrase, affix.phrase) if side(category) == LEFT else (affix.phrase, base.phrase)
    if side(category) not in (LEFT, RIGHT) or not left.endswith("-") or not right.startswith("-"):
        return None
    return Entry(left[:-1] + right[1:], category.result, apply(affix.term, base.term), affix.weight + base.weight)


def _gapped(entries: list[Entry], wanted: list[Slash]) -> Iterator[tuple[Entry, Origin]]:
    entries = [entry for entry in entries if isinstance(entry.category, Slash) and not _has_gap(entry.category)]
    categories = {entry.category for entry in entries}
    for gap in dict.fromkeys(each.argument for each in wanted):
        hosts = _hosts(categories, {bare(final_result(each)) for each in wanted if each.argument == gap}, gap)
        for entry in (entry for entry in entries if bare(final_result(entry.category)) in hosts):
            for position, (_, _, argument) in enumerate(slashes(entry.category)):
                holds = bare(final_result(argument)) in hosts and not _has_gap(argument)
                for is_left_out in [True] * (accept(argument, gap) is not None) + [False] * holds:
                    category = gap_category(entry.category, position, is_left_out, gap)
                    term = apply(_gap_combinator(entry.category, position, is_left_out), entry.term)
                    yield entry._replace(category=category, term=term), Origin(entry, position, is_left_out, gap)


def _hosts(categories: set[Category], wanted: set[str], gap: Category) -> set[str]:
    """The basic categories that can lack a `gap`, and that can stand inside one of those that are `wanted` so."""
    links = {(bare(final_result(each)), slash.argument) for each in categories for slash in slashes(each)}
    able = {result for result, argument in links if accept(argument, gap) is not None}
    edges = {(result, bare(final_result(argument))) for result, argument in links if not _has_gap(argument)}
    for _ in edges:
        able |= {result for result, argument in edges if argument in able}
        wanted |= {argument for result, argument in edges if result in wanted}
    return able & wanted


def _has_gap(category: Category) -> bool:
    """Whether the phrase has a gap already. It may not have two."""
    while isinstance(category, Slash) and category.direction != GAP:
        category = category.result
    return isinstance(category, Slash)


@lru_cache(maxsize=1 << 10)
def _gap_combinator(category: Category, position: int, is_left_out: bool) -> Term:
    """From an entry's term to its variant's, which takes the gap's meaning after all its arguments."""
    function, gap, taken = hole("function"), hole("gap"), slashes(category)
    arguments = [hole(str(at)) for at in range(len(taken))]
    inner = [hole(f"inner {at}") for at in range(len(slashes(taken[position].argument)))]
    filler = gap if is_left_out else close(apply(arguments[position], *inner, gap), inner)
    body = apply(function, *arguments[:position], filler, *arguments[position + 1 :])
    return close(body, [function, *arguments[:position], *arguments[position + is_left_out :], gap])
