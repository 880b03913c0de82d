"""Finds a model by name or directory, and reads its header or its external model config."""

import hashlib
import json
import tomllib
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ..common.errors import InputError
from ..syntax.java.masking import MASK_TOKEN
from .model_server.config import is_server_config, parse_server_settings
from .registry import ARCHITECTURES
from .tokenization.vocabulary import Task

FORMAT = 2
"""Format 2 adds `reads_context` to the settings."""
MODEL_FILE = "model.safetensors"
COMMENTS_FILE = "comments.safetensors"
"""In a format-1 pair, the comment model's settings and its weights as a quantized delta."""
CONFIG_FILE = "namelens.toml"
EXTERNAL_ARCHITECTURE = "external"
BUNDLED_DIRECTORY = Path(__file__).with_name("bundled")

_CONFIG_KEYS = ("command", "placeholder", "version")
_ENTRY_POINT_GROUP = "namelens.models"


@dataclass(frozen=True)
class ModelInfo:
    """A model's header. Reading it loads neither the weights nor torch."""

    name: str
    """An argument for `find_model` that does not depend on the working directory."""
    directory: Path
    architecture: str
    fingerprint: str
    """A hash of the weights and settings. An index records the fingerprint of its model."""
    settings: dict[str, Any]
    delta_path: Path | None = None
    """The file with a quantized delta to add to the weights, if any."""

    @property
    def path(self) -> Path:
        return self.directory / MODEL_FILE

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(self.settings.get("tasks") or ARCHITECTURES[self.architecture].tasks)

    @property
    def reads_context(self) -> bool:
        return self.settings.get("reads_context", False)

    def get_comment_model(self) -> "ModelInfo":
        """Return the info of the comment model: `self`, unless the directory holds a pair."""
        path = self.directory / COMMENTS_FILE
        if not path.exists():
            return self
        header = read_header(path, "restore it, or delete it to use the base weights for comments")
        if header.get("changes") != self.fingerprint:
            raise InputError(
                f"{path}: made for other weights (fingerprint {header.get('changes')}, "
                f"but {MODEL_FILE} has {self.fingerprint}); delete it, or restore that model"
            )
        settings = self.settings | header["settings"] | {"tasks": ["comment"]}
        return replace(self, settings=settings, delta_path=path)


def list_bundled_models() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED_DIRECTORY.glob(f"*/{MODEL_FILE}"))


def list_bundled_name_models() -> list[str]:
    """Return the bundled models that predict names, with the default model first."""
    bundled_names = list_bundled_models()
    return [
        name
        for name, architecture in ARCHITECTURES.items()
        if name in bundled_names and "name" in architecture.tasks
    ]


def find_model(name: str | Path) -> ModelInfo:
    """Return the info of a bundled model, a model directory or an entry point, in that order."""
    is_bundled = name in list_bundled_models()
    directory = BUNDLED_DIRECTORY / name if is_bundled else Path(name).expanduser()
    canonical_name = str(name if is_bundled else directory.absolute())
    if (directory / MODEL_FILE).is_file():
        header = read_header(directory / MODEL_FILE, "reinstall or train the model again")
        fields = (header[key] for key in ("architecture", "fingerprint", "settings"))
        return ModelInfo(canonical_name, directory, *fields)
    if (directory / CONFIG_FILE).is_file():
        settings = _read_external_config(directory / CONFIG_FILE)
    elif settings := _find_entry_point(str(name)):
        from platformdirs import user_data_path

        # An entry point has no model directory, but its index needs one.
        canonical_name, directory = str(name), user_data_path("namelens") / "models" / name
    else:
        bundled_names = ", ".join(list_bundled_models())
        raise InputError(
            f"unknown model '{name}': expected a model directory or one of: {bundled_names}"
        )
    return ModelInfo(
        canonical_name, directory, EXTERNAL_ARCHITECTURE, _hash_settings(settings), settings
    )


def read_header(path: Path, recovery_hint: str) -> dict[str, Any]:
    """Return the JSON header of the safetensors file `path`.

    `recovery_hint` ends the error message if the file is corrupt.
    """
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["namelens"])
        version = header["format"]
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the file is corrupt; {recovery_hint}") from error
    if version not in (1, FORMAT):
        raise InputError(
            f"{path}: format {version} needs a newer namelens; this one reads formats 1 to {FORMAT}"
        )
    return header


def create_header_metadata(**fields: Any) -> dict[str, str]:
    """Return the safetensors metadata for a header with `fields` and the current format."""
    return {"namelens": json.dumps({"format": FORMAT, **fields})}


def _read_external_config(path: Path) -> dict[str, Any]:
    """Return the validated settings in `path`, the `CONFIG_FILE` of an external model."""
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    if is_server_config(settings):
        return parse_server_settings(settings, path)
    if unknown_keys := settings.keys() - _CONFIG_KEYS:
        raise InputError(
            f"{path}: there is no key '{min(unknown_keys)}'; the keys are {', '.join(_CONFIG_KEYS)}"
        )
    command = settings.get("command")
    if not (command and isinstance(command, list) and all(isinstance(arg, str) for arg in command)):
        raise InputError(
            f'{path}: `command` must be a list of strings, such as ["python", "serve.py"], '
            f"not {command!r}"
        )
    if not isinstance(placeholder := settings.setdefault("placeholder", MASK_TOKEN), str):
        raise InputError(f"{path}: `placeholder` must be a string, not {placeholder!r}")
    return settings


def _find_entry_point(name: str) -> dict[str, Any] | None:
    """Return the settings of the external model installed as `name`, or None."""
    for entry in entry_points(group=_ENTRY_POINT_GROUP, name=name):
        return {"entry_point": entry.value, "version": entry.dist.version if entry.dist else ""}
    return None


def _hash_settings(settings: dict[str, Any]) -> str:
    """Return an external model's fingerprint. Its `version` setting identifies its weights."""
    return hashlib.blake2b(repr(sorted(settings.items())).encode(), digest_size=8).hexdigest()
