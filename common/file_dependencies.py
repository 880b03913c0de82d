"""Reports which files a computation depends on, so that a cached result can be validated.

`read_source`, `is_file` and `path_exists` report their argument.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

DependencyKind = Literal["file", "listing", "tree"]
"""A path's existence and content, a directory's entry names, or all source files under it."""

_observer = ContextVar[Callable[[DependencyKind, Path], None] | None]("observer", default=None)


def record_dependency(path: Path, kind: DependencyKind = "file") -> None:
    """Call this before reading `path`, and also if `path` may not exist."""
    if observer := _observer.get():
        observer(kind, path)


def is_file(path: Path) -> bool:
    """Return `path.is_file()`, and record the dependency."""
    record_dependency(path)
    return path.is_file()


def path_exists(path: Path) -> bool:
    """Return `path.exists()`, and record the dependency."""
    record_dependency(path)
    return path.exists()


@contextmanager
def observe_dependencies(observer: Callable[[DependencyKind, Path], None]) -> Iterator[None]:
    """Call `observer` for each `record_dependency` in the block."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)
