"""Checks that a model's prediction is a pure function of its input, as explanations require."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..summarizers import Suggestion, load
from ..summarizers.model_server.config import is_server_config
from ..syntax.functions import Function
from .parsed_file import ParsedFile

_PROBABILITY_TOLERANCE = 1e-4


@dataclass(frozen=True)
class DeterminismCheck:
    condition: str
    affected_indices: list[int]
    """The methods whose prediction changed under `condition`."""


def check_determinism(
    model_name: str, methods: Sequence[tuple[ParsedFile, Function]]
) -> Iterator[DeterminismCheck]:
    """Predict names for `methods`, bypassing the cache, and yield one result per condition."""
    inputs = [source.get_input(method, reads_name=False) for source, method in methods]
    model = load(model_name, cache_replies=False)
    # An explanation depends only on the labels, and a server's prompt cache changes probabilities.
    tolerance = 1 if is_server_config(model.info.settings) else _PROBABILITY_TOLERANCE
    expected = model.suggest_names(inputs)

    def compare_outputs(condition: str, actual: list[list[Suggestion]]) -> DeterminismCheck:
        pairs = enumerate(zip(expected, actual, strict=True))
        changed = [index for index, (old, new) in pairs if not _is_close(old, new, tolerance)]
        return DeterminismCheck(condition, changed)

    yield compare_outputs("asked again", model.suggest_names(inputs))
    yield compare_outputs("loaded again", load(model_name).suggest_names(inputs))
    yield compare_outputs("in reverse order", model.suggest_names(inputs[::-1])[::-1])
    yield compare_outputs("one at a time", [model.suggest_names([item])[0] for item in inputs])


def _is_close(first: list[Suggestion], second: list[Suggestion], tolerance: float) -> bool:
    """Compare the predictions. Unknown probabilities, which are NaN, count as equal."""
    has_moved = abs(first[0].probability - second[0].probability) > tolerance
    return first[0].text == second[0].text and not has_moved
