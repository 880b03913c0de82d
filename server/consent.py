"""Asks the user before anything is sent to a remote model server."""

from ..common.errors import InputError, ModelServerError
from ..engine.model_server import (
    ServerConfig,
    describe_disclosure,
    find_server_config,
    needs_consent,
    record_consent,
)
from .state import Server


async def require_model_server(server: Server) -> tuple[str, ServerConfig]:
    """Return the directory and the current settings of the model server, after consent."""
    directory = server.settings.model
    if (config := find_server_config(directory)) is None:
        raise InputError("the model setting is not a model server; select one first")
    await require_consent(server, config)
    return directory, config


async def require_consent(server: Server, config: ServerConfig) -> None:
    if not needs_consent(config):
        return
    prompt = f"send {describe_disclosure(config)}?"
    if not await server.show_message_request(prompt, {"Cancel": False, "Allow": True}):
        raise ModelServerError(f"nothing was sent to {config.url}, because it was not allowed")
    record_consent(config)
