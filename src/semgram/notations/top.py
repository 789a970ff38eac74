"""`top`: `[IN:GET_WEATHER Will it rain [SL:DATE_TIME tomorrow ] ]`.

An intent is a record of its label and its slots, and a slot is a role whose value is its text or an intent.
Words outside the innermost slots are not part of the meaning.
"""

import re
from dataclasses import dataclass

from semgram.notations.base import Notation, Ranks, Scanner, in_order
from semgram.terms import ARGUMENTS, RECORD, Kind, Term, apply, bag, constant, fill, role, string

_TOKEN = re.compile(r"[\[\]]|[^\s\[\]]+")
_INTENT, _SLOT = "IN:", "SL:"


@dataclass(frozen=True)
class Top(Notation):
    name = "top"

    def agree(self, answer: Term | None, meaning: Term) -> bool:
        """Meanings hold text in tokens, and answers hold it as typed: `7 pm` is `7pm`."""
        return answer is meaning or (answer is not None and super().agree(_unspaced(answer), _unspaced(meaning)))

    def _read(self, text: str) -> Term:
        return Scanner(_TOKEN, text).whole(lambda scanner: self._node(scanner, _INTENT))

    def _node(self, scanner: Scanner, prefix: str) -> Term:
        """node := "[" LABEL (WORD | node)* "]", where intents and slots alternate"""
        scanner.expect("[")
        scanner.descend()
        label = scanner.take() if scanner.token.upper().startswith(prefix) else scanner.fail(f"a label {prefix}...")
        words, children = [], []
        while not scanner.accept("]"):
            if scanner.token == "[":
                children.append(self._node(scanner, _SLOT if prefix == _INTENT else _INTENT))
            else:
                words.append(scanner.take() or scanner.fail("']'"))
        scanner.ascend()
        if prefix == _INTENT:
            return bag(RECORD, [constant(label), *children])
        return apply(role(label), bag(ARGUMENTS, children) if children else string(" ".join(words)))

    def _write(self, term: Term, ranks: Ranks) -> str:
        members = in_order(term.members(Kind.BAG), ranks)
        intents = [member.label for member in members if member.kind is Kind.CONSTANT]
        slots = [member for member in members if member.head.kind is Kind.ROLE and member.arguments]
        if len(intents) != 1 or len(slots) != len(members) - 1:
            self.refuse("anything but one intent with its slots")
        return " ".join([f"[{intents[0]}", *(self._slot(slot, ranks) for slot in slots), "]"])

    def _slot(self, slot: Term, ranks: Ranks) -> str:
        value = slot.arguments[0]
        if value.kind is not Kind.STRING:
            inside = [self._write(intent, ranks) for intent in in_order(value.members(Kind.BAG, ARGUMENTS), ranks)]
        elif "[" in value.label or "]" in value.label:
            self.refuse("a square bracket in a slot's text")
        else:
            inside = value.label.split()
        return " ".join([f"[{slot.head.label}", *inside, "]"])


def _unspaced(term: Term) -> Term:
    texts = [symbol for symbol in term.symbols() if symbol.kind is Kind.STRING]
    return fill(term, {text: string(text.label.replace(" ", "")) for text in texts})
