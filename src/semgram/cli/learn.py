"""`semgram learn`."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import click

from semgram import constructors
from semgram.cli.console import counted, emit, progress_bar, tell
from semgram.cli.options import (
    column_options,
    learner_option,
    names_option,
    notation_option,
    refuse_option,
    rules_option,
    unordered_option,
    worker_options,
)
from semgram.data.corpus import Example, Report
from semgram.data.files import check_output

_LINES_SHOWN = 10


@click.command()
@click.argument("pairs", nargs=-1, required=True)
@click.option("-o", "--output", metavar="GRAMMAR", required=True, help="The grammar file to write.")
@names_option
@refuse_option
@notation_option
@unordered_option
@learner_option
@click.option("--start-from", metavar="LEXICON", help="Keep this lexicon's entries, and learn the rest.")
@rules_option
@click.option("--trace", is_flag=True, help="Print the exact learner's hypotheses after each pair.")
@column_options
@worker_options
def learn(pairs: tuple[str, ...], output: str, names: tuple[str, ...], trace: bool, **options: Any) -> None:
    """Learn a grammar from files of sentence-meaning pairs."""
    check_output(output, [*pairs, *names, *options["refuse"], *filter(None, [options["start_from"]])])
    start = time.perf_counter()
    with nullcontext() if trace else progress_bar() as progress:
        grammar = constructors.learn(pairs, names=names, trace=emit if trace else None, progress=progress, **options)
    grammar.save(output)
    lexicon, report = grammar.lexicon, grammar.report or Report()
    tell(
        f"Learned {counted(len(lexicon.entries), 'entry', 'entries')} from {counted(report.pairs, 'pair')} "
        f"in {lexicon.notation.name} notation in {time.perf_counter() - start:.1f} s, and wrote {output}."
    )
    for line in (
        *report.notes,
        *_listed("Set aside as too long, or empty", report.set_aside),
        *_listed("Not explained by the grammar, so worth checking", report.unexplained),
    ):
        tell(line)
    if len(report.unexplained) > _LINES_SHOWN:
        tell("`semgram eval GRAMMAR PAIRS --errors` lists them all.")


def _listed(title: str, examples: list[Example]) -> Iterator[str]:
    if examples:
        yield f"{title}: {counted(len(examples), 'pair')}"
    for example in examples[:_LINES_SHOWN]:
        yield f"  {example.place}: {example.sentence[:80]}{'...' * (len(example.sentence) > 80)}"
    if len(examples) > _LINES_SHOWN:
        yield f"  and {len(examples) - _LINES_SHOWN:,} more"
