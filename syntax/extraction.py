"""Finds the function definitions in a source text."""

from collections.abc import Iterable

from .functions import Function
from .languages import Language
from .limits import check_file_limits
from .support import get_support


def find_functions(text: str, language: Language) -> list[Function]:
    """Return the definitions in source order, except Java and C++ constructors."""
    return find_definitions_and_declarations(text, language)[0]


def find_definitions_and_declarations(
    text: str, language: Language
) -> tuple[list[Function], Iterable[Function]]:
    """Return `find_functions` and, lazily, the functions without a body and Java constructors."""
    check_file_limits(text, language)
    return get_support(language).find_functions(text)
