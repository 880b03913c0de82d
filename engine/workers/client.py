"""Runs a service object in a child process, and returns a future for each method call.

A call names its method by reference, so the type checker verifies the arguments and the result:

    worker = Worker(ExampleService, "default")
    future = worker.call(Priority.INTERACTIVE, ExampleService.find_nearest, explanation)
"""

import contextlib
import itertools
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from enum import IntEnum
from queue import SimpleQueue
from typing import Any, Concatenate, NamedTuple, overload

from ...common.errors import InputError
from ...syntax.positions import Span

type Progress = int | list[Span]
"""A count, such as that of an explanation's variants so far, or the explanation's region."""

type ProgressCallback = Callable[[Progress], None]

NO_PROGRESS = -1
"""A report that only lets the worker preempt or cancel the job."""


class Priority(IntEnum):
    """Lower values run first, and preempt a running job whenever that job reports progress."""

    NAMES = 0
    INTERACTIVE = 1
    EXPLANATION = 2
    BACKGROUND = 3
    # A job that waits for a model server yields to all local work.
    SERVER_REQUEST = 4
    SERVER_EXPLANATION = 5


class Job(NamedTuple):
    """One call of a service method. Jobs sort by priority, and then in submission order."""

    priority: Priority
    job_id: int
    method: Callable[..., object]
    args: tuple[object, ...]
    kwargs: dict[str, object]


class _PendingCall(NamedTuple):
    future: Future[Any]
    on_progress: ProgressCallback | None


class _ServiceClient[Service]:
    @overload
    def call[**P, Result](
        self,
        priority: Priority,
        method: Callable[Concatenate[Service, P], Future[Result]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Future[Result]: ...

    @overload
    def call[**P, Result](
        self,
        priority: Priority,
        method: Callable[Concatenate[Service, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Future[Result]: ...

    def call(
        self, priority: Priority, method: Callable[..., object], *args: object, **kwargs: object
    ) -> Future[Any]:
        """Run `method` in the child process. If it returns a future, that future is awaited there.

        Cancelling the returned future stops the job at its next progress report.
        """
        return self._submit(priority, method, args, kwargs, None)

    def call_with_progress[**P, Result](
        self,
        priority: Priority,
        on_progress: ProgressCallback,
        method: Callable[Concatenate[Service, P], Result],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> Future[Result]:
        """Like `call`. `on_progress` receives the job's progress reports on a background thread."""
        return self._submit(priority, method, args, kwargs, on_progress)

    def _submit(
        self,
        priority: Priority,
        method: Callable[..., object],
        args: tuple[object, ...],
        kwargs: dict[str, object],
        on_progress: ProgressCallback | None,
    ) -> Future[Any]:
        raise NotImplementedError


class Worker[Service](_ServiceClient[Service]):
    """Starts its process on the first call, and restarts it on the next call after it exits."""

    def __init__[**P](
        self,
        service_class: Callable[Concatenate[ProgressCallback, P], Service],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """The child process calls `service_class` with a progress callback and the arguments."""
        self._constructor_call = (service_class, args, kwargs)
        self._process: WorkerProcess[Service] | None = None
        self._last_call_time = time.monotonic()

    def ensure_started(self) -> WorkerProcess[Service]:
        """Return the running process, after starting one if there is none."""
        if self._process is None or self._process.has_exited:
            self._process = WorkerProcess(self._constructor_call)
        return self._process

    @property
    def is_running(self) -> bool:
        return self._process is not None and not self._process.has_exited

    @property
    def idle_seconds(self) -> float:
        """The time since the last call, or 0 while a call is pending."""
        is_busy = self._process is not None and self._process.has_pending_calls
        return 0.0 if is_busy else time.monotonic() - self._last_call_time

    def stop(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None

    def _submit(
        self,
        priority: Priority,
        method: Callable[..., object],
        args: tuple[object, ...],
        kwargs: dict[str, object],
        on_progress: ProgressCallback | None,
    ) -> Future[Any]:
        self._last_call_time = time.monotonic()
        return self.ensure_started()._submit(priority, method, args, kwargs, on_progress)


class WorkerProcess[Service](_ServiceClient[Service]):
    """One child process. After it exits, every call fails with `InputError`."""

    def __init__(self, constructor_call: object) -> None:
        # -P keeps the working directory off sys.path, where a user's numpy.py would be imported.
        command = [sys.executable, "-P", "-m", f"{__package__}.main"]
        # A separate process group keeps Ctrl-C from a worker that cannot ignore SIGINT yet.
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._pending_calls: dict[int, _PendingCall] = {}
        self._is_disconnected = False
        self._lock = threading.Lock()
        self._job_ids = itertools.count()
        # Only the sender thread writes to the pipe, so a full pipe never blocks a caller.
        self._send_queue: SimpleQueue[object] = SimpleQueue()
        self._send_queue.put(constructor_call)
        for target in (self._send_messages, self._receive_replies):
            threading.Thread(target=target, daemon=True).start()

    @property
    def has_exited(self) -> bool:
        return self._is_disconnected or self._child.poll() is not None

    @property
    def has_pending_calls(self) -> bool:
        return bool(self._pending_calls)

    def stop(self) -> None:
        self._child.kill()

    def _submit(
        self,
        priority: Priority,
        method: Callable[..., object],
        args: tuple[object, ...],
        kwargs: dict[str, object],
        on_progress: ProgressCallback | None,
    ) -> Future[Any]:
        job_id = next(self._job_ids)
        future: Future[Any] = Future()
        with self._lock:
            self._pending_calls[job_id] = _PendingCall(future, on_progress)
            is_disconnected = self._is_disconnected
        future.add_done_callback(lambda _: self._remove_call(job_id, future))
        self._send_queue.put(("call", Job(priority, job_id, method, args, kwargs)))
        if is_disconnected:
            self._fail_pending_calls()
        return future

    def _remove_call(self, job_id: int, future: Future[Any]) -> None:
        self._pending_calls.pop(job_id, None)
        if future.cancelled():
            self._send_queue.put(("cancel", job_id))

    def _send_messages(self) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError), self._child.stdin as pipe:
            while (message := self._send_queue.get()) is not None:
                pickle.dump(message, pipe)
                pipe.flush()

    def _receive_replies(self) -> None:
        assert self._child.stdout
        try:
            with (
                contextlib.suppress(EOFError, OSError, pickle.UnpicklingError),
                self._child.stdout as pipe,
            ):
                while True:
                    self._dispatch_reply(*pickle.load(pipe))
        finally:  # After any exception, no pending future may stay unresolved.
            with self._lock:
                self._is_disconnected = True
            self._send_queue.put(None)
            self._child.kill()
            self._child.wait()
            self._fail_pending_calls()

    def _dispatch_reply(self, kind: str, job_id: int, value: Any) -> None:
        call = self._pending_calls.get(job_id)
        if call is None:
            return
        with contextlib.suppress(InvalidStateError):  # Another thread cancelled the future.
            if kind == "result":
                call.future.set_result(value)
            elif kind == "error":
                call.future.set_exception(value)
            elif call.on_progress:
                call.on_progress(value)

    def _fail_pending_calls(self) -> None:
        for job_id in list(self._pending_calls):
            error = InputError("the namelens worker process ended unexpectedly; try again")
            self._dispatch_reply("error", job_id, error)
