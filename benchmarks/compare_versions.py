"""Speed and memory of this namelens and of a baseline version, side by side.

| Section   | Measures                                                                   |
|-----------|----------------------------------------------------------------------------|
| index     | The first start in the workspace; both versions run at the same time       |
| file      | Lenses and explanations without a workspace                                |
| workspace | The same with the workspace, and memory; runs `index` if it has not run    |
| check     | `check` with an empty cache, and again after one file has changed          |
| suggest   | `suggest --no-comments` with an empty cache                                |

The workspace is the corpus's Java projects, those of --split first. It stays in `directory` with
its index. Both servers get the same requests, and alternate in going first. Comment lenses and
diagnostics are off, so that neither server computes in the background while the other is timed.
"""

import asyncio
import json
import random
import shlex
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from pathlib import Path

from command_client import NAMELENS_COMMAND, time_command
from corpus_samples import create_parser, list_repositories, write_project
from editing_workload import (
    FOREGROUND_SETTINGS,
    Workload,
    create_workload,
    request_first_lenses,
    time_explanation,
    time_lenses,
    wait_until_indexed,
)
from namelens.training.corpus.records import Corpus
from reporting import report_result, summarize_latencies, time_awaitable
from server_client import ServerClient, start_server

_SECTIONS = ("index", "file", "workspace", "check", "suggest")
_SAMPLED_FILE_COUNT = 1000
_MEMORY_POLL_SECONDS = 0.1

type Commands = Mapping[str, Sequence[str]]
"""The command that runs each version: "namelens", then "baseline"."""


def select_projects(
    corpus: Corpus, split: str, min_method_count: int, output_directory: Path
) -> list[Path]:
    """Return the roots of projects that have `min_method_count` methods. Write the missing ones."""
    projects = [item for item in corpus.description["projects"] if item["language"] == "java"]
    roots: list[Path] = []
    method_count = 0
    for project in sorted(projects, key=lambda project: project["split"] != split):
        roots.append(output_directory / project["repository"].replace("/", "+"))
        if not roots[-1].exists():
            partial_root = Path(tempfile.mkdtemp(dir=output_directory))
            write_project(corpus, project["repository"], partial_root)
            partial_root.rename(roots[-1])
        method_count += project["methods"]
        if method_count >= min_method_count:
            break
    report_result("distinct methods, projects", [method_count, len(roots)])
    return roots


def list_files(roots: Sequence[Path]) -> list[Path]:
    return [path for root in roots for path in sorted(root.rglob("*.java"))]


def report_ratio(label: str, values: Mapping[str, float]) -> None:
    """Report `values`, with the ratio of the first to the second if there are two."""
    first, *others = values.values()
    report_result(label, dict(values) | ({"ratio": round(first / others[0], 2)} if others else {}))


def alternate_clients(
    clients: dict[str, ServerClient], request_index: int
) -> Iterator[tuple[str, ServerClient]]:
    """Iterate over the items of `clients`, in reverse for an odd `request_index`."""
    return reversed(clients.items()) if request_index % 2 else iter(clients.items())


def start_version(
    commands: Commands, label: str, roots: Sequence[Path], directory: Path
) -> AbstractAsyncContextManager[ServerClient]:
    cache_directory = directory / f"cache-{label}"
    return start_server(roots, [*commands[label], "serve"], cache_directory, **FOREGROUND_SETTINGS)


async def build_indexes(commands: Commands, roots: Sequence[Path], directory: Path) -> None:
    async def build_index(label: str) -> float:
        start_time = time.perf_counter()
        async with start_version(commands, label, roots, directory) as client:
            await request_first_lenses(client, roots[0])
            await wait_until_indexed(client)
        return round(time.perf_counter() - start_time, 1)

    seconds = dict(zip(commands, await asyncio.gather(*map(build_index, commands)), strict=True))
    report_ratio("index: seconds from launch to a complete index", seconds)


async def compare_servers(
    commands: Commands, workload: Workload, roots: Sequence[Path], directory: Path
) -> None:
    scope = "workspace" if roots else "file"
    async with AsyncExitStack() as stack:
        clients: dict[str, ServerClient] = {}
        startup_seconds: dict[str, float] = {}
        for label in commands:
            start_time = time.perf_counter()
            server = start_version(commands, label, roots, directory)
            client = clients[label] = await stack.enter_async_context(server)
            await request_first_lenses(client, directory)
            if roots:
                await wait_until_indexed(client)
            startup_seconds[label] = round(time.perf_counter() - start_time, 2)
        milestone = "the cached index" if roots else "the first lens"
        report_ratio(f"{scope}: seconds from launch to {milestone}", startup_seconds)
        await compare_latencies(clients, workload, scope)
        report_memory(clients, f"{scope}: resident memory of all processes, MB")
        source, method = workload.explained_methods[0]
        for client in clients.values():
            client.open_document(source.path, source.text)
            await client.execute_command("why", method.name_start)
        report_memory(clients, f"{scope}: with the index of training methods, MB")
        if roots:
            await compare_reindexing(clients, roots[0])


