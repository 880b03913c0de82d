"""An LSP client that runs the real server through pytest-lsp."""

import asyncio
import functools
import itertools
import sys
from contextlib import asynccontextmanager, contextmanager

import psutil
from lsprotocol import types as lsp
from namelens.syntax.edits import Edit, apply_edits
from pytest_lsp import ClientServerConfig

_ID_COUNTER = itertools.count()
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def create_capabilities(encoding, lenses):
    """`lenses` is False, True, or "refreshed" for a client that supports code lens refresh."""
    refresh = lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    kinds = lsp.ClientCodeActionKindOptions(value_set=[lsp.CodeActionKind.QuickFix])
    literals = lsp.ClientCodeActionLiteralOptions(code_action_kind=kinds)
    return lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=[encoding]),
        window=lsp.WindowClientCapabilities(
            work_done_progress=True, show_document=lsp.ShowDocumentClientCapabilities(support=True)
        ),
        text_document=lsp.TextDocumentClientCapabilities(
            code_lens=lsp.CodeLensClientCapabilities() if lenses else None,
            hover=lsp.HoverClientCapabilities(content_format=[lsp.MarkupKind.Markdown]),
            publish_diagnostics=lsp.PublishDiagnosticsClientCapabilities(),
            code_action=lsp.CodeActionClientCapabilities(
                code_action_literal_support=literals if lenses else None
            ),
        ),
        workspace=lsp.WorkspaceClientCapabilities(
            apply_edit=True,
            workspace_edit=lsp.WorkspaceEditClientCapabilities(document_changes=True),
            code_lens=refresh if lenses == "refreshed" else None,
        ),
    )


