"""Keeps the indexed files of a workspace root in sync with the file system."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from stat import S_ISREG

from ...syntax.languages import detect_language
from ..file_discovery import IGNORE_FILES, find_source_files
from .cache import IndexCache
from .records import IndexedFile, index_file

_MAX_FILE_BYTES = 1_000_000
_FILES_PER_CACHE_WRITE = 500


class Indexer:
    """Indexes the files under `root`. `yield_point` is called between files."""

    def __init__(self, root: Path, yield_point: Callable[[], None]) -> None:
        self._root, self._yield_point = root, yield_point
        self._cache = IndexCache(root)
        self.files: dict[str, IndexedFile] = {}
        self._has_scanned = False

    def refresh(self, changed_paths: Collection[Path] | None = None) -> bool:
        """Re-index `changed_paths`, or every modified file, and return whether the index changed.

        The first call scans the whole root, and returns True.
        """
        is_first_scan = not self._has_scanned
        if is_first_scan:
            for key, file in self._cache.read():
                self.files[key] = file
                self._yield_point()
        directories = self._list_indexed_directories()
        resolved_paths = map(Path.resolve, changed_paths or ())
        paths = {path for path in resolved_paths if self._can_affect_index(path, directories)}
        has_unindexed_path = any(str(path) not in self.files for path in paths)
        deleted_keys: list[str] = []
        if is_first_scan or changed_paths is None or has_unindexed_path:
            # Only a scan shows whether a new file is ignored, or what a moved directory contained.
            paths = set(self._scan_root())
            deleted_keys = [key for key in self.files if Path(key) not in paths]
        self._has_scanned = True
        return self._update_files(sorted(paths), deleted_keys) or is_first_scan

    def _list_indexed_directories(self) -> set[Path]:
        """Return every ancestor directory of an indexed file."""
        parents = map(Path, {key.rpartition(os.sep)[0] for key in self.files})
        return {directory for parent in parents for directory in (parent, *parent.parents)}

    def _can_affect_index(self, path: Path, indexed_directories: Collection[Path]) -> bool:
        return path.is_relative_to(self._root) and (
            detect_language(path) is not None
            or any(map(path.match, IGNORE_FILES))
            or path.is_dir()
            or path in indexed_directories
        )

    def _scan_root(self) -> Iterator[Path]:
        for path in find_source_files(self._root):
            self._yield_point()
            if detect_language(path):
                yield path

    def _update_files(self, paths: Sequence[Path], deleted_keys: Sequence[str]) -> bool:
        """Apply the changes to `files` and to the cache, and return whether any content changed."""
        pending_writes: dict[str, IndexedFile | None] = dict.fromkeys(deleted_keys)
        has_changed = bool(deleted_keys)
        for key in deleted_keys:
            del self.files[key]
        for path in paths:
            self._yield_point()
            key = str(path)
            stat_signature, old_file = _get_stat_signature(path), self.files.get(key)
            if stat_signature == (old_file.stat_signature if old_file else None):
                continue
            if stat_signature is None:
                del self.files[key]
            else:
                self.files[key] = index_file(path, stat_signature)
            new_file = pending_writes[key] = self.files.get(key)
            has_changed = has_changed or _get_content(new_file) != _get_content(old_file)
            if len(pending_writes) >= _FILES_PER_CACHE_WRITE:
                self._cache.write(pending_writes)
                pending_writes = {}
        if pending_writes:
            self._cache.write(pending_writes)
        return has_changed


def collect_indexed_files(indexers: Sequence[Indexer]) -> list[IndexedFile]:
    """Return the files sorted by path, each once even if one root contains another."""
    files = {path: file for indexer in indexers for path, file in indexer.files.items()}
    return [files[path] for path in sorted(files)]


def _get_content(file: IndexedFile | None) -> list[tuple[object, ...]]:
    """Return the parts of `file` that determine query results."""
    return [*file.profiles, *file.types] if file else []


def _get_stat_signature(path: Path) -> str | None:
    """Return None for a path that is not indexed: a missing file, a huge one or a symlink."""
    try:
        status = path.lstat()
    except OSError:
        return None
    is_indexed = S_ISREG(status.st_mode) and status.st_size <= _MAX_FILE_BYTES
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}" if is_indexed else None
