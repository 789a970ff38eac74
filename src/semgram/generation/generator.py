"""The generator: from a meaning to sentences that the parser reads as that meaning, or to why there are none."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from semgram.errors import LimitError
from semgram.generation.fluency import Fluency
from semgram.generation.search import Search
from semgram.generation.stock import Stock
from semgram.generation.wording import wordings
from semgram.grammar.lexicon import Lexicon
from semgram.parsing.result import Result
from semgram.terms import Term

Parse = Callable[..., Result]  # as `Grammar.parse`

_PLANS, _MARGIN = 3, 3.0  # how many derivations are worded and compared, of those that score this near the best
_WIDTH, _BREADTH = 2, 3
_PATIENCE = 40  # sentences that parse to something else, before the generator gives up
_IDLENESS, _MAX_IDLENESS = 3, 30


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
    def __init__(self, lexicon: Lexicon, parse: Parse) -> None:
        self.parse, self.stock, self.fluency = parse, Stock(lexicon), Fluency(lexicon)

    def generate(self, meaning: Term, best: int = 1) -> Generation:
        choices = self.stock.choices_for(meaning)
        covered = frozenset[Term]().union(*[choice.symbols for choice in choices])
        if missing := [symbol.label for symbol in dict.fromkeys(meaning.symbols()) if symbol not in covered]:
            return Generation(reason=f"no words for: {', '.join(missing[:10])}")
        sentences, failures, reason = list[str](), list[Result](), "the entries do not combine into this meaning"
        try:
            search = Search(meaning, choices, self.stock, self.fluency, min(_IDLENESS + best, _MAX_IDLENESS))
            for sentence in self._candidates(search, best):
                if (result := self.parse(sentence)).term is meaning:
                    sentences.append(sentence)
                else:
                    failures.append(result)
                if len(sentences) == best or len(failures) >= _PATIENCE + 2 * len(sentences):
                    break
        except LimitError as error:
            reason = str(error)
        except RecursionError:
            reason = "the meaning nests too deeply"
        if sentences:
            return Generation(tuple(sentences))
        return Generation(reason=_misreading(failures[0]) if failures else reason)

    def _candidates(self, search: Search, best: int) -> Iterator[str]:
        """Sentences, nearly best first: a few derivations at a time compete with their words."""
        seen = set[str]()
        while plans := search.next_plans(_PLANS + best - 1, _MARGIN * best):
            ranked = [
                (plan.lexical - plan.score - wording.score, wording.text)
                for plan in plans
                for wording in wordings(
                    plan.choices, self.fluency, max(best, _WIDTH), max(best, _BREADTH), self.fluency.joins
                )
            ]
            for _, sentence in sorted(ranked, key=lambda scored: scored[0]):
                if sentence not in seen and is_one_line(sentence):
                    seen.add(sentence)
                    yield sentence


def is_one_line(sentence: str) -> bool:
    """Copied text may hold anything, but a sentence must fit in a cell of a TSV file."""
    return "\t" not in sentence and len(sentence.splitlines()) == 1


def _misreading(result: Result) -> str:
    outcome = f"is read as {result.meaning}" if result else f"is not understood: {result.reason}"
    return f"no sentence parses back to it; the best, {result.sentence[:300]!r}, {outcome}"
