"""`semgram export`."""

import click

from semgram import constructors
from semgram.cli.console import emit
from semgram.export import FORMATS


@click.command()
@click.argument("grammar_file", metavar="GRAMMAR")
@click.option("--to", type=click.Choice(list(FORMATS)), required=True, help="The format.")
def export(grammar_file: str, to: str) -> None:
    """Print the grammar in another tool's format.

    nltk is a lexicon for NLTK's CCG parser. lark and gbnf are grammars of the meanings, for constraining what a
    language model writes.
    """
    emit(constructors.load(grammar_file).export(to).removesuffix("\n"))
