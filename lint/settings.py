"""The project file that switches rules on and off, for the editor and the command line."""

import tomllib
from pathlib import Path

from ..common.encoding import read_source
from ..common.errors import InputError
from ..common.file_dependencies import is_file
from .findings import RULES, RuleId

SETTINGS_FILE_NAME = ".namelens.toml"


def get_enabled_rules(path: Path) -> frozenset[RuleId]:
    """Return the rules for the source file `path`. A nearer settings file overrides another."""
    switches: dict[str, bool] = {}
    for directory in reversed(path.resolve().parents):
        if is_file(file := directory / SETTINGS_FILE_NAME):
            switches |= _read_switches(file)
    return frozenset(name for name, rule in RULES.items() if switches.get(name, rule.is_default))


def _read_switches(file: Path) -> dict[str, bool]:
    try:
        settings = tomllib.loads(read_source(file).text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: {error}") from error
    switches = settings.pop("rules", {})
    if settings or not isinstance(switches, dict):
        key = next(iter(settings), "rules")
        raise InputError(f"{file}: unexpected key '{key}'; the file has one table, [rules]")
    for name, value in switches.items():
        if name not in RULES:
            raise InputError(f"{file}: unknown rule '{name}'; the rules are {', '.join(RULES)}")
        if not isinstance(value, bool):
            raise InputError(f"{file}: {name} is {value!r}, but must be true or false")
    return switches
