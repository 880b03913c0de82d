"""The server's entry point: registers the handlers and converts their errors to responses."""

import logging
import os
import signal
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any, NoReturn

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from ..common.errors import InputError
from ..engine.workers.stdio import claim_standard_streams
from . import lifecycle
from .commands import arguments
from .commands.comments import document_file, insert_comment, suggest_comment, summarize_selection
from .commands.explain import compare_models, explain_prediction
from .commands.model_server import add_model_server, ask_model_server, list_models
from .commands.rename import get_rename_options, keep_name, rename_method
from .commands.why import find_examples, open_example
from .features import completion, indexing, text_sync
from .features.code_actions import get_code_actions
from .features.code_lens import get_code_lenses, resolve_code_lens
from .features.hover import get_hover
from .features.inlay_hints import get_inlay_hints
from .state import Server

AsyncHandler = Callable[[Server, Any], Awaitable[Any]]

# These run synchronously on the event loop, in the order of the messages.
_SYNC_HANDLERS: dict[str, Callable[[Server, Any], None]] = {
    lsp.INITIALIZE: lifecycle.handle_initialize,
    lsp.INITIALIZED: lifecycle.handle_initialized,
    lsp.TEXT_DOCUMENT_DID_OPEN: text_sync.handle_did_open,
    lsp.TEXT_DOCUMENT_DID_CHANGE: text_sync.handle_did_change,
    lsp.TEXT_DOCUMENT_DID_CLOSE: text_sync.handle_did_close,
    lsp.WORKSPACE_DID_CHANGE_CONFIGURATION: text_sync.handle_did_change_configuration,
    lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: text_sync.handle_did_change_workspace_folders,
    lsp.TEXT_DOCUMENT_DID_SAVE: indexing.handle_did_save,
    lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: indexing.handle_did_change_watched_files,
}
# These await a worker process, and can be cancelled.
_REQUEST_HANDLERS: dict[str, AsyncHandler] = {
    lsp.TEXT_DOCUMENT_CODE_LENS: get_code_lenses,
    lsp.CODE_LENS_RESOLVE: resolve_code_lens,
    lsp.TEXT_DOCUMENT_HOVER: get_hover,
    lsp.TEXT_DOCUMENT_INLAY_HINT: get_inlay_hints,
    lsp.TEXT_DOCUMENT_CODE_ACTION: get_code_actions,
    lsp.TEXT_DOCUMENT_COMPLETION: completion.get_completions,
}
_FEATURE_OPTIONS: dict[str, object] = {lsp.TEXT_DOCUMENT_COMPLETION: completion.OPTIONS}
_COMMAND_HANDLERS: dict[str, AsyncHandler] = {
    arguments.EXPLAIN: explain_prediction,
    arguments.WHY: find_examples,
    arguments.INSERT_COMMENT: insert_comment,
    arguments.SUGGEST_COMMENT: suggest_comment,
    arguments.DOCUMENT_FILE: document_file,
    arguments.OPEN_EXAMPLE: open_example,
    arguments.RENAME: rename_method,
    arguments.RENAME_OPTIONS: get_rename_options,
    arguments.KEEP_NAME: keep_name,
    arguments.COMPARE: compare_models,
    arguments.SUMMARIZE: summarize_selection,
    arguments.ASK: ask_model_server,
    arguments.LIST_SERVER_MODELS: list_models,
    arguments.ADD_MODEL_SERVER: add_model_server,
}


def build_server() -> Server:
    """Return a server with every handler registered."""
    server = Server(name="namelens", version=version("namelens"), protocol_cls=lifecycle.Protocol)
    for method, sync_handler in _SYNC_HANDLERS.items():
        server.feature(method)(lambda params, handler=sync_handler: handler(server, params))
    for method, handler in _REQUEST_HANDLERS.items():
        server.feature(method, _FEATURE_OPTIONS.get(method))(_wrap_request_handler(server, handler))
    for command in _COMMAND_HANDLERS:
        server.command(command)(lambda: None)  # only adds it to the server capabilities

    @server.feature(lsp.WORKSPACE_EXECUTE_COMMAND)
    async def execute_command(params: lsp.ExecuteCommandParams) -> Any:
        try:
            if params.command not in _COMMAND_HANDLERS:
                raise InputError(f"unknown command {params.command}")
            return await _COMMAND_HANDLERS[params.command](server, params)
        except InputError as error:
            if not server.has_custom_ui:
                server.show_message(str(error), lsp.MessageType.Error)
            raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None

    return server


def _wrap_request_handler(server: Server, handler: AsyncHandler) -> Callable[[Any], Awaitable[Any]]:
    """Wrap `handler` so that an `InputError` is shown once and the response is null.

    Clients send these requests on every keystroke, so a persistent error would repeat.
    """

    async def handle_request(params: Any) -> Any:
        session = server.session
        try:
            return await handler(server, params)
        except InputError as error:
            if session is server.session:  # otherwise a settings change aborted the request
                server.report_error_once(error)
            return None

    return handle_request


def serve() -> NoReturn:
    """Run the server on stdin and stdout. The exit code is 0 only after a shutdown request."""
    # pygls logs a traceback for every error response, including those caused by user input.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected_error)
    # After KeyboardInterrupt, pygls would wait for the thread that is blocked on stdin.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    server = build_server()
    server.start_io(*claim_standard_streams())
    # A download thread must not keep the process alive.
    os._exit(0 if server.protocol._shutdown else 1)


def _is_unexpected_error(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return record.levelno >= logging.ERROR and type(error) is not JsonRpcException
