r"""Finding the words that bind gaps.

Application alone can derive "who Ann saw" only with a second entry, such as `saw => (S\NP)\NP`, and needs another for
each further place that the gap may have. If `who` takes an `S|NP` instead of an `S\NP`, none of them is needed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from semgram.grammar.categories import GAP, Category, Slash, final_result, slashes
from semgram.grammar.lexicon import Entry, Lexicon


def gap_variants(lexicon: Lexicon) -> Iterator[Lexicon]:
    """The lexicon with one kind of argument made a phrase with a gap, in all the entries that make one category."""
    binders = defaultdict[tuple[str, Slash], set[Entry]](set)
    for entry in lexicon.entries:
        for _, _, argument in slashes(entry.category):
            if isinstance(argument, Slash) and argument.direction != GAP and isinstance(argument.result, str):
                binders[final_result(entry.category), argument].add(entry)
    for (_, argument), own in binders.items():
        entries = (
            each._replace(category=_gapped(each.category, argument)) if each in own else each
            for each in lexicon.entries
        )
        yield replace(lexicon, entries=list(dict.fromkeys(entries)))


def _gapped(category: Category, argument: Slash) -> Category:
    if not isinstance(category, Slash):
        return category
    if category.argument == argument:
        return category._replace(argument=argument._replace(direction=GAP))
    return category._replace(result=_gapped(category.result, argument))
