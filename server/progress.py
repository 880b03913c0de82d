"""Work-done progress ($/progress), with cancellation."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from .state import Server

_REPORT_INTERVAL_SECONDS = 0.2
_CREATE_TIMEOUT_SECONDS = 1


@asynccontextmanager
async def report_progress(
    server: Server, title: str, token: lsp.ProgressToken | None, cancellable: bool = True
) -> AsyncIterator[Callable[[int], None]]:
    """Show progress during the block, and yield a callback that takes the variant count.

    `token` is the request's work-done token; if it is None, one is created. If `cancellable`,
    the client's cancel button cancels the current task.
    """
    progress = server.work_done_progress
    if token is None and server.supports("window.work_done_progress"):
        with suppress(JsonRpcException, TimeoutError):
            new_token = str(uuid.uuid4())
            await asyncio.wait_for(progress.create_async(new_token), _CREATE_TIMEOUT_SECONDS)
            token = new_token
    if token is None:
        yield lambda variant_count: None
        return
    progress.begin(token, lsp.WorkDoneProgressBegin(title=title, cancellable=cancellable))
    task = asyncio.current_task()
    progress.tokens[token].add_done_callback(lambda _: cancellable and task and task.cancel())
    last_report_time = time.monotonic()

    def on_progress(variant_count: int) -> None:
        nonlocal last_report_time
        now = time.monotonic()
        if token in progress.tokens and now - last_report_time > _REPORT_INTERVAL_SECONDS:
            last_report_time = now
            message = f"{variant_count} variants evaluated"
            progress.report(token, lsp.WorkDoneProgressReport(message=message))

    try:
        yield on_progress
    finally:
        progress.end(token, lsp.WorkDoneProgressEnd())
