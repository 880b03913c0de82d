"""Input size limits that bound time and memory. Real projects stay below them."""

from collections.abc import Iterable
from itertools import accumulate

from ..common.encoding import FILE_TOO_LONG_MESSAGE, MAX_FILE_CHARACTERS
from ..common.errors import InputError
from .languages import Language
from .support import get_support

MAX_BRACKET_DEPTH = 2500
MAX_DECLARATION_DEPTH = 32
MAX_EXPLAINED_CHARACTERS = 200_000
MAX_EXPLAINED_DEPTH = 6000

_DEPTH_DELTAS = dict.fromkeys("({[", 1) | dict.fromkeys(")}]", -1) | {"": 0}


def check_file_limits(text: str, language: Language = "java") -> None:
    if len(text) > MAX_FILE_CHARACTERS:
        raise InputError(FILE_TOO_LONG_MESSAGE)
    if sum(map(text.count, "({[")) <= MAX_BRACKET_DEPTH:
        return
    brackets = get_support(language).bracket_pattern.findall(text)
    if max(accumulate(map(_DEPTH_DELTAS.__getitem__, brackets))) > MAX_BRACKET_DEPTH:
        raise InputError(f"brackets nest more than {MAX_BRACKET_DEPTH:,} levels deep")


def check_declaration_depth(spans: Iterable[tuple[int, int]]) -> None:
    """Raise `InputError` if `spans`, in source order, nest deeper than `MAX_DECLARATION_DEPTH`.

    Each declaration stores a copy of its text, so memory grows with the depth.
    """
    enclosing_ends: list[int] = []
    for start, end in spans:
        enclosing_ends = [
            *(enclosing_end for enclosing_end in enclosing_ends if enclosing_end > start),
            end,
        ]
        if len(enclosing_ends) > MAX_DECLARATION_DEPTH:
            raise InputError(f"declarations nest more than {MAX_DECLARATION_DEPTH} levels deep")
