"""User settings, from `initializationOptions` or the `namelens` configuration section."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any


@dataclass(frozen=True)
class Settings:
    """The public key of each setting is its field name in camelCase."""

    enabled: bool = True
    model: str = "default"
    threshold: float = 0.2
    """Code lenses and inlay hints hide suggestions with a lower probability."""
    quiet: bool = False
    """Annotate only the methods whose verdict is `rename`."""
    name_lens: bool = True
    comment_lens: bool = True
    explain_lens: bool = True
    why_lens: bool = False
    """Show the training methods from a separate lens, instead of from the explain lens."""
    workspace: bool = True
    """Index the methods in the workspace folders, and use them for predictions."""
    misleading_names: bool = True
    completions: bool = True
    inlay_hints: str = "auto"
    clones: tuple[str, ...] = ()
    """Directories that contain clones of training projects."""


_FIELD_NAMES_BY_KEY = {
    re.sub("_(.)", lambda match: match.group(1).upper(), field.name): field.name
    for field in fields(Settings)
}


def merge_settings(settings: Settings, raw_settings: object) -> tuple[Settings, list[str]]:
    """Return `settings` updated with the valid `raw_settings`, and an error per invalid value."""
    if not isinstance(raw_settings, dict):
        if raw_settings in (None, []):  # Lua clients encode an empty table as []
            return settings, []
        return settings, [f"the settings must be an object, not {raw_settings!r}"]
    errors: list[str] = []
    for key, value in raw_settings.items():
        field_name = _FIELD_NAMES_BY_KEY.get(key)
        if field_name is None or value is None:
            continue
        is_valid, expected = _validate_setting(field_name, value)
        if is_valid:
            field_value = tuple(value) if isinstance(value, list) else value
            settings = replace(settings, **{field_name: field_value})
        else:
            errors.append(f"the setting {key} must be {expected}, not {value!r}")
    return settings, errors


def _validate_setting(field_name: str, value: Any) -> tuple[bool, str]:
    """Return whether `value` is valid for the field, and a description of the valid values."""
    match field_name:
        case "model":
            return isinstance(value, str) and value != "", "a name or a directory"
        case "threshold":
            return type(value) in (int, float) and 0 <= value <= 1, "from 0 to 1"
        case "inlay_hints":
            return value in ("auto", "on", "off"), "auto, on or off"
        case "clones":
            is_valid = isinstance(value, list) and all(isinstance(path, str) for path in value)
            return is_valid, "a list of directories"
        case _:
            return isinstance(value, bool), "true or false"
