"""Text with a probability, and the conversion of a log-probability to log-odds."""

import math
from dataclasses import dataclass

UNKNOWN_PROBABILITY = math.nan
"""From a model server that reports no log-probabilities. In JSON it is null."""

_MAX_LOG_PROBABILITY = -1e-4


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str
    probability: float
    """For a name, that the author chose it; for a comment, that it is true.

    A model without context estimates instead that its comment is close to the author's. A model
    server gives its uncalibrated token probability, or `UNKNOWN_PROBABILITY`.
    """


def get_known_probability(probability: float) -> float | None:
    return None if math.isnan(probability) else probability


def to_log_odds(log_probability: float) -> float:
    """Return the log-odds. `log_probability` is capped below 0, so that they are finite."""
    capped = min(log_probability, _MAX_LOG_PROBABILITY)
    return capped - math.log(-math.expm1(capped))
