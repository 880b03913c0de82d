"""The identifiers in a C++ function that may refer to a function of its class or file."""

from collections.abc import Sequence
from itertools import pairwise

from ..java.masking import METHOD_NAME_TOKEN
from ..tokens import Token
from .functions import find_cpp_functions

_VARIABLE_PARENTS = frozenset(
    "declaration init_declarator parameter_declaration optional_parameter_declaration "
    "pointer_declarator reference_declarator array_declarator for_range_loop".split()
)


def find_declared_name(function: str, tokens: Sequence[Token]) -> str:
    """Without a parsed definition, return the first identifier before a parenthesis."""
    called = [
        token.text
        for token, following in pairwise(tokens)
        if following.text == "(" and token.kind.endswith("identifier")
    ]
    name = next((name for name in called if not name.isupper() or name == METHOD_NAME_TOKEN), "")
    if name == METHOD_NAME_TOKEN:  # the preprocessing would take it for a macro
        return name
    definitions = find_cpp_functions(function)
    return definitions[0].name if definitions else name or next(iter(called), "")


def find_references(tokens: Sequence[Token]) -> set[int]:
    """Return the indexes of calls and other uses, such as `this->f<T>()`, `&A::f` or `run(f)`."""
    texts = ["", "", "", "", *(token.text for token in tokens), ""]
    variables = {
        token.text
        for token in tokens
        if token.kind == "identifier"
        and token.parent in _VARIABLE_PARENTS
        and token.field not in ("value", "default_value", "right", "size")
    }
    indexes: set[int] = set()
    for index, token in enumerate(tokens):
        if not token.kind.endswith("identifier"):
            continue
        *preceding, _, following = texts[index : index + 6]
        if preceding[-1] == "template":
            preceding.pop()
        if preceding[-1] in (".", "->"):
            is_reference = preceding[-2] == "this" or preceding[-3:-1] == ["this", ")"]
        elif preceding[-1] == "::":
            is_reference = preceding[-2] != "std"
        elif following == "(":
            is_reference = preceding[-1] != "new"
        else:
            # `thread worker(f);` parses as a function declaration with a parameter of type `f`.
            is_argument = preceding[-1] in ("(", ",") and following in (",", ")")
            is_value = token.kind in ("identifier", "field_identifier") or is_argument
            is_reference = (is_value or following == "<") and token.text not in variables
        if is_reference:
            indexes.add(index)
    return indexes
