"""Suggests method names and doc comments, and explains each prediction.

This file is installed as `namelens/__init__.py`. Every worker process imports it, so it imports
its exports on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engine.api import read_methods
    from .syntax.context import MethodInput

__all__ = ["MethodInput", "read_methods"]

_MODULES_BY_EXPORT = {"MethodInput": ".syntax.context", "read_methods": ".engine.api"}


def __getattr__(name: str) -> object:
    if name not in _MODULES_BY_EXPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES_BY_EXPORT[name], __name__), name)
