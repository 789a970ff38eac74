"""The objects that users hold: a grammar, its results and its evaluation.

The packages below this one work on terms, lexicons and charts. Users have text and files. `Grammar` converts between
the two, checks its arguments, and builds a parser or a generator when one is first needed:

    grammar = semgram.learn([("Ann runs", "run(ann)"), ("Bob runs", "run(bob)"), ("Ann sings", "sing(ann)")])
    grammar.parse("Bob sings").meaning                       # 'sing(bob)'
    grammar.evaluate([("Bob sings", "sing(bob)")]).right     # 1.0

    grammar      `Grammar` and `Result`
    evaluation   scores, confusions, and the folds of cross-validation

`learn` and `load` are in `semgram.constructors`, above this package, because a file may also hold a tree grammar.
"""
