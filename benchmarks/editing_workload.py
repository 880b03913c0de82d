"""Timed editor actions on the files of a real project, for the benchmarks of the server."""

import asyncio
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from namelens.engine.parsed_file import ParsedFile
from namelens.syntax.functions import Function
from reporting import time_awaitable
from server_client import ServerClient

FOREGROUND_SETTINGS = {
    "commentLens": False,
    "misleadingNames": False,
    "inlayHints": "on",
    "ownViews": True,
}
"""Without background jobs, the server requests a lens refresh only after indexing.

`time_explanation` needs the last two settings.
"""

INDEXING_TIMEOUT_SECONDS = 600
_METHODS_PER_LENS_FILE = 50


class Workload(NamedTuple):
    lens_files: list[ParsedFile]
    explained_methods: list[tuple[ParsedFile, Function]]


def create_workload(paths: Sequence[Path], file_count: int, method_count: int) -> Workload:
    """Select the `file_count` files whose size is closest to 50 methods, and a seeded sample."""
    sources = list(map(ParsedFile.read_java, paths))
    methods = [(source, method) for source in sources for method in source.functions]
    sources.sort(key=lambda source: abs(len(source.functions) - _METHODS_PER_LENS_FILE))
    return Workload(sources[:file_count], random.Random(0).sample(methods, method_count))


async def request_first_lenses(client: ServerClient, directory: Path) -> None:
    """Open an unsaved file in `directory`, which loads the model and starts indexing."""
    client.open_document(directory / "Unsaved.java", "class Unsaved { int f() { return size; } }")
    await _request_nonempty_lenses(client)


async def wait_until_indexed(client: ServerClient) -> None:
    """Wait for the next lens refresh of a server that runs with `FOREGROUND_SETTINGS`."""
    await asyncio.wait_for(client.lens_refreshes.get(), INDEXING_TIMEOUT_SECONDS)


async def time_lenses(client: ServerClient, source: ParsedFile) -> tuple[float, float]:
    """Return the seconds to the lenses of `source` after opening it, and after editing a method."""
    client.open_document(source.path, source.text)
    open_seconds = await time_awaitable(_request_nonempty_lenses(client))
    insert_statement(client, source.functions[len(source.functions) // 2])
    return open_seconds, await time_awaitable(_request_nonempty_lenses(client))


def insert_statement(client: ServerClient, function: Function) -> None:
    """Edit `function` in the open document: at its start, or in Python at its end."""
    if function.language == "python":
        client.insert_text(function.end, "; edited = 0")
    else:
        client.insert_text(client.text.index("{", function.name_end) + 1, " int edited = 0;")


async def time_explanation(
    client: ServerClient, source: ParsedFile, method: Function
) -> tuple[float, float | None]:
    """Return the seconds to the explanation of `method`, and to its region if one is sent.

    An untimed inlay hint first does for `method` what its code lens does.
    """
    client.open_document(source.path, source.text)
    await client.request_inlay_hints(method.name_start)
    client.region_times.clear()
    start_time = time.perf_counter()
    seconds = await time_awaitable(client.execute_command("explain", method.name_start))
    return seconds, client.region_times[0] - start_time if client.region_times else None


async def _request_nonempty_lenses(client: ServerClient) -> None:
    if not await client.request_lenses():
        raise RuntimeError(f"the server returned no code lenses for {client.uri}")
