"""Python functions as the code rules see them."""

import re
from functools import cached_property

from tree_sitter import Node

from ..syntax.parser import find_descendants, get_code_children
from ..syntax.python.functions import find_docstring
from ..syntax.subtokens import PREDICATE_VERBS, Subtokens, get_subtokens
from .member_methods import MemberMethod
from .method_view import NodeKinds

_SPECIAL_METHODS = frozenset(
    "init new del repr str bytes format hash bool eq ne lt le gt ge len iter next contains call "
    "getitem setitem delitem getattr setattr delattr enter exit aenter aexit aiter anext "
    "getstate setstate post_init init_subclass".split()
)
_TYPE_NAMES = {"None": "void", "bool": "boolean", "str": "String"}
_PROPERTY_VERBS = {"property": "get", "cached_property": "get", "setter": "set"}
_CONDITION_SPELLINGS = (
    (re.compile(r"\bself\."), "this."),
    (re.compile(r" is not None\Z"), " != null"),
    (re.compile(r" is None\Z"), " == null"),
    (re.compile(r"\Alen\(([\w.]+)\)"), r"\1.size()"),
)


class PythonMethod(MemberMethod):
    condition_spellings = _CONDITION_SPELLINGS
    kinds = NodeKinds(
        call="call",
        assignment="assignment",
        throw="raise_statement",
        conditional="conditional_expression",
        negation="not_operator",
        binary=("binary_operator", "comparison_operator", "boolean_operator"),
        names=("identifier",),
        nested_scopes=("lambda", "function_definition", "class_definition"),
    )

    @cached_property
    def subtokens(self) -> Subtokens:
        subtokens = get_subtokens(self.function.name)
        verb = next(filter(None, map(_PROPERTY_VERBS.get, self.function.annotations)), None)
        is_predicate = verb == "get" and not PREDICATE_VERBS.isdisjoint(subtokens[:1])
        return (verb, *subtokens) if verb and not is_predicate else subtokens

    @cached_property
    def statements(self) -> list[Node]:
        """Without the docstring. A stub, which only raises or passes, has none."""
        docstring = find_docstring(self._node)
        body = get_code_children(self._node.child_by_field_name("body"))
        statements = [node for node in body if node != docstring]
        is_stub = any(
            node.type in ("pass_statement", "raise_statement")
            or self.get_text(node) in ("...", "return", "return None")
            for node in statements[:1]
        )
        return [] if is_stub else statements

    @cached_property
    def return_type(self) -> str:
        """Without an annotation: `void` if nothing is returned, else `boolean` if it may be."""
        if annotation := self.get_text(self._node.child_by_field_name("return_type")):
            return _TYPE_NAMES.get(annotation, annotation)
        results = self.find_nodes("return_statement", "yield")
        has_result = any(node.type == "yield" or get_code_children(node) for node in results)
        return "boolean" if has_result else "void"

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        parameters: list[tuple[str, str]] = []
        for node in get_code_children(self._node.child_by_field_name("parameters")):
            annotation = self.get_text(node.child_by_field_name("type"))
            if name := next(find_descendants(node, ["identifier"]), None):
                parameters.append((_TYPE_NAMES.get(annotation, annotation), self.get_text(name)))
        has_receiver = self.function.class_name and "staticmethod" not in self.function.annotations
        return parameters[1:] if has_receiver else parameters

    def get_field_name(self, expression: Node | None) -> str | None:
        if expression is None or expression.type != "attribute":
            return None
        receiver, name = map(expression.child_by_field_name, ("object", "attribute"))
        return self.get_text(name) if self.get_text(receiver) == "self" else None

    def split_call(self, call: Node) -> tuple[Node | None, Node | None]:
        callee = call.child_by_field_name("function")
        if callee and callee.type == "attribute":
            return callee.child_by_field_name("object"), callee.child_by_field_name("attribute")
        return None, callee

    def find_missed_override(self) -> str | None:
        name = self.function.name
        word = name.strip("_").lower()
        if word == "int" and self.parameters:  # The conversion `__int__` has no parameter.
            word = "init"
        expected = f"__{word}__"
        is_misspelled = (
            word in _SPECIAL_METHODS
            and name.startswith("_")
            and (name.endswith("__") or (name.startswith("__") and name.endswith("_")))
            and bool(self.function.class_name)
            and expected not in self._members.methods
        )
        if is_misspelled and not self._is_referenced():
            return expected
        return super().find_missed_override()

    def _is_variable(self, name: str) -> bool:
        return True
