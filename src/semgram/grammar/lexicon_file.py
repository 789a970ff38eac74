"""The grammar file: a lexicon as text, one statement a line. docs/grammar-files.md describes it for users.

    semgram grammar 2
    notation logic {"comma": ","}
    borders => (S\\NP)/NP {\\y x.next_to(x,y)} 1.5
    start S {\\x.x} 0
    end

These are the statements that people edit. A learned grammar's fitted part follows them; see fitted_file.py.
"""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import asdict, fields, replace

import regex

from semgram.data.files import read_lines
from semgram.data.numbers import ANY_LANGUAGE, LANGUAGES
from semgram.data.tokens import TOKENISATIONS
from semgram.errors import Place, ReadError, SemgramError
from semgram.grammar.categories import Category, read_category
from semgram.grammar.file_fields import Fields, fields_in, json_text, place_of, statement_pattern, term_in
from semgram.grammar.fitted_file import FittedReader, fitted_lines
from semgram.grammar.lexicon import (
    APPLICATION,
    CALCULI,
    CASES,
    IDENTITY,
    MAX_FRAMES,
    OPEN_KINDS,
    Entry,
    Frame,
    Idleness,
    Lexicon,
    Name,
    OpenClass,
    Rule,
    Start,
    Style,
)
from semgram.grammar.shapes import WHOLE, Shape, Shapes
from semgram.limits import MAX_SENTENCE_WORDS
from semgram.notations import LOGIC, NOTATIONS
from semgram.notations.base import DOUBLE_QUOTED, NUMBER, quote, unquote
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
    "skip": rf"skip\s++(?P<phrase>{DOUBLE_QUOTED}|\S++){_WEIGHT}\s*+(?P<json>\{{.*\}})?",
    "shape": r"shape\s++(?P<json>\{.*\})",
    "type": r"type\s++(?P<json>\{.*\})",
    "pair": rf"pair\s++(?P<phrase>{DOUBLE_QUOTED})\s*+(?P<term>\{{.*\}})",
    "refuse": rf"refuse\s++(?P<phrase>{DOUBLE_QUOTED})",
    "start": rf"start\s++{_CATEGORY}(?:{_TAIL})?",
    "rule": rf"rule\s++(?>(?P<source>\S+?)\s*+->)\s*+{_CATEGORY}{_TAIL}",
    "family": rf"family\s++{_FAMILY}\s*+(?P<term>\{{.*\}})",
    "open": rf"open\s++{_FAMILY}\s++(?P<accepts>{'|'.join(OPEN_KINDS)}){_WEIGHT}\s*+(?P<json>\{{.*\}})?",
    "set": rf"set\s++(?P<name>[\w-]++)\s++(?P<weight>{NUMBER})",
    "notation": r"notation\s++(?P<name>\w++)\s*+(?P<json>\{.*\})?",
    "tokenisation": rf"tokenisation\s++(?P<name>{'|'.join(TOKENISATIONS)})",
    "rules": rf"rules\s++(?P<name>{'|'.join(CALCULI)})",
    # These come last, since a phrase may start with any of the words above.
    "frame": rf"{_FAMILY}\s*+=>\s*+{_CATEGORY}{_TAIL}",
    "name": f"{_PHRASE}{_FAMILY}{_TAIL}",
    "entry": f"{_PHRASE}{_CATEGORY}{_TAIL}",
}
_PATTERNS = {kind: statement_pattern(fields) for kind, fields in _STATEMENTS.items()}
_is_type = regex.compile(r"[et?*]|<e,(?R)>").fullmatch
_is_plain_phrase = re.compile(r"\w[\w'’.+#-]*( [\w'’.+#-]+)*").fullmatch
_is_plain_family = re.compile(r"[\w:.+-]+").fullmatch


def entry_line(entry: Entry) -> str:
    return f"{_phrase(entry.phrase)} => {entry.category} {_tail(entry.term, entry.weight)}"


def name_line(name: Name) -> str:
    return f"{_phrase(name.phrase)} => {_family(name.family)} {_tail(name.filler, name.weight)}"


def frame_line(frame: Frame) -> str:
    return f"{_family(frame.family)} => {frame.category} {_tail(frame.term, frame.weight)}"


