"""Builds the explainer's `MethodTree` from the text of a Python function."""

from typing import override

import tree_sitter

from ...syntax.java.masking import MASK_TOKEN
from ...syntax.positions import Span
from ...syntax.python.functions import parse_python
from ..rendering.definition_builder import DefinitionBuilder
from ..rendering.fragments import DEDENT, INDENT, NEW_LINE
from ..rendering.tree_builder import group_clauses
from ..tree import Node, RenderRule, Slot
from .node_types import DISPLAYS, EMPTY_BLOCK, F_STRING, GRAMMAR

_RETURN_ARROW = " ->"
_ASSIGNMENTS = frozenset({"assignment", "augmented_assignment", "for_statement", "for_in_clause"})
_TARGET_PARENTS = frozenset({"as_pattern_target", "delete_statement"})
_TARGET_CONTAINERS = frozenset(
    "tuple list expression_list parenthesized_expression list_splat pattern_list tuple_pattern "
    "list_pattern list_splat_pattern".split()
)
_UNRESTRICTED_PARENTS = DISPLAYS | frozenset(
    "argument_list keyword_argument pair parenthesized_expression expression_list assignment "
    "augmented_assignment expression_statement return_statement raise_statement assert_statement "
    "if_statement elif_clause while_statement for_statement default_parameter lambda yield".split()
)
"""The node types that accept any hoisted expression without parentheses."""


class PythonTreeBuilder(DefinitionBuilder):
    grammar = GRAMMAR

    @override
    def _parse_text(self) -> tree_sitter.Node:
        return parse_python(self._text)

    @override
    def _find_name(self, definition: tree_sitter.Node) -> tree_sitter.Node | None:
        return definition.child_by_field_name("name")

    @override
    def _is_opaque(self, source: tree_sitter.Node, body: tree_sitter.Node) -> bool:
        # After a syntax error, the tree no longer tells the indentation of a line.
        return source.has_error

    @override
    def _is_leaf(self, source: tree_sitter.Node) -> bool:
        if source.type == "string":
            return all(child.type != "interpolation" for child in source.children)
        return super()._is_leaf(source)

    @override
    def _visit_child(self, parent: Node, child: tree_sitter.Node, field: str | None) -> Node | None:
        if child.type == "line_continuation" or child.id in self._docstring_ids:
            return None
        if child.type == "->":
            parent.parts.append(_RETURN_ARROW)
            self._offset = child.end_byte
            return None
        self._add_space(parent, child)
        slot = _get_slot(parent, field)
        if child.type == "block" and not child.child_count:
            parent.parts.append(EMPTY_BLOCK)
        elif (
            child.type == "type_alias_statement" and self._text[child.children[1].start_byte] == "("
        ):
            # The grammar takes `type(a).b = c` for a type alias.
            span = Span(*child.byte_range)
            self._attach_child(parent, self._create_opaque_node(child, span, slot))
        elif child.type == "async" and parent.kind == "function_definition":
            self._add_leaf(parent, child.type, Span(*child.byte_range))
        elif child.type == "string" and not self._is_leaf(child):
            node = self._open_node(child, F_STRING, slot)
            if parent.kind == "concatenated_string":
                node.render_rule = RenderRule.CLAUSE  # Only a string is valid next to a string.
            return node
        else:
            return self._add_child(parent, child, slot)
        return None

    @override
    def _close_node(self, node: Node, source: tree_sitter.Node) -> None:
        if node.kind == "decorator":
            node.parts.append(NEW_LINE)
        elif node.kind == "function_definition":
            group_clauses(node, _RETURN_ARROW, "return_type")
        super()._close_node(node, source)
        if node.kind == "block":
            node.empty_text = EMPTY_BLOCK

    @override
    def _adapt_child(self, parent: Node, child: Node) -> None:
        if child.slot is Slot.ARGUMENTS:
            child.empty_text = "()"
        elif (parent.kind, child.kind) == ("match_statement", "block"):
            child.empty_text = f"{INDENT}case _:{EMPTY_BLOCK}{DEDENT}"
        elif parent.kind.endswith("pattern") and "-" in parent.parts[-2:]:
            child.empty_text = "0"  # A pattern cannot negate a name.
        elif parent.kind == "dict_pattern" and not child.kind.endswith(
            ("case_pattern", "splat_pattern")
        ):
            child.empty_text = f"{MASK_TOKEN}.{MASK_TOKEN}"  # A key cannot be a plain name.


def _get_slot(parent: Node, field: str | None) -> Slot:
    if parent.kind == "block":
        return Slot.STATEMENT
    if (
        parent.kind in _TARGET_PARENTS
        or (parent.kind in _ASSIGNMENTS and field == "left")
        or (parent.kind in _TARGET_CONTAINERS and parent.slot is Slot.ASSIGNMENT_TARGET)
    ):
        return Slot.ASSIGNMENT_TARGET
    if field == "arguments":
        return Slot.ARGUMENTS
    if parent.kind == "interpolation":
        return Slot.INTERPOLATION
    is_unrestricted = parent.kind in _UNRESTRICTED_PARENTS or field == "subscript"
    return Slot.ANY if is_unrestricted else Slot.OPERAND
