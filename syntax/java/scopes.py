"""Resolution of type names and method names within one Java file.

A supertype that is declared in another file may have any member, so lookups report it as unknown.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from ..parser import COMMENT_KINDS, find_descendants, get_node_text, query_nodes
from .type_declarations import CLASS_BODIES, SUPERTYPE_CLAUSES, get_declaration_name

OBJECT_METHODS = frozenset(
    "clone equals finalize getClass hashCode notify notifyAll toString wait".split()
)
_IMPLICIT_METHODS = {
    "enum_declaration": "name ordinal values valueOf compareTo getDeclaringClass describeConstable",
    "annotation_type_declaration": "annotationType",
}
_PLATFORM_METHODS = {
    "java.io.Closeable": "close",
    "java.io.Serializable": "",
    "java.lang.AutoCloseable": "close",
    "java.lang.Cloneable": "",
    "java.lang.Comparable": "compareTo",
    "java.lang.Object": "",
    "java.lang.Runnable": "run",
    "java.util.concurrent.Callable": "call",
    "java.util.function.Supplier": "get",
}
_MEMBER_CONTAINERS = (*CLASS_BODIES, "enum_body_declarations", "program")


@dataclass(eq=False)
class TypeScope:
    """A named or anonymous class, a platform type, or the compilation unit."""

    name: str
    declaration: Node | None = None
    span: range = range(0)
    """Offsets of the body."""
    parent: TypeScope | None = None
    depth: int = 0
    methods: set[str] = field(default_factory=set)
    """Declared methods and implicit ones, such as record accessors."""
    inheritable_methods: set[str] = field(default_factory=set)
    fields: set[str] = field(default_factory=set)
    member_types: dict[str, TypeScope] = field(default_factory=dict)
    local_types: dict[str, list[tuple[range, TypeScope]]] = field(default_factory=dict)
    """Local classes by name, each with the offsets at which it is in scope."""
    supertypes: list[TypeScope] = field(default_factory=list)
    is_private: bool = False
    is_unknown: bool = False
    """Whether its members or its direct supertypes could not be determined."""

    def list_enclosing_scopes(self) -> list[TypeScope]:
        """Return this scope and the scopes that enclose it, innermost first."""
        scopes: list[TypeScope] = [self]
        while parent := scopes[-1].parent:
            scopes.append(parent)
        return scopes

    def list_ancestors(self) -> list[TypeScope]:
        """Return this type and its transitive supertypes, breadth first."""
        ancestors: list[TypeScope] = [self]
        visited = set(ancestors)
        for ancestor in ancestors:
            for supertype in ancestor.supertypes:
                if supertype not in visited:
                    visited.add(supertype)
                    ancestors.append(supertype)
        return ancestors

    def find_unknown_ancestor(self) -> TypeScope | None:
        return next((ancestor for ancestor in self.list_ancestors() if ancestor.is_unknown), None)

    def inherits_method(self, name: str) -> bool:
        ancestors = self.list_ancestors()[1:]
        return name in OBJECT_METHODS or any(
            name in ancestor.inheritable_methods for ancestor in ancestors
        )

    def has_method(self, name: str) -> bool:
        return name in self.methods or self.inherits_method(name)

    def find_member_type(self, name: str, skip_unknown: bool) -> TypeScope | None:
        """Return the declared or inherited member type `name`, which may be an unknown type."""
        pending: list[TypeScope] = [self]
        visited = set(pending)
        has_unknown_ancestor = False
        for scope in pending:
            # A declaration hides the member types of the supertypes, even if it is private.
            if member_type := scope.member_types.get(name):
                # An unknown ancestor with the same member would make the name ambiguous.
                if scope is self or not member_type.is_private:
                    return member_type
            else:
                has_unknown_ancestor |= scope.is_unknown
                pending += [supertype for supertype in scope.supertypes if supertype not in visited]
                visited.update(scope.supertypes)
        if has_unknown_ancestor and not skip_unknown:
            return TypeScope(name, is_unknown=True)
        return None


class FileScopes:
    """The type scopes of a compilation unit, with their supertypes resolved."""

    def __init__(self, root: Node, text: str) -> None:
        self._text = text
        self._package: list[str] = []
        self._imports: dict[str, list[str]] = {}
        self._read_header(root)
        # The compilation unit is a class too: a compact source file declares methods in it.
        self._unit = TypeScope("", span=range(len(text) + 1))
        self.scopes = [self._unit]
        self._add_members(self._unit, root)
        for body in query_nodes(root, "java", *CLASS_BODIES):
            self._add_scope(body)
        # Outer types first, since their inherited member types are in scope in nested headers.
        for scope in sorted(self.scopes[1:], key=lambda scope: scope.depth):
            scope.supertypes = list(self._resolve_supertypes(scope))
            scope.is_unknown = False

    def find_scope(self, offset: int) -> TypeScope:
        """Return the innermost scope whose body contains `offset`."""
        # Binary search: `Node.parent` is linear in the depth, so climbing would be quadratic.
        index = bisect_right(self.scopes, offset, key=lambda scope: scope.span.start) - 1
        scope = self.scopes[index]
        while offset not in scope.span and scope.parent:
            scope = scope.parent
        return scope

    def resolve_type(
        self, parts: Sequence[str], offset: int, skip_unknown: bool = False
    ) -> TypeScope:
        """Return the type that the dotted name `parts` denotes at `offset`.

        With `skip_unknown`, unknown supertypes are assumed to have no member types.
        """
        if scope := self._resolve_in_package(parts, skip_unknown):
            return scope
        if scope := self._find_simple_type(parts[0], offset, skip_unknown):
            return self._resolve_members(scope, parts[1:], skip_unknown)
        if parts[0] in self._imports:
            parts = [*self._imports[parts[0]], *parts[1:]]
        elif len(parts) == 1:
            # A type of the same package shadows an on-demand import, and may well be a `Supplier`.
            is_io_type = f"java.io.{parts[0]}" in _PLATFORM_METHODS and "java.io.*" in self._imports
            return _create_external_type(f"java.{'io' if is_io_type else 'lang'}.{parts[0]}", parts)
        return self._resolve_in_package(parts, skip_unknown) or _create_external_type(
            ".".join(parts), parts
        )

    def _resolve_in_package(self, parts: Sequence[str], skip_unknown: bool) -> TypeScope | None:
        """Resolve `parts` if it is a type name qualified by the package of this file."""
        length = len(self._package)
        if 0 < length < len(parts) and list(parts[:length]) == self._package:
            return self._resolve_members(self._unit, parts[length:], skip_unknown)
        return None

    def _find_simple_type(self, name: str, offset: int, skip_unknown: bool) -> TypeScope | None:
        for scope in self.find_scope(offset).list_enclosing_scopes():
            for span, local_type in reversed(scope.local_types.get(name, [])):
                if offset in span:
                    return local_type
            if member_type := scope.find_member_type(name, skip_unknown):
                return member_type
        return None

    def _resolve_members(
        self, scope: TypeScope, parts: Sequence[str], skip_unknown: bool
    ) -> TypeScope:
        for part in parts:
            member_type = scope.find_member_type(part, skip_unknown)
            if member_type is None or member_type.declaration is None:
                member_type = TypeScope(f"{scope.name}.{part}".lstrip("."), is_unknown=True)
            scope = member_type
        return scope

    def _read_header(self, root: Node) -> None:
        for node in root.named_children:
            if node.type in ("package_declaration", "import_declaration"):
                tokens = find_descendants(node, ["identifier", "asterisk"], ["annotation"])
                parts = [get_node_text(token, self._text) for token in tokens]
                if node.type == "package_declaration":
                    self._package = parts
                elif parts:
                    self._imports[".".join(parts) if parts[-1] == "*" else parts[-1]] = parts

    def _add_scope(self, body: Node) -> None:
        declaration = body.parent
        if declaration is None:
            return
        parent = self.find_scope(body.start_byte)
        is_named = declaration.type.endswith("_declaration")
        scope = TypeScope(
            get_declaration_name(declaration, self._text) if is_named else "",
            declaration,
            range(*body.byte_range),
            parent,
            parent.depth + 1,
            is_private="private" in _get_modifiers(declaration),
            is_unknown=True,
        )
        self.scopes.append(scope)
        self._add_members(scope, body)
        if is_named and (container := declaration.parent):
            if container.type in _MEMBER_CONTAINERS:
                parent.member_types[scope.name] = scope
            else:
                span = range(declaration.start_byte, container.end_byte)
                parent.local_types.setdefault(scope.name, []).append((span, scope))
        implicit_methods = _IMPLICIT_METHODS.get(declaration.type, "").split()
        if components := declaration.child_by_field_name("parameters"):
            for component in components.named_children:
                # The name of a variable-arity component is in a nested declarator.
                is_varargs = component.type == "spread_parameter"
                nodes = component.named_children if is_varargs else [component]
                implicit_methods += (get_declaration_name(node, self._text) for node in nodes)
        scope.methods.update(implicit_methods)
        scope.inheritable_methods.update(implicit_methods)

    def _add_members(self, scope: TypeScope, body: Node) -> None:
        members = body.named_children
        for container in [member for member in members if member.type == "enum_body_declarations"]:
            members = members + container.named_children
        # Static methods of interfaces are not inherited.
        excluded_modifiers = {"private", "static"} if body.type == "interface_body" else {"private"}
        for member in members:
            if member.type in ("method_declaration", "annotation_type_element_declaration"):
                name = get_declaration_name(member, self._text)
                scope.methods.add(name)
                if excluded_modifiers.isdisjoint(_get_modifiers(member)):
                    scope.inheritable_methods.add(name)
            declarators = member.children_by_field_name("declarator")
            scope.fields.update(
                get_declaration_name(declarator, self._text) for declarator in declarators
            )

    def _resolve_supertypes(self, scope: TypeScope) -> Iterator[TypeScope]:
        declaration = scope.declaration
        if declaration is None or scope.parent is None:
            return
        type_nodes: list[Node] = []
        if declaration.type == "enum_constant":
            yield scope.parent
        elif declaration.type == "object_creation_expression":
            type_nodes = declaration.children_by_field_name("type")
        for clause in declaration.children:
            if clause.type in SUPERTYPE_CLAUSES:
                for child in clause.named_children:
                    type_nodes += child.named_children if child.type == "type_list" else [child]
        # In `outer.new Inner() {}`, `Inner` is a member of the type of `outer`.
        is_qualified_creation = any(child.type == "." for child in declaration.children)
        for node in type_nodes:
            if node.type not in COMMENT_KINDS:
                identifiers = find_descendants(
                    node, ["type_identifier"], ["type_arguments", "annotation"]
                )
                parts = [get_node_text(identifier, self._text) for identifier in identifiers]
                if parts and not is_qualified_creation:
                    yield self.resolve_type(parts, node.start_byte)
                else:
                    yield TypeScope(".".join(parts), is_unknown=True)


def _create_external_type(qualified_name: str, parts: Sequence[str]) -> TypeScope:
    methods = set(_PLATFORM_METHODS.get(qualified_name, "").split())
    return TypeScope(
        ".".join(parts),
        methods=methods,
        inheritable_methods=methods,
        is_unknown=qualified_name not in _PLATFORM_METHODS,
    )


def _get_modifiers(declaration: Node) -> list[str]:
    modifier_lists = (child for child in declaration.children if child.type == "modifiers")
    return [modifier.type for node in modifier_lists for modifier in node.children]