def open_class_line(open_class: OpenClass) -> str:
    style = {name: value for name, value in open_class.style._asdict().items() if value != Style._field_defaults[name]}
    return (
        f"open {_family(open_class.family)} {open_class.accepts} {open_class.weight!r}"
        + f" {json_text(style)}" * bool(style)
    )


def skip_line(word: str, lexicon: Lexicon) -> str:
    line = f"skip {quote(word) if ' ' in word else _phrase(word)} {lexicon.skips[word]!r}"
    idleness = lexicon.checks.idle.get(word)
    return line if idleness is None else f"{line} {json_text(_without_defaults(idleness._asdict()))}"


def rule_lines(lexicon: Lexicon) -> Iterator[str]:
    yield from (f"start {start.category} {_tail(start.term, start.weight)}" for start in lexicon.starts)
    yield from (f"rule {rule.source} -> {rule.result} {_tail(rule.term, rule.weight)}" for rule in lexicon.rules)


def write_lexicon(lexicon: Lexicon) -> str:
    members, checks = defaultdict(list), lexicon.checks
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
        "Families that take their fillers from the sentence": (
            open_class_line(open_class) for open_class in lexicon.open_classes
        ),
        "Words that a parse may pass over, and where; {} is for best guesses only": (
            skip_line(word, lexicon) for word in lexicon.skips
        ),
        "The shapes that a meaning may have": (
            f"{kind} {json_text(fields, is_sorted=False)}" for kind, fields in _shape_statements(checks.shapes)
        ),
        "Sentences that get no answer": (f"refuse {quote(sentence)}" for sentence in checks.refusals),
        "Training pairs that are answered although the weights doubt them": (
            f"pair {quote(sentence)} {_tail(term, 0)}" for sentence, term in checks.pairs.items()
        ),
        "Settings": (f"set {name} {value!r}" for name, value in lexicon.settings.items()),
    }
    lines = [
        f"semgram grammar {VERSION}",
        f"notation {lexicon.notation.name} {json_text(asdict(lexicon.notation))}",
        f"tokenisation {lexicon.tokenisation}",
        *[f"rules {lexicon.calculus}"] * (lexicon.calculus != APPLICATION),
    ]
    for title, section in sections.items():
        if statements := list(section):
            lines += ["", f"# {title}", *statements]
    return "\n".join([*lines, *fitted_lines(lexicon.fitted), "", "end", ""])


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
        self.fitted, self.is_unfinished = FittedReader(), False
        self.version = 1  # a file without a header may be of either format, and this reads both
        self.granted = set[str]()  # the words of `skip` lines without conditions

    def read(self, line: str) -> None:
        if self.fitted.read(line, self.version == 1):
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
        return self.fitted.completed(lexicon, self.version == 1)

    def _add(self, kind: str, match: re.Match[str]) -> None:
        lexicon, found = self.lexicon, match.groupdict()
        weight = float(found.get("weight") or 0)
        if not math.isfinite(weight):
            raise ReadError("the weight is too large", place_of(match, "weight"))
        phrase, family = _unquoted(found.get("phrase", "").strip()), _unquoted(found.get("family", "")[1:-1])
        match kind:
            case "entry":
                lexicon.entries.append(Entry(phrase, _category(match), term_in(match), weight))
            case "name":
                lexicon.names.append(Name(phrase, family, term_in(match), weight))
            case "frame":
                lexicon.frames.append(Frame(family, _category(match), term_in(match), weight))
            case "start":
                lexicon.starts.append(Start(_category(match), term_in(match) if match["term"] else IDENTITY, weight))
            case "rule":
                lexicon.rules.append(Rule(_category(match, "source"), _category(match), term_in(match), weight))
            case "family":
                symbols = term_in(match)
                lexicon.families |= dict.fromkeys(symbols.members(Kind.SEQUENCE), family)
            case "open":
                lexicon.open_classes.append(OpenClass(family, match["accepts"], weight, _style(match)))
            case "skip":
                self._add_skip(phrase, weight, match)
            case "shape":
                self._add_shape(match)
            case "type":
                self._add_type(match)
            case "pair":
                lexicon.checks.pairs[phrase] = term_in(match)
            case "refuse":
                lexicon.checks.refusals.append(phrase)
            case "set":
                lexicon.settings[match["name"]] = weight
            case "tokenisation":
                lexicon.tokenisation = match["name"]
            case "rules":
                lexicon.calculus = match["name"]
            case "notation":
                self._set_notation(match)

    def _add_skip(self, word: str, weight: float, match: re.Match[str]) -> None:
        """A line without conditions is the user's, and wins over a learned one wherever it stands."""
        if not match["json"]:
            self.lexicon.skips[word] = weight
            self.granted.add(word)
            self.lexicon.checks.idle.pop(word, None)
        elif word not in self.granted:
            self.lexicon.skips[word] = weight
            self.lexicon.checks.idle[word] = Idleness(**fields_in(match, Idleness._field_defaults))

    def _add_shape(self, match: re.Match[str]) -> None:
        found = fields_in(match, {"tags": (), "of": (), "under": (), **Shape._field_defaults}, pairs="excluded")
        shape, shapes = Shape(*(found[name] for name in Shape._fields)), self.lexicon.checks.shapes
        shapes.records.update({(function, *found["under"]): shape for function in found["of"]})
        self.lexicon = self.lexicon.with_checks(shapes=replace(shapes, tags=shapes.tags + found["tags"]))

    def _add_type(self, match: re.Match[str]) -> None:
        found = fields_in(match, {"wholes": (), "of": (), "result": "*", "arguments": ()})
        signature, signatures = (found["result"], *found["arguments"]), self.lexicon.checks.shapes.signatures
        if not all(len(each) < 100 and _is_type(each) for each in (*signature, *found["wholes"])):
            raise ReadError("expected types such as e, t, ?, * and <e,t>", place_of(match, "json"))
        signatures.update({(symbol, len(signature) - 1): signature for symbol in found["of"]})
        signatures.update({(WHOLE, 0): found["wholes"]} if found["wholes"] else {})

    def _set_notation(self, match: re.Match[str]) -> None:
        if match["name"] not in NOTATIONS:
            raise ReadError(f"there is no notation {match['name']!r}", place_of(match, "name"))
        kind = NOTATIONS[match["name"]]
        self.lexicon.notation = kind(**fields_in(match, {field.name: field.default for field in fields(kind)}))


