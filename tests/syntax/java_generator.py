"""Generates valid Java programs in which many scopes reuse the same method and type names.

Every method returns a unique string and every call is logged, so the output of a program shows
which method each call resolved to.
"""

from dataclasses import dataclass, field
from itertools import count

METHOD_NAMES = "name ordinal size limit label get build validate helper key".split()
TYPE_NAMES = "Base Builder Node Item Shape Supplier".split()
LIBRARY_SOURCE = """package lib;
public class Library {
    public static void log(Object value) { System.out.print(" " + value); }
    public static void call(java.util.function.Supplier<?> supplier) { log(supplier.get()); }
    public static class Builder { public String validate() { return "Builder.validate"; } }
    public static class Base {
        public String label() { return "Base.label"; }
        public static class Node { public String key() { return "Node.key"; } }
    }
    public interface Supplier { default String limit() { return "Supplier.limit"; } }
}
"""


@dataclass
class TypeModel:
    qualified_name: str | None
    is_interface: bool = False
    methods: dict = field(default_factory=dict)
    """Inheritable methods: whether each is static, by name."""
    member_types: dict = field(default_factory=dict)
    """By name; None for a type that cannot be used as a supertype."""


_LIBRARY_NODE = TypeModel("lib.Library.Base.Node", methods={"key": False})
_LIBRARY_SUPPLIER = TypeModel("lib.Library.Supplier", True, {"limit": False})
_LIBRARY_TYPES = [
    TypeModel("lib.Library.Builder", methods={"validate": False}),
    TypeModel("lib.Library.Base", False, {"label": False}, {"Node": _LIBRARY_NODE}),
    _LIBRARY_SUPPLIER,
]
_NESTED_KINDS = ["static", "static", "inner", "enum", "record", "interface", "local", "anonymous"]
_MAX_DEPTH = 2
_EXTERNAL_SUPERTYPE_PROBABILITY = 0.15


@dataclass
class Environment:
    """What is in scope at a declaration."""

    methods: dict
    """By name: "static", "instance", or None for an instance method without an instance."""
    types: dict
    enclosing_names: tuple = ()


