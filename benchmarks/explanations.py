"""Validity, size and latency of explanations, with the file's context and with the workspace's.

The inputs are those of `namelens evaluate`. With --output, the explanations are saved for
example_search.py.
"""

import pickle
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpus_samples import create_parser, sample_inputs
from namelens.explain import Explanation, explain
from namelens.summarizers import Summarizer, load
from namelens.syntax.context import MethodInput, Scope
from namelens.syntax.languages import LANGUAGES
from reporting import report_result, summarize_latencies
from variant_syntax import adds_syntax_error

_MAX_REPORTED_REGION_SIZE = 4
_PROGRESS_INTERVAL = 250


def find_violations(model: Summarizer, method: MethodInput, explanation: Explanation) -> list[str]:
    """Return the claims of `explanation` that the public API of `model` contradicts."""
    label, is_prior = explanation.prediction, explanation.status == "prior"
    sufficient = [
        replace(method, text=text, context=explanation.context) for text in explanation.sufficient
    ]
    remainders = [
        replace(method, text=text, context=explanation.remainder_context)
        for text in [explanation.remainder]
        if text is not None
    ]
    items = Counter(explanation.context + explanation.remainder_context)
    claims = {
        "prediction": model.predict([method]) == [label],
        "sufficient": set(model.predict(sufficient)) == {label},
        "necessary": is_prior or (bool(remainders) and model.predict(remainders) != [label]),
        "context items": items == Counter(() if is_prior else method.context),
        "syntax": not any(
            adds_syntax_error(variant.text, method) for variant in sufficient + remainders
        ),
    }
    return [claim for claim, holds in claims.items() if not holds]


def measure_explanations(
    model: Summarizer, methods: Sequence[MethodInput], label: str
) -> list[Explanation]:
    """Explain and verify `methods` one at a time, and report each result under `label`."""
    explanations: list[Explanation] = []
    seconds: list[float] = []
    valid_count = 0
    for method in methods:
        start_time = time.perf_counter()
        explanations.append(explain(method, model.predict))
        seconds.append(time.perf_counter() - start_time)
        if violations := find_violations(model, method, explanations[-1]):
            report_result(f"{label}: violated {violations}", method.text)
        valid_count += not violations
        if len(seconds) % _PROGRESS_INTERVAL == 0 or len(seconds) == len(methods):
            report_result(f"{label}: valid, explained", [valid_count, len(seconds)])
    report_result(f"{label}: latency", summarize_latencies(seconds))
    return explanations


def summarize_explanations(explanations: Sequence[Explanation]) -> dict[str, object]:
    """Return statuses and sizes. Key features include context items; a `prior` has none."""
    with_features = [result for result in explanations if result.status != "prior"]
    feature_counts = [len(result.features) + len(result.context) for result in with_features]
    region_sizes = (min(result.region_size, _MAX_REPORTED_REGION_SIZE) for result in with_features)
    return {
        "statuses": Counter(result.status for result in explanations),
        "region sizes": dict(sorted(Counter(region_sizes).items())),
        "key features, median": statistics.median(feature_counts),
        "key features, 95th percentile": np.percentile(feature_counts, 95).round(1),
        "with a key context item": sum(bool(result.context) for result in explanations),
        "with key context items only": sum(not result.features for result in with_features),
        "with a key context item, by kind": Counter(
            kind for result in explanations for kind in {item.kind for item in result.context}
        ),
        "variants, median": statistics.median(result.variants for result in explanations),
    }


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--language", choices=LANGUAGES, default="java")
    parser.add_argument("--methods", type=int, default=1000, help="sample size")
    parser.add_argument("--output", type=Path, help="directory for one pickle file per scope")
    arguments = parser.parse_args()
    model = load(arguments.model)
    scopes = [Scope.FILE, Scope.WORKSPACE] if model.info.reads_context else [Scope.NONE]
    methods = sample_inputs(
        arguments.corpus, arguments.split, arguments.methods, max(scopes), arguments.language
    )
    report_result("model fingerprint", model.info.fingerprint)
    if arguments.output:
        arguments.output.mkdir(parents=True, exist_ok=True)
    for scope in scopes:
        label = scope.name.lower()
        inputs = [method.limit_scope(scope) for method in methods]
        explanations = measure_explanations(model, inputs, label)
        if arguments.output:
            data = pickle.dumps((model.info.fingerprint, explanations))
            (arguments.output / f"{label}.pickle").write_bytes(data)
        for metric, value in summarize_explanations(explanations).items():
            report_result(f"{label}: {metric}", value)


if __name__ == "__main__":
    main()
