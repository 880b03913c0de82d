"""Finds what Python classes inherit. Modules are parsed, never imported."""

import builtins
import re
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tree_sitter import Node

from ..common.file_dependencies import is_file
from ..syntax.limits import check_file_limits
from ..syntax.parser import find_descendants, get_code_children, get_node_text, query_nodes
from ..syntax.python.functions import find_docstring, parse_python
from .class_members import ClassMembers
from .file_cache import cache_by_file

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_MAX_IMPORT_LOOKUPS = 64
_CONSTRUCTORS = ("__init__", "__new__")
_SIDES = ("left", "right")
_MARKER_BASES = ("Generic", "Protocol", "NamedTuple", "TypedDict")
_INSTANCE_FIELD = re.compile(r"\bself\.(\w+) *(?::[^=\n]{1,200})?=(?!=)")


@dataclass
class _Class:
    name: str
    start: int
    base_names: list[str]
    method_offsets: dict[int, str] = field(default_factory=dict)
    fields: set[str] = field(default_factory=set)
    """The attributes that the class body, or a method through `self`, assigns."""
    documented_methods: set[str] = field(default_factory=set)
    super_callers: set[str] = field(default_factory=set)
    """Methods that call the method of the same name on `super()`."""


@dataclass
class _Module:
    path: Path
    classes: dict[str, list[_Class]] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)
    """Dotted names by local name. A relative import keeps its leading dots."""
    wildcard_prefixes: list[str] = field(default_factory=list)


def find_docstring_inheritors(path: Path, text: str) -> set[int]:
    """Return the name offsets of the methods that override a method with a docstring."""
    module = _parse_module(path, text)
    offsets: set[int] = set()
    for classes in module.classes.values():
        for subclass in classes:
            inherited = _find_inherited_docstrings(module, subclass)
            offsets.update(
                offset
                for offset, name in subclass.method_offsets.items()
                if name in inherited and name not in _CONSTRUCTORS
            )
    return offsets


class PythonClassResolver:
    def __init__(self, path: Path, text: str) -> None:
        self._module = _parse_module(path, text)
        self._classes = {
            offset: item
            for classes in self._module.classes.values()
            for item in classes
            for offset in item.method_offsets
        }
        self._members: dict[int, ClassMembers] = {}

    def find_members(self, name_offset: int) -> ClassMembers:
        """Return the members of the class of the method whose name is at `name_offset`."""
        if (subclass := self._classes.get(name_offset)) is None:
            return ClassMembers(is_complete=False)
        if subclass.start not in self._members:
            self._members[subclass.start] = _collect_members(self._module, subclass)
        return self._members[subclass.start]


def _collect_members(module: _Module, subclass: _Class) -> ClassMembers:
    bases, builtin_bases, unresolved_names = _resolve_bases(module, subclass)
    inherited = {name: base.__name__ for base in builtin_bases for name in dir(base)}
    inherited |= {name: base.name for base in bases for name in base.method_offsets.values()}
    return ClassMembers(
        frozenset(subclass.method_offsets.values()),
        frozenset(name for item in (subclass, *bases) for name in item.fields),
        inherited,
        all(name.rpartition(".")[2] in _MARKER_BASES for name in unresolved_names),
    )


def _find_inherited_docstrings(module: _Module, subclass: _Class) -> set[str]:
    bases, builtin_bases, unresolved_names = _resolve_bases(module, subclass)
    names = {name for base in bases for name in base.documented_methods}
    names.update(name for base in builtin_bases for name in dir(base))
    # Without the source of a base, only a `super()` call proves an override.
    return names | subclass.super_callers if unresolved_names else names


def _resolve_bases(module: _Module, subclass: _Class) -> tuple[list[_Class], list[type], list[str]]:
    """Return the transitive bases: those with a source, the built-in ones, and the other names."""
    bases, builtin_bases, unresolved_names = list[_Class](), list[type](), list[str]()
    pending = [(module, subclass)]
    visited = {(module.path, subclass.start)}
    while pending:
        module, current = pending.pop()
        for base_name in current.base_names:
            if resolved := _resolve_class(module, base_name, current.start):
                base_module, base = resolved
                if (base_module.path, base.start) not in visited:
                    visited.add((base_module.path, base.start))
                    bases.append(base)
                    pending.append(resolved)
            elif isinstance(builtin := getattr(builtins, base_name, None), type):
                builtin_bases.append(builtin)
            else:
                unresolved_names.append(base_name)
    return bases, builtin_bases, unresolved_names


