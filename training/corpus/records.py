"""The stored form of a corpus: one gzipped JSON-lines file per language and split."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...common.errors import InputError
from ...syntax.languages import Language

FORMAT_VERSION = 3
"""Format 2 adds the source files, `Record.doc`, and undocumented Python and C++ functions.
Format 3 adds the records that are `is_comment_only`, and `Record.doc` for Python and C++."""
DESCRIPTION_FILE = "corpus.json"


class Record(NamedTuple):
    """One method. The field names are keys in the stored JSON."""

    repository: str
    path: str
    line: int
    name: str
    code: str
    comment: str | None
    is_override: bool
    inherited: str | None = None
    """For an override without a summary, that of the method it implements."""
    doc: str | None = None
    """The doc comment as written."""
    is_comment_only: bool = False
    """A Java constructor or a method without a body, which is never an example of a name."""


def get_split_path(directory: Path, language: str, split: str) -> Path:
    return directory / f"{language}-{split}.jsonl.gz"


@dataclass(frozen=True)
class Corpus:
    directory: Path
    description: dict[str, Any]

    @staticmethod
    def open(directory: Path) -> "Corpus":
        path = directory / DESCRIPTION_FILE
        try:
            description = json.loads(path.read_bytes())
            version = description["format"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{directory}: not a corpus; create one with `namelens corpus`"
            ) from error
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{path}: corpus format {version} needs a newer namelens; "
                f"this one reads formats 1 to {FORMAT_VERSION}"
            )
        return Corpus(directory, description)

    @property
    def fingerprint(self) -> str:
        return self.description["fingerprint"]

    @property
    def has_context(self) -> bool:
        """Whether the source files are stored, from which a record's context is rebuilt."""
        return self.description["format"] >= 2

    @property
    def training_projects(self) -> list[dict[str, Any]]:
        projects = self.description["projects"]
        return [
            project
            for project in projects
            if project["split"] not in ("valid", "test") and project["methods"]
        ]

    @property
    def training_sources(self) -> list[str]:
        """One ID per training project, equal across corpora that have the same methods of it."""
        cap = self.description["cap"]
        return [
            f"{project['repository']}@{project['commit'][:12] or self.fingerprint}:{cap}"
            for project in self.training_projects
        ]

    def _read_lines(self, language: Language, split: str) -> Iterator[bytes]:
        path = get_split_path(self.directory, language, split)
        try:
            with gzip.open(path) as file:
                yield from file
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path}: corrupt file; run `namelens corpus` again") from error

    def read_records(
        self, language: Language, split: str, with_comment_only: bool = False
    ) -> Iterator[Record]:
        """Stream the records of one language and split, grouped by project."""
        records = (Record(**json.loads(line)) for line in self._read_lines(language, split))
        return (record for record in records if with_comment_only or not record.is_comment_only)


def stable_hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
