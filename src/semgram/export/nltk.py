"""A lexicon for NLTK's CCG parser, which has entries of one word, one start category and no weights.

The rest is compiled into entries:

    new york => NP {ny}        new => NP/Wyork {\\x.ny}, york => Wyork {word}
    start NP {\\x.ask(x)}       ann => NP {ann}, ann => Start {ask(ann)}
    skip please                please => var/var {\\x.x}, please => var\\var {\\x.x}

NLTK's chart keeps only one of a word's entries of one category. So homonyms get categories that differ as text but
combine alike: a basic category has a feature wherever it occurs, and the second homonym says that feature twice.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, product
from string import ascii_lowercase

from semgram.errors import WriteError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash, final_result
from semgram.grammar.families import implied_entries
from semgram.grammar.lexicon import APPLICATION, IDENTITY, Entry, Lexicon, Rule
from semgram.grammar.unification import ANY, accept, bare, parts
from semgram.notations import LOGIC, logic
from semgram.terms import AND, OR, Kind, Term, apply, constant, lambda_, shift, variable

_START, _TAG = "Start ", "any "  # no category has a space, so these cannot clash; _NltkNames renames them
_LEAST_SKIP_WEIGHT = -1.0  # a word that also has entries may be skipped only at this weight or more
_FAULTS_SHOWN = 5
_is_word = re.compile(r"(?!:-|.*(?:::|[-=]>))[^#]*[^#=-]").fullmatch
_is_name = re.compile(r"[^\s\\.(),!&^|<>={}#`-]+").fullmatch
_is_individual = re.compile(r"[a-z]\d*").fullmatch
_log = logging.getLogger(__name__)


def as_nltk(lexicon: Lexicon) -> str:
    entries = sorted([*lexicon.entries, *implied_entries(lexicon)], key=lambda entry: -entry.weight)
    entries = _with_rules(entries, lexicon.rules)
    start, entries = _with_one_start(lexicon, entries)
    _check(entries)
    entries = _told_apart([*_single_words(entries), *_skips(lexicon)], start)
    names = _NltkNames(part for entry in entries for part in parts(entry.category))
    lines = [f"{entry.phrase} => {names.of(entry.category)} {{{LOGIC.write(entry.term)}}}" for entry in entries]
    basics = [start, *(part for entry in entries for part in parts(entry.category) if isinstance(part, str))]
    notes = list(_notes(lexicon))
    for note in notes:
        _log.warning("%s", note)
    return "\n".join(
        [
            "# For nltk.ccg.lexicon.fromstring(text, include_semantics=True).",
            *(f"# {note}" for note in notes),
            f":- {', '.join(dict.fromkeys(names[bare(basic)] for basic in basics if basic != ANY))}",
            *sorted(lines, key=lambda line: line.split()[0]),
            "",
        ]
    )


def _notes(lexicon: Lexicon) -> Iterator[str]:
    if lexicon.fitted.ranker or any(entry.weight for entry in lexicon.entries):
        yield "NLTK has no weights: it gives every reading, unranked, and refuses none."
    if lexicon.skips or lexicon.open_classes:
        yield "NLTK takes only the words listed, in the case listed: no unknown words, numbers or open text."
    if lexicon.rules:
        yield "NLTK has no unary rules: each is applied to each entry at most once."
    if lexicon.calculus != APPLICATION:
        yield f"The grammar uses the {lexicon.calculus} rules; the nearest in NLTK is DefaultRuleSet."


def _with_rules(entries: list[Entry], rules: Iterable[Rule]) -> list[Entry]:
    for rule in rules:
        entries = _distinct([*entries, *_derived(entries, rule)])
    return _distinct(entries)


def _with_one_start(lexicon: Lexicon, entries: list[Entry]) -> tuple[str, list[Entry]]:
    (category, term, _), *others = lexicon.starts
    if not others and term is IDENTITY and isinstance(category, str) and category == bare(category):
        homonyms = (key for key, number in Counter(entry[:2] for entry in entries).items() if number > 1)
        if all(_taggable(each, category) for _, each in homonyms):
            return category, entries
    rules = [Rule(start.category, _START, start.term) for start in lexicon.starts]
    return _START, _distinct([*entries, *(derived for rule in rules for derived in _derived(entries, rule))])


def _derived(entries: list[Entry], rule: Rule) -> Iterator[Entry]:
    """The entries that do what the rule does, once a phrase has taken enough arguments."""

    def results(category: Category, term: Term) -> Iterator[tuple[Category, Term]]:
        if category != ANY and accept(rule.source, category) is not None:
            yield rule.result, apply(rule.term, term)
        if isinstance(category, Slash):
            for result, body in results(category.result, apply(shift(term, 1), variable(0))):
                yield category._replace(result=result), lambda_(body)

    for entry in entries:
        if final_result(entry.category) == ANY:
            raise WriteError(f"NLTK cannot express rules or starts together with `var`, as in {entry.phrase!r}")
        yield from (Entry(entry.phrase, *result) for result in results(entry.category, entry.term))


def _distinct(entries: list[Entry]) -> list[Entry]:
    return list(dict.fromkeys(entry._replace(weight=0.0) for entry in entries))


def _check(entries: list[Entry]) -> None:
    faults: dict[str, str] = {}
    for phrase, _, term, _ in entries:
        words = (f"the word {word!r}" for word in phrase.split() if not _is_word(word))
        if fault := next(words, "") or _fault_in(term):
            faults.setdefault(fault, f"  {phrase} {{{LOGIC.write(term)[:100]}}}: {fault}")
    if faults:
        heading = "NLTK cannot express these entries, and leaving them out could change meanings:"
        more = [f"  and {len(faults) - _FAULTS_SHOWN:,} more"] * (len(faults) > _FAULTS_SHOWN)
        raise WriteError("\n".join([heading, *list(faults.values())[:_FAULTS_SHOWN], *more]))


def _fault_in(term: Term) -> str:
    """The part of the term that NLTK would misread or reject, or "" if there is none."""
    head, arguments = term.head, term.arguments
    is_scope = len(arguments) == 1 and arguments[0].kind is Kind.LAMBDA
    if (head is logic.NOT and len(arguments) == 1) or (head in logic.INFIXES and len(arguments) == 2):
        pass
    elif head.kind is Kind.QUANTIFIER:
        if not (is_scope and head.label in logic.QUANTIFIERS.values()):
            return f"the binder {head.label!r}"
    elif head.kind in (Kind.CONSTANT, Kind.NUMBER):
        if not _is_name(LOGIC.write(head)) or (arguments and _is_individual(head.label)):
            return f"the {'number' if head.kind is Kind.NUMBER else 'name'} {head.label!r}"
    elif head.kind is Kind.LAMBDA:
        if head.label:
            return "a typed variable"
    elif head.kind is not Kind.VARIABLE and (arguments or not (head.label in (AND, OR) and head.children)):
        return {Kind.STRING: "a string", Kind.SEQUENCE: "a sequence"}.get(head.kind, "named or unordered arguments")
    return next(filter(None, map(_fault_in, arguments or term.children)), "")


def _single_words(entries: list[Entry]) -> list[Entry]:
    """The first word of a phrase takes the others as arguments, and ignores their meanings."""
    single = []
    for phrase, category, term, _ in entries:
        first, *others = phrase.split()
        for word in reversed(others):
            single.append(
                Entry(word, marker := "W " + re.sub(r"[][,]", lambda mark: f" {ord(mark[0])} ", word), constant("word"))
            )
            category, term = Slash(category, RIGHT, marker), lambda_(term)
        single.append(Entry(first, category, term))
    return _distinct(single)


def _skips(lexicon: Lexicon) -> Iterator[Entry]:
    phrases = {entry.phrase for entry in lexicon.entries} | {name.phrase for name in lexicon.names}
    for word, weight in lexicon.skips.items():
        if word.split() == [word] and _is_word(word) and (word not in phrases or weight >= _LEAST_SKIP_WEIGHT):
            yield from (Entry(word, Slash(ANY, side, ANY), IDENTITY) for side in (RIGHT, LEFT))


def _taggable(category: Category, start: str) -> list[str]:
    """The basic categories in it that can take a feature. NLTK accepts the start category only without one."""
    return [bare(part) for part in parts(category) if isinstance(part, str) and bare(part) not in (start, ANY)]


def _told_apart(entries: list[Entry], start: str) -> list[Entry]:
    """The entries, with features that make the categories of homonyms differ."""
    homonyms = defaultdict(list)
    for entry in entries:
        homonyms[entry[:2]].append(entry)
    tagged = set()
    for (word, category), same in homonyms.items():
        if len(same) > 1 and ANY not in parts(category):  # each `var` is a category of its own
            if not (basics := _taggable(category, start)):
                raise WriteError(f"NLTK would keep only one of the meanings that {word!r} has as a sentence by itself")
            tagged.add(basics[0])

    def tag(category: Category, times: int) -> Category:
        def basic(name: str) -> str:
            features = [*filter(None, name.partition("[")[2].rstrip("]").split(",")), *[_TAG] * times]
            return f"{bare(name)}[{','.join(features)}]" if bare(name) in tagged else name

        return _mapped(category, basic)

    return [
        entry._replace(category=tag(entry.category, times))
        for same in homonyms.values()
        for times, entry in enumerate(same, 1)
    ]


def _mapped(category: Category, basic: Callable[[str], str]) -> Category:
    if isinstance(category, str):
        return basic(category)
    return Slash(_mapped(category.result, basic), category.direction, _mapped(category.argument, basic))


class _NltkNames(dict[str, str]):
    """NLTK's names for categories and features, which have ASCII letters only."""

    def __init__(self, categories: Iterable[Category]) -> None:
        names = (name for part in categories if isinstance(part, str) for name in re.split(r"[][,]", part))
        super().__init__({name: name for name in names if name.isascii() and name.isalpha()})
        self._taken, self._suffixes = {ANY, *self}, defaultdict[str, Iterator[str]](_suffixes)

    def __missing__(self, name: str) -> str:
        stem = re.sub("[^A-Za-z]", "", name) or "C"
        self[name] = next(stem + suffix for suffix in self._suffixes[stem] if stem + suffix not in self._taken)
        self._taken.add(self[name])
        return self[name]

    def of(self, category: Category) -> Category:
        return _mapped(category, lambda basic: re.sub(r"[^][,]+", lambda name: self[name[0]], basic).removesuffix("[]"))


def _suffixes() -> Iterator[str]:
    return ("".join(letters) for length in count() for letters in product(ascii_lowercase, repeat=length))
