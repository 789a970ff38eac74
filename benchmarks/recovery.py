"""How much of a known lexicon the default learner recovers from its pairs, in each word order.

python benchmarks/recovery.py [ORDER]... [--seeds N] [--show]
"""

import argparse
from collections import defaultdict
from itertools import permutations

from harness import percent, print_table
from languages import BASIC, ORDERS, RICH, Language

import semgram
from semgram.display.listing import lexicon_lines
from semgram.terms import Kind, Term, apply, hole
from semgram.terms.parts import close, eta_short, symbols_in

PAIRS, WORDS, TESTS = 600, 30, 200


def reorderings(term: Term) -> set[Term]:
    """The same function with its arguments in any order, since that order depends on the language's."""
    holes, body = [], term
    while body.kind is Kind.LAMBDA:
        holes.append(hole(str(len(holes))))
        body = apply(term, *holes)
    return {eta_short(close(body, list(order))) for order in permutations(holes)}


def recovered_words(language: Language, grammar: semgram.Grammar) -> list[bool]:
    """For each word, whether it has an entry with each of its true meanings, and none with other symbols."""
    true, learned = defaultdict(list), defaultdict(set)
    for (word,), term in (phrase for phrases in language.classes.values() for phrase in phrases):
        true[word].append(term)
    for entry in grammar.lexicon.entries:
        learned[entry.phrase].add(eta_short(entry.term))
    return [
        all(reorderings(term) & learned[word] for term in terms)
        and set(map(symbols_in, learned[word])) == set(map(symbols_in, terms))
        for word, terms in true.items()
    ]


def recover(language: Language, is_shown: bool = False) -> tuple[list[bool], list[bool]]:
    """The words that are recovered; and the unambiguous sentences, longer than any in training, that are right."""
    grammar = semgram.learn(language.pairs(PAIRS, longest=7))
    tests = [pair for pair in language.pairs(TESTS, 8, 10) if len(language.readings(pair[0])) == 1]
    if is_shown:
        print(*lexicon_lines(grammar.lexicon), sep="\n")
    return recovered_words(language, grammar), [outcome.is_right for outcome in grammar.evaluate(tests).outcomes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("orders", nargs="*", default=ORDERS)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--show", action="store_true", help="print each learned lexicon")
    arguments = parser.parse_args()

    def row(order: str) -> list[str]:
        cells = [order]
        for options in (BASIC, RICH):
            languages = (Language(seed, WORDS, options, order) for seed in range(arguments.seeds))
            results = [recover(language, arguments.show) for language in languages]
            cells += [percent([mark for result in results for mark in result[column]]) for column in (0, 1)]
        return cells

    header = ["Order", "Basic: words (%)", "Basic: sentences (%)", "Rich: words (%)", "Rich: sentences (%)"]
    print_table(header, map(row, arguments.orders))


if __name__ == "__main__":
    main()
