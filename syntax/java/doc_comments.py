"""Selects a Java declaration's doc comment from the comments that precede it."""

import re
from collections.abc import Iterable
from itertools import chain

_JAVADOC_START = re.compile(r"/\*\*(?!/)")
# Four slashes at the start, or a run of slashes at the end, mark a banner.
_BANNER = re.compile(r"////|///.*\s///+$")
_SINGLE_LINE_BREAK = re.compile(r"[ \t\f]*(?:\r\n?|\n)[ \t\f]*")


def find_doc_comment(text: str, comment_spans: Iterable[tuple[int, int]]) -> str | None:
    """Return the nearest `/** */` comment or run of consecutive `///` lines, as written.

    A run that ends in a banner line is a section heading, not a doc comment.
    `comment_spans` are offsets into `text`, in reverse source order.
    """
    run_start = run_end = 0
    is_banner = False
    for start, end in chain(comment_spans, [(0, 0)]):  # the empty span terminates the last run
        comment = text[start:end].rstrip()
        end = start + len(comment)
        is_markdown = comment.startswith("///") and _is_first_on_line(text, start)
        is_adjacent = _SINGLE_LINE_BREAK.fullmatch(text, end, run_start) is not None
        if is_markdown and is_adjacent and (is_banner or not _BANNER.match(comment)):
            run_start = start
        elif not is_banner and text[run_start:run_end].replace("/", "").strip():
            return text[run_start:run_end]
        elif _JAVADOC_START.match(comment):
            return comment
        elif is_markdown:
            run_start, run_end = start, end
            is_banner = _BANNER.match(comment) is not None
    return None


def _is_first_on_line(text: str, offset: int) -> bool:
    while offset and text[offset - 1] in " \t\f\ufeff":
        offset -= 1
    return offset == 0 or text[offset - 1] in "\r\n"
