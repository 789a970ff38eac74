"""How inner loops are compiled and cached on disk, and the small functions that they all use."""

import logging
from collections.abc import Callable, Hashable
from contextlib import suppress
from enum import EnumType
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.core import event
from numba.core.dispatcher import Dispatcher
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from semgram.terms import constant

Array = NDArray[Any]
Record = Any  # an element of a structured array; in a kernel its fields are attributes

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Key = TypeVar("_Key", bound=Hashable)

IMPOSSIBLE = -1e9

_log = logging.getLogger(__name__)
_kernels: list[Any] = []


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It cannot allocate arrays: counting references would double its time."""
    return cast(_Function, _cached(njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function)))


def inner(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    options = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = njit(**options)(function)
    resolve = compiled.get_call_template
    # Numba would compile it again for each constant and width of integer that it is called with.
    compiled.get_call_template = lambda arguments, keywords: resolve(tuple(map(_widened, arguments)), keywords)
    return cast(_Function, compiled)


def _widened(argument: Any) -> Any:
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)


def _cached(kernel: Any) -> Any:
    """The numba function, cached beside the package or, if that folder is read-only, in the user's cache folder."""
    with suppress(OSError, RuntimeError):  # there is no source to read, or neither folder can be written
        kernel.py_func.__qualname__ += f"_{_fingerprint(kernel.py_func.__globals__)}"  # the cache files take this name
        kernel.enable_caching()
    _kernels.append(kernel)
    return kernel


def _fingerprint(namespace: dict[str, Any]) -> str:
    """A hash of what a kernel's code depends on, given the globals of its module.

    It covers the source of that module and of each module whose compiled functions it imports, directly or not, and the
    numbers and enums that they have defined or imported so far. Numba notices only changes in the kernel's own file, so
    after an upgrade it would otherwise run what was compiled before.
    """
    digest, namespaces = blake2b(digest_size=4), [namespace]
    for each in namespaces:  # the list grows as other modules are reached
        digest.update(Path(each["__file__"]).read_bytes())
        for name, value in each.items():
            if isinstance(value, int | float | EnumType):
                digest.update(f"{name}={list(value) if isinstance(value, EnumType) else value}".encode())
            elif isinstance(value, Dispatcher) and not any(value.py_func.__globals__ is seen for seen in namespaces):
                namespaces.append(value.py_func.__globals__)
    return digest.hexdigest()


class _Notice(event.Listener):  # type: ignore[misc]
    """Tells the user why the first run is slow."""

    def on_start(self, compilation: Any) -> None:
        if (kernel := compilation.data["dispatcher"]) in _kernels:
            _announce(is_cached=bool(kernel.stats.cache_path))

    def on_end(self, compilation: Any) -> None:
        pass


@cache
def _announce(is_cached: bool) -> None:
    if is_cached:
        _log.info("Compiling the parser for this machine. This is done once, and takes 10 to 20 seconds.")
    else:
        _log.warning("Compiling the parser. To keep it for later runs, set NUMBA_CACHE_DIR to a writable folder.")


event.register("numba:compile", _Notice())


def record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


@inner
def mix(state: int, value: int) -> int:
    """One step of a 64-bit hash."""
    state = (state + value + 0x1E3779B97F4A7C15) * 0x3F58476D1CE4E5B9
    return state ^ ((state >> 31) & 0x1FFFFFFFF)


@inner
def lowest_bit(bits: int) -> int:
    return int(trailing_zeros(bits))


def hash_atom(atom: int) -> int:
    """A hash, 0 for no atom, that is small enough to add up."""
    return (atom % 1_000_003) ** 3 % 2_147_483_647


def hash_text(text: str) -> int:
    """A hash that is the same in every run."""
    return constant(text).digest


class Numbering(dict[_Key, int]):
    """Numbers each key when it is first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = len(self)
        return len(self) - 1
