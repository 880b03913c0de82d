"""Explains each sampled method with one model, caching the results on disk."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from ...common.atomic_write import write_atomically
from ...engine.parsed_file import ParsedFile
from ...engine.results import FileExplanation
from ...explain import Budget, Explanation, explain
from ...explain.predictor import Predict, VerifyingPredictor
from ...summarizers import Summarizer
from ...syntax.functions import Function
from ...syntax.java.masking import find_name_spans, mask_method_name
from ...syntax.positions import LineIndex
from ...training.corpus.records import Record
from ...training.metrics import is_exact_match

MethodResult = dict[str, Any]

_RESULTS_PER_FILE = 20
_PAPER_BUDGET = Budget(regions=200, follows_paper=True)


class _TimedPredictor:
    """Wraps `predict`, and accumulates its run time in `seconds`."""

    def __init__(self, predict: Predict) -> None:
        self._predict = predict
        self.seconds = 0.0

    def uncached(self, methods: list[str]) -> Sequence[str]:
        return self._time_call(lambda: getattr(self._predict, "uncached", self._predict)(methods))

    def __call__(self, methods: list[str]) -> Sequence[str]:
        return self._time_call(lambda: self._predict(methods))

    def _time_call[T](self, function: Callable[[], T]) -> T:
        start_time = time.perf_counter()
        result = function()
        self.seconds += time.perf_counter() - start_time
        return result


class _TimedVerifyingPredictor(_TimedPredictor):
    def __init__(self, predict: VerifyingPredictor) -> None:
        super().__init__(predict)
        self._verifier = predict
        self.reads_name, self.fits_input_limit = predict.reads_name, predict.fits_input_limit

    def verify_labels(self, methods: list[str], labels: list[str]) -> list[bool]:
        return self._time_call(lambda: self._verifier.verify_labels(methods, labels))


def run_experiments(
    model: Summarizer, records: Sequence[Record], follows_paper: bool, cache_directory: Path
) -> Iterator[MethodResult]:
    """Yield one result per record, computing those that `cache_directory` lacks."""
    labels: list[str] = []
    for file_index, indices in enumerate(
        batched(range(len(records)), _RESULTS_PER_FILE, strict=False)
    ):
        path = cache_directory / f"{file_index}.json"
        if not path.exists():
            labels = labels or model.predict([record.code for record in records])
            results = [
                _run_experiment(model, records, labels, index, follows_paper) for index in indices
            ]
            write_atomically(path, json.dumps(results).encode())
        yield from json.loads(path.read_bytes())


def _run_experiment(
    model: Summarizer, records: Sequence[Record], labels: list[str], index: int, follows_paper: bool
) -> MethodResult:
    record, label = records[index], labels[index]
    result: MethodResult = {
        key: getattr(record, key) for key in ("repository", "path", "line", "name")
    }
    result["prediction"] = label
    if follows_paper and not is_exact_match(label, record.name):
        return result
    predict = model.predict
    timed_predictor = (
        _TimedVerifyingPredictor(predict)
        if isinstance(predict, VerifyingPredictor)
        else _TimedPredictor(predict)
    )
    start_time = time.perf_counter()
    budget = _PAPER_BUDGET if follows_paper else Budget()
    explanation = explain(record.code, timed_predictor, budget=budget)
    result |= {
        "status": explanation.status,
        "variants": explanation.variants,
        "search_seconds": time.perf_counter() - start_time - timed_predictor.seconds,
        "model_seconds": timed_predictor.seconds,
    }
    if not explanation.features:
        return result
    # An offset of half the sample usually selects a method of another project.
    host_indices = (
        (index + len(records) // 2 + step) % len(records) for step in range(len(records))
    )
    host = next(
        (records[host_index] for host_index in host_indices if labels[host_index] != label), None
    )
    if host is not None:
        result["follows_transplant"] = model.predict(
            [transplant_features(explanation, host.code)]
        ) == [label]
    # A record starts at its first token; its closing brace gives the indentation.
    indentation = LineIndex(record.code).get_indentation(len(record.code))
    method = Function("java", record.name, len(indentation), len(indentation), record.code)
    source = ParsedFile(Path(record.path), indentation + record.code, "java")
    return result | {
        "region_units": explanation.region_size,
        "features": [feature.text for feature in explanation.features],
        "is_lexical": all(feature.kind.endswith("identifier") for feature in explanation.features),
        "sufficient": explanation.sufficient,
        "remainder": explanation.remainder,
        "excerpt": FileExplanation(source, method, explanation).excerpt,
    }


def transplant_features(explanation: Explanation, host: str) -> str:
    """Return a method with the key features of `explanation`, then the body of `host`."""
    host = mask_method_name(host)
    body = host[host.index("{", find_name_spans(host)[0].end) + 1 :]
    return explanation.sufficient[0].rstrip().removesuffix("}") + body
