r"""Meanings as terms of the lambda calculus, whichever notation they were written in.

As in Montague grammar, a phrase means the meaning of one of its parts applied to that of the other. Parsing applies
and reduces. Generation and exact learning go the other way: they know the whole, and solve for a part.

    apply      \y x.see(x,y)  to  ann    gives    \x.see(x,ann)
    match      ?(ann) = see(bob,ann)     gives    ? = \y.see(bob,y)

Bound variables have no names (de Bruijn 1972) and the members of a conjunction have no order, so `\x.(old(x) & cat(x))`
and `\y.(cat(y) & old(y))` are one term. Equal terms are one object, and are compared with `is`.

    term         the type and its constructors
    reduction    application and substitution
    parts        the symbols, subterms and functions within a term
    matching     equations between terms
    encodings    symbols that differ only in their Unicode encoding
    schema       which heads stand in which places, over a set of terms
"""

from semgram.terms.reduction import apply, fill, instantiate, rebuild, shift
from semgram.terms.term import (
    AND,
    ARGUMENTS,
    LIST,
    OR,
    RECORD,
    Kind,
    Term,
    bag,
    constant,
    hole,
    lambda_,
    number,
    quantifier,
    role,
    sequence,
    string,
    variable,
)

__all__ = [
    "AND",
    "ARGUMENTS",
    "LIST",
    "OR",
    "RECORD",
    "Kind",
    "Term",
    "apply",
    "bag",
    "constant",
    "fill",
    "hole",
    "instantiate",
    "lambda_",
    "number",
    "quantifier",
    "rebuild",
    "role",
    "sequence",
    "shift",
    "string",
    "variable",
]
