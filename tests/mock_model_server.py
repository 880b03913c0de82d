"""An OpenAI-compatible server on loopback, with configurable replies and faults."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

TOKEN_LOG_PROBABILITY = -0.25
WAIT_TIMEOUT_SECONDS = 120
REMOTE_URL = "https://models.example.invalid/v1"
"""For consent tests only. No test allows a request to it."""


def reply_by_rule(prompt):
    """A name is `fetchWidth` if the code has `return width`, and otherwise `perform`."""
    *lines, question = prompt.splitlines()
    match = re.search(r"return (?!oov)(?:self\.)?([a-z]+)", "\n".join(lines))
    if question == "Name:":
        return f"fetch{match[1].title()}" if match else "perform"
    if question == "Summary:":
        return f"Looks up the cached {match[1]} in pixels." if match else "Performs a task."
    return "the size in pixels" if question == "Return value:" else "The scale factor."


class MockModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.create_reply = reply_by_rule
        self.has_log_probabilities = True
        self.finish_reason = "stop"
        self.create_fault = lambda request: None
        """Returns None, or the status, headers and body that replace the response."""
        self.requests = []
        self.active_count = self.max_active_count = 0
        self.condition = threading.Condition()
        self.is_paused = False

    @property
    def prompts(self):
        return [request.body["messages"][-1]["content"] for request in self.requests]

    def write_config(self, directory, **settings):
        """Write a `namelens.toml` for this server in `directory`, and return `directory`."""
        directory.mkdir(exist_ok=True)
        values = {"url": self.url, "model": "mock-chat"} | settings
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in values.items())
        (directory / "namelens.toml").write_text("".join(lines))
        return directory

    def wait_for_requests(self, count):
        with self.condition:
            assert self.condition.wait_for(
                lambda: len(self.requests) >= count, WAIT_TIMEOUT_SECONDS
            )

    def resume(self):
        with self.condition:
            self.is_paused = False
            self.condition.notify_all()

    def stop(self):
        self.resume()
        self.shutdown()
        self.server_close()

    def create_response(self, request):
        with self.condition:
            self.requests.append(request)
            self.active_count += 1
            self.max_active_count = max(self.max_active_count, self.active_count)
            self.condition.notify_all()
            self.condition.wait_for(lambda: not self.is_paused)
            self.active_count -= 1
            if fault := self.create_fault(request):
                return fault
            if request.path == "/v1/models":
                return 200, {}, {"data": [{"id": "mock-chat"}, {"id": "mock-coder:7b"}]}
            text = self.create_reply(request.body["messages"][-1]["content"])
        choice = {"message": {"content": text}, "finish_reason": self.finish_reason}
        if self.has_log_probabilities and request.body.get("logprobs"):
            tokens = re.findall(r"[A-Z]?[a-z]+|.", text, re.DOTALL)
            content = [{"token": token, "logprob": TOKEN_LOG_PROBABILITY} for token in tokens]
            choice["logprobs"] = {"content": content}
        return 200, {}, {"choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert isinstance(self.server, MockModelServer)
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = json.loads(content or "{}")
        request = SimpleNamespace(path=self.path, headers=self.headers, body=body)
        status, headers, response = self.server.create_response(request)
        is_text = isinstance(response, str)
        data = (response if is_text else json.dumps(response)).encode()
        content_type = "text/html" if is_text else "application/json"
        with suppress(ConnectionError):  # the client has cancelled the request
            self.send_response(status)
            for name, value in {"content-type": content_type, **headers}.items():
                self.send_header(name, value)
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def do_GET(self):
        self.do_POST()

    def log_message(self, format, *args):
        pass


@contextmanager
def run_mock_server():
    server = MockModelServer()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.stop()
