"""Builds the explainer's `MethodTree` from the text of a Java method."""

import re
from typing import override

import tree_sitter

from ...common.errors import InputError
from ...syntax.java.lexer import MODIFIERS, PRIMITIVES, RESERVED, TOKEN, is_comment
from ...syntax.java.masking import MASK_TOKEN, find_name_spans
from ...syntax.java.normalization import decode_fixed_tokens
from ...syntax.parser import COMMENT_KINDS, get_node_text, parse
from ...syntax.positions import Span
from ..rendering.tree_builder import (
    TreeBuilder,
    group_clauses,
    has_own_error,
    render_empty_template,
)
from ..tree import Node, RenderRule, Slot
from .node_types import BLOCKS, CONTROLS, GRAMMAR, LEAVES

_STATEMENT_CONTAINERS = BLOCKS | {"switch_block_statement_group"}
_BODY_FIELDS = ("body", "consequence", "alternative")
_MASKABLE_TOKEN = re.compile(r"(?!_\Z)[\w$\"']|\\u")  # `_` alone is a keyword
# The parser's normalization erases modifiers and extra case patterns inside these node types.
_ERASED_TOKEN_PARENTS = frozenset(
    {"switch_label", "record_pattern_body", "instanceof_expression", "spread_parameter"}
)


