"""Giving one lexicon's categories the names that another has for them."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count

from semgram.grammar.categories import RIGHT, Category, Slash, final_result
from semgram.grammar.families import template_name
from semgram.grammar.fitted import Ranker
from semgram.grammar.lexicon import FILLER, Lexicon
from semgram.grammar.unification import basics_in
from semgram.terms import Term, fill
from semgram.terms.parts import eta_short, symbols_in

_SAME_ENTRY, _SAME_SHAPE, _SAME_NAME = 4, 1, 2  # votes


def named_after(lexicon: Lexicon, model: Lexicon) -> Lexicon:
    """The same grammar, with the model's names for the categories that they share, and other names for the rest."""
    names = _names(lexicon, model)

    def named(category: Category) -> Category:
        if isinstance(category, str):
            return names.get(category, category)
        return Slash(named(category.result), category.direction, named(category.argument))

    atoms = dict[str, str]()
    for category, term in _templates(lexicon):
        atoms |= {
            str(category): str(named(category)),
            template_name(category, term): template_name(named(category), term),
        }

    def renamed(atom: str) -> str:
        return "\t".join([atoms.get(part, part) for part in atom.split("\t")])

    ranker = lexicon.fitted.ranker or Ranker()
    weights = {
        (feature, renamed(left)): {renamed(right): weight for right, weight in row.items()}
        for (feature, left), row in ranker.weights.items()
    }
    return replace(
        lexicon,
        entries=[entry._replace(category=named(entry.category)) for entry in lexicon.entries],
        frames=[frame._replace(category=named(frame.category)) for frame in lexicon.frames],
        starts=[start._replace(category=named(start.category)) for start in lexicon.starts],
        rules=[rule._replace(source=named(rule.source), result=named(rule.result)) for rule in lexicon.rules],
    ).with_fitted(ranker=replace(ranker, weights=weights))


def _templates(lexicon: Lexicon) -> set[tuple[Category, Term]]:
    """The categories and terms by which weights are named."""
    return {
        *((each.category, each.term) for some in (lexicon.entries, lexicon.frames) for each in some),
        *((Slash("", RIGHT, start.category), start.term) for start in lexicon.starts),
        *((Slash(rule.result, RIGHT, rule.source), rule.term) for rule in lexicon.rules),
    }


def _names(lexicon: Lexicon, model: Lexicon) -> dict[str, str]:
    names = dict[str, str]()
    for (own, other), _ in _votes(lexicon, model).most_common():
        if own not in names and other not in names.values():
            names[own] = other
    own_names = {name for category, _ in _templates(lexicon) for name in basics_in(category)}
    # A category that the model takes as an argument but never makes can only mean the lexicon's.
    taken = {final_result(category) for category, _ in _templates(replace(model, starts=[]))} | {*names.values()}
    for name in sorted(own_names & taken - names.keys()):
        fresh = (f"{name}{number}" for number in count(2))
        names[name] = next(each for each in fresh if each not in own_names | taken and each not in names.values())
    return names


def _votes(lexicon: Lexicon, model: Lexicon) -> Counter[tuple[str, str]]:
    """Categories correspond where they stand in the same place in entries that are the same, or of the same shape.

    So do the first arguments of a word that the two lexicons give one sense in different categories.
    """
    by_entry, by_sense, by_shape = (defaultdict[object, dict[Category, None]](dict) for _ in range(3))
    for entry in lexicon.entries:
        by_entry[entry.phrase.casefold(), eta_short(entry.term)][entry.category] = None
        by_sense[entry.phrase.casefold(), symbols_in(entry.term)][entry.category] = None
    for _, category, term, _ in (*lexicon.entries, *lexicon.frames):
        by_shape[_shape(term)][category] = None
    votes = Counter[tuple[str, str]]()
    for phrase, category, term, _ in model.entries:
        same, alike = by_entry[phrase.casefold(), eta_short(term)], by_shape[_shape(term)]
        for own in same or alike:
            for pair in _aligned(own, category):
                votes[pair] += (_SAME_ENTRY if same else _SAME_SHAPE) + _SAME_NAME * (pair[0] == pair[1])
        for own in () if same else by_sense[phrase.casefold(), symbols_in(term)]:
            if isinstance(own, Slash) and isinstance(category, Slash) and own.direction == category.direction:
                votes.update(_aligned(own.argument, category.argument))
    return votes


def _shape(term: Term) -> Term:
    return fill(term, dict.fromkeys(symbols_in(term), FILLER))


def _aligned(category: Category, other: Category) -> list[tuple[str, str]]:
    """The basic categories that stand in the same places, if the slashes are the same."""
    pairs = list(zip(basics_in(category), basics_in(other), strict=False))
    return pairs if _skeleton(category) == _skeleton(other) else []


def _skeleton(category: Category) -> Category:
    if isinstance(category, str):
        return ""
    return Slash(_skeleton(category.result), category.direction, _skeleton(category.argument))
