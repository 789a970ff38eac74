r"""Grammars as data: categories, their types, lexicons, and the files that hold them.

The smallest lexicon is a list of entries, each a phrase with a category and a term:

    sees => (S\NP)/NP {\y x.see(x,y)}

A learned lexicon is factored, as in Kwiatkowski et al. (2011), so that what one word was seen to do, its like may do
too. A frame is an entry with a gap, `@`, and a family is a set of frames:

    <see> => (S\NP)/NP {\y x.@(x,y)}       the frames of the family `see`
    <see> => (S\NP)\NP {\x y.@(x,y)}
    family <see> {[see, feed]}             its symbols: a word that has one frame of `feed` has both
    Paris => <city> {paris}                a name, which has all the frames of its family
    open <song> text                       an open class, which takes its members from the sentence

All that is for people to read and edit, as are the checks that say which readings may be answers. The numbers that
learning fits are kept apart, in `fitted`.

    categories, unification, types    slash categories, how they match, and their Montague types
    lexicon, fitted                   the two parts of a grammar
    families, open_classes            the entries that frames imply, and the values that copied words stand for
    shapes, classes                   which meanings are allowed, and which symbols are treated alike
    lexicon_file, fitted_file         semgram's file, with the fields of `file_fields`
    nltk_file                         NLTK's
"""
