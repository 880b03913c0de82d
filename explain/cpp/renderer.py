"""The rendering rules that are particular to C++."""

from typing import override

from ...syntax.java.masking import MASK_TOKEN
from ..rendering.fragments import Fragment, FragmentKind, flatten_fragments, hoist_operands
from ..rendering.renderer import Fragments, Renderer, get_operands
from ..tree import Node, Slot
from .node_types import GRAMMAR

_TYPE_MODIFIERS = ("signed", "unsigned", "short", "long")


class CppRenderer(Renderer):
    grammar = GRAMMAR

    @override
    def _wrap_branch(self, node: Node, text: str) -> str:
        if node.kind == "case_statement":
            return f"switch ({MASK_TOKEN}) {self.format_block([text])}"
        return super()._wrap_branch(node, text)

    @override
    def _get_required_clause(self, node: Node, clause_kinds: list[str]) -> str:
        return "" if clause_kinds else " catch (...) {}"

    @override
    def _render_fixed_template(
        self, node: Node, fragments: Fragments, has_type_token: bool
    ) -> Fragment:
        fragment = super()._render_fixed_template(node, fragments, has_type_token)
        if node.kind == "declaration":  # In a condition, it has no semicolon.
            statement = Fragment(f"{fragment.text};", FragmentKind.STATEMENT)
            return fragment._replace(contents=(statement,))
        if node.kind == "type_descriptor" and fragment.text.isidentifier():
            return fragment._replace(contents=flatten_fragments(fragments))
        return fragment

    @override
    def _render_operator(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        operands = None if has_type_token else get_operands(fragments)
        if (
            operands
            and any("<" in part.text for part in operands[:-1])
            and ">" in operands[-1].text
        ):
            # In `oov(a < b, c > d)`, the operands would be the arguments of a template `a`.
            parenthesized = [
                part._replace(text=f"({part.text})")
                if part.kind is FragmentKind.OPERATION
                else part
                for part in operands
            ]
            return hoist_operands(parenthesized)
        return super()._render_operator(node, fragments, has_type_token)

    @override
    def _render_call(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        call = super()._render_call(node, fragments, has_type_token)
        # `int(x)` stays in its parent, because elsewhere it can be a declaration or a cast.
        callee = fragments[0]
        if callee and (node.children[0].kind == "primitive_type" or callee.text in _TYPE_MODIFIERS):
            return call._replace(kind=FragmentKind.OTHER)
        return call

    @override
    def _render_statement(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if node.slot is Slot.FOR_CLAUSE:  # An initializer is one statement, and is not wrapped.
            return Fragment(self._render_template(node, fragments), FragmentKind.STATEMENT)
        return super()._render_statement(node, fragments, has_type_token)
