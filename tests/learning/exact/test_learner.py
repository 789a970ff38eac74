"""The exact learner, on the paper's example and on small fragments."""

import random

import pytest
from helpers import EXAMPLES, term

import semgram
from semgram import ExactLearner, LearningError


def pairs(text):
    return [tuple(part.strip() for part in line.split(" : ")) for line in text.strip().split("\n") if line]


NAMES = """
John runs : run(john)
Paul runs : run(paul)
John sleeps : sleep(john)
Mary sleeps : sleep(mary)
"""
DETERMINERS = """
a man runs : exists x.(man(x) & run(x))
a woman sleeps : exists x.(woman(x) & sleep(x))
every man sleeps : all x.(man(x) -> sleep(x))
every woman runs : all x.(woman(x) -> run(x))
"""
VERBS = """
John sees Mary : see(john,mary)
Mary loves Paul : love(mary,paul)
John is Paul : john = paul
"""
FRAGMENT = NAMES + DETERMINERS + VERBS
RELATIVE = "a man that John sees runs : exists x.(man(x) & see(john,x) & run(x))"


def learn(text, **options):
    return semgram.learn(pairs(text), learner="exact", **options)


def senses(entries, word=None):
    return {(entry.phrase, str(entry.category), entry.term) for entry in entries if word in (None, entry.phrase)}


def learner_after(text, **options):
    learner = ExactLearner(**options)
    for pair in pairs(text):
        learner.add(*pair)
    return learner


H1 = {("John", "A", term("john")), ("runs", "S\\A", term(r"\x.run(x)"))}
H2 = {("John", "S/B", term(r"\x.run(x)")), ("runs", "B", term("john"))}


def test_one_pair_leaves_the_papers_two_hypotheses():
    learner = learner_after("John runs : run(john)")
    assert {name: senses(entries) for name, entries in learner.hypotheses()} == {"H1": H1, "H2": H2}
    assert learner.undetermined == ["John", "runs"]


@pytest.mark.parametrize(
    ("second", "added"),
    [
        ("Paul runs : run(paul)", ("Paul", "A", term("paul"))),
        ("John sleeps : sleep(john)", ("sleeps", "S\\A", term(r"\x.sleep(x)"))),
    ],
)
def test_a_second_pair_kills_h2(second, added):
    lines = []
    learner = learner_after(f"John runs : run(john)\n{second}", trace=lines.append)
    assert {name: senses(entries) for name, entries in learner.hypotheses()} == {"H1'": H1 | {added}}
    assert learner.undetermined == []
    assert sum("H2 dies" in line for line in lines) == 1


def test_the_command_traces_and_then_parses(run, tmp_path):
    result = run("learn", EXAMPLES / "tellier.tsv", "-o", tmp_path / "g", "--learner", "exact", "--trace")
    assert "H2 dies: 'runs' means John', which is no part of run'(Paul')" in result.stdout
    assert run("parse", tmp_path / "g", "every man is Paul").stdout == "all x.(man'(x) -> (x = Paul'))\n"


def test_the_papers_lexicon_is_learned_from_its_pairs():
    learned = senses(semgram.learn(EXAMPLES / "tellier.tsv", learner="exact").lexicon.entries)
    written = senses(semgram.load(EXAMPLES / "tellier.ccg").lexicon.entries)
    assert learned == {(word, each.replace("CN", "N").replace("T", "NP"), meaning) for word, each, meaning in written}


