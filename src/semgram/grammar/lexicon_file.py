"""The grammar file: a lexicon as text, one statement a line. docs/grammar-files.md describes it for users.

semgram grammar 2
notation logic {"comma": ","}
borders => (S\\NP)/NP {\\y x.next_to(x,y)} 1.5
start S {\\x.x} 0
end
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import groupby
from typing import Any

from semgram.data.files import read_lines
from semgram.data.numbers import ANY_LANGUAGE, LANGUAGES
from semgram.data.tokens import TOKENISATIONS
from semgram.errors import Place, ReadError, SemgramError
from semgram.grammar.categories import Category, read_category
from semgram.grammar.checks_file import (
    FORMAT_1_NOTES,
    idleness_from,
    migrated_evidence,
    shape_statements,
    with_shape,
    with_type,
    without_defaults,
)
from semgram.grammar.evidence import TABLES, Evidence
from semgram.grammar.lexicon import (
    APPLICATION,
    CALCULI,
    CASES,
    IDENTITY,
    MAX_FRAMES,
    OPENINGS,
    Entry,
    Frame,
    Lexicon,
    Name,
    Opening,
    Rule,
    Start,
    Style,
)
from semgram.grammar.relations import NOTES, RELATION_NUMBERS
from semgram.limits import MAX_SENTENCE_WORDS
from semgram.notations import LOGIC, NOTATIONS
from semgram.notations.base import DOUBLE_QUOTED, NUMBER, Scanner, quote, unquote
from semgram.notations.logic import TOKEN
from semgram.terms import Kind, Term

VERSION = 2
_HEADER = re.compile(r"semgram grammar (\d+)")
_SYMBOLS_PER_LINE = 100

# Repeats are possessive, so that a long line that is no statement fails in linear time.
_FAMILY = rf"(?P<family><(?:{DOUBLE_QUOTED}|[^\s<>\"]++)>)"
_PHRASE = rf"(?>(?P<phrase>{DOUBLE_QUOTED}|.+?(?==>))\s*+=>)\s*+"
_CATEGORY = r"(?P<category>(?:[^{}#=]++|=(?!>))*+)"
_WEIGHT = rf"\s*+(?P<weight>(?>{NUMBER}))?"
_TAIL = rf"\s*+(?P<term>\{{.*?\}}){_WEIGHT}"
_STATEMENTS = {
    "usage": r"usage (?P<json>\[\[.*\]\])",
    "skip": rf"skip\s++(?P<phrase>{DOUBLE_QUOTED}|\S++){_WEIGHT}\s*+(?P<json>\{{.*\}})?",
    "shape": r"shape\s++(?P<json>\{.*\})",
    "type": r"type\s++(?P<json>\{.*\})",
    "pair": rf"pair\s++(?P<phrase>{DOUBLE_QUOTED})\s*+(?P<term>\{{.*\}})",
    "refuse": rf"refuse\s++(?P<phrase>{DOUBLE_QUOTED})",
    "evidence": rf"evidence (?P<name>{'|'.join(TABLES)}) (?P<phrase>{DOUBLE_QUOTED}) (?P<json>\{{.*\}})",
    "start": rf"start\s++{_CATEGORY}(?:{_TAIL})?",
    "rule": rf"rule\s++(?>(?P<source>\S+?)\s*+->)\s*+{_CATEGORY}{_TAIL}",
    "family": rf"family\s++{_FAMILY}\s*+(?P<term>\{{.*\}})",
    "meaning": r"meaning\s++(?P<term>\{.*\})",
    "open": rf"open\s++{_FAMILY}\s++(?P<accepts>{'|'.join(OPENINGS)}){_WEIGHT}\s*+(?P<json>\{{.*\}})?",
    "set": rf"set\s++(?P<name>[\w-]++)\s++(?P<weight>{NUMBER})",
    "notation": r"notation\s++(?P<name>\w++)\s*+(?P<json>\{.*\})?",
    "tokenisation": rf"tokenisation\s++(?P<name>{'|'.join(TOKENISATIONS)})",
    "rules": rf"rules\s++(?P<name>{'|'.join(CALCULI)})",
    # These come last, since a phrase may start with any of the words above.
    "frame": rf"{_FAMILY}\s*+=>\s*+{_CATEGORY}{_TAIL}",
    "name": f"{_PHRASE}{_FAMILY}{_TAIL}",
    "entry": f"{_PHRASE}{_CATEGORY}{_TAIL}",
}
_PATTERNS = {kind: re.compile(rf"\s*+{pattern}\s*+(?:#[^{{}}]*+)?") for kind, pattern in _STATEMENTS.items()}
_WEIGHTS = re.compile(
    rf"\s*+weights (?P<relation>[a-z-]+\d?) (?P<atom>{DOUBLE_QUOTED}) (?P<json>\{{.*\}})\s*+(?:#[^{{}}]*+)?"
).fullmatch
_is_plain_phrase = re.compile(r"\w[\w'’.+#-]*( [\w'’.+#-]+)*").fullmatch
_is_plain_family = re.compile(r"[\w:.+-]+").fullmatch


def entry_line(entry: Entry) -> str:
    return f"{_phrase(entry.phrase)} => {entry.category} {_tail(entry.term, entry.weight)}"


def name_line(name: Name) -> str:
    return f"{_phrase(name.phrase)} => {_family(name.family)} {_tail(name.filler, name.weight)}"


def frame_line(frame: Frame) -> str:
    return f"{_family(frame.family)} => {frame.category} {_tail(frame.term, frame.weight)}"


def opening_line(opening: Opening) -> str:
    style = {name: value for name, value in opening.style._asdict().items() if value != Style._field_defaults[name]}
    return f"open {_family(opening.family)} {opening.accepts} {opening.weight!r}" + f" {_json(style)}" * bool(style)


def skip_line(word: str, lexicon: Lexicon) -> str:
    line = f"skip {quote(word) if ' ' in word else _phrase(word)} {lexicon.skips[word]!r}"
    idleness = lexicon.evidence.idle.get(word) if lexicon.evidence else None
    return line if idleness is None else f"{line} {_json(without_defaults(idleness._asdict()))}"


def rule_lines(lexicon: Lexicon) -> Iterator[str]:
    yield from (f"start {start.category} {_tail(start.term, start.weight)}" for start in lexicon.starts)
    yield from (f"rule {rule.source} -> {rule.result} {_tail(rule.term, rule.weight)}" for rule in lexicon.rules)


def write_lexicon(lexicon: Lexicon) -> str:
    members, evidence = defaultdict(list), lexicon.evidence or Evidence()
    for symbol, family in lexicon.families.items():
        members[family].append(LOGIC.write(symbol))
    sections = {
        "Entries: phrase => category {meaning} weight": map(entry_line, lexicon.entries),
        "The categories of whole sentences, and meaning that no word expresses": rule_lines(lexicon),
        "Names, which have every frame of their family": map(name_line, lexicon.names),
        "Frames: entries with a gap, @": map(frame_line, lexicon.frames),
        "A word that has one of its symbol's frames as an entry has the others too": (
            f"family {_family(family)} {{[{', '.join(symbols[start : start + _SYMBOLS_PER_LINE])}]}}"
            for family, symbols in members.items()
            for start in range(0, len(symbols), _SYMBOLS_PER_LINE)
        ),
        "Families that take their fillers from the sentence": (opening_line(opening) for opening in lexicon.openings),
        "Words that a parse may pass over, and where; {} is for best guesses only": (
            skip_line(word, lexicon) for word in lexicon.skips
        ),
        "The shapes that a meaning may have": (
            f"{kind} {_json(fields, is_sorted=False)}" for kind, fields in shape_statements(lexicon.shapes)
        ),
        "Sentences that get no answer": (f"refuse {quote(sentence)}" for sentence in lexicon.refusals),
        "Training pairs that are answered although the weights doubt them": (
            f"pair {quote(sentence)} {_tail(term, 0)}" for sentence, term in evidence.pairs.items()
        ),
        "Meanings that show how the symbols combine, for `semgram export`": (
            f"meaning {_tail(term, 0)}" for term in lexicon.meanings
        ),
        "Settings": (f"set {name} {value!r}" for name, value in lexicon.settings.items()),
        "What the training pairs lead one to expect of a sentence and its meaning": (
            f"evidence {name} {quote(key)} {_json(row)}"
            for name in TABLES
            for key, row in getattr(evidence, name).items()
        ),
        "Weights of words in context, and of arguments in their slots": (
            f"weights {relation} {quote(atom)} {_json(row)}"
            for (relation, atom), row in sorted(lexicon.features.items())
        ),
        "How the training sentences use the entries. Only generate and sample read this": (
            f"usage {_json([[*event, count] for event, count in counts])}"
            for _, counts in groupby(sorted(lexicon.usage.items()), lambda item: item[0][:2])
        ),
    }
    lines = [
        f"semgram grammar {VERSION}",
        f"notation {lexicon.notation.name} {_json(asdict(lexicon.notation))}",
        f"tokenisation {lexicon.tokenisation}",
        *[f"rules {lexicon.calculus}"] * (lexicon.calculus != APPLICATION),
    ]
    for title, section in sections.items():
        if statements := list(section):
            lines += ["", f"# {title}", *statements]
    return "\n".join([*lines, "", "end", ""])


def read_lexicon(text: str, file: str = "") -> Lexicon:
    """The lexicon in a grammar file's text. A hand-written one needs no header and no `end`."""
    reader = _Reader()
    read_lines(text, file, reader.read)
    try:
        return reader.finish()
    except SemgramError as error:
        raise error.within(Place(file)) from None


