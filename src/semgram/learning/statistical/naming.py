"""Readable names for the categories that the search knows by numbers."""

import re
from collections import Counter
from itertools import count

import numpy as np

from semgram.grammar.categories import LEFT, RIGHT, Category, Slash
from semgram.kernels.compilation import Array
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.splitting import CONTEXT, CONTEXT_SHIFT, LACK_STEP, LEFT_CONTEXT, ROOT, SORT_STEP
from semgram.parsing.lookup import GOAL_CATEGORY

_PLAIN = ("NP", "N", "Rel", "Rel3")  # by the number of free variables
_SUFFIXES = ("", "Set", "Rel", "Rel3")


def category_names(cuts: Array, sorts: Sorts) -> dict[int, str]:
    """The commonest category of sentences is S, of other closed terms NP, of predicates N and of relations Rel.

    The rest are named after their role or what most often fills them. A record that lacks its head is a Part.
    """
    counts = Counter(cuts["category"][(cuts["category"] != ROOT) & (cuts["category"] < CONTEXT)].tolist())
    sentence = Counter(cuts["categories"][cuts["category"] == ROOT, 0].tolist()).most_common(1)[0][0]
    is_noun = sentence % LACK_STEP and np.mean(cuts["count"][cuts["category"] == sentence] == 0) > 0.2
    names, taken = {} if is_noun else {sentence: "S"}, {"S"}
    by_use = [*(category for category, _ in counts.most_common()), *range(len(sorts.fillers) * SORT_STEP)]
    for category in sorted(by_use, key=lambda category: category % SORT_STEP >= LACK_STEP):
        (sort, rest), free = divmod(category, SORT_STEP), category % LACK_STEP
        if category in names:
            continue
        if rest >= LACK_STEP:
            name = names[sort * SORT_STEP + free] + "Part"
        elif len(roles := sorts.roles(sort)) == 1:
            name = _titled(roles[0]) + _SUFFIXES[free]
        elif _PLAIN[free] in taken:
            name = _titled(max(sorts.fillers[sort], key=sorts.fillers[sort].__getitem__, default="")) + _SUFFIXES[free]
        else:
            name = _PLAIN[free]
        names[category] = fresh(name, taken)
    return names


def category_of(cut: np.void, names: dict[int, str]) -> Category:
    def named(number: int) -> Category:
        if number < CONTEXT:
            return names.get(number, GOAL_CATEGORY)
        result, argument = divmod(number & (LEFT_CONTEXT - 1), 1 << CONTEXT_SHIFT)
        return Slash(names[result], LEFT if number & LEFT_CONTEXT else RIGHT, names[argument])

    category, rights = named(int(cut["category"])), 1 if cut["category"] == ROOT else cut["rights"]
    for position in reversed(range(cut["count"])):
        category = Slash(category, RIGHT if position < rights else LEFT, named(int(cut["categories"][position])))
    return category


def fresh(name: str, taken: set[str]) -> str:
    """The name, with a number if it is taken; and now it is."""
    found = next(each for number in count(1) if (each := f"{name}{number if number > 1 else ''}") not in taken)
    taken.add(found)
    return found


def _titled(label: str) -> str:
    name = "".join(word.capitalize() for word in re.findall(r"[^\W_]+", label.partition(":<")[0]))[:24]
    return name if name[:1].isalpha() else f"X{name}"
