"""The identifiers in a Python function that may refer to a function of its class or module."""

from collections.abc import Sequence
from itertools import pairwise

from ..tokens import Token

_SELF_RECEIVERS = ("self", "cls", "mcs", "__class__")
_CLASS_FUNCTIONS = ("super", "type")
_MAX_RECEIVER_TOKENS = 12
_BINDING_PARENTS = frozenset(
    "parameters lambda_parameters typed_parameter list_splat_pattern dictionary_splat_pattern "
    "pattern_list tuple_pattern list_pattern as_pattern_target".split()
)
_BINDING_ROLES = frozenset(
    {
        *((parent, "left") for parent in ("assignment", "for_statement", "for_in_clause")),
        *((parent, "name") for parent in ("default_parameter", "typed_default_parameter")),
        ("named_expression", "name"),
    }
)


def find_declared_name(tokens: Sequence[Token]) -> str:
    """Use the tokens, not the tree, so that a syntax error cannot leak the name."""
    return next((name.text for keyword, name in pairwise(tokens) if keyword.text == "def"), "")


def find_references(tokens: Sequence[Token]) -> set[int]:
    """Return the indexes of calls and other uses, such as `self.f`, `map(f, x)` or `@f.setter`."""
    local_names = {
        token.text
        for token in tokens
        if token.parent in _BINDING_PARENTS or (token.parent, token.field) in _BINDING_ROLES
    }
    indexes: set[int] = set()
    for index, token in enumerate(tokens):
        previous = tokens[index - 1].text if index else ""
        if previous in ("def", "@"):
            is_reference = True
        elif token.kind != "identifier":
            is_reference = False
        elif previous == ".":
            is_reference = _is_own_receiver(tokens, index - 2)
        else:
            is_keyword = (token.parent, token.field) == ("keyword_argument", "name")
            is_reference = not is_keyword and token.text not in local_names
        if is_reference:
            indexes.add(index)
    return indexes


def _is_own_receiver(tokens: Sequence[Token], index: int) -> bool:
    """Whether the expression that ends at `index` is the instance, or may be its class."""
    receiver = tokens[index].text
    if receiver == ")":
        texts = [token.text for token in tokens[max(index - _MAX_RECEIVER_TOKENS, 0) : index]]
        callees = [callee for callee, text in pairwise(texts) if text == "("]
        return ")" not in texts[-1:] and any(name in _CLASS_FUNCTIONS for name in callees[-1:])
    # The text of a method does not show its class, so any class name may be its own.
    name = receiver.lstrip("_")
    is_constant = name.isupper() and "_" in name
    return receiver in _SELF_RECEIVERS or (name[:1].isupper() and not is_constant)
