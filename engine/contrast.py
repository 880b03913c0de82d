"""Explains why the model prefers one of two names, and gives the probability of each."""

import keyword
import math
from collections.abc import Sequence
from dataclasses import replace

from ..common.errors import InputError
from ..explain import Budget, Explanation, explain_contrast
from ..summarizers import Suggestion, Summarizer
from ..syntax.context import MethodInput
from ..syntax.java.lexer import is_identifier
from ..syntax.subtokens import is_same_name
from .inputs import reads_context
from .results import Contrast
from .workers.client import ProgressCallback


def validate_against(against: object, comment: bool = False) -> str:
    """Return `against` if it can name a function. `comment` is the request's other option."""
    if comment:
        raise InputError("against takes a name, so it cannot be combined with comment")
    if not (isinstance(against, str) and _is_function_name(against)):
        raise InputError(f"against must be a method name, not {against!r}")
    return against


def _is_function_name(name: str) -> bool:
    """Whether `name` is an identifier in Java or in Python; those of C++ are among them."""
    is_python_name = name.isidentifier() and not keyword.iskeyword(name)
    return (is_python_name or is_identifier(name)) and any(map(str.isalnum, name))


def contrast_names(
    model: Summarizer,
    method: MethodInput,
    names: Sequence[Suggestion],
    against: str,
    budget: Budget | None,
    on_progress: ProgressCallback | None,
) -> tuple[Explanation, Contrast]:
    """Explain which of `names[0]`, the prediction for `method`, and `against` scores higher."""
    prediction = names[0].text
    if is_same_name(prediction, against):
        raise InputError(f"{against} is the predicted name, so there is nothing to contrast")
    uses_context = reads_context(model.predict)
    model_input = method if uses_context else method.with_context(())
    explanation = explain_contrast(
        model_input,
        model.score_names,
        prediction,
        against,
        reads_context=uses_context,
        budget=budget,
        on_progress=on_progress,
        on_region=on_progress,
    )
    pair = [explanation.prediction, prediction if explanation.prediction == against else against]
    # The variant of a `prior` is the empty method.
    variant = replace(method, text=explanation.sufficient[0], context=())
    scores, variant_scores = model.score_names([model_input, variant], [pair] * 2)
    margin, variant_margin = scores[0] - scores[1], variant_scores[0] - variant_scores[1]
    preferred, other = _get_probabilities(pair, scores, names)
    code_effect = margin - variant_margin if explanation.status == "prior" else None
    return explanation, Contrast(against, preferred, other, code_effect)


def _get_probabilities(
    pair: Sequence[str], scores: Sequence[float], names: Sequence[Suggestion]
) -> tuple[Suggestion, Suggestion]:
    """Return both names of `pair`, the preferred one first, with their probabilities.

    They are those of `names`, which the user has seen. A name that is not listed there, or
    whose listed probability contradicts the order of `scores`, gets one derived from `scores`.
    """

    def find_probability(name: str) -> float | None:
        return next((item.probability for item in names if is_same_name(item.text, name)), None)

    first, second = map(find_probability, pair)
    if first is None:
        first = math.exp(scores[0])
    if second is None or second > first:
        second = min(first * math.exp(scores[1] - scores[0]), 1 - first)
    return Suggestion(pair[0], first), Suggestion(pair[1], second)
