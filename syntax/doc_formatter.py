"""Formats a doc comment, with the indentation and line endings of its file."""

import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ..common.errors import InputError
from .edits import Edit
from .functions import Function
from .positions import LineIndex
from .support import get_support

DocstringStyle = Literal["google", "numpy", "sphinx"]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_UNBREAKABLE_SPACE = "\0"  # A placeholder, so that no line break falls inside code.
_BLOCK_LINE_WIDTH, _MIN_TEXT_WIDTH, _DELIMITER_WIDTH = 100, 40, 7


@dataclass(frozen=True)
class DocComment:
    """Plain text. A part of the signature that has no description here gets no tag.

    In a block comment, backticks mark code everywhere but in `summary`.
    """

    summary: str
    type_parameters: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)
    returns: str | None = None
    exceptions: Mapping[str, str] = field(default_factory=dict)
    details: str = ""
    """The sentences after the summary."""
    docstring_style: DocstringStyle = "google"
    """The format of the sections of a Python docstring."""


def create_doc_edit(lines: LineIndex, function: Function, comment: DocComment) -> Edit:
    """Return the edit that inserts `comment` for `function` in the file `lines`."""
    if function.doc is not None:
        raise InputError(f"{function.name} already has a doc comment")
    comment = replace(comment, summary=replace_control_characters(comment.summary))
    return get_support(function.language).create_doc_edit(lines, function, comment)


def replace_control_characters(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def create_block_comment_edit(
    lines: LineIndex,
    function: Function,
    comment: DocComment,
    escape: Callable[[str], str],
    format_code: Callable[[str], str],
    type_parameter_tag: str,
) -> Edit:
    """Insert a `/** */` comment. `type_parameter_tag` is a format string for the name."""
    start = function.start - function.prefix_length
    indentation = lines.get_indentation(start)
    tags = [
        *(
            (type_parameter_tag.format(name), text)
            for name, text in comment.type_parameters.items()
        ),
        *((f"@param {name}", text) for name, text in comment.parameters.items()),
        *([] if comment.returns is None else [("@return", comment.returns)]),
        *((f"@throws {name}", text) for name, text in comment.exceptions.items()),
    ]

    def format_text(text: str) -> str:
        parts = _CODE_SPAN.split(replace_control_characters(text))
        return "".join(
            format_code(part).replace(" ", _UNBREAKABLE_SPACE) if index % 2 else escape(part)
            for index, part in enumerate(parts)
        )

    paragraph = f"{escape(comment.summary)} {format_text(comment.details)}".strip()
    body = wrap_text(paragraph, _BLOCK_LINE_WIDTH, indentation) + [""] * bool(tags)
    for tag, description in tags:
        text = f"{tag} {format_text(description)}"
        body += wrap_text(text, _BLOCK_LINE_WIDTH, indentation, continuation="    ")
    body = [line.replace(_UNBREAKABLE_SPACE, " ") for line in body]
    block = ["/**", *(f" * {line}".rstrip() for line in body), " */"]
    if len(body) == 1:
        block = [f"/** {body[0]} */"]
    line_break = lines.get_line_ending(start) + indentation
    return Edit(start, start, line_break.join([*block, ""]))


def wrap_text(text: str, line_width: int, indentation: str, continuation: str = "") -> list[str]:
    """Break `text` into lines that fit `line_width` after `indentation` and the delimiters."""
    width = max(_MIN_TEXT_WIDTH, line_width - len(indentation.expandtabs(4)) - _DELIMITER_WIDTH)
    return textwrap.wrap(
        text, width, subsequent_indent=continuation, break_long_words=False, break_on_hyphens=False
    ) or [""]
