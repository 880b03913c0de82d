"""Splits a function's text into runs, for highlighting its key features."""

import os
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from ..common.display_text import escape_control_characters
from ..syntax.functions import Function
from ..syntax.positions import LineIndex, Span

HighlightRole = Literal["feature", "region", "rest"]


class TextRun(NamedTuple):
    text: str
    role: HighlightRole


def build_excerpt(
    lines: LineIndex, function: Function, features: Iterable[Span], region: Iterable[Span] = ()
) -> list[list[TextRun]]:
    """Return the runs of each line, dedented. `features` and `region` are offsets in the file."""
    roles: list[HighlightRole] = ["rest"] * len(function.text)
    layers: tuple[tuple[Iterable[Span], HighlightRole], ...] = (
        (region, "region"),
        (features, "feature"),
    )
    for spans, role in layers:
        for start, end in spans:
            for offset in range(max(start, function.start), min(end, function.end)):
                roles[offset - function.start] = role
    indentation = lines.get_indentation(function.start)
    function_lines = LineIndex(function.text)
    excerpt: list[list[TextRun]] = []
    for start, end in map(function_lines.get_line_span, range(len(function_lines))):
        start += len(os.path.commonprefix([indentation, function.text[start:end]]))
        runs: list[TextRun] = []
        for _, run in groupby(range(start, end), roles.__getitem__):
            offsets = list(run)
            text = escape_control_characters(function.text[offsets[0] : offsets[-1] + 1])
            runs.append(TextRun(text.replace("\t", "    "), roles[offsets[0]]))
        excerpt.append(runs)
    return excerpt
