"""The classes that a Python file declares."""

from tree_sitter import Node

from ..java.type_declarations import JavaType, get_declaration_name
from ..parser import get_code_children, get_node_text, query_nodes
from ..positions import Span
from .functions import parse_python


def find_python_classes(text: str) -> list[JavaType]:
    nodes = query_nodes(parse_python(text), "python", "class_definition")
    return [_read_class(node, text) for node in nodes]


def _read_class(node: Node, text: str) -> JavaType:
    bases = (
        get_node_text(base, text).partition("[")[0].partition("(")[0].rpartition(".")[2].strip()
        for base in get_code_children(node.child_by_field_name("superclasses"))
        if base.type in ("identifier", "attribute", "subscript", "call")
    )
    methods: list[str] = []
    fields: list[str] = []
    for member in get_code_children(node.child_by_field_name("body")):
        definition = member.child_by_field_name("definition") or member
        if definition.type == "function_definition":
            methods.append(get_declaration_name(definition, text))
        elif member.type == "expression_statement" and member.children[0].type == "assignment":
            fields.append(get_node_text(member.children[0].children[0], text))
    return JavaType(
        get_declaration_name(node, text),
        Span(*node.byte_range),
        "",
        tuple(base for base in bases if base != "object"),
        tuple(methods),
        tuple(fields),
    )