async def compare_latencies(
    clients: dict[str, ServerClient], workload: Workload, scope: str
) -> None:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for index, source in enumerate(workload.lens_files):
        for label, client in alternate_clients(clients, index):
            open_seconds, edit_seconds = await time_lenses(client, source)
            samples["lenses of a file"][label].append(open_seconds)
            samples["lenses after one edit"][label].append(edit_seconds)
    for index, (source, method) in enumerate(workload.explained_methods):
        for label, client in alternate_clients(clients, index):
            seconds, region_seconds = await time_explanation(client, source, method)
            samples["explanation"][label].append(seconds)
            if region_seconds is not None:
                samples["time to the region"][label].append(region_seconds)
    for metric, seconds_by_label in samples.items():
        summaries = {label: summarize_latencies(row) for label, row in seconds_by_label.items()}
        for statistic in ("median ms", "95th percentile ms"):
            values = {label: summary[statistic] for label, summary in summaries.items()}
            sample_count = len(seconds_by_label["namelens"])
            report_ratio(f"{scope}: {metric}, {statistic} of {sample_count}", values)


def report_memory(clients: dict[str, ServerClient], label: str) -> None:
    report_ratio(label, {key: item.measure_resident_megabytes() for key, item in clients.items()})


async def compare_reindexing(clients: dict[str, ServerClient], root: Path) -> None:
    """Create a file in `root`. The old and the new index coexist meanwhile, so memory peaks."""
    path = root / "Created.java"
    seconds: dict[str, float] = {}
    megabytes: dict[str, int] = defaultdict(int)
    path.write_text("class Created { int getTotal() { return total; } }", "utf-8")
    try:
        for label, client in clients.items():
            while not client.lens_refreshes.empty():
                client.lens_refreshes.get_nowait()
            client.notify_file_changed(path)
            task = asyncio.create_task(time_awaitable(wait_until_indexed(client)))
            while not (await asyncio.wait([task], timeout=_MEMORY_POLL_SECONDS))[0]:
                megabytes[label] = max(megabytes[label], client.measure_resident_megabytes())
            seconds[label] = round(task.result(), 1)
    finally:
        path.unlink()
    report_ratio("workspace: seconds from a new file to a lens refresh", seconds)
    report_ratio("workspace: peak memory meanwhile, MB", megabytes)


def compare_check(commands: Commands, roots: Sequence[Path]) -> None:
    """Only this version runs twice: the changed file is the one of median size."""
    paths = sorted(list_files(roots), key=lambda path: path.stat().st_size)
    path, arguments = paths[len(paths) // 2], ["check", "--json", *roots]
    content = path.read_bytes()
    with tempfile.TemporaryDirectory() as cache:
        runs = {key: time_command(arguments, cache, command) for key, command in commands.items()}
        try:
            path.write_bytes(content + b"\n// changed\n")
            second_run = time_command(arguments, cache)
        finally:
            path.write_bytes(content)
    if second_run.stdout != runs["namelens"].stdout:
        raise RuntimeError("the cached findings differ from those of the first run")
    report_result("check", second_run.stderr.strip())
    report_ratio("check: seconds, cold", {label: run.seconds for label, run in runs.items()})
    report_result("check: seconds after one file changed", second_run.seconds)


def compare_suggest(commands: Commands, roots: Sequence[Path]) -> None:
    """The rates include startup."""
    rates: dict[str, float] = {}
    for label, command in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            run = time_command(["suggest", "--json", "--no-comments", *roots], cache, command)
        method_count = sum(bool(json.loads(line)["names"]) for line in run.stdout.splitlines())
        report_result(f"suggest: methods, seconds of {label}", [method_count, run.seconds])
        rates[label] = round(method_count / run.seconds)
    report_ratio("suggest: methods per second", rates)


def main() -> None:
    parser = create_parser(__doc__, reads_model=False)
    parser.add_argument("baseline", type=shlex.split, help="the command of the other version")
    parser.add_argument("directory", type=Path, help="keeps the workspace between runs")
    parser.add_argument("--only", nargs="+", choices=_SECTIONS, default=_SECTIONS[1:])
    parser.add_argument("--size", type=int, default=100_000, help="methods in the workspace")
    parser.add_argument("--check-size", type=int, default=20_000, help="methods for `check`")
    parser.add_argument("--suggest-size", type=int, default=3000, help="methods for `suggest`")
    parser.add_argument("--files", type=int, default=9, help="files whose lenses are timed")
    parser.add_argument("--methods", type=int, default=40, help="methods that are explained")
    arguments = parser.parse_args()
    commands = {"namelens": NAMELENS_COMMAND, "baseline": arguments.baseline}
    directory, sections = arguments.directory.resolve(), set(arguments.only)
    directory.mkdir(parents=True, exist_ok=True)

    def select_roots(method_count: int) -> list[Path]:
        return select_projects(arguments.corpus, arguments.split, method_count, directory)

    if not sections.isdisjoint(("index", "file", "workspace")):
        roots = select_roots(arguments.size)
        is_indexed = all((directory / f"cache-{label}/workspaces").exists() for label in commands)
        if "index" in sections or ("workspace" in sections and not is_indexed):
            asyncio.run(build_indexes(commands, roots, directory))
        paths = list_files(roots[: len(list_repositories(arguments.corpus, arguments.split))])
        paths = random.Random(0).sample(paths, min(len(paths), _SAMPLED_FILE_COUNT))
        workload = create_workload(paths, arguments.files, arguments.methods)
        report_result(
            "methods per lens file", [len(item.functions) for item in workload.lens_files]
        )
        for section, section_roots in (("file", []), ("workspace", roots)):
            if section in sections:
                asyncio.run(compare_servers(commands, workload, section_roots, directory))
    if "check" in sections:
        compare_check(commands, select_roots(arguments.check_size))
    if "suggest" in sections:
        compare_suggest(commands, select_roots(arguments.suggest_size))


if __name__ == "__main__":
    main()
