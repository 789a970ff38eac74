"""`semgram parse`, `generate` and `sample`, which use a grammar to go between sentences and meanings."""

import json
import re
import shutil
import sys
from collections.abc import Callable
from functools import partial

import click

from semgram import Grammar, Reading, Result, SemgramError
from semgram.cli.console import BAD_INPUT, NO_ANSWER, counted, emit, input_lines, print_answers, tell
from semgram.cli.options import confidence_option, loaded, names_option, rules_option, worker_options
from semgram.limits import MAX_SENTENCES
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
    answer = partial(_parsed, partial(grammar.parse, best=best, min_confidence=min_confidence), render)
    answers = parallel_map(answer, input_lines(sentences), jobs, SENTENCES_PER_BATCH)
    print_answers(answers, "sentence" if sentences else "line")


def _parsed(parse: Callable[[str], Result], render: Callable[[Result], str], sentence: str) -> tuple[str, int, str]:
    """The output for a sentence, an exit status and a message. Workers send back no more than this."""
    result = parse(sentence)
    if not result:
        return render(result), NO_ANSWER, f"no answer: {result.reason}"
    hides_rival = result.is_ambiguous and len(result.readings) == 1
    return render(result), 0, "ambiguous: another reading is about as good; --best shows it" * hides_rival


def _meanings(result: Result) -> str:
    return "\t".join([reading.meaning for reading in result.readings])


def _drawing(columns: int, result: Result) -> str:
    return result.explain(columns) + "\n"


def _json(result: Result) -> str:
    return json.dumps(_result_data(result), ensure_ascii=not result.sentence.isprintable())


def _result_data(result: Result) -> dict[str, object]:
    return {
        "sentence": result.sentence,
        "meaning": result.meaning,
        "confidence": round(result.confidence, 4),
        "readings": [_reading_data(reading) for reading in result.readings],
        "ambiguous": result.is_ambiguous,
        "reason": result.reason or None,
        "refused": result.refused and _reading_data(result.refused),
        "unknown": result.unknown,
        "pieces": [{**span._asdict(), "meaning": meaning} for span, meaning in result.pieces],
    }


def _reading_data(reading: Reading) -> dict[str, object]:
    return {
        "meaning": reading.meaning,
        "confidence": round(reading.confidence, 4),
        "skipped": [span._asdict() for span in reading.skipped],
        "copied": [span._asdict() for span in reading.copied],
        "guesses": [guess._asdict() for guess in reading.guesses],
    }


class _GenerateCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A negation such as `-run(ann)` looks like an option, so a leading space hides it from click."""
        return super().parse_args(ctx, [f" {each}" if re.match(r"-(?!-\w).*\(", each) else each for each in args])


@click.command(cls=_GenerateCommand)
@click.argument("grammar_file", metavar="GRAMMAR")
@click.argument("meanings", metavar="[MEANING]...", nargs=-1)
@click.option(
    "--best",
    metavar="N",
    type=click.IntRange(1, MAX_SENTENCES),
    default=1,
    help="Give up to N sentences, tab-separated.",
)
@names_option
@rules_option
@worker_options
def generate(
    grammar_file: str, meanings: tuple[str, ...], best: int, names: tuple[str, ...], rules: str | None, jobs: int
) -> None:
    """Print a sentence for each meaning: one that `parse` turns back into it.

    With no MEANING, read one from each line of standard input. No answer is an empty line.
    """
    answer = partial(_generated, loaded(grammar_file, names, rules), best)
    lines = input_lines([meaning.removeprefix(" ") for meaning in meanings])
    answers = parallel_map(answer, lines, jobs, SENTENCES_PER_BATCH)
    print_answers(answers, "meaning" if meanings else "line")


def _generated(grammar: Grammar, best: int, meaning: str) -> tuple[str, int, str]:
    """The output for a meaning, an exit status and a message. A malformed meaning does not stop the others."""
    if not meaning.strip():
        return "", NO_ANSWER, "no answer: the meaning is empty"
    try:
        generation = grammar.generate(meaning, best=best)
    except SemgramError as error:
        column = f"column {error.place.column}: " if error.place.column else ""
        return "", BAD_INPUT, f"error: {column}{error.cause} (reading the meaning as {grammar.lexicon.notation.name})"
    return ("\t".join(generation), 0, "") if generation else ("", NO_ANSWER, f"no answer: {generation.reason}")


@click.command()
@click.argument("grammar_file", metavar="GRAMMAR")
@click.option("-n", "count", metavar="N", type=click.IntRange(0, sys.maxsize), required=True, help="How many pairs.")
@click.option("--seed", metavar="S", type=int, default=0, help="The same seed gives the same pairs.  [default: 0]")
@names_option
def sample(grammar_file: str, count: int, seed: int, names: tuple[str, ...]) -> None:
    """Print random sentences with their meanings, as TSV that `learn` reads. No sentence comes twice."""
    made = 0
    for pair in loaded(grammar_file, names).sample(count, seed=seed):
        emit("\t".join(pair))
        made += 1
    if made < count:
        tell(f"found only {counted(made, 'pair')} of the {count:,} asked for")
        sys.exit(NO_ANSWER)
