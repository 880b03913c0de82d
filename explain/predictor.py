"""The interfaces through which the explainer calls a model."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

from ..common.errors import InputError
from ..syntax.context import Method

Predict = Callable[[list[Any]], Sequence[str]]
"""Returns one label per method.

Java methods are strings, and those of other languages are `MethodInput`s. A callable with a true
`reads_context` attribute also gets `MethodInput`s for Java.
"""


@runtime_checkable
class VerifyingPredictor(Protocol):
    """A `Predict` that can check a given label faster than it can generate one."""

    reads_name: bool

    def __call__(self, methods: list[Any], /) -> Sequence[str]: ...

    def verify_labels(self, methods: list[Any], labels: list[str]) -> list[bool]:
        """Return whether each of `methods` would get the label at the same index."""
        ...

    def fits_input_limit(self, method: Any) -> bool:
        """Return whether the model reads `method` without truncating it."""
        ...


def predict_labels(predict: Predict, methods: list[Method]) -> list[str]:
    """Call `predict`, unless `methods` is empty, and check the number of labels."""
    labels = list(predict(methods)) if methods else []
    if len(labels) != len(methods):
        raise InputError(f"predict returned {len(labels)} labels for {len(methods)} methods")
    return labels
