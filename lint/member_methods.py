"""The part of a `MethodView` that Python and C++ share: members come from `ClassMembers`."""

import re

from tree_sitter import Node

from ..syntax.functions import Function
from ..syntax.subtokens import Subtokens, get_subtokens
from ..workspace.class_members import ClassMembers
from .method_view import MethodView, find_named_field


class MemberMethod(MethodView):
    def __init__(self, function: Function, node: Node, text: str, members: ClassMembers) -> None:
        super().__init__(function, node, text)
        self._members = members

    def find_field(self, subtokens: Subtokens) -> tuple[str, str] | None:
        field = find_named_field(self._members.fields - self._members.methods, subtokens)
        return (field, "") if field else None

    def has_accessor(self, subtokens: Subtokens) -> bool:
        spellings = (subtokens, subtokens[1:])
        return any(get_subtokens(name) in spellings for name in self._members.methods)

    def has_type(self, declared_type: str, field_type: str) -> bool:
        """Field types are unknown, so require a body that does nothing but the access."""
        return len(self.statements) == 1

    def find_missed_override(self) -> str | None:
        name, members = self.function.name, self._members
        if self.function.is_override or name in members.inherited:
            return None
        for expected, base in members.inherited.items():
            is_similar = expected.lower() == name.lower() and expected not in members.methods
            if is_similar and not self._is_referenced():
                return f"{base}.{expected}"
        return None

    def _is_referenced(self) -> bool:
        """Whether the file uses the method's name outside the method, which makes it deliberate."""
        function = self.function
        uses = re.finditer(rf"\b{re.escape(function.name)}\b", self._text)
        return any(
            not function.start <= use.start() < function.end
            and not self._text.endswith("def ", 0, use.start())
            for use in uses
        )
