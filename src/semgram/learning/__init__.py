r"""Learning: from sentences paired with their meanings to a lexicon.

Tellier (1998) saw that a meaning shows how its sentence is built. Given

    Ann sleeps    sleep(ann)        and the entry    Ann => NP {ann}

the only way for "sleeps" to finish the derivation is to take the NP on its left and to mean `\x.sleep(x)`. When no word
is known yet, a pair allows many such solutions, and the other pairs must choose among them. Two learners do that:

    exact          keeps every lexicon that derives all the pairs. It finds true categories, but needs clean data
    statistical    keeps the entries that many pairs share, and weighs them. It copes with idle words and wrong labels

`pipeline` runs either from start to finish. `seeding` starts from a given lexicon, and `teaching` adds one word to one.
"""
