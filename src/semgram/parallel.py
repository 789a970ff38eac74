"""Work spread over processes, on this machine or on a Dask cluster, with the results of a plain loop.

This uses joblib's process pool directly. `joblib.Parallel` takes more input whenever a worker is free, whether or not
the results are used, so a slow reader fills memory: it ran 3 million items ahead in 2 seconds. Giving it a few batches
at a time leaves workers idle and took a fifth longer. Closing one of its generators also kills the workers of others.
"""

import gc
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from semgram.errors import SemgramError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

SENTENCES_PER_BATCH = 250

# Batches read ahead for each worker. This keeps memory flat, and the pool cannot stop cleanly with more queued.
_BATCHES_AHEAD = 2
_WAIT_SECONDS = 20  # for a scheduler to answer or to get a worker, and for an idle process to get work

_client: ContextVar[Any] = ContextVar("client", default=None)


def parallel_map(
    function: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int = 1, batch_size: int = 1
) -> Iterator[_Result]:
    """`map(function, items)` on `jobs` workers, or on all there are for -1.

    The function, with all that it holds, is pickled once, and a worker keeps it from one batch to the next.
    """
    if jobs < 1 and jobs != -1:
        raise SemgramError(f"cannot use {jobs} jobs: give a number from 1 up, or -1 for all cores")
    if jobs == 1:
        yield from map(function, items)
        return
    pickled, remaining, pending = pickle.dumps(function), iter(items), deque[Any]()
    workers = _Cluster(_client.get(), pickled) if _client.get() else _Processes(jobs, pickled)
    try:
        while batch := list(islice(remaining, batch_size)):
            pending.append(workers.submit(batch))
            while pending and (pending[0].done() or len(pending) > _BATCHES_AHEAD * workers.count):
                yield from workers.result(pending.popleft())
        while pending:
            yield from workers.result(pending.popleft())
    except BrokenExecutor:
        workers.stop()
        raise SemgramError("a worker process died, perhaps for lack of memory; try fewer jobs") from None
    except KeyboardInterrupt:
        workers.stop()
        raise
    finally:
        for future in pending:
            future.cancel()


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Inside this context, work for several `jobs` goes to the workers of the Dask scheduler at `address`."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise SemgramError("a cluster needs Dask; install semgram with its `cluster` extra") from None
    try:
        client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SemgramError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    token = _client.set(client)
    try:
        yield
    except (KilledWorker, CancelledError, CommClosedError, TimeoutError) as error:
        raise SemgramError(f"the cluster at {address} failed: {error}") from None
    finally:
        _client.reset(token)
        client.close()


class _Processes:
    """joblib's workers. They stay for a while, so that the next call need not start them."""

    def __init__(self, jobs: int, pickled: bytes) -> None:
        from joblib import cpu_count

        self.count, self.pickled = cpu_count() if jobs == -1 else min(jobs, 2 * cpu_count()), pickled
        self.executor = _executor(self.count)

    def submit(self, batch: list[Any]) -> Any:
        with _interrupts_held():
            return self.executor.submit(_run, self.pickled, batch)

    def result(self, future: Any) -> Any:
        return future.result()

    def stop(self) -> None:
        _executor.cache_clear()
        self.executor.shutdown(kill_workers=True)


class _Cluster:
    """Dask's workers. The scheduler gives a dead one's tasks to the others."""

    def __init__(self, client: Any, pickled: bytes) -> None:
        client.wait_for_workers(1, _WAIT_SECONDS)
        self.client, self.count = client, sum(client.nthreads().values())
        self.pickled = client.submit(bytes, pickled, pure=False)  # scattered data would die with its worker

    def submit(self, batch: list[Any]) -> Any:
        # Dask would take a list apart, and read some of its tuples and strings as tasks.
        return self.client.submit(_run_pickled, self.pickled, pickle.dumps(batch), pure=False)

    def result(self, future: Any) -> Any:
        while True:
            try:
                return pickle.loads(future.result(_WAIT_SECONDS))
            except TimeoutError:
                self.client.wait_for_workers(1, _WAIT_SECONDS)

    def stop(self) -> None:
        """The workers are not ours to stop."""


@lru_cache(maxsize=1)
def _executor(count: int) -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(count, timeout=_WAIT_SECONDS, initializer=_prepare, initargs=gc.get_threshold())


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Block Ctrl-C. A worker that starts meanwhile inherits the block, so its imports cannot end in a traceback."""
    from multiprocessing import resource_tracker

    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # first, because starting it unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare(*thresholds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent deals with an interrupt
    gc.set_threshold(*thresholds)


def _run(pickled: bytes, batch: list[Any]) -> list[Any]:
    return list(map(_unpickled(pickled), batch))


def _run_pickled(pickled: bytes, batch: bytes) -> bytes:
    return pickle.dumps(_run(pickled, pickle.loads(batch)))


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> Any:
    return pickle.loads(pickled)
