"""A minimal LSP client with one open document, for the benchmarks of the server."""

import asyncio
import itertools
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from command_client import NAMELENS_COMMAND, create_environment
from lsprotocol import types as lsp
from namelens.common.encoding import read_source
from namelens.syntax.languages import detect_language
from namelens.syntax.positions import LineIndex
from pygls.lsp.client import LanguageClient

_REQUEST_IDS = itertools.count()
_CAPABILITIES = lsp.ClientCapabilities(
    general=lsp.GeneralClientCapabilities(position_encodings=["utf-32"]),
    text_document=lsp.TextDocumentClientCapabilities(
        code_lens=lsp.CodeLensClientCapabilities(),
        publish_diagnostics=lsp.PublishDiagnosticsClientCapabilities(),
        code_action=lsp.CodeActionClientCapabilities(
            code_action_literal_support=lsp.ClientCodeActionLiteralOptions(
                lsp.ClientCodeActionKindOptions([lsp.CodeActionKind.QuickFix])
            )
        ),
    ),
    workspace=lsp.WorkspaceClientCapabilities(
        apply_edit=True,
        workspace_edit=lsp.WorkspaceEditClientCapabilities(document_changes=True),
        code_lens=lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True),
        did_change_watched_files=lsp.DidChangeWatchedFilesClientCapabilities(
            dynamic_registration=True
        ),
    ),
)


