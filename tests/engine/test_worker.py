import threading
from pathlib import Path

import pytest
from namelens.common.errors import InputError
from namelens.engine.workers.client import Priority, Worker
from noisy_service import NoisyService


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    worker = Worker(NoisyService)
    yield worker
    worker.stop()


def test_printing_and_exceptions_do_not_corrupt_protocol(worker):
    assert worker.call(Priority.NAMES, NoisyService.to_upper, "a").result(20) == "A"
    with pytest.raises(InputError, match="KeyError"):
        worker.call(Priority.NAMES, NoisyService.raise_error).result(20)
    assert worker.call(Priority.NAMES, NoisyService.to_upper, "b").result(20) == "B"


def test_higher_priority_preempts_and_cancellation_unblocks_queue(worker):
    is_running = threading.Event()
    endless_job = worker.call_with_progress(
        Priority.EXPLANATION, lambda _: is_running.set(), NoisyService.loop_forever
    )
    assert is_running.wait(20)
    background_job = worker.call(Priority.BACKGROUND, NoisyService.to_upper, "late")
    assert worker.call(Priority.NAMES, NoisyService.to_upper, "now").result(20) == "NOW"
    assert not background_job.done()
    endless_job.cancel()
    assert background_job.result(20) == "LATE"


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_receiver_exception_fails_call_and_restarts_worker(worker):
    endless_job = worker.call_with_progress(
        Priority.INTERACTIVE, lambda progress: 1 / progress, NoisyService.loop_forever
    )
    with pytest.raises(InputError, match="ended unexpectedly"):
        endless_job.result(10)
    assert worker.call(Priority.NAMES, NoisyService.to_upper, "a").result(20) == "A"


def test_module_in_working_directory_is_not_imported(worker, tmp_path, monkeypatch):
    (tmp_path / "heapq.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert worker.call(Priority.NAMES, NoisyService.to_upper, "a").result(20) == "A"
