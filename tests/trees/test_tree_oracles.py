"""Oracles of each kind, their saved answers, and budgets."""

import shlex
import shutil
import sys

import pytest
from helpers import FORMAT_1
from tree_helpers import MEANINGS, PERFECT, SENTENCES, language

import semgram
from semgram import trees

PERFECT_TREES, MEANING_TREES = PERFECT.with_suffix(".txt"), MEANINGS.with_suffix(".txt")


class Recorder:
    """An oracle that remembers its questions, and is interrupted after `limit` of them."""

    def __init__(self, file, limit=None):
        self.teacher, self.limit, self.questions = trees.load(file), limit, []

    def __call__(self, *question):
        if len(self.questions) == self.limit:
            raise KeyboardInterrupt
        self.questions.append(question)
        return "\t".join(question) in self.teacher


def python(script):
    return shlex.join([sys.executable, "-c", script])


@pytest.fixture
def learn(run, tmp_path):
    """Runs `trees learn` on Example 8, into `learn.output`."""

    def invoke(*options, examples=PERFECT_TREES, input=None):
        return run("trees", "learn", examples, "-o", invoke.output, *options, input=input)

    invoke.output = tmp_path / "out.grammar"
    return invoke


def test_a_function_gets_each_pair_once_and_the_queries_are_counted():
    learner = trees.Learner(oracle := Recorder(SENTENCES))
    learner.add_all([("Adam loves Eve", "Love(Adam,Eve)"), ("Eve hates Adam", "Hate(Eve,Adam)")])
    assert oracle.questions[0] == ("Adam loves Eve", "Love(Adam, Eve)")
    assert learner.queries == len(oracle.questions) == len(set(oracle.questions))


@pytest.mark.parametrize(
    ("oracle", "cause"),
    [
        (lambda tree: "no", "answered 'no' about a, not True or False"),
        (lambda tree: None, "answered None"),
        (lambda tree: 1 / 0, "failed on a: ZeroDivisionError"),
        (lambda tree: tree != "b(a)", r"line 2: the oracle rejects the example b\(a\)"),
    ],
)
def test_a_faulty_function(oracle, cause):
    with pytest.raises(semgram.OracleError, match=cause):
        trees.learn(PERFECT_TREES, oracle)


@pytest.mark.parametrize("name", ["answers.tsv", "answers.tsv.gz"])
def test_an_interrupted_run_resumes_without_asking_again(tmp_path, name):
    whole, first, second = Recorder(MEANINGS), Recorder(MEANINGS, limit=100), Recorder(MEANINGS)
    expected = trees.learn(MEANING_TREES, whole)
    with pytest.raises(KeyboardInterrupt):
        trees.learn(MEANING_TREES, first, answers=tmp_path / name)
    assert str(trees.learn(MEANING_TREES, second, answers=tmp_path / name)) == str(expected)
    assert first.questions + second.questions == whole.questions


def test_a_learner_goes_on_after_an_interrupt():
    learner = trees.Learner(oracle := Recorder(MEANINGS, limit=100))
    with pytest.raises(KeyboardInterrupt):
        learner.add_all(MEANING_TREES)
    oracle.limit = None
    assert language(learner.add_all(MEANING_TREES), 11) == language(oracle.teacher, 11)


@pytest.mark.parametrize("ending", ["", "\n", "\nb(a)\ty", "\nb(b(", "\r\n\r\n"])
def test_answers_that_end_in_any_way(write, ending):
    answers = write("answers", f"\ufeffsemgram answers 1\r\na\tYes{ending}")
    trees.learn(PERFECT_TREES, oracle := Recorder(PERFECT), answers=answers)
    assert ("a",) not in oracle.questions
    trees.learn(PERFECT_TREES, Recorder(PERFECT, limit=0), answers=answers)


def test_answers_of_format_1(tmp_path):
    answers = shutil.copy(FORMAT_1 / "answers-1.tsv", tmp_path)
    with pytest.raises(semgram.OracleError, match="rejects the example b.b.a"):
        trees.learn(["b(a)", "b(b(a))"], Recorder(PERFECT, limit=0), answers=answers)


def test_another_file_is_not_taken_for_answers(learn, write):
    notes = write("notes.txt", "my notes")
    assert "not a file of answers" in learn("--teacher", PERFECT, "--answers", notes).stderr
    assert notes.read_text() == "my notes"
    assert "would overwrite the answers" in learn("--teacher", PERFECT, "--answers", learn.output).stderr


@pytest.mark.parametrize("budget", [0, 3, 60, 200])
def test_a_budget_of_queries_ends_with_a_marked_conjecture(budget):
    learner = trees.Learner(trees.load(MEANINGS), max_queries=budget)
    learned = learner.add_all(MEANING_TREES)
    assert learner.queries == budget and f"{budget} queries" in learned.unfinished
    assert all(example in learned for example in MEANING_TREES.read_text().splitlines())


def test_an_unfinished_conjecture_is_finished_by_later_calls():
    learner = trees.Learner(target := trees.load(MEANINGS), max_queries=200)
    assert [bool(learner.add_all(MEANING_TREES).unfinished) for _ in range(12)][::11] == [True, False]
    assert language(learner.conjecture, 11) == language(target, 11)


def test_a_budget_of_time(learn, run):
    result = learn("--teacher", PERFECT, "--max-seconds", "1e-9")
    assert result.exit_code == 1 and "unfinished: the budget of 1e-09 seconds ran out" in result.stderr
    used = run("trees", "member", learn.output, "c(a, a)")
    assert used.stdout == "yes\n" and "is unfinished" in used.stderr


def test_a_command_is_started_once(learn, tmp_path):
    member = shlex.join([sys.executable, "-m", "semgram", "trees", "member", str(PERFECT)])
    assert learn("--oracle", f"echo started >> {shlex.quote(str(tmp_path / 'log'))}; {member}").exit_code == 0
    assert language(trees.load(learn.output), 31) == language(trees.load(PERFECT), 31)
    assert (tmp_path / "log").read_text() == "started\n"


@pytest.mark.parametrize(
    ("command", "timeout", "cause"),
    [
        (
            python("import sys; input(); print('yes'); sys.exit(3)"),
            30,
            "ended with status 3 before it answered about b(a)",
        ),
        ("no-such-program-here 2> /dev/null", 30, "ended with status 127"),
        (python("input(); print('maybe')"), 30, "answered 'maybe' about a, not yes or no"),
        (python("import time; time.sleep(60)"), 0.2, "did not answer about a within 0.2 seconds"),
        (python("input(); print('no')"), 30, "line 1: the oracle rejects the example a"),
    ],
)
def test_a_faulty_command(learn, command, timeout, cause):
    result = learn("--oracle", command, "--oracle-timeout", timeout)
    assert result.exit_code == 2 and cause in result.stderr
    assert not learn.output.exists()


def test_a_person_is_asked_again_after_nonsense_and_never_after_a_break(learn):
    trees.learn(PERFECT_TREES, oracle := Recorder(PERFECT))
    replies = ["y\n" if tree in oracle.teacher else "N\n" for (tree,) in oracle.questions]
    first = learn("--ask", input="".join(["what?\n", *replies[:20]]))
    assert first.exit_code == 2 and "a  [y/n] Answer y or n." in first.stderr and "input ended" in first.stderr
    assert learn("--ask", input="".join(replies[20:])).exit_code == 0
    assert language(trees.load(learn.output), 31) == language(oracle.teacher, 31)
    assert list(learn.output.parent.iterdir()) == [learn.output]
