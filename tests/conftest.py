"""Fixtures that every test may use. Plain helpers are in helpers.py."""

import pytest
from click.testing import CliRunner
from helpers import EXAMPLES, FARM_PAIRS, GOATS
from hypothesis import HealthCheck, settings

import semgram
from semgram import cli

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def run():
    """Runs the command in this process: `run("parse", path, input="...")` has `exit_code`, `stdout` and `stderr`."""

    def invoke(*arguments, input=None):
        return CliRunner().invoke(cli.semgram, list(map(str, arguments)), input=input, catch_exceptions=False)

    return invoke


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a new file, and gives its path."""

    def write_file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


@pytest.fixture
def grammar_of(write):
    """Loads a grammar from its text."""
    return lambda text: semgram.load(write("written.grammar", text))


@pytest.fixture
def goats(write):
    """The file of a small hand-written lexicon."""
    return write("goats.grammar", GOATS)


@pytest.fixture(scope="session")
def home():
    """The grammar of examples/home.jsonl."""
    return semgram.learn(EXAMPLES / "home.jsonl", names=EXAMPLES / "home-names.tsv")


@pytest.fixture(scope="session")
def farm(tmp_path_factory):
    """The file of the grammar learned from examples/farm.tsv."""
    path = tmp_path_factory.mktemp("farm") / "farm.grammar"
    semgram.learn(FARM_PAIRS).save(path)
    return path
