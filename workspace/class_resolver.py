"""Resolves the class of each function of a Python or C++ file."""

from functools import cached_property
from pathlib import Path

from ..syntax.functions import Function
from .class_members import ClassMembers
from .cpp_inheritance import CppClassResolver
from .python_inheritance import PythonClassResolver


class ClassResolver:
    """An instance reads the files of base classes once, so it must not outlive a request."""

    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._members: dict[str, ClassMembers] = {}

    def find_members(self, function: Function) -> ClassMembers:
        """For a function outside any class, the result is empty."""
        if not function.class_name:
            return ClassMembers()
        if function.language == "python":
            return self._python_resolver.find_members(function.name_start)
        name = function.class_name.partition("<")[0]
        if name not in self._members:
            self._members[name] = self._cpp_resolver.find_members(name)
        return self._members[name]

    @cached_property
    def _python_resolver(self) -> PythonClassResolver:
        return PythonClassResolver(self._path, self._text)

    @cached_property
    def _cpp_resolver(self) -> CppClassResolver:
        return CppClassResolver(self._path, self._text)
