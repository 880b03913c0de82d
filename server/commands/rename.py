"""The commands namelens.rename, namelens.renameOptions and namelens.keepName."""

from typing import Any

from lsprotocol import types as lsp

from ...common.display_text import format_percent
from ...common.errors import InputError
from ...engine.rename import create_rename_edits
from ...engine.results import Suggestion
from ...engine.workers.client import Priority
from ...syntax.functions import Function
from ...syntax.java.rename import find_name_conflict
from ..documents import Document
from ..features.diagnostics import schedule_all_diagnostics
from ..state import Server
from .arguments import find_name_target, resolve_in_latest_version
from .workspace_edit import apply_workspace_edit


async def rename_method(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any] | None:
    """Rename the target method to `newName`, the user's choice or the top alternative name.

    Returns None if the user dismisses the prompt.
    """
    document, method, options = find_name_target(server, params)
    if (new_name := _get_new_name(options)) is None:
        names = await _get_alternative_names(server, document, method)
        new_name = (
            await _prompt_for_name(server, method, names)
            if options.get("choose")
            else names[0].text
        )
        if new_name is None:
            return None
        document, method = resolve_in_latest_version(server, document, method)
    edits = create_rename_edits(document.source, method, new_name)
    await apply_workspace_edit(server, document, edits, f"Rename {method.name} to {new_name}")
    return {"name": new_name, "edits": len(edits)}


async def get_rename_options(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return candidate names for a client that delegates the rename to another language server."""
    document, method, options = find_name_target(server, params)
    new_name = _get_new_name(options)
    names = (
        [Suggestion(new_name, 1.0)]
        if new_name
        else await _get_alternative_names(server, document, method)
    )
    document, method = resolve_in_latest_version(server, document, method)
    return {
        "uri": document.uri,
        "version": document.version,
        "name": method.name,
        "position": document.to_position(method.name_start),
        "names": [
            {
                "name": name.text,
                "probability": name.probability,
                "clash": find_name_conflict(document.source.text, method, name.text)
                if method.language == "java"
                else None,
            }
            for name in names
        ],
    }


async def keep_name(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Add the target method to the ignore file, and return the URI of that file."""
    document, method, _ = find_name_target(server, params)
    ignore_file = document.source.add_to_ignore_file(method, server.workspace_folders)
    server.session.invalidate()  # verdicts depend on the ignore file
    schedule_all_diagnostics(server)
    server.refresh_annotations()
    return {"uri": ignore_file.as_uri()}


async def _get_alternative_names(
    server: Server, document: Document, method: Function
) -> list[Suggestion]:
    [name_result] = await server.session.name_cache.get(document.source, [method], Priority.NAMES)
    if name_result.rename_candidates:
        return name_result.rename_candidates
    raise InputError(f"the model has no other name for {method.name}")


def _get_new_name(options: dict[str, Any]) -> str | None:
    if not isinstance(name := options.get("newName"), str | None):
        raise InputError(f"newName must be a string, not {name!r}")
    return name


async def _prompt_for_name(server: Server, method: Function, names: list[Suggestion]) -> str | None:
    choices = {f"{name.text} {format_percent(name.probability)}": name.text for name in names}
    return await server.show_message_request(f"rename {method.name} to", choices)
