"""Records the remote addresses that the user allows. A loopback address needs no consent."""

from pathlib import Path

from ...common.atomic_write import write_atomically
from ...common.cache_directory import get_cache_directory
from .config import ServerConfig


def needs_consent(config: ServerConfig) -> bool:
    return not config.is_loopback and not _get_record_path(config).is_file()


def record_consent(config: ServerConfig) -> None:
    write_atomically(_get_record_path(config), f"{config.url}\n".encode())


def describe_disclosure(config: ServerConfig) -> str:
    """Return what is sent and where, as the object of "send"."""
    key = f" and the key in ${config.api_key_env}" if config.api_key_env else ""
    warning = ", without encryption" if config.url.startswith("http:") else ""
    return f"your code{key} to {config.url}{warning}"


def _get_record_path(config: ServerConfig) -> Path:
    """Consent is for one address and key variable. No workspace file can give it."""
    return get_cache_directory("allowed-servers", f"{config.url} {config.api_key_env}") / "url"
