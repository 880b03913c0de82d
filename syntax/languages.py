"""The supported languages, and the file extensions that identify them."""

from pathlib import PurePath
from typing import Literal

Language = Literal["java", "python", "cpp"]
LANGUAGES: tuple[Language, ...] = ("java", "python", "cpp")
NAME_LANGUAGES: tuple[Language, ...] = LANGUAGES
"""The languages that get names and explanations, from a model that was trained on them."""
LANGUAGE_LABELS: dict[Language, str] = {"java": "Java", "python": "Python", "cpp": "C++"}

_LANGUAGES_BY_SUFFIX: dict[str, Language] = {
    ".java": "java",
    ".py": "python",
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl"), "cpp"),
}


def detect_language(path: str | PurePath) -> Language | None:
    return _LANGUAGES_BY_SUFFIX.get(PurePath(path).suffix.lower())


def list_suffixes() -> list[str]:
    return list(_LANGUAGES_BY_SUFFIX)


def supports_names(language: Language | None) -> bool:
    return language in NAME_LANGUAGES
