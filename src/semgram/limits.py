"""Limits on input, set well above what real data needs. docs/limits.md lists them for users."""

from semgram.errors import LimitError

MAX_CATEGORY_SIZE = 500
MAX_CHART_NODES = 1 << 21
MAX_DEDUCTION_STEPS = 2_000_000
MAX_FILE_BYTES = 500_000_000
MAX_GENERATION_STEPS = 300_000
MAX_MEANING_CHARACTERS = 100_000
MAX_NESTING = 100
MAX_READINGS = 100_000
MAX_REDUCTION_STEPS = 200_000
MAX_SENTENCES = 1_000  # for one meaning
MAX_SENTENCE_CHARACTERS = 10_000
MAX_SENTENCE_WORDS = 250
MAX_TEACHING_STEPS = 20_000
MAX_TERM_SIZE = 20_000

# Tree grammars. docs/trees.md lists these.
MAX_EXAMPLE_CHILDREN = 100
MAX_EXAMPLE_SIZE = 5_000
MAX_LEARNING_STEPS = 12_000_000  # for one example
MAX_PAIR_WORDS = 100
MAX_RULE_DEPTH = 200  # also of an example to learn from, which may become a rule
MAX_STAGE_STEPS = 2_500_000
MAX_TREE_DEPTH = 1_000
MAX_TREE_RANK = 20
MAX_TREE_RULES = 100_000
MAX_TREE_STEPS = 2_000_000


class Budget:
    """The steps that one piece of work may take. Counting steps, unlike seconds, gives the same result everywhere."""

    error: type[Exception] = LimitError

    def __init__(self, steps: float, excuse: str) -> None:
        self.limit, self.spent, self.excuse = steps, 0, excuse

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise self.error(self.excuse)
