"""`semgram generate`."""

import re
from functools import partial

import click

from semgram import Grammar, SemgramError
from semgram.cli.console import BAD_INPUT, NO_ANSWER, input_lines, print_answers
from semgram.cli.options import loaded, names_option, rules_option, worker_options
from semgram.limits import MAX_SENTENCES
from semgram.parallel import SENTENCES_PER_BATCH, parallel_map


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A negation, `-run(ann)`, is no option. A space hides it from click."""
        return super().parse_args(ctx, [f" {each}" if re.match(r"-(?!-\w).*\(", each) else each for each in args])


@click.command(cls=_Command)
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
    answer = partial(_answer, loaded(grammar_file, names, rules), best)
    lines = input_lines([meaning.removeprefix(" ") for meaning in meanings])
    answers = parallel_map(answer, lines, jobs, SENTENCES_PER_BATCH)
    print_answers(answers, "meaning" if meanings else "line")


def _answer(grammar: Grammar, best: int, meaning: str) -> tuple[str, int, str]:
    """The output for a meaning, an exit status and a message. A malformed meaning does not stop the others."""
    if not meaning.strip():
        return "", NO_ANSWER, "no answer: the meaning is empty"
    try:
        generation = grammar.generate(meaning, best=best)
    except SemgramError as error:
        column = f"column {error.place.column}: " if error.place.column else ""
        return "", BAD_INPUT, f"error: {column}{error.cause} (reading the meaning as {grammar.lexicon.notation.name})"
    return "\t".join(generation), 0 if generation else NO_ANSWER, f"no answer: {generation.reason}"
