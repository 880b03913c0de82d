"""The metrics of the study, each with its sample size and a bootstrap confidence interval."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...training.metrics import count_subtokens, is_exact_match
from .experiments import MethodResult

Statistic = Callable[[NDArray[np.float64]], float]

_RESAMPLE_COUNT = 1000
_AVERAGES: dict[str, Statistic] = {"mean": np.mean, "median": np.median}


class MetricEstimate(NamedTuple):
    """A row of `tables.csv`, whose header is the field names. `low` to `high` is the 95% CI."""

    table: str
    model: str
    measure: str
    methods: int
    value: float
    low: float
    high: float


def _compute_percentage(values: NDArray[np.float64]) -> float:
    return 100 * float(values.mean())


def _create_overlap_statistic(*columns: int) -> Statistic:
    """Return the percentage of matched subtokens in the mean of `columns` of `count_subtokens`."""
    return lambda counts: 100 * counts[:, 0].sum() / (counts[:, columns].mean(1).sum() or 1)


def estimate_metrics(model_name: str, results: Sequence[MethodResult]) -> Iterator[MetricEstimate]:
    """Yield every metric for which `results` has at least one value."""

    def get_column(key: str) -> list[Any]:
        return [result[key] for result in results if key in result]

    def get_milliseconds(key: str) -> list[float]:
        return [1000 * seconds for seconds in get_column(key)]

    pairs = [(result["prediction"], result["name"]) for result in results]
    overlap_statistics = {
        "precision": _create_overlap_statistic(1),
        "recall": _create_overlap_statistic(2),
        "F1": _create_overlap_statistic(1, 2),
    }
    rates = {
        "purely lexical": get_column("is_lexical"),
        "label follows transplant": get_column("follows_transplant"),
        "prior": [status == "prior" for status in get_column("status")],
    }
    samples = [
        ("Accuracy, %", [count_subtokens(*pair) for pair in pairs], overlap_statistics),
        ("Accuracy, %", [is_exact_match(*pair) for pair in pairs], {"exact": _compute_percentage}),
        ("Region size, units", get_column("region_units"), _AVERAGES),
        ("Key features, tokens", list(map(len, get_column("features"))), _AVERAGES),
        ("Search time, ms", get_milliseconds("search_seconds"), _AVERAGES),
        ("Model time, ms", get_milliseconds("model_seconds"), _AVERAGES),
        *(("Explanations, %", flags, {key: _compute_percentage}) for key, flags in rates.items()),
    ]
    for table, sample, statistics in samples:
        values, size = np.array(sample, float), len(sample)
        for metric, statistic in statistics.items() if sample else ():
            resamples = np.random.default_rng(0).integers(size, size=(_RESAMPLE_COUNT, size))
            bootstrap = [statistic(values[indices]) for indices in resamples]
            low, high = np.percentile(bootstrap, [2.5, 97.5])
            rounded = (round(float(value), 2) for value in (statistic(values), low, high))
            yield MetricEstimate(table, model_name, metric, size, *rounded)
