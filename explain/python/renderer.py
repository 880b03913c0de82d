"""The rendering rules that are particular to Python."""

from collections.abc import Iterable
from typing import override

from ...syntax.java.masking import MASK_TOKEN
from ...syntax.limits import MAX_EXPLAINED_DEPTH
from ..rendering.fragments import (
    DEDENT,
    INDENT,
    NEW_LINE,
    Fragment,
    FragmentKind,
    flatten_fragments,
)
from ..rendering.renderer import Fragments, Renderer
from ..tree import Node, Slot
from .node_types import EMPTY_BLOCK, GRAMMAR

_PARENTHESIZED_KINDS = frozenset({"yield", "named_expression"})
"""The expressions that are valid without parentheses in a few positions only."""


class PythonRenderer(Renderer):
    grammar = GRAMMAR
    statement_terminator = ""
    statement_wrappers = (
        (f"{MASK_TOKEN}(", ")"),
        (f"{MASK_TOKEN} = ", ""),
        ("if ", f":{EMPTY_BLOCK}"),
    )
    max_indent_depth = MAX_EXPLAINED_DEPTH

    @override
    def format_empty_method(self, name: str) -> str:
        return f"def {name}():\n    pass"

    @override
    def format_block(self, statements: Iterable[str]) -> str:
        return f"{INDENT}{NEW_LINE.join(statements)}{DEDENT}"

    @override
    def _render_in_slot(self, node: Node, fragment: Fragment | None) -> str:
        text = super()._render_in_slot(node, fragment)
        # In an f-string, `{{` is an escaped brace.
        return f" {text}" if node.slot is Slot.INTERPOLATION and text.startswith("{") else text

    @override
    def _wrap_branch(self, node: Node, text: str) -> str:
        if node.kind == "elif_clause":
            return text.removeprefix("el")
        if node.kind == "except_clause":
            return f"try:{EMPTY_BLOCK}{text}"
        return f"match {MASK_TOKEN}:{self.format_block([text])}"

    @override
    def _get_required_clause(self, node: Node, clause_kinds: list[str]) -> str:
        return f"finally:{EMPTY_BLOCK}" if node.kind == "try_statement" and not clause_kinds else ""

    @override
    def _list_items(self, node: Node, fragments: Fragments) -> list[str]:
        if node.kind != "parameters":
            return super()._list_items(node, fragments)
        # A keyword-only parameter stays one, because it may follow a parameter with a default.
        items: list[str] = []
        child_fragments = iter(fragments)
        needs_separator = False
        for part in node.parts:
            if isinstance(part, str):
                needs_separator |= part == "*"
            elif (fragment := next(child_fragments)) is None:
                needs_separator |= part.empty_text.startswith("*")
            else:
                if needs_separator and not fragment.text.startswith("**"):
                    items.append("*")
                items.append(fragment.text)
                needs_separator = False
        return items

    @override
    def _render_clause(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if node.kind == "keyword_argument" and fragments[0]:  # A keyword is no operand.
            return self._render_fixed_template(node, fragments, has_type_token)
        return super()._render_clause(node, fragments, has_type_token)

    @override
    def _render_operator(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        fragment = super()._render_operator(node, fragments, has_type_token)
        if node.kind not in _PARENTHESIZED_KINDS or fragment.is_hoisted:
            return fragment
        return fragment._replace(contents=(Fragment(f"({fragment.text})", FragmentKind.PRIMARY),))

    @override
    def _render_branch(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if node.kind != "case_clause":
            return super()._render_branch(node, fragments, has_type_token)
        # The block of a `match` accepts only cases, so a case is removed only with its `match`.
        case = super()._render_branch(node, fragments, has_type_token=True)
        contents = None if has_type_token else flatten_fragments(fragments)
        return case._replace(contents=contents or case.contents)

    @override
    def _render_compound(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        pairs = list(zip(node.children, fragments, strict=True))
        if node.kind == "try_statement" and not any(
            child.kind == "except_clause" and fragment and not fragment.is_hoisted
            for child, fragment in pairs
        ):
            # An `else` requires an `except`.
            fragments = [
                self._hoist_statements(fragment.contents or ())
                if fragment and child.kind == "else_clause"
                else fragment
                for child, fragment in pairs
            ]
        return super()._render_compound(node, fragments, has_type_token)
