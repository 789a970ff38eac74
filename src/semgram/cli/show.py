"""`semgram show`."""

import sys

import click

from semgram import constructors
from semgram.cli.console import NO_ANSWER, emit, tell
from semgram.display.listing import lexicon_lines, word_lines


@click.command()
@click.argument("grammar_file", metavar="GRAMMAR")
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--types", is_flag=True, help="List each category's Montague type, and check that the entries fit.")
def show(grammar_file: str, words: tuple[str, ...], types: bool) -> None:
    """List the lexicon, best entries first.

    With WORDs, list all that the grammar has for each: its entries, those that its family implies, and the phrases
    that it is part of.
    """
    grammar = constructors.load(grammar_file)
    lexicon, status = grammar.lexicon, 0
    if types:
        emit("\n".join(f"{category} : {type_}" for category, type_ in grammar.types().items()))
    elif not words:
        emit("\n".join(lexicon_lines(lexicon)))
    for word in words:
        if lines := word_lines(lexicon, word):
            emit("\n".join(lines))
        else:
            tell(f"the grammar has no entry for {word!r}")
            status = NO_ANSWER
    sys.exit(status)
