"""The interface of an inference backend, and its thread pool. It does not load ONNX Runtime."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Literal

import psutil
from numpy.typing import NDArray

Array = NDArray[Any]
GraphName = Literal["encode", "decode", "probabilities"]

EncoderArrays = list[Array]
"""A flattened `EncoderOutput`: source IDs come first, and each array has one row per method."""

_MAX_THREADS = 4


class InferenceBackend(ABC):
    """A trained model as three graphs over numpy arrays."""

    max_batch_tokens: int

    @abstractmethod
    def run(self, graph_name: GraphName, *arrays: Array) -> list[Array]:
        """Run one graph. `ExportWrapper` defines each graph's inputs and outputs."""

    def map[T, R](self, function: Callable[[T], R], batches: Sequence[T]) -> list[R]:
        """Apply `function` to `batches` in parallel."""
        if len(batches) == 1:
            return [function(batches[0])]
        return list(get_thread_pool(os.getpid()).map(function, batches))


@cache
def get_thread_count() -> int:
    """Return `OMP_NUM_THREADS`, or else the physical core count, capped at `_MAX_THREADS`."""
    configured = os.environ.get("OMP_NUM_THREADS", "")
    count = int(configured) if configured.isdecimal() else psutil.cpu_count(logical=False)
    return min(count or 1, _MAX_THREADS)


@cache
def get_thread_pool(process_id: int) -> ThreadPoolExecutor:
    """Return the inference pool. It is keyed by `process_id` because a fork has no threads.

    Each thread processes whole batches. With intra-op parallelism, threads synchronize after every
    small operation, which is about 100 times slower while other processes use the cores.
    """
    return ThreadPoolExecutor(get_thread_count(), "namelens")
