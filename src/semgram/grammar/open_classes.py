"""Between the words of a sentence and the fillers of open families, in both directions."""

import unicodedata
from collections.abc import Callable
from os.path import commonprefix

import regex

from semgram.data.numbers import in_digits, number_spans
from semgram.data.tokens import plain_words
from semgram.grammar.lexicon import CASES, NUMBER, TEXT, OpenClass, Style
from semgram.terms import Kind, Term, constant, number, string

_RECASE: dict[str, Callable[[str], str]] = {"": str, "lower": str.lower, "upper": str.upper, "title": str.title}
_CLOSER_OF = dict(zip('([{“"«（「', ')]}”"»）」', strict=True))
_OPENER_OF = {closer: opener for opener, closer in _CLOSER_OF.items()}
_BRACKET = regex.compile(f"[{regex.escape(''.join([*_CLOSER_OF, *_OPENER_OF]))}]")
# (?r) matches backwards from the end.
_LEAD = regex.compile(r"(?r)(?<![\w.\-])[.\-]+")
_MARKS_BEFORE, _MARKS_AFTER = regex.compile(r"(?r)\p{P}*"), regex.compile(r"\p{P}*")


def filler_of(open_class: OpenClass, typed: str) -> Term:
    """What a stretch of a sentence means in an open family that accepts it."""
    style = open_class.style
    if open_class.accepts == NUMBER:
        value = min(number_spans(plain_words(typed), style.language), key=lambda span: span[0] - span[1])[2]
        return number(f"{value.label}.0") if style.floats and "." not in value.label else value
    text = _RECASE[style.case](typed[: len(typed) - len(style.ending)])
    label = style.prefix + (text if style.space == " " else style.space.join(text.split())) + style.suffix
    return string(label) if open_class.accepts == TEXT and not style.constant else constant(label)


def phrase_of(open_class: OpenClass, symbol: Term) -> str | None:
    """The words that an open family takes for this symbol, if there are any."""
    style = open_class.style
    if (open_class.accepts == NUMBER) != (symbol.kind is Kind.NUMBER):
        return None
    if open_class.accepts == NUMBER:
        return in_digits(symbol.label.removesuffix(".0") if style.floats else symbol.label, style.language)
    stem = symbol.label.removeprefix(style.prefix).removesuffix(style.suffix)
    phrase = (stem.lower() if style.case == "upper" else stem).replace(style.space, " ") + style.ending
    return phrase if stem.strip() and fits_pattern(style, phrase) and filler_of(open_class, phrase) is symbol else None


def has_pattern(style: Style) -> bool:
    return bool(style.holds) or not style.letters


def fits_pattern(style: Style, typed: str) -> bool:
    return characters_in(typed).issuperset(style.holds) and (style.letters or not any(map(str.isalpha, typed)))


def characters_in(text: str) -> set[str]:
    """The marks of a text, and 0 if it has a digit."""
    return {"0" if each.isdecimal() else each for each in text if each.isdecimal() or _is_mark(each)}


def with_marks(style: Style, text: str, start: int, end: int) -> tuple[int, int]:
    """A stretch of words, widened over the marks that belong to it.

    They are those that the style keeps, those that close its own brackets and quotations, and dots and dashes that
    start a word, as in `.git`: nobody types these as punctuation.
    """
    if lead := _LEAD.match(text, endpos=start):
        start = lead.start()
    while start and text[start - 1] in style.leading:
        start -= 1
    while end < len(text) and text[end] in style.trailing:
        end += 1
    while unpaired := _unpaired(text[start:end]):
        before, after = _MARKS_BEFORE.match(text, endpos=start), _MARKS_AFTER.match(text, end)
        assert before and after
        if (first := unpaired[0]) in _OPENER_OF and _OPENER_OF[first] in before[0]:
            start = text.rindex(_OPENER_OF[first], 0, start)
        elif (last := unpaired[-1]) in _CLOSER_OF and _CLOSER_OF[last] in after[0]:
            end = text.index(_CLOSER_OF[last], end) + 1
        else:
            break
    return start, end


def cuts_brackets(text: str, start: int, end: int) -> bool:
    """Whether a stretch of the text holds one half of a pair of brackets or quote marks."""
    return any(mark not in _unpaired(text) for mark in _unpaired(text[start:end]))


def is_bracket(mark: str) -> bool:
    return mark in _CLOSER_OF or mark in _OPENER_OF


def _unpaired(text: str) -> list[str]:
    stack = list[str]()
    for mark in _BRACKET.findall(text):
        if stack and _CLOSER_OF.get(stack[-1]) == mark:
            stack.pop()
        else:
            stack.append(mark)
    return stack


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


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
