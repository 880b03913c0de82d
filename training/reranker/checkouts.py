"""Checks out the held-out projects, so that they are indexed like a user's workspace."""

from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from ...common.errors import InputError
from ...common.git import find_clone, list_files, read_blobs
from ...engine.parsed_file import ParsedFile
from ...syntax.functions import Function
from ...syntax.languages import detect_language
from ...workspace.file_discovery import find_source_files
from ..corpus.records import Corpus, Record

MethodInFile = tuple[ParsedFile, Function]


@dataclass(frozen=True)
class Checkout:
    repository: str
    root: Path

    @cached_property
    def parsed_files(self) -> dict[str, ParsedFile]:
        """The Java files by relative path, except unreadable ones and those over a limit."""
        parsed_files: dict[str, ParsedFile] = {}
        for path in find_source_files(self.root):
            if detect_language(path) == "java":
                with suppress(InputError):
                    source = ParsedFile.read_java(path)
                    _ = source.functions, source.types  # lazy properties that check the limits
                    parsed_files[path.relative_to(self.root).as_posix()] = source
        return parsed_files

    @cached_property
    def eligible_methods(self) -> list[MethodInFile]:
        """The methods that `check` may flag."""
        return [
            (source, method)
            for source in self.parsed_files.values()
            for method in source.functions
            if source.is_lint_eligible(method)
        ]

    def locate_records(self, records: Iterable[Record]) -> dict[Record, MethodInFile]:
        """Map those `records` that belong to this repository to their parsed methods."""
        read_source = cache(ParsedFile.read_java)
        methods: dict[Record, MethodInFile] = {}
        for record in records:
            if record.repository == self.repository:
                source = read_source(self.root / record.path)
                methods[record] = source, source.find_function(record.name, record.line)
        return methods


def add_checkout_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of a script that runs a model on checkouts."""
    parser.add_argument("corpus", type=Path, help="corpus directory")
    parser.add_argument("clones", type=Path, help="directory with clones of the held-out projects")
    parser.add_argument("checkouts", type=Path, help="directory in which to check them out")
    parser.add_argument("--model", default="default", help="bundled model or model directory")


def find_split_clones(
    corpus: Corpus, split: str, clone_directories: Sequence[Path]
) -> Iterator[tuple[str, Path, str]]:
    """Yield the repository name, clone path and commit of each Java project in `split`."""
    for project in corpus.description["projects"]:
        if (project["language"], project["split"]) == ("java", split):
            repository, commit = project["repository"], project["commit"]
            if (clone := find_clone(repository, commit, clone_directories)) is None:
                raise InputError(f"no clone of {repository} contains commit {commit}")
            yield repository, clone, commit


def check_out_split(
    corpus: Corpus, split: str, clone_directories: Sequence[Path], output_directory: Path
) -> Iterator[Checkout]:
    """Yield a checkout of each Java project in `split`, reusing those in `output_directory`."""
    for repository, clone, commit in find_split_clones(corpus, split, clone_directories):
        root = output_directory.resolve() / repository.replace("/", "+")
        if not root.exists():
            temporary_root = root.with_name(f"{root.name}.partial")
            check_out_commit(clone, commit, temporary_root, {})
            temporary_root.rename(root)
        yield Checkout(repository, root)


def check_out_commit(
    clone: Path, commit: str, root: Path, current_blobs: Mapping[str, str]
) -> dict[str, str]:
    """Update `root` to the Java files of `commit`, and return their blob IDs by path.

    `current_blobs` is the previous result for `root`. Unchanged files are not rewritten.
    """
    # Test directories are detected relative to the repository root, which `.git` marks.
    (root / ".git").mkdir(parents=True, exist_ok=True)
    blobs = {
        path: blob
        for path, blob in list_files(clone, commit).items()
        if detect_language(path) == "java" and ".." not in Path(path).parts
    }
    for path in current_blobs.keys() - blobs.keys():
        (root / path).unlink()
    changed = {path: blob for path, blob in blobs.items() if current_blobs.get(path) != blob}
    for path, data in zip(changed, read_blobs(clone, changed.values()), strict=True):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data or b"")
    return blobs
