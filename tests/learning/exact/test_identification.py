"""Random languages are identified: longer unseen sentences get their meanings."""

import pytest
from exact import EVERYTHING, identified
from languages import BASIC, ORDERS, RICH, Language

import semgram


def assert_identified(language, count, is_ambiguous=False, **options):
    pairs = language.pairs(count)
    score = identified(language, pairs, semgram.learn(pairs, learner="exact", **options), 30)
    assert score.derived == score.tested > 20
    assert is_ambiguous or score.first == score.tested


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.slow
def test_any_word_order(order):
    assert_identified(Language(2, 16, BASIC, order), 250)


@pytest.mark.parametrize("seed", range(4))
def test_homonyms_adverbs_and_clauses(seed):
    assert_identified(Language(seed, 30, RICH), 200, is_ambiguous=True)


@pytest.mark.slow
def test_every_construction_at_once():
    assert_identified(Language(1, 50, EVERYTHING), 400, is_ambiguous=True)


@pytest.mark.parametrize("seed", range(4))
def test_relative_clauses_under_lambek(seed):
    assert_identified(Language(seed, 20, ("adjective", "gap")), 150, rules="lambek")


def test_any_order_of_many_pairs_gives_the_same_lexicon():
    pairs = Language(3, 30, RICH).pairs(200)
    first, second = (semgram.learn(each, learner="exact").lexicon for each in (pairs, pairs[::-1]))
    assert first.entries == second.entries


def test_one_wrong_pair_among_many_is_the_one_named():
    pairs = Language(0, 40).pairs(200)
    pairs[10] = pairs[10][0], pairs[11][1]
    with pytest.raises(semgram.LearningError) as error:
        semgram.learn(pairs, learner="exact")
    assert error.value.place.line == 11
