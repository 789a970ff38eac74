"""By default an answer accounts for every word, guesses none, and is probably right."""

import json
import random
import re

import pytest
from commands import as_call, as_json, german, spanish
from helpers import EXAMPLES

import semgram


def pairs_in(name):
    lines = (EXAMPLES / name).read_text("utf-8").splitlines()
    if name.endswith(".tsv"):
        return [tuple(line.split("\t")) for line in lines]
    return [(row["sentence"], json.dumps(row["meaning"])) for row in map(json.loads, lines)]


# Each has pairs, and the negations to put into them.
CORPORA = {
    "home": (pairs_in("home.jsonl"), ["don't", "do not", "not", "never", "no"]),
    "farm": (pairs_in("farm.tsv"), ["not", "never", "no"]),
    "german": (list(german()), ["nicht", "nie", "kein"]),
    "german calls": (list(german(as_call)), ["nicht"]),
    "spanish": (list(spanish()), ["no", "nunca"]),
}


@pytest.fixture(scope="module", params=CORPORA)
def corpus(request, home):
    pairs, negations = CORPORA[request.param]
    return home if request.param == "home" else semgram.learn(pairs), pairs, negations


def intrusions(grammar, sentence, words, seed):
    """The sentence with each of the words put first, and somewhere else outside its copied text."""
    copied, chance = grammar.parse(sentence).readings[0].copied, random.Random(seed)
    places = [match.start() for match in re.finditer(" |$", sentence)]
    places = [at for at in places if not any(span.start < at < span.end for span in copied)]
    for word in words:
        yield f"{word} {sentence}"
        yield f"{sentence[: (at := chance.choice(places))]} {word}{sentence[at:]}"


def test_a_grammar_answers_its_own_pairs(corpus):
    grammar, pairs, _ = corpus
    assert grammar.evaluate(pairs).right == 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["negation", "unknown word", "number"])
def test_an_intruder_changes_the_answer_or_takes_it_away(corpus, kind):
    grammar, pairs, negations = corpus
    words = {"negation": negations, "unknown word": ["blorp"], "number": ["47"]}[kind]
    unchanged = [
        changed
        for seed, (sentence, _) in enumerate(pairs)
        for changed in intrusions(grammar, sentence, [w for w in words if w not in sentence.lower().split()], seed)
        if grammar.parse(changed).term is grammar.parse(sentence).term
    ]
    assert not unchanged


def test_a_negated_command_is_never_carried_out(home):
    for sentence, meaning in CORPORA["home"][0]:
        if not re.search("n't|not |never|no more", sentence.lower()):
            answer = json.loads(home.parse(f"don't {sentence}").meaning or "[]")
            assert json.loads(meaning)[0] not in answer, sentence


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("don't turn on the heater", '"don\'t"'),
        ("is the fan off", "'is'"),
        ("is the side door locked?", "'is'"),
        ("turn on the cellar light", "cellar"),
        ("turn on the light not in the kitchen", "'not'"),
        ("switch on the oven at 6", "'6'"),
        ("unlock the back door if a parcel arrives", "no word asks for set_alert"),
        ("lock the front door tomorrow", "'tomorrow'"),
        ("set the fridge to", "lacks degrees"),
    ],
)
def test_what_the_grammar_cannot_express_is_named(home, sentence, cause):
    result = home.parse(sentence)
    assert not result
    assert cause in result.reason
    assert home.parse(sentence, min_confidence=0).meaning == result.refused.meaning
    assert not home.parse(sentence, min_confidence=0.001)


@pytest.mark.parametrize("polite", ["please {}", "{} please", "can you {}"])
def test_politeness_does_no_harm(home, polite):
    for sentence in ("cancel the timer", "call Omar", "set the fridge to 6", "turn off the hall fan"):
        assert home.parse(polite.format(sentence)).term is home.parse(sentence).term is not None


def test_a_contraction_is_one_word(home):
    assert [span.text for span in home.parse("Don’t buy figs", min_confidence=0).readings[0].skipped] in ([], ["Don’t"])
    assert "don't" in home.lexicon.skips
    assert not {"don", "t"} & home.lexicon.skips.keys()


