"""Validation of the arguments of the public Python API."""

from collections.abc import Iterable
from typing import Any

from ..common.errors import InputError
from .context import ContextItem, MethodInput
from .languages import LANGUAGES, Language


def validate_type(value: object, expected_type: type, parameter: str) -> None:
    if not isinstance(value, expected_type):
        raise InputError(
            f"{parameter} must be of type {expected_type.__name__}, not {type(value).__name__}"
        )


def validate_iterable(values: object, parameter: str) -> list[Any]:
    """Return a list, because a generator can be iterated only once."""
    if isinstance(values, str | bytes | bytearray) or not isinstance(values, Iterable):
        raise InputError(
            f"{parameter} must be a list or another iterable, not {type(values).__name__}"
        )
    return list(values)


def validate_strings(values: object, parameter: str) -> list[str]:
    strings = validate_iterable(values, parameter)
    for index, value in enumerate(strings):
        validate_type(value, str, f"{parameter}[{index}]")
    return strings


def validate_method(value: object, parameter: str, language: Language = "java") -> MethodInput:
    """A string becomes an input in `language` with no context."""
    validate_language(language)
    if isinstance(value, str):
        return MethodInput(value, language)
    if not isinstance(value, MethodInput):
        raise InputError(
            f"{parameter} must be of type str or MethodInput, not {type(value).__name__}"
        )
    validate_type(value.text, str, f"{parameter}.text")
    validate_language(value.language)
    items = validate_iterable(value.context, f"{parameter}.context")
    for index, item in enumerate(items):
        validate_type(item, ContextItem, f"{parameter}.context[{index}]")
    return value if isinstance(value.context, tuple) else value.with_context(items)


def validate_methods(
    values: object, parameter: str, language: Language = "java"
) -> list[MethodInput]:
    validate_language(language)
    return [
        validate_method(value, f"{parameter}[{index}]", language)
        for index, value in enumerate(validate_iterable(values, parameter))
    ]


def validate_language(language: object) -> None:
    if language not in LANGUAGES:
        raise InputError(f"language must be one of {', '.join(LANGUAGES)}, not {language!r}")
