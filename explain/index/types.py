"""Index records: the location and key-feature subtokens of a training method, never its code."""

from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import quote

from ...syntax.languages import Language, detect_language

MatchKind = Literal["workspace", "same-name", "name-words", "features-only"]

MATCH_DESCRIPTIONS: dict[MatchKind, str] = {
    "workspace": "in this workspace",
    "same-name": "named like the prediction",
    "name-words": "named like part of the prediction",
    "features-only": "similar key features only",
}

SourceRange = tuple[int, int, int, int]
"""Line, column, end line and end column, from zero, within the method's text."""


def get_path_language(path: str) -> Language:
    """Return the language of the indexed file at `path`."""
    return detect_language(path) or "java"


class RepositoryInfo(NamedTuple):
    repository: str
    commit: str
    """Empty for a source directory that is not a Git repository."""
    licence: str
    directory: str = ""
    """The path of such a directory."""


class IndexEntry(NamedTuple):
    name: str
    origin: int
    """An index into `IndexFile.origins`."""
    path: str
    line: int
    features: list[str]
    ranges: list[SourceRange]


@dataclass(frozen=True)
class Example:
    """A search result: a method whose key features are similar to the query's."""

    name: str
    match: MatchKind
    similarity: float
    features: list[str]
    ranges: list[SourceRange]
    origin: RepositoryInfo
    path: str
    line: int

    @property
    def language(self) -> Language:
        return get_path_language(self.path)

    @property
    def url(self) -> str | None:
        repository, commit, *_ = self.origin
        if not commit:
            return None
        return f"https://github.com/{quote(f'{repository}/blob/{commit}/{self.path}')}#L{self.line}"
