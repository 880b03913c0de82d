"""State shared by the handlers: documents, settings, the engine session, client capabilities."""

import asyncio
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ..common.errors import InputError
from ..engine.api import list_bundled_models
from ..engine.model_server import ServerConfig, find_server_config
from ..engine.parsed_file import ParsedFile
from ..engine.results import Example
from ..engine.session import Session
from .documents import Document
from .markup import format_message
from .settings import Settings, merge_settings


@dataclass
class IndexingState:
    changed_paths: set[Path] = field(default_factory=set)
    """Paths that changed since the last index refresh."""
    event_count: int = 0
    is_running: bool = True


class Server(LanguageServer):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.documents: dict[str, Document] = {}
        self.settings = Settings()
        self.session = Session(self.settings.model)
        self.model_server: ServerConfig | None = None
        """Set if the `model` setting is a model server. The session then has the default model."""
        self.indexing: IndexingState | None = None
        """None until indexing of the current workspace folders starts."""
        self.uris_with_diagnostics: set[str] = set()
        """Documents whose last published list of diagnostics was not empty."""
        self.examples_by_id: dict[str, Example] = {}
        self.client_name: str | None = None
        self.has_custom_ui = False
        """The client renders explanations, errors and status, as the VS Code extension does."""
        self._tasks: set[asyncio.Task[Any]] = set()
        self._reported_errors: set[str] = set()

    @property
    def encoding(self) -> str:
        """The negotiated position encoding."""
        return lsp.PositionEncodingKind(self.workspace.position_encoding).value

    def get_capability(self, capability: str) -> Any:
        """Return the client capability at the dotted path `capability`, or None if absent."""
        value: object = self.client_capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return value

    def supports(self, capability: str) -> bool:
        return bool(self.get_capability(capability))

    @property
    def can_apply_edits(self) -> bool:
        return self.supports("workspace.apply_edit")

    @property
    def shows_inlay_hints(self) -> bool:
        mode = self.settings.inlay_hints
        return mode == "on" or (mode == "auto" and not self.supports("text_document.code_lens"))

    def get_supported_document(self, uri: str) -> Document | None:
        """Return the open document, or None if it is unsupported or the server is disabled."""
        document = self.documents.get(uri)
        return document if document and document.is_supported and self.settings.enabled else None

    @property
    def workspace_folders(self) -> list[Path]:
        """Excludes the home directory and its parents, which editors send if no project is open."""
        # pygls unquotes the keys of `folders`, which truncates a name such as `C# tools`.
        folder_uris = [folder.uri for folder in self.workspace.folders.values()]
        uris = folder_uris or filter(None, [self.workspace.root_uri])
        paths = (
            Path(path) for uri in uris if uri.startswith("file:") and (path := to_fs_path(uri))
        )
        return [path for path in paths if not Path.home().is_relative_to(path)]

    def _get_edited_sources(self) -> list[ParsedFile]:
        return [
            document.source
            for document in self.documents.values()
            if document.is_edited and document.supports_names
        ]

    def apply_settings(self, raw_settings: object) -> None:
        """Merge `raw_settings`, and replace the session if its model or roots have changed."""
        previous_model = self.settings.model
        self.settings, errors = merge_settings(self.settings, raw_settings)
        for error in errors:
            self.show_message(error, lsp.MessageType.Warning)
        roots = self.workspace_folders if self.settings.workspace and self.settings.enabled else []
        has_changed = self.settings.model != previous_model or roots != list(self.session.roots)
        if has_changed or not self.settings.enabled:
            self.session.stop()
            self.model_server = None
            with suppress(InputError):  # `load_model` reports it
                self.model_server = find_server_config(self.settings.model)
            model = "default" if self.model_server else self.settings.model
            self.session = Session(model, roots, self._get_edited_sources)
            self.indexing = None
            self._reported_errors.clear()

    async def load_model(self) -> None:
        """Wait for the session's model to load, and report its status to the client."""
        if not self.settings.enabled:
            return
        session = self.session
        self._send_status("loading")
        try:
            await session.wait_until_ready()
        except InputError as error:
            if session is self.session:
                self._send_status("failed", str(error))
                self.report_error_once(error)
        else:
            self._send_status("ready")

    def _send_status(self, state: str, message: str = "") -> None:
        if self.has_custom_ui:
            status = {"state": state, "model": self.settings.model, "message": message}
            server_model = self.model_server and self.model_server.model
            self.protocol.notify(
                "namelens/status",
                status | {"models": list_bundled_models(), "serverModel": server_model},
            )

    def show_message(self, text: str, kind: lsp.MessageType = lsp.MessageType.Info) -> None:
        self.window_show_message(lsp.ShowMessageParams(type=kind, message=format_message(text)))

    async def show_message_request[T](self, prompt: str, choices: Mapping[str, T]) -> T | None:
        """Show the keys of `choices`. Return the selected key's value, or None if dismissed."""
        params = lsp.ShowMessageRequestParams(
            type=lsp.MessageType.Info,
            message=format_message(prompt),
            actions=[lsp.MessageActionItem(title=title) for title in choices],
        )
        action = await self.window_show_message_request_async(params)
        return choices.get(action.title) if action else None

    def report_error_once(self, error: InputError) -> None:
        """Show `error`, unless the same message was already shown in this session."""
        if str(error) not in self._reported_errors:
            self._reported_errors.add(str(error))
            self.show_message(str(error), lsp.MessageType.Error)

    def spawn_task(self, coroutine: Coroutine[Any, Any, Any]) -> None:
        """Run `coroutine` in the background. An `InputError` is shown once."""
        session = self.session

        async def run_coroutine() -> None:
            try:
                with suppress(JsonRpcException):  # the client rejected a request from the server
                    await coroutine
            except InputError as error:
                if session is self.session:  # otherwise a settings change aborted the task
                    self.report_error_once(error)

        task = asyncio.create_task(run_coroutine())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def refresh_annotations(self) -> None:
        """Ask the client to request code lenses and inlay hints again."""
        if self.supports("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)
        if self.shows_inlay_hints and self.supports("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)
