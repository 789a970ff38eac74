"""Keeping compiled kernels on disk, and telling the user why the first run is slow."""

import logging
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from numba.core import event
from numba.core.dispatcher import Dispatcher

_log = logging.getLogger(__name__)
_kernels: list[Any] = []


def kept(kernel: Any) -> Any:
    """The numba function, cached beside the package or, if that folder is read-only, in the user's cache folder."""
    with suppress(OSError, RuntimeError):  # there is no source to read, or neither folder can be written
        kernel.py_func.__qualname__ += f"_{_fingerprint(kernel.py_func.__globals__)}"  # the cache files take this name
        kernel.enable_caching()
    _kernels.append(kernel)
    return kernel


def _fingerprint(namespace: dict[str, Any]) -> str:
    """A hash of the other modules' functions and the numbers that a kernel can reach.

    Numba notices only changes in the kernel's own file, so after an upgrade it would run what was compiled before.
    """
    digest, namespaces = blake2b(digest_size=4), [namespace]
    for each in namespaces:  # it grows
        digest.update(Path(each["__file__"]).read_bytes())
        for name, value in each.items():
            if isinstance(value, int | float):
                digest.update(f"{name}={value}".encode())
            elif isinstance(value, Dispatcher) and not any(value.py_func.__globals__ is seen for seen in namespaces):
                namespaces.append(value.py_func.__globals__)
    return digest.hexdigest()


class _Notice(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if (kernel := compilation.data["dispatcher"]) in _kernels:
            _announce(is_kept=bool(kernel.stats.cache_path))

    def on_end(self, compilation: Any) -> None:
        pass


@cache
def _announce(is_kept: bool) -> None:
    if is_kept:
        _log.info("Compiling the parser for this machine. This is done once, and takes 10 to 20 seconds.")
    else:
        _log.warning("Compiling the parser. To keep it for later runs, set NUMBA_CACHE_DIR to a writable folder.")


event.register("numba:compile", _Notice())
