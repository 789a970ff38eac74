"""`semgram sample`."""

import sys

import click

from semgram.cli.console import NO_ANSWER, counted, emit, tell
from semgram.cli.options import loaded, names_option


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
