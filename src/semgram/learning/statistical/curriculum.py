"""The order of the work. A large corpus is learned easiest first, adding only the pairs that still go wrong."""

import random
from collections import Counter
from collections.abc import Sequence

from semgram.data.tokens import choose_tokenisation, plain_words
from semgram.errors import LearningError
from semgram.grammar.lexicon import Lexicon
from semgram.grammar.names import name_of
from semgram.learning.corpus import Corpus, Example, Progress, Report
from semgram.learning.statistical.anatomy import dissect
from semgram.learning.statistical.association import END, Pair
from semgram.learning.statistical.expectations import add_expectations
from semgram.learning.statistical.factoring import factor
from semgram.learning.statistical.mentions import Case, Mentions, Unit
from semgram.learning.statistical.proposals import MAX_UNITS
from semgram.learning.statistical.selection import select
from semgram.learning.statistical.sorts import Sorts
from semgram.learning.statistical.tuning import O, log
from semgram.learning.statistical.weighing import weigh
from semgram.parsing.parser import Parser
from semgram.terms import Kind


def learn_lexicon(corpus: Corpus, progress: Progress | None = None, jobs: int = 1) -> tuple[Lexicon, Report]:
    tokenisation = choose_tokenisation([example.sentence for example in corpus.examples])
    alike: dict[object, list[Example]] = {}
    for example in corpus.examples:
        alike.setdefault((plain_words(example.sentence, tokenisation), example.term), []).append(example)
    examples = {Case(*key, found[0].sentence): found for key, found in alike.items()}
    cases = list(examples)
    names = [name_of(row) for row in corpus.names]
    sample = cases[:: len(cases) // O["all"] + 1]
    mentions = Mentions(names, sample, tokenisation)
    sorts = Sorts([case.term for case in sample], mentions)
    is_flat = all(token.is_symbol for case in sample for token in case.term.members(Kind.SEQUENCE))
    log("ready")
    chosen, rest = _first_cases(cases)
    pairs, set_aside, known = list[Pair](), list[Case](), None
    for turn in range(1, O["passes"] + 1):
        for case in chosen:
            units, anatomy = mentions.units(case.words, case.term), dissect(case.term, sorts)
            if anatomy and 0 < len(units) <= MAX_UNITS:
                pairs.append(Pair(*case, [*units, Unit(len(case.words), len(case.words), END)], anatomy))
            else:
                set_aside.append(case)
        if not pairs:
            raise LearningError("there is no pair to learn from")
        selection = select(pairs, mentions.family_of, is_flat, known, jobs)
        factored, known = factor(pairs, selection, sorts, names), selection.known
        factored.lexicon.notation, factored.lexicon.tokenisation = corpus.notation, tokenisation
        O["_dbg"] = pairs, selection, factored
        log("factored", len(factored.lexicon.entries), len(factored.lexicon.frames), len(factored.lexicon.rules))
        lexicon = weigh(pairs, selection, factored, lambda: None)
        add_expectations(lexicon, pairs)
        if turn == O["passes"]:
            break
        parser, chosen, checked = Parser(lexicon), [], 0
        for checked, case in enumerate(rest, 1):
            if not corpus.notation.agree(parser.best_term(case.sentence), case.term):
                chosen.append(case)
                if len(chosen) >= 50:
                    break
        log("wrong", len(chosen), "of", checked)
        if len(chosen) <= len(cases) // 5000:
            break
        if len(chosen) > 0.08 * checked and not is_flat and turn >= O["patience"]:
            chosen = rest
        rest = _without(rest[checked:] + rest[:checked], chosen)
    return lexicon, Report(len(corpus.examples), [], [e for case in set_aside for e in examples[case]])


def _without(cases: Sequence[Case], unwanted: Sequence[Case]) -> list[Case]:
    drop = set(unwanted)
    return [case for case in cases if case not in drop]


def _first_cases(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    """All of a small corpus; of a large one the easiest, a sample, and each word twice. Then the rest, easiest first."""
    if len(cases) <= O["big"]:
        return cases, []
    shuffled = random.Random(O["seed"]).sample(cases, len(cases))
    easiest = sorted(shuffled, key=lambda case: len(case[0]) + case[1].size)
    chosen = dict.fromkeys(easiest[: O["first"] // 4] + shuffled[: O["first"] // 2])
    seen = Counter(word for case in chosen for word in case.words)
    for case in easiest:
        if len(chosen) < 2 * O["first"] and case not in chosen and any(seen[word] < 2 for word in case[0]):
            chosen[case] = None
            seen.update(case[0])
    return list(chosen), [case for case in shuffled if case not in chosen]
