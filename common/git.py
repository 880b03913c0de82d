"""Runs git, and reads files at a commit without a working tree."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .errors import InputError


def _get_environment() -> dict[str, str]:
    """Omit the variables that git sets in a hook, which would override `git -C`."""
    return {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }


def run_git(directory: Path, *arguments: str) -> bytes:
    try:
        result = subprocess.run(
            # core.fsmonitor would run a program that the repository's configuration names.
            ["git", "-c", "core.fsmonitor=", "-C", directory, *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=_get_environment(),
        )
    except OSError as error:
        raise InputError(f"cannot run git ({error.strerror})") from error
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"{directory}: git {arguments[0]} failed: {cause}")
    return result.stdout


def _has_commit(directory: Path, commit: str) -> bool:
    try:
        run_git(directory, "cat-file", "-e", f"{commit}^{{commit}}")
    except InputError:
        return False
    return True


def find_clone(repository: str, commit: str, roots: Sequence[Path]) -> Path | None:
    """Return a clone at or just under `owner/name`, `owner+name` or `name` that has `commit`."""
    names = (repository, repository.replace("/", "+"), repository.rpartition("/")[2])
    candidates = [
        root / f"{name}{suffix}" for root in roots for name in names for suffix in ("", ".git")
    ]
    for candidate in filter(Path.is_dir, candidates):
        for directory in (candidate, *sorted(candidate.iterdir())):
            is_repository = (directory / ".git").exists() or (directory / "HEAD").is_file()
            if is_repository and _has_commit(directory, commit):
                return directory
    return None


def fetch_commit(url: str, commit: str, directory: Path) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    run_git(directory, "init", "--bare", "--quiet")
    run_git(directory, "fetch", "--quiet", "--depth=1", "--", url, commit)
    return directory


def list_files(clone: Path, commit: str) -> dict[str, str]:
    """Return the blob ID of each regular file at `commit`, by path."""
    entries = run_git(clone, "ls-tree", "-r", "-z", commit).decode(errors="replace").split("\0")
    rows = (entry.partition("\t") for entry in entries if entry.startswith("100"))
    return {path: metadata.split()[2] for metadata, _, path in rows}


def read_blobs(clone: Path, blobs: Iterable[str]) -> Iterator[bytes | None]:
    """Yield the contents of each blob, or None if `clone` lacks it."""
    command = ["git", "-C", clone, "cat-file", "--batch"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_get_environment()
    ) as process:
        assert process.stdin and process.stdout
        for blob in blobs:
            process.stdin.write(blob.encode(errors="surrogateescape") + b"\n")
            process.stdin.flush()
            header = process.stdout.readline().split()
            is_present = len(header) == 3 and header[1] == b"blob"
            yield process.stdout.read(int(header[2]) + 1)[:-1] if is_present else None
