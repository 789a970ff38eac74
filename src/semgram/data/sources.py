"""From pairs in files or in memory to examples."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import regex

from semgram.data.corpus import Corpus, Example
from semgram.data.files import FilePath, is_text, read_text
from semgram.data.pairs import read_rows
from semgram.data.tables import ANY_COLUMNS, Columns, Row, numbered_lines
from semgram.data.tokens import plain_words
from semgram.errors import LimitError, Place, ReadError, SemgramError
from semgram.limits import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_WORDS
from semgram.notations import Notation, choose_notation
from semgram.notations.base import ALL_HEADS
from semgram.notations.json import Json, is_scalar
from semgram.terms import Term, hole
from semgram.terms.encodings import Encodings, composed

# A file, or any mixture of files and (sentence, meaning, optional label) rows or dictionaries.
# A meaning is text or a JSON value.
Source = FilePath | Iterable[FilePath | Sequence[object] | Mapping[str, object]]
# A file of sentences, or any mixture of sentences as `str` and files as `os.PathLike`.
Sentences = FilePath | Iterable[str | os.PathLike[str]]

_FAULTS_SHOWN = 5
_JSON_OPENERS = ("{", "[", '"')
_is_word = regex.compile(r"[\w .-]+").fullmatch
_log = logging.getLogger(__name__)


def read_corpus(
    pairs: Source, names: Source, notation: str | None, unordered: Sequence[str], columns: Columns
) -> Corpus:
    """The pairs, in the notation named or else the one that reads them, and the names in the same notation."""
    rows = list(_rows(pairs, columns))
    if not rows:
        raise ReadError("there are no pairs")
    if notation is None:
        _check_order(rows)
        notation = Json.name if _holds_json_values(rows) else None
    heads = unordered.split(",") if isinstance(unordered, str) else unordered
    chosen = choose_notation(
        [row.meaning or row.json for row in rows], notation, [head.strip() for head in heads if head]
    )
    _warn_of_header(rows)
    set_aside: list[Example] = []
    if not (examples := _examples(rows, chosen, chosen.read, set_aside)):
        _examples(rows, chosen, chosen.read)  # raises the error of any meaning past a limit
        raise LimitError(
            f"every sentence is longer than {MAX_SENTENCE_WORDS} words or {MAX_SENTENCE_CHARACTERS:,} characters"
        )
    _warn_of_absent_heads(chosen, rows)
    encodings = Encodings()
    examples = _in_one_encoding(examples, encodings)
    return Corpus(examples, _in_one_encoding(read_names(names, chosen), encodings), chosen, set_aside)


def read_examples(source: Source, notation: Notation, columns: Columns = ANY_COLUMNS) -> list[Example]:
    return _in_one_encoding(_examples(_rows(source, columns), notation, notation.read), Encodings())


def read_names(source: Source, notation: Notation) -> list[Example]:
    return _in_one_encoding(_examples(_rows(source, ANY_COLUMNS), notation, notation.read_name), Encodings())


def read_refusals(source: Sentences) -> list[Example]:
    """Sentences that must get no answer, each with a hole as its term. A file has one a line."""
    if isinstance(source, str | os.PathLike):
        file = os.fspath(source)
        if not (lines := list(numbered_lines(read_text(file)))):
            raise ReadError("the file holds no sentences", Place(file))
        return [Example(line.strip(), hole(), place=Place(file, number)) for number, line in lines]
    refusals = []
    for number, item in enumerate(source, 1):
        if isinstance(item, os.PathLike):
            refusals += read_refusals(item)
        elif not (isinstance(item, str) and is_text(item)):
            raise ReadError("expected a path, or a sentence in Unicode text", Place("", number))
        elif item.strip():
            refusals.append(Example(item.strip(), hole(), place=Place("", number)))
    return refusals


def read_meaning(meaning: object, notation: Notation) -> Term:
    """One meaning, which is text or a JSON value."""
    text = _text_of(meaning)
    if not is_text(text):
        raise ReadError("the meaning is not UTF-8 text")
    return notation.read(text)


def _text_of(meaning: object) -> str:
    return meaning if isinstance(meaning, str) else json.dumps(meaning, ensure_ascii=False)


def _rows(source: Source, columns: Columns) -> Iterator[Row]:
    for number, item in enumerate([source] if isinstance(source, str | os.PathLike) else source, 1):
        if isinstance(item, str | os.PathLike):
            yield from map(_tidied, read_rows(item, columns))
        else:
            yield _tidied(_row(item, columns, Place("", number, 1)))


def _row(item: Sequence[object] | Mapping[str, object], columns: Columns, place: Place) -> Row:
    if isinstance(item, Mapping):
        keys, values = list(map(str, item)), list(item.values())
        columns.require(positions := columns.find(keys), keys, Place("", place.line))
        item = [values[position] for position in positions if position is not None]
    match item:
        case [str(sentence), meaning, *rest] if len(rest) < 2:
            return Row(sentence, _text_of(meaning), "".join(str(label) for label in rest if label is not None), place)
    raise ReadError("expected a path, or a sentence with its meaning and an optional label", Place("", place.line))


def _tidied(row: Row) -> Row:
    """The row without spaces around its parts."""
    indent = len(row.meaning) - len(row.meaning.lstrip())
    place = replace(row.place, column=row.place.column + indent) if indent and row.place.column else row.place
    sentence, meaning, label = (text.strip() for text in row[:3])
    return Row(sentence, meaning, label, place, row.json)


def _holds_json_values(rows: Sequence[Row]) -> bool:
    """Whether some meanings are objects or lists in a JSON file, and no other looks like a formula."""
    has_formulas = any("(" in row.meaning and not row.meaning.startswith(_JSON_OPENERS) for row in rows)
    return not has_formulas and any(row.json.startswith(("{", "[")) for row in rows)


def _as_json_values(rows: Iterable[Row]) -> list[Row]:
    """The rows of JSON files with their meanings as the `json` notation reads them: `"greet"` is a string.

    Many tools store JSON inside a string, so a string that starts like an object, a list or a string is read as JSON.
    """
    rows = list(rows)
    strings = [row for row in rows if row.json.startswith('"')]
    if unclear := next((row for row in strings if is_scalar(row.meaning)), None):
        _log.warning(
            "%s: %s is read as a string; if it is not meant as one, remove its quote marks", unclear.place, unclear.json
        )
    files_of_values = {row.place.file for row in rows if row.json.startswith(("{", "["))}
    for row in strings:
        if row.meaning.startswith(_JSON_OPENERS) and row.place.file in files_of_values:
            _log.warning("%s: this string is read as the JSON in it; for a string, quote it once more", row.place)
            break
    return [
        row if not row.json or row.meaning.startswith(_JSON_OPENERS) else row._replace(meaning=row.json) for row in rows
    ]


def _in_one_encoding(examples: list[Example], encodings: Encodings) -> list[Example]:
    """Give each symbol and label the Unicode encoding that it first has, so that `é` is never two symbols."""
    add, labels = cache(encodings.add), dict[str, str]()
    return [
        example._replace(term=add(example.term), label=labels.setdefault(composed(example.label), example.label))
        for example in examples
    ]


def _examples(
    rows: Iterable[Row], notation: Notation, read: Callable[[str], Term], set_aside: list[Example] | None = None
) -> list[Example]:
    """The rows as examples. A row past a limit goes to `set_aside` if there is one, and is otherwise a fault."""
    examples, faults, read = list[Example](), list[SemgramError](), cache(read)
    for row in _as_json_values(rows) if isinstance(notation, Json) else rows:
        line = Place(row.place.file, row.place.line)
        if not (row.sentence and row.meaning):
            faults.append(ReadError(f"the {'meaning' if row.sentence else 'sentence'} is missing", line))
        elif not is_text(row.sentence + row.meaning + row.label):
            faults.append(ReadError("the row is not Unicode text: it holds half of a surrogate pair", line))
        else:
            try:
                text = row.meaning if notation.writes_positions else ""
                term = read(row.meaning)
                if set_aside is not None and _is_too_long(row.sentence):
                    set_aside.append(Example(row.sentence, term, row.label, line))
                else:
                    examples.append(Example(row.sentence, term, row.label, line, text))
            except SemgramError as error:
                if set_aside is not None and isinstance(error, LimitError):
                    set_aside.append(Example(row.sentence, hole(), row.label, line))
                else:
                    faults.append(_placed(error, row, notation))
    if faults:
        more = [f"and {len(faults) - _FAULTS_SHOWN:,} more"] if len(faults) > _FAULTS_SHOWN else []
        causes = [faults[0].cause, *map(str, faults[1:_FAULTS_SHOWN]), *more]
        raise type(faults[0])("\n".join(causes), faults[0].place)
    return examples


def _is_too_long(sentence: str) -> bool:
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        return True
    return len(sentence) > MAX_SENTENCE_WORDS and len(plain_words(sentence)) > MAX_SENTENCE_WORDS


def _placed(error: SemgramError, row: Row, notation: Notation) -> SemgramError:
    cause = f"{error.cause} (reading the meaning as {notation.name})"
    if row.place.column or not error.place.column:
        return type(error)(cause, error.place).within(row.place)
    return type(error)(f"column {error.place.column} of the meaning: {cause}", row.place)


def _check_order(rows: Sequence[Row]) -> None:
    """Refuse pairs that have the meaning first. They would raise no error, as `tokens` can read any sentence."""
    closers, sample = (")", "]", "}"), rows[:: len(rows) // 100 + 1]
    swapped = [row for row in sample if row.sentence.endswith(closers) and not row.meaning.endswith(closers)]
    if len(swapped) > 0.8 * len(sample):
        raise ReadError(
            "the sentences look like meanings, and the meanings do not; say which is which with --sentence-column "
            "and --meaning-column or, if they are right, give --notation",
            Place(swapped[0].place.file, swapped[0].place.line),
        )


def _warn_of_absent_heads(notation: Notation, rows: Sequence[Row]) -> None:
    for head in notation.unordered:
        if head != ALL_HEADS and not any(composed(head) in composed(row.meaning) for row in rows):
            _log.warning("no meaning has the unordered head %r", head)


def _warn_of_header(rows: Sequence[Row]) -> None:
    """Warn of a first row that may be a header with unknown names. It is kept, since it may also be a pair."""
    first, *others = rows
    is_odd = _is_word(first.meaning) and others and not any(_is_word(row.meaning) for row in others)
    if is_odd and first.place.file and first.place.line == 1 and not first.json:
        _log.warning(
            "%s: read as a pair; if it is a header, give its names as --sentence-column and --meaning-column",
            Place(first.place.file, 1),
        )
