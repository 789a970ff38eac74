"""The two tree learners on the paper's grammars and on ours: queries, time, and the size of the result.

python benchmarks/trees.py
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from harness import cpu_seconds, print_table, python

from semgram import trees

EXAMPLES = Path(__file__).parents[1] / "examples" / "trees"
ITS_FILE = 0

# A title, the target, the size up to which all members are examples, and the size up to which results are compared.
RUNS = (
    ("Example 8", "perfect", ITS_FILE, 127),
    ("Example 8", "perfect", 127, 255),
    ("Figure 1, trees", "meanings", ITS_FILE, 19),
    ("Figure 1, trees", "meanings", 11, 19),
    ("Figure 1, pairs", "sentences", ITS_FILE, 15),
    ("Figure 1, pairs", "sentences", 11, 15),
    ("booleans: rank 0", "targets/booleans", 4, 10),
    ("programs: rank 0", "targets/programs", 6, 12),
    ("mirror: rank 1", "targets/mirror", 6, 22),
    ("brackets: rank 1", "targets/brackets", 7, 17),
    ("twins: rank 1, copying", "targets/twins", 7, 23),
    ("stairs: rank 1, copying", "targets/stairs", 14, 200),
    ("crossing: rank 2", "targets/crossing", 8, 24),
    ("fibonacci: rank 2, copying", "targets/fibonacci", 28, 1000),
    ("counters: rank 3", "targets/counters", 13, 200),
    ("transfers: rank 3, copying", "targets/transfers", 14, 100),
    ("possessives: pairs", "targets/possessives", 5, 20),
    ("passives: pairs", "targets/passives", 5, 15),
)


def learn(name: str, given: int, approach: str, compared: int) -> None:
    """Print the figures of one run. Each has a process of its own, so that no cache is warm."""
    target = trees.load(EXAMPLES / f"{name}.grammar")
    examples = list(target.members(given)) or (EXAMPLES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    learner = trees.Learner(target, approach=approach)
    seconds = cpu_seconds(lambda: learner.add_all(examples))
    learned = learner.conjecture
    is_equal = set(learned.members(compared)) == set(target.members(compared)) and not learned.unfinished
    figures = f"{len(examples):,}", len(target.rules), len(learned.rules), f"{learner.queries:,}", f"{seconds:.2f}"
    print(*figures, compared if is_equal else "DIFFERS", sep="\n")


def rows(memory: list[float]) -> Iterator[list[str]]:
    for title, name, given, compared in RUNS:
        primal, dual = (python(__file__, name, given, approach, compared) for approach in trees.APPROACHES)
        memory += [primal.megabytes, dual.megabytes]
        both = [
            one if one == other else f"{one} / {other}" for one, other in zip(primal.lines, dual.lines, strict=True)
        ]
        yield [title, *both]


def shared_graph_seconds() -> float:
    target, start, tree = trees.load(EXAMPLES / "perfect.grammar"), time.process_time(), trees.read("b(a)")
    for _ in range(40):
        tree = trees.node("c", tree, tree)
    assert tree in target
    return time.process_time() - start


if __name__ == "__main__":
    if arguments := sys.argv[1:]:
        learn(arguments[0], int(arguments[1]), arguments[2], int(arguments[3]))
    else:
        megabytes: list[float] = []
        header = ("Target", "Examples", "Its rules", "Learned rules", "Queries", "Seconds", "Equal up to size")
        print_table(header, rows(megabytes))
        print(f"The largest process took {max(megabytes):.0f} MB.")
        print(f"Membership of the perfect tree of depth 40 took {1000 * shared_graph_seconds():.0f} ms.")
