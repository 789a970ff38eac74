"""The grammar of each notation. Each accepts what the notation writes, and the usual ways to type the same."""

from typing import Any

from semgram.notations.syntax.base import Syntax
from semgram.notations.syntax.cogs import CogsSyntax
from semgram.notations.syntax.lists import SexprSyntax, TokensSyntax
from semgram.notations.syntax.logic import LogicSyntax
from semgram.notations.syntax.records import CallSyntax, JsonSyntax, TopSyntax

SYNTAXES: dict[str, type[Syntax[Any]]] = {
    "call": CallSyntax,
    "cogs": CogsSyntax,
    "json": JsonSyntax,
    "logic": LogicSyntax,
    "sexpr": SexprSyntax,
    "tokens": TokensSyntax,
    "top": TopSyntax,
}
