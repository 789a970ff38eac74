"""The membership oracle's memory. Each question is asked once, and its answer can go straight to a file.

    semgram answers 1
    c(a, a)<TAB>yes

The answer ends its line, so a line that an interrupt cut short never reads as another answer.
"""

import os
from collections.abc import Callable
from pathlib import Path

from semgram.data.files import FilePath, append_text, check_output, read_text, write_text
from semgram.errors import Place, ReadError, located
from semgram.trees.text import read_phrase, write_phrase
from semgram.trees.tree import Phrase

_HEADER = "semgram answers 1"
_ANSWERS = {"yes": True, "y": True, "no": False, "n": False}


class Oracle:
    def __init__(self, judge: Callable[[Phrase], bool], file: FilePath | None = None) -> None:
        self._judge, self._file = judge, file
        self.saved = {} if file is None else _open_answers(file)
        self.answers: dict[Phrase, bool] = {}  # to this run's questions, so that a resumed run goes the same way
        self.accepted: list[Phrase] = []
        self.queries = 0  # the questions that reached the judge

    def ask(self, phrase: Phrase) -> bool:
        if (answer := self.answers.get(phrase)) is None:
            answer = self.answers[phrase] = self.saved[phrase] if phrase in self.saved else self._query(phrase)
            if answer:
                self.accepted.append(phrase)
        return answer

    def _query(self, phrase: Phrase) -> bool:
        answer = self._judge(phrase)
        self.queries += 1
        if self._file is not None:
            append_text(self._file, f"{write_phrase(phrase)}\t{'yes' if answer else 'no'}\n")
        return answer


def read_answer(text: str) -> bool | None:
    return _ANSWERS.get(text.strip().lower())


def _open_answers(file: FilePath) -> dict[Phrase, bool]:
    """The answers in a file, which is left ready for more."""
    check_output(file)
    name = os.fspath(file)
    text = read_text(file) if Path(file).exists() else ""
    header, *lines = text.split("\n")
    if text.strip() and header.strip() != _HEADER:
        raise ReadError(f"this is not a file of answers, whose first line is '{_HEADER}'", Place(name))
    if lines and read_answer(lines[-1].rpartition("\t")[2]) is None:
        lines.pop()  # empty, or cut short
    answers: dict[Phrase, bool] = {}
    for number, line in enumerate(lines, 2):
        question, _, reply = line.rstrip().rpartition("\t")
        if line.strip():
            with located(Place(name, number)):
                if (answer := read_answer(reply)) is None:
                    raise ReadError("expected a tab and yes or no at the end of the line")
                answers[read_phrase(question)] = answer
    if not text.strip() or not text.endswith("\n"):
        write_text(file, "\n".join([_HEADER, *lines, ""]))
    return answers