class ServerClient(LanguageClient):
    """An `offset` parameter is a character offset into `text`, the open document's content."""

    def __init__(self) -> None:
        super().__init__("benchmark", "1")
        self.lens_refreshes: asyncio.Queue[None] = asyncio.Queue()
        self.uri, self.text, self._version = "", "", 0
        self.region_times: list[float] = []
        """The `time.perf_counter` of each `namelens/region` notification."""
        self.feature("namelens/region")(lambda _: self.region_times.append(time.perf_counter()))
        self.feature(lsp.WORKSPACE_APPLY_EDIT)(lambda _: lsp.ApplyWorkspaceEditResult(True))
        self.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)(
            lambda _: self.lens_refreshes.put_nowait(None)
        )
        for method in (
            "namelens/status",
            lsp.CLIENT_REGISTER_CAPABILITY,
            lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
            lsp.WINDOW_LOG_MESSAGE,
            lsp.WINDOW_SHOW_DOCUMENT,
            lsp.WINDOW_SHOW_MESSAGE,
            lsp.WINDOW_SHOW_MESSAGE_REQUEST,
        ):
            self.feature(method)(lambda _: None)

    def get_process_tree(self) -> list[psutil.Process]:
        """Return the server process, followed by its workers."""
        assert self._server
        server = psutil.Process(self._server.pid)
        return [server, *server.children(recursive=True)]

    def measure_resident_megabytes(self) -> int:
        """Return the total resident set size of the server and its workers."""
        byte_count = 0
        for process in self.get_process_tree():
            with suppress(psutil.NoSuchProcess):
                byte_count += process.memory_info().rss
        return round(byte_count / 1e6)

    async def measure_cpu_seconds(self, duration_seconds: float) -> float:
        """Return the CPU time that all processes use during the next `duration_seconds`."""

        def get_cpu_seconds() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in self.get_process_tree())

        initial_seconds = get_cpu_seconds()
        await asyncio.sleep(duration_seconds)
        return round(get_cpu_seconds() - initial_seconds, 2)

    def open_document(self, path: Path, text: str | None = None) -> None:
        """Close the open document, and open `path`. `text` defaults to the file's content."""
        if self.uri:
            self.text_document_did_close(lsp.DidCloseTextDocumentParams(self._document))
        self.uri, self._version = path.as_uri(), 1
        self.text = read_source(path).text if text is None else text
        item = lsp.TextDocumentItem(
            self.uri, detect_language(path) or "java", self._version, self.text
        )
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def insert_text(self, offset: int, text: str) -> None:
        position = self._get_position(offset)
        change = lsp.TextDocumentContentChangePartial(lsp.Range(position, position), text)
        self.text = self.text[:offset] + text + self.text[offset:]
        self._version += 1
        document = lsp.VersionedTextDocumentIdentifier(self._version, self.uri)
        self.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def notify_file_changed(self, path: Path) -> None:
        event = lsp.FileEvent(path.as_uri(), lsp.FileChangeType.Changed)
        self.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))

    async def request_lenses(self) -> Sequence[lsp.CodeLens]:
        return await self.text_document_code_lens_async(lsp.CodeLensParams(self._document)) or []

    def request_hover(self, offset: int) -> asyncio.Future[Any]:
        params = lsp.HoverParams(self._document, self._get_position(offset))
        return self._send_request(lsp.TEXT_DOCUMENT_HOVER, params)

    def request_inlay_hints(self, offset: int) -> asyncio.Future[Any]:
        """Request the hints of the line at `offset`."""
        position = self._get_position(offset)
        params = lsp.InlayHintParams(self._document, lsp.Range(position, position))
        return self._send_request(lsp.TEXT_DOCUMENT_INLAY_HINT, params)

    def request_completions(self, offset: int) -> asyncio.Future[Any]:
        params = lsp.CompletionParams(self._document, self._get_position(offset))
        return self._send_request(lsp.TEXT_DOCUMENT_COMPLETION, params)

    def request_actions(self, offset: int) -> asyncio.Future[Any]:
        position, context = self._get_position(offset), lsp.CodeActionContext([])
        params = lsp.CodeActionParams(self._document, lsp.Range(position, position), context)
        request_id = f"actions {next(_REQUEST_IDS)}"
        future = self._send_request(lsp.TEXT_DOCUMENT_CODE_ACTION, params, request_id)
        # lsprotocol parses a code action that has a command as a `Command`, so keep the raw JSON.
        self.protocol._result_types[request_id] = lsp.ExecuteCommandResponse
        return future

    def execute_command(
        self, name: str, offset: int, request_id: str | None = None, **options: object
    ) -> asyncio.Future[Any]:
        """Execute `namelens.{name}` on the method at `offset`."""
        argument = {"uri": self.uri, "position": self._get_position(offset), **options}
        params = lsp.ExecuteCommandParams(f"namelens.{name}", [argument])
        return self._send_request(lsp.WORKSPACE_EXECUTE_COMMAND, params, request_id)

    @property
    def _document(self) -> lsp.TextDocumentIdentifier:
        return lsp.TextDocumentIdentifier(self.uri)

    def _get_position(self, offset: int) -> lsp.Position:
        return lsp.Position(*LineIndex(self.text).get_position(offset))

    def _send_request(
        self, method: str, params: object, request_id: str | None = None
    ) -> asyncio.Future[Any]:
        return asyncio.wrap_future(self.protocol.send_request(method, params, msg_id=request_id))


@asynccontextmanager
async def start_server(
    roots: Sequence[Path] = (),
    command: Sequence[str] = (*NAMELENS_COMMAND, "serve"),
    cache_directory: Path | None = None,
    **settings: Any,
) -> AsyncIterator[ServerClient]:
    """Run `command` with the workspace directories `roots`, and yield its initialized client.

    Without `cache_directory`, the server gets an empty, temporary cache.
    """
    with tempfile.TemporaryDirectory() as temporary_cache:
        client = ServerClient()
        environment = create_environment(cache_directory or temporary_cache)
        await client.start_io(*command, env=environment)
        await client.initialize_async(
            lsp.InitializeParams(
                _CAPABILITIES,
                initialization_options=settings,
                workspace_folders=[lsp.WorkspaceFolder(root.as_uri(), root.name) for root in roots],
            )
        )
        client.initialized(lsp.InitializedParams())
        try:
            yield client
        finally:
            await client.shutdown_async(None)
            client.exit(None)
            await client.stop()
