"""Finds the methods and constructors in Java source text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tree_sitter import Node

from ..functions import Function
from ..limits import check_declaration_depth
from ..parser import (
    SiblingIndex,
    get_code_children,
    get_node_text,
    parse,
    query_nodes,
)
from .doc_comments import find_doc_comment
from .lexer import TOKEN, is_comment
from .recovery import recover_methods
from .type_declarations import CLASS_BODIES

CONSTRUCTOR_KINDS = ("constructor_declaration", "compact_constructor_declaration")

_ANNOTATION = re.compile(r"@\s*(?:\w+\.)*(\w+)")
_OBJECT_METHOD = re.compile(
    r"(?:toString|hashCode|clone|finalize)\s*\(\s*\)|equals\s*\(\s*(?:final\s+)?Object\s+\w+\s*\)"
)


def find_java_methods(text: str) -> tuple[list[Function], Iterator[Function]]:
    """Return the methods with a body, and lazily the other methods and the constructors."""
    root = parse(text, "java")
    nodes = query_nodes(root, "java", "method_declaration")
    methods_by_offset = {
        method.name_start: method for method in _convert_nodes(filter(_has_body, nodes), text)
    }
    if root.has_error:
        recovered_spans = list(recover_methods(text))
        check_declaration_depth((span.start, span.end) for span in recovered_spans)
        for span in recovered_spans:
            if span.name_start not in methods_by_offset:
                name = root.descendant_for_byte_range(span.name_start, span.name_end)
                method = _build_method(text, *span, _find_enclosing_type(name))
                is_broken = parse(method.text, "java").has_error
                methods_by_offset[span.name_start] = replace(method, has_syntax_error=is_broken)
    methods = [methods_by_offset[offset] for offset in sorted(methods_by_offset)]
    return methods, _find_declarations(root, text)


def get_parameter_names(parameter_list: Node | None, text: str) -> tuple[str, ...]:
    """Return the names in a `formal_parameters` node, without the receiver parameter."""
    names = (
        parameter.child_by_field_name("name")
        or get_code_children(parameter)[-1].child_by_field_name("name")
        for parameter in get_code_children(parameter_list)
        if parameter.type in ("formal_parameter", "spread_parameter")
    )
    return tuple(get_node_text(name, text) for name in names if name)


def _has_body(node: Node) -> bool:
    return node.child_by_field_name("body") is not None


def _find_declarations(root: Node, text: str) -> Iterator[Function]:
    nodes = query_nodes(root, "java", "method_declaration", *CONSTRUCTOR_KINDS)
    selected = (node for node in nodes if node.type in CONSTRUCTOR_KINDS or not _has_body(node))
    for function in _convert_nodes(selected, text):
        # A method whose return type is missing also parses as a constructor.
        if not function.is_constructor or function.name == function.class_name:
            yield function


def _convert_nodes(nodes: Iterable[Node], text: str) -> Iterator[Function]:
    siblings = SiblingIndex()
    for node in nodes:
        name = node.child_by_field_name("name")
        # A node with an error may extend over adjacent methods, so `recover_methods` handles it.
        if node.has_error or name is None:
            continue
        comments = (comment.byte_range for comment in siblings.iter_preceding_comments(node))
        doc = find_doc_comment(text, comments)
        enclosing_type = _find_enclosing_type(node)
        function = _build_method(
            text,
            node.start_byte,
            name.start_byte,
            name.end_byte,
            node.end_byte,
            doc,
            enclosing_type,
        )
        if node.type == "compact_constructor_declaration" and enclosing_type:
            components = get_parameter_names(enclosing_type.child_by_field_name("parameters"), text)
            function = replace(function, record_components=components)
        if node.type in CONSTRUCTOR_KINDS:
            yield replace(function, is_constructor=True)
        else:
            yield function if _has_body(node) else replace(function, has_body=False)


def _find_enclosing_type(member: Node | None) -> Node | None:
    while member is not None and member.type not in CLASS_BODIES:
        member = member.parent
    return member.parent if member else None


def _build_method(
    text: str,
    start: int,
    name_start: int,
    name_end: int,
    end: int,
    doc: str | None,
    enclosing_type: Node | None,
) -> Function:
    header = text[start:name_start]
    header_tokens = header.split()
    annotations = tuple(_ANNOTATION.findall(header))
    type_name = enclosing_type.child_by_field_name("name") if enclosing_type else None
    is_in_interface = enclosing_type is not None and enclosing_type.type == "interface_declaration"
    is_anonymous = (
        enclosing_type is not None and enclosing_type.type == "object_creation_expression"
    )
    if doc is None and "/" in header:  # a doc comment misplaced after an annotation
        matches = TOKEN.finditer(text, start, name_start)
        comments = [match.span() for match in matches if is_comment(match.group())]
        doc = find_doc_comment(text, reversed(comments))
    return Function(
        language="java",
        name=text[name_start:name_end],
        name_start=name_start,
        start=start,
        text=text[start:end],
        doc=doc,
        class_name=get_node_text(type_name, text) if type_name else "",
        annotations=annotations,
        is_public="public" in header_tokens or (is_in_interface and "private" not in header_tokens),
        is_override="Override" in annotations
        or (is_anonymous and "public" in header_tokens)
        or _OBJECT_METHOD.match(text, name_start) is not None,
    )
