"""The rendering rules that are particular to Java."""

from typing import override

from ...syntax.java.lexer import is_identifier
from ..rendering.fragments import NEW_LINE, Fragment, FragmentKind, hoist_operands
from ..rendering.renderer import Fragments, Renderer, get_operands
from ..tree import Node
from .node_types import GRAMMAR, TYPES


class JavaRenderer(Renderer):
    grammar = GRAMMAR

    @override
    def _get_required_clause(self, node: Node, clause_kinds: list[str]) -> str:
        has_clause = clause_kinds or "finally {}" in node.parts
        return " finally {}" if node.kind == "try_statement" and not has_clause else ""

    @override
    def _render_fixed_template(
        self, node: Node, fragments: Fragments, has_type_token: bool
    ) -> Fragment:
        text = self._render_template(node, fragments)
        is_name = node.kind in TYPES and is_identifier(text)
        return Fragment(text, FragmentKind.VARIABLE if is_name else self._get_kind(node))

    @override
    def _render_clause(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        clause = super()._render_clause(node, fragments, has_type_token)
        if node.kind != "switch_block_statement_group":
            return clause
        lines = (
            f"{self._render_in_slot(child, fragment)}:"
            if child.kind == "switch_label"
            else fragment and fragment.text
            for child, fragment in zip(node.children, fragments, strict=True)
        )
        return clause._replace(text=NEW_LINE.join(filter(None, lines)))

    @override
    def _render_call(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        *callee, name, _ = fragments
        if not (has_type_token or name) and len(operands := get_operands(fragments) or ()) == 1:
            return hoist_operands(operands)
        first_part = 0 if has_type_token or any(callee) else node.parts.index(node.children[-2])
        return Fragment(self._render_template(node, fragments, first_part), FragmentKind.CALL)

    @override
    def _render_branch(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        parameter, body = fragments[0], fragments[-1]
        if not (has_type_token or parameter) and body:
            return self._hoist_statements(body.contents or [body])
        return super()._render_branch(node, fragments, has_type_token)
