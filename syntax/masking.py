"""Masks the name in a function's text, in any language, so that the text has no label."""

from .edits import Edit, apply_edits
from .java import masking as java_masking
from .java.masking import METHOD_NAME_TOKEN
from .languages import Language
from .parser import COMMENT_KINDS, find_descendants, get_code_children, parse
from .positions import Span
from .support import get_support
from .tokens import DOCUMENTED_KINDS, find_name_tokens, locate_tokens


def mask_function_name(function: str, language: Language) -> str:
    """Strip the comments and docstrings of `function`, and mask its name and self-references."""
    return extract_function_name(function, language)[1]


def extract_function_name(function: str, language: Language) -> tuple[str, str]:
    """Return the declared name, or an empty string, and the result of `mask_function_name`."""
    code = strip_comments(function, language)
    spans = find_name_spans(code, language)
    name = code[slice(*spans[0])] if spans else ""
    return name, apply_edits(code, (Edit(*span, METHOD_NAME_TOKEN) for span in spans))


def find_name_spans(function: str, language: Language) -> list[Span]:
    """Return the spans of the declared name and its self-references, in source order.

    A C++ operator has no identifier as its name, and so no span.
    """
    if language == "java":
        return java_masking.find_name_spans(function)
    tokens, offsets = locate_tokens(function, language)
    name, indexes = find_name_tokens(function, tokens, language)
    return [Span(offsets[index], offsets[index] + len(name)) for index in indexes]


def strip_comments(function: str, language: Language) -> str:
    """Return `function` without its comments and docstrings, but with the same tokens."""
    if language == "java":
        return java_masking.strip_comments(function)
    edits: list[Edit] = []
    for node in find_descendants(parse(function, language), COMMENT_KINDS | DOCUMENTED_KINDS):
        if node.type in COMMENT_KINDS:
            # The node of a line comment includes the carriage return of a CRLF.
            end = node.end_byte - function.startswith("\r", node.end_byte - 1)
            edits.append(Edit(node.start_byte, end, " "))
        elif docstring := get_support(language).find_docstring(node):
            following = get_code_children(docstring.parent)[1:2]
            # An empty docstring remains if the body would be invalid or get another docstring.
            is_removable = any(
                statement.start_point.row > docstring.end_point.row
                and not any("string" in child.type for child in statement.children[:1])
                for statement in following
            ) and not function.startswith(";", docstring.end_byte)
            start, end = docstring.byte_range
            if is_removable:
                start = len(function[:start].rstrip(" \t").removesuffix("\n").removesuffix("\r"))
            edits.append(Edit(start, end, "" if is_removable else '""'))
    return apply_edits(function, sorted(edits, key=lambda edit: edit.start))
