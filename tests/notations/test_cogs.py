import random
from itertools import product

import pytest

import semgram
from semgram.notations import choose_notation
from semgram.notations.call import Call
from semgram.notations.cogs import Cogs
from semgram.terms import RECORD, apply, bag, constant, role, variable

NOUNS, NAMES = ("goat", "hen", "barn", "pond"), ("Ann", "Bob")
PRIMITIVES = [
    "Ann",
    "LAMBDA a . goat ( a )",
    "LAMBDA a . LAMBDA e . bleat . agent ( e , a )",
    "LAMBDA a . LAMBDA b . LAMBDA e . kick . agent ( e , b ) AND kick . theme ( e , a )",
]


def farm_pairs():
    """Sentences with an intransitive, a transitive or a control verb."""
    phrases = [*((name,) for name in NAMES), *product(("a", "the"), NOUNS)]

    def noun_phrase(words, start):
        if len(words) == 1:
            return words[0], [], []
        noun = f"{words[1]} ( x _ {start + 1} )"
        return f"x _ {start + 1}", *(([f"* {noun}"], []) if words[0] == "the" else ([], [noun]))

    def pair(words, definites, conjuncts):
        return " ".join([*words, "."]), " ; ".join([*definites, " AND ".join(conjuncts)])

    for subject in phrases:
        (who, definites, nouns), at = noun_phrase(subject, 0), len(subject)
        for verb in ("jump", "yawn"):
            yield pair([*subject, f"{verb}ed"], definites, [*nouns, f"{verb} . agent ( x _ {at} , {who} )"])
            wish = [f"want . agent ( x _ {at} , {who} )", f"want . xcomp ( x _ {at} , x _ {at + 2} )"]
            act = f"{verb} . agent ( x _ {at + 2} , {who} )"
            yield pair([*subject, "wanted", "to", verb], definites, [*nouns, *wish, act])
        for verb, other in product(("kick", "watch"), phrases):
            whom, more_definites, more_nouns = noun_phrase(other, at + 1)
            roles = [f"{verb} . agent ( x _ {at} , {who} )", f"{verb} . theme ( x _ {at} , {whom} )"]
            yield pair([*subject, f"{verb}ed", *other], definites + more_definites, nouns + roles + more_nouns)


def is_held_out(sentence):
    return sentence.count("goat") == 2 or sentence.startswith("the hen wanted")


@pytest.fixture(scope="module")
def grammar(tmp_path_factory):
    path = tmp_path_factory.mktemp("cogs") / "farm.grammar"
    semgram.learn([pair for pair in farm_pairs() if not is_held_out(pair[0])]).save(path)
    return semgram.load(path)


def test_positions_come_from_the_sentence_for_repeated_nouns_and_control(grammar):
    held_out = [pair for pair in farm_pairs() if is_held_out(pair[0])]
    assert len(held_out) == 10
    assert [(sentence, grammar.parse(sentence).meaning) for sentence, _ in held_out] == held_out


def test_a_mark_between_spaces_has_a_position(grammar):
    assert grammar.parse("Ann , jumped").meaning == "jump . agent ( x _ 2 , Ann )"
    assert grammar.parse("  Ann,   jumped").meaning == "jump . agent ( x _ 1 , Ann )"


def test_evaluation_compares_positions(grammar):
    right, wrong = "jump.agent(x_1, Ann)", "jump . agent ( x _ 2 , Ann )"
    outcomes = [grammar.evaluate([("Ann jumped .", meaning)]).outcomes[0] for meaning in (right, wrong)]
    assert [(outcome.is_right, outcome.expected) for outcome in outcomes] == [(True, right), (False, wrong)]


def test_it_is_chosen_and_finds_which_roles_share_arguments():
    assert choose_notation([meaning for _, meaning in farm_pairs()] + PRIMITIVES) == Cogs(sharing=("xcomp",))


def test_it_reads_the_tree_that_the_variable_free_form_writes():
    text = "* goat ( x _ 1 ) ; goat . nmod . in ( x _ 1 , x _ 4 ) AND barn ( x _ 4 ) AND kick . agent ( x _ 5 , x _ 1 )"
    assert Cogs().read(text) is Call().read("kick(agent = * goat(nmod.in = barn))")


@pytest.mark.parametrize(
    "text",
    [
        *PRIMITIVES,
        "ann",
        "* goat ( x _ 0 )",
        "watch . agent ( x _ 0 , ann ) AND watch . theme ( x _ 0 , x _ 2 ) AND TV ( x _ 2 )",
        "gift ( x _ 0 ) AND gift . recipient ( x _ 0 , Ann )",
    ],
)
def test_round_trip(text):
    assert Cogs().write(Cogs().read(text)) == text


def test_without_a_sentence_only_a_controlled_subject_is_shared():
    notation = Cogs(sharing=("xcomp",))
    assert notation.write(Call().read("want(agent = hen, xcomp = jump(agent = hen))")).count("hen") == 1
    assert notation.write(Call().read("say(agent = hen, ccomp = jump(agent = hen))")).count("hen") == 2


def test_random_trees_read_back_as_written():
    chance, notation = random.Random(0), Cogs(sharing=("xcomp",))

    def tree(depth):
        labels = chance.sample(["agent", "xcomp", "nmod.in", "nmod.on"], chance.randint(0, depth))
        links = [apply(role(label), tree(depth - 1)) for label in labels]
        is_definite = all("." in label for label in labels) and chance.random() < 0.3
        return bag(RECORD, [constant(chance.choice(NOUNS + NAMES)), *links, *[role("*")] * is_definite])

    for term in (tree(3) for _ in range(500)):
        assert notation.read(notation.write(term)) is term


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("goat ( y )", "expected a variable"),
        ("goat ( x _ 1 ) AND", "expected a word"),
        ("goat ( x _ 1 ) AND hen ( x _ 1 )", "both 'goat' and 'hen'"),
        ("goat ( x _ 1 ) AND hen ( x _ 2 )", "2 variables are no argument"),
        ("kick . agent ( x _ 1 , x _ 0 )", "no conjunct describes x _ 0"),
        ("a . r ( x _ 0 , x _ 1 ) AND b . r ( x _ 1 , x _ 1 )", "under itself"),
        ("a ( x _ 0 ) AND b . r ( x _ 1 , x _ 1 )", "not part of it"),
        ("LAMBDA a . LAMBDA b . goat ( a )", "the last one"),
        (" AND ".join(f"a.{r}(x_{n},x_{n + 1})" for n in range(40) for r in "lr") + " AND a(x_40)", "20,000 parts"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_meanings(text, cause):
    with pytest.raises(semgram.SemgramError, match=cause):
        Cogs().read(text)


@pytest.mark.parametrize("term", [variable(0), Call().read("f(a)"), Call().read("f(r = 1)")])
def test_other_terms_are_refused(term):
    with pytest.raises(semgram.WriteError):
        Cogs().write(term)
