"""The generator: from a meaning to sentences that the parser reads as that meaning, or to why there are none."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.generation.index import LexicalIndex, LexicalItem
from semgram.generation.language_model import LanguageModel
from semgram.generation.linearisation import wordings
from semgram.generation.realiser import Realiser
from semgram.grammar.classes import terms_of
from semgram.limits import MAX_GENERATION_STEPS
from semgram.parsing.parser import Parser
from semgram.parsing.result import Parse
from semgram.terms import Term
from semgram.terms.encodings import Encodings
from semgram.terms.parts import symbols_in

_PLANS, _MARGIN = 3, 6.0  # how many derivations are worded and compared, of those that score this near the best
_WIDTH, _BREADTH = 2, 3  # of the beam over wordings, and the phrases tried for each item
_EMPTY_RUN, _MAX_EMPTY_RUN = 3, 30  # entries in a row that add no symbol


class _Allowance(NamedTuple):
    steps: int
    patience: int  # how many sentences may parse to something else before the search gives up


@dataclass(frozen=True)
class Generation:
    """A meaning's sentences, best first, or why it has none. It is true if it has one."""

    sentences: tuple[str, ...] = ()
    reason: str = ""

    def __bool__(self) -> bool:
        return bool(self.sentences)

    def __iter__(self) -> Iterator[str]:
        return iter(self.sentences)

    @property
    def sentence(self) -> str | None:
        return self.sentences[0] if self.sentences else None


class Generator:
    def __init__(self, parser: Parser) -> None:
        lexicon = parser.lexicon
        self.parse, self.index = parser.parse, LexicalIndex(lexicon)
        self.model = LanguageModel(self.index)
        # Sorted, so that a lexicon with two encodings of a symbol prefers the same one in every run.
        self.encodings = Encodings(sorted([*terms_of(lexicon), *lexicon.families], key=attrgetter("digest")))

    def generate(self, meaning: Term, best: int = 1) -> Generation:
        """Up to `best` sentences. It first tries words only in their listed frames, which is much faster."""
        meaning = self.encodings.recoded(meaning)
        items, parsed = self.index.items_for(meaning, with_guesses=False), dict[str, Parse]()
        if self.model.is_learned and not _missing_symbols(meaning, items):
            first = self._attempt(meaning, items, best, parsed, _Allowance(MAX_GENERATION_STEPS // 30, 10))
            if len(first.sentences) == best:
                return first
        items = self.index.items_for(meaning)
        if missing := _missing_symbols(meaning, items):
            return Generation(reason=f"no words for: {', '.join(missing[:10])}")
        return self._attempt(meaning, items, best, parsed, _Allowance(MAX_GENERATION_STEPS, 40))

    def _attempt(
        self, meaning: Term, items: list[LexicalItem], best: int, parsed: dict[str, Parse], allowance: _Allowance
    ) -> Generation:
        """`parsed` has the sentences that were tried before, and takes those that are tried now."""
        sentences = [sentence for sentence, result in parsed.items() if result.term is meaning]
        patience, reason = len(parsed) + allowance.patience, "the entries do not combine into this meaning"
        try:
            max_empty_run = min(_EMPTY_RUN + best, _MAX_EMPTY_RUN)
            realiser = Realiser(meaning, items, self.index, self.model, max_empty_run, allowance.steps)
            for sentence in self._candidates(realiser, best):
                if sentence not in parsed:
                    parsed[sentence] = self.parse(sentence)
                    sentences += [sentence] * (parsed[sentence].term is meaning)
                if len(sentences) == best or len(parsed) >= patience + 3 * len(sentences):
                    break
        except LimitError as error:
            reason = str(error)
        except RecursionError:
            reason = "the meaning nests too deeply"
        if sentences:
            return Generation(tuple(sentences))
        return Generation(reason=_misreading(next(iter(parsed.values()))) if parsed else reason)

    def _candidates(self, realiser: Realiser, best: int) -> Iterator[str]:
        """Sentences, nearly best first: the wordings of a few derivations at a time are ranked together."""
        model, width, breadth = self.model, max(best, _WIDTH), max(best, _BREADTH)
        while plans := realiser.next_plans(_PLANS + best - 1, _MARGIN * best):
            ranked = [
                (plan.lexical - plan.score - wording.score, wording.text)
                for plan in plans
                for wording in wordings(plan.items, model, width, breadth, model.joins)
            ]
            yield from filter(is_one_line, [sentence for _, sentence in sorted(ranked, key=itemgetter(0))])


def _missing_symbols(meaning: Term, items: list[LexicalItem]) -> list[str]:
    """The symbols that none of the items has."""
    missing = symbols_in(meaning).difference(*[item.symbols for item in items])
    return [symbol.label for symbol in dict.fromkeys(meaning.symbols()) if symbol in missing] if missing else []


def is_one_line(sentence: str) -> bool:
    """Copied text may hold anything, but a sentence must fit in a cell of a TSV file."""
    return "\t" not in sentence and len(sentence.splitlines()) == 1


def _misreading(result: Parse) -> str:
    outcome = f"is read as {result.meaning}" if result else f"is not understood: {result.reason}"
    return f"no sentence parses back to it; the best, {result.sentence[:300]!r}, {outcome}"
