"""An immutable version of one file, with its parsed functions."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path

from ..common.encoding import read_source
from ..common.errors import InputError
from ..lint.exemptions import (
    is_exempt_file,
    is_exempt_method,
    is_framework_bound_in_file,
    is_rename_candidate,
    is_suppressed,
)
from ..lint.ignore_file import IGNORE_FILE_NAME, add_ignore_entry, is_in_ignore_file
from ..lint.java_methods import JavaFile, parse_java_file
from ..lint.settings import SETTINGS_FILE_NAME
from ..syntax.context import MethodInput
from ..syntax.cpp.headers import merge_declarations
from ..syntax.doc_formatter import DocstringStyle
from ..syntax.extraction import find_definitions_and_declarations
from ..syntax.functions import Function
from ..syntax.java.type_declarations import JavaType, find_enclosing_types, find_java_types
from ..syntax.languages import Language
from ..syntax.positions import LineIndex
from ..workspace.docstring_style import detect_docstring_style
from ..workspace.file_context import FileContext
from ..workspace.file_discovery import is_generated
from ..workspace.index.query import hash_method
from ..workspace.java_inheritance import find_java_overrides, may_override
from ..workspace.python_inheritance import find_docstring_inheritors

__all__ = ["IGNORE_FILE_NAME", "SETTINGS_FILE_NAME", "ParsedFile"]

_MAX_UNPICKLED_FILES = 64


class ParsedFile:
    def __init__(self, path: Path, text: str, language: Language) -> None:
        self.path = path
        self.text = text
        self.language: Language = language
        self._inputs: dict[tuple[int, bool | None], MethodInput] = {}

    def __reduce__(self) -> tuple[Callable[..., ParsedFile], tuple[object, ...]]:
        """Send only the text to a worker process, which parses each version once."""
        return _unpickle_file, (self.path, self.text, self.language)

    @staticmethod
    def read_java(path: Path) -> ParsedFile:
        return ParsedFile(path, read_source(path).text, "java")

    @cached_property
    def lines(self) -> LineIndex:
        return LineIndex(self.text)

    @cached_property
    def functions(self) -> list[Function]:
        """The definitions. In C++ they have the doc comment and access of their declarations."""
        if self.language == "cpp":
            return merge_declarations(self.definitions, self.path, self.text)
        return self.definitions

    @property
    def definitions(self) -> list[Function]:
        return self._definitions_and_declarations[0]

    @cached_property
    def declarations(self) -> list[Function]:
        """The functions without a body, and Java constructors."""
        return list(self._definitions_and_declarations[1])

    @cached_property
    def comment_only_functions(self) -> list[Function]:
        """Java constructors and methods without a body: they get comments, but no name advice."""
        return self.declarations if self.language == "java" else []

    @cached_property
    def documentable_functions(self) -> list[Function]:
        """`functions` and `comment_only_functions`, in source order."""
        return sorted([*self.functions, *self.comment_only_functions], key=attrgetter("name_start"))

    @cached_property
    def docstring_style(self) -> DocstringStyle:
        return detect_docstring_style(Path(self.resolved_path), self.text)

    @cached_property
    def is_exempt(self) -> bool:
        """Whether the file is a test or generated code, which get no unsolicited suggestions."""
        return is_exempt_file(self.path, self.text)

    @cached_property
    def types(self) -> list[JavaType]:
        return find_java_types(self.text) if self.language == "java" else []

    def get_line_number(self, function: Function) -> int:
        """Return the one-based line number of the function's name."""
        return self.lines.get_position(function.name_start)[0] + 1

    def find_function(self, name: str, line: int) -> Function:
        for function in self.functions:
            if function.name == name and self.get_line_number(function) == line:
                return function
        raise InputError(f"{self.path.name} has no method {name} on line {line}")

    def is_framework_bound(self, method: Function) -> bool:
        return is_framework_bound_in_file(
            self.text, method, find_enclosing_types(self.types, method.start)
        )

    def has_method(self, method: Function, name: str) -> bool:
        """Whether this file shows that the class of `method` declares or inherits `name`."""
        return self._java_file.scopes.find_scope(method.start).has_method(name)

    def may_override(self, method: Function) -> bool:
        return method.is_override or may_override(method, self.types, self.functions)

    def inherits_doc(self, method: Function) -> bool:
        """Whether a supertype supplies the doc comment, though `method` has no override marker."""
        return method.name_start in self._doc_inheritor_offsets

    def is_suppressed(self, function: Function) -> bool:
        """Whether no rule may report `function`: it is exempt, suppressed or ignored."""
        return (
            self.is_exempt
            or is_exempt_method(function)
            or is_suppressed(function, find_enclosing_types(self.types, function.start))
            or is_in_ignore_file(self.path, function)
        )

    def is_lint_eligible(self, method: Function) -> bool:
        """Whether `method` can be renamed and is not suppressed."""
        return is_rename_candidate(method) and not (
            self.is_framework_bound(method)
            or self.may_override(method)
            or self.is_suppressed(method)
        )

    def add_to_ignore_file(self, method: Function, roots: Iterable[Path]) -> Path:
        """Add `method` to the ignore file, and return the path of that file."""
        if not self.path.is_file():
            raise InputError("save the file first")
        containing_roots = (
            root
            for root in map(Path.resolve, roots)
            if Path(self.resolved_path).is_relative_to(root)
        )
        return add_ignore_entry(self.path, method, next(containing_roots, None))

    def get_input(self, function: Function, reads_name: bool | None) -> MethodInput:
        """Return `FileContext.build_input` of the arguments, which is computed once."""
        key = function.name_start, reads_name
        if key not in self._inputs:
            self._inputs[key] = self.context.build_input(function, reads_name)
        return self._inputs[key]

    @cached_property
    def context(self) -> FileContext:
        return FileContext(
            self.resolved_path,
            self.text,
            self.language,
            self.functions,
            self.comment_only_functions,
        )

    @cached_property
    def _definitions_and_declarations(self) -> tuple[list[Function], Iterable[Function]]:
        return find_definitions_and_declarations(self.text, self.language)

    @cached_property
    def _java_file(self) -> JavaFile:
        return parse_java_file(self.text)

    @cached_property
    def _doc_inheritor_offsets(self) -> set[int]:
        if self.language == "cpp":
            return set()
        find_offsets = find_java_overrides if self.language == "java" else find_docstring_inheritors
        return find_offsets(Path(self.resolved_path), self.text)

    @cached_property
    def resolved_path(self) -> str:
        return str(self.path.resolve())

    @cached_property
    def method_hashes(self) -> frozenset[int]:
        try:
            return frozenset(map(hash_method, self.functions))
        except InputError:  # a file that exceeds a limit must not fail the other files
            return frozenset()


@lru_cache(maxsize=_MAX_UNPICKLED_FILES)
def _get_unpickled_version(path: Path, language: Language) -> dict[str, ParsedFile]:
    """Return a mutable mapping with at most one entry: the file's last text, and its instance."""
    return {}


def _unpickle_file(path: Path, text: str, language: Language) -> ParsedFile:
    version = _get_unpickled_version(path, language)
    if text not in version:
        version.clear()
        version[text] = ParsedFile(path, text, language)
    return version[text]


def get_skip_reason(source: ParsedFile) -> str | None:
    if not source.is_exempt:
        return None
    return "generated code" if is_generated(source.text) else "test code"
