"""Finds method boundaries in Java with syntax errors, from brackets and indentation."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..positions import LineIndex, Span
from .doc_comments import find_doc_comment
from .lexer import PRIMITIVES, TOKEN, is_comment, is_identifier, match_brackets

_TYPE_KEYWORDS = ("class", "enum", "record", "interface")
_HEADER_BOUNDARIES = (";", "{", "}", "(")
_PARAMETER_TOKENS = PRIMITIVES | {*",.<>[]?&@", "final", "extends", "super", "throws"}


class MethodSpan(NamedTuple):
    start: int
    name_start: int
    name_end: int
    end: int
    doc: str | None


class _Header(NamedTuple):
    """Token indexes of a method header."""

    start_index: int
    name_index: int
    brace_index: int


def recover_methods(text: str) -> Iterator[MethodSpan]:
    tokens: list[str] = []
    token_offsets: list[int] = []
    comments_before: dict[int, list[Span]] = {}
    for match in TOKEN.finditer(text):
        token = match.group()
        if not is_comment(token):
            tokens.append(token)
            token_offsets.append(match.start())
        else:
            comments_before.setdefault(len(tokens), []).append(Span(*match.span()))
    closing_indexes = match_brackets(tokens, "(", ")") | match_brackets(tokens, "{", "}")
    headers = list(_find_headers(tokens, closing_indexes))
    lines = LineIndex(text)
    indent_widths = [
        len(lines.get_indentation(token_offsets[header.name_index])) for header in headers
    ]
    has_unclosed_brace = tokens.count("{") > tokens.count("}")
    for index, header in enumerate(headers):
        last_index = closing_indexes.get(header.brace_index, len(tokens) - 1)
        # With an unclosed brace, end before the next method that is indented no deeper.
        for next_index in range(index + 1, len(headers)):
            if not has_unclosed_brace or headers[next_index].name_index > last_index:
                break
            if indent_widths[next_index] <= indent_widths[index]:
                last_index = max(headers[next_index].start_index - 1, header.brace_index)
                break
        name_start = token_offsets[header.name_index]
        yield MethodSpan(
            start=token_offsets[header.start_index],
            name_start=name_start,
            name_end=name_start + len(tokens[header.name_index]),
            end=token_offsets[last_index] + len(tokens[last_index]),
            doc=find_doc_comment(text, reversed(comments_before.get(header.start_index, []))),
        )


def _find_headers(tokens: list[str], closing_indexes: dict[int, int]) -> Iterator[_Header]:
    type_names = {following for token, following in pairwise(tokens) if token in _TYPE_KEYWORDS}
    opening_indexes = {
        closing_index: opening_index for opening_index, closing_index in closing_indexes.items()
    }
    for name_index in range(1, len(tokens) - 3):
        if (
            tokens[name_index + 1] != "("
            or not is_identifier(tokens[name_index])
            or tokens[name_index] in type_names
        ):
            continue
        previous_token = tokens[name_index - 1]
        if not (
            previous_token in (">", "]")
            or previous_token in PRIMITIVES
            or is_identifier(previous_token)
        ):
            continue
        if name_index > 1 and tokens[name_index - 2] == "@":
            continue  # an annotated enum constant
        if name_index + 1 in closing_indexes:
            brace_index = _find_body_brace(tokens, closing_indexes[name_index + 1])
        else:
            brace_index = _find_brace_after_unclosed_parameters(
                tokens, name_index + 1, closing_indexes
            )
        if brace_index is None:
            continue
        start_index = name_index
        while start_index > 0 and tokens[start_index - 1] not in _HEADER_BOUNDARIES:
            if tokens[start_index - 1] == ")" and start_index - 1 not in opening_indexes:
                break
            start_index = opening_indexes.get(
                start_index - 1, start_index - 1
            )  # annotation arguments may contain braces
        yield _Header(start_index, name_index, brace_index)


def _find_body_brace(tokens: list[str], parameters_end: int) -> int | None:
    is_in_throws_clause = False
    for index in range(parameters_end + 1, len(tokens)):
        token = tokens[index]
        if token == "{":
            return index
        is_in_throws_clause = is_in_throws_clause or token == "throws"
        if token in (";", "}", "(") or not (is_in_throws_clause or token in ("[", "]")):
            break
    return None


def _find_brace_after_unclosed_parameters(
    tokens: list[str], opening_index: int, closing_indexes: dict[int, int]
) -> int | None:
    """Return the index of the body's `{` when the parameter list has no `)`.

    Return None at a token that cannot occur in a parameter list, since it starts another member.
    """
    index = opening_index + 1
    while index < len(tokens):
        token = tokens[index]
        if token == "{":
            return index
        if token == "(" and tokens[index - 2] == "@" and index in closing_indexes:
            index = closing_indexes[index]
        elif not (token in _PARAMETER_TOKENS or is_identifier(token)):
            break
        index += 1
    return None
