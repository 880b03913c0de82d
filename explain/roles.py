"""Classifies the tokens of a method by what they do in it."""

from collections.abc import Iterator
from enum import Enum

from ..syntax.languages import Language
from ..syntax.positions import Span
from .cpp.node_types import TEMPLATE_NAMES
from .java.node_types import ANNOTATIONS, TYPES
from .tree import MethodTree, Node, RenderRule

_PARAMETER_LISTS = frozenset({"formal_parameters", "parameters", "parameter_list"})
_PYTHON_LITERALS = frozenset({"string", "string_content", "integer", "float", "none"})
_ASSIGNMENTS = frozenset({"assignment_expression", "assignment", "augmented_assignment"})
_RETURN_CLAUSES = frozenset({"return_type", "trailing_return_type"})


class Role(Enum):
    """What a key feature does in the method, as a verb phrase. The most informative come first."""

    NAME = "is named"
    ANNOTATION = "is annotated with"
    DECORATOR = "is decorated with"
    CALL = "calls"
    CREATION = "creates a new"
    ASSIGNMENT = "assigns"
    RETURN_VALUE = "returns"
    NEIGHBOR = "resembles"
    LITERAL = "contains"
    REFERENCE = "uses"
    CALL_SITE = "is called from"
    SAME_FILE = "shares a file with"
    SAME_WORKSPACE = "shares a workspace with"
    CLASS = "is in"
    FILE = "is in the file"
    SUPERTYPES = "is in a subtype of"
    PARAMETER = "takes"
    EXCEPTION = "declares that it throws"
    RETURN_TYPE = "has return type"
    MODIFIER = "is"
    SYNTAX = "has"


def classify_tokens(tree: MethodTree, language: Language) -> Iterator[tuple[int, Role, Span]]:
    """Yield each token's index, its role, and the span of the code that represents it."""
    find_constructs = _find_java_constructs if language == "java" else _find_definition_constructs
    constructs: dict[Node, Role] = {}
    # `inherited` is the role and the node of the enclosing construct that is quoted as a whole.
    stack: list[tuple[Node, tuple[Role, Node] | None]] = [(tree.root, None)]
    while stack:
        node, inherited = stack.pop()
        if not inherited and node in constructs:
            inherited = constructs[node], node
        if node.type_token is not None:
            role, quoted = inherited or (_get_default_role(node), node)
            yield node.type_token, role, quoted.span
        if not inherited and node.children and node.kind != "ERROR":
            constructs.update(find_constructs(tree, node))
            constructs.update(_find_variable_constructs(node))
        stack += ((child, inherited) for child in node.children)


def _get_default_role(node: Node) -> Role:
    if node.render_rule is not RenderRule.LEAF:
        is_signature = node.kind in _PARAMETER_LISTS or node.kind == "throws"
        return Role.MODIFIER if is_signature else Role.SYNTAX
    if node.kind.endswith(("identifier", "underscore_pattern", "macro", "preproc_condition")):
        return Role.REFERENCE
    is_literal = node.kind.endswith(("_literal", "_string")) or node.kind in _PYTHON_LITERALS
    return Role.LITERAL if is_literal else Role.SYNTAX


def _find_variable_constructs(parent: Node) -> Iterator[tuple[Node, Role]]:
    """Yield the variable or the field that `parent` assigns or returns."""
    child = parent.children[0]
    is_field = child.render_rule is RenderRule.ACCESS and not any(
        part.children for part in child.children
    )
    if child.kind == "identifier" or is_field:
        if parent.kind in _ASSIGNMENTS:
            yield child, Role.ASSIGNMENT
        elif parent.kind == "return_statement":
            yield child, Role.RETURN_VALUE


def _find_java_constructs(tree: MethodTree, parent: Node) -> Iterator[tuple[Node, Role]]:
    """Yield the descendants of `parent` that have a role as a whole."""
    children = parent.children
    if parent is tree.root:
        for child, next_child in zip(children, [*children[1:], None], strict=True):
            if child.kind in ("modifiers", "formal_parameters", "throws"):
                roles = {"formal_parameters": Role.PARAMETER, "throws": Role.EXCEPTION}
                for part in child.children:
                    role = roles.get(child.kind, Role.MODIFIER)
                    yield part, Role.ANNOTATION if part.kind in ANNOTATIONS else role
            elif child.kind in ANNOTATIONS:
                yield child, Role.ANNOTATION
            elif child.first_token == tree.name_token:
                yield child, Role.NAME
            elif next_child and next_child.first_token == tree.name_token:
                yield child, Role.RETURN_TYPE
            elif child.kind in ("type_parameters", "dimensions"):
                yield child, Role.MODIFIER
    elif parent.kind == "method_invocation":
        # An empty argument list still has a token, so the called name is the last child but one.
        yield children[-2], Role.CALL
    elif parent.kind == "object_creation_expression":
        types = TYPES | {"type_identifier"}
        yield from ((child, Role.CREATION) for child in children if child.kind in types)


def _find_definition_constructs(tree: MethodTree, parent: Node) -> Iterator[tuple[Node, Role]]:
    """Like `_find_java_constructs`, for Python and C++."""
    if parent is tree.root:
        yield from _find_signature_constructs(tree)
    elif parent.kind in ("call", "call_expression"):
        callee = parent.children[0]
        while callee.render_rule is RenderRule.ACCESS or callee.kind in TEMPLATE_NAMES:
            callee = callee.children[0 if callee.kind in TEMPLATE_NAMES else -1]
        if callee.render_rule is RenderRule.LEAF:
            yield callee, Role.CALL
    elif parent.kind == "new_expression":
        types = (child for child in parent.children if child.render_rule is not RenderRule.LIST)
        yield from ((child, Role.CREATION) for child in types if child.kind != "new_declarator")


def _find_signature_constructs(tree: MethodTree) -> Iterator[tuple[Node, Role]]:
    parts = tree.root.parts
    for child, next_part in zip(parts, [*parts[1:], ""], strict=True):
        if isinstance(child, str) or child.render_rule in (RenderRule.BLOCK, RenderRule.COMPOUND):
            continue
        if child.kind in _PARAMETER_LISTS:
            yield from ((parameter, Role.PARAMETER) for parameter in child.children)
        elif child.kind in _RETURN_CLAUSES:
            yield from ((part, Role.RETURN_TYPE) for part in child.children)
        elif child.first_token == tree.name_token:
            yield child, Role.NAME
        elif child.kind == "decorator":
            yield child, Role.DECORATOR
        elif next_part == "::":
            yield child, Role.CLASS
        elif child.kind.endswith(("identifier", "_type", "type_specifier")):
            yield child, Role.RETURN_TYPE
        elif child.kind != "field_initializer_list":
            yield child, Role.MODIFIER
