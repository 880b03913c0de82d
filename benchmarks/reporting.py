"""Timing and output functions that the benchmarks share."""

import json
import time
from collections.abc import Awaitable, Callable, Iterable

import numpy as np


def time_call(function: Callable[..., object], *arguments: object) -> float:
    """Return the wall-clock seconds of `function(*arguments)`."""
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


async def time_awaitable(awaitable: Awaitable[object]) -> float:
    """Return the wall-clock seconds until `awaitable` completes."""
    start_time = time.perf_counter()
    await awaitable
    return time.perf_counter() - start_time


def summarize_latencies(seconds: Iterable[float]) -> dict[str, float]:
    """Return the sample size, and the median and 95th percentile of `seconds` in milliseconds."""
    samples = list(seconds)
    median, p95 = (np.percentile(samples, [50, 95]) * 1000).round(1).tolist()
    return {"samples": len(samples), "median ms": median, "95th percentile ms": p95}


def report_result(label: str, value: object) -> None:
    """Print `label` and `value`, as JSON, on one line."""
    print(f"{label}: {json.dumps(value)}", flush=True)
