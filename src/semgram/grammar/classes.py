"""The symbols that a lexicon treats alike, and the few meanings that show all the ways in which they are combined."""

from collections import defaultdict
from collections.abc import Iterable

from semgram.errors import LimitError
from semgram.grammar.lexicon import TEXT, Lexicon
from semgram.notations import LOGIC
from semgram.terms import Kind, Term
from semgram.terms.schema import ANY_NUMBER, ANY_TEXT, Schema


class Classes:
    """A class is the constants or the strings of one family, and its first member stands for it.

    All numbers are one class. So are the strings that the lexicon copies from sentences or does not hold.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        families = {name.filler: name.family for name in lexicon.names if name.filler.is_symbol} | lexicon.families
        opened = {open_class.family for open_class in lexicon.open_classes if open_class.accepts == TEXT}
        self.members: dict[Term, list[Term]] = defaultdict(list)
        self._leaders = {symbol: symbol for term in terms_of(lexicon) for symbol in term.symbols()}
        first: dict[tuple[str, Kind], Term] = {}
        for symbol, family in families.items():
            if symbol.kind is Kind.STRING and family in opened:
                self._leaders[symbol] = ANY_TEXT
            elif symbol.kind is Kind.STRING or (symbol.kind is Kind.CONSTANT and symbol.label[:1].isalnum()):
                self._leaders[symbol] = first.setdefault((family, symbol.kind), symbol)
                self.members[self._leaders[symbol]].append(symbol)

    def leader(self, symbol: Term) -> Term:
        if symbol.kind is Kind.NUMBER:
            return ANY_NUMBER
        return self._leaders.get(symbol) or (ANY_TEXT if symbol.kind is Kind.STRING else symbol)


def terms_of(lexicon: Lexicon) -> set[Term]:
    statements = (lexicon.entries, lexicon.frames, lexicon.rules, lexicon.starts)
    return {statement.term for some in statements for statement in some} | {name.filler for name in lexicon.names}


def with_meanings(lexicon: Lexicon, terms: Iterable[Term]) -> Lexicon:
    """The lexicon with enough of the terms, and of its own meanings, for its schema to allow them all."""
    schema = Schema(Classes(lexicon).leader)
    smallest_first = sorted(dict.fromkeys([*lexicon.fitted.meanings, *terms]), key=lambda term: term.size)
    return lexicon.with_fitted(meanings=[term for term in smallest_first if schema.add(term) and _can_be_saved(term)])


def _can_be_saved(term: Term) -> bool:
    """A meaning near the limit on nesting may pass it in the notation of the grammar file."""
    try:
        return LOGIC.read(LOGIC.write(term)) is term
    except LimitError:
        return False
