"""The default learner on regular data: the textbook lexicon, with its features, gaps and affixes."""

import random
from itertools import product

import pytest
from fragments import FRAGMENTS, teacher_of, trial
from helpers import FARM_PAIRS, term
from languages import BASIC, ORDERS, Language
from recovery import recover

import semgram

FARM = [tuple(line.split("\t")) for line in FARM_PAIRS.read_text().splitlines() if "\t" in line]


def categories(grammar, word):
    return {str(entry.category) for entry in grammar.lexicon.entries if entry.phrase == word}


def test_the_farm_gets_the_categories_of_a_textbook(farm):
    grammar = semgram.load(farm)
    assert len(grammar.lexicon.entries) == 22
    assert [categories(grammar, word) for word in ("goat", "small", "sleeps")] == [{"N"}, {"N/N"}, {r"S\NP"}]
    assert not any(map(grammar.parse, ["a sleeps goat", "every small runs", "Ann goat", "goat sees Ann"]))


def test_wrong_labels_are_listed_and_change_no_entry(farm):
    wrong = [("Ann feeds Bob", "see(bob,cleo)"), ("a goat sings", "all x.(dog(x) -> run(x))")]
    grammar = semgram.learn([*FARM, *wrong])
    assert {each.sentence for each in grammar.report.unexplained} == {sentence for sentence, _ in wrong}
    assert {each[:3] for each in grammar.lexicon.entries} == {each[:3] for each in semgram.load(farm).lexicon.entries}


def test_the_order_of_the_rows_changes_no_entry(farm):
    shuffled = random.Random(1).sample(FARM, len(FARM))
    assert semgram.learn(shuffled).lexicon.entries == semgram.load(farm).lexicon.entries


def test_the_statistical_learner_can_be_asked_for():
    assert categories(semgram.learn(FARM, learner="statistical"), "sleeps") != {r"S\NP"}


def test_a_free_variable_is_named(run, write, tmp_path):
    pairs = write("pairs.tsv", FARM_PAIRS.read_text() + "a small hen sings\then(x) & small(x) & sing(x)\n")
    assert "line 46: x is a free variable" in run("learn", pairs, "-o", tmp_path / "g").stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", FRAGMENTS)
def test_a_fragment_is_learned_from_sixty_pairs(name, tmp_path):
    result = trial(name)
    assert result.right and all(result.right) and not any(result.wrong)
    assert sum(result.accepted) <= 0.25 * len(result.accepted)
    result.grammar.save(tmp_path / "g")
    assert semgram.load(tmp_path / "g").evaluate(list(result.grammar.sample(20))).exact_match == 1


@pytest.mark.slow
@pytest.mark.parametrize("order", ORDERS)
def test_a_known_lexicon_is_recovered_in_any_word_order(order):
    words, sentences = recover(Language(0, 30, BASIC, order))
    assert all(words) and sentences and all(sentences)


def test_gender_becomes_a_feature():
    grammar = trial("french").grammar
    assert categories(grammar, "roi") == categories(grammar, "chat") != categories(grammar, "reine")
    assert grammar.parse("une vache noire rit")
    assert not any(map(grammar.parse, ["un vache rit", "une vache noir rit"]))


def test_a_gap_may_be_deeper_than_in_training():
    pairs = [pair for pair in teacher_of("relatives").sample(400) if len(pair[0].split()) <= 6]
    shallow = [pair for pair in pairs if not {"who", "thinks"} <= set(pair[0].split())]
    result = semgram.learn(shallow).parse("each poet who Ida thinks Tom thinks Mei helps naps")
    assert result.term is term("all x.((poet(x) & think(ida,think(tom,help(mei,x)))) -> nap(x))")


def test_an_unseen_form_of_a_known_stem_parses():
    stems, names = {"gel": "come", "ver": "give", "sev": "love", "gir": "enter"}, ["Ali", "Can", "Ece"]
    pairs = [
        (f"{name} {stem}{suffix}", f"{sign}{symbol}({name.lower()})")
        for name, (stem, symbol), (suffix, sign) in product(names, stems.items(), [("di", ""), ("medi", "-")])
    ]
    grammar = semgram.learn([pair for pair in pairs if "girmedi" not in pair[0]])
    assert grammar.parse("Ali girmedi").term is term("-enter(ali)")
    assert grammar.generate("-enter(ece)").sentence == "Ece girmedi"


def test_a_lexicon_with_features_learns_more_words():
    more = [("une louve dort", "exists x.(wolf(x) & sleep(x))"), ("une louve rit", "exists x.(wolf(x) & laugh(x))")]
    grammar = semgram.learn(more, start_from=trial("french").grammar)
    assert grammar.parse("une louve grise chante").term is term("exists x.(wolf(x) & grey(x) & sing(x))")
    assert grammar.parse("un roi dort") and not grammar.parse("un louve dort")


def test_a_listed_name_that_no_pair_has_is_a_noun_phrase(farm):
    names = [("Aunt May", "may")]
    for grammar in (semgram.learn(FARM, names=names), semgram.load(farm).with_names(names)):
        assert grammar.parse("every goat sees Aunt May").term is term("all x.(goat(x) -> see(x,may))")
        assert not grammar.parse("every Aunt May runs")


def test_an_ambiguous_sentence_gets_a_note(run, write):
    lexicon = write("saw.grammar", "Ann => NP {ann}\nsaw => S\\NP {see}\nsaw => S\\NP {cut}\nran => S\\NP {run}\n")
    result = run("parse", lexicon, "Ann ran", "Ann saw")
    assert (result.exit_code, result.stderr.count("\n")) == (0, 1)
    assert result.stderr.startswith("sentence 2: ambiguous")
    assert not run("parse", lexicon, "Ann saw", "--best", 2).stderr
