"""The indexed files of one workspace root, persisted in the user's cache directory.

The cache only saves time, so a corrupt one is rebuilt and a write error is ignored.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...common.cache_directory import get_cache_directory
from ...syntax.java.type_declarations import JavaType
from ...syntax.positions import Span
from ..neighbors import MethodProfile
from .records import IndexedFile, intern_strings

FORMAT = 4
"""Increment it whenever `index_file` would return something else for the same file."""

_COLUMNS = "stat_signature, metadata, terms, checksum"
_TRANSIENT_ERROR_CODES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)


class IndexCache:
    def __init__(self, root: Path) -> None:
        self.path = get_cache_directory("workspaces", str(root)) / f"methods-{FORMAT}.sqlite"

    def read(self) -> Iterator[tuple[str, IndexedFile]]:
        """Yield each cached path with its file, or nothing if any row is corrupt."""
        rows = []
        with self._suppress_errors(), self._connect() as database:
            rows = _read_verified_rows(database)
        while rows:
            key, stat_signature, metadata, terms, _ = rows.pop()
            path = json.loads(key)
            yield path, _decode_file(path, stat_signature, metadata, terms)

    def write(self, changes: Mapping[str, IndexedFile | None]) -> None:
        """Store `changes` in one transaction. A value of None deletes the path's row."""
        with self._suppress_errors(), self._connect() as database, database:
            for path, file in changes.items():
                key = json.dumps(path)  # A file name need not be valid Unicode.
                if file is None:
                    database.execute("DELETE FROM files WHERE path = ?", [key])
                else:
                    row = (key, file.stat_signature, *_encode_file(file))
                    database.execute(
                        "REPLACE INTO files VALUES (?, ?, ?, ?, ?)", (*row, _compute_checksum(*row))
                    )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=1)) as database:
            database.execute(
                f"CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, {_COLUMNS})"
            )
            yield database

    @contextmanager
    def _suppress_errors(self) -> Iterator[None]:
        """Ignore errors, and delete a corrupt database so that the next write creates a new one."""
        with suppress(OSError):
            try:
                yield
            except (sqlite3.Error, ValueError, TypeError) as error:
                primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if primary_code not in _TRANSIENT_ERROR_CODES:
                    self.path.unlink()


def _read_verified_rows(database: sqlite3.Connection) -> list[Any]:
    # SQLite checks its b-trees, but has no checksums for the values in them.
    if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("integrity_check failed")
    rows = database.execute(f"SELECT path, {_COLUMNS} FROM files").fetchall()
    if any(_compute_checksum(*values) != checksum for *values, checksum in rows):
        raise sqlite3.DatabaseError("row checksum mismatch")
    return rows


def _compute_checksum(key: str, stat_signature: str, metadata: str, terms: bytes) -> int:
    return zlib.crc32(terms, zlib.crc32("\n".join([key, stat_signature, metadata]).encode()))


def _encode_file(file: IndexedFile) -> tuple[str, bytes]:
    """Return the `metadata` and `terms` columns. The path is stored once, as the row's key."""
    profiles = [profile._replace(path="") for profile in file.profiles]
    metadata = [profiles, list(map(len, file.terms)), file.types]
    terms = b"".join(method_terms.astype("<i4").tobytes() for method_terms in file.terms)
    return json.dumps(metadata, separators=(",", ":")), terms


def _decode_file(path: str, stat_signature: str, metadata: str, terms: bytes) -> IndexedFile:
    profiles, term_counts, types = json.loads(metadata)
    all_terms = np.frombuffer(terms, "<i4")
    return IndexedFile(
        stat_signature,
        [intern_strings(MethodProfile(*fields)._replace(path=path)) for fields in profiles],
        [all_terms[start:end] for start, end in pairwise(accumulate(term_counts, initial=0))],
        [
            JavaType(name, Span(*span), modifiers, *map(tuple, lists))
            for name, span, modifiers, *lists in types
        ],
    )
