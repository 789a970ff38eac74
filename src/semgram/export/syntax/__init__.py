"""The grammar of each notation. Each accepts what the notation writes, and the usual ways to type the same."""

from typing import Any

from semgram.export.syntax.base import Syntax
from semgram.export.syntax.cogs import CogsSyntax
from semgram.export.syntax.lists import SexprSyntax, TokensSyntax
from semgram.export.syntax.logic import LogicSyntax
from semgram.export.syntax.records import CallSyntax, JsonSyntax, TopSyntax

SYNTAXES: dict[str, type[Syntax[Any]]] = {
    "call": CallSyntax,
    "cogs": CogsSyntax,
    "json": JsonSyntax,
    "logic": LogicSyntax,
    "sexpr": SexprSyntax,
    "tokens": TokensSyntax,
    "top": TopSyntax,
}
