"""Caches what is parsed from the files that another file refers to."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from ..common.encoding import read_source
from ..common.errors import InputError
from ..common.file_dependencies import record_dependency


def cache_by_file[T](parse_file: Callable[[Path, str], T]) -> Callable[[Path], T | None]:
    """Return a loader that parses each version of a file once, and gives None if it cannot."""

    @lru_cache(maxsize=256)
    def load_version(path: Path, _modified_time: int, _size: int) -> T | None:
        try:
            return parse_file(path, read_source(path).text)
        except InputError:
            return None

    def load_file(path: Path) -> T | None:
        record_dependency(path)
        try:
            status = path.stat()
        except OSError:
            return None
        return load_version(path, status.st_mtime_ns, status.st_size)

    return load_file
