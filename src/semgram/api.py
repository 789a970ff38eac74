"""The Python API: learn or load a grammar, then parse with it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from semgram.data.files import FilePath, read_text, write_text
from semgram.grammar.lexicon import Lexicon
from semgram.grammar.lexicon_file import read_lexicon, write_lexicon
from semgram.learning.corpus import Corpus, Example, Progress, Report
from semgram.notations import choose_notation
from semgram.parsing.result import Result

if TYPE_CHECKING:
    from semgram.parsing.parser import Parser


class Grammar:
    """A lexicon, ready to use. Several threads may share one."""

    def __init__(self, lexicon: Lexicon, report: Report | None = None) -> None:
        self.lexicon, self.report = lexicon, report

    def parse(self, sentence: str, *, best: int = 1, min_confidence: float | None = None) -> Result:
        """Up to `best` distinct meanings of a sentence, or why it has none."""
        return self._parser.parse(sentence, best, min_confidence)

    def save(self, path: FilePath) -> None:
        write_text(path, write_lexicon(self.lexicon))

    @cached_property
    def _parser(self) -> "Parser":
        from semgram.parsing.parser import Parser  # numba takes long to import

        return Parser(self.lexicon)


def load(path: FilePath) -> Grammar:
    """The grammar in a file."""
    return Grammar(read_lexicon(read_text(path), str(path)))


def learn(
    pairs: Iterable[Sequence[str]],
    *,
    names: Iterable[Sequence[str]] = (),
    notation: str | None = None,
    unordered: Sequence[str] = (),
    progress: Progress | None = None,
) -> Grammar:
    """A grammar learned from (sentence, meaning) pairs and (phrase, meaning, optional class) names."""
    from semgram.learning.statistical import learn_lexicon

    pairs = list(pairs)
    chosen = choose_notation([pair[1] for pair in pairs], notation, unordered)
    examples, named = ([Example(row[0], chosen.read(row[1]), *row[2:3]) for row in rows] for rows in (pairs, names))
    return Grammar(*learn_lexicon(Corpus(examples, named, chosen), progress))
