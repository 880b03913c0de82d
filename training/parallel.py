"""An ordered parallel map with bounded memory, on local processes or on a Dask cluster."""

import multiprocessing
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..common.errors import InputError

_MAX_WINDOWS_WORKERS = 61  # ProcessPoolExecutor raises ValueError for more
_PENDING_CALLS_PER_WORKER = 3
_CONNECT_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Pool:
    submit: Callable[..., Any]
    broadcast: Callable[[bytes], Any]
    """Returns the handle to pass instead of a large argument that many calls share."""
    worker_count: int

    def map[T](self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Yield `function(*arguments)` for each tuple in `calls`, in order, reading lazily."""
        futures: deque[Any] = deque()
        for arguments in calls:
            futures.append(self.submit(function, *arguments))
            if len(futures) > _PENDING_CALLS_PER_WORKER * self.worker_count:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()


def get_worker_count() -> int:
    """Return the size of a local pool: the CPU count, at most 61 on Windows."""
    cpu_count = os.cpu_count() or 1
    return min(cpu_count, _MAX_WINDOWS_WORKERS) if sys.platform == "win32" else cpu_count


@contextmanager
def open_pool(scheduler_address: str | None = None) -> Iterator[Pool]:
    """Open a pool on the Dask cluster at `scheduler_address`, or else on local processes."""
    if scheduler_address:
        yield from _connect_to_cluster(scheduler_address)
        return
    worker_count, context = get_worker_count(), multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(worker_count, context, _exit_with_parent)
    try:
        yield Pool(executor.submit, lambda data: data, worker_count)
    finally:
        executor.shutdown(cancel_futures=True)


def map_in_processes[T](
    function: Callable[..., T], calls: Iterable[tuple[Any, ...]]
) -> Iterator[T]:
    """Run `Pool.map` on a temporary local pool."""
    with open_pool() as pool:
        yield from pool.map(function, calls)


def _exit_with_parent() -> None:
    """Exit this worker when its parent process does, so that a killed job leaves no orphans."""

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()


def _connect_to_cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install namelens with its dask extra") from error
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot connect to a Dask scheduler at {address}") from error
    with client:
        thread_counts: Any = client.nthreads()
        worker_count = max(1, sum(thread_counts.values()))
        # Unlike scattered data, a task's result is recomputed if its worker dies.
        yield Pool(client.submit, partial(client.submit, bytes), worker_count)
