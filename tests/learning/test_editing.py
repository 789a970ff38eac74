"""Editing a grammar file, learning from a given lexicon, and teaching one word."""

import re

import pytest
from helpers import FARM_PAIRS, GOATS, term
from languages import Language

import semgram
from semgram.learning.seeding import named_after

SEED = r"""
ann => NP {ann}
zoe => NP {zoe}
llama => N {\x.llama(x)}
dances => S\NP {\x.dance(x)}
tickles => (S\NP)/NP {\y x.tickle(x,y)}
every => (S/(S\NP))/N {\P Q.all x.(P(x) -> Q(x))}
"""


@pytest.fixture(scope="module")
def learned():
    return semgram.learn(FARM_PAIRS)


@pytest.fixture
def edited(learned, tmp_path):
    """The file of the learned grammar, after a substitution in its text."""

    def edit(pattern, replacement):
        learned.save(path := tmp_path / "edited.grammar")
        text, changes = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
        assert changes
        path.write_text(text)
        return path

    return edit


def means(grammar, sentence, meaning):
    return grammar.parse(sentence).term is term(meaning)


def test_a_fixed_entry_is_obeyed_both_ways(edited):
    grammar = semgram.load(edited(r"^(goat => .*)goat\(", r"\1capra("))
    assert means(grammar, "every goat runs", "all x.(capra(x) -> run(x))")
    assert grammar.generate("all x.(capra(x) -> run(x))").sentence.lower() == "every goat runs"


def test_an_added_entry_is_obeyed_both_ways(edited):
    grammar = semgram.load(edited(r"^goat (=> .*)$", r"\g<0>\nbilly \1"))
    assert means(grammar, "every billy runs", "all x.(goat(x) -> run(x))")
    assert "every billy runs" in map(str.lower, grammar.generate("all x.(goat(x) -> run(x))", best=9))


def test_a_deleted_entry_is_gone_both_ways(edited):
    grammar = semgram.load(edited(r"^no => .*\n", ""))
    assert not means(grammar, "no goat runs", "-exists x.(goat(x) & run(x))")
    assert not grammar.generate("-exists x.(goat(x) & run(x))")


@pytest.mark.parametrize("learner", ["statistical", "exact"])
def test_a_hand_written_start_is_kept_and_works_with_what_is_learned(run, write, tmp_path, learner):
    seed, output = write("seed.grammar", SEED), tmp_path / "out.grammar"
    assert run("learn", FARM_PAIRS, "-o", output, "--start-from", seed, "--learner", learner).exit_code == 0
    grammar = semgram.load(output)
    assert set(semgram.load(seed).lexicon.entries) <= set(grammar.lexicon.entries)
    assert grammar.evaluate(FARM_PAIRS).exact_match == 1
    assert means(grammar, "Bob tickles Zoe", "tickle(bob,zoe)")
    assert means(grammar, "a hungry llama dances", "exists x.(hungry(x) & llama(x) & dance(x))")


def test_a_start_may_use_categories_that_only_learning_makes(grammar_of):
    grammar = semgram.learn(FARM_PAIRS, start_from=grammar_of("hails => ((S\\NP)/NP)/NP {\\z y x.hail(x,y,z)}"))
    assert grammar.parse("Ann hails Bob Cleo", min_confidence=0).term is term("hail(ann,cleo,bob)")


@pytest.mark.slow
def test_edits_survive_learning_more(edited, learned):
    seed = edited(r"^(hen => .*)hen\(", r"\1gallus(")
    more = [("Ann swims", "swim(ann)"), ("Bob swims", "swim(bob)"), ("a dog swims", "exists x.(dog(x) & swim(x))")]
    grammar = semgram.learn(more, start_from=seed)
    assert set(semgram.load(seed).lexicon.entries) <= set(grammar.lexicon.entries)
    assert means(grammar, "every hen swims", "all x.(gallus(x) -> swim(x))")
    assert all("hen" in outcome.example.sentence for outcome in grammar.evaluate(FARM_PAIRS).errors)


def test_the_statistical_learner_refuses_a_start_with_features(grammar_of):
    with pytest.raises(semgram.SemgramError, match="cannot start from a lexicon with features"):
        semgram.learn(FARM_PAIRS, start_from=grammar_of("ann => NP[sg] {ann}"), learner="statistical")


