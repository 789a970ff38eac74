"""`semgram show`."""

import sys

import click

from semgram import api
from semgram.cli.console import NO_ANSWER, emit, tell
from semgram.display.listing import lexicon_lines, word_lines


@click.command()
@click.argument("grammar_file", metavar="GRAMMAR")
@click.argument("words", metavar="[WORD]...", nargs=-1)
def show(grammar_file: str, words: tuple[str, ...]) -> None:
    """List the lexicon, best entries first.

    With WORDs, list all that the grammar has for each: its entries, those that its family implies, and the phrases
    that it is part of.
    """
    lexicon, status = api.load(grammar_file).lexicon, 0
    if not words:
        emit("\n".join(lexicon_lines(lexicon)))
    for word in words:
        if lines := word_lines(lexicon, word):
            emit("\n".join(lines))
        else:
            tell(f"the grammar has no entry for {word!r}")
            status = NO_ANSWER
    sys.exit(status)
