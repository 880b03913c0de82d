"""The projects of a corpus, from a manifest or a source directory."""

import csv
from dataclasses import dataclass
from pathlib import Path

from ...common.errors import InputError
from ...syntax.languages import LANGUAGES, Language

BUNDLED_MANIFEST = Path(__file__).with_name("manifest.tsv")
SPLITS = ("test", "valid", "train")
"""In priority order: a duplicated method is stored in the first split that contains it."""

MAX_METHODS_PER_PROJECT = 15_000

_JAVA_SMALL_SPLITS = dict(zip(("test", "validation", "training"), SPLITS, strict=True))
_COLUMNS = ("language", "split", "repository", "commit", "licence")


@dataclass(frozen=True)
class Project:
    language: Language
    split: str
    repository: str
    commit: str
    licence: str
    folder: str = ""
    """For a project without a commit, its path relative to the source directory."""


def find_projects(root: Path) -> list[Project]:
    """Return the projects of a Java-small layout, or else `root` itself, split by file."""
    if not all((root / subdirectory).is_dir() for subdirectory in _JAVA_SMALL_SPLITS):
        return [Project(language, "by file", root.resolve().name, "", "") for language in LANGUAGES]
    return [
        Project(
            "java",
            split,
            f"{subdirectory}/{project.name}",
            "",
            "",
            f"{subdirectory}/{project.name}",
        )
        for subdirectory, split in _JAVA_SMALL_SPLITS.items()
        for project in sorted((root / subdirectory).iterdir())
        if project.is_dir()
    ]


def read_manifest(path: Path) -> list[Project]:
    """Parse a tab-separated manifest. Raises `InputError` with the number of an invalid row."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path}: cannot read the manifest ({error})") from error
    projects: list[Project] = []
    for line_number, row in enumerate(rows, start=2):
        if not all(row.get(column) for column in _COLUMNS):
            raise InputError(f"{path}:{line_number}: expected tab-separated {', '.join(_COLUMNS)}")
        language, split, repository, commit, licence = (row[key].strip() for key in _COLUMNS)
        if language not in LANGUAGES or split not in SPLITS:
            raise InputError(
                f"{path}:{line_number}: expected a language in {', '.join(LANGUAGES)} and a split "
                f"in {', '.join(SPLITS)}, but found '{language}' and '{split}'"
            )
        if commit.startswith("-"):
            raise InputError(f"{path}:{line_number}: invalid commit '{commit}'")
        projects.append(Project(language, split, repository, commit, licence))
    return projects
