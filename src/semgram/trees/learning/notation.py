"""Stubs and environments as the paper writes them: `c(x1, a)` and `b(y(a))`. Terminals so named take backquotes."""

from semgram.errors import ReadError
from semgram.notations.base import Scanner, quote
from semgram.terms import Kind, Term, variable
from semgram.trees.learning.pieces import HOLE, Environment
from semgram.trees.text import is_variable, read_tree, scan_symbol, write_symbol, write_tree
from semgram.trees.tree import copies, node, substitute


def write_stub(stub: Term) -> str:
    def symbol(leaf: Term) -> str:
        is_reserved = leaf.kind is Kind.CONSTANT and (leaf.label == HOLE.label or is_variable(leaf.label))
        return quote(leaf.label, "`") if is_reserved else HOLE.label if leaf is HOLE else write_symbol(leaf)

    return write_tree(stub, symbol)


def write_environment(environment: Environment) -> str:
    return write_stub(substitute(environment.context, (node(HOLE, environment.arguments),)))


def read_stub(text: str, rank: int) -> Term:
    variables = {f"x{number + 1}": variable(number) for number in range(rank)}

    def symbol(scanner: Scanner) -> Term:
        if is_variable(scanner.token) and scanner.token not in variables:
            raise ReadError(f"the hole has no argument for {scanner.token}", scanner.place())
        return variables[scanner.take()] if scanner.token in variables else scan_symbol(scanner)

    stub = read_tree(text, symbol)
    if (missing := [*copies(stub), 0].index(0)) < rank:
        raise ReadError(f"the stub lacks x{missing + 1}")
    return stub


def read_environment(text: str) -> Environment:
    tree = read_tree(text, lambda scanner: HOLE if scanner.accept(HOLE.label) else scan_symbol(scanner))
    if (environment := Environment.around_hole(tree)) is None:
        raise ReadError("an environment has one or more holes y, all with the same arguments")
    return environment
