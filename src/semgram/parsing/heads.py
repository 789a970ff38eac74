"""What features see of an entry's term: its symbols, its head, and where each argument goes.

In `\\P Q x.(Q(x) & exists y.(P(y) & border(x,y)))`, P has the role (border, 1) through its variable, and Q has
(border, 0). Q stands at the top, so the phrase's head is Q's head or `border`, whichever takes fewer arguments.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from semgram.terms import LIST, Kind, Term, apply, hole

_Role = tuple[Term, int]
_LOWEST_RANK = -99
_BELOW, _SET, _TOP = range(3)  # how near the top a part is


@dataclass
class Argument:
    roles: list[_Role] = field(default_factory=list)
    passes_head: bool = False
    passes_members: bool = False
    is_item: bool = False


@dataclass
class Heads:
    slots: list[Argument]
    symbols: list[Term] = field(default_factory=list)
    members: list[Term] = field(default_factory=list)  # the symbols at its top
    head: Term | None = None
    head_rank: int = _LOWEST_RANK


@lru_cache(maxsize=1 << 14)
def heads_of(term: Term, arity: int, wrappers: frozenset[str]) -> Heads:
    result = Heads([Argument() for _ in range(arity)])
    slots = {hole(str(position)): slot for position, slot in enumerate(result.slots)}
    roles_of_variable, variables_of_slot = defaultdict[int, list[_Role]](list), defaultdict[Term, list[int]](list)

    def visit(part: Term, role: _Role | None, on_top: int, binders: tuple[int, ...]) -> None:
        head, roles = part.head, [role] if role else []
        if part.kind is Kind.VARIABLE:
            roles_of_variable[binders[part.index]] += roles
        elif head in slots:
            slots[head].roles += roles
            slots[head].passes_head |= on_top > _BELOW
            slots[head].passes_members |= on_top == _TOP
            variables_of_slot[head] += [binders[child.index] for child in part.arguments if child.kind is Kind.VARIABLE]
            for child in part.arguments:
                visit(child, None, _BELOW, binders)
        elif head is LIST or (head.kind is Kind.ROLE and head.label in wrappers):
            result.symbols += [head] * (head not in result.symbols)
            for child in part.arguments:
                visit(child, (head, 0), on_top, binders)
        elif head.is_symbol:
            result.members += [head] * (on_top == _TOP)
            # A choice from a set, such as argmax(\x.P(x), ...), is headed by the set.
            is_transparent = bool(part.arguments) and part.arguments[0].kind is Kind.LAMBDA
            rank = -len(part.arguments) - 10 * (head.kind is Kind.ROLE) - 20 * is_transparent
            if on_top and rank > result.head_rank:
                result.head, result.head_rank = head, rank
            result.symbols += [head] * (head not in result.symbols)
            for position, child in enumerate(part.arguments):
                visit(
                    child, (head, position), min(on_top, _SET) if is_transparent and not position else _BELOW, binders
                )
        elif part.kind is Kind.LAMBDA:
            roles_of_variable[binder := len(roles_of_variable)] = []
            visit(part.body, role, on_top, (binder, *binders))
        else:
            for child in part.children:
                if child in slots and part.kind is Kind.SEQUENCE:
                    slots[child].is_item = True
                visit(child, role, on_top if part.kind is Kind.BAG else _BELOW, binders)

    visit(apply(term, *slots), None, _TOP, ())
    for place, slot in slots.items():
        slot.roles[:0] = [role for binder in variables_of_slot[place] for role in roles_of_variable[binder]]
    return result
