"""Finds what a completion at the cursor applies to: a method name, or a Javadoc summary."""

import re
from dataclasses import dataclass

from ..syntax.functions import Function
from ..syntax.java.masking import strip_comments
from ..syntax.java.support import escape_javadoc
from ..syntax.positions import Span
from .parsed_file import ParsedFile

_LOOKBEHIND_CHARACTERS = 2000
_PLACEHOLDER_NAME = "unnamed"
_BEFORE_NAME = re.compile(r"[\w$>\]][ \t]+\Z")
_AFTER_NAME = re.compile(r"[ \t]*\(")
_COMMENT_OPENING = re.compile(r"(?:\A|[\r\n{};])[ \t]*(/\*\*)[\s*]*\Z")
_COMMENT_CLOSING = re.compile(r"[\s*]*?(?:@(?:(?!/\*)[^{};])*?)?\*/")


@dataclass(frozen=True)
class CompletionSite:
    source: ParsedFile
    """The file with a placeholder for a missing name, or without the unfinished comment."""
    method: Function
    span: Span
    """The range of the original text that a completion replaces."""
    template: str = "{}"

    def format_summary(self, comment: str) -> str:
        return self.template.format(escape_javadoc(comment))


def find_name_site(source: ParsedFile, offset: int) -> CompletionSite | None:
    for method in source.functions:
        if method.name_start <= offset <= method.name_end:
            return CompletionSite(source, method, Span(method.name_start, method.name_end))
    text = source.text
    if _AFTER_NAME.match(text, offset) and _BEFORE_NAME.search(
        text[max(0, offset - _LOOKBEHIND_CHARACTERS) : offset]
    ):
        with_placeholder = ParsedFile(
            source.path, text[:offset] + _PLACEHOLDER_NAME + text[offset:], "java"
        )
        for method in with_placeholder.functions:
            if method.name_start == offset:
                return CompletionSite(with_placeholder, method, Span(offset, offset))
    return None


def find_summary_site(source: ParsedFile, offset: int) -> CompletionSite | None:
    text, window_start = source.text, max(0, offset - _LOOKBEHIND_CHARACTERS)
    if (opening := _COMMENT_OPENING.search(text[window_start:offset])) is None:
        return None
    start = window_start + opening.start(1)
    closing = _COMMENT_CLOSING.match(text, offset, offset + _LOOKBEHIND_CHARACTERS)
    uncommented = ParsedFile(
        source.path, text[:start] + text[closing.end() if closing else offset :], "java"
    )
    functions = uncommented.documentable_functions
    method = next((function for function in functions if function.start >= start), None)
    if (
        method is None
        or method.doc
        or strip_comments(uncommented.text[start : method.start]).strip()
    ):
        return None
    prefix = "" if text[offset - 1].isspace() else " "
    suffix = " */" if closing is None else " " if text.startswith("*/", offset) else ""
    return CompletionSite(uncommented, method, Span(offset, offset), f"{prefix}{{}}{suffix}")
