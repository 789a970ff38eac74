"""Work spread over processes, on this machine or on a Dask cluster, with the results of a plain loop."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

from semgram.errors import SemgramError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_BATCHES_AHEAD = 16  # for each worker; input is read no further, so that memory stays flat
_CONNECT_SECONDS = 10


def parallel_map(
    function: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int = 1, batch_size: int = 1
) -> Iterator[_Result]:
    """`map(function, items)` on `jobs` workers, or on all there are for -1.

    The function, with all that it holds, is pickled once, and a worker keeps it from one batch to the next.
    """
    if jobs == 1:
        yield from map(function, items)
        return
    from joblib import Parallel, delayed, effective_n_jobs

    pickled, batches = pickle.dumps(function), _batched(items, batch_size)
    for window in _batched(batches, _BATCHES_AHEAD * effective_n_jobs(jobs)):
        yield from chain.from_iterable(Parallel(jobs, batch_size=1)(delayed(_run)(pickled, batch) for batch in window))


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Inside this context, work for several `jobs` goes to the workers of the Dask scheduler at `address`."""
    from joblib import parallel_config

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SemgramError("a cluster needs Dask; install semgram with its `cluster` extra") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise SemgramError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, parallel_config(backend="dask", client=client):
        try:
            yield
        except (KilledWorker, TimeoutError) as error:
            raise SemgramError(f"the cluster at {address} failed: {error}") from None


def _batched(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def _run(pickled: bytes, batch: list[Any]) -> list[Any]:
    return list(map(_unpickled(pickled), batch))


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> Any:
    return pickle.loads(pickled)
