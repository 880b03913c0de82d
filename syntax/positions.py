"""Character offsets to lines and columns, and back."""

import re
from bisect import bisect_right
from typing import NamedTuple

LINE_END = re.compile(r"\r\n|\r|\n")
_INDENTATION = re.compile(r"[ \t]*")


class Span(NamedTuple):
    """A range of character offsets. `end` is exclusive."""

    start: int
    end: int


class LineIndex:
    """Lines end at CRLF, CR or LF and nowhere else. Lines and columns count from zero."""

    def __init__(self, text: str) -> None:
        self.text = text
        ends = list(LINE_END.finditer(text))
        self._starts = [0, *(end.end() for end in ends)]
        self._ends = [*(end.start() for end in ends), len(text)]

    def __len__(self) -> int:
        return len(self._starts)

    def get_line_span(self, line: int) -> Span:
        """Return the span of `line`, excluding its line ending."""
        return Span(self._starts[line], self._ends[line])

    def get_position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of `offset`."""
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def get_indentation(self, offset: int) -> str:
        match = _INDENTATION.match(self.text, self._starts[self.get_position(offset)[0]])
        return match.group() if match else ""

    def get_line_ending(self, offset: int) -> str:
        """Return the ending of the line at `offset`, or of the previous line if it is the last."""
        line = min(self.get_position(offset)[0], len(self) - 2)
        return self.text[self._ends[line] : self._starts[line + 1]] if line >= 0 else "\n"
