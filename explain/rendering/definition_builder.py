"""The tree building that Python and C++ share: both grammars have a `function_definition`."""

from abc import abstractmethod
from typing import override

import tree_sitter

from ...common.errors import InputError
from ...syntax.edits import Edit, apply_edits
from ...syntax.java.masking import MASK_TOKEN
from ...syntax.masking import find_name_spans
from ...syntax.parser import COMMENT_KINDS, find_descendants, get_code_children
from ...syntax.positions import Span
from ...syntax.support import get_support
from ...syntax.tokens import DOCUMENTED_KINDS
from ..tree import Node, RenderRule, Slot
from .tree_builder import Children, TreeBuilder, render_empty_template


class DefinitionBuilder(TreeBuilder):
    """The root's children are the parts of the signature, however they nest, and then the body."""

    @abstractmethod
    def _parse_text(self) -> tree_sitter.Node: ...

    @abstractmethod
    def _find_name(self, definition: tree_sitter.Node) -> tree_sitter.Node | None: ...

    @abstractmethod
    def _is_opaque(self, source: tree_sitter.Node, body: tree_sitter.Node) -> bool:
        """Return whether the whole function `source` must keep its layout and its punctuation."""

    @override
    def _build_root(self) -> Node:
        name_spans = find_name_spans(self._text, self.grammar.language)
        source = self._parse_text()
        definition = next(find_descendants(source, ["function_definition"]), None)
        name = definition and self._find_name(definition)
        if not (name or name_spans):
            raise InputError("the text contains no function definition")
        self._name_span = Span(*name.byte_range) if name else name_spans[0]
        self._masked_spans = set() if self._reads_name else set(name_spans)
        self._erase_comments(source)
        body = definition and definition.child_by_field_name("body")
        roots = get_code_children(source)
        if not (name and body) or len(roots) > 1 or self._is_opaque(source, body):
            return self._create_opaque_node(source, Span(0, len(self._text)))
        root = self._open_node(roots[0], "function_definition")
        return self._build_nodes(root, roots[0], self._iter_signature(roots[0], name))

    def _erase_comments(self, source: tree_sitter.Node) -> None:
        """Replace the comments in `_text` with spaces, and record the docstrings."""
        support = get_support(self.grammar.language)
        nodes = list(find_descendants(source, COMMENT_KINDS | DOCUMENTED_KINDS))
        spans = (node.byte_range for node in nodes if node.type in COMMENT_KINDS)
        self._text = apply_edits(
            self._text, (Edit(start, end, " " * (end - start)) for start, end in spans)
        )
        docstrings = (
            support.find_docstring(node) for node in nodes if node.type in DOCUMENTED_KINDS
        )
        self._docstring_ids = {docstring.id for docstring in docstrings if docstring}

    def _iter_signature(self, source: tree_sitter.Node, name: tree_sitter.Node) -> Children:
        """Yield the children of `source`, with each ancestor of `name` replaced by its children."""
        stack = [self._iter_children(source)]
        while stack:
            child, field = next(stack[-1], (None, None))
            if child is None:
                stack.pop()
            elif child.start_byte <= name.start_byte < child.end_byte and self._is_branch(child):
                stack.append(self._iter_children(child))
            else:
                yield child, field

    def _is_leaf(self, source: tree_sitter.Node) -> bool:
        return self.grammar.render_rules.get(source.type) is RenderRule.LEAF

    def _is_branch(self, source: tree_sitter.Node) -> bool:
        return source.is_named and source.child_count > 0 and not self._is_leaf(source)

    def _add_space(self, parent: Node, child: tree_sitter.Node) -> None:
        """Replace the whitespace before `child`. A line break next to a bracket needs no space."""
        gap = self._text[self._offset : child.start_byte]
        self._offset = child.start_byte
        if gap and parent.parts:
            is_at_bracket = parent.parts[-1] in ("(", "[", "{") or child.type in (
                ")",
                "]",
                "}",
                ".",
            )
            if not (is_at_bracket and "\n" in gap):
                parent.parts.append(" ")

    def _add_child(self, parent: Node, child: tree_sitter.Node, slot: Slot) -> Node | None:
        """Add a leaf or a token to `parent`, or return the new node for any other `child`."""
        if self._is_branch(child):
            return self._open_node(child, child.type, slot)
        if self._is_leaf(child):
            self._add_leaf(parent, child.type, Span(*child.byte_range), slot)
        else:
            self._add_token(parent, child)
        return None

    def _create_opaque_node(
        self, source: tree_sitter.Node, span: Span, slot: Slot = Slot.ANY
    ) -> Node:
        """Return a flat node with the text in `span`, whose names and literals can be masked."""
        node = Node("ERROR", RenderRule.TEMPLATE, span, len(self._spans), slot=slot)
        self._offset = span.start
        stack = [source]
        while stack:
            child = stack.pop()
            is_docstring = child.id in self._docstring_ids
            is_maskable = self.grammar.empty_texts.get(child.type) == MASK_TOKEN
            if not (is_docstring or self._is_leaf(child)):
                stack += reversed(child.children)
            elif is_docstring or (is_maskable and not child.is_missing):
                node.parts.append(self._get_masked_text(Span(self._offset, child.start_byte)))
                self._offset = child.end_byte
                if is_docstring:
                    node.parts.append('""')
                else:
                    self._add_leaf(node, child.type, Span(*child.byte_range))
        node.parts.append(self._get_masked_text(Span(self._offset, span.end)))
        self._offset = span.end
        node.token_count = len(self._spans) - node.first_token
        node.empty_text = render_empty_template(node)
        return node
