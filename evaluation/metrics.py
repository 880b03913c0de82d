"""The result rows of `namelens evaluate`. The accuracy metrics are in `training.metrics`."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..common.probability import get_known_probability
from ..summarizers import Suggestion
from ..syntax.subtokens import ACCESSOR_VERBS, get_first_subtoken
from ..training.corpus.records import Record
from ..training.metrics import (
    compute_comment_metrics,
    compute_name_metrics,
    is_exact_match,
    meets_chrf_threshold,
)

Row = dict[str, Any]

_BIN_COUNT = 10


def is_hard_name(name: str, is_override: bool) -> bool:
    """Return whether a method is in the `hard` subset: neither an override nor an accessor."""
    return not is_override and get_first_subtoken(name) not in ACCESSOR_VERBS


def compute_calibration_error(
    probabilities: Sequence[float], is_correct: Sequence[bool]
) -> float | None:
    """Return the expected calibration error (ECE) over ten bins, or None without probabilities."""
    if None in map(get_known_probability, probabilities):
        return None
    gaps = [0.0] * _BIN_COUNT
    for probability, outcome in zip(probabilities, is_correct, strict=True):
        gaps[min(int(probability * _BIN_COUNT), _BIN_COUNT - 1)] += probability - outcome
    return sum(map(abs, gaps)) / (len(is_correct) or 1)


def score_names(
    language: str, system: str, records: Sequence[Record], suggestions: Sequence[Suggestion]
) -> Iterator[Row]:
    """Yield one row per subset, given the top suggestion for each record."""
    pairs = list(zip(records, suggestions, strict=True))
    subsets = {
        "all": pairs,
        "hard": [pair for pair in pairs if is_hard_name(pair[0].name, pair[0].is_override)],
        "no overrides": [pair for pair in pairs if not pair[0].is_override],
    }
    for subset_name, subset in subsets.items():
        references = [record.name for record, _ in subset]
        predictions = [suggestion.text for _, suggestion in subset]
        probabilities = [suggestion.probability for _, suggestion in subset]
        is_correct = list(map(is_exact_match, predictions, references, strict=True))
        yield (
            {"task": "names", "language": language, "system": system}
            | {"subset": subset_name, "methods": len(subset)}
            | compute_name_metrics(predictions, references)
            | {"ECE": compute_calibration_error(probabilities, is_correct)}
        )


def score_comments(
    language: str, system: str, records: Sequence[Record], suggestions: Sequence[Suggestion]
) -> Row:
    """Return the row of `score_summaries`, with the calibration error of `suggestions`."""
    predictions = [suggestion.text for suggestion in suggestions]
    references = [record.comment or "" for record in records]
    is_correct = list(map(meets_chrf_threshold, predictions, references, strict=True))
    probabilities = [suggestion.probability for suggestion in suggestions]
    row = score_summaries(language, system, records, predictions)
    return row | {"ECE": compute_calibration_error(probabilities, is_correct)}


def score_summaries(
    language: str, system: str, records: Sequence[Record], predictions: Sequence[str]
) -> Row:
    """Return a row, labeled `system`, with the BLEU and chrF of one prediction per record."""
    row = {"task": "comments", "language": language, "system": system, "functions": len(records)}
    return row | compute_comment_metrics(predictions, [record.comment or "" for record in records])
