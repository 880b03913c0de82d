"""Builds a stored corpus from a manifest or a source directory."""

import csv
import gzip
import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...common.atomic_write import atomic_replace, write_atomically
from ...common.errors import InputError
from ...common.git import fetch_commit, find_clone
from ...syntax.languages import LANGUAGES
from ..parallel import map_in_processes
from ..progress import Progress, ignore_progress
from .extraction import ExtractionResult, extract_project, is_evaluable
from .manifest import MAX_METHODS_PER_PROJECT, SPLITS, Project, find_projects, read_manifest
from .records import DESCRIPTION_FILE, FORMAT_VERSION, Corpus, Record, get_split_path, stable_hash
from .sources import SOURCES_FILE, SourceWriter


def build_corpus(
    source: Path,
    output_directory: Path,
    clone_directories: Sequence[Path] = (),
    max_methods: int = MAX_METHODS_PER_PROJECT,
    progress: Progress = ignore_progress,
) -> Corpus:
    """Write the corpus of `source`, a manifest or a source directory, and return it.

    A manifest's project is fetched unless `clone_directories` contain its commit. Extraction of a
    training project stops after the file in which it reaches `max_methods`.
    """
    if source.is_dir():
        projects = find_projects(source)
    else:
        projects = sorted(read_manifest(source), key=lambda project: SPLITS.index(project.split))

    def locate_project(project: Project) -> Path:
        if not project.commit:
            return source / project.folder
        return _find_or_fetch_clone(project, output_directory / "clones", clone_directories)

    calls = ((project, locate_project(project), max_methods) for project in projects)
    project_statistics: list[dict[str, Any]] = []
    with ExitStack() as stack:
        writer = _CorpusWriter(output_directory, stack)
        for result in map_in_processes(extract_project, calls):
            project_statistics.append(writer.add_project(result))
            progress("Reading projects", len(project_statistics), len(projects))
        if not writer.method_counts:
            raise InputError(f"{source}: no methods found")
    description = {
        "format": FORMAT_VERSION,
        "fingerprint": writer.digest.hexdigest(),
        "cap": max_methods,
        "methods": writer.method_counts,
        "comment_only_methods": writer.comment_only_counts,
        "projects": project_statistics,
        "folder": str(source.resolve()) if source.is_dir() else "",
    }
    write_atomically(
        output_directory / DESCRIPTION_FILE, json.dumps(description, indent=1).encode()
    )
    return Corpus.open(output_directory)


def _find_or_fetch_clone(
    project: Project, fetch_directory: Path, clone_directories: Sequence[Path]
) -> Path:
    clone = find_clone(project.repository, project.commit, [*clone_directories, fetch_directory])
    return clone or fetch_commit(
        f"https://github.com/{project.repository}.git",
        project.commit,
        fetch_directory / project.repository.replace("/", "+"),
    )


class _CorpusWriter:
    """Stores each distinct method once, in the first split that contains it."""

    def __init__(self, directory: Path, stack: ExitStack) -> None:
        def create_temporary_path(path: Path) -> Path:
            return stack.enter_context(atomic_replace(path))

        self.method_counts: Counter[str] = Counter()
        self.comment_only_counts: Counter[str] = Counter()
        self.digest = hashlib.blake2b(digest_size=8)
        self._split_files: dict[tuple[str, str], gzip.GzipFile] = {}
        for language in LANGUAGES:
            for split in SPLITS:
                path = create_temporary_path(get_split_path(directory, language, split))
                file = stack.enter_context(gzip.open(path, "wb", compresslevel=3))
                self._split_files[language, split] = file
        status_path = create_temporary_path(directory / "files.tsv")
        status_file = stack.enter_context(status_path.open("w", encoding="utf-8", newline=""))
        self._status_writer = csv.writer(status_file, delimiter="\t")
        self._status_writer.writerow(("repository", "path", "verdict"))
        sources_path = create_temporary_path(directory / SOURCES_FILE)
        self._sources = stack.enter_context(closing(SourceWriter(sources_path)))
        # An unnamed SQLite database is a temporary file, so memory does not grow with the corpus.
        self._seen = stack.enter_context(closing(sqlite3.connect("")))
        self._seen.execute("create table seen (fingerprint integer primary key)")

    def add_project(self, result: ExtractionResult) -> dict[str, Any]:
        """Write the project's new methods and its files, and return its entry for `corpus.json`."""
        project = result.project
        method_count = 0
        for split, fingerprint, record in _assign_splits(result):
            if self._seen.execute("insert or ignore into seen values (?)", [fingerprint]).rowcount:
                line = json.dumps(record._asdict()).encode() + b"\n"
                self._split_files[project.language, split].write(line)
                self.digest.update(line)
                counts = self.comment_only_counts if record.is_comment_only else self.method_counts
                counts[f"{project.language}-{split}"] += 1
                method_count += not record.is_comment_only
            else:
                result.skipped_counts["duplicate"] += 1
        self._sources.add_files(project.repository, project.language, result.compressed_files)
        for data in result.compressed_files.values():
            self.digest.update(data)
        statuses = result.file_statuses
        self._status_writer.writerows((project.repository, *row) for row in statuses.items())
        return asdict(project) | {
            "methods": method_count,
            "skipped_methods": result.skipped_counts,
            "files": Counter(statuses.values()),
        }


def _assign_splits(result: ExtractionResult) -> Iterator[tuple[str, int, Record]]:
    """Return (split, fingerprint, record) tuples. A project without a split is split by file."""
    split = result.project.split
    all_methods = [*result.methods, *result.comment_only_methods]
    if split in SPLITS:
        return ((split, fingerprint, record) for fingerprint, record in all_methods)
    language = result.project.language
    paths = {record.path for _, record in result.methods if is_evaluable(record, language)}
    held_out_count = max(1, len(paths) // 10) if len(paths) >= 3 else 0
    held_out_paths = sorted(paths, key=stable_hash)[: 2 * held_out_count]
    splits = {path: SPLITS[rank // held_out_count] for rank, path in enumerate(held_out_paths)}
    methods = (
        (splits.get(record.path, "train"), fingerprint, record)
        for fingerprint, record in all_methods
    )
    return iter(sorted(methods, key=lambda method: SPLITS.index(method[0])))
