import gzip

import pytest

from semgram import Columns, ReadError
from semgram.data.sources import read_corpus
from semgram.terms import string

PAIRS = [("Zoé runs", "run(zoé)"), ("Ann sees Bob", "see(ann,bob)")]
TSV = "Zoé runs\trun(zoé)\nAnn sees Bob\tsee(ann,bob)\n"
CSV = 'Zoé runs,run(zoé)\nAnn sees Bob,"see(ann,bob)"\n'
JSONL = '{"text": "Zoé runs", "meaning": "run(zoé)"}\n{"text": "Ann sees Bob", "meaning": "see(ann,bob)"}\n'

SAME_PAIRS = {
    "plain.tsv": TSV,
    "plain.csv": CSV,
    "plain.jsonl": JSONL,
    "array.json": "[" + JSONL.replace("\n", ",\n", 1) + "]",
    "zipped.tsv.gz": gzip.compress(TSV.encode(), mtime=0),
    "tabs.txt": TSV,
    "blocks.ccg": "// a comment\nZoé runs\nrun(zoé)\n\nAnn sees Bob\nsee(ann,bob)\n",
    "scan.txt": "IN: Zoé runs OUT: run(zoé)\nIN: Ann sees Bob OUT: see(ann,bob)\n",
    "marked.tsv": "\ufeffsentence\tmeaning\n" + TSV,
    "windows.csv": CSV.replace("\n", "\r\n"),
    "semicolons.csv": TSV.replace("\t", ";"),
    "declared.csv": "sep=|\n" + TSV.replace("\t", "|"),
    "excel.tsv": TSV.replace("see(ann,bob)", '"see(ann,bob)"'),
    "all-quoted.tsv": "".join(f'"{sentence}"\t"{meaning}"\n' for sentence, meaning in PAIRS),
    "numbered.tsv": '"id"\t"sentence"\t"meaning"\n0\t"Zoé runs"\t"run(zoé)"\n1\t"Ann sees Bob"\t"see(ann,bob)"\n',
    "capitals.csv": "Sentence,MEANING\n" + CSV,
    "titled.csv": "My pairs,\n,\nsentence,meaning\n" + CSV,
    "blank-rows.tsv": "\n" + TSV.replace("\n", "\n\t\n\n"),
    "spaces.tsv": TSV.replace("\t", " \t ").replace("\n", "  \n"),
    "reordered.tsv": "id\tmeaning\tutterance\n1\trun(zoé)\tZoé runs\n2\tsee(ann,bob)\tAnn sees Bob\n",
}


def pairs_in(source, **columns):
    corpus = read_corpus(source, (), None, (), Columns(**columns))
    return [(example.sentence, corpus.notation.write(example.term)) for example in corpus.examples]


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_every_form_of_a_file_gives_the_same_pairs(write, name):
    assert pairs_in(write(name, SAME_PAIRS[name])) == PAIRS


def test_options_name_other_columns(write):
    assert pairs_in(write("a.tsv", "q\tlf\n" + TSV), sentence="Q", meaning="lf") == PAIRS


def test_options_number_the_columns(write):
    assert pairs_in(write("a.tsv", "1\trun(ann)\tAnn runs\n"), sentence="3", meaning="2") == [("Ann runs", "run(ann)")]


def test_a_quote_mark_is_ordinary_in_a_tsv(write):
    assert pairs_in(write("a.tsv", '"Help\tsay("Help")\n' + TSV))[0] == ('"Help', 'say("Help")')


def test_a_tsv_cell_may_be_a_string(write):
    assert pairs_in(write("a.tsv", TSV + '"Hi"\t"hi, you"\n'))[2] == ('"Hi"', '"hi, you"')


def test_a_spreadsheets_doubled_quotes_are_undone_and_reported(write, caplog):
    assert pairs_in(write("a.tsv", '"say ""hi"""\t"say(""hi"")"\n' + TSV))[0] == ('say "hi"', 'say("hi")')
    assert "spreadsheet" in caplog.text


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ('"id"\t"sentence"\t"meaning"\n0\t"Ann sleeps"\t"sleep(ann)"\n', {}),
        ('"sentence"\t"meaning"\t"checked"\n"Ann sleeps"\t"sleep(ann)"\tNA\n', {}),
        ('0\t"Ann sleeps"\t"sleep(ann)"\n', {"sentence": "2", "meaning": "3"}),
    ],
)
def test_a_tsv_may_quote_its_text_and_nothing_else(write, content, columns):
    assert pairs_in(write("a.tsv", content), **columns) == [("Ann sleeps", "sleep(ann)")]


def test_a_quoted_cell_of_a_tsv_may_hold_a_line_break(write):
    examples = read_corpus(write("a.tsv", '"Cy\nruns"\trun(cy)\n' + TSV), (), None, (), Columns()).examples
    assert [(each.sentence, each.place.line) for each in examples[:2]] == [("Cy\nruns", 1), ("Zoé runs", 3)]


def test_stray_quote_marks_do_not_join_the_lines_of_a_tsv(write):
    assert len(pairs_in(write("a.tsv", '"Help\thelp(me)\nCy runs"\trun(cy)\n' + TSV))) == 4


def test_strings_beside_numbers_in_a_tsv_stay_strings(write):
    assert pairs_in(write("a.tsv", '5\t"five"\n6\t"six"\n')) == [("5", '"five"'), ("6", '"six"')]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_brackets_in_every_sentence_do_not_hide_the_delimiter(write, delimiter):
    pairs = [("Ann (the boss) runs", "run(ann)"), ("Bob (the cook) runs", "run(bob)")]
    assert pairs_in(write("a.csv", "\n".join(map(delimiter.join, pairs)))) == pairs


