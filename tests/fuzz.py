"""Fuzz one reader with atheris: `python tests/fuzz.py logic -max_total_time=120`. readers.py names them."""

import logging
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["semgram.notations", "semgram.grammar", "semgram.data", "semgram.export"]):
    from readers import READERS, check

    import semgram.export  # noqa: F401

if __name__ == "__main__":
    reader = sys.argv.pop(1)
    logging.disable()
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(READERS[reader][1]):
            Path(corpus, str(number)).write_text(sample, encoding="utf-8")
        atheris.Setup([*sys.argv, "-timeout=30", corpus], lambda data: check(reader, data.decode(errors="ignore")))
        atheris.Fuzz()