class _Reader:
    def __init__(self) -> None:
        self.lexicon = Lexicon(starts=[])
        self.terms: dict[str, Term] = {}
        self.is_unfinished = False
        self.version, self.evidence = VERSION, Evidence()
        self.granted = set[str]()  # the words of `skip` lines without conditions

    def read(self, line: str) -> None:
        if weights := _WEIGHTS(line):  # nearly all the lines of a large file
            self._add_weights(weights)
            return
        bare = line.strip()
        if not bare or (bare[0] == "#" and not re.match(r"#\S+\s*=>", bare)):
            return
        if bare == "end":
            self.is_unfinished = False
        elif header := _HEADER.fullmatch(bare):
            if header[1] not in map(str, range(1, VERSION + 1)):
                raise ReadError(
                    f"the file has format version {header[1]}; this semgram reads up to {VERSION}, so upgrade it"
                )
            self.is_unfinished, self.version = True, int(header[1])
        else:
            for kind, pattern in _PATTERNS.items():
                if match := pattern.fullmatch(line):
                    self._add(kind, match)
                    return
            raise _fault_in(line)

    def finish(self) -> Lexicon:
        lexicon = self.lexicon
        if self.is_unfinished:
            raise ReadError("the file is cut short: its last line, 'end', is missing")
        if not (lexicon.entries or lexicon.frames):
            raise ReadError("the lexicon has no entries")
        sizes = defaultdict[str, int](int)
        for frame in lexicon.frames:
            sizes[frame.family] += 1
            if sizes[frame.family] > MAX_FRAMES:
                raise ReadError(f"the family {_family(frame.family)} has more than {MAX_FRAMES} frames")
        lexicon.starts = lexicon.starts or [Start("S")]
        evidence = migrated_evidence(lexicon) if self.version == 1 else None
        if evidence or self.evidence != Evidence():
            lexicon.evidence = evidence or self.evidence
        return lexicon

    def _add(self, kind: str, match: re.Match[str]) -> None:
        lexicon, found = self.lexicon, match.groupdict()
        weight = float(found.get("weight") or 0)
        if not math.isfinite(weight):
            raise ReadError("the weight is too large", Place(column=match.start("weight") + 1))
        phrase, family = _unquoted(found.get("phrase", "").strip()), _unquoted(found.get("family", "")[1:-1])
        match kind:
            case "entry":
                lexicon.entries.append(Entry(phrase, _category(match), self._term(match), weight))
            case "name":
                lexicon.names.append(Name(phrase, family, self._term(match), weight))
            case "frame":
                lexicon.frames.append(Frame(family, _category(match), self._term(match), weight))
            case "start":
                lexicon.starts.append(Start(_category(match), self._term(match) if match["term"] else IDENTITY, weight))
            case "rule":
                lexicon.rules.append(Rule(_category(match, "source"), _category(match), self._term(match), weight))
            case "family":
                symbols = self._term(match)
                lexicon.families |= dict.fromkeys(symbols.members(Kind.SEQUENCE), family)
            case "meaning":
                lexicon.meanings.append(self._term(match))
            case "open":
                lexicon.openings.append(Opening(family, match["accepts"], weight, _style(match)))
            case "skip":
                self._add_skip(phrase, weight, match)
            case "shape":
                lexicon.shapes = with_shape(lexicon.shapes, _value(match))
            case "type":
                lexicon.shapes = with_type(lexicon.shapes, _value(match))
            case "pair":
                self.evidence.pairs[phrase] = self._term(match)
            case "refuse":
                lexicon.refusals.append(phrase)
            case "evidence":
                getattr(self.evidence, match["name"])[phrase] = _weights(match)
            case "set":
                lexicon.settings[match["name"]] = weight
            case "tokenisation":
                lexicon.tokenisation = match["name"]
            case "rules":
                lexicon.calculus = match["name"]
            case "usage":
                self._add_usage(match)
            case "notation":
                self._set_notation(match)

    def _add_skip(self, word: str, weight: float, match: re.Match[str]) -> None:
        """A line without conditions is the user's, and wins over a learned one wherever it stands."""
        if not match["json"]:
            self.lexicon.skips[word] = weight
            self.granted.add(word)
            self.evidence.idle.pop(word, None)
        elif word not in self.granted:
            self.lexicon.skips[word], self.evidence.idle[word] = weight, idleness_from(_value(match))

    def _term(self, match: re.Match[str]) -> Term:
        text = match["term"]
        if text not in self.terms:
            try:
                scanner = Scanner(TOKEN, text)
                scanner.expect("{")
                self.terms[text] = LOGIC.read_from(scanner)
                scanner.expect("}")
                scanner.expect("")
            except SemgramError as error:
                raise error.within(Place("", 1, match.start("term") + 1)) from None
        return self.terms[text]

    def _set_notation(self, match: re.Match[str]) -> None:
        if match["name"] not in NOTATIONS:
            raise ReadError(f"there is no notation {match['name']!r}", Place(column=match.start("name") + 1))
        kind, conventions = NOTATIONS[match["name"]], _value(match)
        defaults = {field.name: field.default for field in fields(kind)}
        for name, value in conventions.items():
            if isinstance(value, list) and all(isinstance(item, str) for item in value):
                conventions[name] = tuple(value)
            if name not in defaults or type(conventions[name]) is not type(defaults[name]):
                raise ReadError(f"bad convention {name!r} for {kind.name}", Place(column=match.start("json") + 1))
        self.lexicon.notation = kind(**conventions)

    def _add_weights(self, match: re.Match[str]) -> None:
        notes = NOTES + FORMAT_1_NOTES * (self.version == 1)
        if match["relation"] not in RELATION_NUMBERS and match["relation"] not in notes:
            raise ReadError(
                f"there are no weights called {match['relation']!r}", Place(column=match.start("relation") + 1)
            )
        self.lexicon.features[match["relation"], unquote(match["atom"])] = _weights(match)

    def _add_usage(self, match: re.Match[str]) -> None:
        for row in _value(match):
            match row:
                case [*event, int(count)] if 0 < count < 1e9 and set(map(type, event)) == {str}:
                    self.lexicon.usage[tuple(event)] = count
                case _:
                    raise ReadError("expected strings and then a count", Place(column=match.start("json") + 1))


