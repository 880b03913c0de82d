"""Runs and times the `namelens` command, for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

NAMELENS_COMMAND = (sys.executable, "-m", "namelens.cli")
"""Runs the namelens of this interpreter."""


class CommandRun(NamedTuple):
    seconds: float
    stdout: str
    stderr: str


def create_environment(cache_directory: str | Path) -> dict[str, str]:
    """The download mirror is a missing local directory, so that no time includes the network."""
    mirror = Path(cache_directory, "mirror").absolute().as_uri()
    return os.environ | {"NAMELENS_CACHE": str(cache_directory), "NAMELENS_DOWNLOADS": mirror}


def time_command(
    arguments: Sequence[str | Path],
    cache_directory: str | Path,
    command: Sequence[str] = NAMELENS_COMMAND,
    stdin: str = "",
) -> CommandRun:
    """Run `command` with `arguments`, and raise if it fails. Only `check` may exit with 1."""
    start_time = time.perf_counter()
    process = subprocess.run(
        [*command, *arguments],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=create_environment(cache_directory),
        check=False,
    )
    seconds = round(time.perf_counter() - start_time, 2)
    if process.returncode not in ((0, 1) if arguments[0] == "check" else (0,)):
        raise RuntimeError(f"{arguments} exited with {process.returncode}: {process.stderr}")
    return CommandRun(seconds, process.stdout, process.stderr)
