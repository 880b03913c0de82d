"""The commands namelens.why and namelens.openExample: similar workspace and training methods."""

import asyncio
import uuid
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from ...common.errors import InputError
from ...engine.example_loader import LoadedExample, load_example
from ...engine.highlighting import build_excerpt
from ...engine.results import MATCH_DESCRIPTIONS, Example
from ...engine.workers.example_service import example_to_json
from ..documents import Document
from ..features.diagnostics import create_feature_hints, send_diagnostics
from ..state import Server
from .explain import excerpt_to_json, explain_target, format_summary_message

_EXAMPLE_CACHE_SIZE = 500


async def find_examples(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the target's explanation and its examples, each with an ID for `open_example`.

    A model without an index still gets its explanation, with a note in place of training methods.
    """
    _, file_explanation, result, response = await explain_target(server, params, with_examples=True)
    examples = result.examples
    notes = [f"No training methods: {result.index_error}"] if result.index_error else []
    new_examples = {uuid.uuid4().hex: example for example in examples}
    recent_examples = dict([*server.examples_by_id.items()][-_EXAMPLE_CACHE_SIZE:])
    server.examples_by_id = recent_examples | new_examples
    if not server.has_custom_ui:
        message = format_summary_message(file_explanation)
        if examples:
            server.spawn_task(_prompt_for_example(server, message, examples))
        else:
            reason = notes[0] if notes else "No training method has similar key features"
            server.show_message(f"{message} {reason}. Hover for more.")
    return response | {
        "notes": file_explanation.notes + notes,
        "examples": [
            example_to_json(example) | {"id": example_id}
            for example_id, example in new_examples.items()
        ],
    }


async def open_example(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the location and excerpt of an example, downloading its file if necessary."""
    match params.arguments:
        case [{"id": str(example_id)}] if example_id in server.examples_by_id:
            document, loaded = await _load_example(server, server.examples_by_id[example_id])
        case _:
            raise InputError("unknown or expired example ID; explain the method again")
    excerpt = build_excerpt(loaded.source.lines, loaded.method, loaded.features)
    name_range = document.get_name_range(loaded.method)
    return {"uri": document.uri, "range": name_range, "excerpt": excerpt_to_json(excerpt)}


async def _load_example(server: Server, example: Example) -> tuple[Document, LoadedExample]:
    clones = [Path(directory).expanduser() for directory in server.settings.clones]
    loaded = await asyncio.to_thread(load_example, example, clones)
    uri = loaded.source.path.absolute().as_uri()
    return Document(uri, 0, loaded.source, server.encoding), loaded


async def _prompt_for_example(server: Server, summary: str, examples: list[Example]) -> None:
    """Let the user select one of the `examples` and show its file, using only standard LSP."""
    choices = {
        f"{rank}. {_format_choice(example)}": example
        for rank, example in enumerate(examples, start=1)
    }
    prompt = f"{summary} Open a similar method? A training method may be downloaded."
    try:
        example = await server.show_message_request(prompt, choices)
    except JsonRpcException:  # Helix does not implement window/showMessageRequest.
        server.show_message(f"{summary} Hover for more.")
        return
    if example is None:
        return
    try:
        document, loaded = await _load_example(server, example)
    except InputError as error:
        server.show_message(str(error), lsp.MessageType.Error)
        return
    name, name_range = loaded.method.name, document.get_name_range(loaded.method)
    if not await _show_document(server, document.uri, name_range):
        path = loaded.source.path.absolute()
        server.show_message(f"{name} is at {path}:{name_range.start.line + 1}")
    if example.match != "workspace":
        hints = create_feature_hints(document, loaded.features, name)
        send_diagnostics(server, document.uri, hints)


async def _show_document(server: Server, uri: str, selection: lsp.Range) -> bool:
    """Return whether the client has shown the document."""
    # Helix implements window/showDocument without declaring the capability.
    if not server.supports("window.show_document.support") and server.client_name != "helix":
        return False
    params = lsp.ShowDocumentParams(uri=uri, take_focus=True, selection=selection)
    try:
        return (await server.window_show_document_async(params)).success
    except JsonRpcException:
        return False


def _format_choice(example: Example) -> str:
    location = (
        f"{Path(example.path).name}:{example.line}"
        if example.match == "workspace"
        else example.origin.repository
    )
    match = MATCH_DESCRIPTIONS[example.match]
    return f"{example.name}, {location} ({match}, {example.similarity:.2f})"
