r"""Running a grammar backwards: from a meaning to its sentences, and from nothing to new pairs.

To say `see(cleo,ann)` as an S, the generator looks up the entries whose symbols are all in the meaning. It matches an
entry's term against the meaning, which gives a smaller goal for each of the entry's arguments:

    S {see(cleo,ann)}     sees => (S\NP)/NP {\y x.see(x,y)}     leaves NP {ann} on its right and NP {cleo} on its left
    NP {ann}              Ann => NP {ann}
    NP {cleo}             Cleo => NP {cleo}

This is top-down generation led by the semantic head; compare Shieber, van Noord, Pereira and Moore (1990). A language
model then picks the phrases and the text between them, and "Cleo sees Ann" is kept only if it parses to the meaning.

    generator         runs those steps for one meaning
    index             finds the lexical items that a meaning could use
    realiser          searches for derivations, best first
    linearisation     turns a derivation into sentences
    language_model    counts how the training sentences use the lexicon, and scores derivations and wordings
    sampling          draws random derivations, to make new pairs
    selectional       says whether a sampled meaning's symbols go together as they did in training
"""
