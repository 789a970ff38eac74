"""Digests of what semgram learns, parses and generates. A change that should alter no result must alter no digest.

python benchmarks/digests.py CORPORA [TASK]... > before.txt
"""

import tempfile
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from corpora import EXAMPLES, chosen_tasks, task_parser

import semgram
from semgram import trees

TASKS = ("home", "geo-lambda", "geo-funql-th", "pizza", "scan-simple_p1", "reminder-25", "cogs")
SENTENCES, MEANINGS = 200, 30


def digest(values: Iterable[object]) -> str:
    return sha256("\n".join(map(repr, values)).encode()).hexdigest()[:12]


def digests(grammar: semgram.Grammar, test: list[tuple[str, ...]]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        grammar.save(path := Path(folder) / "saved.grammar")
        text, loaded = path.read_text("utf-8"), semgram.load(path)
    sentences = [sentence for sentence, *_ in test[:SENTENCES]]
    answers = [loaded.parse(sentence) for sentence in sentences]
    guesses = [loaded.parse(sentence, best=3, min_confidence=0) for sentence in sentences]
    found = {
        "file": [text],
        "answers": [(each.meaning, round(each.confidence, 6), each.reason) for each in answers],
        "guesses": [[reading.meaning for reading in each.readings] for each in guesses],
        "drawings": [each.explain() for each in guesses[:MEANINGS]],
        "generated": [loaded.generate(meaning, best=2).sentences for _, meaning, *_ in test[:MEANINGS]],
        "sampled": loaded.sample(MEANINGS),
    }
    return "  ".join(f"{name} {digest(values)}" for name, values in found.items())


def main() -> None:
    for name, task in chosen_tasks(task_parser(__doc__, TASKS).parse_args()):
        print(f"{name:16}", digests(task.learn(), task.test), flush=True)
    for name, learner in (("farm", "statistical"), ("farm", "exact"), ("tellier", "exact")):
        pairs = [tuple(line.split("\t")) for line in (EXAMPLES / f"{name}.tsv").read_text("utf-8").splitlines()]
        print(f"{name + ' ' + learner[:5]:16}", digests(semgram.learn(pairs, learner=learner), pairs), flush=True)
    for name in ("meanings", "perfect", "sentences"):
        examples, teacher = EXAMPLES / f"trees/{name}.txt", trees.load(EXAMPLES / f"trees/{name}.grammar")
        print(
            f"{name:16}", *(digest([str(trees.learn(examples, teacher, approach=each))]) for each in trees.APPROACHES)
        )


if __name__ == "__main__":
    main()
