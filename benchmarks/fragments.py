r"""Classroom fragments: learn from 60 pairs of a hand-written grammar, and compare the result with that grammar.

python benchmarks/fragments.py [FRAGMENT]... [--seeds N] [--show]

In the lexicons below, `a b => C {@}` stands for an entry for each word, with the word for `@`; `a:x` has x for it.
"""

import argparse
import random
from collections import defaultdict
from typing import NamedTuple

from harness import percent, print_table

import semgram
from semgram.display.listing import lexicon_lines
from semgram.grammar.lexicon_file import read_lexicon

PAIRS, TESTS, LONGEST = 60, 100, 7

NAMES = r"""
Ida Tom Ravi Mei => NP {@}
hums:hum naps:nap waves:wave => S\NP {\x.@(x)}
helps:help calls:call => (S\NP)/NP {\y x.@(x,y)}
"""
NOUNS = r"""
poet cook pilot => N {\x.@(x)}
some => (S/(S\NP))/N {\P Q.exists x.(P(x) & Q(x))}
each => (S/(S\NP))/N {\P Q.all x.(P(x) -> Q(x))}
"""
OBJECTS = r"""
some => ((S\NP)\((S\NP)/NP))/N {\P R x.exists y.(P(y) & R(y,x))}
each => ((S\NP)\((S\NP)/NP))/N {\P R x.all y.(P(y) -> R(y,x))}
"""
FRAGMENTS = {
    "quantifiers": NAMES + NOUNS + OBJECTS + r"shy tall => N/N {\P x.(@(x) & P(x))}",
    "datives": NAMES
    + r"""
sends:send shows:show => ((S\NP)/NP)/NP {\z y x.@(x,y,z)}
sends:send shows:show => ((S\NP)/PP)/NP {\y z x.@(x,y,z)}
to => PP/NP {\x.x}
""",
    "coordination": NAMES
    + NOUNS
    + r"""
and => ((S\NP)\(S\NP))/(S\NP) {\Q P x.(P(x) & Q(x))}
and => (S\S)/S {\q p.(p & q)}
""",
    "possessives": NAMES
    + r"""
the => NP/N {\P.iota x.P(x)}
poet cook => N {\x.@(x)}
's => (NP/R)\NP {\x F.F(x)}
aunt boss => R {\x.@(x)}
""",
    "reflexives": NAMES + NOUNS + r"themself => (S\NP)\((S\NP)/NP) {\R x.R(x,x)}",
    "relatives": NAMES
    + NOUNS
    + r"""
who => (N\N)/(S|NP) {\Q P x.(P(x) & Q(x))}
thinks:think => (S\NP)/S {\p x.@(x,p)}
""",
    "prepositions": NAMES + NOUNS + OBJECTS + r"beside behind => (N\N)/NP {\y P x.(P(x) & @(x,y))}",
    "comparatives": r"""
Ida Tom Ravi Mei => NP {@}
is => (S\NP)/A {\P.P}
tall rich shy => A {\x.@(x)}
taller:tall richer:rich shyer:shy => A/T {\y x.more(@(x),@(y))}
than => T/NP {\x.x}
very => A/A {\P x.very(P(x))}
""",
    "arithmetic": r"""
one:1 two:2 three:3 five:5 eight:8 => NP {@}
twice:double half:halve => NP/NP {\x.@(x)}
equals:equal exceeds:exceed => (S\NP)/NP {\y x.@(x,y)}
is => (S\NP)/A {\P.P}
odd even => A {\x.@(x)}
""",
    "events": r"""
start E {\P.exists e.P(e)}
start S
Ida Tom Ravi Mei => NP {@}
hummed:hum waved:wave => E\NP {\x e.(@(e) & agent(e,x))}
helped:help called:call => (E\NP)/NP {\y x e.(@(e) & agent(e,x) & theme(e,y))}
loudly:loud today => (E\NP)\(E\NP) {\V x e.(V(x,e) & @(e))}
poet cook => N {\x.@(x)}
each => (S/(E\NP))/N {\P V.all x.(P(x) -> exists e.V(x,e))}
""",
    "german": r"""
Ida Tom => NP[nom,acc] {@}
der => NP[nom]/N[m] {\P.iota x.P(x)}
den => NP[acc]/N[m] {\P.iota x.P(x)}
die => NP[nom,acc]/N[f] {\P.iota x.P(x)}
Koch:cook Hund:dog => N[m] {\x.@(x)}
Katze:cat Frau:woman => N[f] {\x.@(x)}
lacht:laugh singt:sing => S\NP[nom] {\x.@(x)}
lacht:laugh singt:sing => V/NP[nom] {\x.@(x)}
ruft:call sieht:see => (S\NP[nom])/NP[acc] {\y x.@(x,y)}
ruft:call sieht:see => (V/NP[acc])/NP[nom] {\x y.@(x,y)}
heute:today oft:often => S/V {\p.@(p)}
""",
    "japanese": r"""
Aki Ken Yui Rin => NP {@}
ga => Nom\NP {\x.x}
o => Acc\NP {\x.x}
hashiru:run warau:laugh => S\Nom {\x.@(x)}
miru:see yobu:call => (S\Nom)\Acc {\y x.@(x,y)}
miru:see yobu:call => (S\Acc)\Nom {\x y.@(x,y)}
to => C\S {\p.p}
omou:think => (S\Nom)\C {\p x.@(x,p)}
""",
    "swahili": r"""
Asha Juma Neema Baraka => NP {@}
-lala:sleep -imba:sing -cheka:laugh -kimbia:run -soma:read => I {\x.@(x)}
-ona:see -penda:love -saidia:help => T {\y x.@(x,y)}
ali- => (S\NP)/I {\P x.past(P(x))}
ata- => (S\NP)/I {\P x.future(P(x))}
haku- => (S\NP)/I {\P x.-past(P(x))}
ali- => ((S\NP)/NP)/T {\R y x.past(R(y,x))}
ata- => ((S\NP)/NP)/T {\R y x.future(R(y,x))}
haku- => ((S\NP)/NP)/T {\R y x.-past(R(y,x))}
""",
    "french": r"""
Inès:ines Luc => NP {@}
dort:sleep rit:laugh chante:sing => S\NP {\x.@(x)}
un => (S/(S\NP))/N[m] {\P Q.exists x.(P(x) & Q(x))}
une => (S/(S\NP))/N[f] {\P Q.exists x.(P(x) & Q(x))}
chaque => (S/(S\NP))/N {\P Q.all x.(P(x) -> Q(x))}
chat:cat roi:king loup:wolf => N[m] {\x.@(x)}
reine:queen vache:cow poule:hen => N[f] {\x.@(x)}
noir:black gris:grey => N[m]\N[m] {\P x.(P(x) & @(x))}
noire:black grise:grey => N[f]\N[f] {\P x.(P(x) & @(x))}
""",
}


