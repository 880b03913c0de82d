"""A file as the rules on names and code see it, in any language."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from ..syntax.cpp.functions import parse_cpp
from ..syntax.functions import Function
from ..syntax.languages import Language
from ..syntax.parser import query_nodes
from ..syntax.python.functions import parse_python
from ..workspace.class_resolver import ClassResolver
from .code_rules import check_code
from .cpp_methods import CppMethod
from .findings import Finding, RuleId
from .java_methods import JavaFile, parse_java_file
from .method_view import MethodView
from .python_methods import PythonMethod


class SourceView:
    """An instance reads the files of base classes once, so it must not outlive a request."""

    def __init__(self, path: Path, text: str, language: Language) -> None:
        self._text = text
        self._language: Language = language
        self.classes = ClassResolver(path, text)

    def check_code(self, function: Function, rules: Collection[RuleId]) -> Finding | None:
        """Return the first finding of the `rules` that need no model, suppressed or not."""
        method = self._find_method(function)
        return check_code(method, rules) if method else None

    def _find_method(self, function: Function) -> MethodView | None:
        if self._language == "java":
            return self._java_file.find_method(function)
        if function.has_syntax_error or (nodes := self._nodes_by_end.get(function.end)) is None:
            return None
        # A nested function may end where the function around it does.
        node = next(item for item in reversed(nodes) if item.start_byte <= function.name_start)
        view_class = PythonMethod if self._language == "python" else CppMethod
        return view_class(function, node, self._text, self.classes.find_members(function))

    @cached_property
    def _java_file(self) -> JavaFile:
        return parse_java_file(self._text)

    @cached_property
    def _nodes_by_end(self) -> dict[int, list[Node]]:
        root = (parse_python if self._language == "python" else parse_cpp)(self._text)
        nodes: dict[int, list[Node]] = {}
        for node in query_nodes(root, self._language, "function_definition"):
            nodes.setdefault(node.end_byte, []).append(node)
        return nodes
