"""Loads the source file of an example from a clone, from the cache, or by downloading it."""

import http.client
import os
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ..common.atomic_write import write_atomically
from ..common.cache_directory import get_cache_directory
from ..common.encoding import read_source
from ..common.errors import InputError
from ..common.git import find_clone, read_blobs
from ..explain.index.types import Example
from ..explain.renderers import build_tree
from ..syntax.functions import Function
from ..syntax.languages import detect_language
from ..syntax.positions import LineIndex, Span
from .parsed_file import ParsedFile

_DEFAULT_DOWNLOAD_URL = "https://raw.githubusercontent.com"
_MAX_FILE_BYTES = 20_000_000
_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class LoadedExample:
    source: ParsedFile
    method: Function
    features: list[Span]
    """Offsets into the file."""


def load_example(example: Example, clones: Sequence[Path]) -> LoadedExample:
    """`clones` are directories of git clones. This may download, so call it only on request."""
    path = _get_local_path(example, clones)
    try:
        source = ParsedFile(path, read_source(path).text, example.language)
        method = source.find_function(example.name, example.line)
    except InputError:
        if example.origin.commit:
            path.unlink()  # a proxy's error page must not stay in the cache
        raise

    lines = LineIndex(method.text)

    def to_offset(line: int, column: int) -> int:
        return method.start + lines.get_line_span(min(line, len(lines) - 1)).start + column

    features = [Span(to_offset(*span[:2]), to_offset(*span[2:])) for span in example.ranges]
    if example.match == "workspace":  # It has no ranges, so highlight the shared features.
        tree = build_tree(method.text, reads_name=True, language=method.language)
        features = [
            Span(method.start + start, method.start + end)
            for start, end in tree.spans
            if method.text[start:end] in example.features
            and method.start + start != method.name_start
        ]
    return LoadedExample(source, method, features)


def _get_local_path(example: Example, clones: Sequence[Path]) -> Path:
    repository, commit, _, directory = example.origin
    if not commit:
        return Path(directory, example.path)
    url_path = f"{repository}/{commit}/{example.path}"
    file_name = PurePosixPath(example.path)
    stem = "".join(filter(str.isalnum, file_name.stem))
    suffix = file_name.suffix if detect_language(file_name) else ".java"
    path = get_cache_directory("examples", url_path) / f"{stem}{suffix}"
    if not path.exists():
        clone = find_clone(repository, commit, clones)
        [data] = read_blobs(clone, [f"{commit}:{example.path}"]) if clone else [None]
        write_atomically(path, data or _download_file(url_path, example))
    return path


def _download_file(url_path: str, example: Example) -> bytes:
    url = f"{os.environ.get('NAMELENS_DOWNLOADS', _DEFAULT_DOWNLOAD_URL)}/{quote(url_path)}"
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            data = response.read(_MAX_FILE_BYTES)
            if missing_byte_count := getattr(response, "length", 0):  # absent for a file: URL
                raise http.client.IncompleteRead(b"", missing_byte_count)
            return data
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"could not download the example ({error}); see {example.url}") from error
