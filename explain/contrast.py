"""Contrastive explanations: why a model finds one name likelier than another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..common.errors import InputError
from ..syntax.context import Method
from ..syntax.subtokens import is_same_name
from ..syntax.validation import validate_type
from .explainer import ProgressCallback, RegionCallback, explain
from .explanation import Budget, Explanation

ScoreNames = Callable[[list[Any], list[list[str]]], Sequence[Sequence[float]]]
"""Given methods and candidate names for each, returns each candidate's log-probability."""


def explain_contrast(
    method: Method,
    score_names: ScoreNames,
    name: str,
    against: str,
    *,
    reads_context: bool = True,
    budget: Budget | None = None,
    on_progress: ProgressCallback | None = None,
    on_region: RegionCallback | None = None,
) -> Explanation:
    """Return the key features that decide which of `name` and `against` scores higher.

    The result's `prediction` is the likelier of the two, or `name` in a tie, and its
    `remainder_prediction` is the other. If `reads_context` is false, `score_names` gets strings.
    """
    if not callable(score_names):
        raise InputError(f"score_names must be callable, not {type(score_names).__name__}")
    for parameter, value in (("name", name), ("against", against)):
        validate_type(value, str, parameter)
        if not any(map(str.isalnum, value)):
            raise InputError(f"{parameter} must contain a letter or a digit, but is {value!r}")
    if is_same_name(name, against):
        raise InputError(f"cannot contrast {name!r} with {against!r}: they have the same subtokens")
    predict = _ContrastPredictor(score_names, name, against, reads_context)
    return explain(method, predict, budget=budget, on_progress=on_progress, on_region=on_region)


@dataclass(frozen=True)
class _ContrastPredictor:
    score_names: ScoreNames
    name: str
    against: str
    reads_context: bool

    def __call__(self, methods: list[Method]) -> list[str]:
        scores = self.score_names(methods, [[self.name, self.against] for _ in methods])
        return [self.name if first >= second else self.against for first, second in scores]
