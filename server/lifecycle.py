"""The LSP lifecycle: initialization, shutdown, the idle timeout and the client process monitor."""

import asyncio
import os
from typing import Any

import psutil
from lsprotocol import types as lsp
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidRequest,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol

from .features.indexing import register_file_watchers
from .state import Server

_POLL_INTERVAL_SECONDS = 1.0
_IDLE_TIMEOUT_SECONDS = 600.0


class Protocol(LanguageServerProtocol):
    """Responds with an error to malformed requests and to those in the wrong lifecycle state."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # pygls splits lines at characters where LSP does not, and cannot cancel a running command.
        for method in (
            lsp.TEXT_DOCUMENT_DID_OPEN,
            lsp.TEXT_DOCUMENT_DID_CHANGE,
            lsp.TEXT_DOCUMENT_DID_CLOSE,
            lsp.WORKSPACE_EXECUTE_COMMAND,
        ):
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                response_error = self._get_lifecycle_error(data["method"]) or error
                self._send_response(data["id"], error=response_error.to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        """In the wrong lifecycle state, a request gets an error and a notification is dropped."""
        method = getattr(message, "method", None)
        error = self._get_lifecycle_error(method) if method else None
        if error is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=error.to_response_error())

    def _get_lifecycle_error(self, method: str) -> JsonRpcException | None:
        if method == lsp.EXIT:
            return None
        if self._shutdown:
            return JsonRpcInvalidRequest(f"{method} was received after shutdown")
        is_initialized = hasattr(self, "server_capabilities")  # set when initialize succeeds
        if method == lsp.INITIALIZE:
            return (
                JsonRpcInvalidRequest("initialize was received twice") if is_initialized else None
            )
        if not is_initialized:
            return JsonRpcServerNotInitialized(f"{method} was received before initialize")
        return None


def handle_initialize(server: Server, params: lsp.InitializeParams) -> None:
    options = params.initialization_options
    server.has_custom_ui = isinstance(options, dict) and options.get("ownViews") is True
    server.client_name = params.client_info.name if params.client_info else None
    server.apply_settings(options)


def handle_initialized(server: Server, params: lsp.InitializedParams) -> None:
    register_file_watchers(server)
    server.spawn_task(server.load_model())
    server.spawn_task(_monitor_processes(server))


async def _monitor_processes(server: Server) -> None:
    """Stop idle workers, and exit when the client process has exited."""
    # The PID of a client outside the server's container is not visible, so it is not monitored.
    client_pid = server.process_id if server.process_id and _is_running(server.process_id) else None
    while True:
        await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        if client_pid is not None and not _is_running(client_pid):
            os._exit(1)  # the workers exit when their pipes close
        server.session.stop_idle_workers(_IDLE_TIMEOUT_SECONDS)


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return psutil.pid_exists(pid)
