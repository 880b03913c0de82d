"""The progress callback of long-running jobs."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Receives the stage description, the completed amount and the total amount."""


def ignore_progress(stage: str, completed: float, total: float) -> None:
    """The default `Progress` callback."""
