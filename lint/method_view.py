"""A method as the code rules see it. Each language maps its syntax nodes to these operations."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from ..syntax.functions import Function
from ..syntax.parser import find_descendants, get_code_children, get_node_text
from ..syntax.subtokens import Subtokens, get_subtokens


class NodeKinds(NamedTuple):
    """The node types of one grammar."""

    call: str
    assignment: str
    throw: str
    conditional: str
    negation: str
    binary: tuple[str, ...]
    names: tuple[str, ...]
    nested_scopes: tuple[str, ...]


class MethodView(ABC):
    """Types are spelled as in Java: `void`, `boolean`, `int`. An unknown type is empty."""

    kinds: ClassVar[NodeKinds]
    condition_spellings: ClassVar[tuple[tuple[re.Pattern[str], str], ...]] = ()
    """The patterns and replacements that `get_condition_text` applies, in order."""

    def __init__(self, function: Function, node: Node, text: str) -> None:
        self.function, self._node, self._text = function, node, text

    @cached_property
    def subtokens(self) -> Subtokens:
        """Those of the name. An accessor without a verb, such as a property, gets one."""
        return get_subtokens(self.function.name)

    @cached_property
    @abstractmethod
    def return_type(self) -> str: ...

    @cached_property
    @abstractmethod
    def parameters(self) -> list[tuple[str, str]]:
        """The type and the name of each parameter, except the receiver."""

    @cached_property
    def statements(self) -> list[Node]:
        return get_code_children(self._node.child_by_field_name("body"))

    @abstractmethod
    def get_field_name(self, expression: Node | None) -> str | None:
        """Return the name of the receiver's field that `expression` is."""

    @abstractmethod
    def find_field(self, subtokens: Subtokens) -> tuple[str, str] | None:
        """Return the name and type of the class's own or inherited field with these `subtokens`."""

    @abstractmethod
    def has_accessor(self, subtokens: Subtokens) -> bool:
        """Whether the class has a method with these `subtokens`, the first of which is a verb."""

    @abstractmethod
    def split_call(self, call: Node) -> tuple[Node | None, Node | None]:
        """Return the receiver and the called name."""

    @abstractmethod
    def find_missed_override(self) -> str | None:
        """Return the `Type.method` that this method would override but for a typo."""

    def has_type(self, declared_type: str, field_type: str) -> bool:
        """Whether an accessor with `declared_type` fits a field of `field_type`."""
        return declared_type == field_type

    def get_condition_text(self, expression: Node) -> str:
        """Return the source of `expression`, with tests for null or emptiness as in Java."""
        text = self.get_text(expression)
        for pattern, replacement in self.condition_spellings:
            text = pattern.sub(replacement, text)
        return text

    def get_text(self, node: Node | None) -> str:
        """Return the source of `node` on one line."""
        return " ".join(get_node_text(node, self._text).split()) if node else ""

    def find_nodes(self, *kinds: str) -> list[Node]:
        """Return the body's nodes of these `kinds`, outside lambdas and nested definitions."""
        body = self._node.child_by_field_name("body")
        return list(find_descendants(body, kinds, self.kinds.nested_scopes)) if body else []

    def find_uses(self, name: str) -> list[Node]:
        """Return the identifiers `name` in the body, with its lambdas."""
        body = self._node.child_by_field_name("body")
        identifiers = find_descendants(body, self.kinds.names) if body else ()
        return [node for node in identifiers if self.get_text(node) == name]

    def uses_field(self, name: str) -> bool:
        """Whether the body, with its lambdas, refers to the field `name` of any object."""
        return any(
            not self._is_variable(name) or self._text.endswith((".", "->"), 0, node.start_byte)
            for node in self.find_uses(name)
        )

    def iter_assignments(self) -> Iterator[tuple[Node, Node]]:
        """Yield the two sides of each plain assignment."""
        for node in self.find_nodes(self.kinds.assignment):
            left, operator, right = map(node.child_by_field_name, ("left", "operator", "right"))
            if left and right and self.get_text(operator) in ("=", ""):
                yield left, right

    @abstractmethod
    def _is_variable(self, name: str) -> bool:
        """Whether `name`, without a receiver, is a parameter or a local variable."""


def strip_field_prefix(name: str) -> Subtokens:
    """Return the subtokens of `name` without a prefix such as that of `mWidth` or `isEnabled`."""
    subtokens = get_subtokens(name)
    while len(subtokens) > 1 and subtokens[0] in ("m", "s", "is"):
        subtokens = subtokens[1:]
    return subtokens


def find_named_field(fields: Collection[str], subtokens: Subtokens) -> str | None:
    """Return the one of `fields`, other than constants, that has `subtokens`."""
    matches = (
        field
        for field in sorted(fields)
        if subtokens in (get_subtokens(field), strip_field_prefix(field)) and not field.isupper()
    )
    return next(matches, None)