def test_an_elided_article_is_a_word_of_its_own():
    things = {"eau": "water", "alarme": "alarm", "écran": "screen"}
    pairs = [(f"{verb} l'{word}", f"{act}({thing})") for word, thing in things.items() for verb, act in ACTS]
    assert semgram.learn(pairs[1:]).parse(pairs[0][0]).meaning == pairs[0][1]


ACTS = [("coupe", "stop"), ("ouvre", "start"), ("teste", "test")]


def test_a_mark_is_a_word_where_it_tells_meanings_apart(tmp_path):
    facts = [(f"the {thing} is {state}", f"{state}({thing})") for thing in ("gate", "shed", "safe") for state in STATES]
    pairs = [(f"{words}.", f"tell({fact})") for words, fact in facts[1:]]
    pairs += [(f"{words}?", f"ask({fact})") for words, fact in facts[:-1]]
    semgram.learn(pairs).save(tmp_path / "marks.grammar")
    grammar = semgram.load(tmp_path / "marks.grammar")
    assert grammar.parse(facts[0][0]).meaning == f"tell({facts[0][1]})"
    assert grammar.parse(facts[-1][0] + "?").meaning == f"ask({facts[-1][1]})"


STATES = ("open", "shut", "wet")


def test_a_listed_name_wins_over_a_shorter_one_inside_it(home):
    grammar = home.with_names([("my brother Omar", '"Omar B"', "contact"), ("Tom the plumber", '"Tom P"', "contact")])
    grammar = grammar.with_names([("the Omar", '"Mr Omar"', "contact")])
    for phrase, contact in (("Omar", "Omar"), ("the Omar", "Mr Omar"), ("Tom the plumber", "Tom P")):
        assert json.loads(grammar.parse(f"call {phrase}").meaning)[0]["arguments"] == {"contact": contact}


@pytest.mark.parametrize(
    ("sentence", "typed", "meant"),
    [
        ("call Sophia", "Sophia", None),
        ("ring Ingried", "Ingried", "ingrid"),
        ("turn on the kitchn light", "kitchn", "kitchen"),
    ],
)
def test_a_respelling_is_offered_and_not_acted_on(home, sentence, typed, meant):
    result = home.parse(sentence)
    assert not result
    assert typed.lower() in result.reason
    if meant:
        assert f"may stand for {meant!r}" in result.reason
        assert [(guess.text, guess.taken_for) for guess in result.refused.guesses] == [(typed, meant)]


def test_a_new_word_is_no_symbol_by_default(farm):
    grammar = semgram.load(farm)
    for sentence in ("Ann sweeps", "Ann sleeping", "Zed sleeps"):
        assert not grammar.parse(sentence)


def test_every_guess_shows(home, run, tmp_path):
    home.save(path := tmp_path / "home.grammar")
    answer = json.loads(run("parse", path, "plaese call Omar", "--json").stdout)
    assert answer["readings"][0]["guesses"] == [{"text": "plaese", "start": 0, "end": 6, "taken_for": "please"}]
    assert "guessed: kitchn as kitchen" in run("parse", path, "kitchn light on", "--explain").stdout


def test_a_sentence_that_is_only_copied_asks_for_nothing():
    notes = [pair for pair in german() if "lass" not in pair[0]]
    grammar = semgram.learn(notes)
    assert grammar.parse("notiere Eier").meaning == as_json("note", text="Eier")
    assert not grammar.parse("guten Morgen")
    assert not grammar.parse("bitte Eier")


def edited(grammar, path, edit):
    grammar.save(path)
    path.write_text(edit(path.read_text("utf-8")), "utf-8")
    return semgram.load(path)


@pytest.mark.parametrize("where", ["first", "last"])
@pytest.mark.parametrize("word", ["kindly", "is"])
def test_a_written_skip_line_holds(home, tmp_path, word, where):
    assert not home.parse(f"{word} call Omar")
    line = f"\nskip {word}\n"
    grammar = edited(home, tmp_path / "g", lambda text: text + line if where == "last" else text.replace("\n", line, 1))
    assert grammar.parse(f"{word} call Omar").term is home.parse("call Omar").term


