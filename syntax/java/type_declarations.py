"""The classes, interfaces, enums and records that a Java file declares."""

from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from ..parser import find_descendants, get_node_text, parse, query_nodes
from ..positions import Span

TYPE_KINDS = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
)
CLASS_BODIES = ("class_body", "interface_body", "enum_body", "annotation_type_body")
SUPERTYPE_CLAUSES = ("superclass", "super_interfaces", "extends_interfaces")


class JavaType(NamedTuple):
    name: str
    span: Span
    modifiers: str
    """Source text of the modifiers, including annotations."""
    supertypes: tuple[str, ...]
    """Simple names of the direct supertypes."""
    methods: tuple[str, ...]
    """Names of the declared methods, including abstract ones."""
    fields: tuple[str, ...]


def find_java_types(text: str) -> list[JavaType]:
    declarations = query_nodes(parse(text, "java"), "java", *TYPE_KINDS)
    return [_read_type(node, text) for node in declarations]


def find_enclosing_types(types: Iterable[JavaType], offset: int) -> list[JavaType]:
    """Return the `types` that enclose `offset`, outermost first."""
    return [java_type for java_type in types if java_type.span.start <= offset < java_type.span.end]


def get_declaration_name(declaration: Node, text: str) -> str:
    name = declaration.child_by_field_name("name")
    return get_node_text(name, text) if name else ""


def get_supertypes(declaration: Node, text: str) -> tuple[str, ...]:
    """Return the simple names of the direct supertypes of `declaration`."""
    clauses = [child for child in declaration.children if child.type in SUPERTYPE_CLAUSES]
    names = (
        name
        for clause in clauses
        for name in find_descendants(clause, ["type_identifier"], ["type_arguments"])
    )
    # Keep only the last segment of a qualified name.
    return tuple(
        get_node_text(name, text)
        for name in names
        if text[name.end_byte : name.end_byte + 1] != "."
    )


def _read_type(node: Node, text: str) -> JavaType:
    body = node.child_by_field_name("body")
    members = body.named_children if body else []
    if members and members[-1].type == "enum_body_declarations":
        members = members[-1].named_children
    components = node.child_by_field_name("parameters")
    declarators = [
        declarator
        for member in members
        for declarator in member.children_by_field_name("declarator")
    ]
    declarators += components.named_children if components else []
    first_child = node.children[0]
    return JavaType(
        get_declaration_name(node, text),
        Span(node.start_byte, node.end_byte),
        get_node_text(first_child, text) if first_child.type == "modifiers" else "",
        get_supertypes(node, text),
        tuple(
            get_declaration_name(member, text)
            for member in members
            if member.type == "method_declaration"
        ),
        tuple(get_declaration_name(declarator, text) for declarator in declarators),
    )
