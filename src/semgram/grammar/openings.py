"""Between the words of a sentence and the fillers of open families, in both directions."""

from collections.abc import Callable
from os.path import commonprefix

from semgram.data.numbers import in_digits, number_spans
from semgram.data.tokens import plain_words
from semgram.grammar.lexicon import CASES, NUMBER, TEXT, Opening, Style
from semgram.terms import Kind, Term, constant, string

_RECASE: dict[str, Callable[[str], str]] = {"": str, "lower": str.lower, "upper": str.upper, "title": str.title}


def filler_of(opening: Opening, typed: str) -> Term:
    """What a stretch of a sentence means in an open family that accepts it."""
    style = opening.style
    if opening.accepts == NUMBER:
        return min(number_spans(plain_words(typed), style.language), key=lambda span: span[0] - span[1])[2]
    text = _RECASE[style.case](typed[: len(typed) - len(style.ending)])
    label = style.prefix + (text if style.space == " " else style.space.join(text.split())) + style.suffix
    return string(label) if opening.accepts == TEXT and not style.constant else constant(label)


def phrase_of(opening: Opening, symbol: Term) -> str | None:
    """The words that an open family takes for this symbol, if there are any."""
    style = opening.style
    if (opening.accepts == NUMBER) != (symbol.kind is Kind.NUMBER):
        return None
    if opening.accepts == NUMBER:
        return in_digits(symbol.label, style.language)
    stem = symbol.label.removeprefix(style.prefix).removesuffix(style.suffix)
    phrase = (stem.lower() if style.case == "upper" else stem).replace(style.space, " ") + style.ending
    return phrase if stem.strip() and filler_of(opening, phrase) is symbol else None


def case_of(texts: list[str]) -> str:
    """The case that all the texts are in, if there is one."""
    return next((case for case in CASES[1:] if all(_RECASE[case](text) == text for text in texts)), "")


def word_style(word: str, symbol: Term) -> Style | None:
    """How a constant is made from a word, if it holds most of the word as a whole piece of its name."""
    label = symbol.label.lower()
    for start in range(len(label)) if symbol.kind is Kind.CONSTANT and len(label) == len(symbol.label) else ():
        end = start + len(commonprefix([word, label[start:]]))
        is_piece = not (label[start - 1 : start].isalnum() or label[end : end + 1].isalnum())
        if is_piece and end - start >= max(2, 0.4 * len(word)):
            prefix, stem, suffix = symbol.label[:start], symbol.label[start:end], symbol.label[end:]
            return Style(prefix=prefix, suffix=suffix, ending=word[end - start :], case=case_of([stem]))
    return None