def _shape_statements(shapes: Shapes) -> Iterator[tuple[str, Fields]]:
    """Functions with the same shape share a statement, and so do symbols with the same signature."""
    alike = defaultdict[tuple[tuple[str, ...], Shape], list[str]](list)
    typed = defaultdict[tuple[str, ...], list[str]](list)
    for path, shape in shapes.records.items():
        alike[path[1:], shape].append(path[0])
    for (symbol, _), signature in shapes.signatures.items():
        if symbol != WHOLE:
            typed[signature].append(symbol)
    if shapes.tags:
        yield "shape", {"tags": shapes.tags}
    for (under, shape), functions in alike.items():
        yield "shape", _without_defaults({"of": functions, "under": under, **shape._asdict()})
    if wholes := shapes.signatures.get((WHOLE, 0)):
        yield "type", {"wholes": wholes}
    for (result, *arguments), symbols in typed.items():
        yield "type", _without_defaults({"of": symbols, "result": result, "arguments": arguments})


def _without_defaults(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value}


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
        raise error.within(place_of(match, group)) from None


def _style(match: re.Match[str]) -> Style:
    choices: dict[str, Container[object]] = {
        "case": CASES,
        "language": ("", ANY_LANGUAGE, *LANGUAGES),
        "longest": range(1, MAX_SENTENCE_WORDS + 1),
    }
    for name, value in (style := fields_in(match, Style._field_defaults)).items():
        if value not in choices.get(name, [value]):
            raise ReadError(f"bad field {name!r}", place_of(match, "json"))
    return Style(**style)


def _unquoted(text: str) -> str:
    return unquote(text) if re.fullmatch(DOUBLE_QUOTED, text) else text


def _phrase(phrase: str) -> str:
    return phrase if _is_plain_phrase(phrase) else quote(phrase)


def _family(family: str) -> str:
    return f"<{family if _is_plain_family(family) else quote(family)}>"


def _tail(term: Term, weight: float) -> str:
    return f"{{{LOGIC.write(term)}}}" + (f" {weight!r}" if weight else "")
