"""Formatting of untrusted text as Markdown or plain text, with markup escaped."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lsprotocol import types as lsp

from ..common.display_text import escape_control_characters, truncate
from ..syntax.positions import LINE_END

_MAX_TEXT_LENGTH = 400
_MAX_INLINE_CODE_LENGTH = 80
_CODE_SPAN = re.compile("`[^`]+`")


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~!$]", r"\\\g<0>", _format_plain_text(text))


def format_inline_code(text: str) -> str:
    """Return `text` as a Markdown code span, with a delimiter that it does not contain."""
    line = truncate(text, _MAX_INLINE_CODE_LENGTH)
    delimiter = "`" * (_get_max_backtick_run(line) + 1)
    return f"{delimiter} {line} {delimiter}" if "`" in line else f"`{line}`"


def format_code_block(text: str, language: str) -> str:
    """Return `text` as a fenced Markdown code block, with a fence that it does not contain."""
    fence = "`" * max(3, _get_max_backtick_run(text) + 1)
    return f"{fence}{language}\n{_format_plain_block(text)}\n{fence}"


def format_message(text: str) -> str:
    """Format `text` for window/showMessage, where some editors render [text](command:x) links."""
    return f"namelens: {_format_plain_text(text)}".replace("](", "] (")


def _format_plain_text(text: str) -> str:
    return truncate(text, _MAX_TEXT_LENGTH)


def _format_plain_block(text: str) -> str:
    return escape_control_characters(LINE_END.sub("\n", text))


def _get_max_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


@dataclass(frozen=True)
class Formatter:
    """The formatting functions of one LSP markup kind."""

    kind: lsp.MarkupKind
    format_text: Callable[[str], str]
    format_code: Callable[[str], str]
    format_code_block: Callable[[str, str], str]
    """Takes the code and its language."""
    format_bold: Callable[[str], str]
    format_italic: Callable[[str], str]
    format_link: Callable[[str, str], str]
    """Takes the label and the URL."""

    def format_sentence(self, sentence: str) -> str:
        """Format plain text in which backticks delimit code."""
        # Spaces are separate parts, because the formatting functions strip whitespace.
        return "".join(
            self.format_code(part[1:-1])
            if _CODE_SPAN.fullmatch(part)
            else part
            if part == " "
            else self.format_text(part)
            for part in re.split(f"({_CODE_SPAN.pattern}| )", sentence)
        )


_MARKDOWN = Formatter(
    kind=lsp.MarkupKind.Markdown,
    format_text=escape_markdown,
    format_code=format_inline_code,
    format_code_block=format_code_block,
    format_bold=lambda text: f"**{text}**",
    format_italic=lambda text: f"*{text}*",
    format_link=lambda label, url: f"[{escape_markdown(label)}]({url})",
)
_PLAIN_TEXT = Formatter(
    kind=lsp.MarkupKind.PlainText,
    format_text=_format_plain_text,
    format_code=lambda text: truncate(text, _MAX_INLINE_CODE_LENGTH),
    format_code_block=lambda text, _: _format_plain_block(text),
    format_bold=str,
    format_italic=str,
    format_link=lambda label, url: (
        f"{_format_plain_text(label)} <{escape_control_characters(url)}>"
    ),
)


def select_formatter(content_formats: Sequence[lsp.MarkupKind] | None) -> Formatter:
    """`content_formats` is in the client's order of preference. The default is plain text."""
    prefers_markdown = content_formats and content_formats[0] == lsp.MarkupKind.Markdown
    return _MARKDOWN if prefers_markdown else _PLAIN_TEXT
