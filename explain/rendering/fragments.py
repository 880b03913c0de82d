"""Fragments of rendered code, and the layout markers in their text."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ...syntax.java.masking import MASK_TOKEN

# Layout markers, which `format_variants` resolves. No saved file contains a lone surrogate.
NEW_LINE, INDENT, DEDENT, _EXPRESSION_START, _EXPRESSION_END = "\ud800\ud801\ud802\ud803\ud804"
_LAYOUT_MARKER = re.compile(" *([\ud800-\ud802]) *")


class FragmentKind(Enum):
    VARIABLE = auto()
    CALL = auto()
    PRIMARY = auto()
    SIDE_EFFECT = auto()
    """An assignment or an increment: valid as a statement, and as an operand in parentheses."""
    OPERATION = auto()
    """Any other expression that needs parentheses to be an operand."""
    STATEMENT = auto()
    OTHER = auto()


class Fragment(NamedTuple):
    text: str
    kind: FragmentKind
    contents: tuple[Fragment, ...] | None = None
    """The expressions and statements inside, if the fragment is only a container for them."""
    is_hoisted: bool = False
    """Whether it replaces an ancestor, whose slot may not accept it unchanged."""

    @property
    def is_expression(self) -> bool:
        return self.kind not in (FragmentKind.STATEMENT, FragmentKind.OTHER)


def escape_layout_markers(source: str) -> str:
    """Replace the lone surrogates that are layout markers; an editor's buffer can contain them."""
    return re.sub(f"[{NEW_LINE}-{_EXPRESSION_END}]", "\ufffd", source)


def flatten_fragments(fragments: Iterable[Fragment | None]) -> tuple[Fragment, ...] | None:
    """Return `fragments` without their containers, or None if one is invalid without its parent."""
    contents: list[Fragment] = []
    for fragment in filter(None, fragments):
        if fragment.contents is not None:
            contents += fragment.contents
        elif fragment.kind is FragmentKind.OTHER:
            return None
        else:
            contents.append(fragment)
    return tuple(contents)


def hoist_operands(operands: Sequence[Fragment]) -> Fragment:
    """Replace a removed operator with its only operand, or with a masked call of several."""
    if len(operands) == 1:
        return operands[0]._replace(is_hoisted=True)
    arguments = ", ".join(operand.text for operand in operands)
    return Fragment(f"{MASK_TOKEN}({arguments})", FragmentKind.CALL, is_hoisted=True)


def join_texts(texts: Iterable[str]) -> str:
    """Concatenate the parts of a template, with one space wherever two words would merge."""
    output: list[str] = []
    for text in filter(None, texts):
        last_character = output[-1][-1] if output else " "
        if (last_character.isalnum() or last_character == "_") and (
            text[0].isalnum() or text[0] == "_"
        ):
            output.append(" ")  # For example, when the literal in `return"x"` is masked.
        if text != " " or last_character != " ":  # Drop the space after a deleted child.
            output.append(text)
    return "".join(output).rstrip(" ")


def mark_expression(text: str) -> str:
    """Mark `text` as an expression in a statement's position, for `format_variants` to wrap."""
    return f"{_EXPRESSION_START}{text}{_EXPRESSION_END}"


def wrap_in_braces(text: str) -> str:
    return f"{{{INDENT}{text}{DEDENT}}}" if text else "{}"


def format_variants(
    text: str, wrappers: Iterable[tuple[str, str]], max_indent_depth: int
) -> list[str]:
    """Resolve the layout markers.

    If `text` has a bare expression, return a variant for each prefix and suffix in `wrappers`.
    """
    if _EXPRESSION_START not in text:
        return [_resolve_layout(text, max_indent_depth)]
    return [
        _resolve_layout(
            text.replace(_EXPRESSION_START, prefix).replace(_EXPRESSION_END, suffix),
            max_indent_depth,
        )
        for prefix, suffix in wrappers
    ]


def _resolve_layout(text: str, max_indent_depth: int) -> str:
    first_line, *parts = _LAYOUT_MARKER.split(text.strip())
    lines = [first_line] if first_line else []
    depth = 0
    for marker, line in zip(parts[::2], parts[1::2], strict=True):
        depth += (marker == INDENT) - (marker == DEDENT)
        if line:
            lines.append("    " * min(depth, max_indent_depth) + line)
    return "\n".join(lines)
