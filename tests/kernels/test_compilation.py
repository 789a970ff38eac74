import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import logging; logging.basicConfig(level="INFO")
from semgram.kernels.compilation import kernel
from called import change
print(kernel(lambda x: change(x))(1))
"""
CALLED = "from semgram.kernels.compilation import inner\nchange = inner(lambda x: x + {})"


@pytest.fixture
def outcome(write, tmp_path):
    """What a kernel in a read-only folder prints, and how often it says that it is compiled."""
    script = write("script.py", SCRIPT)
    write("__pycache__", "")  # a file in the place of a folder stops root from writing too

    def run(cache_folder, added=1):
        write("called.py", CALLED.format(added))
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / cache_folder))
        done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment)
        return done.stdout, done.stderr.count("Compiling")

    return run


def test_a_kernel_is_compiled_once_and_again_when_what_it_calls_changes(outcome):
    assert [outcome("home"), outcome("home"), outcome("home", added=2)] == [("2\n", 1), ("2\n", 0), ("3\n", 1)]


def test_a_kernel_runs_where_nothing_can_be_written(outcome):
    assert outcome("__pycache__") == ("2\n", 1)
