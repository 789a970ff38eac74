"""Results and grammars as people see them: in the terminal, as SVG and in notebooks.

A derivation is drawn as in Steedman's The Syntactic Process (2000). Each step is a line under the words that it
combines, with the rule's name at its end, and with the category and term of the result below it:

    Ann  runs
    ───  ─────────
    NP   S\\NP
    ann  \\x.run(x)
    ─────────────<
    S
    run(ann)

The columns must line up in any script, so text is measured in the columns of a terminal, and not in characters.

    text      the width of text, wrapping, escapes and percentages
    figure    derivations, as text and as SVG
    listing   lexicons, as lines and as HTML
"""
