"""The Python API for IO context-free tree grammars and Yoshinaka's learners. docs/trees.md is its manual.

A tree is its text, `c(a, b(a))`, or a term from `read` or `node`. A pair is `(sentence, tree)`.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

from semgram.data.files import FilePath, read_text, write_text
from semgram.errors import OracleError, SemgramError
from semgram.limits import MAX_PAIR_WORDS
from semgram.terms import Term
from semgram.trees import tree as _tree
from semgram.trees.file import read_rules, rule_lines, rule_sides, write_rules
from semgram.trees.learning import notation, pieces
from semgram.trees.learning.budget import Budget
from semgram.trees.learning.command import CommandOracle
from semgram.trees.learning.examples import Examples, Member, Tree, as_phrase, as_tree, read_examples
from semgram.trees.learning.learner import Learner as _Learner
from semgram.trees.learning.oracle import Oracle
from semgram.trees.learning.stages import Bounds
from semgram.trees.listing import members
from semgram.trees.membership import Recogniser
from semgram.trees.rules import RuleSet, TreeDerivation
from semgram.trees.text import describe, named, write_phrase
from semgram.trees.text import read_tree as read
from semgram.trees.text import write_tree as write
from semgram.trees.tree import Phrase

if TYPE_CHECKING:
    from semgram.api.grammar import Grammar
    from semgram.data.corpus import Progress

__all__ = [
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

PRIMAL, DUAL = APPROACHES = ("primal", "dual")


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
        phrase = as_phrase(member)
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
        from semgram.trees.lexicon import to_lexicon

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
        bounds = Bounds(p, q, r, k).checked()
        self._oracle = Oracle(oracle.__contains__ if isinstance(oracle, TreeGrammar) else _judge(oracle), answers)
        limits = (math.inf if limit is None else limit for limit in (max_queries, max_seconds))
        self._learner = _Learner(Budget(self._oracle, *limits), approach == PRIMAL, bounds, progress)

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
        self._learner.add(read_examples(examples))
        return self.conjecture


def learn(examples: Examples, oracle: TreeGrammar | Callable[..., bool], **options: Any) -> TreeGrammar:
    """The grammar learned from some examples, or from their file. The options are those of `Learner`."""
    return Learner(oracle, **options).add_all(examples)


def load(path: FilePath) -> TreeGrammar:
    return TreeGrammar(read_rules(read_text(path), str(path)))


def node(symbol: str, *children: Tree) -> Term:
    """A tree. Equal subtrees are one object, so a tree of 2**40 nodes may take 40 calls."""
    return _tree.node(named(symbol), [as_tree(child) for child in children])


def stubs(trees: Iterable[Tree], m: int, p: int) -> list[str]:
    """The paper's Sub: the stubs of the trees that have x1 to x`m`, each at most `p` times."""
    found = pieces.stubs_of([Phrase((), as_tree(tree)) for tree in trees], m, p)
    return [notation.write_stub(stub.tree) for stub in found]


def environments(trees: Iterable[Tree], m: int, p: int) -> list[str]:
    """The paper's Env: the environments of the trees that have at most `p` holes y, of `m` arguments."""
    found = pieces.environments_of([Phrase((), as_tree(tree)) for tree in trees], m, p)
    return list(map(notation.write_environment, found))


def plug(environment: str, stub: str) -> str:
    """The environment with the stub in each hole: `plug("c(y(a), y(a))", "b(x1)")` is `c(b(a), b(a))`."""
    around = notation.read_environment(environment)
    return write(around.plug(Phrase((), notation.read_stub(stub, len(around.arguments)))).tree)


def _judge(function: Callable[..., bool]) -> Callable[[Phrase], bool]:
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
