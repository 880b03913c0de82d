"""Adapts a name model to its input's language: the case style, and the supported languages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..common.errors import InputError
from ..syntax.context import Method, MethodInput
from ..syntax.languages import LANGUAGE_LABELS, LANGUAGES, Language
from ..syntax.name_style import NameStyle, apply_name_style
from ..syntax.validation import validate_methods
from .base import MAX_NAME_SUGGESTIONS, NameModel, Suggestion
from .storage import ModelInfo

_MODEL_STYLE = NameStyle("camel")


def get_name_languages(model: object) -> tuple[Language, ...]:
    """`model` is a `predict` function or a `ModelInfo`. Only context models learn all languages."""
    return LANGUAGES if getattr(model, "reads_context", False) else ("java",)


def describe_unsupported_language(model_name: str, language: Language) -> str:
    return (
        f"model '{model_name}' predicts names only for Java; "
        f"use the default model for {LANGUAGE_LABELS[language]}"
    )


class StyledNameModel:
    """Wraps `model`, whose names are in camel case."""

    def __init__(self, model: NameModel, model_info: ModelInfo) -> None:
        is_verifying = hasattr(model.predict, "verify_labels")
        predictor_class = _VerifyingStyledPredictor if is_verifying else _StyledPredictor
        self._model, self.predict = model, predictor_class(model.predict, model_info.name)

    def suggest_names(
        self, methods: Sequence[MethodInput], max_count: int = MAX_NAME_SUGGESTIONS
    ) -> list[list[Suggestion]]:
        rankings = self._model.suggest_names(self.predict.validate_inputs(methods), max_count)
        return [
            [replace(name, text=_to_input_style(name.text, method)) for name in ranking]
            for method, ranking in zip(methods, rankings, strict=True)
        ]

    def score_names(
        self, methods: Sequence[MethodInput], names: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        labels = [
            [_to_model_style(name, method) for name in candidates]
            for method, candidates in zip(methods, names, strict=True)
        ]
        return self._model.score_names(self.predict.validate_inputs(methods), labels)


class _StyledPredictor:
    def __init__(self, predict: Any, model_name: str) -> None:
        self._predict, self._model_name = predict, model_name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._predict, name)

    def __call__(self, methods: Iterable[Method], /, language: Language = "java") -> list[str]:
        inputs = self.validate_inputs(methods, language)
        return list(map(_to_input_style, self._predict(inputs), inputs))

    @property
    def uncached(self) -> "_StyledPredictor":
        return type(self)(getattr(self._predict, "uncached", self._predict), self._model_name)

    def validate_inputs(
        self, methods: Iterable[Method], language: Language = "java"
    ) -> list[MethodInput]:
        inputs = validate_methods(methods, "methods", language)
        for method in inputs:
            if method.language not in get_name_languages(self._predict):
                raise InputError(describe_unsupported_language(self._model_name, method.language))
        return inputs


class _VerifyingStyledPredictor(_StyledPredictor):
    """Declares its members, since a protocol check does not see those of `__getattr__`."""

    reads_name = False

    def verify_labels(self, methods: Sequence[Method], labels: list[str]) -> list[bool]:
        inputs = self.validate_inputs(methods)
        return self._predict.verify_labels(inputs, list(map(_to_model_style, labels, inputs)))

    def fits_input_limit(self, method: Method) -> bool:
        return self._predict.fits_input_limit(method)


def _to_input_style(name: str, method: MethodInput) -> str:
    if method.language == "java":
        return name
    return apply_name_style(name, method.name_style or NameStyle())


def _to_model_style(name: str, method: MethodInput) -> str:
    return name if method.language == "java" else apply_name_style(name, _MODEL_STYLE)
