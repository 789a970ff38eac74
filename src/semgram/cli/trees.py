"""`semgram trees`."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from semgram import trees as api
from semgram.cli.console import BAD_INPUT, NO_ANSWER, counted, emit, input_lines, progress_bar, tell
from semgram.data.files import check_output
from semgram.display.text import visible
from semgram.errors import OracleError, Place, SemgramError
from semgram.limits import MAX_PAIR_WORDS
from semgram.trees.oracle import TIMEOUT, read_answer

_SECONDS = click.FloatRange(0, 10**6, min_open=True)


@click.group()
def trees() -> None:
    """Learn and query IO context-free tree grammars, of trees or of sentence-tree pairs."""


@trees.command()
@click.argument("grammar_file", metavar="GRAMMAR")
@click.argument("questions", metavar="[TREE]...", nargs=-1)
def member(grammar_file: str, questions: tuple[str, ...]) -> None:
    """Say whether the grammar derives each tree: yes or no.

    With no TREE, read one from each line of standard input. A pair is a sentence, a tab and a tree.
    """
    grammar, status = api.load(grammar_file), 0
    for number, line in enumerate(input_lines(questions), 1):
        try:
            emit("yes" if line in grammar else "no")
        except SemgramError as error:
            emit("")
            cause = error.within(Place(f"{'tree' if questions else 'line'} {number}"))
            tell(f"error: {cause}" if line.strip() else f"{cause.place.file}: no answer: it is empty")
            status = max(status, BAD_INPUT if line.strip() else NO_ANSWER)
    sys.exit(status)


@trees.command("list")
@click.argument("grammar_file", metavar="GRAMMAR")
@click.option("--max-size", metavar="N", type=click.IntRange(0), required=True, help="The most nodes in a tree.")
@click.option(
    "--max-words",
    metavar="N",
    type=click.IntRange(0, MAX_PAIR_WORDS),
    default=MAX_PAIR_WORDS,
    help="The most words in the sentence of a pair.",
)
def list_(grammar_file: str, max_size: int, max_words: int) -> None:
    """Print the members up to a size, smallest first."""
    for line in api.load(grammar_file).members(max_size, max_words):
        emit(line)


@trees.command()
@click.argument("examples_file", metavar="EXAMPLES")
@click.option("-o", "--output", metavar="GRAMMAR", required=True, help="The grammar file to write.")
@click.option("--teacher", metavar="GRAMMAR", help="Ask this grammar.")
@click.option("--oracle", metavar="COMMAND", help="Ask this shell command: a tree a line in, yes or no a line out.")
@click.option("--ask", is_flag=True, help="Ask at the terminal.")
@click.option("--approach", type=click.Choice(api.APPROACHES), default=api.PRIMAL, show_default=True)
@click.option("-p", metavar="P", type=int, help="The most copies of a variable in a rule.")
@click.option("-q", metavar="Q", type=int, help="The most nonterminals on a right side.")
@click.option("-r", metavar="R", type=int, help="The highest rank of a nonterminal.")
@click.option("-k", metavar="K", type=int, help="The most stubs or environments that characterise a nonterminal.")
@click.option("--answers", metavar="FILE", help="Keep the oracle's answers here, and reuse those already there.")
@click.option("--max-queries", metavar="N", type=click.IntRange(0), help="Stop after this many questions.")
@click.option("--max-seconds", metavar="S", type=_SECONDS, help="Stop after this long.")
@click.option(
    "--oracle-timeout",
    metavar="S",
    type=_SECONDS,
    default=TIMEOUT,
    help=f"The longest wait for COMMAND to answer.  [default: {TIMEOUT:g}]",
)
def learn(
    examples_file: str,
    output: str,
    teacher: str | None,
    oracle: str | None,
    ask: bool,
    answers: str | None,
    oracle_timeout: float,
    **options: Any,
) -> None:
    """Learn a grammar from examples and an oracle.

    EXAMPLES has one tree a line, or a sentence, a tab and a tree. The oracle says whether other trees belong too.
    Those of -p, -q, -r and -k that are not given start small and widen.
    """
    if [teacher is not None, oracle is not None, ask].count(True) != 1:
        raise click.UsageError("give one of --teacher, --oracle and --ask.")
    inputs = [examples_file, *filter(None, [teacher]), *_files_in(oracle)]
    check_output(output, inputs)
    if answers and Path(answers).resolve() == Path(output).resolve():
        raise SemgramError("the output would overwrite the answers; choose another name", Place(output))
    # A person's answers take long to give again, so they are kept until the grammar is finished.
    draft = Path(f"{output}.answers") if ask and not answers and _is_file_name(output) else None
    if draft:
        tell(
            f"{'Going on from the answers' if draft.exists() else 'Until learning ends, answers are kept'} in {draft}."
        )
    start = time.perf_counter()
    with ExitStack() as stack:
        judge: api.TreeGrammar | Callable[..., bool] = _ask
        if teacher is not None:
            judge = api.load(teacher)
        elif oracle is not None:
            judge = stack.enter_context(api.CommandOracle(oracle, oracle_timeout))
        progress = None if ask else stack.enter_context(progress_bar())
        learner = api.Learner(judge, answers=answers or draft, progress=progress, **options)
        grammar = learner.add_all(examples_file)
    grammar.save(output)
    tell(
        f"Learned {counted(len(grammar.rules), 'rule')} with {counted(learner.queries, 'query', 'queries')} "
        f"in {time.perf_counter() - start:.1f} s, and wrote {output}."
    )
    if grammar.unfinished:
        tell(f"The grammar is unfinished: {grammar.unfinished}.")
        sys.exit(NO_ANSWER)
    if draft:
        draft.unlink()


def _files_in(command: str | None) -> list[str]:
    """What may be the oracle's own files, such as its script."""
    return [word.strip("\"'") for word in (command or "").split()]


def _is_file_name(path: str) -> bool:
    return Path(path).is_file() or not Path(path).exists()


def _ask(*question: str) -> bool:
    while True:
        click.echo(visible(f"{' ; '.join(question)}  [y/n] "), err=True, nl=False)
        if not (reply := sys.stdin.readline() if sys.stdin else ""):
            tell("")
            raise OracleError("standard input ended before the questions did")
        if (answer := read_answer(reply)) is not None:
            return answer
        tell("Answer y or n.")
