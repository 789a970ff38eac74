"""Reading and writing whole text files, with errors that name the file and the cause."""

import gzip
import os
import re
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from semgram.errors import LimitError, Place, ReadError, SemgramError
from semgram.limits import MAX_FILE_BYTES

FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """The UTF-8 text of a file, gzipped if its name says so, with every line ending as a newline."""
    name = os.fspath(path)
    try:
        with gzip.open(name) if name.lower().endswith(".gz") else open(name, "rb") as file:
            content = bytearray()
            while len(content) <= MAX_FILE_BYTES and (block := file.read(1 << 20)):
                content += block
    except (OSError, EOFError, zlib.error) as error:
        raise ReadError(f"cannot read the file: {getattr(error, 'strerror', None) or error}", Place(name)) from None
    if len(content) > MAX_FILE_BYTES:
        raise LimitError(f"the file is larger than {MAX_FILE_BYTES // 10**6} MB", Place(name))
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ReadError("the file is not UTF-8 text; save it as UTF-8", Place(name, line)) from None


def read_lines(text: str, file: str, read: Callable[[str], None]) -> None:
    """Give each line to `read`, and add the file and line to its errors."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            read(line)
        except SemgramError as error:
            raise error.within(Place(file, number)) from None


def is_text(text: str) -> bool:
    """Whether UTF-8 can encode it. Python reads the bytes of other encodings in arguments as lone surrogates."""
    return text.isascii() or not re.search("[\ud800-\udfff]", text)


def check_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse, before any work is done for it, a path that cannot be written or that is one of the inputs."""
    target = Path(path)
    with _writing(path):
        if target.is_file() and any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise SemgramError("the output would overwrite an input; choose another name", Place(os.fspath(path)))
        if target.is_file() or target.is_dir():
            target.open("r+b").close()
        if target.is_file() or not target.exists():
            tempfile.TemporaryFile(dir=target.resolve().parent).close()


def write_text(path: FilePath, text: str) -> None:
    """Write a file whole or not at all: an interrupt or a full disk leaves the old one as it was."""
    target, content = Path(path), text.encode()
    if target.suffix.lower() == ".gz":
        content = gzip.compress(content, mtime=0)
    with _writing(path):
        if target.exists() and not target.is_file():  # a device or a pipe is not ours to replace
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)


def append_text(path: FilePath, text: str) -> None:
    opener = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    with _writing(path), opener(path, "ab") as file:
        file.write(text.encode())


@contextmanager
def _writing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SemgramError(f"cannot write the file: {error.strerror}", Place(os.fspath(path))) from None


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
