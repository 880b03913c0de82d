"""Messages before `initialize` and after `shutdown`."""

import json
import re
import subprocess
import sys

from lsprotocol import types as lsp

URI = "untitled:A.java"
POSITION = {"textDocument": {"uri": URI}, "position": {"line": 0, "character": 5}}
DOCUMENT = {"uri": URI, "languageId": "java", "version": 1, "text": "int one() { return 1; }"}
INITIALIZE = {"method": "initialize", "params": {"capabilities": {}}}
HOVER = {"method": "textDocument/hover", "params": POSITION}
MALFORMED_HOVER = {"method": "textDocument/hover", "params": 3}
DID_OPEN = {"method": "textDocument/didOpen", "params": {"textDocument": DOCUMENT}}
SHUTDOWN, EXIT = {"method": "shutdown"}, {"method": "exit"}


def run_server(*messages):
    """Return the exit code, and the messages by request ID (None for a notification)."""
    bodies = [json.dumps({"jsonrpc": "2.0"} | message).encode() for message in messages]
    result = subprocess.run(
        [sys.executable, "-m", "namelens.cli", "serve"],
        input=b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies),
        stdout=subprocess.PIPE,
        timeout=60,
    )
    received = map(json.loads, re.split(rb"(?s)Content-Length:.*?\r\n\r\n", result.stdout)[1:])
    return result.returncode, {message.get("id"): message for message in received}


def test_each_lifecycle_state_has_its_error_code():
    exit_code, responses = run_server(
        HOVER | {"id": 0},
        MALFORMED_HOVER | {"id": 1},
        SHUTDOWN | {"id": 2},
        DID_OPEN,
        INITIALIZE | {"id": 3},
        INITIALIZE | {"id": 4},
        SHUTDOWN | {"id": 5},
        HOVER | {"id": 6},
        MALFORMED_HOVER | {"id": 7},
        SHUTDOWN | {"id": 8},
        EXIT,
    )
    not_initialized, invalid = lsp.ErrorCodes.ServerNotInitialized, lsp.ErrorCodes.InvalidRequest
    error_codes = [responses[request_id].get("error", {}).get("code") for request_id in range(9)]
    assert error_codes == [*[not_initialized] * 3, None, invalid, None, *[invalid] * 3]
    assert exit_code == 0
    assert "workspace is not available" not in str(responses.get(None))  # didOpen was dropped


def test_exit_is_handled_before_initialize():
    assert run_server(EXIT, INITIALIZE | {"id": 1}) == (1, {})
