"""Changes to source text."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    fragments: list[str] = []
    offset = 0
    for edit in sorted(edits):
        fragments += text[offset : edit.start], edit.text
        offset = edit.end
    return "".join(fragments) + text[offset:]
