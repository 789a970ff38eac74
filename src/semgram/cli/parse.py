"""`semgram parse`."""

import json
import shutil
from collections.abc import Callable
from functools import partial

import click

from semgram import Result
from semgram.cli.console import NO_ANSWER, input_lines, print_answers
from semgram.cli.options import confidence_option, loaded, names_option, rules_option, worker_options
from semgram.display.plain import result_data
from semgram.parallel import SENTENCES_PER_BATCH, parallel_map


@click.command()
@click.argument("grammar_file", metavar="GRAMMAR")
@click.argument("sentences", metavar="[SENTENCE]...", nargs=-1)
@confidence_option
@click.option("--best", metavar="N", type=click.IntRange(1), default=1, help="Give up to N meanings, tab-separated.")
@names_option
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object a line, with confidence and reasons.")
@rules_option
@click.option("--explain", is_flag=True, help="Draw each derivation under its words.")
@click.option("--svg", is_flag=True, help="Print that drawing of one SENTENCE as an SVG picture.")
@worker_options
def parse(
    grammar_file: str,
    sentences: tuple[str, ...],
    min_confidence: float | None,
    best: int,
    names: tuple[str, ...],
    as_json: bool,
    explain: bool,
    svg: bool,
    rules: str | None,
    jobs: int,
) -> None:
    """Print the meaning of each sentence.

    With no SENTENCE, read one from each line of standard input. No answer is an empty line.
    """
    if as_json + explain + svg > 1:
        raise click.UsageError("Give only one of --json, --explain and --svg.")
    if svg and len(sentences) != 1:
        raise click.UsageError("--svg draws one SENTENCE.")
    grammar = loaded(grammar_file, names, rules)
    drawing = partial(_drawing, shutil.get_terminal_size((100, 0)).columns)
    render = _json if as_json else drawing if explain else Result.svg if svg else _meanings
    answer = partial(_answer, partial(grammar.parse, best=best, min_confidence=min_confidence), render)
    answers = parallel_map(answer, input_lines(sentences), jobs, SENTENCES_PER_BATCH)
    print_answers(answers, "sentence" if sentences else "line")


def _answer(parse: Callable[[str], Result], render: Callable[[Result], str], sentence: str) -> tuple[str, int, str]:
    """The output for a sentence, an exit status and a message. Workers send back no more than this."""
    result = parse(sentence)
    return render(result), 0 if result else NO_ANSWER, f"no answer: {result.reason}"


def _meanings(result: Result) -> str:
    return "\t".join([reading.meaning for reading in result.readings])


def _drawing(columns: int, result: Result) -> str:
    return result.explain(columns) + "\n"


def _json(result: Result) -> str:
    return json.dumps(result_data(result), ensure_ascii=not result.sentence.isprintable())
