"""Finds the methods that differ from those at a git revision."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..common.encoding import decode_source
from ..common.errors import InputError
from ..common.git import read_blobs, run_git
from ..syntax.extraction import find_definitions_and_declarations
from ..syntax.functions import Function
from ..syntax.java.lexer import TOKEN
from ..syntax.languages import list_suffixes
from ..syntax.masking import strip_comments
from ..workspace.file_discovery import find_repository_root


class _Difference(NamedTuple):
    """The differences between a repository's working tree and the revision."""

    tree: str | None
    """None if every file is new."""
    previous_paths: dict[str, str]
    """The path at the revision of each changed file."""
    tracked: set[str]


class ChangeDetector:
    """Ignores changes of layout, comments and line endings, and moved files."""

    def __init__(self, revision: str) -> None:
        self._revision = revision
        self._get_repository_root = cache(_get_repository_root)
        self._get_difference = cache(lambda root: _compute_difference(root, revision))

    def __reduce__(self) -> tuple[type[ChangeDetector], tuple[str]]:
        return ChangeDetector, (self._revision,)

    def filter_changed(
        self, path: Path, methods: list[Function], compare_docs: bool = False
    ) -> list[Function]:
        """Return the changed `methods`. With `compare_docs`, a changed doc comment counts too."""
        if not methods:
            return []
        path = path.resolve()
        root = self._get_repository_root(path.parent)
        tree, previous_paths, tracked = self._get_difference(root)
        if tree is None:
            return methods
        relative_path = path.relative_to(root).as_posix()
        if relative_path in tracked and relative_path not in previous_paths:
            return []
        [data] = read_blobs(root, [f"{tree}:{previous_paths.get(relative_path, relative_path)}"])

        def get_key(method: Function) -> tuple[object, ...]:
            doc = method.doc if compare_docs else None
            return _normalize_tokens(method), *(doc or "").split()

        try:
            text, language = decode_source(data or b"").text, methods[0].language
            previous_keys = set(
                map(get_key, chain(*find_definitions_and_declarations(text, language)))
            )
        except InputError:
            previous_keys = set()
        return [method for method in methods if get_key(method) not in previous_keys]


def get_pre_commit_revision(file_names: Sequence[str]) -> str | None:
    """The base revision of the pre-commit run that passed `file_names`; None for whole files."""
    directory = Path.cwd()
    if from_ref := os.environ.get("PRE_COMMIT_FROM_REF"):
        to_ref = os.environ.get("PRE_COMMIT_TO_REF") or "HEAD"
        try:
            return _decode_output(
                run_git(directory, "merge-base", "--end-of-options", from_ref, to_ref)
            ).strip()
        except InputError:  # a shallow clone has no merge base; pre-commit falls back likewise
            return from_ref
    if "GIT_INDEX_FILE" in os.environ:  # set by `git commit`
        return "HEAD"
    # pre-commit does not signal --all-files, but then it passes unchanged files, or all files.
    paths = {Path(name).as_posix() for name in file_names}
    staged = _decode_output(run_git(directory, "diff", "--cached", "--name-only", "-z")).split("\0")
    patterns = (f":(icase)*{suffix}" for suffix in list_suffixes())
    tracked = _decode_output(run_git(directory, "ls-files", "-z", "--", *patterns)).split("\0")[:-1]
    return "HEAD" if paths.issubset(staged) and not paths.issuperset(tracked) else None


def _get_repository_root(directory: Path) -> Path:
    return Path(
        _decode_output(run_git(directory, "rev-parse", "--show-toplevel")).rstrip("\r\n")
    ).resolve()


def _find_tree(root: Path, revision: str) -> str | None:
    with suppress(InputError):
        output = run_git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        return _decode_output(output).strip()
    return None


def _is_submodule(root: Path) -> bool:
    return bool(run_git(root, "rev-parse", "--show-superproject-working-tree").strip())


def _is_outer_revision(root: Path, parent: Path, current_root: Path | None) -> bool:
    """Whether the user's revision belongs to `parent`, the repository around `root`."""
    if current_root and current_root.is_relative_to(root):
        return False
    return bool(current_root and parent.is_relative_to(current_root)) or _is_submodule(root)


def _resolve_base_tree(root: Path, revision: str) -> str | None:
    """The tree that the repository at `root` had at `revision`, or None if it had none."""
    current_root, parent = find_repository_root(Path.cwd()), find_repository_root(root.parent)
    if parent and parent != root and _is_outer_revision(root, parent, current_root):
        parent_tree = _resolve_base_tree(parent, revision)
        with suppress(InputError):
            gitlink = f"{parent_tree}:{root.relative_to(parent).as_posix()}"
            commit = (
                parent_tree
                and _decode_output(run_git(parent, "rev-parse", "--verify", gitlink)).strip()
            )
            if commit:
                return _find_tree(root, commit)
        return None if _is_submodule(root) else _find_tree(root, revision)
    tree = _find_tree(root, revision)
    if tree is None and revision != "HEAD":  # before the first commit, every file is new
        raise InputError(f"{root}: there is no revision {revision}")
    return tree


def _compute_difference(root: Path, revision: str) -> _Difference:
    tree = _resolve_base_tree(root, revision)
    if tree is None:
        return _Difference(None, {}, set())
    fields = iter(
        _decode_output(run_git(root, "diff", "--name-status", "-z", "-M", tree, "--")).split("\0")[
            :-1
        ]
    )
    previous_paths: dict[str, str] = {}
    for status in fields:
        previous_path = next(fields)
        previous_paths[next(fields) if status[0] in "RC" else previous_path] = previous_path
    return _Difference(
        tree, previous_paths, set(_decode_output(run_git(root, "ls-files", "-z")).split("\0"))
    )


def _decode_output(output: bytes) -> str:
    return output.decode(errors="surrogateescape")  # as Python reads a file's name


def _normalize_tokens(method: Function) -> tuple[str, ...]:
    code = " ".join(strip_comments(method.text, method.language).split())
    # In Python, `//` is an operator.
    return tuple(code.split() if method.language == "python" else TOKEN.findall(code))
