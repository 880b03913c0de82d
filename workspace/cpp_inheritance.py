"""Finds a C++ class and its bases in a file, or in the included headers named after them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..syntax.cpp.classes import find_cpp_classes
from ..syntax.cpp.headers import HEADER_SUFFIXES
from ..syntax.java.masking import strip_comments
from ..syntax.java.type_declarations import JavaType
from ..syntax.limits import check_file_limits
from .class_members import ClassMembers
from .file_cache import cache_by_file

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([\w./+-]+)[">]', re.MULTILINE)
_VIRTUAL = re.compile(r"\bvirtual\b[^;{}(]{0,200}?(\w+)\s*\(")
_OVERRIDE = re.compile(r"(\w+)\s*\([^;{}]{0,400}?\)[\s\w]{0,40}\b(?:override|final)\b")
_MAX_CLASSES = 32
_MARKER_BASES = frozenset({"enable_shared_from_this", "noncopyable", "true_type", "false_type"})


class _Unit(NamedTuple):
    path: Path
    text: str
    classes: dict[str, JavaType]
    includes: list[str]


class CppClassResolver:
    def __init__(self, path: Path, text: str) -> None:
        self._unit = _parse_unit(path, text)

    def find_members(self, class_name: str) -> ClassMembers:
        if (resolved := _resolve_class(self._unit, class_name)) is None:
            return ClassMembers(is_complete=False)
        hierarchy, is_complete = [resolved], True
        inherited: dict[str, str] = {}
        for unit, subclass in hierarchy:
            for name in sorted({*subclass.supertypes} - _MARKER_BASES):
                base = _resolve_class(unit, name)
                if base is None or base[1] is subclass:
                    is_complete = False
                elif base not in hierarchy and len(hierarchy) < _MAX_CLASSES:
                    hierarchy.append(base)
                    inherited = dict.fromkeys(_find_virtual_names(*base), name) | inherited
        # Only its own fields: a class may give an inherited field's name another meaning.
        methods, fields = frozenset(resolved[1].methods), frozenset(resolved[1].fields)
        return ClassMembers(methods, fields, inherited, is_complete)


def _parse_unit(path: Path, text: str) -> _Unit:
    check_file_limits(text, "cpp")
    classes = {item.name: item for item in reversed(find_cpp_classes(text))}
    return _Unit(path, text, classes, _INCLUDE.findall(text))


_load_unit = cache_by_file(_parse_unit)


def _find_virtual_names(unit: _Unit, declaration: JavaType) -> list[str]:
    code = strip_comments(unit.text[slice(*declaration.span)])
    names = (*_VIRTUAL.findall(code), *_OVERRIDE.findall(code))
    return [name for name in names if name in declaration.methods and name != declaration.name]


def _resolve_class(unit: _Unit, name: str) -> tuple[_Unit, JavaType] | None:
    if name in unit.classes:
        return unit, unit.classes[name]
    for header in filter(None, map(_load_unit, _iter_header_paths(unit, name))):
        if name in header.classes:
            return header, header.classes[name]
    return None


def _iter_header_paths(unit: _Unit, class_name: str) -> Iterator[Path]:
    """Yield the possible paths of the headers that are named after `unit` or `class_name`."""
    if unit.path.suffix not in HEADER_SUFFIXES and unit.path.name:
        yield from map(unit.path.with_suffix, HEADER_SUFFIXES)
    for include in unit.includes:
        stem = Path(include).stem
        if stem == unit.path.stem or stem.replace("_", "").lower().endswith(class_name.lower()):
            for directory in unit.path.parents:
                yield from (directory / include, directory / "include" / include)
