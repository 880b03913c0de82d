"""Resolution of FILE, DIRECTORY and FILE:LINE arguments to functions."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Any, NoReturn

import typer

from ..common.encoding import SourceFile, read_source
from ..common.errors import InputError
from ..engine.api import find_source_files
from ..engine.parsed_file import ParsedFile
from ..syntax.functions import Function, find_function_at
from ..syntax.languages import LANGUAGES, Language, detect_language
from .terminal import print_error, print_status

_FILE_LINE_PATTERN = re.compile(r"(.+):(\d{1,9})")


@dataclass(frozen=True)
class Target:
    """A source file, and the functions in it that an argument selects. It is parsed on demand."""

    path: Path
    file: SourceFile
    language: Language
    line: int | None
    """From the argument FILE:LINE, which selects one function."""
    with_comment_only: bool

    @property
    def has_line_number(self) -> bool:
        return self.line is not None

    @cached_property
    def real_path(self) -> str:
        return os.path.realpath(self.path)

    @property
    def cache_key(self) -> object:
        return self.path, self.path.absolute(), self.real_path, self.line, self.file.text

    @cached_property
    def source(self) -> ParsedFile:
        return ParsedFile(self.path, self.file.text, self.language)

    @cached_property
    def functions(self) -> list[Function]:
        """Raises `InputError` if the file exceeds a limit, or `line` has no function."""
        source, line = self.source, self.line
        try:
            functions = (
                source.documentable_functions if self.with_comment_only else source.functions
            )
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        if line is None:
            return functions
        function = (
            find_function_at(functions, *source.lines.get_line_span(line - 1))
            if 1 <= line <= len(source.lines)
            else None
        )
        if function is None:
            raise InputError(f"{self.path}:{line}: no method on this line")
        return [function]


def format_location(source: ParsedFile, function: Function) -> str:
    return f"{source.path}:{source.get_line_number(function)}"


def get_location_fields(source: ParsedFile, function: Function) -> dict[str, Any]:
    """Return the JSON fields that identify `function`."""
    return {
        "path": str(source.path),
        "name": function.name,
        "line": source.get_line_number(function),
    }


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Targets:
    """The files in `languages` that `arguments` select.

    An invalid target is reported and skipped, and `exit_command` then uses exit code 2.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        languages: Collection[Language] = LANGUAGES,
        with_comment_only: bool = False,
    ) -> None:
        self._with_comment_only = with_comment_only
        self._arguments, self._languages = arguments, languages
        self.errors: list[str] = []
        self.file_count = self._method_count = 0
        self._skip_counts: Counter[str] = Counter()

    @cached_property
    def locations(self) -> list[tuple[Path, int | None]]:
        """The (path, line number) pairs that the arguments select."""
        locations: list[tuple[Path, int | None]] = []
        for argument in self._arguments:
            try:
                locations += self._expand_argument(argument)
            except OSError as error:
                self.report_unreadable(f"{argument}: {error.strerror}")
        return locations

    def read_target(self, path: Path, line: int | None) -> Target | None:
        """Return None after reporting why `path` cannot be read."""
        language = detect_language(path)
        try:
            if language is None or language not in self._languages:
                if not path.exists():
                    raise InputError(f"{path}: no such file or directory")
                raise InputError(f"{path}: not a {self._language_names} file")
            return Target(path, read_source(path), language, line, self._with_comment_only)
        except InputError as error:
            self.report_unreadable(error)
            return None

    def count_file(self, function_count: int, skip_reason: str | None) -> None:
        """Update the counts of `print_summary`."""
        if skip_reason:
            self._skip_counts[skip_reason] += 1
        else:
            self.file_count += 1
            self._method_count += function_count

    def print_summary(self) -> None:
        files = format_count(self.file_count, "file")
        summary = f"read {files} with {format_count(self._method_count, 'method')}"
        if counts := self._skip_counts:
            reasons = ", ".join(f"{reason}: {count}" for reason, count in sorted(counts.items()))
            summary += f"; skipped {format_count(counts.total(), 'file')} ({reasons})"
        print_status(summary)

    def iter_functions(self) -> Iterator[tuple[ParsedFile, Function]]:
        for target in filter(None, starmap(self.read_target, self.locations)):
            try:
                yield from ((target.source, function) for function in target.functions)
            except InputError as error:
                self.report_unreadable(error)

    def report_unreadable(self, error: object) -> None:
        self.report_error(error)
        self._skip_counts["unreadable"] += 1

    def report_error(self, error: object) -> None:
        print_error(error)
        self.errors.append(str(error))

    def exit_command(self, exit_code: int = 0) -> NoReturn:
        """Exit with `exit_code`, or with 2 if an error was reported."""
        raise typer.Exit(2 if self.errors else exit_code)

    @property
    def _language_names(self) -> str:
        return "Java" if len(self._languages) == 1 else "Java, Python or C++"

    def _expand_argument(self, argument: str) -> list[tuple[Path, int | None]]:
        """Return the (path, line number) pairs that `argument` selects."""
        path = Path(argument)
        if not path.exists() and (match := _FILE_LINE_PATTERN.fullmatch(argument)):
            return [(Path(match.group(1)), int(match.group(2)))]
        if not path.is_dir():
            return [(path, None)]
        files = [
            file for file in find_source_files(path) if detect_language(file) in self._languages
        ]
        if not files:
            self.report_error(f"{path}: no {self._language_names} files, other than ignored ones")
        return [(file, None) for file in files]
