"""The index file: key-feature vectors grouped by method name, each with an `IndexEntry`."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...common.atomic_write import atomic_replace
from ...common.errors import InputError
from ...syntax.languages import LANGUAGES
from ...syntax.subtokens import split_lowercase
from .types import IndexEntry, RepositoryInfo, get_path_language

FORMAT = 2
"""Format 2 adds `language_ids`. Format 1 holds only Java."""
INDEX_FILE = "index.npz"
_ARRAY_FIELDS = {
    "vectors": "vectors",
    "name_starts": "name_starts",
    "entries": "entries",
    "entry_starts": "entry_starts",
    "centroids": "centroids",
    "cells": "list_ids",
    "languages": "language_ids",
}
"""The `IndexFile` field for each stored array."""


def get_name_key(name: str) -> str:
    """Return the key that groups names with the same subtokens."""
    return " ".join(split_lowercase(name))


@dataclass(frozen=True)
class IndexFile:
    model_fingerprint: str
    """The fingerprint of the model whose key features these are."""
    origins: list[RepositoryInfo]
    names: list[str]
    """The sorted, distinct name keys."""
    name_starts: NDArray[np.int64]
    """The first row of each name, followed by the row count."""
    vectors: NDArray[np.int8]
    entries: NDArray[np.uint8]
    """The concatenated JSON entries, which `get_entry` decodes on demand."""
    entry_starts: NDArray[np.int64]
    centroids: NDArray[np.float32]
    list_ids: NDArray[np.int32]
    """The IVF list (nearest centroid) of each vector. Both arrays are empty in a flat index."""
    language_ids: NDArray[np.int8]
    """The index in `LANGUAGES` of each row's language."""

    @staticmethod
    def from_entries(
        model_fingerprint: str,
        origins: list[RepositoryInfo],
        entries: Sequence[IndexEntry],
        vectors: NDArray[np.int8],
    ) -> IndexFile:
        """Build a flat index, where `vectors[i]` is the embedding of `entries[i]`."""
        keys = [get_name_key(entry.name) for entry in entries]
        order = sorted(range(len(entries)), key=keys.__getitem__)
        starts = {keys[row]: index for index, row in reversed(list(enumerate(order)))}
        names = sorted(starts)
        encoded = [json.dumps(entries[row], separators=(",", ":")).encode() for row in order]
        return IndexFile(
            model_fingerprint,
            origins,
            names,
            name_starts=np.array([*map(starts.get, names), len(order)]),
            vectors=vectors[order],
            entries=np.frombuffer(b"".join(encoded), np.uint8),
            entry_starts=np.cumsum([0, *map(len, encoded)]),
            centroids=np.zeros((0, vectors.shape[1]), np.float32),
            list_ids=np.zeros(0, np.int32),
            language_ids=np.array(
                [LANGUAGES.index(get_path_language(entries[row].path)) for row in order], np.int8
            ),
        )

    def get_entry(self, row: int) -> IndexEntry:
        start, end = self.entry_starts[row : row + 2]
        name, origin, path, line, features, ranges = json.loads(self.entries[start:end].tobytes())
        return IndexEntry(name, origin, path, line, features, list(map(tuple, ranges)))

    def save(self, path: Path) -> None:
        header = {"format": FORMAT, "weights": self.model_fingerprint}
        header |= {"origins": self.origins, "names": self.names}
        arrays = {key: getattr(self, field) for key, field in _ARRAY_FIELDS.items()}
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        with atomic_replace(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    @staticmethod
    def open(path: Path, model_fingerprint: str, recovery_hint: str) -> IndexFile:
        """Read the index of the model with `model_fingerprint`. Errors end in `recovery_hint`."""
        if not path.exists():
            raise InputError(f"{path.parent}: this model has no index; {recovery_hint}")
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                if header["format"] not in (1, FORMAT):
                    raise InputError(f"{path}: format {header['format']} needs a newer namelens")
                if header["weights"] != model_fingerprint:
                    raise InputError(
                        f"{path}: this index belongs to other weights; {recovery_hint}"
                    )
                origins = [RepositoryInfo(*fields) for fields in header["origins"]]
                stored = dict(archive)
                if header["format"] == 1:
                    stored["languages"] = np.zeros(len(stored["vectors"]), np.int8)
                arrays = {field: stored[key] for key, field in _ARRAY_FIELDS.items()}
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"{path}: the file is corrupt; {recovery_hint}") from error
        return IndexFile(model_fingerprint, origins, header["names"], **arrays)