class LspTestClient:
    def __init__(self, client, encoding):
        self.client, self.encoding = client, encoding
        self.edits, self.message_requests = [], []
        self.chooses_first = False
        self.registrations = []
        self.refreshes = asyncio.Queue()
        self.uri, self.text, self.version = "", "", 0

        @client.feature(lsp.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            self.edits += params.edit.document_changes
            return lsp.ApplyWorkspaceEditResult(applied=True)

        @client.feature(lsp.CLIENT_REGISTER_CAPABILITY)
        def register_capability(params):
            self.registrations += params.registrations

        @client.feature(lsp.WORKSPACE_CODE_LENS_REFRESH)
        def record_refresh(params):
            self.refreshes.put_nowait(None)

        @client.feature(lsp.WINDOW_SHOW_MESSAGE_REQUEST)
        def answer_message_request(params):
            self.message_requests.append(params)
            return params.actions[0] if self.chooses_first else None

    @property
    def process(self):
        return psutil.Process(self.client._server.pid)

    @contextmanager
    def pause_workers(self):
        workers = self.process.children(recursive=True)
        for worker in workers:
            worker.suspend()
        try:
            yield
        finally:
            for worker in workers:
                worker.resume()

    @property
    def document(self):
        return lsp.TextDocumentIdentifier(uri=self.uri)

    def open_document(self, text, language="java", path=None, uri=None):
        self.uri = uri or (
            path.as_uri()
            if path
            else f"file:///c%3A/Zo%C3%AB%20{next(_ID_COUNTER)}/Shelf.{language}"
        )
        self.text, self.version = text, 1
        item = lsp.TextDocumentItem(uri=self.uri, language_id=language, version=1, text=text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=item))

    def get_position(self, offset):
        lines = self.text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
        codec, unit_size = _CODECS[self.encoding]
        return lsp.Position(
            line=len(lines) - 1, character=len(lines[-1].encode(codec)) // unit_size
        )

    def find_range(self, substring):
        start = self.text.index(substring)
        return lsp.Range(
            start=self.get_position(start), end=self.get_position(start + len(substring))
        )

    def replace_text(self, old, new):
        change = lsp.TextDocumentContentChangePartial(range=self.find_range(old), text=new)
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        document = lsp.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        self.client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(text_document=document, content_changes=[change])
        )

    def configure(self, **settings):
        params = lsp.DidChangeConfigurationParams(settings={"namelens": settings})
        self.client.workspace_did_change_configuration(params)

    async def get_lenses(self):
        params = lsp.CodeLensParams(text_document=self.document)
        return await self.client.text_document_code_lens_async(params) or []

    async def get_lens_titles(self):
        return [lens.command.title for lens in await self.get_lenses() if lens.command]

    async def get_hover(self, substring):
        params = lsp.HoverParams(
            text_document=self.document, position=self.find_range(substring).start
        )
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def get_code_actions(self, substring, diagnostics=()):
        context = lsp.CodeActionContext(diagnostics=list(diagnostics))
        params = lsp.CodeActionParams(
            text_document=self.document, range=self.find_range(substring), context=context
        )
        # lsprotocol parses a CodeAction that has a command as a Command, so this reads raw JSON.
        protocol, request_id = self.client.protocol, f"actions {next(_ID_COUNTER)}"
        future = protocol.send_request(lsp.TEXT_DOCUMENT_CODE_ACTION, params, msg_id=request_id)
        protocol._result_types[request_id] = lsp.ExecuteCommandResponse
        return [
            protocol._converter.structure(
                action, lsp.CodeAction if "kind" in action else lsp.Command
            )
            for action in await asyncio.wrap_future(future) or []
        ]

    async def get_completions(self, offset):
        """Return the document text that results from each completion item at `offset`."""
        params = lsp.CompletionParams(
            text_document=self.document, position=self.get_position(offset)
        )
        items = await self.client.text_document_completion_async(params)
        return [self.apply_text_edits([item.text_edit]) for item in items]

    def apply_text_edits(self, edits):
        offsets = {
            (position.line, position.character): offset
            for offset in range(len(self.text) + 1)
            for position in [self.get_position(offset)]
        }
        spans = (
            [
                offsets[position.line, position.character]
                for position in (edit.range.start, edit.range.end)
            ]
            for edit in edits
        )
        return apply_edits(
            self.text, (Edit(*span, edit.new_text) for span, edit in zip(spans, edits, strict=True))
        )

    def get_diagnostics(self, code):
        return [
            diagnostic
            for diagnostic in self.client.diagnostics.get(self.uri, [])
            if diagnostic.code == code
        ]

    async def wait_until(self, predicate):
        """Wait until `predicate` is true, evaluating it after each publishDiagnostics."""
        async with asyncio.timeout(30):
            while not predicate():
                await self.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

    async def wait_for_name(self, name, is_expected=True):
        """Wait until the first code lens shows `name` or, if not `is_expected`, no longer does."""
        async with asyncio.timeout(60):
            while (name in (await self.get_lens_titles())[0]) != is_expected:
                await self.refreshes.get()

    def notify_files_changed(self, *paths):
        changes = [
            lsp.FileEvent(uri=path.as_uri(), type=lsp.FileChangeType.Changed) for path in paths
        ]
        self.client.workspace_did_change_watched_files(
            lsp.DidChangeWatchedFilesParams(changes=changes)
        )

    def execute_command(self, name, substring, request_id=None, **options):
        """Send the command at the position of `substring`, and return the response future."""
        argument = {"uri": self.uri, "position": self.find_range(substring).start, **options}
        params = lsp.ExecuteCommandParams(command=f"namelens.{name}", arguments=[argument])
        future = self.client.protocol.send_request(
            lsp.WORKSPACE_EXECUTE_COMMAND, params, msg_id=request_id
        )
        return asyncio.wrap_future(future)


@asynccontextmanager
async def start_client(
    encoding="utf-16",
    lenses="refreshed",
    process_id=None,
    folders=(),
    capability_overrides=None,
    client_name=None,
    **options,
):
    """Start a server, and yield a client. `options` are the initialization options.

    `capability_overrides` maps a dotted capability name to its value.
    """
    client_capabilities = create_capabilities(encoding, lenses)
    for name, value in (capability_overrides or {}).items():
        *parents, attribute = name.split(".")
        setattr(functools.reduce(getattr, parents, client_capabilities), attribute, value)
    config = ClientServerConfig(server_command=[sys.executable, "-m", "namelens.cli", "serve"])
    client = await config.start()
    editor = LspTestClient(client, encoding)
    editor.initialized = await client.initialize_session(
        lsp.InitializeParams(
            capabilities=client_capabilities,
            client_info=lsp.ClientInfo(name=client_name) if client_name else None,
            initialization_options=options,
            process_id=process_id,
            workspace_folders=[
                lsp.WorkspaceFolder(uri=workspace_folder.as_uri(), name=workspace_folder.name)
                for workspace_folder in folders
            ],
        )
    )
    try:
        yield editor
    finally:
        if client._server.returncode is None:
            await client.shutdown_session()
        await client.stop()
