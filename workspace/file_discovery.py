"""Finds the source files in a directory, and detects test files and generated code."""

import os
import re
import sys
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ..common.encoding import read_source
from ..common.errors import InputError
from ..common.file_dependencies import path_exists
from ..common.git import run_git
from ..syntax.languages import detect_language

IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")
_TOOL_DIRECTORIES = frozenset({"node_modules", "__pycache__", "site-packages"})
_BUILD_DIRECTORIES = frozenset({"build", "target", "out"})
_BUILD_FILES = frozenset({"pom.xml", "build.gradle", "build.gradle.kts", "build.xml"})


class _IgnoreRule(NamedTuple):
    """A pattern in gitignore syntax, from an ignore file that git does not evaluate."""

    base_directory: Path
    regex: re.Pattern[str]
    is_negated: bool
    is_directory_only: bool


def _read_rules(directory: Path, file_name: str) -> Iterator[_IgnoreRule]:
    """Yield the rules in `file_name`. Like git, skip an invalid pattern or an unreadable file."""
    with suppress(OSError):
        for line in (directory / file_name).read_text("utf-8-sig", "surrogateescape").split("\n"):
            line = line.rstrip(" ") + " " * line.rstrip(" ").endswith("\\")
            # pathspec compiles a final `*` or `**` to a prefix match; `?*` is compiled in full.
            glob = re.sub(r"(^!?|/)\*\*$", r"\1**/*", line.removesuffix("/"))
            glob = re.sub(r"(^!?|/)\*$", r"\1?*", glob)
            with suppress(ValueError, re.error):
                pattern = GitIgnoreSpecPattern(glob)
                if isinstance(pattern.regex, re.Pattern):
                    yield _IgnoreRule(
                        directory, pattern.regex, not pattern.include, line.endswith("/")
                    )


def _is_ignored(path: Path, is_directory: bool, rules: Sequence[_IgnoreRule]) -> bool:
    """Apply the last of `rules` that matches `path` itself. The caller checks its ancestors."""
    posix_path = path.as_posix()
    for rule in reversed(rules):
        relative_path = posix_path[len(rule.base_directory.as_posix()) :].lstrip("/")
        if (is_directory or not rule.is_directory_only) and rule.regex.fullmatch(relative_path):
            return not rule.is_negated
    return False


class _PathFilter(NamedTuple):
    git_paths: frozenset[str] | None
    """The paths that git lists. None outside a repository, or if git is missing or fails."""
    rules: tuple[_IgnoreRule, ...] = ()

    def add_rules(self, directory: Path, entry_names: Collection[str] | None = None) -> _PathFilter:
        """Return a filter that also has the rules in `directory` that git has not applied."""
        rules = (
            rule
            for name in (IGNORE_FILES if self.git_paths is None else (".ignore",))
            if entry_names is None or name.partition("/")[0] in entry_names
            for rule in _read_rules(directory, name)
        )
        return _PathFilter(self.git_paths, (*self.rules, *rules))

    def accepts_path(self, path: Path, is_directory: bool) -> bool:
        is_listed = self.git_paths is None or _normalize_path(str(path)) in self.git_paths
        return is_listed and not _is_ignored(path, is_directory, self.rules)


def find_repository_root(directory: Path) -> Path | None:
    """Return the root of the innermost git working tree that contains `directory`."""
    directory = directory.resolve()
    return next(filter(_has_git, (directory, *directory.parents)), None)


def find_source_files(root: Path) -> Iterator[Path]:
    """Yield the source files under `root` in a stable order, except hidden or ignored ones.

    Build output and dependency directories are skipped.
    """
    real_root = root.resolve()
    root_filter = _create_root_filter(real_root)
    if root_filter is None:
        return
    filters = {real_root: root_filter}
    for current, subdirectories, files in os.walk(real_root):
        directory = Path(current)
        path_filter, entry_names = filters.pop(directory), {*files, *subdirectories}
        if directory != real_root and ".git" in entry_names:  # a submodule or a nested repository
            path_filter = _PathFilter(_list_git_paths(directory), path_filter.rules)
        path_filter = path_filter.add_rules(directory, entry_names)
        # A package may be called `build` too; build output is next to a build file.
        skipped = (
            _TOOL_DIRECTORIES | _BUILD_DIRECTORIES
            if _BUILD_FILES & entry_names
            else _TOOL_DIRECTORIES
        )
        subdirectories[:] = sorted(
            name
            for name in subdirectories
            if name[0] != "."
            and name not in skipped
            and path_filter.accepts_path(directory / name, is_directory=True)
        )
        filters.update((directory / name, path_filter) for name in subdirectories)
        for name in sorted(files):
            path = directory / name
            is_source = name[0] != "." and detect_language(name)
            if is_source and path_filter.accepts_path(path, is_directory=False):
                yield root / path.relative_to(real_root)


def _has_git(directory: Path) -> bool:
    return os.path.lexists(directory / ".git")


def _create_root_filter(root: Path) -> _PathFilter | None:
    """Return a filter with the rules of the ancestors of `root`, or None if they ignore it."""
    directory = find_repository_root(root)
    if directory is None:
        return _PathFilter(None)
    path_filter = _PathFilter(_list_git_paths(root))
    for name in root.relative_to(directory).parts:
        path_filter = path_filter.add_rules(directory)
        directory /= name
        if _is_ignored(directory, True, path_filter.rules):
            return None
    return path_filter


