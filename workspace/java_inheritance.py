"""Detects the Java methods that override another without `@Override`.

`find_java_overrides` reads the supertypes' files and compares parameter types. `may_override` and
`TypeHierarchy` compare only names and over-approximate, since renaming an override breaks code.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node

from ..syntax.functions import Function
from ..syntax.java.type_declarations import JavaType, find_enclosing_types
from ..syntax.limits import check_file_limits
from ..syntax.parser import find_descendants, get_node_text, parse, query_nodes
from .file_cache import cache_by_file

_TYPE_KINDS = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
)
_PACKAGE = re.compile(r"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_IMPORT = re.compile(r"\bimport\s+(?:static\s+)?([\w.]+)\.(\w+|\*)\s*;")
_TYPE_DECORATION = re.compile(r"<.*>|@[\w.]+(?:\([^)]*\))?|\bfinal\b|\s", re.DOTALL)
_SUPER_CALL = re.compile(r"super\.([\w$]+)\(")
_MAX_SUPERTYPES = 256

_MARKER_INTERFACES = frozenset({"Serializable", "Cloneable", "RandomAccess"})
_PLATFORM_METHODS = frozenset(
    "run call close flush compare compareTo iterator hasNext next remove accept apply test get "
    "hasMoreElements nextElement invoke readExternal writeExternal".split()
)
_THROWABLE_METHODS = "getMessage getLocalizedMessage getCause fillInStackTrace printStackTrace"
_JDK_METHODS = {
    name: frozenset(methods.split())
    for names, methods in {
        "Serializable Cloneable RandomAccess Remote EventListener Object": "",
        "Runnable": "run",
        "Thread TimerTask": "run start interrupt cancel",
        "Callable": "call",
        "AutoCloseable Closeable": "close",
        "Flushable": "flush",
        "Comparable": "compareTo",
        "Comparator": "compare",
        "Iterable": "iterator forEach spliterator",
        "Iterator": "hasNext next remove forEachRemaining",
        "Enumeration": "hasMoreElements nextElement",
        "Function BiFunction UnaryOperator BinaryOperator": "apply",
        "Consumer BiConsumer": "accept",
        "Supplier": "get",
        "Predicate BiPredicate": "test",
        "Externalizable": "readExternal writeExternal",
        "Throwable Error Exception RuntimeException IOException": _THROWABLE_METHODS,
        "Number": "intValue longValue floatValue doubleValue byteValue shortValue",
        "InputStream FilterInputStream Reader FilterReader": (
            "read skip available ready close mark reset markSupported"
        ),
        "OutputStream FilterOutputStream Writer FilterWriter": "write append flush close",
        "AbstractCollection AbstractList AbstractSet AbstractQueue ArrayList HashSet": (
            "size isEmpty contains iterator toArray add addAll remove clear get set indexOf "
            "offer poll peek"
        ),
        "AbstractMap HashMap LinkedHashMap TreeMap": (
            "size isEmpty containsKey containsValue get put putAll remove clear keySet values "
            "entrySet removeEldestEntry"
        ),
    }.items()
    for name in names.split()
}


class TypeHierarchy:
    """Types are keyed by simple name, so types with the same simple name are merged."""

    def __init__(self, types: Iterable[JavaType]) -> None:
        self._declarations: dict[str, list[JavaType]] = defaultdict(list)
        for java_type in types:
            self._declarations[java_type.name].append(java_type)

    def find_method_names(self, types: Iterable[str]) -> set[str]:
        """Return the names of the methods of `types` and of their transitive supertypes."""
        pending = list(types)
        visited, names = set(pending), set[str]()
        while pending:
            type_name = pending.pop()
            names.update(_JDK_METHODS.get(type_name, ()))
            for declaration in self._declarations.get(type_name, ()):
                names.update(declaration.methods)
                pending += set(declaration.supertypes) - visited
                visited.update(declaration.supertypes)
        return names


def can_override(method: Function) -> bool:
    return {"private", "static"}.isdisjoint(method.text[: method.name_start - method.start].split())


def may_override(method: Function, types: Sequence[JavaType], methods: Sequence[Function]) -> bool:
    """Decide from one file. In a class that never uses `@Override`, any method may override."""
    enclosing_types = find_enclosing_types(types, method.start)
    if not enclosing_types or not can_override(method):
        return False
    enclosing_type = enclosing_types[-1]
    if enclosing_type.name != method.class_name:  # an anonymous class, or an enum constant's body
        return True
    if _MARKER_INTERFACES.issuperset(enclosing_type.supertypes):
        return False
    return (
        method.name in _PLATFORM_METHODS
        or not any(
            other.class_name == enclosing_type.name and "Override" in other.annotations
            for other in methods
        )
        or method.name in TypeHierarchy(types).find_method_names(enclosing_type.supertypes)
    )


@dataclass(frozen=True)
class _Method:
    name: str
    name_start: int
    parameter_types: tuple[str | None, ...]
    """Erased simple names. None stands for a type variable."""
    modifiers: frozenset[str]
    super_calls: tuple[str, ...]
    """The names of the methods that the body calls on `super`."""

    def overrides(self, other: _Method) -> bool:
        return len(self.parameter_types) == len(other.parameter_types) and all(
            inherited in (None, declared)
            for declared, inherited in zip(self.parameter_types, other.parameter_types, strict=True)
        )


@dataclass(frozen=True)
class _Type:
    name: str
    start: int
    superclasses: tuple[str, ...]
    interfaces: tuple[str, ...]
    methods: tuple[_Method, ...]
    """Only those that can override or be overridden."""


@dataclass(frozen=True)
class _CompilationUnit:
    path: Path
    source_root: Path
    imports: list[tuple[str, str]]
    """Pairs of a qualifier and a simple name or `*`."""
    types: list[_Type]


def find_java_overrides(path: Path, text: str) -> set[int]:
    """Return the name offsets of the methods that override a method of a supertype."""
    unit = _parse_unit(path, text)
    return {method.name_start for type_ in unit.types for method in _find_overrides(unit, type_)}


def find_near_overrides(path: Path, text: str) -> dict[int, str]:
    """By name offset, return the `Type.method` that a method would override but for its case."""
    unit, near_overrides = _parse_unit(path, text), dict[int, str]()
    for subtype in unit.types:
        inherited: dict[str, list[tuple[_Type, _Method]]] = defaultdict(list)
        supertypes, unresolved_names = _resolve_supertypes(unit, subtype)
        for supertype in supertypes:
            for method in supertype.methods:
                inherited[method.name.lower()].append((supertype, method))
        declared = {(method.name, method.parameter_types) for method in subtype.methods}
        for method in subtype.methods:
            candidates = [
                (supertype.name, other.name)
                for supertype, other in inherited[method.name.lower()]
                if method.overrides(other)
            ]
            # Without the supertype's source, the JDK table or a `super` call gives the spelling.
            candidates += [
                (type_name, name)
                for type_name in unresolved_names
                for name in _JDK_METHODS.get(type_name, ())
            ]
            candidates += [("super", name) for name in method.super_calls]
            similar = [item for item in candidates if item[1].lower() == method.name.lower()]
            is_declared = any((name, method.parameter_types) in declared for _, name in similar)
            if similar and not is_declared and "@Override" not in method.modifiers:
                near_overrides[method.name_start] = ".".join(similar[0])
    return near_overrides


def _resolve_supertypes(unit: _CompilationUnit, subtype: _Type) -> tuple[list[_Type], list[str]]:
    """Return the transitive supertypes that have a source file, and the names of the others."""
    hierarchy, unresolved_names = [(unit, subtype)], list[str]()
    for unit, current in hierarchy:
        for name in (*current.superclasses, *current.interfaces):
            if (resolved := _resolve_type(unit, name, current)) is None:
                unresolved_names.append(name)
            elif resolved not in hierarchy and len(hierarchy) < _MAX_SUPERTYPES:
                hierarchy.append(resolved)
    return [supertype for _, supertype in hierarchy[1:]], unresolved_names


def _find_overrides(unit: _CompilationUnit, subtype: _Type) -> Iterator[_Method]:
    supertypes, unresolved_names = _resolve_supertypes(unit, subtype)
    inherited: dict[str, list[_Method]] = {}
    for supertype in supertypes:
        for method in supertype.methods:
            inherited.setdefault(method.name, []).append(method)
    jdk_names: set[str] = set()
    has_unknown_interface = False
    for name in unresolved_names:
        names = _JDK_METHODS.get(name.rpartition(".")[2])
        jdk_names.update(names or ())
        has_unknown_interface |= names is None and name in subtype.interfaces
    # Such a class implements some of the interface's methods, and nothing shows which.
    is_ambiguous = has_unknown_interface and not any(
        "@Override" in method.modifiers for method in subtype.methods
    )
    for method in subtype.methods:
        if (
            method.name in method.super_calls
            or method.name in jdk_names
            or (is_ambiguous and "public" in method.modifiers)
            or any(map(method.overrides, inherited.get(method.name, ())))
        ):
            yield method


def _resolve_type(
    unit: _CompilationUnit, name: str, subtype: _Type
) -> tuple[_CompilationUnit, _Type] | None:
    """Look for `name` in `unit`, then in its imports and its package, under its source root."""
    head, simple_name = name.partition(".")[0], name.rpartition(".")[2]
    if any(type_.name == head for type_ in unit.types):
        matches = [item for item in unit.types if item.name == simple_name and item is not subtype]
        if matches:
            return unit, min(matches, key=lambda item: abs(item.start - subtype.start))
    qualified_names = [f"{qualifier}.{name}" for qualifier, last in unit.imports if last == head]
    paths = []
    if not qualified_names:
        paths.append(unit.path.parent / f"{head}.java")
        on_demand = (f"{qualifier}.{name}" for qualifier, last in unit.imports if last == "*")
        qualified_names = [name, *on_demand]
    for qualified_name in qualified_names:
        parts = qualified_name.split(".")
        # The first capitalized part is the top-level type, which names the file.
        index = next((index for index, part in enumerate(parts) if part[:1].isupper()), -1)
        paths.append(unit.source_root.joinpath(*parts[:index], f"{parts[index]}.java"))
    for other in filter(None, (_load_unit(path) for path in paths if path != unit.path)):
        for type_ in other.types:
            if type_.name == simple_name:
                return other, type_
    return None


def _parse_unit(path: Path, text: str) -> _CompilationUnit:
    check_file_limits(text)
    package = _PACKAGE.search(text)
    depth = package[1].count(".") + 1 if package else 0
    nodes = query_nodes(parse(text, "java"), "java", *_TYPE_KINDS, "enum_constant")
    types = [_parse_type(node, text) for node in nodes if node.child_by_field_name("body")]
    source_root = path.parents[min(depth, len(path.parents) - 1)]
    return _CompilationUnit(path, source_root, _IMPORT.findall(text), types)


_load_unit = cache_by_file(_parse_unit)


def _parse_type(node: Node, text: str) -> _Type:
    superclasses: list[str] = []
    interfaces: list[str] = []
    for clause in node.named_children:
        if clause.type == "superclass":
            superclasses += (_erase_type(child, text) for child in clause.named_children)
        elif clause.type in ("super_interfaces", "extends_interfaces"):
            listed = (child for types in clause.named_children for child in types.named_children)
            interfaces += (_erase_type(child, text) for child in listed)
    if node.type == "enum_constant" and node.parent and node.parent.parent:
        superclasses.append(_get_name(node.parent.parent, text))
    variables = _get_type_variables(node, text)
    scopes = (*_TYPE_KINDS, "method_declaration", "enum_constant", "object_creation_expression")
    declarations = find_descendants(node, ["method_declaration"], within=scopes)
    methods = [_parse_method(declaration, variables, text) for declaration in declarations]
    return _Type(
        _get_name(node, text),
        node.start_byte,
        tuple(superclasses),
        tuple(interfaces),
        tuple(method for method in methods if method.modifiers.isdisjoint({"private", "static"})),
    )


def _parse_method(node: Node, class_variables: set[str], text: str) -> _Method:
    variables = class_variables | _get_type_variables(node, text)
    parameter_types: list[str | None] = []
    parameters = node.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        if parameter.type in ("formal_parameter", "spread_parameter"):
            type_node = next(item for item in parameter.named_children if item.type != "modifiers")
            erased = _erase_type(type_node, text).rpartition(".")[2]
            if parameter.type == "spread_parameter" or parameter.child_by_field_name("dimensions"):
                erased += "[]"
            parameter_types.append(None if erased.rstrip("[]") in variables else erased)
    modifiers = node.children[0].children if node.children[0].type == "modifiers" else ()
    name = _get_name(node, text)
    return _Method(
        name,
        (node.child_by_field_name("name") or node).start_byte,
        tuple(parameter_types),
        frozenset(get_node_text(modifier, text) for modifier in modifiers),
        super_calls=tuple(_SUPER_CALL.findall(get_node_text(node, text))),
    )


def _get_type_variables(declaration: Node, text: str) -> set[str]:
    parameters = declaration.child_by_field_name("type_parameters")
    names = (
        find_descendants(parameters, ["type_identifier"], within=["type_bound"])
        if parameters
        else ()
    )
    return {get_node_text(name, text) for name in names}


def _get_name(declaration: Node, text: str) -> str:
    name = declaration.child_by_field_name("name")
    return get_node_text(name, text) if name else ""


def _erase_type(node: Node, text: str) -> str:
    return _TYPE_DECORATION.sub("", get_node_text(node, text))
