"""Makes the grammar files of format 1 and their answers: `python tests/format_fixtures.py`.

Once a release has shipped, its fixtures stay as they are, and a new format gets a folder of its own.
"""

import json

from helpers import EXAMPLES, FARM_PAIRS, FIXTURES

import semgram
from semgram import trees

FOLDER = FIXTURES / "format1"

EVERY_STATEMENT = r"""
notation call {"comma": " , "}
Ann => NP {ann}
Paris => <city> {paris}
<city> => NP {@}
<song> => Title {@}
<count> => Number {@}
open <song> text -1 {"case": "lower"}
open <count> number
saw => (S\NP)/NP {\y x.see(x,y)} 1.5
saw => (S\NP)/NP {\y x.cut(x,y)}
play => S/Title {\x.play(x)}
wait => S/Number {\x.wait(x)}
goats => N {goat}
rule N -> NP {\x.plural(x)} -1
start S
start NP {\x.ask(x)} -2
skip please -0.5
set skip-unknown -4
"""
TREES = "start I\nI -> C(A)\nC(x1) -> C(c(x1, x1)) | x1\nA -> b(A) | a\n"


def answers(path, inputs):
    """What a grammar file makes of each input."""
    if path.stem == "trees":
        return {tree: bool(trees.load(path).derive(tree)) for tree in inputs}
    results = semgram.load(path).parse_all(inputs, best=2)
    return {
        result.sentence: [[each.meaning, round(each.confidence, 3)] for each in result.readings] for result in results
    }


def main():
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "written.grammar").write_text(EVERY_STATEMENT, encoding="utf-8")
    commands = [json.loads(line)["sentence"] for line in (EXAMPLES / "home-test.jsonl").read_text("utf-8").splitlines()]
    fixtures = {
        "statistical.grammar.gz": (
            semgram.learn(EXAMPLES / "home.jsonl", names=EXAMPLES / "home-names.tsv"),
            [*commands[::2], "purple monkey dishwasher"],
        ),
        "exact.grammar": (semgram.learn(FARM_PAIRS, learner="exact"), ["Cy feeds Ann", "Di sings", "sings Di"]),
        "written.grammar": (
            semgram.load(FOLDER / "written.grammar"),
            ["Ann saw Paris", "please play Hey Jude", "wait 12", "goats", "Ann saw hairy goats"],
        ),
        "trees.grammar": (trees.TreeGrammar.from_text(TREES), ["c(b(a), b(a))", "c(a, b(a))"]),
    }
    for name, (grammar, _) in fixtures.items():
        grammar.save(FOLDER / name)
    recorded = {name: answers(FOLDER / name, inputs) for name, (_, inputs) in fixtures.items()}
    (FOLDER / "answers.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
