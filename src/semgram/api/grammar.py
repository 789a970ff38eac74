"""A grammar as users hold it, and the results that it gives."""

import copy
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Self

from semgram.api.evaluation import Evaluation, evaluate
from semgram.data.corpus import Report
from semgram.data.files import FilePath, is_text, write_text
from semgram.data.sources import (
    Sentences,
    Source,
    read_examples,
    read_meaning,
    read_names,
    read_refusals,
)
from semgram.data.tables import ANY_COLUMNS, Columns
from semgram.errors import LimitError, SemgramError
from semgram.grammar.classes import with_meanings
from semgram.grammar.families import add_names
from semgram.grammar.lexicon import Lexicon
from semgram.grammar.lexicon_file import write_lexicon
from semgram.grammar.types import category_types
from semgram.limits import MAX_READINGS, MAX_SENTENCES
from semgram.parallel import SENTENCES_PER_BATCH, parallel_map
from semgram.parsing.parser import Parser
from semgram.parsing.result import Parse

if TYPE_CHECKING:
    from semgram.generation.generator import Generation, Generator
    from semgram.generation.sampling import Pair


_log = logging.getLogger(__name__)


class Result(Parse):
    """A sentence's readings, best first, or why it has none. It is true if it has one, and it can draw itself."""

    def explain(self, columns: int = 100) -> str:
        """The derivations drawn under the words, in lines of at most `columns` characters."""
        from semgram.display.figure import as_text, figure

        return as_text(figure(self, columns))

    def svg(self) -> str:
        """The same drawing as a self-contained picture."""
        from semgram.display.figure import SVG_COLUMNS, as_svg, figure

        return as_svg(figure(self, SVG_COLUMNS))

    _repr_svg_ = svg


class Grammar:
    """A lexicon, ready to use. Several threads may share one."""

    def __init__(self, lexicon: Lexicon, report: Report | None = None) -> None:
        self.lexicon, self.report = lexicon, report

    def parse(self, sentence: str, *, best: int = 1, min_confidence: float | None = None) -> Result:
        """Up to `best` distinct meanings of a sentence, or why it has none."""
        if not 1 <= best <= MAX_READINGS:
            raise LimitError(f"cannot give {best:,} meanings: ask for 1 to {MAX_READINGS:,}")
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise SemgramError(f"the least confidence must be from 0 to 1, not {min_confidence}")
        if not is_text(sentence):
            return Result(sentence, reason="the sentence is not UTF-8 text")
        return Result(**vars(self._parser.parse(sentence, best, min_confidence)))

    def parse_all(
        self, sentences: Iterable[str], *, best: int = 1, min_confidence: float | None = None, jobs: int = 1
    ) -> Iterator[Result]:
        """The result of each sentence in turn, worked out by `jobs` processes."""
        if isinstance(sentences, str):
            raise TypeError("parse_all takes sentences; parse takes one")
        parse = partial(self.parse, best=best, min_confidence=min_confidence)
        return parallel_map(parse, sentences, jobs, SENTENCES_PER_BATCH)

    def generate(self, meaning: object, *, best: int = 1) -> "Generation":
        """Up to `best` sentences that parse to a meaning, which is text or a JSON value; or why there are none."""
        if not 1 <= best <= MAX_SENTENCES:
            raise LimitError(f"cannot give {best:,} sentences: ask for 1 to {MAX_SENTENCES:,}")
        return self._generator.generate(read_meaning(meaning, self.lexicon.notation), best)

    def sample(self, count: int, *, seed: int = 0) -> Iterator["Pair"]:
        """Random (sentence, meaning) pairs with distinct sentences: `count` of them, or all that can be found."""
        from semgram.generation.sampling import Sampler

        return islice(Sampler(self._generator, seed).pairs(), count)

    def teach(self, sentence: str, meaning: object, *, word: str | None = None) -> Self:
        """A grammar that also knows the sentence's one new word, or `word`, as this pair shows it."""
        from semgram.learning.teaching import teach

        (example,) = read_examples([(sentence, meaning)], self.lexicon.notation)
        lexicon = teach(self._generator, example, word)
        return self._with(with_meanings(lexicon, [example.term]) if lexicon.fitted.meanings else lexicon)

    def with_names(self, names: Source) -> Self:
        """A grammar that also knows these (phrase, meaning, optional class) names."""
        grammar = self._with(add_names(self.lexicon, read_names(names, self.lexicon.notation)))
        families = {frame.family for frame in self.lexicon.frames}
        for family, count in Counter(name.family for name in grammar.lexicon.names[len(self.lexicon.names) :]).items():
            if family not in families:
                _log.warning(
                    "the grammar has no use for the class %r, so %s of the names cannot be parsed", family, count
                )
        return grammar

    def with_rules(self, rules: str) -> Self:
        """A grammar whose phrases combine by `application`, by `composition` too, or by the `lambek` calculus."""
        return self._with(self.lexicon.with_calculus(rules))

    def types(self, basic: Mapping[str, str] | None = None) -> dict[str, str]:
        """Each category's type, such as `<e,t>`, given those of some `basic` ones; it checks that every entry fits."""
        return category_types(self.lexicon.entries, basic)

    def evaluate(
        self,
        pairs: Source,
        *,
        refuse: Sentences = (),
        columns: Columns = ANY_COLUMNS,
        min_confidence: float | None = None,
        jobs: int = 1,
    ) -> Evaluation:
        """How the grammar's answers compare with the pairs' meanings, and whether it answers what it must `refuse`.

        That is a file, or any mixture of sentences as `str` and files as `Path`.
        """
        examples = read_examples(pairs, self.lexicon.notation, columns)
        return evaluate(self._parser, examples, read_refusals(refuse), min_confidence, jobs)

    def save(self, path: FilePath) -> None:
        write_text(path, write_lexicon(self.lexicon))

    def export(self, to: str) -> str:
        """The text of a CCG lexicon for `nltk`, or of the grammar of the meanings in `lark` or `gbnf`."""
        from semgram.export import export

        return export(self.lexicon, to)

    def __repr__(self) -> str:
        return f"<Grammar of {len(self.lexicon.entries):,} entries in {self.lexicon.notation.name} notation>"

    def _repr_html_(self) -> str:
        from semgram.display.listing import lexicon_html

        return lexicon_html(self.lexicon)

    def __getstate__(self) -> dict[str, object]:
        """A copy builds its own parser and generator."""
        return {name: value for name, value in vars(self).items() if name not in ("_parser", "_generator")}

    def _with(self, lexicon: Lexicon) -> Self:
        grammar = copy.copy(self)
        grammar.lexicon = lexicon
        return grammar

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.lexicon)

    @cached_property
    def _generator(self) -> "Generator":
        from semgram.generation.generator import Generator

        return Generator(self._parser)
