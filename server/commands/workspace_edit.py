"""workspace/applyEdit: edits to one version of a document."""

from collections.abc import Iterable

from lsprotocol import types as lsp

from ...common.errors import InputError
from ...syntax.edits import Edit
from ...syntax.positions import Span
from ..documents import Document
from ..state import Server


async def apply_workspace_edit(
    server: Server, document: Document, edits: Iterable[Edit], label: str
) -> None:
    """Ask the client to apply `edits` to `document`. Raises `InputError` if it does not."""
    if not server.can_apply_edits:
        raise InputError(f"{label}: the editor does not support workspace/applyEdit")
    edit = create_workspace_edit(server, document, edits)
    params = lsp.ApplyWorkspaceEditParams(edit=edit, label=label)
    if not (await server.workspace_apply_edit_async(params)).applied:
        raise InputError(f"{label}: the editor rejected workspace/applyEdit; try again")


def create_workspace_edit(
    server: Server, document: Document, edits: Iterable[Edit]
) -> lsp.WorkspaceEdit:
    text_edits = [
        lsp.TextEdit(range=document.to_range(Span(start, end)), new_text=text)
        for start, end, text in edits
    ]
    if server.supports("workspace.workspace_edit.document_changes"):
        # The version lets the client reject the edit if the document has changed since.
        identifier = lsp.OptionalVersionedTextDocumentIdentifier(
            uri=document.uri, version=document.version
        )
        return lsp.WorkspaceEdit(
            document_changes=[lsp.TextDocumentEdit(text_document=identifier, edits=text_edits)]
        )
    return lsp.WorkspaceEdit(changes={document.uri: text_edits})
