"""Renaming a Java method when its file alone shows that behavior is preserved."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from ...common.errors import InputError
from ..edits import Edit, apply_edits
from ..functions import Function
from ..parser import get_node_text, parse, query_nodes
from ..positions import LineIndex
from .lexer import COMMENT, TOKEN, decode_unicode_escapes, is_comment, is_method_name
from .reflection import INERT_ANNOTATIONS, find_lookup_by_name
from .scopes import FileScopes, TypeScope

_LOMBOK_METHOD = re.compile(r"(?:get|set|is|with|clear)[A-Z].*|build(?:er)?|toBuilder|canEqual")
_WHITESPACE_AND_COMMENTS = re.compile(rf"(?:\s+|{COMMENT})*+")
_VARIABLE_DECLARATIONS = frozenset(
    "variable_declarator formal_parameter catch_formal_parameter enhanced_for_statement resource "
    "enum_constant instanceof_expression lambda_expression inferred_parameters type_pattern "
    "record_pattern_component type_parameter".split()
)


def compute_rename_edits(text: str, method: Function, name: str) -> list[Edit]:
    """Return the edits that rename `method` to `name`, or raise `InputError` with the reason."""
    analysis = _RenameAnalysis(text, method, name)
    if reason := analysis.find_name_conflict() or analysis.find_unsafe_rename_reason():
        raise InputError(reason)
    offsets = [method.name_start, *analysis.find_calls(), *analysis.find_links()]
    edits = [Edit(offset, offset + len(method.name), name) for offset in sorted(offsets)]
    if parse(apply_edits(text, edits), "java").has_error:
        raise InputError(f"the file would not parse with {name}")
    return edits


def find_name_conflict(text: str, method: Function, name: str) -> str | None:
    """Return the conflict in `text` that rules out `name`, whichever tool does the rename."""
    return _RenameAnalysis(text, method, name).find_name_conflict()


class _RenameAnalysis:
    def __init__(self, text: str, method: Function, new_name: str) -> None:
        self._text, self._method, self._new_name = text, method, new_name
        self._lines = LineIndex(text)
        self._root = parse(text, "java")
        self._identifiers: dict[str, list[Node]] = defaultdict(list)
        for node in query_nodes(self._root, "java", "identifier", "type_identifier"):
            self._identifiers[get_node_text(node, text)].append(node)
        self._scopes = FileScopes(self._root, text)
        self._enclosing_class = self._scopes.find_scope(method.name_start)
        self._is_private = "private" in TOKEN.findall(text, method.start, method.name_start)

    def find_name_conflict(self) -> str | None:
        name, enclosing_class = self._new_name, self._enclosing_class
        if not is_method_name(name):
            return f"{name} is not a legal Java name"
        if name == self._method.name:
            return f"the method is already named {name}"
        for node, parent in self._find_occurrences(name):
            if node.start_byte not in enclosing_class.span:
                continue
            is_nested = self._scopes.find_scope(node.start_byte) is not enclosing_class
            if _is_method_declaration(node, parent) and not (is_nested and self._is_private):
                return f"{name} clashes with the method {name} on {self._format_line(node)}"
        if enclosing_class.has_method(name):
            return f"{name} clashes with a method that the class inherits"
        # The JVM links a call to a private superclass method before it tries an interface method.
        if any(subtype.has_method(name) for subtype in self._subtypes):
            return f"{name} clashes with a method of a subclass"
        return self._find_captured_call()

    def _find_captured_call(self) -> str | None:
        """Describe a call in the class that would resolve to another method after the rename."""
        old_name, new_name = self._method.name, self._new_name
        for name in (new_name, old_name):
            for node, parent in self._find_occurrences(name):
                if node.start_byte not in self._enclosing_class.span or not _is_call(node, parent):
                    continue
                scopes = self._list_inner_scopes(node)
                receiver = self._get_receiver(parent)
                if receiver and (scopes or receiver != ["this"]):
                    continue
                if any(inner_scope.has_method(name) for inner_scope in scopes):
                    continue
                location = self._format_line(node)
                if name == new_name:
                    return f"{name} would capture the call of another {name} on {location}"
                if any(inner_scope.has_method(new_name) for inner_scope in scopes):
                    return f"the call on {location} would resolve to {new_name} of an inner class"
        return None

    def find_unsafe_rename_reason(self) -> str | None:
        method, text, new_name = self._method, self._text, self._new_name
        if not self._is_private:
            return f"{method.name} is not private, so other files may use it"
        if self._root.has_error:
            return "the file has a syntax error, so a call could be missed"
        tokens = TOKEN.findall(decode_unicode_escapes(text))
        for name in (method.name, new_name):
            if tokens.count(name) != len(self._identifiers[name]):
                return f"Unicode escapes or unsupported syntax may hide a call of {name}"
            if "lombok" in tokens and self._may_lombok_generate(name):
                return f"Lombok may generate a method named {name}"
        if annotations := [
            annotation for annotation in method.annotations if annotation not in INERT_ANNOTATIONS
        ]:
            return f"@{annotations[0]} may find {method.name} by its name"
        if lookup := find_lookup_by_name(self._root, text, method.name, new_name):
            location = self._format_line(lookup)
            return f"an annotation or reflection on {location} may find the method by its name"
        for scope in (self._enclosing_class, *self._subtypes):
            if unknown := scope.find_unknown_ancestor():
                return f"the supertype {unknown.name} may be external and declare {new_name}"
        if self._enclosing_class.inherits_method(method.name):
            return f"{method.name} overloads a method that the class inherits"
        if method.name in self._enclosing_class.inheritable_methods:  # includes implicit methods
            return f"{method.name} is overloaded"
        return None

    def find_calls(self) -> Iterator[int]:
        """Yield the offset of each call of the method. Raise `InputError` if one is ambiguous."""
        name = self._method.name
        for node, parent in self._find_occurrences(name):
            if _is_method_declaration(node, parent):
                is_sibling = self._scopes.find_scope(node.start_byte) is self._enclosing_class
                if is_sibling and node.start_byte != self._method.name_start:
                    raise InputError(f"{name} is overloaded on {self._format_line(node)}")
            elif _is_call(node, parent) or _is_static_import(parent):
                target = self._resolve_call(node, parent) if _is_call(node, parent) else None
                if target is None or target.is_unknown:
                    location = self._format_line(node)
                    raise InputError(f"{name} on {location} may or may not be this method")
                if target is self._enclosing_class:
                    yield node.start_byte

    def find_links(self) -> Iterator[int]:
        """Yield the offset of the method's name in each doc comment link."""
        name = self._method.name
        is_field_name = any(self._new_name in scope.fields for scope in self._scopes.scopes)
        for link in _find_method_links(
            self._root, self._text, self._scopes, self._enclosing_class, name
        ):
            if is_field_name and not link.has_parameters:
                raise InputError(f"the link #{name} would refer to the field {self._new_name}")
            yield link.offset

    def _resolve_call(self, node: Node, call: Node) -> TypeScope | None:
        """Return the type in which `call` finds its method, or None if the file cannot tell."""
        receiver = self._get_receiver(call)
        scope = self._scopes.find_scope(node.start_byte)
        if receiver == ["this"]:
            return scope
        if receiver[-1:] == ["this"]:
            scopes = scope.list_enclosing_scopes()
            return next((enclosing for enclosing in scopes if enclosing.name == receiver[-2]), None)
        if receiver:
            if "super" in receiver or not self._variable_names.isdisjoint(receiver):
                return None
            return self._scopes.resolve_type(receiver, node.start_byte)
        if node.start_byte not in self._enclosing_class.span:
            return scope  # private methods are not inherited
        for inner_scope in self._list_inner_scopes(node):
            if inner_scope.has_method(self._method.name):
                return inner_scope
            if inner_scope.find_unknown_ancestor():
                return None  # it may inherit the old name or the new one
        return self._enclosing_class

    def _list_inner_scopes(self, node: Node) -> list[TypeScope]:
        """Return the scopes that enclose `node` and are nested in the class, innermost first."""
        if node.start_byte not in self._enclosing_class.span:
            return []
        scopes = self._scopes.find_scope(node.start_byte).list_enclosing_scopes()
        return scopes[: scopes.index(self._enclosing_class)]

    @cached_property
    def _subtypes(self) -> list[TypeScope]:
        return [
            scope
            for scope in self._scopes.scopes
            if self._enclosing_class in scope.list_ancestors()[1:]
        ]

    @cached_property
    def _variable_names(self) -> set[str]:
        """Names of this file's types that also name a variable or a type parameter."""
        return {
            name
            for name in {scope.name for scope in self._scopes.scopes}
            for node, parent in self._find_occurrences(name)
            if parent.type in _VARIABLE_DECLARATIONS
            and (node.type == "identifier" or parent.type == "type_parameter")
        }

    def _may_lombok_generate(self, name: str) -> bool:
        return (
            _LOMBOK_METHOD.fullmatch(name) is not None
            or bool(self._identifiers["Delegate"])
            # Fluent accessors and builder methods have the name of their field.
            or any(name in scope.fields for scope in self._scopes.scopes)
        )

    def _find_occurrences(self, name: str) -> Iterator[tuple[Node, Node]]:
        """Yield each identifier `name` with its parent node."""
        for node in self._identifiers[name]:
            if parent := node.parent:
                yield node, parent

    def _get_receiver(self, call: Node) -> list[str]:
        """Return the tokens of the receiver of `call`, without dots and comments."""
        is_reference = call.type == "method_reference"
        receiver = call.children[0] if is_reference else call.child_by_field_name("object")
        if any(child.type == "super" for child in call.children):
            return ["super"]
        tokens = TOKEN.findall(get_node_text(receiver, self._text)) if receiver else []
        return [token for token in tokens if token != "." and not is_comment(token)]

    def _format_line(self, node: Node) -> str:
        return f"line {self._lines.get_position(node.start_byte)[0] + 1}"


