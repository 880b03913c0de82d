"""The commands for a model server: ask, listServerModels and addModelServer."""

import asyncio
from dataclasses import replace
from typing import Any

from lsprotocol import types as lsp

from ...common.display_text import append_percent, truncate
from ...common.errors import InputError
from ...common.probability import get_known_probability
from ...engine.comment_preview import CommentPreview, create_previews
from ...engine.model_server import (
    ServerAnswer,
    ServerConfig,
    create_server_config,
    list_server_models,
    save_server_config,
)
from ...syntax.functions import Function
from ...syntax.positions import Span
from ..consent import require_consent, require_model_server
from ..documents import Document
from ..progress import report_progress
from ..state import Server
from . import arguments
from .explain import explain_prediction
from .rename import rename_method
from .workspace_edit import apply_workspace_edit

_MAX_LABEL_LENGTH = 40
_LIST_TIMEOUT_SECONDS = 15


async def ask_model_server(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the model server's name and doc comment for the target function."""
    document, function, _ = arguments.find_target(server, params.arguments or [])
    directory, config = await require_model_server(server)
    label = truncate(config.model, _MAX_LABEL_LENGTH)
    async with report_progress(server, f"Asking {label}", params.work_done_token):
        answer = await server.session.ask(document.source, function, directory)
    if answer.name is None and answer.comment is None:
        raise InputError(f"the replies of {label} contain no name and no comment")
    document, function = arguments.resolve_in_latest_version(server, document, function)
    if not server.has_custom_ui:
        server.spawn_task(_offer_actions(server, document, function, label, answer))
    name, comment = answer.name, answer.comment
    preview = _preview_comment(document, function, answer)
    return {
        "uri": document.uri,
        "version": document.version,
        "name": function.name,
        "model": config.model,
        "prediction": name
        and {
            "name": name.text,
            "probability": get_known_probability(name.probability),
            "canRename": answer.can_rename,
        },
        "comment": comment
        and {
            "summary": comment.comment.summary,
            "probability": get_known_probability(comment.probability),
            "text": preview and preview.text,
            "edit": preview and _create_text_edit(document, preview),
        },
    }


async def list_models(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return the names of the models at an address."""
    config = replace(_parse_config(params, model="any"), timeout=_LIST_TIMEOUT_SECONDS)
    await require_consent(server, config)
    if not (models := await asyncio.to_thread(list_server_models, config)):
        raise InputError(f"the model server at {config.url} lists no models")
    return {"url": config.url, "models": models}


async def add_model_server(server: Server, params: lsp.ExecuteCommandParams) -> dict[str, Any]:
    """Return a model directory for the `model` setting."""
    return {"directory": save_server_config(_parse_config(params))}


def _parse_config(params: lsp.ExecuteCommandParams, model: str | None = None) -> ServerConfig:
    match params.arguments:
        case [{"url": url} as options]:
            settings = {"url": url, "model": model or options.get("model")}
            return create_server_config(settings | {"api_key_env": options.get("apiKeyEnv")})
        case _:
            raise InputError("the command takes one argument, with a url")


def _preview_comment(
    document: Document, function: Function, answer: ServerAnswer
) -> CommentPreview | None:
    comments = [answer.comment._replace(function=function)] if answer.comment else []
    return next(iter(create_previews(document.source, comments)), None)


def _create_text_edit(document: Document, preview: CommentPreview) -> lsp.TextEdit:
    start, end, text = preview.edit
    return lsp.TextEdit(range=document.to_range(Span(start, end)), new_text=text)


async def _offer_actions(
    server: Server, document: Document, function: Function, label: str, answer: ServerAnswer
) -> None:
    """Show `answer` in a client without a custom UI, and run the action that the user selects."""
    parts: list[str] = []
    choices: dict[str, str] = {}
    if name := answer.name:
        parts.append(f"{append_percent(name.text, name.probability)}.")
        if answer.can_rename and function.language == "java" and server.can_apply_edits:
            choices[f"Rename to {name.text}"] = arguments.RENAME
        choices["Explain the name"] = arguments.EXPLAIN
    if answer.comment:
        parts.append(answer.comment.comment.summary)
        if server.can_apply_edits and _preview_comment(document, function, answer):
            choices["Insert doc comment"] = arguments.INSERT_COMMENT
    command = await server.show_message_request(f"{label}: {' '.join(parts)}", choices)
    if command is None:
        return
    try:
        document, function = arguments.resolve_in_latest_version(server, document, function)
        target = arguments.create_command_argument(document, function)
        if command == arguments.RENAME and name:
            params = lsp.ExecuteCommandParams(
                command=command, arguments=[target | {"newName": name.text}]
            )
            await rename_method(server, params)
        elif command == arguments.EXPLAIN:
            params = lsp.ExecuteCommandParams(
                command=command, arguments=[target | {"modelServer": True}]
            )
            await explain_prediction(server, params)
        elif preview := _preview_comment(document, function, answer):
            await apply_workspace_edit(server, document, [preview.edit], "Insert doc comment")
    except InputError as error:  # `spawn_task` would show a repeated error only once
        server.show_message(str(error), lsp.MessageType.Error)