@pytest.mark.parametrize(
    ("pair", "sentence", "meaning"),
    [
        (
            ("Ann daxes Bob", "dax(ann,bob)"),
            "every goat daxes a hen",
            "all x.(goat(x) -> exists y.(hen(y) & dax(x,y)))",
        ),
        (("a wug runs", "exists x.(wug(x) & run(x))"), "Bob feeds no wug", "-exists x.(wug(x) & feed(bob,x))"),
        (("Mary Jo sleeps", "sleep(mj)"), "a dog sees Mary Jo", "exists x.(dog(x) & see(x,mj))"),
        (("Ann yodels", "sing(ann)"), "no hen yodels", "-exists x.(hen(x) & sing(x))"),
        (("each dog runs", "all x.(dog(x) -> run(x))"), "Ann sees each hen", "all x.(hen(x) -> see(ann,x))"),
    ],
)
def test_a_taught_word_works_in_the_other_frames_of_its_class(learned, tmp_path, pair, sentence, meaning):
    learned.teach(*pair).save(tmp_path / "taught.grammar")
    grammar = semgram.load(tmp_path / "taught.grammar")
    assert means(grammar, *pair) and means(grammar, sentence, meaning)
    assert grammar.generate(meaning)
    assert grammar.evaluate(FARM_PAIRS).exact_match == learned.evaluate(FARM_PAIRS).exact_match


def test_teaching_leaves_the_old_grammar_as_it_was(grammar_of):
    grammar = grammar_of(GOATS)
    assert means(grammar.teach("ann daxes", "dax(ann)"), "bob daxes", "dax(bob)")
    assert not grammar.parse("bob daxes")


def test_a_hand_written_class_lends_its_other_categories(grammar_of):
    passives = "seen => S\\NP {\\x.exists y.see(y,x)}\nfed => S\\NP {\\x.exists y.feed(y,x)}\n"
    actives = "seen => (S\\NP)/NP {\\y x.see(x,y)}\nfed => (S\\NP)/NP {\\y x.feed(x,y)}\n"
    grammar = grammar_of("ann => NP {ann}\nbob => NP {bob}\n" + passives + actives)
    assert means(grammar.teach("ann daxed bob", "dax(ann,bob)"), "bob daxed", "exists y.dax(y,bob)")


def test_a_word_of_a_new_category(grammar_of):
    grammar = grammar_of(GOATS).teach("ann bleats loudly", "loud(bleat(ann))")
    assert means(grammar, "bob saw ann loudly", "loud(see(bob,ann))")


def test_a_known_word_takes_another_sense(grammar_of):
    grammar = grammar_of(GOATS)
    with pytest.raises(semgram.LearningError, match="no new word"):
        grammar.teach("the saw bleats", r"bleat(the(\x.tool(x)))")
    taught = grammar.teach("the saw bleats", r"bleat(the(\x.tool(x)))", word="saw")
    assert means(taught, "ann saw the saw", r"see(ann,the(\x.tool(x)))")


def test_an_empty_word_is_taught_as_one(grammar_of):
    assert means(grammar_of(GOATS).teach("ann um bleats", "bleat(ann)"), "um bob bleats", "bleat(bob)")


@pytest.mark.parametrize(
    ("pair", "word", "message"),
    [
        (("wug saw dax", "see(wug,dax)"), None, "no entry for 'wug', 'dax'"),
        (("ann bleats", "bleat(ann)"), "wug", "does not hold 'wug'"),
    ],
)
def test_what_cannot_be_taught_is_refused(grammar_of, pair, word, message):
    with pytest.raises(semgram.LearningError, match=message):
        grammar_of(GOATS).teach(*pair, word=word)


@pytest.mark.parametrize("seed", range(2))
def test_words_held_out_of_a_random_language(seed):
    language = Language(seed, 24)
    pairs, word = language.pairs(400), language.classes["transitive"][-1].words[0]
    known, new = ([pair for pair in pairs if (word in pair[0].split()) == has] for has in (False, True))
    grammar = semgram.learn(known, learner="exact").teach(*min(new, key=lambda pair: len(pair[0])))
    assert grammar.evaluate(new).exact_match == 1


def test_renaming_categories_changes_no_parse(learned, grammar_of):
    model = grammar_of("ann => N {ann}\nbob => N {bob}\ngoat => Noun {\\x.goat(x)}\nruns => T\\N {\\x.run(x)}\n")
    renamed = semgram.Grammar(named_after(learned.lexicon, model.lexicon))
    assert ("goat", "Noun") in {entry[:2] for entry in renamed.lexicon.entries}
    for sentence in ("no hungry dog feeds every hen", "a goat sees Ann", "Bob a chases"):
        before, after = (grammar.parse(sentence, best=3, min_confidence=0).readings for grammar in (learned, renamed))
        assert [each.meaning for each in after] == [each.meaning for each in before]
        assert [each.confidence for each in after] == pytest.approx([each.confidence for each in before])
