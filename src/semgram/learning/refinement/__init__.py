r"""Refinement: from a lexicon that derives the pairs to the one that a textbook would give.

Tellier's search stops at the first lexicon that fits. That lexicon is too loose in one way and too tight in others:

    gaps             `saw => (S\NP)\NP`, made up for "who Ann saw", gives way to `who => Q/(S|NP)`
    subcategories    `walk` and `walks` are both `S\NP`, which allows "Ann walk"; they become `S\NP[2]` and `S\NP[1]`
    paradigms        `ölmedi` is unknown although `öldü`, `güldü` and `gülmedi` are known; it gets a stem and a suffix
    unseen           a listed name or an unknown word that no pair has gets the frames of its like
"""
