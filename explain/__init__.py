"""Reduce and Mutate: the key features behind any model's prediction."""

from .contrast import explain_contrast
from .description import describe_contrast, describe_explanation
from .explainer import explain, explain_many
from .explanation import THOROUGH, Budget, Explanation, Feature

__all__ = [
    "THOROUGH",
    "Budget",
    "Explanation",
    "Feature",
    "describe_contrast",
    "describe_explanation",
    "explain",
    "explain_contrast",
    "explain_many",
]
