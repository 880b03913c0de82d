"""Runs a command on many files: on every core, with a progress bar, and cached by content."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import LifoQueue
from typing import NamedTuple

from ..common.errors import InputError
from ..engine.api import Engine, open_engine
from ..engine.disk_cache import Dependencies, DependencyTracker, DiskCache, is_cacheable
from ..engine.parsed_file import get_skip_reason
from ..engine.workers.client import Priority, ProgressCallback, Worker
from .targets import Target, Targets
from .terminal import FileProgress

MIN_CHARACTERS_FOR_WORKERS = 200_000
"""Workers start after this much uncached text, so that a small input does not wait for them."""

_MAX_WORKERS = 16  # each one loads the model
_MAX_PENDING_FILES = 256


@dataclass(frozen=True)
class FileTask[Value]:
    """What a command computes for one file. Instances are pickled, and `repr` is a cache key."""

    def run(self, engine: Engine, target: Target) -> Value:
        raise NotImplementedError

    def is_forced(self, target: Target) -> bool:
        """Whether to process `target` even if it is test code or generated code."""
        return False

    @property
    def is_cacheable(self) -> bool:
        """Whether `record_dependency` reports everything that `run` reads."""
        return True


class _FileResult[Value](NamedTuple):
    value: Value | None = None
    function_count: int = 0
    skip_reason: str | None = None
    error: str | None = None
    """Why the file cannot be parsed, or has no function on the requested line."""


type _TrackedResult[Value] = tuple[_FileResult[Value], Dependencies]


class _TaskRunner[Value]:
    def __init__(self, engine: Engine, task: FileTask[Value]) -> None:
        self._engine, self._task, self._tracker = engine, task, DependencyTracker()

    def process_target(self, target: Target) -> _TrackedResult[Value]:
        return self._tracker.track(partial(self._run_task, target))

    def _run_task(self, target: Target) -> _FileResult[Value]:
        reason = None if self._task.is_forced(target) else get_skip_reason(target.source)
        if reason and not target.has_line_number:  # an invalid line number is always an error
            return _FileResult(skip_reason=reason)
        try:
            function_count = len(target.functions)
        except InputError as error:
            return _FileResult(error=str(error))
        value = None if reason else self._task.run(self._engine, target)
        return _FileResult(value, function_count, reason)


def _create_worker_runner[Value](
    _report_progress: ProgressCallback, model: str, task: FileTask[Value]
) -> _TaskRunner[Value]:
    os.environ["OMP_NUM_THREADS"] = "1"  # there is a worker for each core
    return _TaskRunner(Engine(None, model), task)


@contextmanager
def _open_worker_pool[Value](
    model: str, task: FileTask[Value], worker_count: int
) -> Iterator[Callable[[Target], Future[_TrackedResult[Value]]]]:
    """Yield a function that submits a target. A worker's process starts on its first target."""
    workers = [Worker(_create_worker_runner, model, task) for _ in range(worker_count)]
    idle_workers = LifoQueue[Worker[_TaskRunner[Value]]]()
    for worker in workers:
        idle_workers.put(worker)

    def process_target(target: Target) -> _TrackedResult[Value]:
        worker = idle_workers.get()
        try:
            return worker.call(Priority.INTERACTIVE, _TaskRunner.process_target, target).result()
        finally:
            idle_workers.put(worker)

    executor = ThreadPoolExecutor(worker_count)
    try:
        yield partial(executor.submit, process_target)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


def process_targets[Value](
    targets: Targets,
    task: FileTask[Value],
    model: str,
    roots: Sequence[Path] | None,
    modifies_files: bool = False,
) -> Generator[tuple[Target, Value]]:
    """Yield each target that is not skipped with its result, in order, and update the counts.

    If the caller `modifies_files`, results are not stored, since their dependencies are changing.
    """
    with ExitStack() as stack:
        runner = _TaskRunner(stack.enter_context(open_engine(model, roots)), task)
        is_local_model, cache = is_cacheable(model), None
        if is_local_model and task.is_cacheable:
            resolved_roots = [root.resolve() for root in roots or ()]
            cache = DiskCache[_FileResult[Value]](model, (task, resolved_roots))
            stack.callback(cache.evict_entries)
        # With a workspace, each worker would need a copy of the index.
        worker_count = 1 if roots or not is_local_model else _get_worker_count()
        submit_target = stack.enter_context(_open_worker_pool(model, task, worker_count))
        progress = FileProgress(len(targets.locations))
        pending: deque[tuple[Target, _FileResult[Value] | Future[_TrackedResult[Value]] | None]]
        pending, uncached_characters = deque(), 0

        def finish_target() -> Iterator[tuple[Target, Value]]:
            target, result = pending.popleft()
            if not isinstance(result, _FileResult):
                with progress.show():
                    result, dependencies = (
                        result.result() if result else runner.process_target(target)
                    )
                if cache and not modifies_files:
                    cache.put(target.cache_key, result, dependencies)
            progress.advance()
            if result.error:
                targets.report_unreadable(result.error)
            else:
                targets.count_file(result.function_count, result.skip_reason)
            if result.value is not None:
                yield target, result.value

        for location in targets.locations:
            # A file that is listed twice must be read after the caller has modified it.
            real_path = os.path.realpath(location[0])
            while modifies_files and any(item.real_path == real_path for item, _ in pending):
                yield from finish_target()
            if (target := targets.read_target(*location)) is None:
                continue
            result = cache.get(target.cache_key) if cache else None
            if result is None:
                if worker_count > 1 and uncached_characters >= MIN_CHARACTERS_FOR_WORKERS:
                    result = submit_target(target)
                uncached_characters += len(target.file.text)
            pending.append((target, result))
            while pending and (len(pending) > _MAX_PENDING_FILES or not _is_running(pending[0][1])):
                yield from finish_target()
        while pending:
            yield from finish_target()


def _is_running(result: object) -> bool:
    return isinstance(result, Future) and not result.done()


def _get_worker_count() -> int:
    return min(os.process_cpu_count() or 1, _MAX_WORKERS)
