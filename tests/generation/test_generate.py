"""From meanings to sentences."""

import json
from itertools import permutations

import pytest
from corpora import Task
from helpers import FARM_PAIRS, GOATS, term
from languages import RICH, Language

import semgram

AGREEMENT = r"""
goat => NPsg {goat}
goats => NPpl {goat}
bleats => S\NPsg {\x.bleat(x)}
bleat => S\NPpl {\x.bleat(x)}
"""
FEATURES = r"""
:- S, NP
goat => NP[sg] {goat}
goats => NP[pl] {goat}
ann => NP[sg] {ann}
bleats => S\NP[sg] {\x.bleat(x)}
bleat => S\NP[pl] {\x.bleat(x)}
feeds => (S\NP[sg])/NP {\y x.feed(x,y)}
and => var\.,var/.,var {\Q P x.(P(x) & Q(x))}
"""
MONTAGUE = r"""
john => NP {\P.P(john)}
man => N {man}
goat => N {\x.goat(x)}
a => NP/N {\P Q.exists x.(P(x) & Q(x))}
every => NP/N {\P Q.all x.(P(x) -> Q(x))}
runs => S\NP {\X.X(\x.run(x))}
feeds => (S\NP)/NP {\Y X.X(\x.Y(\y.feed(x,y)))}
is => (S\NP)/NP {\Y X.X(\x.Y(\y.(x = y)))}
"""
COMMANDS = r"""
notation tokens
turn => V {[]}
jump => V {JUMP}
left => C\V {\x.[LEFT,x]}
twice => S\C {\x.[x,x]}
then => (T\S)/S {\y x.[x,y]}
start T
start S
start C
"""


@pytest.mark.parametrize("lexicon", [AGREEMENT, FEATURES])
def test_categories_are_obeyed(grammar_of, lexicon):
    assert set(grammar_of(lexicon).generate("bleat(goat)", best=9)) == {"goat bleats", "goats bleat"}


def test_with_recursion_the_shortest_come_first(grammar_of):
    grammar = grammar_of("indeed => S/S {\\p.p} 2\n" + GOATS)
    assert list(grammar.generate("bleat(ann)", best=6)) == ["indeed " * count + "ann bleats" for count in range(6)]


def test_heavier_synonyms_come_first(grammar_of):
    grammar = grammar_of(GOATS + "cries => S\\NP {\\x.bleat(x)} -1\nbaas => S\\NP {\\x.bleat(x)} 1\n")
    assert list(grammar.generate("bleat(ann)", best=9)) == ["ann baas", "ann bleats", "ann cries"]


@pytest.mark.parametrize(
    ("lexicon", "sentence"),
    [
        (GOATS, "the goat near the farmer saw bob"),
        (FEATURES, "ann feeds goat"),
        (MONTAGUE, "john runs"),
        (MONTAGUE, "every man feeds a goat"),
        (MONTAGUE, "john is a man"),
        (COMMANDS, "turn left twice then jump left twice"),
        ("it => X {nothing}\nrains => S\\X {\\x.rain}\n", "it rains"),
        ("ice cream => NP {ice}\nmelts => VP {\\x.melt(x)}\nrule VP -> S\\NP {\\P.P}\n", "ice cream melts"),
    ],
)
def test_hand_written_lexicons_run_backwards(grammar_of, lexicon, sentence):
    grammar = grammar_of(lexicon)
    assert grammar.generate(grammar.parse(sentence).meaning).sentence == sentence


def test_coordination_by_var(grammar_of):
    found = grammar_of(FEATURES).generate("bleat(ann) & feed(ann,ann)", best=9)
    assert set(found) == {"ann bleats and feeds ann", "ann feeds ann and bleats"}


@pytest.mark.parametrize("rules", ["composition", "lambek"])
def test_wider_rules_leave_gaps(grammar_of, rules):
    grammar = grammar_of(GOATS + "that => (N\\N)/(S/NP) {\\Q P x.(P(x) & Q(x))}\n")
    meaning = r"bleat(the(\x.(goat(x) & see(ann,x))))"
    assert not grammar.generate(meaning)
    assert list(grammar.with_rules(rules).generate(meaning, best=9)) == ["the goat that ann saw bleats"]


