"""The commands that write text: insertComment, suggestComment, documentFile and summarize."""

from typing import Any

from lsprotocol import types as lsp

from ...common.errors import InputError
from ...engine.comment_preview import CommentPreview, create_preview, create_previews
from ...syntax.positions import Span
from ..documents import Document
from ..state import Server
from .arguments import find_document, find_target, parse_position, resolve_in_latest_version
from .workspace_edit import apply_workspace_edit


async def insert_comment(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Insert the best doc comment for the target function, however unlikely it is."""
    document, (generated, edit, _) = await _preview_target_comment(server, params)
    await apply_workspace_edit(server, document, [edit], "Insert doc comment")
    return {"comment": generated.comment.summary, "probability": generated.probability}


async def suggest_comment(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the comment that `insert_comment` would insert."""
    document, preview = await _preview_target_comment(server, params)
    return {"uri": document.uri, "version": document.version} | _preview_to_json(preview)


async def document_file(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the comments to offer for a file. Any subset of the edits applies to `version`."""
    match params.arguments:
        case [{"uri": str(uri)}]:
            document = find_document(server, uri)
        case _:
            raise InputError("the command takes one argument, {uri}")
    previews = create_previews(document.source, await server.session.document_file(document.source))
    comments = [
        _preview_to_json(preview)
        | {
            "position": document.to_position(preview.generated.function.name_start),
            "edit": lsp.TextEdit(range=document.to_range(Span(start, end)), new_text=text),
        }
        for preview in previews
        for start, end, text in [preview.edit]
    ]
    return {"uri": document.uri, "version": document.version, "comments": comments}


async def _preview_target_comment(
    server: Server, params: lsp.ExecuteCommandParams
) -> tuple[Document, CommentPreview]:
    """Return the latest version of the target's document, and the comment for that version."""
    document, function, _ = find_target(server, params.arguments or [])
    [generated] = await server.session.document(document.source, function)
    document, function = resolve_in_latest_version(server, document, function)
    return document, create_preview(document.source, generated._replace(function=function))


def _preview_to_json(preview: CommentPreview) -> dict[str, Any]:
    function, _, probability = preview.generated
    return {"name": function.name, "text": preview.text, "probability": probability}


async def summarize_selection(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return a one-sentence summary of a text or a document range, in any language."""
    match params.arguments:
        case [{"text": str(text)}]:
            pass
        case [{"uri": str(uri), "range": {"start": start, "end": end}}] if uri in server.documents:
            document = server.documents[uri]
            offsets = [document.to_offset(parse_position(position)) for position in (start, end)]
            text = document.source.text[min(offsets) : max(offsets)]
        case _:
            raise InputError("the command takes {text}, or {uri, range} of an open file")
    summary = await server.session.summarize(text)
    if not server.has_custom_ui:
        server.show_message(summary)
    return {"summary": summary}
