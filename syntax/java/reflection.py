"""Evidence in a Java file that a method is looked up by name at run time."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..parser import find_descendants, get_node_text, query_nodes
from .lexer import decode_unicode_escapes
from .type_declarations import get_declaration_name

INERT_ANNOTATIONS = frozenset(
    "SuppressWarnings SafeVarargs Deprecated Nullable NonNull Nonnull NotNull CheckForNull".split()
)
"""Annotations that never make a framework look a method up."""

_NAME_ARGUMENT_INDEX = {
    "getDeclaredMethod": 0,
    "getDeclaredMethods": 0,
    "findStatic": 1,
    "findVirtual": 1,
    "findSpecial": 1,
}
_CHARACTER_ESCAPE = re.compile(r"\\[\s\S]")
_CONCATENATION = re.compile(r'"\s*\+\s*"')


def find_lookup_by_name(root: Node, text: str, old_name: str, new_name: str) -> Node | None:
    """Return a node that may look up the method before or after its rename, if there is one."""
    old_pattern, new_pattern = (
        re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])") for name in (old_name, new_name)
    )
    for node in _find_annotation_values(root, text):
        value = _get_string_contents(node, text)
        if old_pattern.search(value) or new_pattern.search(value):
            return node
    for identifier in query_nodes(root, "java", "identifier"):
        index = _NAME_ARGUMENT_INDEX.get(get_node_text(identifier, text))
        call = identifier.parent if index is not None else None
        if call and index is not None and call.type != "method_declaration":
            arguments = call.child_by_field_name("arguments")
            argument = next(iter(arguments.named_children[index:]), None) if arguments else None
            if argument is None or argument.type != "string_literal":
                return identifier  # a computed name may be any name
            if new_pattern.search(get_node_text(argument, text)):
                return argument
    for literal in query_nodes(root, "java", "string_literal"):
        value = _get_string_contents(literal, text)
        # Prose has words that are separated by whitespace alone; a name or a list of names has not.
        is_prose = re.search(r"[\w$:.]\s+[\w$]", value)
        if not is_prose and old_pattern.search(value):
            return literal
    return None


def _find_annotation_values(root: Node, text: str) -> Iterator[Node]:
    """Yield annotation arguments and defaults, and the initializers of constants that they use."""
    pending = [
        value
        for node in query_nodes(root, "java", "annotation", "annotation_type_element_declaration")
        if get_declaration_name(node, text).rpartition(".")[2] not in INERT_ANNOTATIONS
        for value in node.children_by_field_name("arguments") + node.children_by_field_name("value")
    ]
    initializers: dict[str, list[Node]] = {}
    for node in query_nodes(root, "java", "field_declaration", "constant_declaration"):
        for declarator in node.children_by_field_name("declarator"):
            values = declarator.children_by_field_name("value")
            initializers.setdefault(get_declaration_name(declarator, text), []).extend(values)
    while pending:
        node = pending.pop()
        yield node
        for identifier in find_descendants(node, ["identifier"]):
            pending += initializers.pop(get_node_text(identifier, text), [])


def _get_string_contents(node: Node, text: str) -> str:
    """Return the string literals in `node`, with concatenated literals joined."""
    pieces: list[str] = []
    previous_end = node.start_byte
    for literal in find_descendants(node, ["string_literal"]):
        if not _CONCATENATION.fullmatch(text, previous_end - 1, literal.start_byte + 1):
            pieces.append('"')
        pieces.append(decode_unicode_escapes(get_node_text(literal, text))[1:-1])
        previous_end = literal.end_byte
    return _CHARACTER_ESCAPE.sub(" ", "".join(pieces))