@pytest.mark.parametrize(
    ("more", "unseen"),
    [
        (
            "a tall man runs : exists x.(tall(x) & man(x) & run(x))",
            "every tall tall woman sleeps : all x.((tall(x) & tall(x) & woman(x)) -> sleep(x))",
        ),
        (
            "John sees a woman : exists x.(woman(x) & see(john,x))",
            "every man is a man : all x.(man(x) -> exists y.(man(y) & x = y))",
        ),
        (
            "John eats : eat(john)\nJohn eats Paul : eat(john,paul)",
            "Mary eats John : eat(mary,john)\nMary eats : eat(mary)",
        ),
        (
            "a fish runs : exists x.(fish(x) & run(x))\nJohn fish : angle(john)",
            "every fish fish : all x.(fish(x) -> angle(x))",
        ),
        (
            "John runs and Mary sleeps : run(john) & sleep(mary)\nPaul runs and sleeps : run(paul) & sleep(paul)\n"
            "John and Mary runs : run(john) & run(mary)",
            "Mary and Paul sleeps : sleep(mary) & sleep(paul)\nMary sleeps and runs : sleep(mary) & run(mary)",
        ),
        ("John's dog runs : run(dog(john))\nMary's cat runs : run(cat(mary))", "Paul's cat sleeps : sleep(cat(paul))"),
        ("John sees himself : see(john,john)", "Paul loves himself : love(paul,paul)"),
        ("John gives Mary to Paul : give(john,mary,paul)", "Paul gives John to Mary : give(paul,john,mary)"),
    ],
    ids=["adjective", "object", "two-frames", "homonym", "conjunction", "clitic", "reflexive", "empty-word"],
)
def test_a_construction_is_learned_from_a_few_pairs(more, unseen):
    grammar = learn(FRAGMENT + more)
    for sentence, meaning in pairs(FRAGMENT + more) + pairs(unseen):
        assert grammar.parse(sentence).term is term(meaning)


@pytest.mark.parametrize("rules", ["lambek", "composition"])
def test_a_relative_pronoun_is_learned_beyond_application(tmp_path, rules):
    learn(FRAGMENT + RELATIVE, rules=rules).save(tmp_path / "g")
    grammar = semgram.load(tmp_path / "g")
    assert senses(grammar.lexicon.entries, "that") == {("that", "(N\\N)/(S/NP)", term(r"\Q P x.(P(x) & Q(x))"))}
    assert grammar.parse("every woman that Paul loves runs").term is term("all x.((woman(x) & love(paul,x)) -> run(x))")


@pytest.mark.parametrize(
    ("text", "unseen"),
    [
        ("walk : W\njump : J\nwalk twice : W W\njump after walk : W J", "walk after jump twice : J J W"),
        ('tv on : {"tv": "on"}\nfan on : {"fan": "on"}\nfan off : {"fan": "off"}', 'tv off : {"tv": "off"}'),
    ],
    ids=["tokens", "json"],
)
def test_meanings_need_not_be_logic(text, unseen):
    ((sentence, meaning),) = pairs(unseen)
    assert meaning in [reading.meaning for reading in learn(text).parse(sentence, best=9).readings]


@pytest.mark.slow
def test_any_order_gives_the_same_file(tmp_path):
    rows, files = pairs(FRAGMENT + "John sees a woman : exists x.(woman(x) & see(john,x))"), set()
    for seed in range(4):
        random.Random(seed).shuffle(rows)
        learner = ExactLearner()
        for row in rows:
            learner.add(*row)
        for grammar in (learner.grammar(), semgram.learn(rows, learner="exact")):
            grammar.save(tmp_path / "g")
            files.add((tmp_path / "g").read_text().partition("tokenisation")[2])
    assert len(files) == 1


def test_a_pair_with_many_new_words_waits_for_them():
    learner = learner_after("every woman sees Paul : all x.(woman(x) -> see(x,paul))")
    assert learner.waiting == ["every woman sees Paul"]
    for pair in pairs(FRAGMENT):
        learner.add(*pair)
    assert learner.waiting == []


def test_independent_choices_do_not_multiply():
    verbs = "\n".join(f"John v{number}s Paul : v{number}(john,paul)".replace("v", "verb_") for number in range(50))
    learner = learner_after(NAMES + verbs)
    assert len(learner.undetermined) == 50  # each takes its subject or its object first: 2^50 hypotheses
    assert len(next(learner.hypotheses()).entries) == 55


def test_when_all_hypotheses_die_the_pairs_are_replayed():
    lines = []
    learner = learner_after(FRAGMENT + "John sees a woman : exists x.(woman(x) & see(john,x))", trace=lines.append)
    assert any("replayed" in line for line in lines)
    assert all(len(senses(entries, "a")) == 2 for _, entries in learner.hypotheses())


