"""Input past a limit is refused at once. The commands run under caps on memory and processor time."""

import gzip
import os

import pytest
from helpers import FARM_PAIRS, GOATS, run_apart

import semgram
from semgram.data import files
from semgram.notations import NOTATIONS

resource = pytest.importorskip("resource")

DEEP = 100_000
OMEGA = r"\f.f(f)"
RUNAWAYS = rf"""
loop => NP {{{OMEGA}}}
again => S\NP {{{OMEGA}}}
grow => NP {{\f.(f(f)(f))}}
twice => S\S {{\x.pair(x,x)}}
more => S\S {{\x.[x,x]}}
"""


@pytest.fixture
def capped(farm):  # the kernels are compiled by then
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    def run(*arguments, **options):
        done = run_apart(*arguments, preexec_fn=cap, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, **options)
        assert "Traceback" not in done.stderr and "out of memory" not in done.stderr
        return done

    return run


@pytest.mark.parametrize("rules", ["application", "composition"])
def test_a_line_past_a_limit_does_not_stop_the_others(capped, write, rules):
    lines = {
        "ann " * 10_000: "longer than",
        "ann " * 300: "longer than",
        "a" * 5_000_000: "longer than",
        "loop again": "reduc",
        "grow again": "reduc",
        "ann bleats" + " twice" * 60: "parts",
        "ann bleats" + " more" * 60: "parts",
    }
    text = "".join(f"{line}\nbob bleats\n" for line in lines)
    parsed = capped("parse", write("g", GOATS + RUNAWAYS), "--rules", rules, input=text)
    assert (parsed.returncode, parsed.stdout) == (1, "\nbleat(bob)\n" * len(lines))
    for cause, reason in zip(lines.values(), parsed.stderr.splitlines(), strict=True):
        assert cause in reason


@pytest.mark.parametrize("output", ["--json", "--explain"])
def test_other_outputs_survive_the_same_lines(capped, write, output):
    lines = ["ann " * 10_000, "loop again", "ann bleats" + " twice" * 60, "ann bleats" + " twice" * 12, "bob bleats"]
    parsed = capped("parse", write("g", GOATS + RUNAWAYS), output, input="\n".join(lines))
    assert parsed.returncode == 1
    assert "bleat(bob)" in parsed.stdout


@pytest.mark.parametrize("depth", [1_000, DEEP])
@pytest.mark.parametrize(
    ("notation", "opener", "closer"),
    [
        ("logic", "f(", ")"),
        ("logic", "-", ""),
        ("logic", "\\x.", ""),
        ("logic", "a -> ", ""),
        ("sexpr", "(f ", ")"),
        ("call", "f(a=", ")"),
        ("json", "[", "]"),
        ("top", "[IN:A [SL:B ", "] ]"),
    ],
)
def test_deep_meanings_are_refused(notation, opener, closer, depth):
    with pytest.raises(semgram.LimitError):
        NOTATIONS[notation]().read(opener * depth + "1" + closer * depth)


@pytest.mark.parametrize(
    "entry",
    [
        "deep => S {" + "f(" * DEEP + "a" + ")" * DEEP + "}",
        "deep => " + "(" * DEEP + "S" + ")" * DEEP + " {a}",
        "deep => S" + "/S" * DEEP + " {a}",
        rf"loop => S {{({OMEGA})({OMEGA})}}",
        "huge => S {" + r"(\x.f(x,x))(" * 40 + "a" + ")" * 40 + "}",
        "deep => S {" + r"(\f x.f(f(x)))(" * 12 + r"\x.g(x)" + ")" * 12 + "(a)}",
    ],
    ids=["term", "brackets", "slashes", "loop", "doubling", "deepening"],
)
def test_a_lexicon_past_a_limit_is_refused_with_its_line(capped, write, entry):
    shown = capped("show", write("big.grammar", f"ann => NP {{ann}}\n{entry}"))
    assert shown.returncode == 2
    assert "big.grammar, line 2" in shown.stderr


@pytest.mark.slow
def test_a_corpus_with_a_few_very_long_pairs_still_learns_and_says_which(capped, write, tmp_path):
    long_pairs = [
        "Ann " * 10_000 + "\trun(ann)",
        "Ann runs far\t" + "f(" * DEEP + "a" + ")" * DEEP,
        "Ann runs on\t" + "f(" * 500 + "a" + ")" * 500,
        "Bob runs on\trun(" + ",".join(f"a{number}" for number in range(5_000)) + ")",
    ]
    learned = capped("learn", write("pairs.tsv", FARM_PAIRS.read_text() + "\n".join(long_pairs)), "-o", tmp_path / "g")
    assert learned.returncode == 0
    assert all(f"line {line}:" in learned.stderr.partition("Set aside")[2] for line in range(46, 50))
    assert semgram.load(tmp_path / "g").parse("Cleo feeds Ann").meaning == "feed(cleo,ann)"


def test_the_exact_learner_sets_long_pairs_aside_too():
    grammar = semgram.learn([FARM_PAIRS, ("Ann " * 300, "run(ann)")], learner="exact")
    assert (grammar.report.pairs, len(grammar.report.set_aside)) == (46, 1)


def test_a_file_that_unpacks_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2_000_000)
    with pytest.raises(semgram.LimitError, match="larger than 2 MB"):
        semgram.learn(write("pairs.tsv.gz", gzip.compress(b"a\tb\n" * 1_000_000)))
