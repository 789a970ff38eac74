import errno
import os
import signal
import subprocess

import pytest
from helpers import COMMAND, FARM_PAIRS, GOATS

import semgram


@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")], ids=repr)
def test_trouble_while_saving_leaves_the_old_file_whole(run, goats, monkeypatch, trouble):
    def fail(descriptor):
        raise trouble

    monkeypatch.setattr(os, "fsync", fail)
    failed = run("learn", FARM_PAIRS, "-o", goats)
    assert failed.exit_code == (2 if isinstance(trouble, OSError) else 130)
    assert (goats.read_text(), list(goats.parent.iterdir())) == (GOATS, [goats])


def test_saving_keeps_a_link_and_the_files_permissions(goats, tmp_path):
    goats.chmod(0o600)
    (tmp_path / "link").symlink_to(goats)
    semgram.load(goats).save(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (goats.stat().st_mode & 0o777, goats.read_text().splitlines()[0]) == (0o600, "semgram grammar 2")


@pytest.mark.parametrize("option", ["--names", "--start-from"])
def test_no_input_is_overwritten_under_another_name(run, goats, tmp_path, option):
    os.link(goats, tmp_path / "same")
    refused = run("learn", FARM_PAIRS, option, goats, "-o", tmp_path / "same")
    assert "overwrite an input" in refused.stderr
    assert goats.read_text() == GOATS


def test_a_malformed_meaning_stops_learn_before_it_writes(run, write, goats):
    assert run("learn", write("bad.tsv", FARM_PAIRS.read_text() + "Ann runs\trun(ann\n"), "-o", goats).exit_code == 2
    assert goats.read_text() == GOATS


@pytest.fixture
def parser(goats, farm):
    """`semgram parse` on pipes, once it has given its first answer."""
    pipe = subprocess.PIPE
    # A shell starts its background jobs with interrupts ignored, and their children would inherit that.
    options = {"bufsize": 0, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
    with subprocess.Popen([*COMMAND, "parse", goats], stdin=pipe, stdout=pipe, stderr=pipe, **options) as process:
        process.stdin.write(b"ann bleats\n")
        assert process.stdout.readline() == b"bleat(ann)\n"  # so answers are flushed as they come
        yield process


def test_a_closed_pipe_ends_quietly(parser):
    parser.stdout.close()
    parser.stdin.write(b"ann bleats\n")
    assert (parser.wait(60), parser.stderr.read()) == (141, b"")


def test_an_interrupt_ends_quietly(parser):
    parser.send_signal(signal.SIGINT)
    assert (parser.wait(60), parser.stderr.read()) == (130, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output_is_an_error(goats):
    with open("/dev/full", "w") as full:
        shown = subprocess.run([*COMMAND, "show", goats], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (shown.returncode, shown.stderr) == (2, "error: No space left on device\n")


def test_the_streams_are_utf8_in_any_locale(write):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shown = subprocess.run([*COMMAND, "show", write("g", "zoé => S {zoé}")], capture_output=True, env=ascii_only)
    assert shown.stdout.decode().startswith("zoé => S {zoé}\n")
