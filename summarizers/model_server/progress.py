"""Lets a caller observe and cancel the requests that its model calls make."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

RequestCallback = Callable[[int, int], None]
"""Takes the numbers of completed and of pending requests. It may raise to cancel."""


@dataclass
class RequestWatcher:
    on_progress: RequestCallback
    completed_count: int = 0


_WATCHER: ContextVar[RequestWatcher] = ContextVar("request watcher")


@contextmanager
def watch_requests(on_progress: RequestCallback) -> Iterator[None]:
    """During the block, call `on_progress` repeatedly while this thread waits for a model server.

    The last call of each wait has no pending requests.
    """
    token = _WATCHER.set(RequestWatcher(on_progress))
    try:
        yield
    finally:
        _WATCHER.reset(token)


def get_watcher() -> RequestWatcher:
    return _WATCHER.get(None) or RequestWatcher(lambda *_: None)
