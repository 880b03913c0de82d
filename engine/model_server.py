"""What a front end needs to set up a model server and to obtain the user's consent."""

from dataclasses import dataclass

from platformdirs import user_data_path

from ..common.atomic_write import write_atomically
from ..common.cache_directory import get_cache_directory
from ..summarizers import Suggestion
from ..summarizers.model_server.client import ChatClient
from ..summarizers.model_server.config import (
    ServerConfig,
    create_server_config,
    format_server_config,
    is_server_config,
)
from ..summarizers.model_server.consent import describe_disclosure, needs_consent, record_consent
from ..summarizers.model_server.progress import watch_requests
from ..summarizers.storage import CONFIG_FILE, find_model
from .doc_comments import GeneratedComment

__all__ = [
    "ServerAnswer",
    "ServerConfig",
    "create_server_config",
    "describe_disclosure",
    "find_server_config",
    "list_server_models",
    "needs_consent",
    "record_consent",
    "save_server_config",
    "watch_requests",
]


@dataclass(frozen=True)
class ServerAnswer:
    """A field is None if the reply had nothing usable."""

    name: Suggestion | None
    can_rename: bool
    """Whether `name` differs from the current name, and may replace it."""
    comment: GeneratedComment | None


def find_server_config(model: str) -> ServerConfig | None:
    """Return None if `model` is not a model server. Raise `InputError` if it is invalid."""
    settings = find_model(model).settings
    return ServerConfig.from_settings(settings) if is_server_config(settings) else None


def list_server_models(config: ServerConfig) -> list[str]:
    return ChatClient(config).list_models()


def save_server_config(config: ServerConfig) -> str:
    """Return a model directory for `config` in the user's data directory. It keeps user edits."""
    text = format_server_config(config)
    digest = get_cache_directory("servers", text).name
    directory_name = "".join(
        character if character.isalnum() or character in ".-" else "-" for character in config.model
    )
    directory = user_data_path("namelens") / "servers" / digest / directory_name[-60:].strip(".")
    if not (directory / CONFIG_FILE).exists():
        write_atomically(directory / CONFIG_FILE, text.encode())
    return str(directory)
