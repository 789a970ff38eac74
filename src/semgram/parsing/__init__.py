r"""Parsing: from a sentence to its meanings, with a combinatory categorial grammar (Steedman 2000).

Each entry gives a word a category and a term. `X/Y` takes a Y on its right and makes an X, and `X\Y` takes one on its
left. When two categories combine, one term is applied to the other, so a derivation is read once as a string and once
as a meaning:

    please  Ann    sees             Bob
    ······  ───    ───────────────  ───
            NP     (S\NP)/NP        NP
            ann    \y x.see(x,y)    bob
                   ───────────────────>
                   S\NP : \x.see(x,bob)
            ──────────────────────────<
            S : see(ann,bob)

A real sentence has many derivations, and words such as "please" that no entry covers. The parser therefore has three
jobs: to find the derivations, to rank them, and to decide whether the best is safe to give as the answer.

    vocabulary, lookup    the entries, names and copied text that could stand on each span
    compiled              a CKY chart in numba, for application with weighted features; it runs `chart`, `features`
                          and `open_text` on the arrays of `compiled_lexicon`, `encoding` and `records`
    symbolic              a chart in plain Python, for category features and the rules of `ccg` and `lambek`
    hypergraph            reads either chart's derivations out, best first
    attempt, account      one sentence's readings, and what each of them does with every word
    objections            the rules that an answer must keep, such as "no skipped word may matter"
    confidence, judge     the chance that a reading is right, and the choice among close rivals
    parser, result        the front end, and what it returns
"""