@pytest.mark.parametrize(
    ("meaning", "reason"),
    [
        ("swim(zoe)", "no words for: swim, zoe"),
        ("bleat(ann,bob)", "the entries do not combine"),
        ("cut(ann,bob)", "'ann saw bob', is read as see(ann,bob)"),
    ],
)
def test_no_answer_says_why(grammar_of, meaning, reason):
    generation = grammar_of(GOATS).generate(meaning)
    assert not generation and generation.sentence is None and reason in generation.reason


@pytest.mark.slow
def test_a_hopeless_search_ends(grammar_of, monkeypatch):
    monkeypatch.setattr("semgram.generation.generator.MAX_GENERATION_STEPS", 30_000)
    words = "".join(f"w{n} => S {{p{n}}}\n" for n in range(40))
    grammar = grammar_of(words + "and => (S\\S)/S {\\p q.(p & q)}\nodd => NP {odd}\n")
    assert grammar.generate(" & ".join(f"p{n}" for n in range(40)))
    assert "too many steps" in grammar.generate(" & ".join(["odd", *(f"p{n}" for n in range(40))])).reason


@pytest.mark.parametrize("seed", range(4))
def test_exactly_learned_languages(seed):
    language = Language(seed, 30, RICH)
    grammar = semgram.learn(language.pairs(300), learner="exact")
    for sentence, meaning in language.pairs(30, 5, 12):
        if grammar.parse(sentence).term is term(meaning):
            assert grammar.parse(grammar.generate(meaning).sentence).term is term(meaning)


def test_a_learned_grammar_says_its_training_meanings(farm):
    grammar = semgram.load(farm)
    for sentence, meaning, *_ in (line.split("\t") for line in FARM_PAIRS.read_text().splitlines()):
        if grammar.parse(sentence).term is term(meaning):
            sentences = list(grammar.generate(meaning, best=3))
            assert sentences and all(grammar.parse(each).term is term(meaning) for each in sentences)


def test_empty_words_capitals_and_marks_are_as_in_training(tmp_path):
    towns, things = ["Oslo", "Bern", "Lima", "Rome", "Pisa"], ["size", "age", "mayor", "flag"]
    pairs = [(f"What is the {thing} of {town}?", f"{thing}({town.lower()})") for town in towns for thing in things]
    semgram.learn(pairs[1:]).save(tmp_path / "towns.grammar")
    assert semgram.load(tmp_path / "towns.grammar").generate(pairs[0][1]).sentence == "What is the size of Oslo?"


def test_names_added_later_are_said(grammar_of):
    grammar = grammar_of(GOATS + "<person> => NP {@}\n").with_names([("Mary Jo", "mary_jo", "person")])
    assert grammar.generate("bleat(mary_jo)").sentence == "Mary Jo bleats"


def test_the_command_prints_a_line_for_each_line(run, goats):
    result = run("generate", goats, input="bleat(ann)\nswim(ann)\n\nsee(bob,ann)\n")
    assert (result.exit_code, result.stdout) == (1, "ann bleats\n\n\nbob saw ann\n")
    assert "line 2: no answer: no words for: swim" in result.stderr


def test_a_malformed_meaning_is_bad_input_and_stops_nothing(run, goats):
    result = run("generate", goats, "bleat(ann", "bleat(bob)")
    assert (result.exit_code, result.stdout) == (2, "\nbob bleats\n")
    assert "meaning 1: error: column 10" in result.stderr


def test_a_negation_is_not_taken_for_an_option(run, write):
    grammar = write("g", GOATS + "no => S/S {\\p.-p}\n")
    assert run("generate", grammar, r"-bleat(the(\x.goat(x)))", "--best", 1).stdout == "no the goat bleats\n"