@pytest.mark.parametrize(
    "wrong", ["John runs : sleep(john)", "Mary runs : fly(paul)", "Mary sees John : see(john,mary)"]
)
def test_a_contradiction_is_named_and_nothing_is_written(run, write, tmp_path, wrong):
    rows = pairs(FRAGMENT + "Paul sees John : see(paul,john)\n" + wrong)
    path = write("pairs.tsv", "".join(f"{sentence}\t{meaning}\n" for sentence, meaning in rows))
    result = run("learn", path, "-o", tmp_path / "g", "--learner", "exact")
    assert (result.exit_code, (tmp_path / "g").exists()) == (2, False)
    assert f"line {len(rows)}: " in result.stderr
    assert repr(rows[-1][0]) in result.stderr
    assert "statistical learner" in result.stderr


def test_a_contradiction_waits_while_learning_goes_on():
    learner = learner_after(NAMES + VERBS + "Paul sleeps : fly(mary)" + DETERMINERS)
    assert learner.waiting == ["Paul sleeps"]
    with pytest.raises(LearningError, match="Paul sleeps"):
        learner.grammar()


def test_a_homonym_that_several_pairs_need_is_kept_and_reported():
    grammar = learn(
        NAMES + "Mary runs : run(mary)\n" + "".join(f"{n} runs : rule({n})\n" for n in ("john", "paul", "mary"))
    )
    assert {reading.meaning for reading in grammar.parse("Mary runs", best=9).readings} == {"run(mary)", "rule(mary)"}
    assert any("Ambiguous" in note for note in grammar.report.notes)


def test_the_command_says_which_words_are_undetermined(run, write, tmp_path):
    result = run("learn", write("p.tsv", "John runs\trun(john)\n"), "-o", tmp_path / "g", "--learner", "exact")
    assert result.exit_code == 0
    assert "Undetermined: John, runs" in result.stderr


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a b c d e f : g(h)", "6 of its words are new"),
        ("? : g(h)", "1 to 250 words"),
    ],
)
def test_a_pair_past_the_bounds_is_named(row, cause):
    with pytest.raises(LearningError, match=f"line 1: .*{cause}"):
        learn(row)


def test_a_long_sentence_of_known_words_is_no_obstacle():
    sentence, meaning = "John thinks " * 45 + "Mary runs", "think(john," * 45 + "run(mary)" + ")" * 45
    grammar = learn(f"{NAMES}Paul thinks John runs : think(paul,run(john))\n{sentence} : {meaning}")
    assert grammar.parse(sentence).meaning == meaning


def test_names_stand_in_for_each_other():
    grammar = learn(FRAGMENT, names=[("John", "john"), ("New York", "nyc")])
    assert grammar.parse("New York sees Mary").meaning == "see(nyc,mary)"
    assert grammar.with_names([("Zoe", "zoe")]).parse("Mary loves Zoe").meaning == "love(mary,zoe)"


def test_a_given_lexicon_is_kept_and_extended():
    given = semgram.load(EXAMPLES / "tellier.ccg")
    grammar = learn("no man runs : -exists x.(man'(x) & run'(x))", start_from=given)
    assert senses(grammar.lexicon.entries) - senses(given.lexicon.entries) == {
        ("no", "(S/(S\\T))/CN", term(r"\P Q.-exists x.(P(x) & Q(x))"))
    }


def test_a_given_lexicon_may_have_features(grammar_of):
    given = grammar_of(":- S, NP\nann => NP[sg] {ann}\nbob => NP[sg] {bob}\nsaw => (S\\NP)/NP {\\y x.see(x,y)}")
    grammar = learn("ann saw bob : see(ann,bob)\nann saw cy : see(ann,cy)", start_from=given)
    assert [entry.phrase for entry in grammar.lexicon.entries] == ["ann", "bob", "saw", "cy"]
    assert grammar.parse("cy saw bob").meaning == "see(cy,bob)"
