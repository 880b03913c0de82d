"""Java methods as the code rules see them: syntax nodes, with fields resolved in their scope."""

from functools import cached_property, lru_cache

from tree_sitter import Node

from ..syntax.functions import Function
from ..syntax.java.scopes import FileScopes, TypeScope
from ..syntax.java.type_declarations import get_declaration_name
from ..syntax.parser import find_descendants, get_code_children, get_node_text, parse, query_nodes
from ..syntax.subtokens import Subtokens, get_subtokens
from .method_view import MethodView, NodeKinds, strip_field_prefix

_OBJECT_METHODS = {"hashCode": [], "toString": [], "equals": ["Object"]}
_VARIABLE_DECLARATIONS = (
    "formal_parameter",
    "variable_declarator",
    "enhanced_for_statement",
    "catch_formal_parameter",
    "instanceof_expression",
    "resource",
)


class JavaMethod(MethodView):
    kinds = NodeKinds(
        call="method_invocation",
        assignment="assignment_expression",
        throw="throw_statement",
        conditional="ternary_expression",
        negation="unary_expression",
        binary=("binary_expression",),
        names=("identifier",),
        nested_scopes=("lambda_expression", "class_body"),
    )

    def __init__(self, function: Function, node: Node, text: str, scope: TypeScope) -> None:
        super().__init__(function, node, text)
        self._scope = scope

    @cached_property
    def return_type(self) -> str:
        return self.get_text(self._node.child_by_field_name("type"))

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        """The type and the name of each parameter; for varargs, its whole text and no name."""
        nodes = get_code_children(self._node.child_by_field_name("parameters"))
        return [
            (
                self.get_text(node.child_by_field_name("type") or node)
                + self.get_text(node.child_by_field_name("dimensions")),
                get_declaration_name(node, self._text),
            )
            for node in nodes
        ]

    @cached_property
    def _is_static(self) -> bool:
        modifiers = self._node.children[0]
        return any(child.type == "static" for child in modifiers.children)

    @property
    def _has_overload(self) -> bool:
        body = self._node.parent
        methods = (node for node in (body.children if body else ()) if node.type == self._node.type)
        names = [get_declaration_name(node, self._text) for node in methods]
        return names.count(self.function.name) > 1

    def has_accessor(self, subtokens: Subtokens) -> bool:
        return any(get_subtokens(name) == subtokens for name in self._scope.methods)

    def split_call(self, call: Node) -> tuple[Node | None, Node | None]:
        return call.child_by_field_name("object"), call.child_by_field_name("name")

    def find_missed_override(self) -> str | None:
        name, scope = self.function.name, self._scope
        if self._is_static or "Override" in self.function.annotations:
            return None
        types = [parameter_type for parameter_type, _ in self.parameters]
        for expected, expected_types in _OBJECT_METHODS.items():
            is_misspelled = name.lower() in (expected.lower(), expected.removesuffix("s"))
            if is_misspelled and types == expected_types and expected not in scope.methods:
                return f"Object.{expected}"
        is_overload = name == "equals" and types == [scope.name] and not self._has_overload
        return "Object.equals(Object)" if is_overload else None

    def get_field_name(self, expression: Node | None) -> str | None:
        """Return `x` if `expression` is `this.x`, or an `x` that no variable shadows."""
        if expression is None:
            return None
        if expression.type == "field_access":
            is_on_this = self.get_text(expression.child_by_field_name("object")) == "this"
            return self.get_text(expression.child_by_field_name("field")) if is_on_this else None
        name = self.get_text(expression)
        return name if expression.type == "identifier" and name not in self._variables else None

    def find_field(self, subtokens: Subtokens) -> tuple[str, str] | None:
        """Return the name and type of the class's own or inherited field with these `subtokens`."""
        for scope in self._scope.list_ancestors():
            if field := _index_fields(scope, self._text).get("".join(subtokens)):
                return field
        return None

    def _is_variable(self, name: str) -> bool:
        return name in self._variables

    @cached_property
    def _variables(self) -> set[str]:
        declarations = find_descendants(self._node, _VARIABLE_DECLARATIONS)
        return {get_declaration_name(node, self._text) for node in declarations}


class JavaFile:
    """The scopes of the Java file `text`, and its methods that have no syntax error."""

    def __init__(self, text: str) -> None:
        root = parse(text, "java")
        self._text, self.scopes = text, FileScopes(root, text)
        nodes = query_nodes(root, "java", "method_declaration")
        self._nodes_by_start = {node.start_byte: node for node in nodes if not node.has_error}

    def find_method(self, function: Function) -> JavaMethod | None:
        node = self._nodes_by_start.get(function.start)
        scope = self.scopes.find_scope(function.start)
        return JavaMethod(function, node, self._text, scope) if node else None


parse_java_file = lru_cache(maxsize=2)(JavaFile)
"""Shares one instance between the rules and the test for a taken name."""


@lru_cache(maxsize=16)
def _index_fields(scope: TypeScope, text: str) -> dict[str, tuple[str, str]]:
    """Return the name and type of each non-constant field of `scope`, by its lowercase name."""
    body = scope.declaration.child_by_field_name("body") if scope.declaration else None
    skipped = ("class_body", "method_declaration", "constructor_declaration")
    fields: dict[str, tuple[str, str]] = {}
    for node in find_descendants(body, ["field_declaration"], skipped) if body else ():
        type_node = node.child_by_field_name("type")
        for declarator in node.children_by_field_name("declarator"):
            name = get_declaration_name(declarator, text)
            if type_node and name in scope.fields and not _is_constant(node):
                field = name, " ".join(get_node_text(type_node, text).split())
                fields["".join(get_subtokens(name))] = field
                fields.setdefault("".join(strip_field_prefix(name)), field)
    return fields


def _is_constant(declaration: Node) -> bool:
    return {"static", "final"} <= {child.type for child in declaration.children[0].children}
