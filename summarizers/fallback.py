"""Validates inputs, and delegates a task that a model lacks to the default model."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from ..common.errors import InputError
from ..syntax.context import Method, MethodInput
from ..syntax.languages import Language
from ..syntax.validation import validate_iterable, validate_methods, validate_strings
from .base import (
    MAX_NAME_SUGGESTIONS,
    CommentModel,
    NameModel,
    PredictFunction,
    Suggestion,
    Summarizer,
    TagDescriptions,
)
from .storage import ModelInfo
from .styled_names import StyledNameModel


class FallbackSummarizer:
    def __init__(
        self,
        model_info: ModelInfo,
        name_model: NameModel | None,
        load_comment_model: Callable[[], CommentModel] | None,
        load_default: Callable[[], Summarizer],
    ) -> None:
        self.info = model_info
        self.supports_names = name_model is not None
        self.supports_comments = load_comment_model is not None
        self._get_name_model = cache(
            lambda: StyledNameModel(name_model, model_info) if name_model else load_default()
        )
        self._get_comment_model = cache(load_comment_model or load_default)

    @property
    def predict(self) -> PredictFunction:
        return self._get_name_model().predict

    @property
    def comment(self) -> PredictFunction:
        return self._get_comment_model().comment

    def suggest_names(
        self, methods: Iterable[Method], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]:
        if not isinstance(max_count, int) or not 1 <= max_count <= MAX_NAME_SUGGESTIONS:
            raise InputError(
                f"max_count must be from 1 to {MAX_NAME_SUGGESTIONS}, not {max_count!r}"
            )
        return self._get_name_model().suggest_names(validate_methods(methods, "methods"), max_count)

    def suggest_comments(
        self, functions: Iterable[Method], language: Language = "java"
    ) -> list[Suggestion]:
        return self._get_comment_model().suggest_comments(
            validate_methods(functions, "functions", language)
        )

    def suggest_tags(
        self, functions: Iterable[Method], language: Language = "java"
    ) -> list[TagDescriptions]:
        return self._get_comment_model().suggest_tags(
            validate_methods(functions, "functions", language)
        )

    def score_comments(
        self, functions: Sequence[MethodInput], summaries: Sequence[str]
    ) -> list[float]:
        return self._get_comment_model().score_comments(functions, summaries)

    def score_names(
        self, methods: Iterable[Method], names: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        methods = validate_methods(methods, "methods")
        names = [
            validate_strings(candidates, f"names[{index}]")
            for index, candidates in enumerate(validate_iterable(names, "names"))
        ]
        if len(names) != len(methods):
            raise InputError(f"names has {len(names)} items, but methods has {len(methods)}")
        return self._get_name_model().score_names(methods, names)
