"""Generation on each task: the share of test meanings whose sentences parse back, BLEU, and speed.

python benchmarks/generation.py CORPORA [TASK]... [--dev]
"""

from corpora import Task, chosen_tasks, task_parser
from harness import command, percent, print_table, workspace
from sacrebleu import corpus_bleu

HEADER = ("Task", "Test meanings", "Parse back (%)", "BLEU", "Meanings/s", "Sampled pairs/s")
TASKS = ("scan-simple", "cogs", "geo-lambda", "geo-funql-de", "pizza", "home")
SAMPLES = 1000


def measure(name: str, task: Task) -> list[str]:
    meanings = [meaning for _, meaning in task.test]
    with workspace(task) as files:
        files.learn()
        start_up = min(command("generate", files.grammar, lines=meanings[:1]).seconds for _ in range(3))
        generated, sampled = (
            command("generate", files.grammar, lines=meanings),
            command("sample", files.grammar, "-n", SAMPLES),
        )
        answers = files.parse(generated.lines).lines
    # Another wording moves the positions that `cogs` writes, so meanings are compared as terms.
    read = task.notation.read
    marks = [answer and read(answer) is read(meaning) for answer, meaning in zip(answers, meanings, strict=True)]
    bleu = corpus_bleu(generated.lines, [task.sentences], force=True).score
    rates = (len(run.lines) / max(run.seconds - start_up, 0.01) for run in (generated, sampled))
    return [f"`{name}`", f"{len(meanings):,}", percent(marks), f"{bleu:.1f}", *(f"{rate:,.0f}" for rate in rates)]


if __name__ == "__main__":
    arguments = task_parser(__doc__, TASKS).parse_args()
    print_table(HEADER, (measure(name, task) for name, task in chosen_tasks(arguments)))
