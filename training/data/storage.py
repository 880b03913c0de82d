"""The files of a tokenized dataset directory: shards and metadata."""

import json
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...syntax.languages import LANGUAGES, Language

METADATA_FILE = "prepared.json"
"""Written last, so its presence marks the dataset as complete."""

_METADATA_KEYS = ("architecture", "tasks", "trained_on", "vocabulary")

NAME_KIND, TAG_KIND = 0, 1 + len(LANGUAGES)
"""Kinds of example in a shard. Those in between are the results of `get_summary_kind`."""


def get_summary_kind(language: Language) -> int:
    return 1 + LANGUAGES.index(language)


def find_shards(dataset_directory: Path, split: str) -> list[Path]:
    """Return the shard files of `split`, sorted by name."""
    return sorted(dataset_directory.glob(f"{split}-*.safetensors"))


def read_metadata(dataset_directory: Path) -> dict[str, Any]:
    """Return `_METADATA_KEYS` and `reads_context`. Raises `InputError` if one is missing."""
    path = dataset_directory / METADATA_FILE
    if not find_shards(dataset_directory, "train") or not path.exists():
        raise InputError(f"{dataset_directory} contains no training examples")
    try:
        metadata = json.loads(path.read_bytes())
        required = {key: metadata[key] for key in _METADATA_KEYS}
        return required | {"reads_context": metadata.get("reads_context", False)}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: expected a JSON object with {', '.join(_METADATA_KEYS)}; "
            f"delete {dataset_directory} and run `namelens prepare` again"
        ) from error
