"""Synchronization of open documents, workspace folders and settings with the client."""

from lsprotocol import types as lsp

from ..documents import Document
from ..state import Server
from .diagnostics import schedule_all_diagnostics, schedule_diagnostics, send_diagnostics
from .indexing import index_opened_file, start_indexing


def handle_did_open(server: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document = Document.from_item(params.text_document, server.encoding)
    server.documents[document.uri] = document
    index_opened_file(server, document.uri)
    start_indexing(server)
    schedule_diagnostics(server, document)


def handle_did_change(server: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    document = server.documents.get(params.text_document.uri)
    if document is None:
        return
    if document.file_explanation and not server.has_custom_ui:
        send_diagnostics(server, document.uri, [])
    document = document.apply_changes(params.content_changes, params.text_document.version)
    server.documents[document.uri] = document
    schedule_diagnostics(server, document)


def handle_did_close(server: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if server.documents.pop(params.text_document.uri, None):
        send_diagnostics(server, params.text_document.uri, [])


def handle_did_change_configuration(
    server: Server, params: lsp.DidChangeConfigurationParams
) -> None:
    sections = params.settings
    _reconfigure_server(server, sections.get("namelens") if isinstance(sections, dict) else None)


def handle_did_change_workspace_folders(
    server: Server, params: lsp.DidChangeWorkspaceFoldersParams
) -> None:
    _reconfigure_server(server, None)


def _reconfigure_server(server: Server, raw_settings: object) -> None:
    """Apply `raw_settings` and the workspace folders, and recompute results if either changed."""
    previous_settings, previous_session = server.settings, server.session
    server.apply_settings(raw_settings)
    if server.settings == previous_settings and server.session is previous_session:
        return
    if server.session is not previous_session or not previous_settings.enabled:
        start_indexing(server)
        server.spawn_task(server.load_model())
    schedule_all_diagnostics(server)
    server.refresh_annotations()
