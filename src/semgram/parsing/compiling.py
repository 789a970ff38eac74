"""Keeping compiled kernels on disk, and telling the user why the first run is slow."""

import logging
from contextlib import suppress
from functools import cache
from typing import Any

from numba.core import event

_log = logging.getLogger(__name__)
_kernels: list[Any] = []


def kept(kernel: Any) -> Any:
    """The numba function, cached beside the package or, if that folder is read-only, in the user's cache folder."""
    with suppress(RuntimeError):  # neither can be written
        kernel.enable_caching()
    _kernels.append(kernel)
    return kernel


class _Notice(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if (kernel := compilation.data["dispatcher"]) in _kernels:
            _announce(is_kept=bool(kernel.stats.cache_path))

    def on_end(self, compilation: Any) -> None:
        pass


@cache
def _announce(is_kept: bool) -> None:
    if is_kept:
        _log.info("Compiling the parser for this machine. This is done once, and takes about ten seconds.")
    else:
        _log.warning("Compiling the parser. To keep it for later runs, set NUMBA_CACHE_DIR to a writable folder.")


event.register("numba:compile", _Notice())
