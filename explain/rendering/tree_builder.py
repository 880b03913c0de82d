"""Builds the explainer's `MethodTree` from a tree-sitter tree. Each language has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import ClassVar

import tree_sitter

from ...common.errors import InputError
from ...syntax.edits import Edit, apply_edits
from ...syntax.java.masking import METHOD_NAME_TOKEN
from ...syntax.limits import MAX_EXPLAINED_CHARACTERS, MAX_EXPLAINED_DEPTH, check_file_limits
from ...syntax.parser import COMMENT_KINDS, get_node_text
from ...syntax.positions import Span
from ..tree import MethodTree, Node, RenderRule, Slot
from .fragments import escape_layout_markers, join_texts
from .grammar import Grammar

Children = Iterator[tuple[tree_sitter.Node, str | None]]
"""The children of a tree-sitter node, each with its field name."""


class TreeBuilder(ABC):
    grammar: ClassVar[Grammar]

    def __init__(self, method: str, reads_name: bool) -> None:
        """The name and the recursive calls of `method` are masked unless `reads_name` is true."""
        if len(method) > MAX_EXPLAINED_CHARACTERS:
            raise InputError(f"the method is longer than {MAX_EXPLAINED_CHARACTERS:,} characters")
        check_file_limits(method, self.grammar.language)
        self._text = escape_layout_markers(method)
        self._reads_name = reads_name
        self._name_span: Span | None = None
        self._masked_spans: set[Span] = set()
        self._spans: list[Span] = []
        self._leaf_texts: dict[int, str] = {}
        self._order: list[int] = []
        self._offset = 0

    def build(self) -> MethodTree:
        root = self._build_root()
        name = next(
            (index for index, span in enumerate(self._spans) if span == self._name_span), None
        )
        return MethodTree(root, self._spans, self._leaf_texts, self._order, name)

    @abstractmethod
    def _build_root(self) -> Node:
        """Parse the text, set `_name_span` and `_masked_spans`, and build the nodes."""

    @abstractmethod
    def _visit_child(self, parent: Node, child: tree_sitter.Node, field: str | None) -> Node | None:
        """Add `child` to `parent`, or return its new node if its children must be visited."""

    @abstractmethod
    def _adapt_child(self, parent: Node, child: Node) -> None:
        """Set the `empty_text` and the `slot` of `child` that are valid in `parent`."""

    def _iter_children(self, source: tree_sitter.Node) -> Children:
        for index, child in enumerate(source.children):
            if child.type not in COMMENT_KINDS and not child.is_missing:
                yield child, source.field_name_for_child(index)

    def _build_nodes(
        self, root: Node, source: tree_sitter.Node, children: Children | None = None
    ) -> Node:
        """Fill `root` with `children`, which default to those of `source`, and return it."""
        stack = [(root, source, children or self._iter_children(source))]
        while stack:
            if len(stack) > MAX_EXPLAINED_DEPTH:
                raise InputError(
                    f"the method's syntax nests more than {MAX_EXPLAINED_DEPTH:,} deep"
                )
            parent, source, children = stack[-1]
            child, field = next(children, (None, None))
            if child is None:
                stack.pop()
                self._close_node(parent, source)
                if stack:
                    self._attach_child(stack[-1][0], parent)
            elif node := self._visit_child(parent, child, field):
                stack.append((node, child, self._iter_children(child)))
        return root

    def _open_node(self, source: tree_sitter.Node, kind: str, slot: Slot = Slot.ANY) -> Node:
        render_rule = self.grammar.render_rules.get(kind, RenderRule.TEMPLATE)
        return Node(kind, render_rule, Span(*source.byte_range), len(self._spans), slot=slot)

    def _close_node(self, node: Node, source: tree_sitter.Node) -> None:
        node.token_count = len(self._spans) - node.first_token
        if node.type_token is not None:
            self._order.append(node.type_token)
        empty_text = self.grammar.empty_texts.get(node.kind) if node.token_count else None
        node.empty_text = render_empty_template(node) if empty_text is None else empty_text

    def _add_token(self, parent: Node, token: tree_sitter.Node) -> None:
        """Add a keyword or punctuation, which is a feature only as the type token of `parent`."""
        span = Span(*token.byte_range)
        if (
            parent.type_token is None
            and self.grammar.is_type_token(parent.kind, token.type)
            and (parent.kind != self.grammar.parameter_list or token.next_named_sibling)
        ):
            parent.type_token = len(self._spans)
            self._spans.append(span)
        parent.parts.append(get_node_text(token, self._text))
        self._offset = span.end

    def _add_leaf(self, parent: Node, kind: str, span: Span, slot: Slot = Slot.ANY) -> None:
        self._offset = span.end
        text = self._get_masked_text(span)
        if span == self._name_span and span in self._masked_spans:
            parent.parts.append(text)
            return
        token_index = len(self._spans)
        self._spans.append(span)
        self._leaf_texts[token_index] = text
        self._order.append(token_index)
        leaf = Node(kind, RenderRule.LEAF, span, token_index, 1, token_index, [text], slot=slot)
        leaf.empty_text = self.grammar.empty_texts.get(kind, "")
        self._attach_child(parent, leaf)

    def _get_masked_text(self, span: Span) -> str:
        """Return the text in `span`. A leaf such as a macro call can contain the name."""
        if span in self._masked_spans:
            return METHOD_NAME_TOKEN
        text = self._text[span.start : span.end]
        if text.isidentifier():
            return text
        edits = (
            Edit(start - span.start, end - span.start, METHOD_NAME_TOKEN)
            for start, end in sorted(self._masked_spans)
            if span.start <= start and end <= span.end
        )
        return apply_edits(text, edits)

    def _attach_child(self, parent: Node, child: Node) -> None:
        if not child.token_count:
            parent.parts.append(child.empty_text)
            return
        self._adapt_child(parent, child)
        parent.parts.append(child)
        parent.children.append(child)


def has_own_error(statement: tree_sitter.Node, containers: Collection[str]) -> bool:
    """Return whether `statement` has a syntax error outside its children in `containers`."""
    if not statement.has_error or statement.type in containers:
        return False
    parts = (child for child in statement.children if child.type not in containers)
    return statement.is_error or any(part.has_error for part in parts)


def group_clauses(node: Node, keyword: str, kind: str) -> None:
    """Make each `keyword` and the child after it one child, so that they are removed together."""
    for start in reversed([index for index, part in enumerate(node.parts) if part == keyword]):
        end = start + 2 + (node.parts[start + 1 : start + 2] == [" "])
        if isinstance(child := node.parts[start:end][-1], Node):
            clause = Node(kind, RenderRule.CLAUSE, child.span, child.first_token, child.token_count)
            clause.parts, clause.children = node.parts[start:end], [child]
            node.parts[start:end] = [clause]
            node.children[node.children.index(child)] = clause


def render_empty_template(node: Node) -> str:
    return join_texts(part if isinstance(part, str) else part.empty_text for part in node.parts)
