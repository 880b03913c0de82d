"""Python functions."""

import re
import tokenize
from contextlib import suppress

from tree_sitter import Node

from ..edits import Edit, apply_edits
from ..functions import Function
from ..parser import get_node_text, parse, query_nodes
from ..positions import LineIndex

# `tokenize` rejects NUL, a BOM and lone surrogates, and warns of a backslash before a brace.
_UNTOKENIZABLE = re.compile(r"[^\x01-\x7f]|\\(?=[{}])")
_OVERLOAD_ALIAS = re.compile(r"\boverload\s+as\s+(\w+)")


def find_python_functions(text: str) -> list[Function]:
    nodes = query_nodes(parse_python(text), "python", "function_definition")
    aliases = dict.fromkeys(_OVERLOAD_ALIAS.findall(text), "overload")
    return [function for node in nodes if (function := _create_function(node, text, aliases))]


def parse_python(text: str) -> Node:
    root = parse(text, "python")
    return parse(join_bracketed_lines(text), "python") if root.has_error else root


def join_bracketed_lines(text: str) -> str:
    """Replace the line ends and comments inside closed brackets with spaces, preserving offsets.

    The grammar ends a block at a dedented line even inside brackets, where Python does not.
    """
    lines = LineIndex(text)
    ascii_text = _UNTOKENIZABLE.sub("Z", text)
    line_texts = (
        ascii_text[slice(*lines.get_line_span(line))] + "\n" for line in range(len(lines))
    )
    edits: list[Edit] = []
    pending_edits: list[Edit] = []
    depth = 0
    with suppress(tokenize.TokenError, SyntaxError):  # the text after the error stays as it is
        for token in tokenize.generate_tokens(line_texts.__next__):
            line = token.start[0]
            if token.type == tokenize.OP:
                depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
                if depth == 0:
                    edits += pending_edits
                    pending_edits.clear()
            elif depth > 0 and line < len(lines) and token.type in (tokenize.NL, tokenize.COMMENT):
                line_end = lines.get_line_span(line - 1).end
                if token.type == tokenize.COMMENT:
                    start, end = line_end - len(token.string), line_end
                else:
                    start, end = line_end, lines.get_line_span(line).start
                pending_edits.append(Edit(start, end, " " * (end - start)))
    return apply_edits(text, edits)


def find_docstring(definition: Node) -> Node | None:
    body = definition.child_by_field_name("body")
    statements = [node for node in body.named_children if node.type != "comment"] if body else []
    if not statements or statements[0].type != "expression_statement":
        return None
    kinds = [child.type for child in statements[0].children]
    return statements[0] if kinds in (["string"], ["concatenated_string"]) else None


def _create_function(node: Node, text: str, decorator_aliases: dict[str, str]) -> Function | None:
    name_node = node.child_by_field_name("name")
    if name_node is None:
        return None
    name = get_node_text(name_node, text)
    parent = node.parent
    definition = parent if parent and parent.type == "decorated_definition" else node
    decorator_names = (
        get_node_text(child, text)[1:].partition("(")[0].rpartition(".")[2].strip()
        for child in definition.children
        if child.type == "decorator"
    )
    decorators = tuple(decorator_aliases.get(alias, alias) for alias in decorator_names)
    scope = definition.parent
    while scope and scope.type not in ("class_definition", "function_definition"):
        scope = scope.parent
    is_nested = scope is not None and scope.type == "function_definition"
    class_name = scope.child_by_field_name("name") if scope and not is_nested else None
    docstring = find_docstring(node)
    return Function(
        language="python",
        name=name,
        name_start=name_node.start_byte,
        start=definition.start_byte,
        text=get_node_text(definition, text),
        doc=get_node_text(docstring, text) if docstring else None,
        class_name=get_node_text(class_name, text) if class_name else "",
        annotations=decorators,
        is_public=not name.startswith("_") and not is_nested,
        is_override="override" in decorators,
        has_syntax_error=definition.has_error,
    )