class ProgramGenerator:
    """Generates the class `sample.Main`, whose static method `start` runs every call."""

    def __init__(self, random):
        self.random = random
        self.ids = count()
        self.supertypes = []

    def generate_program(self):
        environment = Environment({}, {})
        declaration, statement, _ = self.generate_type("top", "Main", "sample.Main", environment)
        return (
            "package sample;\nimport lib.Library;\nimport lib.Library.Supplier;\n"
            f"public {declaration.removesuffix('}')}"
            f"public static void start() {{ {statement} }}\n}}\n"
        )

    def choose_supertype(self, kind, environment):
        """Return the source name and the model of a supertype, or None."""
        if self.random.random() < (0.9 if kind == "top" else 0.45):
            return None
        candidates = [(name, model) for name, model in environment.types.items() if model]
        candidates += [(model.qualified_name, model) for model in self.supertypes]
        if self.random.random() < _EXTERNAL_SUPERTYPE_PROBABILITY or kind == "top":
            candidates = [
                (library_type.qualified_name.removeprefix("lib."), library_type)
                for library_type in _LIBRARY_TYPES
            ]
            if "Supplier" not in environment.types:
                candidates.append(("Supplier", _LIBRARY_SUPPLIER))
        if kind in ("enum", "record", "interface"):
            candidates = [candidate for candidate in candidates if candidate[1].is_interface]
        return self.random.choice(candidates) if candidates else None

    def generate_methods(self, kind, model):
        """Return method declarations and whether each is static; add inheritable ones to `model`."""
        declarations, methods = [], {}
        available_names = [name for name in METHOD_NAMES if name not in model.methods]
        for name in self.random.sample(available_names, min(len(available_names), 2)):
            is_private, is_static = self.random.random() < 0.7, self.random.random() < 0.5
            modifiers = ("private" if is_private else "public") + " static" * is_static
            if kind == "interface" and modifiers == "public":
                modifiers = "default"
            declarations.append(f'{modifiers} String {name}() {{ return "m{next(self.ids)}"; }}')
            if self.random.random() < 0.03:
                declarations.append(f'private String {name}(int n) {{ return "overload"; }}')
            methods[name] = is_static
            if not is_private and not (kind == "interface" and is_static):
                model.methods[name] = is_static
        return declarations, methods

    def generate_calls(self, type_name, members, environment):
        names = [name for name, context in environment.methods.items() if context]
        for name in self.random.sample(names, min(len(names), 4)):
            forms = [f"Library.log({name}());"] * 6 + [f"Library.call(() -> {name}());"]
            if name in members and not members[name]:
                forms += [f"Library.log(this.{name}());", f"Library.call(this::{name});"]
            if name in members and type_name:
                forms.append(
                    f"Library.log({type_name}{'' if members[name] else '.this'}.{name}());"
                )
            yield self.random.choice(forms)

    def generate_type(self, kind, name, qualified_name, outer):
        """Return a declaration, a statement that runs its calls, and its model."""
        random = self.random
        model = TypeModel(qualified_name, kind == "interface")
        supertype_name, supertype = self.choose_supertype(kind, outer) or ("", None)
        if supertype:
            model.methods |= supertype.methods
            model.member_types |= supertype.member_types
        component = random.choice(
            [method_name for method_name in METHOD_NAMES if method_name not in model.methods]
            or ["x"]
        )
        if kind == "record":
            model.methods[component] = False
        if kind == "enum":
            model.methods |= {"name": False, "ordinal": False}
            if supertype and {"name", "ordinal"} & supertype.methods.keys():
                return self.generate_type(kind, name, qualified_name, outer)
        lines, declared_methods = self.generate_methods(kind, model)
        members = model.methods | declared_methods

        has_outer_instance = kind in ("inner", "local", "anonymous")
        environment = Environment(
            {
                method_name: context if has_outer_instance or context == "static" else None
                for method_name, context in outer.methods.items()
            }
            | {
                method_name: "static" if is_static else "instance"
                for method_name, is_static in members.items()
            },
            outer.types | model.member_types,
            (*outer.enclosing_names, name),
        )
        is_leaf = kind == "interface" or len(outer.enclosing_names) == _MAX_DEPTH
        nested_count = (
            0 if is_leaf else random.randint(2, 3) if kind == "top" else random.randint(0, 2)
        )
        type_names = [
            type_name for type_name in TYPE_NAMES if type_name not in environment.enclosing_names
        ]
        nested = {
            type_name: random.choice(_NESTED_KINDS)
            for type_name in random.sample(type_names, nested_count)
        }
        for nested_name, nested_kind in nested.items():
            if nested_kind not in ("local", "anonymous"):
                model.member_types[nested_name] = environment.types[nested_name] = None
        if qualified_name and kind in ("top", "static", "interface"):
            self.supertypes.append(model)

        # An inherited member type may shadow the name of this type.
        receiver_name = name if kind != "anonymous" and name not in model.member_types else None
        statements = list(self.generate_calls(receiver_name, members, environment))
        for nested_name, nested_kind in nested.items():
            is_member = nested_kind not in ("local", "anonymous")
            types = environment.types | ({nested_name: None} if nested_kind == "local" else {})
            declaration, statement, nested_model = self.generate_type(
                nested_kind,
                nested_name,
                f"{qualified_name}.{nested_name}" if qualified_name and is_member else None,
                Environment(environment.methods, types, environment.enclosing_names),
            )
            if is_member:
                lines.append(declaration)
            statements.append(statement if is_member else f"{{ {declaration} {statement} }}")
            if nested_kind in ("static", "interface"):
                model.member_types[nested_name] = environment.types[nested_name] = nested_model

        run_name = f"run{next(self.ids)}"
        modifier = "default" if kind == "interface" else "public"
        lines.append(f"{modifier} void {run_name}() {{\n" + "\n".join(statements) + "\n}")
        body = "\n".join(lines)
        is_implemented = supertype and supertype.is_interface and kind != "interface"
        clause = (
            f" {'implements' if is_implemented else 'extends'} {supertype_name}"
            if supertype
            else ""
        )
        if kind == "anonymous":
            declaration, instance = "", f"new {supertype_name or 'Object'}() {{\n{body}\n}}"
        elif kind == "enum":
            declaration, instance = f"enum {name}{clause} {{ ONE;\n{body}\n}}", f"{name}.ONE"
        elif kind == "record":
            declaration = f"record {name}(String {component}){clause} {{\n{body}\n}}"
            instance = f'new {name}("c{next(self.ids)}")'
        elif kind == "interface":
            declaration, instance = f"interface {name}{clause} {{\n{body}\n}}", f"new {name}() {{}}"
        else:
            declaration = f"{'static ' * (kind == 'static')}class {name}{clause} {{\n{body}\n}}"
            instance = f"new {name}()"
        return declaration, f"{instance}.{run_name}();", model