def _list_git_paths(directory: Path) -> frozenset[str] | None:
    """Return the tracked and the unignored files under `directory`, and their ancestors."""
    try:
        output = run_git(directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except InputError:
        return None
    relative_paths: set[str] = set()
    for path in os.fsdecode(output).split("\0"):
        while path and path not in relative_paths:
            relative_paths.add(path)
            path = path.rpartition("/")[0]
    return frozenset(_normalize_path(str(directory / path)) for path in relative_paths)


def _normalize_path(path: str) -> str:
    """On macOS and Windows, git's spelling of a name can differ from the file system's."""
    return path if sys.platform == "linux" else unicodedata.normalize("NFC", path).casefold()


_TEST_DIRECTORY = re.compile(
    r"(?:^|/)(?:(?i:tests?|unittests?|testsuite|testdata)|\w+Tests?|testFixtures|[\w-]+[-_]tests?)/"
    r"|(?:^|/)src/it/"
)
_TEST_FILE_NAME = re.compile(
    r"(?:^|/)test_[^/]*$|_(?:unit)?test\.\w+$|(?:Tests?|TestCase)\.(?i:java)$"
)
_MAIN_SOURCE_SET = re.compile(r"(?:^|/)src/main/")
_JAVA_TEST_CODE = re.compile(
    r"\b(?:junit|testng|assertj|hamcrest|mockito)\.|@\w*Test\b|\bvoid\s+test[A-Z_\d]"
    r"|\bextends\s+\w*Test(?:s|Case|Base|Support)\b|\bextends\s+(?:Abstract|Base)\w*Test\b"
)

_MAX_HEADER_LENGTH = 3000
_COMMENT = r"""//[^\r\n]*|\#[^\r\n]*|/\*.*?(?:\*/|\Z)|\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)"""
_HEADER_TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT})|"[^"\r\n]*"|(?P<annotation>@(?:\w+\.)*\w*Generated\b)"""
    r"|(?P<end>\{|\b(?:class|def)\s)",
    re.DOTALL,
)
# These describe the file itself, wherever they are in a header comment.
_GENERATED_MARKER = re.compile(
    r"(?-i:DO NOT EDIT)|@generated\b|\$antlr|\bgenerated by:"
    r"|\bdo not (?:edit|modify) (?:this file|(?:it )?(?:manually|by hand))"
    r"|\b(?:this|the following) (?:source )?(?:file|code|class|interface|module|header) "
    r"(?:was|is|has been) "
    r"(?:an? )?(?:auto-?|automatically |machine[ -])?generated"
    r"|\bthis is (?:an? )?(?:auto-?|automatically |machine[ -])?generated (?:file|code|class)",
    re.IGNORECASE,
)
# These do so only at the start of a sentence: compare "Holds a key generated by the database".
_GENERATED_SENTENCE = re.compile(
    r"(?:^|[.!:] |<p> ?|- )(?:(?:source )?(?:file|code|class) (?:was |is )?)?"
    r"(?:(?:auto[ -]?|automatically |machine[ -])generated(?: ?[.,!:-]|$)"
    r"|(?:auto[ -]?|automatically |machine[ -])?generated "
    r"(?:by|from|with|using|on|automatically|file|code|class|source)\b)",
    re.IGNORECASE,
)
_PARAGRAPH_BREAK = re.compile(r"[\r\n][\s*]*(?=[A-Z])")


def is_test_path(path: str) -> bool:
    """Whether `path`, relative to its project and with forward slashes, denotes test code."""
    if main_source_set := _MAIN_SOURCE_SET.search(path):
        return _TEST_DIRECTORY.search(f"{path[: main_source_set.start()]}/") is not None
    return bool(_TEST_DIRECTORY.search(path) or _TEST_FILE_NAME.search(path))


def is_test_file(path: Path) -> bool:
    """Whether the file at `path` is test code. Directories above its project's root are ignored."""
    path = path.absolute()
    posix_path = path.as_posix()
    if "/src/test/" in posix_path:
        return True
    if not (_TEST_DIRECTORY.search(posix_path) or _TEST_FILE_NAME.search(posix_path)):
        return False  # for any root
    roots = (
        directory
        for directory in path.parents
        if any(path_exists(directory / name) for name in (".git", *_BUILD_FILES))
    )
    relative_path = path.relative_to(next(roots, path.parent)).as_posix()
    if not is_test_path(relative_path):
        return False
    if _TEST_DIRECTORY.search(relative_path) or path.suffix.lower() != ".java":
        return True
    # A class name alone is no evidence: `BloodTest` can be a domain class.
    try:
        return _JAVA_TEST_CODE.search(read_source(path).text) is not None
    except InputError:  # an unsaved file
        return True


def is_generated(text: str) -> bool:
    """Whether a comment or annotation before the first declaration marks `text` as generated."""
    for token in _HEADER_TOKEN.finditer(text, 0, _MAX_HEADER_LENGTH):
        if token["end"]:
            break
        if token["annotation"] or (token["comment"] and _has_generated_marker(token["comment"])):
            return True
    return False


def _has_generated_marker(comment: str) -> bool:
    if _GENERATED_MARKER.search(_normalize_comment(comment)):
        return True
    if comment[0] in "\"'":  # scaffolding that users then edit credits its tool in the docstring
        return False
    paragraphs = map(_normalize_comment, _PARAGRAPH_BREAK.split(comment))
    return any(map(_GENERATED_SENTENCE.search, paragraphs))


def _normalize_comment(comment: str) -> str:
    return " ".join(re.sub(r"""[*/#="']""", " ", comment).split())