def _weights(match: re.Match[str]) -> dict[str, float]:
    row: dict[str, float] = _value(match)
    with suppress(TypeError, OverflowError):
        if sum(map(abs, row.values())) < 1e9:
            return row
    raise ReadError("a weight is not a number of ordinary size", Place(column=match.start("json") + 1))


def _fault_in(line: str) -> ReadError:
    """The error for a line that is no statement, at the place where an entry goes wrong."""
    if "=>" not in line:
        return ReadError("expected an entry: phrase => category {meaning}", Place(column=1))
    if "{" not in line or "}" not in line:
        return ReadError("expected a meaning between braces", Place(column=len(line.rstrip()) + 1))
    return ReadError("expected a weight or the end of the line", Place(column=line.rindex("}") + 2))


def _category(match: re.Match[str], group: str = "category") -> Category:
    try:
        return read_category(match[group])
    except SemgramError as error:
        raise error.within(Place("", 1, match.start(group) + 1)) from None


def _style(match: re.Match[str]) -> Style:
    choices: dict[str, Container[object]] = {
        "case": CASES,
        "language": ("", ANY_LANGUAGE, *LANGUAGES),
        "longest": range(1, MAX_SENTENCE_WORDS + 1),
    }
    for name, value in (style := _value(match)).items():
        is_typed = name in Style._fields and type(value) is type(Style._field_defaults[name])
        if not is_typed or value not in choices.get(name, [value]):
            raise ReadError(f"bad {name!r} for an open family", Place(column=match.start("json") + 1))
    return Style(**style)


def _value(match: re.Match[str]) -> Any:
    try:
        return json.loads(match["json"] or "{}")
    except (ValueError, RecursionError) as error:
        raise ReadError(f"malformed JSON: {error}", Place(column=match.start("json") + 1)) from None


def _json(value: object, is_sorted: bool = True) -> str:
    text = json.dumps(value, ensure_ascii=False, sort_keys=is_sorted)
    return text if text.isprintable() else json.dumps(value, sort_keys=is_sorted)


def _unquoted(text: str) -> str:
    return unquote(text) if re.fullmatch(DOUBLE_QUOTED, text) else text


def _phrase(phrase: str) -> str:
    return phrase if _is_plain_phrase(phrase) else quote(phrase)


def _family(family: str) -> str:
    return f"<{family if _is_plain_family(family) else quote(family)}>"


def _tail(term: Term, weight: float) -> str:
    return f"{{{LOGIC.write(term)}}}" + (f" {weight!r}" if weight else "")
