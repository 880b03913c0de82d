"""Builds the explainer's `MethodTree` from the text of a C++ function."""

from typing import override

import tree_sitter

from ...syntax.cpp.functions import walk_declarators
from ...syntax.cpp.preprocessing import mask_source
from ...syntax.java.masking import MASK_TOKEN
from ...syntax.parser import find_descendants, parse
from ...syntax.positions import Span
from ..rendering.definition_builder import DefinitionBuilder
from ..rendering.fragments import NEW_LINE
from ..rendering.tree_builder import group_clauses, has_own_error, render_empty_template
from ..tree import Node, RenderRule, Slot
from .node_types import CONDITION, CONDITIONAL_BRANCHES, CONDITIONALS, DIRECTIVES, GRAMMAR, MACRO

_CONDITIONAL_KINDS = CONDITIONALS | CONDITIONAL_BRANCHES
_STATEMENT_LISTS = _CONDITIONAL_KINDS | {"compound_statement", "case_statement"}
_ERROR_BOUNDARIES = frozenset({"compound_statement", "case_statement", "else_clause"})
_BODY_PARENTS = frozenset({"else_clause", "labeled_statement", "attributed_statement"})
_UNRESTRICTED_PARENTS = frozenset(
    "argument_list initializer_list subscript_argument_list parenthesized_expression "
    "condition_clause expression_statement return_statement throw_statement for_statement "
    "init_declarator assignment_expression".split()
)
"""The node types that accept any hoisted expression without parentheses."""


class CppTreeBuilder(DefinitionBuilder):
    grammar = GRAMMAR

    @override
    def _parse_text(self) -> tree_sitter.Node:
        self._parsed_text = mask_source(self._text).text
        return parse(self._parsed_text, "cpp")

    @override
    def _find_name(self, definition: tree_sitter.Node) -> tree_sitter.Node | None:
        declarators = list(walk_declarators(definition))
        conversions = (node for node in declarators if node.type == "operator_cast")
        return next(conversions, declarators[-1] if declarators else None)

    @override
    def _is_opaque(self, source: tree_sitter.Node, body: tree_sitter.Node) -> bool:
        # A conditional that splits a statement is erased from the parsed text.
        has_erased_directive = any(
            character == "#" != parsed_character
            for character, parsed_character in zip(self._text, self._parsed_text, strict=True)
        )
        errors = find_descendants(source, ["ERROR"], within=["compound_statement"])
        return has_erased_directive or any(errors) or (source.has_error and not body.has_error)

    @override
    def _visit_child(self, parent: Node, child: tree_sitter.Node, field: str | None) -> Node | None:
        span = Span(*child.byte_range)
        slot = _get_slot(parent, child, field)
        self._attach_macros(parent, span.start)
        is_condition = parent.kind in _CONDITIONAL_KINDS and field in ("condition", "name")
        starts_line = slot is Slot.STATEMENT or parent.kind in _CONDITIONAL_KINDS
        if starts_line and not is_condition and parent.parts:
            parent.parts.append(NEW_LINE)
            self._offset = span.start
        else:
            self._add_space(parent, child)
        if is_condition:
            self._add_leaf(parent, CONDITION, span)
        elif child.is_error or (
            slot in (Slot.STATEMENT, Slot.BODY) and has_own_error(child, _ERROR_BOUNDARIES)
        ):
            self._attach_child(parent, self._create_opaque_node(child, span, slot))
        elif child.type in DIRECTIVES:
            end = span.start + len(self._text[span.start : span.end].rstrip())
            self._add_leaf(parent, child.type, Span(span.start, end), slot)
        elif child.type in ("*", "&", "&&") and parent.kind == "function_definition":
            self._add_leaf(parent, child.type, span)
        elif child.type == ";" and parent.kind in _STATEMENT_LISTS and parent.children:
            parent.children[-1].parts.append(";")  # It ends a local class or enumeration.
            self._offset = span.end
        elif child.type != "\n":
            return self._open_child(parent, child, slot)
        return None

    def _open_child(self, parent: Node, child: tree_sitter.Node, slot: Slot) -> Node | None:
        node = self._add_child(parent, child, slot)
        if node and (node.kind, parent.kind) == ("declaration", "condition_clause"):
            node.render_rule = RenderRule.TEMPLATE
        return node

    def _attach_macros(self, parent: Node, end: int) -> None:
        """Attach the macros before offset `end` that the parser did not get, as one leaf."""
        gap = self._text[self._offset : end]
        if not (macros := gap.strip()):
            return
        start = self._offset + gap.index(macros)
        is_statement = parent.kind in _STATEMENT_LISTS
        parent.parts.append(NEW_LINE if is_statement else " ")
        slot = Slot.STATEMENT if is_statement else Slot.ANY
        self._add_leaf(parent, MACRO, Span(start, start + len(macros)), slot)

    @override
    def _close_node(self, node: Node, source: tree_sitter.Node) -> None:
        if node.kind == "function_definition":
            group_clauses(node, "template", "template_header")
        super()._close_node(node, source)
        is_function = any(child.kind == "function_declarator" for child in node.children)
        if is_function and node.kind.endswith("declarator"):
            node.empty_text = render_empty_template(node)  # A method keeps its parentheses.

    @override
    def _adapt_child(self, parent: Node, child: Node) -> None:
        if child.slot is Slot.BODY:
            child.empty_text = "{}"
        elif child.slot is Slot.STATEMENT:
            child.empty_text = ""
        elif child.slot is Slot.FOR_CLAUSE:
            child.empty_text = ";"
        elif (parent.kind, child.kind) == ("do_statement", "parenthesized_expression"):
            child.empty_text = f"({MASK_TOKEN})"
        elif (parent.kind, child.kind) == ("abstract_function_declarator", "parameter_list"):
            child.empty_text = f"({MASK_TOKEN})"  # The `sizeof(b)` of `T a(sizeof(b));` parses so.
        elif (parent.kind, child.kind) == ("catch_clause", "parameter_list"):
            child.empty_text = "(...)"
        elif (parent.kind, child.kind) == ("condition_clause", "declaration"):
            child.empty_text = MASK_TOKEN
        elif parent.kind == "static_assert_declaration" and parent.children:
            child.empty_text = '""'  # The message must be a literal.


def _get_slot(parent: Node, child: tree_sitter.Node, field: str | None) -> Slot:
    if parent.kind in _STATEMENT_LISTS and child.is_named and field is None:
        return Slot.STATEMENT
    is_statement = child.type.endswith("statement") or child.type in (
        "for_range_loop",
        "declaration",
    )
    if is_statement and (field in ("body", "consequence") or parent.kind in _BODY_PARENTS):
        return Slot.BODY
    if is_statement and parent.kind in ("for_statement", "init_statement"):
        return Slot.FOR_CLAUSE
    if parent.kind == "assignment_expression" and field == "left":
        return Slot.ASSIGNMENT_TARGET
    return Slot.ANY if parent.kind in _UNRESTRICTED_PARENTS else Slot.OPERAND
