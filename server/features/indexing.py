"""File watching, and updates of the workspace index after file changes."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from ...engine.parsed_file import IGNORE_FILE_NAME, SETTINGS_FILE_NAME
from ...engine.session import Session
from ...syntax.languages import list_suffixes
from ..progress import report_progress
from ..state import IndexingState, Server
from .diagnostics import schedule_all_diagnostics, schedule_diagnostics

_WATCHER_CAPABILITY = "workspace.did_change_watched_files.dynamic_registration"
_DEBOUNCE_SECONDS = 0.5
_MAX_DEBOUNCE_INTERVALS = 20  # files that change continuously are still indexed
_PROGRESS_DELAY_SECONDS = 2.0


def register_file_watchers(server: Server) -> None:
    if not server.supports(_WATCHER_CAPABILITY):
        return
    sources = (f"*{suffix}" for suffix in list_suffixes())
    watchers = [
        lsp.FileSystemWatcher(glob_pattern=f"**/{name}")
        for name in (*sources, ".gitignore", ".ignore", IGNORE_FILE_NAME, SETTINGS_FILE_NAME)
    ]
    # Moving a directory in or out sends one event for the directory, and none for its files.
    create_or_delete = lsp.WatchKind.Create.value | lsp.WatchKind.Delete.value
    watchers.append(lsp.FileSystemWatcher(glob_pattern="**/*", kind=create_or_delete))
    registration = lsp.Registration(
        id="files",
        method=lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
        register_options=lsp.DidChangeWatchedFilesRegistrationOptions(watchers=watchers),
    )
    server.client_register_capability(lsp.RegistrationParams(registrations=[registration]))


def start_indexing(server: Server) -> None:
    """Start the initial indexing, once a document that uses the index is open."""
    needs_index = any(document.supports_names for document in server.documents.values())
    if server.indexing is None and server.session.roots and needs_index:
        server.indexing = IndexingState()
        # Submitted synchronously: a prediction submitted before it would wait for the full index.
        refresh = server.session.refresh_index()
        server.spawn_task(_update_index(server, server.session, server.indexing, refresh))


def index_opened_file(server: Server, uri: str) -> None:
    """Index `uri` if the client has no file watchers to report a moved directory."""
    if not server.supports(_WATCHER_CAPABILITY):
        _mark_changed(server, [uri])


def handle_did_save(server: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    _mark_changed(server, [params.text_document.uri])


def handle_did_change_watched_files(
    server: Server, params: lsp.DidChangeWatchedFilesParams
) -> None:
    _mark_changed(server, (change.uri for change in params.changes))


def _mark_changed(server: Server, uris: Iterable[str]) -> None:
    paths = {Path(path) for uri in uris if (path := to_fs_path(uri))}
    if any(path.name in (IGNORE_FILE_NAME, SETTINGS_FILE_NAME) for path in paths):
        server.session.invalidate()  # verdicts depend on both files
        schedule_all_diagnostics(server)
        server.refresh_annotations()
    if (indexing := server.indexing) is None:
        return
    if server.session.is_worker_stopped:  # the worker rescans every file when it restarts
        server.session.invalidate()
        return
    indexing.changed_paths |= paths
    indexing.event_count += 1
    if not indexing.is_running:
        indexing.is_running = True
        server.spawn_task(_update_index(server, server.session, indexing, None))


async def _update_index(
    server: Server, session: Session, indexing: IndexingState, refresh: asyncio.Future[bool] | None
) -> None:
    """Await `refresh` if given, then refresh the index until no changed paths remain."""
    changed_paths: set[Path] = set()
    try:
        if refresh and not (await asyncio.wait([refresh], timeout=_PROGRESS_DELAY_SECONDS))[0]:
            async with report_progress(
                server, "Namelens: indexing the workspace", None, cancellable=False
            ):
                await asyncio.wait([refresh])
        while session is server.session and (refresh or indexing.changed_paths):
            if refresh is None:
                await _debounce(indexing)
                if session is not server.session:
                    return
                changed_paths, indexing.changed_paths = indexing.changed_paths, set()
                refresh = session.refresh_index(sorted(changed_paths))
            if await refresh:
                session.invalidate()
                for document in server.documents.values():
                    # Other documents are linted at their next edit, which keeps a save cheap.
                    if not changed_paths or document.source.path in changed_paths:
                        schedule_diagnostics(server, document)
                server.refresh_annotations()
            refresh = None
    finally:
        indexing.is_running = False


async def _debounce(indexing: IndexingState) -> None:
    """Wait for a pause in file events, so that a branch switch causes one refresh."""
    for _ in range(_MAX_DEBOUNCE_INTERVALS):
        previous_count = indexing.event_count
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        if indexing.event_count == previous_count:
            return