class JavaTreeBuilder(TreeBuilder):
    grammar = GRAMMAR

    @override
    def _build_root(self) -> Node:
        name_spans = find_name_spans(self._text)
        if not name_spans:
            raise InputError("the text contains no Java method")
        self._text = decode_fixed_tokens(self._text)
        self._name_span = name_spans[0]
        self._masked_spans = set() if self._reads_name else set(name_spans)
        roots = [node for node in parse(self._text, "java").children if not _is_comment(node)]
        if len(roots) == 1 and roots[0].type == "method_declaration" and _has_body(roots[0]):
            self._offset = roots[0].start_byte
            return self._build_nodes(self._open_node(roots[0], roots[0].type), roots[0])
        return self._create_opaque_node(Span(0, len(self._text)))

    @override
    def _visit_child(self, parent: Node, child: tree_sitter.Node, field: str | None) -> Node | None:
        span = Span(child.start_byte, child.end_byte)
        if parent.kind in _ERASED_TOKEN_PARENTS:
            self._attach_erased_tokens(parent, span.start)
        if span.start > self._offset and parent.parts:
            parent.parts.append(" ")
        self._offset = span.start
        is_statement = parent.kind in _STATEMENT_CONTAINERS or (
            parent.kind in CONTROLS and (field in _BODY_FIELDS or _follows_label(parent))
        )
        slot = _get_slot(parent.kind, field, is_statement)
        is_keyword = child.type == "super" and field != "object" and bool(parent.parts)
        if is_statement and (
            has_own_error(child, _STATEMENT_CONTAINERS) or self._is_constructor_call(child)
        ):
            self._attach_child(parent, self._create_opaque_node(span, slot))
        elif child.is_error:
            self._attach_child(parent, self._create_opaque_node(span))
        elif child.child_count and child.type not in LEAVES:
            is_switch = is_statement and child.type == "switch_expression"
            return self._open_node(child, "switch_statement" if is_switch else child.type, slot)
        elif parent.kind == "modifiers" or (child.type in LEAVES and not is_keyword):
            self._add_leaf(parent, child.type, span, slot)
        else:
            self._add_token(parent, child)
        return None

    @override
    def _close_node(self, node: Node, source: tree_sitter.Node) -> None:
        if node.kind == "switch_label":
            self._attach_erased_tokens(node, _find_label_end(source))
        elif node.kind == "if_statement":
            group_clauses(node, "else", "else_clause")
        super()._close_node(node, source)

    @override
    def _adapt_child(self, parent: Node, child: Node) -> None:
        if parent.kind == "switch_rule" and child.kind != "switch_label":
            child.slot = Slot.BODY
        if child.slot is Slot.BODY:
            child.empty_text = "{}"
        elif child.slot is Slot.FOR_CLAUSE:
            child.empty_text = (
                ";" if child.render_rule is RenderRule.DECLARATION else f"{MASK_TOKEN}()"
            )
        elif child.kind == "parenthesized_expression" and (
            parent.kind in CONTROLS or parent.kind == "switch_expression"
        ):
            child.empty_text = f"({MASK_TOKEN})"
        elif (parent.kind, child.kind) == ("array_creation_expression", "dimensions"):
            child.empty_text = "[]"
        elif (parent.kind, child.kind) == ("object_creation_expression", "class_body"):
            child.empty_text = ""

    def _attach_erased_tokens(self, parent: Node, end: int) -> None:
        """Attach the tokens before offset `end` that have no tree-sitter node, as one child."""
        matches = TOKEN.finditer(self._text, self._offset, end)
        tokens = [match for match in matches if not is_comment(match.group())]
        if not tokens:
            return
        if tokens[0].start() > self._offset:
            parent.parts.append(" ")
        node = self._create_opaque_node(Span(tokens[0].start(), tokens[-1].end()))
        node.kind, node.empty_text = "erased_tokens", ""
        parent.span = Span(parent.span.start, max(parent.span.end, node.span.end))
        self._attach_child(parent, node)

    def _is_constructor_call(self, statement: tree_sitter.Node) -> bool:
        """Whether it is a `super(...)` or `this(...)` that was normalized to a method call."""
        if statement.type != "expression_statement":
            return False
        name = statement.children[0].child_by_field_name("name")
        return name is not None and get_node_text(name, self._text) in ("super", "this")

    def _create_opaque_node(self, span: Span, slot: Slot = Slot.ANY) -> Node:
        """Return a flat node for unparsable text, whose names and literals can still be masked."""
        node = Node("ERROR", RenderRule.TEMPLATE, span, len(self._spans), slot=slot)
        for match in TOKEN.finditer(self._text, *span):
            token = match.group()
            if is_comment(token):
                continue
            if match.start() > self._offset and node.parts:
                node.parts.append(" ")
            if token in MODIFIERS:
                self._add_leaf(node, token, Span(*match.span()))
            elif _MASKABLE_TOKEN.match(token) and (token in PRIMITIVES or token not in RESERVED):
                self._add_leaf(node, "identifier", Span(*match.span()))
            else:
                node.parts.append(token)
                self._offset = match.end()
        node.token_count = len(self._spans) - node.first_token
        node.empty_text = render_empty_template(node)
        return node


def _is_comment(node: tree_sitter.Node) -> bool:
    return node.type in COMMENT_KINDS


def _find_label_end(label: tree_sitter.Node) -> int:
    """Return the offset of the `->` or `:` that follows a switch label."""
    sibling = label.next_sibling
    while sibling is not None and _is_comment(sibling):
        sibling = sibling.next_sibling
    return sibling.start_byte if sibling else label.end_byte


def _has_body(method: tree_sitter.Node) -> bool:
    return method.child_by_field_name("body") is not None


def _follows_label(parent: Node) -> bool:
    return parent.kind == "labeled_statement" and parent.type_token is not None


def _get_slot(parent: str, field: str | None, is_statement: bool) -> Slot:
    if parent in CONTROLS and is_statement:
        return Slot.BODY
    if parent == "for_statement" and field in ("init", "update"):
        return Slot.FOR_CLAUSE
    if parent == "assignment_expression":
        return Slot.ASSIGNMENT_TARGET if field == "left" else Slot.ANY
    is_operator = GRAMMAR.render_rules.get(parent) in (
        RenderRule.OPERATOR,
        RenderRule.ACCESS,
        RenderRule.CALL,
    )
    return Slot.OPERAND if is_operator and field not in ("index", "body") else Slot.ANY
