"""textDocument/publishDiagnostics: lint findings, and the key features of an explanation."""

import asyncio
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from lsprotocol import types as lsp

from ...engine.parsed_file import ParsedFile
from ...engine.results import Finding
from ...syntax.positions import Span
from ..documents import Document
from ..method_annotations import MAX_ANNOTATIONS
from ..state import Server

_DEBOUNCE_SECONDS = 0.3
_POLL_INTERVAL_SECONDS = 0.1

_lint_tasks = WeakKeyDictionary[ParsedFile, asyncio.Task[None]]()
"""By document version. Diagnostics and code actions share the task."""


def schedule_diagnostics(server: Server, document: Document) -> None:
    """Lint `document` after the debounce delay, unless a newer version has replaced it."""
    _lint_tasks.pop(document.source, None)  # Its result may depend on other settings or files.
    server.spawn_task(_update_diagnostics(server, document))


def schedule_all_diagnostics(server: Server) -> None:
    for document in server.documents.values():
        schedule_diagnostics(server, document)


async def wait_for_findings(server: Server, document: Document) -> None:
    """Lint `document` without the debounce delay, unless that has finished or is running."""
    await asyncio.wait([_ensure_lint_task(server, document)])


async def _update_diagnostics(server: Server, document: Document) -> None:
    await asyncio.sleep(_DEBOUNCE_SECONDS)
    await _ensure_lint_task(server, document)


def _ensure_lint_task(server: Server, document: Document) -> asyncio.Task[None]:
    if document.source not in _lint_tasks:
        _lint_tasks[document.source] = asyncio.create_task(_lint_document(server, document))
    return _lint_tasks[document.source]


async def _lint_document(server: Server, document: Document) -> None:
    source, session = document.source, server.session

    def is_current() -> bool:
        return server.documents.get(document.uri) is document and server.session is session

    is_enabled = server.settings.enabled and server.settings.misleading_names
    should_lint = is_current() and is_enabled and document.is_supported and not source.is_exempt
    functions = [*source.functions, *source.declarations][:MAX_ANNOTATIONS] if should_lint else []
    job = asyncio.create_task(session.check(source, functions))
    while not (await asyncio.wait([job], timeout=_POLL_INTERVAL_SECONDS))[0]:
        if not is_current():
            job.cancel()
            return
    findings = job.result()
    if is_current():
        document.findings = findings
        publish_diagnostics(server, document)


def publish_diagnostics(server: Server, document: Document) -> None:
    """Publish the findings of `document`, and its key features if the client has no custom UI."""
    diagnostics = [create_diagnostic(document, finding) for finding in document.findings]
    if (file_explanation := document.file_explanation) and not server.has_custom_ui:
        diagnostics += create_feature_hints(
            document, file_explanation.features, file_explanation.explanation.prediction
        )
    send_diagnostics(server, document.uri, diagnostics)


def create_diagnostic(document: Document, finding: Finding) -> lsp.Diagnostic:
    return _create_hint(document.to_range(finding.span), finding.message, finding.rule)


def create_feature_hints(
    document: Document, features: Iterable[Span], prediction: str
) -> list[lsp.Diagnostic]:
    return [
        _create_hint(document.to_range(span), f"key feature of {prediction}", "key-feature")
        for span in features
    ]


def send_diagnostics(server: Server, uri: str, diagnostics: list[lsp.Diagnostic]) -> None:
    """Send `diagnostics` for `uri`. An empty list is sent only to clear earlier diagnostics."""
    if diagnostics or uri in server.uris_with_diagnostics:
        server.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri=uri, diagnostics=diagnostics)
        )
    if diagnostics:
        server.uris_with_diagnostics.add(uri)
    else:
        server.uris_with_diagnostics.discard(uri)


def _create_hint(text_range: lsp.Range, message: str, code: str) -> lsp.Diagnostic:
    severity = lsp.DiagnosticSeverity.Hint
    return lsp.Diagnostic(
        range=text_range, message=message, severity=severity, source="namelens", code=code
    )
