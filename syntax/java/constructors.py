"""Recognizes the text of a constructor, which parses only inside a class."""

from collections.abc import Sequence

from .lexer import MODIFIERS, is_identifier


def wrap_in_class(member: str) -> str:
    return f"class C {{{member}\n}}"


def find_constructor_name_index(tokens: Sequence[str]) -> int | None:
    """Return the index of the declared name, or None if `tokens` are not a constructor."""
    index = 0
    while index + 1 < len(tokens):
        token, following = tokens[index : index + 2]
        if token in ("@", "."):
            index += 2
        elif token in MODIFIERS:
            index += 1
        elif token in ("(", "<"):  # annotation arguments or type parameters
            index = _skip_brackets(tokens, index)
        else:
            return index if following in ("(", "{") and is_identifier(token) else None
    return None


def _skip_brackets(tokens: Sequence[str], start: int) -> int:
    opening, depth = tokens[start], 0
    closing = ")" if opening == "(" else ">"
    for index in range(start, len(tokens)):
        depth += (tokens[index] == opening) - (tokens[index] == closing)
        if depth == 0:
            return index + 1
    return len(tokens)