def test_an_edited_entry_is_no_misreading(home, tmp_path):
    grammar = edited(
        home, tmp_path / "g", lambda text: re.sub(r'(?m)^(lounge => .*)"living_room"', r'\1"lounge"', text)
    )
    assert json.loads(grammar.parse("turn on the lounge light").meaning)[0]["arguments"]["room"] == "lounge"


def test_refusal_outlives_the_weights(home, tmp_path):
    grammar = edited(home, tmp_path / "g", lambda text: re.sub(r"(?m)^weights .*\n", "", text))
    assert not grammar.lexicon.fitted.ranker.weights
    assert grammar.parse("call Omar").term is home.parse("call Omar").term
    for sentence in ("don't call Omar", "purple monkey dishwasher", "call Ingried"):
        assert not grammar.parse(sentence)


def test_a_saved_grammar_refuses_the_same(home, tmp_path):
    grammar = edited(home, tmp_path / "g", str)
    assert (grammar.lexicon.checks, grammar.lexicon.fitted) == (home.lexicon.checks, home.lexicon.fitted)


@pytest.mark.slow
def test_sentences_to_refuse_teach_the_grammar_their_like(home, run, write, tmp_path):
    games = ["chess", "poker", "bingo", "darts", "cards", "trivia"]
    assert home.parse("play Ludo with me", min_confidence=0.05)
    refusals = write("refuse.txt", "".join(f"play {game} with me\n" for game in games) + "call the plumber\n")
    learned = run(
        *("learn", EXAMPLES / "home.jsonl", "--names", EXAMPLES / "home-names.tsv"),
        *("--refuse", refusals, "-o", tmp_path / "g"),
    )
    assert learned.exit_code == 0
    grammar = semgram.load(tmp_path / "g")
    assert "told to refuse" in grammar.parse("Call the plumber!").reason
    assert "told to refuse" in grammar.parse("play Ludo with me").reason
    assert grammar.parse("play Ludo").term is home.parse("play Ludo").term is not None
    assert grammar.evaluate(EXAMPLES / "home.jsonl").right > 0.99


@pytest.mark.parametrize("learner", ["statistical", "exact"])
def test_either_learner_refuses_what_it_is_told_to(learner):
    grammar = semgram.learn(CORPORA["farm"][0], refuse=["Bob chases Bob"], learner=learner)
    assert not grammar.parse("Bob chases Bob")
    assert grammar.parse("Bob chases Bob", min_confidence=0).meaning == "chase(bob,bob)"


def test_the_report_lists_each_pair_that_the_defaults_refuse_or_misread():
    pairs = [
        *german(),
        ("schalte das Licht ein", as_json("heat", degrees=30)),
        ("notiere Eier", as_json("note", text="Eier")),
    ]
    grammar = semgram.learn(pairs, refuse=["notiere Eier"])
    read = grammar.lexicon.notation.read
    missed = {at for at, (text, meaning) in enumerate(pairs, 1) if grammar.parse(text).term is not read(meaning)}
    assert {pairs[at - 1][0] for at in missed} == {"schalte das Licht ein", "notiere Eier"}
    assert missed <= {example.place.line for example in grammar.report.unexplained}


def test_a_phrase_that_names_two_things_is_not_read_as_surely_one():
    towns = ["oslo", "bern", "lima", "rome", "pisa"]
    names = [*((town, town, "town") for town in towns), ("perth", "perth_au", "town"), ("perth", "perth_uk", "town")]
    pairs = [(f"the {thing} of {town}", f"{thing}({town})") for thing in ("mayor", "area", "age") for town in towns]
    grammar = semgram.learn(pairs[1:], names=names, learner="statistical")
    sure, unsure = (grammar.parse(f"the mayor of {town}", min_confidence=0) for town in ("oslo", "perth"))
    assert unsure.is_ambiguous and not sure.is_ambiguous
    assert unsure.confidence < 0.8 < sure.confidence
