r"""The exact learner of Tellier (1998), "Syntactico-Semantic Learning of Categorical Grammars".

It keeps every simple lexicon that derives the pairs so far. For "John runs" and `run(john)` there are two, since either
word may be the function:

    H1    John => A {john}              runs => S\A {\x.run(x)}
    H2    John => S/B {\x.run(x)}       runs => B {john}

A and B are variables that stand for any category. The next pair, "Paul runs" and `run(paul)`, has no `john` in it, so
H2 dies. Under H1 its one tree translates to `run(?paul)`, and matching that with the meaning gives `Paul => A {paul}`.

    learner       takes the pairs, one at a time or all at once
    search        picks the next pair and the bounds to try it within, and tells the steps for `--trace`
    trees         analyses a sentence whose new words have variables for categories
    inference     solves the trees for the meanings of the new words
    repair        gives a known word another sense when a pair kills every hypothesis
    hypotheses    holds the hypotheses that survive
    lexicons      makes a lexicon of the simplest, and checks it with the parser
    senses        pairs, senses and given entries, in the form that the other modules use
"""

from semgram.learning.exact.learner import learn_exactly

__all__ = ["learn_exactly"]
