"""Detects the docstring convention of a Python file, or else that of its project."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ..common.file_dependencies import path_exists, record_dependency
from ..syntax.doc_formatter import DocstringStyle
from .file_cache import cache_by_file
from .file_discovery import find_source_files

_MAX_SAMPLED_FILES = 200
_ROOT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
_CONFIG_FILES = ("ruff.toml", ".ruff.toml", "pyproject.toml", "setup.cfg", "tox.ini", ".pydocstyle")
# The option of Ruff and pydocstyle, that of flake8-docstrings, and that of pydoclint.
_CONFIG_OPTION = re.compile(
    r"""(?m)^[ \t]*(?:[\w.]*convention|docstring-convention|style)[ \t]*=[ \t]*["']?"""
    r"(google|numpy|sphinx)\b"
)
_DOCSTRING = re.compile(r'''(?s)""".*?"""''' + r"|'''.*?'''")
_SECTIONS: dict[DocstringStyle, re.Pattern[str]] = {
    "google": re.compile(r"[\r\n][ \t]*(?:Args|Arguments|Returns|Yields|Raises):[ \t]*[\r\n]"),
    "numpy": re.compile(r"[\r\n][ \t]*(?:Parameters|Returns|Yields|Raises)\s+---"),
    "sphinx": re.compile(r"[\r\n][ \t]*:(?:param |returns?:|rtype:|raises? )"),
}


def detect_docstring_style(path: Path, text: str) -> DocstringStyle:
    """Return the most frequent style in `text`, the content of the file `path`.

    If it has no section, use the project's linter configuration, then the files next to `path`,
    then the project's other files. The default is the Google style.
    """
    counts = next(filter(None, _iterate_style_counts(path, text)), None)
    return counts.most_common(1)[0][0] if counts else "google"


def _iterate_style_counts(path: Path, text: str) -> Iterator[Counter[DocstringStyle] | None]:
    yield _count_styles(path, text)
    roots = (
        directory
        for directory in path.parents
        if any(path_exists(directory / marker) for marker in _ROOT_MARKERS)
    )
    root = next(roots, None)
    yield from (_load_configured_styles((root or path.parent) / name) for name in _CONFIG_FILES)
    record_dependency(path.parent, "listing")
    yield _count_styles_in_files(sorted(path.parent.glob("*.py")))
    if root:
        record_dependency(root, "tree")
        yield _count_styles_in_files(find_source_files(root))


def _count_styles(_path: Path, text: str) -> Counter[DocstringStyle]:
    """Count the triple-quoted strings that have a section of each style."""
    return Counter(
        style
        for docstring in _DOCSTRING.findall(text)
        for style, pattern in _SECTIONS.items()
        if pattern.search(docstring)
    )


def _count_configured_styles(_path: Path, text: str) -> Counter[DocstringStyle]:
    return Counter(_CONFIG_OPTION.findall(text))


def _count_styles_in_files(paths: Iterable[Path]) -> Counter[DocstringStyle]:
    sampled_paths = islice((path for path in paths if path.suffix == ".py"), _MAX_SAMPLED_FILES)
    return sum(filter(None, map(_load_styles, sampled_paths)), Counter[DocstringStyle]())


_load_styles = cache_by_file(_count_styles)
_load_configured_styles = cache_by_file(_count_configured_styles)
