"""An asynchronous client of an `Engine` that runs in a worker process."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from itertools import batched
from pathlib import Path
from typing import Concatenate

from ..explain.explainer import RegionCallback
from ..syntax.functions import Function
from .api import Engine
from .doc_comments import GeneratedComment
from .model_server import ServerAnswer
from .parsed_file import ParsedFile
from .result_cache import ResultCache
from .results import ExplainResult, Finding, ModelResult, NameResult, Suggestion
from .workers.client import Priority, Progress, Worker

_NAMES_PER_JOB = 64
_COMMENTS_PER_JOB = 4  # A job for names has to wait for the running job.

type VariantCountCallback = Callable[[int], None]


class Session:
    """Each coroutine calls the `Engine` method of the same name, and can be cancelled."""

    def __init__(
        self,
        model: str,
        roots: Sequence[Path] = (),
        get_unsaved_files: Callable[[], Iterable[ParsedFile]] = list,
    ) -> None:
        """`get_unsaved_files` returns the open files whose text may differ from that on disk."""
        self.roots, self._get_unsaved_files = roots, get_unsaved_files
        self._worker = Worker(Engine, model, roots)
        self.name_cache = self._create_name_cache(is_brief=False)
        self.brief_name_cache = self._create_name_cache(is_brief=True)
        """For code lenses and inlay hints, which show no alternatives."""
        self.comment_cache = ResultCache[Suggestion](
            lambda source, functions, priority: self._call(
                priority, Engine.suggest_comments, source, functions, self._unsaved_files
            ),
            _COMMENTS_PER_JOB,
        )

    async def wait_until_ready(self) -> None:
        await self._call(Priority.NAMES, Engine.wait_until_ready)

    def refresh_index(self, changed_paths: Sequence[Path] | None = None) -> asyncio.Future[bool]:
        """Submit `Engine.refresh_workspace` now. The future tells whether the index changed."""
        job = self._worker.call(Priority.NAMES, Engine.refresh_workspace, changed_paths)
        return asyncio.wrap_future(job)

    def invalidate(self) -> None:
        """Mark all results as stale. The worker predicts again only where an input has changed."""
        self.name_cache.invalidate()
        self.brief_name_cache.invalidate()
        self.comment_cache.invalidate()

    async def revalidate_comments(self, source: ParsedFile, functions: Sequence[Function]) -> None:
        """Make each stale comment of `functions` current again if its input is unchanged."""
        cache = self.comment_cache
        stale = [
            function
            for function in functions
            if cache.get_latest(source, function) and not cache.get_current(source, function)
        ]
        if not stale:
            return
        store_result = cache.create_writer(source)
        comments = await self._call(
            Priority.NAMES, Engine.get_cached_comments, source, stale, self._unsaved_files
        )
        for function, comment in zip(stale, comments, strict=True):
            if comment:
                store_result(function, comment)

    async def document(self, source: ParsedFile, function: Function) -> list[GeneratedComment]:
        """Return the doc comment that the user has requested for `function`."""
        return await self._call(
            Priority.INTERACTIVE,
            Engine.document,
            source,
            [function],
            self._unsaved_files,
            include_all=True,
        )

    async def document_file(self, source: ParsedFile) -> list[GeneratedComment]:
        """Return the comments that `Engine.document` offers for all functions of `source`."""
        comments: list[GeneratedComment] = []
        for batch in batched(source.documentable_functions, _COMMENTS_PER_JOB, strict=False):
            comments += await self._call(
                Priority.INTERACTIVE, Engine.document, source, batch, self._unsaved_files
            )
        return comments

    async def ask(self, source: ParsedFile, function: Function, model: str) -> ServerAnswer:
        return await self._call(
            Priority.SERVER_REQUEST, Engine.ask, source, function, self._unsaved_files, model=model
        )

    async def check(self, source: ParsedFile, functions: Sequence[Function]) -> list[Finding]:
        if not functions:
            return []  # Without starting the worker.
        return await self._call(
            Priority.BACKGROUND, Engine.check, source, functions, self._unsaved_files
        )

    async def explain(
        self,
        source: ParsedFile,
        method: Function,
        on_progress: VariantCountCallback,
        *,
        on_region: RegionCallback | None = None,
        comment: bool = False,
        thorough: bool = False,
        against: str | None = None,
        model_server: str | None = None,
    ) -> ExplainResult:
        """With `model_server`, a model directory, explain that model's prediction."""
        result = await self._call_with_progress(
            _get_explanation_priority(model_server),
            on_progress,
            on_region,
            Engine.explain,
            source,
            method,
            self._unsaved_files,
            comment=comment,
            thorough=thorough,
            against=against,
            model=model_server,
        )
        if model_server is None:
            self._store_explained_result(source, method, result)
        return result

    async def why(
        self,
        source: ParsedFile,
        method: Function,
        on_progress: VariantCountCallback,
        *,
        on_region: RegionCallback | None = None,
        thorough: bool = False,
    ) -> ExplainResult:
        result = await self._call_with_progress(
            Priority.EXPLANATION,
            on_progress,
            on_region,
            Engine.why,
            source,
            method,
            self._unsaved_files,
            thorough=thorough,
        )
        self._store_explained_result(source, method, result)
        return result

    async def compare(
        self,
        source: ParsedFile,
        method: Function,
        on_progress: VariantCountCallback,
        model_server: str | None = None,
    ) -> list[ModelResult]:
        """With `model_server`, a model directory, return only that model's result."""
        return await self._call_with_progress(
            _get_explanation_priority(model_server),
            on_progress,
            None,
            Engine.compare,
            source,
            method,
            self._unsaved_files,
            models=[model_server] if model_server else [],
        )

    async def summarize(self, text: str) -> str:
        return await self._call(Priority.INTERACTIVE, Engine.summarize, text)

    @property
    def is_worker_stopped(self) -> bool:
        return not self._worker.is_running

    def stop(self) -> None:
        self._worker.stop()

    def stop_idle_workers(self, idle_seconds: float) -> None:
        """Free the workers' memory. Received results stay, and the next call restarts them."""
        if self._worker.idle_seconds > idle_seconds:
            self._worker.stop()

    @property
    def _unsaved_files(self) -> list[ParsedFile]:
        return list(self._get_unsaved_files()) if self.roots else []

    def _create_name_cache(self, is_brief: bool) -> ResultCache[NameResult]:
        return ResultCache[NameResult](
            lambda source, methods, priority: self._call(
                priority,
                Engine.suggest_names,
                source,
                methods,
                self._unsaved_files,
                is_brief=is_brief,
            ),
            _NAMES_PER_JOB,
        )

    def _store_explained_result(
        self, source: ParsedFile, method: Function, result: ExplainResult
    ) -> None:
        """Make lenses and hovers show the prediction that was explained."""
        if result.name_result:
            for cache in (self.name_cache, self.brief_name_cache):
                cache.create_writer(source)(method, result.name_result)
        else:
            self.comment_cache.create_writer(source)(method, result.suggestions[0])

    def _call[**P, Result](
        self,
        priority: Priority,
        method: Callable[Concatenate[Engine, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> asyncio.Future[Result]:
        return asyncio.wrap_future(self._worker.call(priority, method, *args, **kwargs))

    def _call_with_progress[**P, Result](
        self,
        priority: Priority,
        on_progress: VariantCountCallback,
        on_region: RegionCallback | None,
        method: Callable[Concatenate[Engine, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> asyncio.Future[Result]:
        """Both callbacks run on the event loop."""
        loop = asyncio.get_running_loop()

        def forward_progress(progress: Progress) -> None:
            if isinstance(progress, int):
                loop.call_soon_threadsafe(on_progress, progress)
            elif on_region:
                loop.call_soon_threadsafe(on_region, progress)

        job = self._worker.call_with_progress(priority, forward_progress, method, *args, **kwargs)
        return asyncio.wrap_future(job)


def _get_explanation_priority(model_server: str | None) -> Priority:
    return Priority.SERVER_EXPLANATION if model_server else Priority.EXPLANATION
