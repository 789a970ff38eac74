r"""The statistical learner: from sentences paired with meanings to a weighted categorial lexicon.

No pair says which word means what, or how the words combine. As in Zettlemoyer and Collins (2005), the grammar is a
log-linear CCG whose derivations are latent. As in Kwiatkowski et al. (2011), the lexicon is factored: an entry is a
lexeme, which pairs a word with a constant, and a template, which is a category and a term with a gap for the constant.
Here a constant is any symbol of a meaning. Take this pair, among others like it:

    please feed the owl        feed(owl)

1. `tokenisation` finds the words. `mentions` groups them into chunks: a listed name or a copied value is one chunk, and
so is each other word. `sorts` finds the basic categories, such as NP for what can be fed. `term_arrays` gives each
symbol of the meaning a bit, so that a part of the meaning is a set of bits.

2. `alignment` estimates from the whole corpus that `feed` and `owl` bring the symbols that they spell, and that
`please` and `the` bring none.

3. `proposals` searches for derivations of the meaning, with `buffers` and `completion`. Each step splits a part of the
meaning into an entry and its arguments (`splitting`). These are two derivations that it may find:

    feed => S/NP {\x.feed(x)}    owl => NP {owl}    skipping `please` and `the`
    feed => S {feed(owl)}                           skipping the other three words

4. `em` scores each derivation by how often the other pairs use its entries, so the first wins. Stages 2 to 4 run three
times, each guided by the last.

5. `counts` counts the entries of the best derivations, and `factoring` writes them as a lexicon. `feed` is now a lexeme
with the template `S/NP {\x.@(x)}`, and is also offered the templates of the constants that behave like it.

6. `crf` fits the weights, so that the derivations of `feed(owl)` outscore those of other meanings. `training_examples`
makes its input.

7. `audit` parses the pair again. `evidence` records that `please` may be skipped in a sentence about `feed`, and
`shapes` what the meanings look like, so that the parser can refuse a sentence that is unlike the training pairs.

`curriculum` runs stages 1 to 6, for a large corpus in several passes.
"""
