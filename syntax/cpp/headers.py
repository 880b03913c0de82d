"""Copies the doc comment and access of a C++ declaration to its definition."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...common.encoding import read_source
from ...common.errors import InputError
from ..functions import Function
from .functions import find_cpp_declarations

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")


class DeclarationIndex:
    """The declarations in files that share a stem, such as a source file and its header."""

    def __init__(self) -> None:
        self._by_name: dict[tuple[str, str], list[Function]] = defaultdict(list)

    def add(self, text: str) -> None:
        for declaration in find_cpp_declarations(text):
            self._by_name[declaration.class_name, declaration.name].append(declaration)

    def find_matching(self, definition: Function) -> list[Function]:
        """Return the declarations of `definition`, with those of its overloads."""
        return self._by_name.get((definition.class_name, definition.name), [])


def merge_declarations(functions: list[Function], path: Path, text: str) -> list[Function]:
    """Merge `functions` with their declarations in `text` and in the headers next to `path`."""
    declarations = DeclarationIndex()
    declarations.add(text)
    for suffix in HEADER_SUFFIXES:
        if suffix != path.suffix:
            with suppress(InputError):
                declarations.add(read_source(path.with_suffix(suffix)).text)
    return [
        _merge_declarations(function, declarations.find_matching(function))
        for function in functions
    ]


def _merge_declarations(definition: Function, declarations: list[Function]) -> Function:
    if not declarations:
        return definition
    return replace(
        definition,
        doc=definition.doc
        or next((declaration.doc for declaration in declarations if declaration.doc), None),
        is_public=any(declaration.is_public for declaration in declarations),
        is_override=any(declaration.is_override for declaration in declarations),
    )
