"""Users' files and sentences, made into what learners and parsers take.

People save pairs as TSV, CSV or JSON, with or without a header. Every format is first read into a `Row` of text that
knows its place in the file. A notation is then chosen for all the rows, and each row becomes an `Example` with a term.
Learners and parsers see its sentence as tokens, some of which stand for values:

    in the file   Set it to Twenty-one!,set(21)
    row           sentence "Set it to Twenty-one!", meaning "set(21)", at line 1, column 23
    example       the same sentence, with the term that applies `set` to the number 21
    words         set, it, to, twenty, one
    numbers       the last two words are 21

    files      reading and writing whole files
    tables     rows and columns; TSV and CSV
    pairs      the choice of a format; JSON, SCAN's lines and SPF's blocks
    sources    from files or rows in memory to a corpus, with errors that say where
    corpus     examples, corpora and the report of a learner
    tokens     sentences as tokens
    numbers    numbers in digits and in words
    spelling   typos, inflections, and words that look like symbols
"""
