"""Symbols and strings come back in the bytes that the user wrote."""

import unicodedata
from functools import partial

import lark
import pytest

import semgram
from semgram.notations import LOGIC, choose_notation

nfc, nfd = partial(unicodedata.normalize, "NFC"), partial(unicodedata.normalize, "NFD")

# Decomposed, the signs for angstrom and ohm, a compatibility ideograph, decomposed Hangul, Hindi and Thai.
SYMBOLS = [nfd("zoé"), "\u212bsa", "\u2126m", "\uf900", nfd("민수"), "सीता", "ข้าว"]
VERBS = {"runs": nfd("courí"), "sings": nfd("노래"), "eats": "खाना"}
ROLE = nfd("rôle")
SHAPES = {
    "logic": "{verb}({name})",
    "sexpr": "({verb} {name})",
    "call": "{verb} ( {role} = {name} )",
    "json": '{{"do": "{verb}", "{role}": "{name}"}}',
    "top": "[IN:{verb} [SL:{role} {name} ] ]",
    "cogs": "{verb} . {role} ( x _ 1 , {name} )",
    "tokens": "{verb} {name}",
}


def pairs_in(notation):
    shape = SHAPES[notation]
    return [
        (f"{name} {word}", shape.format(verb=verb, role=ROLE, name=name))
        for name in SYMBOLS
        for word, verb in VERBS.items()
    ]


@pytest.fixture(scope="module", params=SHAPES)
def learned(request, tmp_path_factory):
    """A grammar that has been through its file, and its pairs."""
    pairs, path = pairs_in(request.param), tmp_path_factory.mktemp("encodings") / "learned.grammar"
    grammar = semgram.learn(pairs)
    assert grammar.lexicon.notation.name == request.param
    grammar.save(path)
    assert semgram.load(path).lexicon == grammar.lexicon
    return semgram.load(path), pairs


def test_parse_gives_the_bytes_of_the_pairs(learned):
    grammar, pairs = learned
    assert [(sentence, grammar.parse(sentence, min_confidence=0).meaning) for sentence, _ in pairs] == pairs


def test_eval_accepts_the_other_encoding(learned):
    grammar, pairs = learned
    assert grammar.evaluate([(nfc(text), nfc(meaning)) for text, meaning in pairs], min_confidence=0).right == 1


@pytest.mark.parametrize("encode", [str, nfc])
def test_generate_accepts_either_encoding(learned, encode):
    grammar, pairs = learned
    assert nfc(grammar.generate(encode(pairs[0][1])).sentence) == nfc(pairs[0][0])


def test_the_export_accepts_the_bytes_of_the_pairs(learned):
    grammar, pairs = learned
    parser = lark.Lark(grammar.export("lark"))
    assert all(parser.parse(meaning) for _, meaning in pairs)


def test_the_exact_learner_keeps_the_bytes():
    pairs = pairs_in("logic")
    grammar = semgram.learn(pairs, learner="exact")
    assert [(sentence, grammar.parse(nfc(sentence)).meaning) for sentence, _ in pairs] == pairs


def test_the_first_encoding_stands_for_both():
    pairs = [("Zoé runs", nfd("run(zoé)")), ("Zoé sings", "sing(zoé)"), ("Ann runs", "run(ann)")]
    grammar = semgram.learn(pairs, names=[("Zo", "zoé")])
    assert {grammar.parse(text, min_confidence=0).meaning for text in ("Zoé sings", "Zo sings")} == {nfd("sing(zoé)")}


def test_text_is_copied_from_sentences_in_the_other_encoding():
    songs = ["été", "noël blanc", "déjà vu", "à toi", "mélodie", "là bas"]
    grammar = semgram.learn([(nfd(f"{verb} {song}"), {verb: song}) for verb in ("play", "stop") for song in songs])
    assert not grammar.report.unexplained
    assert grammar.parse(nfd("play rêve"), min_confidence=0).meaning == nfd('{"play": "rêve"}')


@pytest.mark.parametrize("symbol", SYMBOLS)
def test_a_file_of_names_keeps_its_bytes(grammar_of, write, symbol):
    grammar = grammar_of("<who> => NP {@}\nruns => S\\NP {\\x.run(x)}")
    named = grammar.with_names(write("names.tsv", f"{symbol}\t{symbol}\twho\n"))
    assert named.parse(nfc(f"{symbol} runs")).meaning == f"run({symbol})"


@pytest.mark.parametrize("header", ["", ":- S, {0}\n"])
@pytest.mark.parametrize("name", SYMBOLS)
def test_a_written_lexicon_may_have_marks_anywhere(grammar_of, header, name):
    grammar = grammar_of((header + "{0} => {0}[{0}] {{{0}}}\nruns => S\\{0} {{\\x.run(x)}}").format(name))
    assert grammar.parse(nfc(f"{name} runs")).meaning == f"run({name})"
    assert f"{{{name}}}" in grammar.export("nltk")


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_type_may_have_marks(name):
    text = f"\\x:{name} P:<{name},t>.P(x)"
    assert LOGIC.write(LOGIC.read(text)) == text


def test_nltk_categories_match_in_either_encoding(grammar_of):
    assert grammar_of(":- S, Né\n" + nfd("Vé :: S\\Né\nann => Né\n") + "runs => Vé").parse("ann runs")


def test_a_decomposed_word_is_skipped(grammar_of):
    assert grammar_of(nfd("go => S {go}\nskip déjà")).parse("déjà go")


def test_a_decomposed_unequal_sign_is_still_one():
    assert LOGIC.read(nfd("a ≠ b")) is LOGIC.read("a != b")


def test_an_unordered_head_matches_in_either_encoding():
    notation = choose_notation([], "logic", ["mêlé"])
    assert notation.read(nfd("mêlé(a,b)")) is notation.read(nfd("mêlé(b,a)"))


def test_a_tree_grammar_is_composed(grammar_of):
    assert grammar_of(nfd('start I\nI -> zoé ; été("é")')).parse("zoé").meaning == 'été("é")'
