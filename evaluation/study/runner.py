"""Runs the study for several models, and writes its result files."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from ...common.atomic_write import write_atomically
from ...common.errors import InputError
from ...summarizers import load
from ...summarizers.storage import find_model
from ...training.corpus.records import Corpus
from ...training.corpus.sampling import sample_split
from ...training.progress import Progress, ignore_progress
from .experiments import MethodResult, run_experiments
from .statistics import MetricEstimate, estimate_metrics


def run_study(
    model_names: Sequence[str],
    corpus: Corpus,
    output_directory: Path,
    per_project: int,
    follows_paper: bool,
    progress: Progress = ignore_progress,
) -> list[MetricEstimate]:
    """Explain `per_project` methods of each test project with each model, and return the metrics.

    Writes `methods.jsonl`, `tables.csv` and `report.html`, and resumes from cached results in
    `output_directory`. `follows_paper` selects the paper's protocol.
    """
    try:
        from .report import render_report
    except ImportError as error:
        raise InputError(
            "the study needs matplotlib: install namelens with its study extra"
        ) from error
    fingerprints = {name: find_model(name).fingerprint for name in model_names}
    records = sample_split(corpus, "java", "test", per_project)
    if not records:
        raise InputError(f"{corpus.directory}: the corpus has no Java test split")
    protocol = "paper" if follows_paper else "namelens"
    results_by_model: dict[str, list[MethodResult]] = {name: [] for name in model_names}
    estimates: list[MetricEstimate] = []
    lines: list[str] = []
    for name, results in results_by_model.items():
        cache_key = f"{fingerprints[name]}-{corpus.fingerprint}-{per_project}-{protocol}"
        cache_directory = output_directory / "trials" / cache_key
        for result in run_experiments(load(name), records, follows_paper, cache_directory):
            results.append(result)
            lines.append(json.dumps({"model": name} | result) + "\n")
            progress(f"Studying {name}", len(results), len(records))
        estimates += estimate_metrics(name, results)

    write_atomically(output_directory / "methods.jsonl", "".join(lines).encode())
    table = io.StringIO()
    rows = (estimate._replace(model=_escape_formula(estimate.model)) for estimate in estimates)
    csv.writer(table).writerows([MetricEstimate._fields, *rows])
    write_atomically(output_directory / "tables.csv", table.getvalue().encode())
    title = f"{len(records):,} methods of the test split, by the {protocol} protocol."
    html = render_report(title, estimates, results_by_model)
    write_atomically(output_directory / "report.html", html.encode(errors="replace"))
    return estimates


def _escape_formula(text: str) -> str:
    """Prefix a quote to a CSV cell that a spreadsheet would evaluate as a formula."""
    return f"'{text}" if text.startswith(tuple("=+-@")) else text