def _resolve_class(module: _Module, name: str, offset: int) -> tuple[_Module, _Class] | None:
    """Find the class that the dotted `name` refers to at `offset`, following re-exports."""
    head, _, simple_name = name.rpartition(".")
    if not head or head.partition(".")[0] in module.classes:
        earlier = [item for item in module.classes.get(simple_name, ()) if item.start < offset]
        if earlier:
            return module, earlier[-1]
    pending = list(_follow_imports(module, name))
    for module, name in islice(pending, _MAX_IMPORT_LOOKUPS):  # imports may form a cycle
        if name.partition(".")[0] in module.classes:
            classes = module.classes.get(name.rpartition(".")[2])
            return (module, classes[-1]) if classes else None
        pending += _follow_imports(module, name)
    return None


def _follow_imports(module: _Module, name: str) -> Iterator[tuple[_Module, str]]:
    """Yield each module that `module` may import `name` from, with the name that it has there."""
    head, dot, attributes = name.partition(".")
    if head in module.imports:
        targets = [module.imports[head] + dot + attributes]
    else:
        targets = [prefix + name for prefix in module.wildcard_prefixes]
    for target in targets:
        if imported := _load_longest_prefix(module.path, target):
            yield imported


def _load_longest_prefix(importer: Path, target: str) -> tuple[_Module, str] | None:
    """Split the dotted `target` into a module and the name within it."""
    parts = target.lstrip(".").split(".")
    level = len(target) - len(target.lstrip("."))
    roots = importer.parents[level - 1 : level] if level else _list_import_roots(importer)
    for root in roots:
        for length in range(len(parts) - 1, -1 if level else 0, -1):
            stem = root.joinpath(*parts[:length])
            paths = [stem / "__init__.py", *([Path(f"{stem}.py")] if length else [])]
            if module := next(filter(None, map(_load_module, paths)), None):
                return module, ".".join(parts[length:])
    return None


def _list_import_roots(importer: Path) -> list[Path]:
    roots = (path for path in importer.parents if not is_file(path / "__init__.py"))
    return [*roots, _STANDARD_LIBRARY]


def _parse_module(path: Path, text: str) -> _Module:
    check_file_limits(text, "python")
    module = _Module(path)
    kinds = ("class_definition", "import_statement", "import_from_statement")
    for node in query_nodes(parse_python(text), "python", *kinds):
        if node.type == "class_definition":
            name = _get_field_text(node, "name", text)
            module.classes.setdefault(name, []).append(_parse_class(node, text))
        else:
            _add_imports(module, node, text)
    return module


_load_module = cache_by_file(_parse_module)


def _add_imports(module: _Module, statement: Node, text: str) -> None:
    prefix = _get_field_text(statement, "module_name", text)
    if prefix and not prefix.endswith("."):
        prefix += "."
    if any(child.type == "wildcard_import" for child in statement.children):
        module.wildcard_prefixes.append(prefix)
    for imported in statement.children_by_field_name("name"):
        if alias := _get_field_text(imported, "alias", text):
            module.imports[alias] = prefix + _get_field_text(imported, "name", text)
        else:
            head = get_node_text(imported, text).partition(".")[0]
            module.imports[head] = prefix + head


def _parse_class(node: Node, text: str) -> _Class:
    arguments = node.child_by_field_name("superclasses")
    base_names = [
        get_node_text(base, text).partition("[")[0]
        for base in (arguments.named_children if arguments else ())
        if base.type in ("identifier", "attribute", "subscript")
    ]
    parsed = _Class(_get_field_text(node, "name", text), node.start_byte, base_names)
    parsed.fields.update(_INSTANCE_FIELD.findall(text, *node.byte_range))
    for statement in get_code_children(node.child_by_field_name("body")):
        if statement.type == "expression_statement" and statement.children[0].type == "assignment":
            left, right = (_get_field_text(statement.children[0], side, text) for side in _SIDES)
            if right.startswith("property("):
                parsed.fields.discard(left)
            else:
                parsed.fields.add(left)
    scopes = ("function_definition", "class_definition")
    for method in find_descendants(node, ["function_definition"], within=scopes):
        if (name_node := method.child_by_field_name("name")) is None:
            continue
        name = parsed.method_offsets[name_node.start_byte] = get_node_text(name_node, text)
        if find_docstring(method):
            parsed.documented_methods.add(name)
        if f"super().{name}(" in get_node_text(method, text):
            parsed.super_callers.add(name)
    return parsed


def _get_field_text(node: Node, field_name: str, text: str) -> str:
    child = node.child_by_field_name(field_name)
    return get_node_text(child, text) if child else ""
