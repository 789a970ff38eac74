"""How inner loops are compiled."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from semgram.kernels.caching import kept
from semgram.terms import constant

Array = NDArray[Any]
Record = Any  # an element of a structured array; in a kernel its fields are attributes

_Function = TypeVar("_Function", bound=Callable[..., Any])

_Key = TypeVar("_Key", bound=Hashable)

IMPOSSIBLE = -1e9


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It cannot allocate: counting references would double its time."""
    return cast(_Function, kept(njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function)))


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
