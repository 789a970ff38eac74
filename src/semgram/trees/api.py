"""The public names of `semgram.trees`.

A tree is given as its text, `c(a, b(a))`, or as a term from `read` or `node`. A pair is `(sentence, tree)`.
"""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

from semgram.data.files import FilePath, read_text, write_text
from semgram.errors import NOWHERE, LimitError, OracleError, Place, ReadError, SemgramError, located
from semgram.limits import MAX_EXAMPLE_CHILDREN, MAX_EXAMPLE_SIZE, MAX_PAIR_WORDS, MAX_RULE_DEPTH
from semgram.terms import Term
from semgram.trees.file import read_rules, rule_lines, rule_sides, write_rules
from semgram.trees.language import Recogniser, members
from semgram.trees.learner import DistributionalLearner
from semgram.trees.lexicon import to_lexicon
from semgram.trees.oracle import CommandOracle, Oracle, OracleBudget
from semgram.trees.pieces import environments_of, read_environment, read_stub, stubs_of, write_environment, write_stub
from semgram.trees.rules import Phrase, RuleSet, TreeDerivation, depth, size, subtrees
from semgram.trees.rules import node as make_node
from semgram.trees.stages import GrammarBounds
from semgram.trees.text import describe, read_phrase, read_tree, read_words, symbol_named, write_phrase, write_tree

if TYPE_CHECKING:
    from semgram.api.grammar import Grammar
    from semgram.data.corpus import Progress

__all__ = [
    "APPROACHES",
    "DUAL",
    "PRIMAL",
    "CommandOracle",
    "Learner",
    "OracleError",
    "TreeDerivation",
    "TreeGrammar",
    "environments",
    "learn",
    "load",
    "node",
    "plug",
    "read",
    "stubs",
    "write",
]

TreeLike = str | Term
Member = TreeLike | tuple[str, TreeLike] | Phrase  # as text, a pair is a sentence, a tab and a tree
Examples = FilePath | Iterable[Member]

PRIMAL, DUAL = APPROACHES = ("primal", "dual")
_HEADERS = (["sentence", "tree"], ["sentence", "meaning"])

read, write = read_tree, write_tree


class TreeGrammar:
    """A grammar of trees, or of sentence-tree pairs. Several threads may share one."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._lock = rules, Lock()
        self.rules = rules.rules
        self.has_sentences = rules.has_words
        self.unfinished = rules.unfinished or None  # why learning stopped early, if it did

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(read_rules(text))

    def derive(self, member: Member) -> TreeDerivation | None:
        """A derivation of the tree or pair, if the grammar has one."""
        phrase = _as_phrase(member)
        if self.rules and bool(phrase.words) != self.has_sentences:
            kinds = "pairs: expected a sentence, a tab and a tree" if self.has_sentences else "trees without sentences"
            raise SemgramError(f"the grammar derives {kinds}")
        with self._lock:
            return self._recogniser.derive(phrase)

    def __contains__(self, member: Member) -> bool:
        return self.derive(member) is not None

    def members(self, max_size: int, max_words: int = MAX_PAIR_WORDS) -> Iterator[str]:
        """Each member of at most `max_size` nodes, smallest first. A pair is a sentence, a tab and a tree."""
        return map(write_phrase, members(self._rules, max_size, max_words))

    def to_grammar(self) -> "Grammar":
        """A grammar of pairs as a lexicon, which parses the sentences to their trees."""
        from semgram.api.grammar import Grammar

        return Grammar(to_lexicon(self._rules))

    def save(self, path: FilePath) -> None:
        write_text(path, write_rules(self._rules))

    def __str__(self) -> str:
        return "\n".join(rule_lines(self._rules))

    def __repr__(self) -> str:
        return f"<TreeGrammar of {len(self.rules):,} rules{', unfinished' * bool(self.unfinished)}>"

    def _repr_html_(self) -> str:
        return _html(self._rules)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._rules,)

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self._rules)


class Learner:
    """Takes examples one at a time, or several at once, and holds a conjecture after each call.

    The oracle is a teacher grammar, or a function of a tree's text (of a sentence and a tree, for pairs) that returns
    True or False. Its answers are kept in the file `answers`. The two budgets hold for each call. Those of the
    paper's bounds `p`, `q`, `r` and `k` that are not given start small and widen.
    """

    def __init__(
        self,
        oracle: TreeGrammar | Callable[..., bool],
        *,
        approach: str = PRIMAL,
        p: int | None = None,
        q: int | None = None,
        r: int | None = None,
        k: int | None = None,
        answers: FilePath | None = None,
        max_queries: int | None = None,
        max_seconds: float | None = None,
        progress: "Progress | None" = None,
    ) -> None:
        if approach not in APPROACHES:
            raise SemgramError(f"there is no approach {approach!r}; choose from {', '.join(APPROACHES)}")
        bounds = GrammarBounds(p, q, r, k).checked()
        self._oracle = Oracle(oracle.__contains__ if isinstance(oracle, TreeGrammar) else _judge(oracle), answers)
        limits = (math.inf if limit is None else limit for limit in (max_queries, max_seconds))
        self._learner = DistributionalLearner(OracleBudget(self._oracle, *limits), approach == PRIMAL, bounds, progress)

    @property
    def conjecture(self) -> TreeGrammar:
        return TreeGrammar(self._learner.conjecture)

    @property
    def queries(self) -> int:
        """How many questions the oracle has been asked. None is asked twice."""
        return self._oracle.queries

    def add(self, example: Member) -> TreeGrammar:
        """The conjecture after one more example."""
        return self.add_all([example])

    def add_all(self, examples: Examples) -> TreeGrammar:
        """The conjecture after these examples, or those of a file, which are taken smallest first."""
        self._learner.add(_read_examples(examples))
        return self.conjecture


def learn(examples: Examples, oracle: TreeGrammar | Callable[..., bool], **options: Any) -> TreeGrammar:
    """The grammar learned from some examples, or from their file. The options are those of `Learner`."""
    return Learner(oracle, **options).add_all(examples)


def load(path: FilePath) -> TreeGrammar:
    return TreeGrammar(read_rules(read_text(path), str(path)))


def node(symbol: str, *children: TreeLike) -> Term:
    """A tree. Equal subtrees are one object, so a tree of 2**40 nodes may take 40 calls."""
    return make_node(symbol_named(symbol), [_as_tree(child) for child in children])


def stubs(trees: Iterable[TreeLike], m: int, p: int) -> list[str]:
    """The paper's Sub: the stubs of the trees that have x1 to x`m`, each at most `p` times."""
    found = stubs_of([Phrase((), _as_tree(tree)) for tree in trees], m, p)
    return [write_stub(stub.tree) for stub in found]


