"""Converts a model's log-probabilities to calibrated probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..common.probability import to_log_odds
from ..syntax.subtokens import split_lowercase
from .generation.beam_search import Hypothesis
from .tokenization.encoding import Encoding
from .tokenization.vocabulary import STOP_WORDS


def sigmoid(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of the log-odds, with a weight for each additional feature."""

    slope: float = 1.0
    intercept: float = 0.0
    weights: Sequence[float] = ()
    """A model that was calibrated without features has none."""

    def __call__(self, log_probability: float, features: Sequence[float] = ()) -> float:
        feature_score = sum(
            weight * value for weight, value in zip(self.weights, features, strict=False)
        )
        return sigmoid(self.slope * to_log_odds(log_probability) + self.intercept + feature_score)


def cap_probability_sum(probabilities: list[float]) -> list[float]:
    """Scale all but the first of `probabilities` down so that the sum is at most 1."""
    first, *rest = probabilities
    scale = min(1.0, (1 - first) / (sum(rest) or 1))
    return [first, *(probability * scale for probability in rest)]


def get_mean_log_probability(output: Hypothesis) -> float:
    """Return the mean per token, because the total mostly measures the length."""
    return output.log_probability / (len(output.token_ids) + 1)


def extract_summary_features(sentence: str, encoding: Encoding) -> tuple[float, float]:
    """Return the log counts of letters that `sentence` shares with the code and of identifiers."""
    code_words = {word for name in encoding.identifiers for word in split_lowercase(name)}
    letter_count = sum(
        len(word) for word in code_words & {*split_lowercase(sentence)} if word not in STOP_WORDS
    )
    return math.log1p(letter_count), math.log1p(len(encoding.identifiers))