def _is_method_declaration(name: Node, parent: Node) -> bool:
    return parent.type == "method_declaration" and name == parent.child_by_field_name("name")


def _is_call(name: Node, parent: Node) -> bool:
    if parent.type == "method_reference":
        return name == parent.children[-1]
    return parent.type == "method_invocation" and name == parent.child_by_field_name("name")


def _is_static_import(name: Node) -> bool:
    declaration = name.parent if name.type == "scoped_identifier" else None
    return declaration is not None and any(child.type == "static" for child in declaration.children)


class _MethodLink(NamedTuple):
    """A reference to a method in a Javadoc or Markdown doc comment."""

    offset: int
    """The offset of the method name."""
    has_parameters: bool


def _find_method_links(
    root: Node, text: str, scopes: FileScopes, enclosing_class: TypeScope, name: str
) -> Iterator[_MethodLink]:
    """Yield the links in comments that resolve to the method `name` of `enclosing_class`."""
    escaped_name = re.escape(name)
    pattern = re.compile(
        # `module/package.Type<T>#`, but neither a URL fragment nor a `##` anchor.
        r"(?:(?<![\w$./#&-])(?:[\w.]+/)?(?P<type>[\w$.]+)?(?:<[\w$?, ]*>)?#"
        # The `#` is optional before a parameter list.
        rf"|(?:@link\s+|@linkplain\s+|@see\s+|\[)(?={escaped_name}\())"
        rf"(?P<name>{escaped_name})(?![\w$-])(?P<parameters>\()?"
    )
    types_by_start = {
        scope.declaration.start_byte: scope
        for scope in scopes.scopes
        if scope.declaration and scope.name
    }
    for comment in query_nodes(root, "java", "line_comment", "block_comment"):
        for match in pattern.finditer(text, *comment.byte_range):
            # The doc comment of a type is resolved in the body of that type.
            trivia = _WHITESPACE_AND_COMMENTS.match(text, comment.end_byte)
            documented_type = types_by_start.get(trivia.end()) if trivia else None
            offset = documented_type.span.start if documented_type else comment.start_byte
            if match["type"]:
                parts = match["type"].split(".")
                candidates = [scopes.resolve_type(parts, offset, skip_unknown=True)]
            else:
                candidates = scopes.find_scope(offset).list_enclosing_scopes()
            searched = [ancestor for scope in candidates for ancestor in scope.list_ancestors()]
            is_field = not match["parameters"] and any(name in scope.fields for scope in searched)
            declaring_type = next((scope for scope in searched if name in scope.methods), None)
            if declaring_type is enclosing_class and not is_field:
                yield _MethodLink(match.start("name"), bool(match["parameters"]))