def environments(trees: Iterable[TreeLike], m: int, p: int) -> list[str]:
    """The paper's Env: the environments of the trees that have at most `p` holes y, of `m` arguments."""
    found = environments_of([Phrase((), _as_tree(tree)) for tree in trees], m, p)
    return list(map(write_environment, found))


def plug(environment: str, stub: str) -> str:
    """The environment with the stub in each hole: `plug("c(y(a), y(a))", "b(x1)")` is `c(b(a), b(a))`."""
    around = read_environment(environment)
    return write_tree(around.plug(Phrase((), read_stub(stub, len(around.arguments)))).tree)


def _judge(function: Callable[..., bool]) -> Callable[[Phrase], bool]:
    """The user's function of texts as a function of phrases, which fails only with a SemgramError."""

    def judge(phrase: Phrase) -> bool:
        try:
            answer = function(*write_phrase(phrase).split("\t"))
        except SemgramError:
            raise
        except Exception as error:
            raise OracleError(f"the oracle failed on {describe(phrase)}: {error!r}") from error
        if answer not in (True, False):
            raise OracleError(f"the oracle answered {answer!r} about {describe(phrase)}, not True or False")
        return bool(answer)

    return judge


def _html(grammar: RuleSet) -> str:
    from semgram.display.listing import ROWS_SHOWN, html_table

    names = {rule.head for rule in grammar.rules}
    rows = [rule_sides(rule, names) for rule in grammar.rules[:ROWS_SHOWN]]
    caption = f"{len(rows):,} of {len(grammar.rules):,} rules; start {' '.join(grammar.starts)}"
    return html_table(
        caption + (grammar.unfinished and f"; unfinished: {grammar.unfinished}"), ("nonterminal", "right side"), rows
    )


def _as_tree(tree: TreeLike) -> Term:
    if not isinstance(tree, str | Term):
        raise ReadError(f"expected a tree, found {type(tree).__name__}")
    return read_tree(tree) if isinstance(tree, str) else tree


def _as_phrase(member: Member) -> Phrase:
    match member:
        case Phrase():
            return member
        case str():
            return read_phrase(member)
        case (str(sentence), tree):
            return Phrase(read_words(sentence), _as_tree(tree))
    return Phrase((), _as_tree(member))


def _read_examples(source: Examples) -> dict[Phrase, Place]:
    """The distinct examples, each with the place where it first occurs. A file has one example a line."""
    if isinstance(source, str | os.PathLike):
        name, lines = os.fspath(source), read_text(source).split("\n")
        rows: list[tuple[Member, Place]] = [
            (line, Place(name, number))
            for number, line in enumerate(lines, 1)
            if line.strip() and not (number == 1 and line.lower().split() in _HEADERS)
        ]
    else:
        name, rows = "", [(member, NOWHERE) for member in source]
    if not rows:
        raise ReadError("there are no examples", Place(name))
    examples: dict[Phrase, Place] = {}
    for member, place in rows:
        with located(place):
            examples.setdefault(_checked(_as_phrase(member)), place)
    return examples


def _checked(example: Phrase) -> Phrase:
    if size(example.tree) > MAX_EXAMPLE_SIZE:
        raise LimitError(f"the example has more than {MAX_EXAMPLE_SIZE:,} nodes")
    if size(example.tree) > MAX_RULE_DEPTH and depth(example.tree) > MAX_RULE_DEPTH:
        raise LimitError(f"the example is nested more than {MAX_RULE_DEPTH} deep")
    if any(len(subtree.arguments) > MAX_EXAMPLE_CHILDREN for subtree in subtrees(example.tree)):
        raise LimitError(f"a node of the example has more than {MAX_EXAMPLE_CHILDREN} children")
    return example
