"""Results of commands on single files, persisted in the user's cache directory.

An entry is one compressed file, whose name is a hash of its key. It lists the digests of the other
files that the result depends on. The cache only saves time, so a corrupt entry is a miss and a
write error is ignored.
"""

import hashlib
import io
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from stat import S_ISREG

from ..common.cache_directory import get_cache_directory
from ..common.file_dependencies import DependencyKind, observe_dependencies
from ..summarizers.storage import COMMENTS_FILE, EXTERNAL_ARCHITECTURE, MODEL_FILE, find_model
from ..syntax.languages import LANGUAGES
from ..workspace.file_discovery import find_source_files

type Dependencies = dict[tuple[DependencyKind, str], str | None]
"""The digest of each path, or None for a path that is missing."""

MAX_CACHE_BYTES = 200_000_000

_BLOCK_BYTES = 4096  # the disk space of a smaller file
_CODE_PACKAGES = ("common", "syntax", "summarizers", "workspace", "lint", "engine", "cli")
_LIBRARIES = (
    *("numpy", "onnxruntime", "faiss-cpu", "pathspec", "docstring-parser", "tree-sitter"),
    *(f"tree-sitter-{language}" for language in LANGUAGES),
)


def is_cacheable(model: str) -> bool:
    """Whether the files of `model` determine its predictions, unlike those of a command."""
    return find_model(model).architecture != EXTERNAL_ARCHITECTURE


class DependencyTracker:
    """An instance memoizes digests, so it must not outlive a command."""

    def __init__(self) -> None:
        self._get_memoized_digest = cache(_hash_dependency)

    def track[T](self, compute: Callable[[], T]) -> tuple[T, Dependencies]:
        """Return the result of `compute`, and the digest of each path just before it was read."""
        dependencies: Dependencies = {}

        def add_dependency(kind: DependencyKind, path: Path) -> None:
            # A tree is slow to hash, and a command indexes the workspace only once.
            get_digest = self._get_memoized_digest if kind == "tree" else _hash_dependency
            if (key := (kind, str(path.absolute()))) not in dependencies:
                dependencies[key] = get_digest(*key)

        with observe_dependencies(add_dependency):
            return compute(), dependencies

    def is_current(self, dependencies: Dependencies) -> bool:
        return all(self._get_memoized_digest(*key) == value for key, value in dependencies.items())


class DiskCache[Value]:
    """A value may contain built-in types, and dataclasses and named tuples of namelens."""

    def __init__(self, model: str, settings: object) -> None:
        """Entries are separate for each `model`, code version and `repr` of `settings`."""
        self._directory = get_cache_directory("results", "")
        self._namespace = _hash_code(), _hash_model(model), settings
        self._tracker = DependencyTracker()
        self._has_written = False

    def get(self, key: object) -> Value | None:
        """Return the value for the `repr` of `key`, unless one of its dependencies has changed."""
        path = self._get_path(key)
        # zlib verifies a checksum, so it detects truncation and corruption.
        with suppress(OSError, zlib.error, pickle.UnpicklingError):
            data = zlib.decompress(path.read_bytes())
            value, dependencies = _RecordUnpickler(io.BytesIO(data)).load()
            if self._tracker.is_current(dependencies):
                with suppress(OSError):
                    os.utime(path)  # for `evict_entries`
                return value
        return None

    def put(self, key: object, value: Value, dependencies: Dependencies) -> None:
        path = self._get_path(key)
        temporary_path = path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._has_written = True
            # Unlike `atomic_replace`, this does not wait for the disk.
            temporary_path.write_bytes(zlib.compress(pickle.dumps((value, dependencies))))
            temporary_path.replace(path)

    def evict_entries(self) -> None:
        """After a `put`, delete the least recently used entries beyond `MAX_CACHE_BYTES`."""
        entries: list[tuple[int, int, Path]] = []
        for path in self._directory.glob("*") if self._has_written else ():
            with suppress(OSError):  # another process has deleted it
                status = path.stat()
                entries.append((status.st_mtime_ns, max(status.st_size, _BLOCK_BYTES), path))
        byte_count = 0
        for _, size, path in sorted(entries, reverse=True):
            byte_count += size
            if byte_count > MAX_CACHE_BYTES:
                with suppress(OSError):
                    path.unlink()

    def _get_path(self, key: object) -> Path:
        return self._directory / _hash_repr((self._namespace, key))


class _RecordUnpickler(pickle.Unpickler):
    def find_class(self, module_name: str, global_name: str, /) -> type:
        is_own_module = module_name.startswith("namelens.")
        value = is_own_module and getattr(sys.modules.get(module_name), global_name, None)
        if isinstance(value, type) and (is_dataclass(value) or issubclass(value, tuple)):
            return value
        raise pickle.UnpicklingError(f"{module_name}.{global_name} is not a record type")


def _hash_code() -> str:
    """Hash the files of namelens that determine results, and the versions of its libraries."""
    root = Path(__file__).parent.parent
    paths = (
        path
        for package in _CODE_PACKAGES
        for path in sorted((root / package).rglob("*"))
        if path.suffix in (".py", ".json", ".zip")
    )
    return _hash_repr((_hash_files(paths, root), sys.version, list(map(version, _LIBRARIES))))


def _hash_model(model: str) -> str:
    """Include the default model, which serves the tasks and languages that `model` lacks."""
    directories = dict.fromkeys(find_model(name).directory for name in (model, "default"))
    names = (MODEL_FILE, COMMENTS_FILE)
    return _hash_repr([_hash_file(directory / name) for directory in directories for name in names])


def _hash_dependency(kind: DependencyKind, name: str) -> str | None:
    path = Path(name)
    if kind == "tree":
        return _hash_files(find_source_files(path), path)
    return _hash_repr(sorted(path.glob("*"))) if kind == "listing" else _hash_file(path)


def _hash_files(paths: Iterable[Path], root: Path) -> str:
    return _hash_repr([(os.path.relpath(path, root), _hash_file(path)) for path in paths])


def _hash_file(path: Path) -> str | None:
    """Return None if `path` is missing or unreadable, and "" if it is not a regular file."""
    try:
        if not S_ISREG(path.stat().st_mode):
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError, ValueError:
        return None


def _hash_repr(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
