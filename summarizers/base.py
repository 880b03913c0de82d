"""The interfaces of a model, and the types of its results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..common.probability import Suggestion
from ..syntax.context import Method, MethodInput
from ..syntax.languages import Language
from .storage import ModelInfo

MAX_NAME_SUGGESTIONS = 5
MIN_COMMENT_PROBABILITY = 0.92
"""A less probable `ClassifiedComment` is shown only on request."""


@dataclass(frozen=True, slots=True)
class ClassifiedComment(Suggestion):
    """A summary whose `probability` is that of being true."""


@dataclass(frozen=True, slots=True)
class TagDescriptions:
    """The descriptions that the model is confident about. The others are absent."""

    parameters: Mapping[str, str] = field(default_factory=dict)
    returns: str | None = None


class PredictFunction(Protocol):
    def __call__(self, methods: Iterable[Method], /, language: Language = "java") -> list[str]: ...


class NameModel(Protocol):
    @property
    def predict(self) -> PredictFunction:
        """Returns the top name for each Java method."""
        ...

    def suggest_names(
        self, methods: Sequence[MethodInput], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]:
        """Return for each method the prediction, then the alternatives by probability.

        A smaller `max_count` is faster, and changes neither the prediction nor its probability.
        """
        ...

    def score_names(
        self, methods: Sequence[MethodInput], names: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        """Return the uncalibrated log-probability of each of each method's `names`."""
        ...


class CommentModel(Protocol):
    @property
    def comment(self) -> PredictFunction:
        """Returns one summary sentence for each function."""
        ...

    def suggest_comments(self, functions: Sequence[MethodInput]) -> list[Suggestion]: ...

    def suggest_tags(self, functions: Sequence[MethodInput]) -> list[TagDescriptions]: ...

    def score_comments(
        self, functions: Sequence[MethodInput], summaries: Sequence[str]
    ) -> list[float]:
        """Return the uncalibrated log-probability of each function's item of `summaries`."""
        ...


class Summarizer(NameModel, CommentModel, Protocol):
    info: ModelInfo
    supports_names: bool
    supports_comments: bool
    """A task that the model does not support is delegated to the default model."""

    def suggest_names(
        self, methods: Iterable[Method], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]: ...

    def suggest_comments(
        self, functions: Iterable[Method], language: Language = "java"
    ) -> list[Suggestion]: ...

    def suggest_tags(
        self, functions: Iterable[Method], language: Language = "java"
    ) -> list[TagDescriptions]: ...

    def score_names(
        self, methods: Iterable[Method], names: Sequence[Sequence[str]]
    ) -> list[list[float]]: ...
