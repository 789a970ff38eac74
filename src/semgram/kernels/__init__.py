"""Compiled inner loops that the parser and the learner share, and the plumbing that numba needs.

A sentence can have exponentially many derivations, so both keep them in a packed forest. A node stands for all the
derivations of one phrase, and an edge for one way of making its node from at most two others. Here `old goats` can be
made in two ways:

    edge   node          made from                           score
    0      old           a word                                  0
    1      goats         a word                                  0
    2      old goats     the nodes `old` and `goats`         log 3
    3      old goats     the word `goats`, skipping `old`    log 1

A derivation's score is the sum of its edges' scores, and its probability is proportional to the exponential of that.
One pass up the edges finds each node's best derivation and the total of all of them. One pass down finds each edge's
posterior, the share of derivations that use it: 3/4 for edges 0 to 2, and 1/4 for edge 3. This is the inside-outside
algorithm (Baker 1979). EM takes its expected counts from the posteriors, and so does the gradient of the weights.

    beam          builds a forest one cell of a chart at a time, and prunes it
    forest        finds the best derivations, the totals and the posteriors
    weights       is the hash table from features to their weights
    compilation   has the decorators `kernel` and `inner`, and caches what they compile

Compiled functions cannot allocate. Their callers hand them arrays of records, and try again with larger ones if those
fill up.
"""
