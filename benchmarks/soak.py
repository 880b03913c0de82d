"""One server with a workspace, under mixed requests, edits, cancellations and killed workers.

The exit status is 1 if a request timed out or failed with an internal error.
"""

import asyncio
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from corpus_samples import create_parser, sample_files, write_files
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from reporting import report_result
from server_client import ServerClient, start_server

_FILE_COUNT = 60
_KILL_COUNT = 4
_MEMORY_SAMPLE_COUNT = 10
_REQUESTS_PER_FILE = 50
_EDIT_PROBABILITY = 0.2
_MAX_PENDING_REQUESTS = 6
_REQUEST_TIMEOUT_SECONDS = 120
_CANCEL_DELAY_SECONDS = 0.01
_INSERTIONS = ("int count = 1;", "if (", "é😀", '"', "/*", "\r\n", "}", "stream.close();")
_REQUEST_WEIGHTS = {
    "lenses": 30,
    "hover": 30,
    "actions": 20,
    "completions": 10,
    "cancelled explain": 5,
    "insertComment": 1.5,
    "rename": 1.5,
    "suggestComment": 0.7,
    "explain": 0.7,
    "documentFile": 0.3,
    "why": 0.3,
}
_EXPECTED_ERRORS = {
    lsp.LSPErrorCodes.RequestCancelled: "cancelled",
    lsp.LSPErrorCodes.RequestFailed: "rejected with a reason",
}


class SoakTest:
    def __init__(self, client: ServerClient, paths: Sequence[Path]) -> None:
        self._client, self._paths = client, paths
        self._rng = random.Random(0)
        self.outcomes: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.resident_megabytes: list[int] = []
        self.kill_count = 0

    async def send_requests(self, request_count: int) -> None:
        """Send `request_count` requests, with kills and memory samples at even intervals."""
        kill_interval = max(1, request_count // _KILL_COUNT)
        memory_interval = max(1, request_count // _MEMORY_SAMPLE_COUNT)
        pending: set[asyncio.Task[None]] = set()
        for index in range(request_count):
            if index % _REQUESTS_PER_FILE == 0:
                await asyncio.gather(*pending)
                self._client.open_document(path := self._rng.choice(self._paths))
                self._client.notify_file_changed(path)
            if self._rng.random() < _EDIT_PROBABILITY:
                self._client.insert_text(self._sample_offset(), self._rng.choice(_INSERTIONS))
            if (index + 1) % memory_interval == 0:
                self.resident_megabytes.append(self._client.measure_resident_megabytes())
            if index % kill_interval == kill_interval // 2:
                self._kill_random_worker()
            pending.add(asyncio.create_task(self._record_request(index)))
            if len(pending) >= _MAX_PENDING_REQUESTS:
                done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
        await asyncio.gather(*pending)

    def _kill_random_worker(self) -> None:
        if workers := self._client.get_process_tree()[1:]:
            with suppress(psutil.NoSuchProcess):
                self._rng.choice(workers).kill()
                self.kill_count += 1

    def _sample_offset(self) -> int:
        """Return a random offset that is not inside a CRLF, where LSP has no position."""
        text = self._client.text
        offset = self._rng.randrange(1, len(text))
        return offset - text.startswith("\r\n", offset - 1)

    def _send_request(self, kind: str, index: int) -> Awaitable[object]:
        client, offset = self._client, self._sample_offset()
        match kind:
            case "lenses":
                return client.request_lenses()
            case "hover":
                return client.request_hover(offset)
            case "actions":
                return client.request_actions(offset)
            case "completions":
                return client.request_completions(offset)
            case "cancelled explain":
                request_id = f"soak {index}"
                asyncio.get_running_loop().call_later(
                    _CANCEL_DELAY_SECONDS, client.cancel_request, lsp.CancelParams(id=request_id)
                )
                return client.execute_command("explain", offset, request_id)
            case _:
                return client.execute_command(kind, offset)

    async def _record_request(self, index: int) -> None:
        [kind] = self._rng.choices(list(_REQUEST_WEIGHTS), list(_REQUEST_WEIGHTS.values()))
        try:
            await asyncio.wait_for(self._send_request(kind, index), _REQUEST_TIMEOUT_SECONDS)
            self.outcomes["answered"] += 1
        except TimeoutError:
            self.failures[f"{kind}: no response in {_REQUEST_TIMEOUT_SECONDS} seconds"] += 1
        except JsonRpcException as error:
            if error.code in _EXPECTED_ERRORS and "the worker failed" not in error.message:
                self.outcomes[_EXPECTED_ERRORS[error.code]] += 1
            else:
                self.failures[f"{kind}: {error}"] += 1


async def run_soak_test(paths: Sequence[Path], request_count: int, model: str) -> SoakTest:
    async with start_server([paths[0].parent], model=model) as client:
        soak_test = SoakTest(client, paths)
        await soak_test.send_requests(request_count)
    return soak_test


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--requests", type=int, default=10_000, help="number of requests")
    arguments = parser.parse_args()
    texts = sample_files(arguments.corpus, arguments.split, _FILE_COUNT)
    with tempfile.TemporaryDirectory() as directory:
        paths = write_files(texts, Path(directory).resolve())
        soak_test = asyncio.run(run_soak_test(paths, arguments.requests, arguments.model))
    report_result(f"{arguments.requests} requests", soak_test.outcomes)
    report_result("failures", soak_test.failures)
    report_result("workers killed", soak_test.kill_count)
    report_result("resident memory of all processes over time, MB", soak_test.resident_megabytes)
    sys.exit(1 if soak_test.failures else 0)


if __name__ == "__main__":
    main()
