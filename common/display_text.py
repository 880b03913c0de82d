"""Formats text and numbers for display."""

import math
import re

_CONTROL_CHARACTERS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def escape_control_characters(text: str) -> str:
    """Escape the control characters in `text`, so that a terminal does not interpret them."""
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match.group())[1:-1], text)


def truncate(text: str, width: int) -> str:
    """Return `text` on one line of at most `width` characters."""
    line = " ".join(escape_control_characters(text.replace("\r", " ")).split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def format_percent(probability: float) -> str:
    """Format `probability`, never as 0% or 100%: no prediction is certain."""
    if math.isnan(probability):
        return "unknown"
    return "<1%" if probability < 0.005 else f"{min(probability, 0.99):.0%}"


def append_percent(text: str, probability: float) -> str:
    """Return `text`, followed by `probability` if that is known."""
    return text if math.isnan(probability) else f"{text} {format_percent(probability)}".lstrip()
