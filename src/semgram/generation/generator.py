"""The generator: from a meaning to sentences that the parser reads as that meaning, or to why there are none."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

from semgram.errors import LimitError
from semgram.generation.index import Choice, Stock
from semgram.generation.language_model import Fluency
from semgram.generation.linearisation import wordings
from semgram.generation.realiser import Search
from semgram.grammar.classes import terms_of
from semgram.limits import MAX_GENERATION_STEPS
from semgram.parsing.parser import Parser
from semgram.parsing.result import Parse
from semgram.terms import Term
from semgram.terms.encodings import Encodings
from semgram.terms.parts import symbols_in

_PLANS, _MARGIN = 3, 6.0  # how many derivations are worded and compared, of those that score this near the best
_WIDTH, _BREADTH = 2, 3
_IDLENESS, _MAX_IDLENESS = 3, 30


class _Effort(NamedTuple):
    steps: int
    patience: int  # for sentences that parse to something else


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
        self.parse, self.stock, self.fluency = parser.parse, Stock(lexicon), Fluency(lexicon)
        # Sorted, so that a lexicon with two encodings of a symbol prefers the same one in every run.
        self.encodings = Encodings(sorted([*terms_of(lexicon), *lexicon.families], key=attrgetter("digest")))

    def generate(self, meaning: Term, best: int = 1) -> Generation:
        """Most meanings need no guesses, and are found much sooner without them."""
        meaning = self.encodings.recoded(meaning)
        choices, parsed = self.stock.choices_for(meaning, with_guesses=False), dict[str, Parse]()
        if self.fluency.is_learned and not _unsaid(meaning, choices):
            first = self._attempt(meaning, choices, best, parsed, _Effort(MAX_GENERATION_STEPS // 30, 10))
            if len(first.sentences) == best:
                return first
        choices = self.stock.choices_for(meaning)
        if missing := _unsaid(meaning, choices):
            return Generation(reason=f"no words for: {', '.join(missing[:10])}")
        return self._attempt(meaning, choices, best, parsed, _Effort(MAX_GENERATION_STEPS, 40))

    def _attempt(
        self, meaning: Term, choices: list[Choice], best: int, parsed: dict[str, Parse], effort: _Effort
    ) -> Generation:
        """`parsed` has the sentences that were tried before, and takes those that are tried now."""
        sentences = [sentence for sentence, result in parsed.items() if result.term is meaning]
        patience, reason = len(parsed) + effort.patience, "the entries do not combine into this meaning"
        try:
            idleness = min(_IDLENESS + best, _MAX_IDLENESS)
            search = Search(meaning, choices, self.stock, self.fluency, idleness, effort.steps)
            for sentence in self._candidates(search, best):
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

    def _candidates(self, search: Search, best: int) -> Iterator[str]:
        """Sentences, nearly best first: a few derivations at a time compete with their words."""
        fluency, width, breadth = self.fluency, max(best, _WIDTH), max(best, _BREADTH)
        while plans := search.next_plans(_PLANS + best - 1, _MARGIN * best):
            ranked = [
                (plan.lexical - plan.score - wording.score, wording.text)
                for plan in plans
                for wording in wordings(plan.choices, fluency, width, breadth, fluency.joins)
            ]
            yield from filter(is_one_line, [sentence for _, sentence in sorted(ranked, key=itemgetter(0))])


def _unsaid(meaning: Term, choices: list[Choice]) -> list[str]:
    """The symbols that none of the choices has."""
    missing = symbols_in(meaning).difference(*[choice.symbols for choice in choices])
    return [symbol.label for symbol in dict.fromkeys(meaning.symbols()) if symbol in missing] if missing else []


def is_one_line(sentence: str) -> bool:
    """Copied text may hold anything, but a sentence must fit in a cell of a TSV file."""
    return "\t" not in sentence and len(sentence.splitlines()) == 1


def _misreading(result: Parse) -> str:
    outcome = f"is read as {result.meaning}" if result else f"is not understood: {result.reason}"
    return f"no sentence parses back to it; the best, {result.sentence[:300]!r}, {outcome}"
