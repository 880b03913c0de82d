"""A model server beside a bundled model: name accuracy, and key features on short methods.

Names are predicted with the file's context. Explanations have no context, and both models get the
same variant budget. The sample and the server's results are stored in the output directory, so a
second run resumes, and a complete one needs no server.
"""

import json
import random
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from corpus_samples import create_parser, sample_records
from namelens.common.atomic_write import write_atomically
from namelens.common.errors import InconsistentReplyError
from namelens.explain import Budget, explain
from namelens.summarizers import Summarizer, load
from namelens.summarizers.storage import find_model
from namelens.syntax.context import MethodInput, Scope
from namelens.syntax.subtokens import tokenize_masked
from namelens.training.corpus.inputs import read_inputs
from namelens.training.corpus.records import Corpus, Record
from namelens.training.metrics import compute_name_metrics
from reporting import report_result

_SHORT_TOKEN_COUNTS = range(15, 36)


def get_location(record: Record) -> str:
    return f"{record.repository}/{record.path}:{record.line}"


class StoredResults:
    """A JSON file of results by key, which is written after each new result."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._results = json.loads(path.read_bytes()) if path.exists() else {}

    def get_or_compute(self, key: str, compute: Callable[[], Any]) -> Any:
        if key not in self._results:
            self._results[key] = compute()
            write_atomically(self._path, json.dumps(self._results, indent=1).encode())
        return self._results[key]


def select_records(corpus: Corpus, split: str, count: int, store: StoredResults) -> list[Record]:
    """Return the sample of the first run, even if `corpus` has been rebuilt."""
    locations = store.get_or_compute(
        f"sample {split} {count}",
        lambda: list(map(get_location, sample_records(corpus, split, count))),
    )
    records = {get_location(record): record for record in corpus.read_records("java", split)}
    return [records[location] for location in locations if location in records]


def predict_name(model: Summarizer, method: MethodInput) -> str:
    return model.predict([method])[0]


def explain_method(model: Summarizer, code: str, budget: Budget) -> dict[str, Any]:
    try:
        explanation = explain(code, model.predict, budget=budget)
    except InconsistentReplyError:
        return {"prediction": model.predict([code])[0], "status": "inconsistent", "features": []}
    return {
        "prediction": explanation.prediction,
        "status": explanation.status,
        "features": [feature.text for feature in explanation.features],
        "identifiers": sum(item.kind.endswith("identifier") for item in explanation.features),
        "variants": explanation.variants,
    }


def summarize_explanations(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    summary: dict[str, Any] = {"statuses": Counter(result["status"] for result in results)}
    if explained := [result for result in results if result["features"]]:
        sizes = [len(result["features"]) for result in explained]
        identifier_count = sum(result["identifiers"] for result in explained)
        summary |= {
            "median key features": statistics.median(sizes),
            "identifiers among them, %": round(100 * identifier_count / sum(sizes)),
            "median variants": statistics.median(result["variants"] for result in explained),
        }
    return summary


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("server", help="model directory with `url` and `model`")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--methods", type=int, default=200)
    parser.add_argument("--explanations", type=int, default=20)
    parser.add_argument("--variants", type=int, default=60, help="budget of one explanation")
    arguments = parser.parse_args()
    server, bundled = load(arguments.server), load(arguments.model)
    fingerprint = find_model(arguments.server).fingerprint
    store = StoredResults(arguments.output_directory / f"{fingerprint}.json")

    records = select_records(arguments.corpus, arguments.split, arguments.methods, store)
    inputs = read_inputs(arguments.corpus, "java", records, Scope.FILE, reads_name=False)
    server_names = [
        store.get_or_compute(f"name {get_location(record)}", partial(predict_name, server, method))
        for record, method in zip(records, inputs, strict=True)
    ]
    for label, names in (("server", server_names), (arguments.model, bundled.predict(inputs))):
        metrics = compute_name_metrics(names, [record.name for record in records])
        rounded = {key: round(value, 1) for key, value in metrics.items()}
        report_result(f"names, {label}", {"methods": len(records)} | rounded)

    short = [item for item in records if len(tokenize_masked(item.code)) in _SHORT_TOKEN_COUNTS]
    random.Random(0).shuffle(short)
    total = arguments.variants
    budget = Budget(regions=total // 3, subsets=total // 6, total=total)
    results: dict[str, list[dict[str, Any]]] = {"server": [], arguments.model: []}
    for record in short[: arguments.explanations]:
        key = f"explanation {total} {get_location(record)}"
        explain_with_server = partial(explain_method, server, record.code, budget)
        results["server"].append(store.get_or_compute(key, explain_with_server))
        results[arguments.model].append(explain_method(bundled, record.code, budget))
        report_result(record.name, {label: items[-1] for label, items in results.items()})
    for label, items in results.items():
        report_result(f"explanations, {label}", summarize_explanations(items))


if __name__ == "__main__":
    main()
