"""The result types of `Engine`, including those that it re-exports from lower layers."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ..explain import Explanation, describe_contrast, describe_explanation
from ..explain.explanation import STATUS_DESCRIPTIONS
from ..explain.index.types import MATCH_DESCRIPTIONS, Example
from ..lint.findings import RULES, Finding
from ..summarizers import Suggestion
from ..syntax.context import ContextItem, ContextKind
from ..syntax.functions import Function
from ..syntax.positions import Span
from .highlighting import TextRun, build_excerpt
from .parsed_file import ParsedFile

__all__ = [
    "MATCH_DESCRIPTIONS",
    "RULES",
    "STATUS_DESCRIPTIONS",
    "ContextLocation",
    "Contrast",
    "Example",
    "ExplainResult",
    "Explanation",
    "FileExplanation",
    "Finding",
    "ModelResult",
    "NameResult",
    "Suggestion",
    "Verdict",
]

Verdict = Literal["agrees", "differs", "rename", "contract"]
_TRUNCATION_NOTE = "The method is longer than the model reads: it saw the start and the end."
_MIN_CODE_EFFECT = math.log(3)


@dataclass(frozen=True)
class NameResult:
    names: list[Suggestion]
    """The prediction, then the alternatives."""
    verdict: Verdict
    rename_candidates: list[Suggestion]
    """The `names` that may be suggested: free in the class, and not the current name abridged."""
    finding: Finding | None = None
    """The finding that blames the current name. A brief result may omit it."""

    @property
    def displayed_name(self) -> Suggestion | None:
        """The prediction, if it agrees with the current name or may replace it."""
        prediction = self.names[0]
        is_displayed = self.verdict == "agrees" or prediction in self.rename_candidates
        return prediction if is_displayed else None


@dataclass(frozen=True)
class Contrast:
    """The prediction and the name `against`, in the model's order of preference."""

    against: str
    preferred: Suggestion
    other: Suggestion
    code_effect: float | None
    """For a `prior`, the log-odds of `preferred` to `other` minus those for an empty method."""

    @property
    def notes(self) -> list[str]:
        """Whether the code agrees with a preference that the model has without it."""
        if self.code_effect is None or abs(self.code_effect) < _MIN_CODE_EFFECT:
            return []
        if self.code_effect > 0:
            return [f"This method widens the gap. Explain `{self.preferred.text}` to see how."]
        return [f"This method narrows the gap, so this says little against `{self.other.text}`."]


@dataclass(frozen=True)
class ExplainResult:
    explanation: Explanation
    suggestions: list[Suggestion]
    """The explained name or comment, then the alternative names."""
    name_result: NameResult | None = None
    """None for a comment."""
    examples: list[Example] = field(default_factory=list)
    """From `Engine.why`: workspace methods, then training methods."""
    index_error: str | None = None
    """From `Engine.why`: why the index of training methods could not be searched."""
    contrast: Contrast | None = None

    @property
    def verdict(self) -> Verdict | None:
        return self.name_result.verdict if self.name_result else None


@dataclass(frozen=True)
class ModelResult:
    model: str
    names: list[Suggestion]
    explanation: Explanation


class ContextLocation(NamedTuple):
    """A context item for display. In the explained file, `path` is that file's own."""

    kind: ContextKind
    text: str
    path: Path
    line: int
    """From 1."""

    @property
    def label(self) -> str:
        """The words that introduce `text`."""
        return "call site in" if self.kind == "call-site" else self.kind.replace("-", " ")


@dataclass(frozen=True)
class FileExplanation:
    """An explanation of `method`, with its spans converted to offsets in `source`."""

    source: ParsedFile
    method: Function
    explanation: Explanation
    contrast: Contrast | None = None

    @cached_property
    def summary(self) -> str:
        """The lead sentence, without a final period: plain text with code in backticks."""
        if contrast := self.contrast:
            return describe_contrast(
                self.explanation, self.method.text, contrast.preferred, contrast.other
            )
        return describe_explanation(self.explanation, self.method.text)

    @property
    def features(self) -> list[Span]:
        features = self.explanation.features
        return [self._to_file_span(feature.start, feature.end) for feature in features]

    @property
    def region(self) -> list[Span]:
        return [self._to_file_span(*span) for span in self.explanation.region]

    @property
    def context(self) -> list[ContextLocation]:
        """The context items that are key features."""
        return list(map(self._locate_item, self.explanation.context))

    @property
    def key_feature_texts(self) -> list[str]:
        """The text of each key token, then the label and text of each key context item."""
        tokens = [feature.text for feature in self.explanation.features]
        return tokens + [f"{item.label} {item.text}" for item in self.context]

    @property
    def remainder_context(self) -> list[ContextLocation]:
        """The other context items, which the remainder keeps."""
        return list(map(self._locate_item, self.explanation.remainder_context))

    @property
    def excerpt(self) -> list[list[TextRun]]:
        return build_excerpt(self.source.lines, self.method, self.features, self.region)

    @property
    def notes(self) -> list[str]:
        notes = self.contrast.notes if self.contrast else []
        return [*notes, _TRUNCATION_NOTE] if self.explanation.is_partly_read else notes

    def _to_file_span(self, start: int, end: int) -> Span:
        return Span(self.method.start + start, self.method.start + end)

    def _locate_item(self, item: ContextItem) -> ContextLocation:
        path = self.source.path if item.path == self.source.resolved_path else Path(item.path)
        return ContextLocation(item.kind, item.text, path, item.line)
