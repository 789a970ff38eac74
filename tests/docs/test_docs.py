"""The sessions in the README and under docs/ run as shown.

Each page runs in a new folder that holds `examples`. In a `console` block, a line that starts with `$ ` is a command
and the lines below it are its output, where `...` stands for anything; a command with nothing below it need only
succeed. `pycon` blocks are doctests. A block with `title="name"` after its language is saved under that name.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

BLOCK = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    if re.search("^```(console|pycon)$", page.read_text(encoding="utf-8"), re.MULTILINE)
]


def execute(command, run):
    """The exit status, and both output streams. A plain call of semgram stays in this process, which is far quicker."""
    words = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    program, *arguments = words
    if program == "semgram" and not any(set(argument) <= set("|&;<>") for argument in arguments if argument):
        result = run(*arguments)
        return result.exit_code, result.output
    script = f'semgram() {{ {shlex.quote(sys.executable)} -m semgram "$@"; }}\n{command}'
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    process = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env={**os.environ, "PYTHONPATH": paths},
    )
    return process.returncode, process.stdout


def timeless(text):
    return re.sub(r"\b\d+\.\d+ s\b", "some seconds", text)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_the_page_runs_as_shown(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, title, text in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
            session.globs = names  # a copy would leave earlier blocks' functions with stale names
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(session, clear_globs=False).failed
        for command, shown in COMMAND.findall(text) if language == "console" else ():
            status, output = execute(command, run)
            is_as_shown = doctest.OutputChecker().check_output(timeless(shown), timeless(output), FLAGS)
            assert is_as_shown if shown.strip() else status == 0, f"$ {command}\n{output}"
