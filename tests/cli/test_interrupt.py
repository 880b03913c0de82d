"""Ctrl-C ends every command without a traceback."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

INTERRUPT_DURING_IMPORT = """
import signal, sys
from namelens.cli.main import main

class InterruptingFinder:
    def find_spec(self, name, *_):
        if name in ("typer", "pygls"):
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise {exception} from error

sys.meta_path.insert(0, InterruptingFinder())
main()
"""
INTERRUPT_DURING_WORKER_STARTUP = """
import os, signal
from namelens.engine.workers.workspace_service import WorkspaceIndexService
from namelens.engine.workers.client import Priority, Worker

signal.signal(signal.SIGINT, lambda *_: None)
result = Worker(WorkspaceIndexService, []).call(Priority.INTERACTIVE, WorkspaceIndexService.refresh, None)
os.killpg(0, signal.SIGINT)
print(result.result())
"""
PROCESS_OPTIONS = {
    "stdout": subprocess.PIPE,
    "stderr": subprocess.PIPE,
    "start_new_session": True,
    # A test runner that is a background job passes on SIG_IGN.
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}


def run_script(script, *arguments):
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], input=b"", timeout=60, **PROCESS_OPTIONS
    )


@pytest.mark.parametrize("command", ["serve", "--version"])
@pytest.mark.parametrize("exception", ["KeyboardInterrupt", "ImportError"])
def test_an_interrupted_import_prints_nothing(command, exception):
    result = run_script(INTERRUPT_DURING_IMPORT.format(exception=exception), command)
    assert (result.returncode, result.stderr) == (130, b"")


def test_a_starting_worker_does_not_receive_the_interrupt():
    result = run_script(INTERRUPT_DURING_WORKER_STARTUP)
    assert (result.stdout, result.stderr) == (b"False\n", b"")


def test_the_server_exits_while_stdin_is_open():
    request = b'{"jsonrpc": "2.0", "id": 1, "method": "shutdown"}'
    command = [sys.executable, "-m", "namelens.cli", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **PROCESS_OPTIONS) as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-Length")
        os.kill(server.pid, signal.SIGINT)
        assert server.wait(timeout=30) == -signal.SIGINT
        assert server.stderr.read() == b""
