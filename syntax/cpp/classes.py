"""The classes, structs and unions that a C++ file defines."""

from tree_sitter import Node

from ..java.type_declarations import JavaType
from ..parser import find_descendants, get_code_children, get_node_text, query_nodes
from ..positions import Span
from .functions import CLASS_KINDS, find_function_declarator, parse_cpp, walk_declarators

_MEMBER_KINDS = ("field_declaration", "declaration", "function_definition")


def find_cpp_classes(text: str) -> list[JavaType]:
    nodes = query_nodes(parse_cpp(text), "cpp", *CLASS_KINDS)
    return [
        _read_class(node, body, text)
        for node in nodes
        if (body := node.child_by_field_name("body"))
    ]


def _get_simple_name(node: Node | None, text: str) -> str:
    """Return `B` for `a::B<C>`."""
    while node and (name := node.child_by_field_name("name")):
        node = name
    return get_node_text(node, text) if node else ""


def _read_class(node: Node, body: Node, text: str) -> JavaType:
    clause = next((child for child in node.children if child.type == "base_class_clause"), None)
    bases = (base for base in get_code_children(clause) if base.type != "access_specifier")
    methods: list[str] = []
    fields: list[str] = []
    for member in find_descendants(body, _MEMBER_KINDS, within=_MEMBER_KINDS):
        if declarators := list(walk_declarators(member)):
            names = methods if find_function_declarator(member) else fields
            names.append(get_node_text(declarators[-1], text))
    return JavaType(
        _get_simple_name(node.child_by_field_name("name"), text),
        Span(*node.byte_range),
        "",
        tuple(_get_simple_name(base, text) for base in bases),
        tuple(methods),
        tuple(fields),
    )