class Trial(NamedTuple):
    grammar: semgram.Grammar
    right: list[bool]  # for each unseen sentence with one reading
    wrong: list[bool]
    accepted: list[bool]  # for each string that is no sentence
    said: list[bool]  # for each unseen meaning, whether a sentence is generated that parses back


def teacher_of(name: str) -> semgram.Grammar:
    lines = []
    for line in FRAGMENTS[name].splitlines():
        words, arrow, rest = line.partition(" => ")
        for word, _, symbol in (each.partition(":") for each in words.split() if arrow):
            lines.append(f'"{word}" => {rest.replace("@", symbol or word.lower())}')
        lines += [line] * (not arrow)
    return semgram.Grammar(read_lexicon("\n".join(lines)))


def trial(name: str, seed: int = 0) -> Trial:
    """Training takes sentences of each length in turn, as a teacher's examples would."""
    teacher, shuffler, by_length = teacher_of(name), random.Random(seed), defaultdict(list)
    pairs = [tuple(pair) for pair in teacher.sample(600, seed=seed)]
    for pair in pairs:
        by_length[len(pair[0].split())].append(pair)
    turns = {
        pair: (at, length) for length, own in by_length.items() for at, pair in enumerate(own) if length <= LONGEST
    }
    training = sorted(turns, key=turns.get)[: min(PAIRS, 3 * len(pairs) // 4)]
    grammar, seen = semgram.learn(training), set(training)
    tests = [pair for pair in pairs if pair not in seen and len(teacher.parse(pair[0], best=2).readings) == 1]
    outcomes = grammar.evaluate(shuffler.sample(tests, min(TESTS, len(tests)))).outcomes
    words, salads = [word for sentence, _ in training for word in sentence.split()], []
    for sentence, _ in training * 3:
        changed = sentence.split()
        at = shuffler.randrange(len(changed))
        changed[at : at + shuffler.randrange(2)] = shuffler.sample(words, shuffler.randrange(2))
        salads += [" ".join(changed)] * (not teacher.parse(" ".join(changed)))
    right, wrong = [each.is_right for each in outcomes], [bool(each.answer) and not each.is_right for each in outcomes]
    said = [
        grammar.parse(grammar.generate(each.expected).sentence or "").term is each.example.term for each in outcomes
    ]
    return Trial(grammar, right, wrong, [bool(grammar.parse(salad)) for salad in salads], said)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fragments", nargs="*", default=FRAGMENTS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--show", action="store_true", help="print each learned lexicon")
    arguments = parser.parse_args()

    def row(name: str) -> list[str]:
        trials = [trial(name, seed) for seed in range(arguments.seeds)]
        for each in trials if arguments.show else ():
            print(*lexicon_lines(each.grammar.lexicon), sep="\n")
        return [name, *(percent([mark for each in trials for mark in each[column]]) for column in (1, 2, 3, 4))]

    header = ["Fragment", "Right (%)", "Wrong (%)", "Bad strings accepted (%)", "Generated (%)"]
    print_table(header, map(row, arguments.fragments))


if __name__ == "__main__":
    main()