def test_too_many_sentences_are_refused(grammar_of):
    with pytest.raises(semgram.LimitError, match="1 to 1,000"):
        grammar_of(GOATS).generate("bleat(ann)", best=10**6)


def test_best_sentences_share_a_line(run, write):
    result = run("generate", write("g", AGREEMENT), "bleat(goat)", "--best", 5)
    assert sorted(result.stdout.rstrip("\n").split("\t")) == ["goat bleats", "goats bleat"]


@pytest.mark.parametrize("row", ['["link", 1, 2]', '["link", -1]', "[]", '["link", 1'])
def test_damaged_usage_is_refused_with_its_line(run, write, row):
    result = run("generate", write("g", f"a => S {{a}}\nusage [{row}]\n"), "a")
    assert result.exit_code == 2 and "line 2" in result.stderr


def test_a_json_value_is_a_meaning(grammar_of):
    grammar = grammar_of('notation json\nstop => S {{:name("stop"), :now(true)}}\n')
    meaning = {"now": True, "name": "stop"}
    assert grammar.generate(meaning).sentence == grammar.generate(json.dumps(meaning)).sentence == "stop"


def test_open_text_and_numbers_are_copied(grammar_of):
    grammar = grammar_of(
        "open <note> text\n<note> => T {@}\nopen <count> number\n<count> => C {@}\nadd => (S/T)/C {\\n t.add(n,t)}\n"
    )
    assert grammar.generate('add(-18.5,"Mum\'s 2% milk")').sentence == "add -18.5 Mum's 2% milk"
    assert not grammar.generate('add(1,"two\\nlines")')


def test_decimals_take_the_mark_of_the_language(grammar_of):
    grammar = grammar_of('open <n> number 0 {"language": "de"}\n<n> => N {@}\nauf => S/N {\\n.set(n)}\n')
    assert grammar.generate("set(2.125)").sentence == "auf 2,125"
    assert grammar.evaluate(list(grammar.sample(5))).exact_match == 1


@pytest.mark.parametrize(
    "written",
    [
        "{0}({1},{2})",
        "({0} {1} {2})",
        "{0} ( who = {1} , whom = {2} )",
        '{{"verb": "{0}", "who": "{1}", "whom": "{2}"}}',
        "[IN:{0} [SL:WHO {1} ] [SL:WHOM {2} ] ]",
        "{0} . agent ( x _ 1 , {1} ) AND {0} . theme ( x _ 1 , {2} )",
        "{0} {1} {2}",
    ],
)
def test_every_notation(written):
    people = ["Ann", "Bob", "Cleo", "Dan"]
    triples = [(verb, *pair) for verb in ("met", "hit", "fed") for pair in permutations(people, 2)]
    pairs = [(f"{who} {verb} {whom}", written.format(verb, who, whom)) for verb, who, whom in triples]
    grammar = semgram.learn(pairs[1:])
    assert grammar.generate(pairs[0][1]).sentence == pairs[0][0]
    assert grammar.evaluate(list(grammar.sample(10))).exact_match == 1


def test_a_script_without_spaces_gets_none():
    animals, verbs = (
        {"猫": "cat", "小狗": "dog", "鸟": "bird", "山羊": "goat"},
        {"追": "chase", "喜欢": "like", "咬": "bite"},
    )
    pairs = [
        (f"{a}{v}{b}。", f"{verbs[v]}({animals[a]},{animals[b]})") for v in verbs for a, b in permutations(animals, 2)
    ]
    assert semgram.learn(pairs[1:]).generate(pairs[0][1]).sentence == pairs[0][0]


@pytest.mark.slow
def test_the_benchmark_counts_only_what_parses_back():
    benchmark = pytest.importorskip("generation", exc_type=ImportError)
    pairs = [tuple(line.split("\t")[:2]) for line in FARM_PAIRS.read_text().splitlines()]
    row = benchmark.measure("farm", Task(pairs, [pairs[0], ("no such thing", '"a string"')]))
    assert row[:3] == ["`farm`", "2", "50.0"]
