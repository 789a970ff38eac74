"""The exact learner on random languages: whether it identifies them, and what a pair costs by its new words.

python benchmarks/exact.py identification|cost [--seeds N] [--plot FILE]
"""

import argparse
import random
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import cpu_seconds, print_table
from languages import BASIC, ORDERS, RICH, Language

import semgram
from semgram.data.corpus import Example
from semgram.grammar.lexicon import Lexicon
from semgram.learning.exact.search import FULL_EFFORT, ExactSearch
from semgram.learning.exact.senses import Background
from semgram.notations import LOGIC

EVERYTHING = (*RICH, "connective", "ditransitive", "preposition", "quantifier", "relative")
# A title, the language's options and word orders, its words, its pairs, and the rules.
SUITES = (
    ("Determiners, adjectives, transitive verbs", BASIC, ORDERS[:4], 20, 200, "application"),
    ("The same in VSO and OSV", BASIC, ORDERS[4:], 20, 300, "application"),
    ("The same, larger", BASIC, ORDERS[:4], 200, 1000, "application"),
    ("All constructions", EVERYTHING, ORDERS[:4], 200, 1000, "application"),
    ("Object relative clauses, `lambek`", ("adjective", "gap"), ORDERS[:4], 20, 200, "lambek"),
)
LENGTHS, MOST_NEW = (3, 5, 7), 4

Pairs = list[tuple[str, str]]


class Score(NamedTuple):
    tested: int
    derived: int  # the sentence's meaning is among its readings
    first: int


def identified(language: Language, pairs: Pairs, grammar: semgram.Grammar, count: int) -> Score:
    """How the grammar fares on sentences that are longer than any of the pairs, and have none but their words."""
    seen = {word for sentence, _ in pairs for word in sentence.split()}
    tests = [(text, LOGIC.read(meaning)) for text, meaning in language.pairs(count, 10, 16) if seen >= {*text.split()}]
    found = [(meaning, [each.term for each in grammar.parse(text, best=100).readings]) for text, meaning in tests]
    derived, first = (sum(meaning in readings[:most] for meaning, readings in found) for most in (None, 1))
    return Score(len(found), derived, first)


def identification(seeds: range) -> Iterator[list[str]]:
    for title, options, orders, words, count, rules in SUITES:
        scores, seconds = [], []
        for seed in seeds:
            language = Language(seed, words, options, orders[seed % len(orders)])
            pairs, start = language.pairs(count), time.process_time()
            grammar = semgram.learn(pairs, learner="exact", rules=rules)
            seconds.append(time.process_time() - start)
            scores.append(identified(language, pairs, grammar, 50))
        tested, derived, first = map(sum, zip(*scores, strict=True))
        shares = [f"{100 * each / tested:.1f}" for each in (derived, first)]
        yield [title, str(words), f"{count:,}", *shares, f"{median(seconds):.1f}", f"{max(seconds):.1f}"]


def cost(lexicon: Lexicon, sentence: str, meaning: str, forgotten: Collection[str]) -> float:
    """The milliseconds that one pair takes, given every entry but those of the forgotten words."""
    background = Background(Lexicon([entry for entry in lexicon.entries if entry.phrase not in forgotten]))
    search = ExactSearch(background, FULL_EFFORT)
    search.add([background.pair(Example(sentence, LOGIC.read(meaning)))])
    return 1000 * cpu_seconds(lambda: next(search.run(repairs=False), None))


def costs(seeds: range) -> dict[int, list[float]]:
    """For each length of sentence, the median cost with 0, 1, 2 ... new words."""
    found = {length: [[] for _ in range(min(length, MOST_NEW) + 1)] for length in LENGTHS}
    for seed in seeds:
        language, chance = Language(seed, 20), random.Random(seed)
        lexicon = semgram.learn(language.pairs(200), learner="exact").lexicon
        for length, samples in found.items():
            pair = next(each for each in language.pairs(50, length, length) if len({*each[0].split()}) == length)
            for new, sample in enumerate(samples):
                sample.append(cost(lexicon, *pair, chance.sample(pair[0].split(), new)))
    return {length: [*map(median, samples)] for length, samples in found.items()}


def plot(curves: dict[int, list[float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((5.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for (length, values), marker in zip(curves.items(), "os^", strict=True):
        axes.semilogy(values, marker=marker, label=f"{length} words in all")
    axes.set(xlabel="New words in the pair", ylabel="Median time (ms)", xticks=range(MOST_NEW + 1))
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=["identification", "cost"])
    parser.add_argument("--seeds", type=int, default=12, metavar="N", help="languages for each row (default: 12)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the costs in this SVG file")
    arguments = parser.parse_args()
    seeds = range(100, 100 + arguments.seeds)  # the tests use those from 0
    if arguments.table == "identification":
        header = ["Language", "Words", "Pairs", "Derived (%)", "First (%)", "Median (s)", "Slowest (s)"]
        print_table(header, identification(seeds))
        return
    curves = costs(seeds)
    rows = ([str(length), *(f"{value:,.1f}" for value in values)] for length, values in curves.items())
    print_table(["Words", *(f"{new} new (ms)" for new in range(MOST_NEW + 1))], rows)
    if arguments.plot:
        plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
