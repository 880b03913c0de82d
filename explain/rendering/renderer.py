"""Renders a method tree with a subset of its tokens. Each language has a subclass.

A removed name is masked if its parent's type token is retained, and is deleted otherwise.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from ...syntax.java.masking import MASK_TOKEN
from ..tree import Node, RenderRule, Slot, TokenMask
from .fragments import (
    NEW_LINE,
    Fragment,
    FragmentKind,
    flatten_fragments,
    format_variants,
    hoist_operands,
    join_texts,
    mark_expression,
    wrap_in_braces,
)
from .grammar import Grammar

Fragments = Sequence[Fragment | None]
"""One per child of a node; None for a child with no retained token."""

_MAX_CACHED_TOKENS = 64
_UNRESTRICTED_SLOTS = (Slot.ANY, Slot.STATEMENT)
_STATEMENT_EXPRESSIONS = (FragmentKind.CALL, FragmentKind.SIDE_EFFECT)


class Renderer:
    """The defaults are for a language with braces and semicolons.

    It caches small subtrees, because a search renders them repeatedly.
    """

    grammar: ClassVar[Grammar]
    statement_terminator: ClassVar[str] = ";"
    statement_wrappers: ClassVar[tuple[tuple[str, str], ...]] = (
        (f"{MASK_TOKEN}(", ");"),
        (f"{MASK_TOKEN} = ", ";"),
        ("if (", ") {}"),
    )
    """The prefixes and suffixes that turn an expression into a statement."""
    max_indent_depth: ClassVar[int] = 16

    def __init__(self) -> None:
        self._cache: dict[tuple[Node, TokenMask], Fragment] = {}
        self._render_functions: dict[RenderRule, Callable[[Node, Fragments, bool], Fragment]] = {
            RenderRule.LEAF: self._render_leaf,
            RenderRule.TEMPLATE: self._render_fixed_template,
            RenderRule.CLAUSE: self._render_clause,
            RenderRule.LIST: self._render_list,
            RenderRule.BLOCK: self._render_block,
            RenderRule.OPERATOR: self._render_operator,
            RenderRule.ACCESS: self._render_access,
            RenderRule.CALL: self._render_call,
            RenderRule.STATEMENT: self._render_statement,
            RenderRule.DECLARATION: self._render_declaration,
            RenderRule.DECLARATOR: self._render_declarator,
            RenderRule.BRANCH: self._render_branch,
            RenderRule.COMPOUND: self._render_compound,
        }

    def render(self, root: Node, retained: TokenMask) -> Fragment | None:
        """Render the tokens of `root` that are in `retained`; None if there are none."""
        results: list[Fragment | None] = []
        stack: list[tuple[Node, TokenMask | None]] = [(root, None)]
        while stack:
            node, local_mask = stack.pop()
            if local_mask is None:
                local_mask = (retained >> node.first_token) & ((1 << node.token_count) - 1)
                if not local_mask or (node, local_mask) in self._cache:
                    results.append(self._cache.get((node, local_mask)))
                else:
                    stack.append((node, local_mask))
                    stack.extend((child, None) for child in reversed(node.children))
                continue
            start = len(results) - len(node.children)
            has_type_token = node.type_token is not None and bool(
                local_mask >> (node.type_token - node.first_token) & 1
            )
            render_node = self._render_functions[node.render_rule]
            fragment = render_node(node, results[start:], has_type_token)
            results[start:] = [fragment]
            if node.token_count <= _MAX_CACHED_TOKENS:
                self._cache[node, local_mask] = fragment
        return results[0]

    def render_variants(self, root: Node, fragments: Fragments) -> list[str]:
        """Return the finished text of `root`: one per statement wrapper, if it needs one."""
        text = self._render_template(root, fragments)
        return format_variants(text, self.statement_wrappers, self.max_indent_depth)

    def format_empty_method(self, name: str) -> str:
        return f"{MASK_TOKEN} {name}() {{}}"

    def format_block(self, statements: Iterable[str]) -> str:
        return wrap_in_braces(NEW_LINE.join(statements))

    def _render_template(self, node: Node, fragments: Fragments, first_part: int = 0) -> str:
        """Return the template of `node` from index `first_part`, filled with `fragments`."""
        child_fragments = iter(fragments)
        texts = [
            part if isinstance(part, str) else self._render_in_slot(part, next(child_fragments))
            for part in node.parts
        ]
        return join_texts(texts[first_part:])

    def _render_in_slot(self, node: Node, fragment: Fragment | None) -> str:
        """Return the text of `fragment`, adapted to the slot that `node` occupies in its parent."""
        if fragment is None:
            return node.empty_text
        if not fragment.is_hoisted or node.slot in _UNRESTRICTED_SLOTS:
            return fragment.text
        if node.slot is Slot.BODY:
            return self.format_block([fragment.text])
        if node.slot is Slot.FOR_CLAUSE:
            is_statement = fragment.kind in _STATEMENT_EXPRESSIONS
            return fragment.text if is_statement else f"{MASK_TOKEN}({fragment.text})"
        needs_parentheses = node.slot is Slot.ARGUMENTS or fragment.kind in (
            FragmentKind.OPERATION,
            FragmentKind.SIDE_EFFECT,
        )
        text = f"({fragment.text})" if needs_parentheses else fragment.text
        needs_target = (
            node.slot is Slot.ASSIGNMENT_TARGET and fragment.kind is not FragmentKind.VARIABLE
        )
        return f"{text}.{MASK_TOKEN}" if needs_target else text

    def _hoist_statements(self, fragments: Iterable[Fragment]) -> Fragment:
        """Replace a removed statement with `fragments`, each as a statement."""
        statements = (
            fragment.text + self.statement_terminator
            if fragment.kind in _STATEMENT_EXPRESSIONS
            else mark_expression(fragment.text)
            if fragment.is_expression
            else fragment.text
            for fragment in fragments
        )
        return Fragment(NEW_LINE.join(statements), FragmentKind.STATEMENT, is_hoisted=True)

    def _get_kind(self, node: Node, default: FragmentKind = FragmentKind.OTHER) -> FragmentKind:
        if node.slot is Slot.STATEMENT:
            return FragmentKind.STATEMENT
        return self.grammar.fragment_kinds.get(node.kind, default)

    def _wrap_branch(self, node: Node, text: str) -> str:
        """Return a statement whose only branch is `text`, the rendering of `node`."""
        return f"try {{}} {text}"

    def _get_required_clause(self, node: Node, clause_kinds: list[str]) -> str:
        """Return the text that `node` needs at its end if it retains only `clause_kinds`."""
        return ""

    def _render_leaf(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        return Fragment(
            "".join(part for part in node.parts if isinstance(part, str)), self._get_kind(node)
        )

    def _render_fixed_template(
        self, node: Node, fragments: Fragments, has_type_token: bool
    ) -> Fragment:
        return Fragment(self._render_template(node, fragments), self._get_kind(node))

    def _render_clause(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        contents = None if has_type_token else flatten_fragments(fragments)
        return Fragment(self._render_template(node, fragments), self._get_kind(node), contents)

    def _render_list(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if has_type_token:
            return Fragment(self._render_template(node, fragments), FragmentKind.OTHER)
        opening, separator, closing = self.grammar.lists[node.kind]
        items = separator.join(self._list_items(node, fragments))
        return Fragment(
            f"{opening}{items}{closing}", FragmentKind.OTHER, flatten_fragments(fragments)
        )

    def _list_items(self, node: Node, fragments: Fragments) -> list[str]:
        """Return the items of a list whose type token is removed."""
        pairs = zip(node.children, fragments, strict=True)
        return [self._render_in_slot(child, fragment) for child, fragment in pairs if fragment]

    def _render_block(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        text = self.format_block(fragment.text for fragment in fragments if fragment)
        return Fragment(text, FragmentKind.OTHER, flatten_fragments(fragments))

    def _render_operator(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if not has_type_token and (operands := get_operands(fragments)):
            return hoist_operands(operands)
        return Fragment(
            self._render_template(node, fragments), self._get_kind(node, FragmentKind.OPERATION)
        )

    def _render_access(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        # A dot between two retained children is rendered even if its own token is removed.
        if (
            not has_type_token
            and sum(map(bool, fragments)) == 1
            and (operands := get_operands(fragments))
        ):
            return hoist_operands(operands)
        return Fragment(self._render_template(node, fragments), FragmentKind.VARIABLE)

    def _render_call(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if fragments[0] is None and len(operands := get_operands(fragments) or ()) == 1:
            return hoist_operands(operands)
        return Fragment(self._render_template(node, fragments), FragmentKind.CALL)

    def _render_statement(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        is_changed = node.type_token is not None or any(
            fragment and fragment.is_hoisted for fragment in fragments
        )
        if not has_type_token and is_changed and (contents := flatten_fragments(fragments)):
            return self._hoist_statements(contents)
        return Fragment(self._render_template(node, fragments), FragmentKind.STATEMENT)

    def _render_declarator(
        self, node: Node, fragments: Fragments, has_type_token: bool
    ) -> Fragment:
        text = self._render_template(node, fragments)
        if node.type_token is not None and not has_type_token:
            value = fragments[-1] if node.children[-1].first_token > node.type_token else None
            if value is None:
                return Fragment(text.rpartition("=")[0].strip(" "), FragmentKind.OTHER)
            if not any(fragments[:-1]):
                return Fragment(text, FragmentKind.OTHER, flatten_fragments([value]))
        return Fragment(text, FragmentKind.OTHER)

    def _render_declaration(
        self, node: Node, fragments: Fragments, has_type_token: bool
    ) -> Fragment:
        pairs = zip(node.children, fragments, strict=True)
        has_type = any(
            fragment for child, fragment in pairs if child.render_rule is not RenderRule.DECLARATOR
        )
        if (
            not has_type
            and node.slot is not Slot.FOR_CLAUSE
            and (values := flatten_fragments(fragments))
        ):
            return self._hoist_statements(values)
        return Fragment(self._render_template(node, fragments), FragmentKind.STATEMENT)

    def _render_branch(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if not has_type_token and (contents := flatten_fragments(fragments)):
            return self._hoist_statements(contents)
        text = self._render_template(node, fragments)
        statement = Fragment(self._wrap_branch(node, text), FragmentKind.STATEMENT)
        return Fragment(text, FragmentKind.OTHER, (statement,))

    def _render_compound(self, node: Node, fragments: Fragments, has_type_token: bool) -> Fragment:
        if not has_type_token and (contents := flatten_fragments(fragments)):
            return self._hoist_statements(contents)
        # The body of a removed clause moves after the statement.
        retained = list(fragments)
        hoisted: list[Fragment] = []
        clause_kinds: list[str] = []
        for index, (child, fragment) in enumerate(zip(node.children, fragments, strict=True)):
            if fragment and child.kind.endswith("_clause"):
                if fragment.is_hoisted:
                    hoisted.append(fragment)
                    retained[index] = None
                else:
                    clause_kinds.append(child.kind)
        text = self._render_template(node, retained) + self._get_required_clause(node, clause_kinds)
        statement = Fragment(text, FragmentKind.STATEMENT)
        return self._hoist_statements([statement, *hoisted]) if hoisted else statement


def get_operands(fragments: Fragments) -> tuple[Fragment, ...] | None:
    """Return the contents of `fragments` if all are expressions, and None otherwise."""
    contents = flatten_fragments(fragments)
    return contents if contents and all(part.is_expression for part in contents) else None
