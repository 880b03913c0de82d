"""Open documents, and the conversion between LSP positions and string offsets."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from ..engine.parsed_file import ParsedFile
from ..engine.results import Example, FileExplanation, Finding, ModelResult
from ..syntax.functions import Function, find_function_at
from ..syntax.languages import LANGUAGES, Language, detect_language, supports_names
from ..syntax.positions import Span

_LANGUAGES_BY_ID: dict[str, Language] = {language: language for language in LANGUAGES}
_LINE_PATTERN = re.compile(r"(?!\Z)[^\r\n]*(?:\r\n|\r|\n)?")
# Position encoding: (Python codec, bytes per code unit).
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass
class Document:
    """One version of an open document. An edit creates a new instance, without the results."""

    uri: str
    version: int
    source: ParsedFile
    encoding: str
    """The negotiated position encoding."""
    is_supported: bool = True
    """False if the language has no parser. Only `namelens.summarize` reads such a document."""
    is_edited: bool = False
    comment_lens_names: set[str] = field(default_factory=set)
    """Names of the functions that had a comment lens in the last response. Survives edits."""
    file_explanation: FileExplanation | None = None
    examples: list[Example] = field(default_factory=list)
    comparison: tuple[Function, list[ModelResult]] | None = None
    findings: list[Finding] = field(default_factory=list)

    @staticmethod
    def from_item(item: lsp.TextDocumentItem, encoding: str) -> Document:
        """Create a document from a didOpen `item`. Its language ID overrides its extension."""
        path = Path(to_fs_path(item.uri) or item.uri.rpartition("/")[2] or "untitled")
        language = _LANGUAGES_BY_ID.get(item.language_id) or detect_language(path)
        source = ParsedFile(path, item.text, language or "java")
        return Document(item.uri, item.version, source, encoding, is_supported=language is not None)

    @property
    def supports_names(self) -> bool:
        """Whether method names can be predicted for the document's language."""
        return self.is_supported and supports_names(self.source.language)

    def apply_changes(
        self, changes: Iterable[lsp.TextDocumentContentChangeEvent], version: int
    ) -> Document:
        """Return the document with the `changes` applied in order, as `version`."""
        # Edits a list of lines, because formatting a file sends thousands of changes.
        lines = _LINE_PATTERN.findall(self.source.text)
        for change in changes:
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                self._replace_range(lines, change.range, change.text)
            else:
                lines = _LINE_PATTERN.findall(change.text)
        return Document(
            self.uri,
            version,
            ParsedFile(self.source.path, "".join(lines), self.source.language),
            self.encoding,
            self.is_supported,
            is_edited=True,
            comment_lens_names=self.comment_lens_names,
        )

    def _replace_range(self, lines: list[str], text_range: lsp.Range, new_text: str) -> None:
        """Replace `text_range` with `new_text`, modifying `lines` in place."""
        lines.append("")  # a sentinel for positions past the end
        (start_line, start_column), (end_line, end_column) = sorted(
            (line_index, self._to_column(lines[line_index].rstrip("\r\n"), position.character))
            for position in (text_range.start, text_range.end)
            for line_index in [min(position.line, len(lines) - 1)]
        )
        # Includes the previous line, because its CR and an inserted LF form one line ending.
        previous_line = max(0, start_line - 1)
        prefix = "".join(lines[previous_line:start_line]) + lines[start_line][:start_column]
        suffix = lines[end_line][end_column:]
        lines.pop()
        lines[previous_line : end_line + 1] = _LINE_PATTERN.findall(prefix + new_text + suffix)

    def to_offset(self, position: lsp.Position) -> int:
        """Return the offset of `position`, clamped to the end of its line or of the text."""
        text, lines = self.source.text, self.source.lines
        if position.line >= len(lines):
            return len(text)
        start, end = lines.get_line_span(position.line)
        return start + self._to_column(text[start:end], position.character)

    def to_position(self, offset: int) -> lsp.Position:
        text = self.source.text
        line, column = self.source.lines.get_position(offset)
        if not text.isascii():
            column = self._count_code_units(text[offset - column : offset])
        return lsp.Position(line=line, character=column)

    def to_range(self, span: Span) -> lsp.Range:
        return lsp.Range(start=self.to_position(span.start), end=self.to_position(span.end))

    def get_uri(self, path: Path) -> str:
        """Return the URI of `path`. This document's own URI may have any scheme."""
        return self.uri if path == self.source.path else path.as_uri()

    def get_name_range(self, function: Function) -> lsp.Range:
        return self.to_range(Span(function.name_start, function.name_end))

    def find_function_at(
        self, position: lsp.Position, with_comment_only: bool = False
    ) -> Function | None:
        """Return the innermost function at `position`, or else a function on its line."""
        if position.line >= len(self.source.lines):
            return None
        source, offset = self.source, self.to_offset(position)
        functions = source.documentable_functions if with_comment_only else source.functions
        line_span = self.source.lines.get_line_span(position.line)
        function = find_function_at(functions, offset, offset)
        return function or find_function_at(functions, *line_span)

    def _to_column(self, line: str, code_units: int) -> int:
        """Convert an offset in code units to an index into `line`, rounding down."""
        if line.isascii():
            return min(code_units, len(line))
        ends = accumulate(map(self._count_code_units, line))
        return next((column for column, end in enumerate(ends) if end > code_units), len(line))

    def _count_code_units(self, text: str) -> int:
        codec, unit_size = _CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // unit_size
