"""The text of a corpus's source files, compressed in one SQLite database."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from ...common.errors import InputError
from ...syntax.languages import Language

SOURCES_FILE = "sources.sqlite"

FileKey = tuple[str, str]
"""A repository, and a path in it."""


def compress_text(text: str) -> bytes:
    return zlib.compress(text.encode(), level=3)


class SourceWriter:
    """Creates the database at `path`. It is complete after `close`."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path)
        self._connection.execute(
            "create table files (repository, path, language, text, primary key (repository, path))"
        )

    def add_files(self, repository: str, language: Language, files: Mapping[str, bytes]) -> None:
        """Store `files`, which maps each path to a result of `compress_text`."""
        rows = ((repository, path, language, data) for path, data in files.items())
        self._connection.executemany("insert or ignore into files values (?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._connection.commit()
        self._connection.close()


def read_project_files(
    corpus_directory: Path, repository: str, language: Language
) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each stored file of one project, sorted by path."""
    rows = _select_files(corpus_directory, "language", [(repository, language)])
    return ((path, text) for (_, path), text in rows)


def read_files(corpus_directory: Path, keys: Iterable[FileKey]) -> dict[FileKey, str]:
    """Return the text of each file in `keys`."""
    return dict(_select_files(corpus_directory, "path", dict.fromkeys(keys)))


def _select_files(
    corpus_directory: Path, column: str, keys: Iterable[tuple[str, str]]
) -> Iterator[tuple[FileKey, str]]:
    """Yield the files that match `keys`, each a repository and a value of `column`."""
    database = corpus_directory.absolute() / SOURCES_FILE
    query = f"select path, text from files where repository = ? and {column} = ? order by path"
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            for key in keys:
                for path, data in connection.execute(query, key):
                    yield (key[0], path), zlib.decompress(data).decode()
    except (sqlite3.Error, zlib.error) as error:
        raise InputError(
            f"{database}: missing or corrupt file; run `namelens corpus` again"
        ) from error
