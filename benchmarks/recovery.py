"""How much of a known lexicon the statistical learner recovers from its pairs, in each word order.

python benchmarks/recovery.py
"""

from harness import percent, print_table
from languages import BASIC, ORDERS, RICH, Language

import semgram

PAIRS, WORDS, TESTS, SEEDS = 600, 30, 200, 2


def recover(language: Language) -> tuple[list[bool], list[bool]]:
    """For each word, whether its best entry has the word's own symbols and no others.

    And for unseen sentences, which are longer than any that were seen, whether their meanings are found.
    """
    grammar = semgram.learn(language.pairs(PAIRS, longest=7))
    senses: dict[str, list[set]] = {}
    for (word,), term in (phrase for phrases in language.classes.values() for phrase in phrases):
        senses.setdefault(word, []).append(set(term.symbols()))
    best = {entry.phrase: entry for entry in sorted(grammar.lexicon.entries, key=lambda entry: entry.weight)}
    words = [word in best and set(best[word].term.symbols()) in own for word, own in senses.items()]
    outcomes = grammar.evaluate(language.pairs(TESTS, 8, 10), min_confidence=0).outcomes
    return words, [outcome.is_right for outcome in outcomes]


def main() -> None:
    rows = []
    for order in ORDERS:
        cells = []
        for options in (BASIC, RICH):
            results = [recover(Language(seed, WORDS, options, order)) for seed in range(SEEDS)]
            cells += [percent([mark for result in results for mark in result[column]]) for column in (0, 1)]
        rows.append([order, *cells])
    print_table(["Order", "Basic: words (%)", "Basic: sentences (%)", "Rich: words (%)", "Rich: sentences (%)"], rows)


if __name__ == "__main__":
    main()
