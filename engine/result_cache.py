"""The results that a session has received from its worker, for each version of a file."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import batched
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..syntax.functions import Function
from .parsed_file import ParsedFile
from .prediction_cache import LruCache
from .workers.client import Priority

type SubmitJob[Result] = Callable[
    [ParsedFile, Sequence[Function], Priority], asyncio.Future[list[Result]]
]


class _PendingResult[Result](NamedTuple):
    priority: Priority
    job: asyncio.Future[list[Result]]
    position: int


class ResultCache[Result]:
    """Any edit can change a function's context, so a result is current for one version only."""

    def __init__(self, submit_job: SubmitJob[Result], job_size: int) -> None:
        """`submit_job` gets at most `job_size` functions, and resolves to one result for each."""
        self._submit_job, self._job_size = submit_job, job_size
        self._latest = LruCache[object, Result]()
        self.invalidate()

    def invalidate(self) -> None:
        """Mark every result and every running job as stale."""
        # The inner keys are `Function.name_start`.
        self._current = WeakKeyDictionary[ParsedFile, dict[int, Result]]()
        self._pending = WeakKeyDictionary[ParsedFile, dict[int, _PendingResult[Result]]]()

    def get_current(self, source: ParsedFile, function: Function) -> Result | None:
        return self._current.get(source, {}).get(function.name_start)

    def get_latest(self, source: ParsedFile, function: Function) -> Result | None:
        """Return the current result or, failing that, a stale one for the same function text."""
        return self.get_current(source, function) or self._latest.get(_get_key(source, function))

    def create_writer(self, source: ParsedFile) -> Callable[[Function, Result], None]:
        """Return a function that stores results. After `invalidate`, it stores them as stale."""
        current = self._current.setdefault(source, {})

        def store_result(function: Function, result: Result) -> None:
            current[function.name_start] = result
            self._latest.put(_get_key(source, function), result)

        return store_result

    async def get(
        self, source: ParsedFile, functions: Sequence[Function], priority: Priority
    ) -> list[Result]:
        """Return the current result for each function, and submit jobs for the missing ones."""
        current, pending = (
            self._current.setdefault(source, {}),
            self._pending.setdefault(source, {}),
        )
        missing = [function for function in functions if function.name_start not in current]
        unsubmitted = [
            function
            for function in missing
            if (entry := pending.get(function.name_start)) is None or entry.priority > priority
        ]
        for batch in batched(unsubmitted, self._job_size, strict=False):
            self._start_job(source, batch, priority)
        for function, entry in [(function, pending[function.name_start]) for function in missing]:
            # Other requests may await the same job, so cancelling this one must not cancel it.
            results = await asyncio.shield(entry.job)
            current.setdefault(function.name_start, results[entry.position])
        return [current[function.name_start] for function in functions]

    def _start_job(
        self, source: ParsedFile, functions: Sequence[Function], priority: Priority
    ) -> None:
        store_result, pending = self.create_writer(source), self._pending[source]
        job = self._submit_job(source, functions, priority)
        for position, function in enumerate(functions):
            pending[function.name_start] = _PendingResult(priority, job, position)

        def finish_job(_: object) -> None:
            for function in functions:
                pending.pop(function.name_start, None)
            if not job.cancelled() and job.exception() is None:
                for function, result in zip(functions, job.result(), strict=True):
                    store_result(function, result)

        job.add_done_callback(finish_job)


def _get_key(source: ParsedFile, function: Function) -> object:
    return source.path, function.language, function.class_name, function.text
