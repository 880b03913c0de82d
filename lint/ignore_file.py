"""The project file of names to keep, which the editor and the command line share."""

import re
from pathlib import Path

from pathspec import GitIgnoreSpec

from ..common.encoding import SourceFile, read_source
from ..common.errors import InputError
from ..common.file_dependencies import is_file
from ..syntax.functions import Function
from ..syntax.positions import LINE_END, LineIndex

IGNORE_FILE_NAME = ".namelensignore"
FORMAT = 1

_HEADER = (
    f"# namelens excludes, format {FORMAT}\n"
    "# A line is FILE#Class.method, or a pattern of paths as in .gitignore.\n"
)
_FORMAT_LINE = re.compile(r"# namelens excludes, format (\d+)")


def is_in_ignore_file(path: Path, method: Function) -> bool:
    """Whether an ignore file in any parent directory of `path` lists `method` or `path`."""
    path = path.resolve()
    for file in _find_ignore_files(path):
        lines = [line.strip() for line in LINE_END.split(_read_ignore_file(file).text)]
        if _format_entry(file, path, method) in lines:
            return True
        try:
            patterns = GitIgnoreSpec.from_lines(line for line in lines if "#" not in line)
        except (ValueError, re.error) as error:
            raise InputError(f"{file}: {error}") from error
        if patterns.match_file(path.relative_to(file.parent).as_posix()):
            return True
    return False


def add_ignore_entry(path: Path, method: Function, root: Path | None) -> Path:
    """Add `method` to the nearest ignore file, or to a new one in `root`; return its path."""
    path = path.resolve()
    repositories = (directory for directory in path.parents if (directory / ".git").exists())
    file = (
        next(iter(_find_ignore_files(path)), None)
        or (root or next(repositories, path.parent)) / IGNORE_FILE_NAME
    )
    contents = _read_ignore_file(file) if file.exists() else SourceFile(_HEADER, "utf-8", b"")
    line, text = _format_entry(file, path, method), contents.text
    if line not in LINE_END.split(text):
        line_ending = LineIndex(text).get_line_ending(len(text))
        contents.save(file, text + line_ending * (text[-1:] not in "\r\n") + line + line_ending)
    return file


def _find_ignore_files(path: Path) -> list[Path]:
    return [file for directory in path.parents if is_file(file := directory / IGNORE_FILE_NAME)]


def _read_ignore_file(file: Path) -> SourceFile:
    contents = read_source(file)
    if (match := _FORMAT_LINE.match(contents.text)) and int(match.group(1)) > FORMAT:
        raise InputError(f"{file}: format {match.group(1)} needs a newer namelens")
    return contents


def _format_entry(file: Path, path: Path, method: Function) -> str:
    member = ".".join(filter(None, (method.class_name, method.name)))
    return f"{path.relative_to(file.parent).as_posix()}#{member}"
