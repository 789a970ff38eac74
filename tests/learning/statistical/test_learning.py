"""The statistical learner, on languages whose lexicons are known."""

import os
import random

import pytest
from helpers import EXAMPLES, FARM_PAIRS, run_apart, term
from languages import BASIC, Language

import semgram


def best_entries(grammar):
    return {entry.phrase: entry for entry in sorted(grammar.lexicon.entries, key=lambda entry: entry.weight)}


@pytest.mark.slow
@pytest.mark.parametrize("order", ["SVO", "SOV", "VOS", "OVS"])
def test_long_sentences_are_mostly_right_in_any_word_order(order):
    language = Language(0, 30, BASIC, order)
    grammar = semgram.learn(language.pairs(600, longest=7), learner="statistical")
    assert grammar.evaluate(language.pairs(200, 8, 10), min_confidence=0).exact_match > 0.7


def test_words_that_repeat_their_arguments_generalise_to_longer_sequences():
    moves = {"hop": "H", "spin": "S", "duck": "D", "wave": "W"}
    steps = [(f"{word} {times}".strip(), [move] * count) for word, move in moves.items() for times, count in REPEATS]
    pairs = [(f"{first} then {second}", one + other) for first, one in steps for second, other in steps]
    seen = [(sentence, " ".join(meaning)) for sentence, meaning in steps + pairs if len(meaning) <= 4]
    assert (
        semgram.learn(seen, learner="statistical").parse("spin triple then hop double then duck triple").meaning
        == "S S S H H D D D"
    )


REPEATS = [("", 1), ("double", 2), ("triple", 3)]


def zoo():
    kinds, places = ["owl", "yak", "eel", "bee"], ["barn", "pond", "yard"]
    for kind in kinds:
        yield f"show the {kind}s", rf"list(\x.{kind}(x))"
        yield f"how many {kind}s are there", rf"count(\x.{kind}(x))"
        for place in places[: 2 + (kind != "bee")]:
            yield f"show the {kind}s near the {place}", rf"list(\x.({kind}(x) & near(x,{place})))"
            yield f"how many {kind}s are near the {place}", rf"count(\x.({kind}(x) & near(x,{place})))"
            yield f"how far is the {place}", f"distance({place})"


def test_a_phrase_is_an_entry_and_articles_carry_nothing():
    entries = best_entries(semgram.learn(list(zoo()), learner="statistical"))
    assert [symbol.label for symbol in entries["how many"].term.symbols()] == ["count"]
    assert [symbol.label for symbol in entries["near"].term.symbols()] == ["near"]
    assert "the" not in entries


def test_meaning_that_no_word_expresses_is_a_rule():
    grammar = semgram.learn(list(zoo()), learner="statistical")
    assert term(r"\P Q x.(P(x) & Q(x))") in [rule.term for rule in grammar.lexicon.rules]
    assert grammar.parse("how many bees are near the yard").term is term(r"count(\x.(bee(x) & near(x,yard)))")


def test_an_unseen_word_is_a_constant_spelled_as_the_rare_ones_are():
    things, acts = ["cup", "hat", "pen", "box", "jug", "mat"], ["jump", "sing", "walk", "read", "cook", "talk"]
    pairs = [(f"take the {thing}", f"(take n|{thing})") for thing in things]
    pairs += [(f"she is {act}ing", f"(is part|{act}-PROG she)") for act in acts]
    grammar = semgram.learn(pairs)
    assert grammar.parse("take the spoon", min_confidence=0).meaning == "(take n|spoon)"
    assert grammar.parse("she is drawing", min_confidence=0).meaning == "(is part|draw-PROG she)"


@pytest.mark.slow
def test_a_few_wrong_labels_are_listed_and_do_no_harm():
    language = Language(0, 30, BASIC, "SVO")
    pairs = list(dict.fromkeys(language.pairs(700, longest=7)))
    wrong = random.Random(0).sample(range(len(pairs)), len(pairs) // 50)
    noisy = list(pairs)
    for row, other in zip(wrong, wrong[1:] + wrong[:1], strict=True):
        noisy[row] = pairs[row][0], pairs[other][1]
    grammar = semgram.learn(noisy, learner="statistical")
    listed = {example.place.line - 1 for example in grammar.report.unexplained}
    assert len(listed & set(wrong)) >= 0.75 * len(wrong)
    assert len(listed - set(wrong)) <= len(wrong)
    assert grammar.evaluate(language.pairs(200, longest=7)).exact_match > 0.95


@pytest.mark.slow
def test_a_large_corpus_is_learned_from_the_pairs_that_it_needs():
    language, stages = Language(0, 60, BASIC, "SVO"), []
    grammar = semgram.learn(
        language.pairs(4000, 3, 7), learner="statistical", progress=lambda stage, share: stages.append(share)
    )
    assert grammar.evaluate(language.pairs(200, 3, 7)).exact_match > 0.98
    assert stages == sorted(stages)
    assert 0 <= stages[0] < stages[-1] <= 1


@pytest.mark.slow
def test_the_grammar_file_does_not_depend_on_the_hash_seed(tmp_path):
    for seed in "12":
        learned = run_apart(
            "learn", EXAMPLES / "home.jsonl", "-o", tmp_path / seed, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        assert learned.returncode == 0, learned.stderr
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.parametrize(
    "pairs",
    [
        [("hello", "greet")],
        [("yes", "true"), ("yes", "false")],
        [("stop", '{"name": "stop"}'), ("go", '{"name": "go"}'), ("nothing", "{}")],
        [("?", "ask"), ("hello", "greet")],
    ],
)
def test_the_least_of_corpora_give_a_grammar(pairs):
    sentence = next(sentence for sentence, _ in pairs if sentence.isalpha())
    assert semgram.learn(pairs).parse(sentence).meaning in [meaning for each, meaning in pairs if each == sentence]


@pytest.mark.slow
def test_the_order_of_the_rows_changes_no_byte(home, tmp_path):
    rows = (EXAMPLES / "home.jsonl").read_text().splitlines()
    (tmp_path / "shuffled.jsonl").write_text("\n".join(random.Random(0).sample(rows, len(rows))))
    semgram.learn(tmp_path / "shuffled.jsonl", names=EXAMPLES / "home-names.tsv").save(tmp_path / "shuffled")
    home.save(tmp_path / "ordered")
    assert (tmp_path / "shuffled").read_text().splitlines() == (tmp_path / "ordered").read_text().splitlines()


def test_no_entry_holds_a_name_that_another_word_says():
    people = ["Ann", "Bob", "Cleo", "Dan"]
    pairs = [(f"{who} {verb}s", f"{verb}({who.lower()})") for who in people for verb in ("run", "sing")]
    pairs += [(f"whom does Bob {verb}", rf"\x.{verb}(bob,x)") for verb in ("know", "like", "help")]
    lexicon = semgram.learn(pairs, learner="statistical").lexicon
    holders = [each for each in (*lexicon.entries, *lexicon.rules) if term("bob") in each.term.symbols()]
    assert {each[0] for each in holders} == {"bob"}


def test_a_frame_is_offered_only_to_symbols_of_its_type():
    lexicon = semgram.learn(FARM_PAIRS, learner="statistical").lexicon
    goat, negation = (lexicon.families[symbol] for symbol in (term("goat"), term("-p").head))
    frames = [{frame[1:3] for frame in lexicon.frames if frame.family == family} for family in (goat, negation)]
    assert all(frames) and frames[0].isdisjoint(frames[1])
