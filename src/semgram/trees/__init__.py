"""IO context-free tree grammars, and their learning from examples and a membership oracle.

The method is that of Ryo Yoshinaka, "An Attempt Towards Learning Semantics: Distributional Learning of IO Context-Free
Tree Grammars", which these modules call "the paper". docs/trees.md is the manual.

A meaning may use one part twice, as Love(Adam, Adam) does for "Adam loves himself". So a nonterminal derives a *stub*,
a tree with variables that it may copy. The number of variables is its *rank*:

    I -> VP(NP)
    VP(x1) -> Love(x1, NP) | Love(x1, x1)
    NP -> Adam | Eve | Steve

Derivation is inside-out (IO): NP first becomes one tree, and VP then copies that tree.

To learn such rules, cut each example into a stub and the *environment* around it, whose hole is written y:

    Love(Adam, Eve)      is the stub  Love(x1, Eve)  in the environment  y(Adam)
    Love(Steve, Steve)   is the stub  Love(x1, x1)   in the environment  y(Steve)

Then plug each stub into the other environment, and ask the oracle about Love(Steve, Eve) and Love(Adam, Adam). It
accepts both, so the two stubs can share a nonterminal, which is VP above. The *primal* learner names a nonterminal by a
few of its stubs and tests its rules in environments. The *dual* learner swaps the two roles.

Grammars:

    rules       trees, stubs, rules and derivations
    text        trees as text
    file        grammars as text
    language    deciding membership, and listing the members
    lexicon     a grammar of sentence-tree pairs as a categorial lexicon

Learning:

    oracle      asking questions, keeping the answers, and the budget
    pieces      cutting examples into stubs and environments
    stages      how large the rules and stubs may be at each try
    concepts    grouping the pieces into nonterminals
    chart       all the rules over those nonterminals that the oracle allows
    selection   a small set of those rules that derives the examples
    probing     questions that show a conjecture to be too large or too small
    learner     the loop that runs these steps

The public names are defined in `api`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semgram.trees.api import *  # noqa: F403
else:
    # Every `semgram.load` imports this package to recognise its files, and should not wait for the learners.
    def __getattr__(name):
        api = import_module("semgram.trees.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
        raise AttributeError(f"module 'semgram.trees' has no attribute {name!r}")

    def __dir__():
        return import_module("semgram.trees.api").__all__