def test_commas_in_every_meaning_are_no_delimiter(write):
    assert pairs_in(write("a.csv", "Ann sees Bob;see(ann,bob)\n" * 3)) == PAIRS[1:] * 3


def json_lines(*meanings):
    return "".join(f'{{"sentence": "go", "meaning": {meaning}}}\n' for meaning in meanings)


@pytest.mark.parametrize("value", ['"greet"', '"hello, you"', '"5"', '"null"', '""', "5", "null"])
def test_among_json_objects_a_meaning_is_its_json_value(write, caplog, value):
    pairs = pairs_in(write("a.jsonl", json_lines(*[value] * 5, '{"on": true}')))
    assert pairs[0] == ("go", value)
    assert ("is read as a string" in caplog.text) == (value in ('"5"', '"null"'))


def test_a_json_string_is_a_string_when_the_notation_is_named(write):
    corpus = read_corpus(write("a.jsonl", json_lines('"greet"')), (), "json", (), Columns())
    assert corpus.examples[0].term is string("greet")


@pytest.mark.parametrize("others", [[], ['{"on": false}']])
def test_a_string_may_hold_json_and_is_reported_among_objects(write, caplog, others):
    assert pairs_in(write("a.jsonl", json_lines(r'"{\"on\": true}"', *others)))[0] == ("go", '{"on": true}')
    assert ("read as the JSON in it" in caplog.text) == bool(others)


def test_a_meaning_may_be_a_json_value(write):
    path = write("a.jsonl", '{"sentence": "dim", "meaning": {"level": 1.50}}')
    assert pairs_in(path) == [("dim", '{"level": 1.50}')]


def test_escaped_accents_stay_as_they_are(write):
    path = write("a.jsonl", r'{"sentence": "Zoe\u0301", "meaning": {"who": "Zoe\u0301"}}')
    assert pairs_in(path) == [("Zoe\u0301", '{"who": "Zoe\u0301"}')]


def test_rows_may_be_dictionaries():
    assert pairs_in([{"id": 1, "lf": meaning, "text": sentence} for sentence, meaning in PAIRS], meaning="lf") == PAIRS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'den\t"the den"\troom'),
        ("a.csv", 'Name,Meaning,Class\nden,"the den",room'),
        ("a.jsonl", '{"phrase": "den", "meaning": "the den", "class": "room"}'),
    ],
)
def test_a_names_string_needs_no_quote_marks_in_json(write, name, content):
    corpus = read_corpus([("go", {"room": "hall"})], write(name, content), None, (), Columns())
    assert [name[:3] for name in corpus.names] == [("den", string("the den"), "room")]


def test_files_and_rows_mix(write):
    assert pairs_in([write("a.tsv", TSV), ("Cy runs", "run(cy)")]) == [*PAIRS, ("Cy runs", "run(cy)")]


def test_skipped_rows_are_reported(write, caplog):
    pairs_in(write("titled.csv", SAME_PAIRS["titled.csv"]))
    assert "line 1: skipped" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("latin.tsv", TSV.encode("latin-1"), "line 1: the file is not UTF-8"),
        ("wide.tsv", TSV.encode("utf-16"), "not UTF-8"),
        ("empty.tsv", "\n", "no pairs"),
        ("cut.tsv.gz", gzip.compress(TSV.encode(), mtime=0)[:-9], "cannot read"),
        ("short.tsv", TSV + "Cy runs\n", "line 3: expected a sentence and a meaning"),
        ("missing.tsv", TSV + "Cy runs\t\n", "line 3: the meaning is missing"),
        ("unquoted.csv", CSV.replace('"', ""), "line 2: .* needs double quotes"),
        ("unclosed.csv", CSV + 'Cy runs,"run(cy)\n', "line 3: malformed CSV"),
        ("title.csv", "My pairs,\n" + CSV, "line 1: .* a title can only stand above a header"),
        ("swapped.tsv", "run(ann)\tAnn runs\nrun(bob)\tBob runs\n", "look like meanings"),
        ("header.tsv", "sentence\tlf\n" + TSV, "--meaning-column"),
        ("twice.tsv", "sentence\tmeaning\tmeaning\na\tb\tc\n", "occurs twice"),
        ("broken.jsonl", JSONL + '{"text": "Cy runs",\n', "malformed JSON"),
        ("null.jsonl", JSONL + json_lines("null"), "line 3: the meaning is missing"),
        ("escape.jsonl", json_lines(r'{"a": "\q"}'), "line 1, column 38: malformed JSON"),
        ("huge.jsonl", json_lines("[1]", "[2]", "[1e9999999999999999999]"), "line 3, column 32: .* too large"),
        ("keys.jsonl", '{"q": "a", "meaning": "b"}', "--sentence-column"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-7:] else "",
)
def test_a_bad_file_gets_its_cause(write, name, content, message):
    with pytest.raises(ReadError, match=message) as caught:
        pairs_in(write(name, content))
    assert name in str(caught.value)


def test_the_first_few_malformed_meanings_are_listed_with_line_and_column(write):
    with pytest.raises(ReadError) as caught:
        pairs_in(write("a.tsv", TSV * 10 + "Cy runs\trun(cy,,)\n" * 7))
    lines = str(caught.value).splitlines()
    assert "a.tsv, line 21, column 16: expected" in lines[0]
    assert "a.tsv, line 25, column 16: expected" in lines[4]
    assert lines[5:] == ["and 2 more"]
