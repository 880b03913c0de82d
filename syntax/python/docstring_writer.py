"""Formats a docstring in the Google, NumPy or Sphinx style, and creates its edit."""

import re
from collections.abc import Iterator

from ...common.errors import InputError
from ..doc_formatter import DocComment, replace_control_characters, wrap_text
from ..edits import Edit
from ..functions import Function
from ..parser import find_descendants
from ..positions import LineIndex
from .docstring_parts import Header, parse_header
from .functions import parse_python

_LINE_WIDTH = 88
_SECTION_INDENTATION = "    "
_SAME_LINE = re.compile(r"(?:[ \t\f]|\\(?:\r\n|\r|\n))*")
_TYPE_COMMENT = re.compile(r"#[ \t]*type:")
_PLAIN_FIRST_WORD = re.compile(r"[a-z]+(?![\w.])")


def create_docstring_edit(lines: LineIndex, function: Function, comment: DocComment) -> Edit:
    """Return the edit that inserts `comment` as the docstring of `function`."""
    header_indentation = lines.get_indentation(function.start)
    # With its first line indented again, the function parses as it does in its file.
    origin = function.start - len(header_indentation)
    code = header_indentation + function.text
    definition = next(find_descendants(parse_python(code), ["function_definition"]), None)
    body = definition.child_by_field_name("body") if definition else None
    statements = [node for node in body.named_children if node.type != "comment"] if body else []
    if definition is None or not statements:
        raise InputError(f"{function.name} has no body yet")
    colon = origin + next(node for node in definition.children if node.type == ":").end_byte
    body_start = origin + statements[0].start_byte
    is_one_line = _SAME_LINE.fullmatch(lines.text, colon, body_start) is not None
    indent_unit = "\t" if "\t" in header_indentation else "    "
    indentation = (
        header_indentation + indent_unit if is_one_line else lines.get_indentation(body_start)
    )
    line_ending = lines.get_line_ending(colon)
    docstring = "".join(
        line_ending + (indentation + line if line else "")
        for line in _format_lines(comment, parse_header(code), indentation)
    )
    if is_one_line:
        return Edit(colon, body_start, docstring + line_ending + indentation)
    # A signature's type comment is valid only before the first statement, docstring included.
    type_comments = (
        match.start() for match in _TYPE_COMMENT.finditer(lines.text, colon, body_start)
    )
    end = lines.get_line_span(lines.get_position(max(type_comments, default=colon))[0]).end
    return Edit(end, end, docstring)


def _format_lines(comment: DocComment, header: Header, indentation: str) -> list[str]:
    """Return the lines with their quotes. PEP 257 requires the summary to be on one line."""
    summary = f'"""{_escape_text(comment.summary)}'
    sections = list(_format_sections(comment, header, indentation))
    return [summary, *sections, '"""'] if sections else [f'{summary}"""']


def _format_sections(comment: DocComment, header: Header, indentation: str) -> Iterator[str]:
    """Yield the lines after the summary. A section without entries is omitted."""

    def wrap_entry(prefix: str, description: str, continuation: str) -> list[str]:
        text = prefix + _escape_text(_to_sentence(description))
        return wrap_text(text, _LINE_WIDTH, indentation, continuation)

    step, returns = _SECTION_INDENTATION, comment.returns
    parameters = [
        (name, header.parameters[name], description)
        for name, description in comment.parameters.items()
    ]
    if comment.docstring_style == "sphinx":
        yield from [""] * bool(parameters or returns)
        for name, _, description in parameters:
            yield from wrap_entry(f":param {name}: ", description, step)
        yield from wrap_entry(":return: ", returns, step) if returns else ()
    elif comment.docstring_style == "numpy":
        yield from ("", "Parameters", "----------") if parameters else ()
        for name, (asterisks, annotation, _), description in parameters:
            yield asterisks + name + (f" : {_escape_text(annotation)}" if annotation else "")
            yield from wrap_entry(step, description, step)
        if returns and header.return_annotation:  # In this style, the entry must have a type.
            yield from ("", "Returns", "-------", _escape_text(header.return_annotation))
            yield from wrap_entry(step, returns, step)
    else:
        yield from ("", "Args:") if parameters else ()
        for name, parameter, description in parameters:
            yield from wrap_entry(f"{step}{parameter.asterisks}{name}: ", description, 2 * step)
        yield from ("", "Returns:", *wrap_entry(step, returns, step)) if returns else ()


def _to_sentence(phrase: str) -> str:
    """Add a period, and an initial capital unless `phrase` starts with an identifier."""
    text = phrase[0].upper() + phrase[1:] if _PLAIN_FIRST_WORD.match(phrase) else phrase
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _escape_text(text: str) -> str:
    return replace_control_characters(text).replace("\\", "\\\\").replace('"', '\\"')
