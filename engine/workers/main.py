"""The entry point of a worker process: a priority queue of jobs, with cooperative preemption."""

import heapq
import os
import pickle
import signal
import threading
import traceback
from concurrent.futures import Future
from typing import Any

from ...common.errors import InputError
from .client import NO_PROGRESS, Job, Progress
from .stdio import claim_standard_streams


class _JobCancelledError(Exception):
    pass


class _Scheduler:
    def __init__(self) -> None:
        self._input, self._output = claim_standard_streams()
        self._constructor_call = pickle.load(self._input)
        self._service: object | None = None
        self._queue: list[Job] = []
        self._running_jobs: list[Job] = []
        self._active_job_ids: set[int] = set()
        self._last_progress: tuple[int, Progress] | None = None
        self._queue_condition = threading.Condition()
        self._output_lock = threading.Lock()

    def receive_messages(self) -> None:
        try:
            while True:
                kind, value = pickle.load(self._input)
                with self._queue_condition:
                    if kind == "cancel":
                        self._active_job_ids.discard(value)
                    else:
                        self._active_job_ids.add(value.job_id)
                        heapq.heappush(self._queue, value)
                    self._queue_condition.notify()
        finally:
            os._exit(0)  # The parent has exited, so nothing would read a result.

    def run_jobs(self) -> None:
        while True:
            self._run_job(self._pop_job())

    def report_progress(self, progress: Progress) -> None:
        """Run the jobs of higher priority, and abort the current job if it was cancelled."""
        job = self._running_jobs[-1]
        while self._queue and self._queue[0].priority < job.priority:
            self._run_job(self._pop_job())
        if job.job_id not in self._active_job_ids:
            raise _JobCancelledError
        if progress != NO_PROGRESS and self._last_progress != (job.job_id, progress):
            self._last_progress = job.job_id, progress
            self._send_reply("progress", job.job_id, progress)

    def _pop_job(self) -> Job:
        with self._queue_condition:
            self._queue_condition.wait_for(lambda: self._queue)
            return heapq.heappop(self._queue)

    def _run_job(self, job: Job) -> None:
        self._running_jobs.append(job)
        try:
            if job.job_id in self._active_job_ids:
                result = job.method(self._get_service(), *job.args, **job.kwargs)
                if isinstance(result, Future):
                    result.add_done_callback(lambda future: self._send_outcome(job.job_id, future))
                else:
                    self._send_reply("result", job.job_id, result)
        except _JobCancelledError:
            pass
        except InputError as error:
            self._send_reply("error", job.job_id, error)
        except Exception as error:
            traceback.print_exc()
            self._send_reply("error", job.job_id, InputError(f"the worker failed: {error!r}"))
        finally:
            self._running_jobs.pop()
            self._active_job_ids.discard(job.job_id)

    def _get_service(self) -> object:
        """Construct the service inside a job, so that the caller receives a constructor's error."""
        if self._service is None:
            service_class, args, kwargs = self._constructor_call
            self._service = service_class(self.report_progress, *args, **kwargs)
        return self._service

    def _send_outcome(self, job_id: int, future: Future[Any]) -> None:
        error = future.exception()
        self._send_reply("error" if error else "result", job_id, error or future.result())

    def _send_reply(self, kind: str, job_id: int, value: object) -> None:
        data = pickle.dumps((kind, job_id, value))
        try:
            with self._output_lock:
                self._output.write(data)
                self._output.flush()
        except OSError:
            os._exit(0)  # The parent has exited.


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops this process.
    try:
        scheduler = _Scheduler()
    except EOFError, pickle.UnpicklingError:  # The parent exited before it sent the service class.
        raise SystemExit from None
    threading.Thread(target=scheduler.receive_messages, daemon=True).start()
    scheduler.run_jobs()
