"""semgram beside an intent classifier with a CRF slot tagger, on TOP's trees and on flat JSON commands.

python benchmarks/baseline.py CORPORA [TASK]... [--dev]
"""

import time
from collections.abc import Callable
from functools import partial

from corpora import Task, chosen_tasks, task_parser
from harness import load_kernels, percent, print_table
from tagger import Frame, IntentAndSlots

from semgram.terms import RECORD, Kind, Term, apply, bag, constant, role, string

TASKS = ("reminder-25", "reminder", "reminder-25-flat", "reminder-flat", "home-flat")
HEADER = (
    *("Task", "Training pairs", "semgram right (%)", "Baseline right (%)"),
    *("semgram learning (s)", "Baseline learning (s)", "semgram (ms a sentence)", "Baseline (ms a sentence)"),
)

Parse = Callable[[str], str | None]


def learn_semgram(task: Task) -> Parse:
    parse = partial(task.learn().parse, min_confidence=0)
    return lambda sentence: parse(sentence).meaning


def learn_baseline(task: Task) -> Parse:
    notation = task.notation
    read, write = {"top": (_top_frame, _top_term), "json": (_json_frame, _json_term)}[notation.name]
    examples = [(sentence, read(notation.read(meaning))) for sentence, meaning in task.train]
    model = IntentAndSlots(examples, {phrase: notation.read(meaning) for phrase, meaning, *_ in task.names})
    return lambda sentence: notation.write(write(model.parse(sentence)))


def _top_frame(term: Term) -> Frame:
    """The outermost intent and the innermost slots."""
    (intent,) = (member.label for member in term.members(Kind.BAG) if member.is_symbol)
    slots = [(part.head.label, value) for part in term.subterms() for value in part.arguments]
    return Frame(intent, [(slot, value) for slot, value in slots if value.kind is Kind.STRING])


def _top_term(frame: Frame) -> Term:
    return bag(RECORD, [constant(frame.intent), *(apply(role(slot), value) for slot, value in frame.slots)])


def _json_frame(term: Term) -> Frame:
    call = dict(_fields(term))
    return Frame(call["name"].label, _fields(call["arguments"]))


def _json_term(frame: Frame) -> Term:
    return _record({"name": string(frame.intent), "arguments": _record(dict(frame.slots))})


def _fields(term: Term) -> list[tuple[str, Term]]:
    return [(member.head.label, member.arguments[0]) for member in term.members(Kind.BAG) if member.arguments]


def _record(fields: dict[str, Term]) -> Term:
    return bag(RECORD, [apply(role(key), value) for key, value in fields.items()])


def score(learn: Callable[[Task], Parse], task: Task) -> tuple[str, str, str]:
    start = time.process_time()
    parse = learn(task)
    parse(task.train[0][0])
    learned = time.process_time()
    answers = list(map(parse, task.sentences))
    milliseconds = 1000 * (time.process_time() - learned) / len(answers)
    return percent(task.marks(answers)), f"{learned - start:.1f}", f"{milliseconds:.2f}"


def measure(name: str, task: Task) -> list[str]:
    columns = zip(score(learn_semgram, task), score(learn_baseline, task), strict=True)
    return [f"`{name}`", f"{len(task.train):,}", *(cell for pair in columns for cell in pair)]


if __name__ == "__main__":
    arguments = task_parser(__doc__, TASKS).parse_args()
    load_kernels()
    print_table(HEADER, (measure(name, task) for name, task in chosen_tasks(arguments)))
