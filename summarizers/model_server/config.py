"""The settings of a model server, as its `namelens.toml` gives them."""

import ipaddress
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...common.errors import InputError

_MAX_CONCURRENCY = 64
_MAX_TIMEOUT_SECONDS = 86_400
_URL_EXAMPLE = "http://localhost:11434/v1"


@dataclass(frozen=True)
class ServerConfig:
    """Each field is a key of `namelens.toml`."""

    url: str
    model: str
    api_key_env: str | None = None
    timeout: float = 60
    """Seconds for one request, including its retries."""
    concurrency: int = 4
    max_tokens: int = 256
    version: str = ""

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "ServerConfig":
        """`settings` is a result of `parse_server_settings`."""
        return cls(**{field.name: settings[field.name] for field in fields(cls)})

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        with suppress(ValueError):
            return ipaddress.ip_address(host).is_loopback
        return host == "localhost"


def is_server_config(settings: Mapping[str, Any]) -> bool:
    return "url" in settings or "model" in settings


def parse_server_settings(settings: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Return the `ModelInfo.settings` for the `settings` in the file `path`."""
    try:
        config = create_server_config(settings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return asdict(config) | {"tasks": ["name", "comment"], "reads_context": True}


def create_server_config(settings: Mapping[str, Any]) -> ServerConfig:
    """Validate `settings`. No message quotes `url` or `api_key_env`, which could hold a key."""
    keys = [field.name for field in fields(ServerConfig)]
    if unknown_keys := settings.keys() - keys:
        raise InputError(
            f"a model server has no key '{min(unknown_keys)}'; its keys are {', '.join(keys)}"
        )
    config = ServerConfig(**{"model": "", **settings, "url": _normalize_url(settings.get("url"))})
    if not (isinstance(config.model, str) and config.model.isprintable() and config.model):
        raise InputError(f"`model` must be the server's name for a model, not {config.model!r}")
    if (variable := config.api_key_env) is not None and not (
        isinstance(variable, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", variable)
    ):
        raise InputError("`api_key_env` must be the name of an environment variable, not the key")
    if type(config.timeout) not in (int, float) or not 0 < config.timeout <= _MAX_TIMEOUT_SECONDS:
        raise InputError(
            f"`timeout` must be above 0 and at most {_MAX_TIMEOUT_SECONDS} seconds, "
            f"not {config.timeout!r}"
        )
    if type(config.concurrency) is not int or not 1 <= config.concurrency <= _MAX_CONCURRENCY:
        raise InputError(
            f"`concurrency` must be an integer from 1 to {_MAX_CONCURRENCY}, "
            f"not {config.concurrency!r}"
        )
    if type(config.max_tokens) is not int or config.max_tokens < 1:
        raise InputError(f"`max_tokens` must be a positive integer, not {config.max_tokens!r}")
    return config


def format_server_config(config: ServerConfig) -> str:
    """Return a `namelens.toml` with the address, the model and the key variable of `config`."""
    values = {"url": config.url, "model": config.model, "api_key_env": config.api_key_env}
    # A JSON string of printable characters is a TOML string.
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in values.items()
        if value
    )


def _normalize_url(url: object) -> str:
    """Return `url` without a final slash. Without a path, it gets `/v1`."""
    with suppress(ValueError):
        if isinstance(url, str) and re.fullmatch(r"(?i)https?://[!-~]+", url := url.strip()):
            parts = urlsplit(url)
            if "@" in parts.netloc or parts.query or parts.fragment:
                raise InputError(
                    "`url` must have no credentials, query or fragment; "
                    "name the key's environment variable in `api_key_env`"
                )
            if parts.hostname and parts.port != 0 and "\\" not in url:
                return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/') or '/v1'}"
    raise InputError(f"`url` must be an http or https address, such as {_URL_EXAMPLE}")
