"""C++ functions as the code rules see them."""

import re
from functools import cached_property

from tree_sitter import Node

from ..syntax.cpp.functions import find_function_declarator, walk_declarators
from ..syntax.parser import find_descendants, get_code_children
from ..syntax.subtokens import ACCESSOR_VERBS, PREDICATE_VERBS, Subtokens, get_subtokens
from .member_methods import MemberMethod
from .method_view import NodeKinds

_DECLARATIONS = (
    "parameter_declaration",
    "optional_parameter_declaration",
    "declaration",
    "for_range_loop",
)
_TYPE_NAMES = {"bool": "boolean", "size_t": "long", "std::size_t": "long", "std::string": "String"}
_CONDITION_SPELLINGS = (
    (re.compile(r"->"), "."),
    (re.compile(r"\b(?:nullptr|NULL)\b"), "null"),
    (re.compile(r"\.empty\(\)"), ".isEmpty()"),
)


class CppMethod(MemberMethod):
    condition_spellings = _CONDITION_SPELLINGS
    kinds = NodeKinds(
        call="call_expression",
        assignment="assignment_expression",
        throw="throw_statement",
        conditional="conditional_expression",
        negation="unary_expression",
        binary=("binary_expression",),
        names=("identifier", "field_identifier"),
        nested_scopes=("lambda_expression", "field_declaration_list"),
    )

    @cached_property
    def subtokens(self) -> Subtokens:
        subtokens = get_subtokens(self.function.name)
        is_getter = (
            (ACCESSOR_VERBS | PREDICATE_VERBS).isdisjoint(subtokens[:1])
            and not self.parameters
            and self.return_type != "void"
            and [node.type for node in self.statements] == ["return_statement"]
        )
        return ("get", *subtokens) if is_getter else subtokens

    @cached_property
    def return_type(self) -> str:
        return self._get_type(self._node)

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        declarator = find_function_declarator(self._node)
        nodes = get_code_children(declarator and declarator.child_by_field_name("parameters"))
        return [
            (self._get_type(node), self._get_declared_name(node))
            for node in nodes
            if self.get_text(node) != "void"
        ]

    def get_field_name(self, expression: Node | None) -> str | None:
        if expression is None:
            return None
        name = self.get_text(expression)
        if expression.type == "field_expression":
            receiver, field = map(expression.child_by_field_name, ("argument", "field"))
            return self.get_text(field) if self.get_text(receiver) == "this" else None
        is_member = expression.type == "identifier" and bool(self.function.class_name)
        return name if is_member and not self._is_variable(name) else None

    def split_call(self, call: Node) -> tuple[Node | None, Node | None]:
        callee = call.child_by_field_name("function")
        if callee and callee.type == "field_expression":
            return callee.child_by_field_name("argument"), callee.child_by_field_name("field")
        return None, callee

    def _is_variable(self, name: str) -> bool:
        return name in self._variables

    @cached_property
    def _variables(self) -> set[str]:
        return set(map(self._get_declared_name, find_descendants(self._node, _DECLARATIONS)))

    def _get_declared_name(self, declaration: Node) -> str:
        declarators = list(walk_declarators(declaration))
        return self.get_text(declarators[-1]) if declarators else ""

    def _get_type(self, declaration: Node) -> str:
        """A pointer, an array or a reference has the suffix `*`, unless its target is constant."""
        name = self.get_text(declaration.child_by_field_name("type"))
        is_indirect = any(
            kind in node.type
            for node in walk_declarators(declaration)
            for kind in ("pointer", "reference", "array")
        )
        is_constant = any(self.get_text(child) == "const" for child in declaration.children)
        is_value = not is_indirect or (is_constant and name != "void")
        return _TYPE_NAMES.get(name, name) if is_value else f"{name}*"
