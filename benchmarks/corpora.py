"""The published corpora as tasks. docs/benchmarks.md gives their sources and the folder's layout.

    python benchmarks/corpora.py CORPORA [TASK]... [--dev] [--export FOLDER]

From another benchmark: `load(folder, "geo-lambda")`.
"""

import argparse
import fnmatch
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from semgram import Columns, Grammar, SemgramError, learn
from semgram.data.files import read_text
from semgram.data.pairs import read_rows
from semgram.notations import Notation, choose_notation
from semgram.terms import Kind, fill, string

Rows = list[tuple[str, ...]]

EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass(frozen=True)
class Task:
    """Rows of (sentence, meaning), and of (phrase, meaning, optional class) for the names."""

    train: Rows
    test: Rows
    names: Rows = field(default_factory=list)
    unordered: tuple[str, ...] = ()
    refuse: list[str] = field(default_factory=list)  # test sentences that must get no answer
    is_caseless: bool = False  # its labels copy the sentences' words in another letter case

    @cached_property
    def notation(self) -> Notation:
        return choose_notation([meaning for _, meaning in self.train], unordered=self.unordered)

    @property
    def sentences(self) -> list[str]:
        return [sentence for sentence, _ in self.test]

    def learn(self) -> Grammar:
        return learn(self.train, names=self.names, unordered=self.unordered)

    def marks(self, answers: Sequence[str | None]) -> list[bool]:
        """Whether the answer to each test sentence is right."""
        return [self.is_right(answer, meaning) for answer, (_, meaning) in zip(answers, self.test, strict=True)]

    def development(self, fold: int = 0) -> "Task":
        """The task with every fifth training pair held out in place of the test set."""
        train = [row for at, row in enumerate(self.train) if at % 5 != fold]
        return replace(self, train=train, test=self.train[fold::5], refuse=[])

    def is_right(self, answer: str | None, meaning: str) -> bool:
        """Exact match, by the metric that is published for the corpus."""
        if not answer or self.notation.name == "cogs":
            return answer == meaning
        try:
            return self._compared(answer) is self._compared(meaning)
        except SemgramError:
            return False

    def _compared(self, meaning: str):
        term = self.notation.read(meaning)
        texts = [symbol for symbol in term.symbols() if symbol.kind is Kind.STRING]
        if self.notation.name != "top":
            return fill(term, {text: string(text.label.casefold()) for text in texts if self.is_caseless})
        # TOP's trees put spaces around marks and clitics where the sentences have none.
        return fill(term, {text: string(text.label.replace(" ", "")) for text in texts})

    def export(self, folder: Path) -> None:
        """Write train.tsv, test.tsv and, if there are names, names.tsv."""
        folder.mkdir(parents=True, exist_ok=True)
        for part in ("train", "test", "names"):
            if rows := getattr(self, part):
                (folder / f"{part}.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def _file(path: Path) -> Path:
    return path if path.exists() else path.with_name(f"{path.name}.gz")


def _text(path: Path) -> str:
    return read_text(_file(path))


def _pairs(path: Path, *columns: str) -> Rows:
    return [(row.sentence, row.meaning.strip()) for row in read_rows(_file(path), Columns(*columns))]


def _two_files(pattern: str, test: str, folder: Path) -> Task:
    return Task(_pairs(folder / pattern.format("train")), _pairs(folder / pattern.format(test)))


def _geo_lambda(folder: Path) -> Task:
    train = [pair for fold in range(10) for pair in _pairs(folder / f"geoquery-lambda/fold{fold}.ccg")]
    entries = (line.partition(":- NP :") for line in _text(folder / "geoquery-entities/np-list.lex").splitlines())
    names: Rows = [(phrase.strip(), meaning.strip()) for phrase, _, meaning in entries if meaning]
    return Task(train, _pairs(folder / "geoquery-lambda/test.ccg"), names)


def _funql_records(path: Path) -> Iterator[dict[str, str]]:
    """Blocks of `key:value` lines. The key of a production is `*n`."""
    for block in _text(path).strip().split("\n\n"):
        yield dict(line.split(":", 1) for line in block.strip().splitlines())


def _geo_funql(language: str, folder: Path) -> Task:
    records = _funql_records(folder / f"geoquery-funql/geoFunql-{language}.corpus")
    pairs = {record["id"]: (record["nl"], record["mrl"]) for record in records}
    train, test = (_text(folder / f"geoquery-funql/{part}.ids").split() for part in ("train", "test"))
    names: Rows = []
    for record in _funql_records(folder / f"geoquery-entities/geoFunql-{language}.init.corpus"):
        kind, _, name = record["*n"].partition(" -> ")
        if "'" in name:
            names.append((record["nl"], "'" + name.split("'")[1].strip() + "'", kind))
    return Task([pairs[key] for key in train], [pairs[key] for key in test], names)


def _eve_sexpr(meaning: str) -> str:
    """`lambda $0_{ev}.f(a,$0)` as `(lambda $0:ev (f a $0))`."""
    pieces, open_lambdas = [], [0]  # a lambda closes where the argument that it starts does
    for name, kind, head, mark, leaf in re.findall(
        r"lambda (\$\d+)_\{(.*?)\}\.|([^\s(),]+)\(|([,)])|([^\s(),]+)", meaning
    ):
        if name:
            pieces.append(f"(lambda {name}:{kind} ")
            open_lambdas[-1] += 1
        elif head:
            pieces.append(f"({head} ")
            open_lambdas.append(0)
        elif mark:
            pieces.append(")" * open_lambdas.pop() + mark.replace(",", " "))
            open_lambdas += [0] * (mark == ",")
        else:
            pieces.append(leaf)
    return "".join(pieces) + ")" * open_lambdas[0]


def _eve(folder: Path) -> Task:
    def session(number: int) -> Rows:
        text = _text(folder / f"childes-eve/trainPairs.filtered.ready_{number}")
        sentences, meanings = (re.findall(rf"(?m)^{key}: (.*)", text) for key in ("Sent", "Sem"))
        return list(zip(sentences, map(_eve_sexpr, meanings), strict=True))

    return Task([pair for number in range(1, 20) for pair in session(number)], session(20))


def _pizza(folder: Path) -> Task:
    names: Rows = []
    for catalog in sorted((folder / "pizza/catalogs").iterdir()):
        for phrase, meaning in _pairs(catalog):
            head, *values = re.split(r"[(,]", meaning.removesuffix(")"))
            names.append((phrase, f"({head.upper()} {' '.join(values)} )"))
    train, test = (
        _pairs(folder / f"pizza/PIZZA_{part}.json", f"{part}.SRC", f"{part}.EXR") for part in ("dev", "test")
    )
    return Task(train, test, names, ("all",))


def _reminder(train: str, meaning_column: str, folder: Path) -> Task:
    return Task(
        _pairs(folder / f"topv2-reminder/reminder_{train}.tsv", "utterance", meaning_column),
        _pairs(folder / "topv2-reminder/reminder_test.tsv", "utterance", "semantic_parse"),
    )


def _reminder_sample(folder: Path) -> Task:
    """Every twentieth pair of the full training set: `reminder-25` has far more of the rare slots than users do."""
    task = TASKS["reminder"](folder)
    return replace(task, train=task.train[::20])


def _home(folder: Path) -> Task:
    names: Rows = [row[:3] for row in read_rows(EXAMPLES / "home-names.tsv", Columns())]
    return Task(_pairs(EXAMPLES / "home.jsonl"), _pairs(EXAMPLES / "home-test.jsonl"), names)


def _folder(name: str, folder: Path) -> Task:
    """train.tsv and test.tsv, with any names.tsv and refuse.txt."""
    path = folder / name
    names: Rows = [row[:3] for row in read_rows(file, Columns())] if (file := path / "names.tsv").exists() else []
    refuse = _text(file).splitlines() if (file := path / "refuse.txt").exists() else []
    return replace(
        _two_files(name + "/{}.tsv", "test", folder), names=names, refuse=refuse, is_caseless=name != "snips"
    )


def _flat(name: str, as_call: Callable[[str, str], dict | None], folder: Path) -> Task:
    """The pairs of another task that are one call with plain arguments, as JSON."""

    def flattened(rows: Rows) -> Rows:
        return [(row[0], json.dumps(call, ensure_ascii=False)) for row in rows if (call := as_call(*row))]

    task = TASKS[name](folder)
    return replace(task, train=flattened(task.train), test=flattened(task.test))


def _only_call(sentence: str, meaning: str) -> dict | None:
    first, *others = json.loads(meaning)
    return None if others else first


def _top_call(sentence: str, meaning: str) -> dict | None:
    """A tree with one intent and no slot twice. Its texts are spaced as in the sentence."""
    intent, *nested = re.findall(r"\[IN:(\S+)", meaning)
    slots = re.findall(r"\[SL:(\S+) ([^\[\]]+) \]", meaning)
    typed = {slot.lower(): re.search(" *".join(map(re.escape, text.split())), sentence) for slot, text in slots}
    if nested or len(typed) < len(slots) or not all(typed.values()):
        return None
    return {"name": intent.lower(), "arguments": {slot: match[0] for slot, match in typed.items()}}


TASKS: dict[str, Callable[[Path], Task]] = {
    **{
        f"scan-{split}": partial(_two_files, f"scan/tasks_{{}}_{split}.txt", "test")
        for split in ("simple", "simple_p1", "length", "addprim_jump", "addprim_turn_left", "template_around_right")
        + ("mcd1", "mcd2", "mcd3")
    },
    **{name: partial(_two_files, name + "/{}.tsv", "gen") for name in ("cogs-varfree", "cogs")},
    "geo-lambda": _geo_lambda,
    **{f"geo-funql-{language}": partial(_geo_funql, language) for language in ("en", "de", "th")},
    **{
        f"geo-{split}": partial(_two_files, f"geoquery-funql-splits/nqg/{split}.{{}}.tsv", "test")
        for split in ("standard", "template", "length", "tmcd")
    },
    "atis": partial(_two_files, "atis-lambda-anon/atis_{}.tsv", "test"),
    "eve": _eve,
    "pizza": _pizza,
    "reminder-25": partial(_reminder, "train_25spis", "seqlogical"),
    "reminder": partial(_reminder, "train", "semantic_parse"),
    "reminder-sample": _reminder_sample,
    **{f"{name}-flat": partial(_flat, name, _top_call) for name in ("reminder-25", "reminder")},
    **{name: partial(_folder, name) for name in ("home-assistant", "hwu", "snips")},
    "home": _home,
    "home-flat": partial(_flat, "home", _only_call),
}


def load(folder: Path, name: str, dev: bool = False) -> Task:
    try:
        task = TASKS[name](Path(folder))
    except (SemgramError, OSError) as error:
        raise SystemExit(f"cannot load {name}: {error}") from None
    return task.development() if dev else task


def task_parser(description: str | None, default: Sequence[str] = ("*",)) -> argparse.ArgumentParser:
    """A command line with the arguments that `chosen_tasks` reads."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder of published corpora")
    parser.add_argument("tasks", nargs="*", default=default, help=f"names or patterns (default: {' '.join(default)})")
    parser.add_argument("--dev", action="store_true", help="test on every fifth training pair, held out")
    return parser


def matching(patterns: Sequence[str], names: Sequence[str] = tuple(TASKS)) -> list[str]:
    if unknown := [pattern for pattern in patterns if not fnmatch.filter(names, pattern)]:
        raise SystemExit(f"nothing matches {unknown[0]}; the choices are {', '.join(names)}")
    return list(dict.fromkeys(name for pattern in patterns for name in fnmatch.filter(names, pattern)))


def chosen_tasks(arguments: argparse.Namespace) -> Iterator[tuple[str, Task]]:
    return ((name, load(arguments.corpora, name, arguments.dev)) for name in matching(arguments.tasks))


def main() -> None:
    parser = task_parser(__doc__)
    parser.add_argument("--export", type=Path, metavar="FOLDER", help="write each task's TSV files under this folder")
    arguments = parser.parse_args()
    print("| Task | Notation | Training pairs | Test pairs | Names |\n|---|---|---:|---:|---:|")
    for name, task in chosen_tasks(arguments):
        print(f"| `{name}` | `{task.notation.name}` | {len(task.train):,} | {len(task.test):,} | {len(task.names):,} |")
        if arguments.export:
            task.export(arguments.export / name)


if __name__ == "__main__":
    main()
