"""Masks a method's name, so that a name model's input does not contain its label."""

import re
from typing import NamedTuple

from ..edits import Edit, apply_edits
from ..positions import Span
from .constructors import find_constructor_name_index
from .lexer import COMMENT, LITERAL, TOKEN, decode_unicode_escapes, is_comment, is_identifier

METHOD_NAME_TOKEN = "METHOD_NAME"
"""Replaces the declared name and its self-references."""

MASK_TOKEN = "oov"
"""Replaces a masked token. Every model encodes it as its unknown token ID."""

MASK_TOKEN_PATTERN = re.compile(rf"\b{MASK_TOKEN}\b")

_MAX_TYPE_ARGUMENT_TOKENS = 64
_SELF_RECEIVERS = ("this", "super")
# The lookahead is for speed: it rejects most offsets with one comparison.
_COMMENT_OR_LITERAL = re.compile(rf"(?=[/\"'\\])(?:{COMMENT}|({LITERAL}))")


def strip_comments(code: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda match: match.group(1) or " ", code)


class MaskedMethod(NamedTuple):
    name: str
    code: str
    is_constructor: bool


def mask_method(method: str) -> MaskedMethod:
    """Strip the comments from `method`, and mask its name and self-references."""
    code = strip_comments(method)
    spans, is_constructor = _scan_name(code)
    name = next((code[start:end] for start, end in spans), "")
    masked = apply_edits(code, (Edit(*span, METHOD_NAME_TOKEN) for span in spans))
    return MaskedMethod(name, masked, is_constructor)


def mask_method_name(method: str) -> str:
    return mask_method(method).code


def find_name_spans(method: str) -> list[Span]:
    """Return the span of the declared name, followed by the span of each self-reference."""
    return _scan_name(method)[0]


def _scan_name(method: str) -> tuple[list[Span], bool]:
    """Return the result of `find_name_spans`, and whether `method` is a constructor."""
    # Use the lexer, not the parser, so that a syntax error cannot leak the name.
    matches = [match for match in TOKEN.finditer(method) if not is_comment(match.group())]
    tokens = [decode_unicode_escapes(match.group()) for match in matches]
    constructor_index = find_constructor_name_index(tokens)
    name_index = _find_name_index(tokens) if constructor_index is None else constructor_index
    if name_index is None:
        return [], False
    spans = [
        Span(*matches[index].span())
        for index in range(name_index, len(tokens))
        if tokens[index] == tokens[name_index]
        and (index == name_index or _is_self_reference(tokens, index))
    ]
    return spans, constructor_index is not None


def _find_name_index(tokens: list[str]) -> int | None:
    depth = 0
    for index, token in enumerate(tokens):
        if token == "(" and depth == 0 and index > 0 and is_identifier(tokens[index - 1]):
            is_annotation = index > 1 and tokens[index - 2] in ("@", ".")
            if not is_annotation:
                return index - 1
        depth += (token == "(") - (token == ")")
    return None


def _is_self_reference(tokens: list[str], index: int) -> bool:
    previous_index = _skip_type_arguments_backward(tokens, index - 1)
    if tokens[previous_index] == "::":
        return tokens[previous_index - 1] in _SELF_RECEIVERS
    if tokens[index + 1 : index + 2] != ["("] or tokens[previous_index] in ("new", "@"):
        return False
    return tokens[previous_index] != "." or tokens[previous_index - 1] in _SELF_RECEIVERS


def _skip_type_arguments_backward(tokens: list[str], end_index: int) -> int:
    """Return the index of the `.` or `::` in `other.<T>f`; otherwise return `end_index`."""
    depth = 0
    for index in range(end_index, max(0, end_index - _MAX_TYPE_ARGUMENT_TOKENS), -1):
        depth += (tokens[index] == ">") - (tokens[index] == "<")
        if depth == 0:
            return (
                index - 1 if index < end_index and tokens[index - 1] in (".", "::") else end_index
            )
    return end_index
