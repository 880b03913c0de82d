"""Renders the study as a self-contained HTML file."""

import base64
import io
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from jinja2 import Environment
from matplotlib.figure import Figure

from .experiments import MethodResult
from .statistics import MetricEstimate

# Axis label, last bin, and the size of a result.
_HISTOGRAMS: list[tuple[str, int, Callable[[MethodResult], int]]] = [
    ("Units in the region", 6, lambda result: result["region_units"]),
    ("Key features", 15, lambda result: len(result["features"])),
]


def render_report(
    title: str,
    estimates: Sequence[MetricEstimate],
    results_by_model: Mapping[str, list[MethodResult]],
) -> str:
    """Return the HTML with the metric tables, the size histograms and every explanation."""
    tables: dict[str, dict[str, dict[str, MetricEstimate]]] = {}
    for estimate in estimates:
        table = tables.setdefault(estimate.table, {})
        table.setdefault(estimate.measure, {})[estimate.model] = estimate
    explained = {
        model: [result for result in results if "features" in result]
        for model, results in results_by_model.items()
    }
    source = Path(__file__).with_name("report.html").read_text("utf-8")
    template = Environment(autoescape=True).from_string(source)
    plot = _plot_histograms(explained)
    return template.render(title=title, tables=tables, explained=explained, plot=plot)


def _plot_histograms(results_by_model: Mapping[str, list[MethodResult]]) -> str:
    """Return a base64-encoded SVG image of `_HISTOGRAMS`."""
    figure = Figure(figsize=(10, 3), layout="constrained")
    bar_width = 0.8 / len(results_by_model)
    for axes, (label, last_bin, get_size) in zip(figure.subplots(1, 2), _HISTOGRAMS, strict=True):
        for index, (model, results) in enumerate(results_by_model.items()):
            counts = Counter(min(get_size(result), last_bin) for result in results)
            centers = [size - 0.4 + bar_width * (index + 0.5) for size in counts]
            percentages = [100 * count / len(results) for count in counts.values()]
            axes.bar(centers, percentages, bar_width, label=model.replace("$", r"\$"))
        axes.set_xticks(range(last_bin + 1), [*map(str, range(last_bin)), f"{last_bin}+"])
        axes.set(xlabel=label, ylabel="% of explanations")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[-1].legend(frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    return base64.b64encode(buffer.getvalue()).decode()
