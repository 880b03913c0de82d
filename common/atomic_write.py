"""Atomic file writes: after a crash or on a full disk, the original file is intact."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError


@contextmanager
def atomic_replace(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block raises no exception."""
    path = path.resolve()  # replace a symlink's target, not the symlink
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            _copy_owner(path, temporary_path)
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror})") from error
    finally:
        if temporary_path.exists():
            temporary_path.unlink()


def _copy_owner(source: Path, target: Path) -> None:
    """Give `target` the owner of `source`, so that a write by root keeps the user's ownership."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, source.stat().st_uid, source.stat().st_gid)


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_replace(path) as temporary_path:
        temporary_path.write_bytes(data)


def rewrite_file(path: Path, data: bytes) -> None:
    """Write a user's file, keeping its hard links, owner and extended attributes."""
    try:
        if not path.exists() or _is_replaceable(path):
            write_atomically(path, data)
        else:
            _overwrite_with_backup(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{path}: cannot write it ({error.strerror})") from error


def _is_replaceable(path: Path) -> bool:
    """Whether replacing the inode of `path` preserves its links, owner and extended attributes.

    Python can list extended attributes only on Linux.
    """
    if sys.platform != "linux":
        return False
    status = path.stat()
    can_keep_owner = os.geteuid() == 0 or (
        status.st_uid == os.geteuid() and status.st_gid in (os.getegid(), *os.getgroups())
    )
    try:
        return status.st_nlink == 1 and can_keep_owner and not os.listxattr(path)
    except OSError:
        return False


def _overwrite_with_backup(path: Path, data: bytes) -> None:
    """A failed write is rolled back. After a kill or a failed rollback, the backup remains."""
    original = path.read_bytes()
    descriptor, backup_name = tempfile.mkstemp(".backup", f".{path.name}.", path.parent)
    os.close(descriptor)
    backup = Path(backup_name)
    is_intact = True
    try:
        _overwrite_file(backup, original)
        is_intact = False
        _overwrite_file(path, data)
        is_intact = True
    finally:
        if not is_intact:
            _restore_backup(path, original, backup)
        backup.unlink()


def _restore_backup(path: Path, original: bytes, backup: Path) -> None:
    try:
        if path.read_bytes() != original:
            _overwrite_file(path, original)
    except OSError as error:
        message = f"{path}: cannot write it ({error.strerror}); the original is in {backup}"
        raise InputError(message) from error


def _overwrite_file(path: Path, data: bytes) -> None:
    # Truncating last keeps the blocks allocated that a rollback needs on a full disk.
    with path.open("rb+") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
