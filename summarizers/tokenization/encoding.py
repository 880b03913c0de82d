"""A function encoded for a network: one row of token and feature IDs per position."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...syntax.java.lexer import RESERVED
from ...syntax.languages import Language
from .vocabulary import MAX_OOV_TOKENS, UNKNOWN, Vocabulary


class CommentRules(NamedTuple):
    """The decoding constraints that depend on a function's code and its neighbors."""

    banned_words: tuple[str, ...]
    banned_first_words: tuple[str, ...]
    has_alternatives: bool
    """Whether the code has a branch or a null, which can justify an "or" in its result."""
    is_tag: bool
    """Whether the output is a tag description, not a summary."""
    is_imperative: bool


@dataclass(frozen=True, slots=True)
class Encoding:
    data: bytes
    length: int
    """The number of rows, at least 1."""
    is_truncated: bool
    oov_tokens: tuple[str, ...] = ()
    """The out-of-vocabulary words that the decoder can copy."""
    identifiers: tuple[str, ...] = ()
    language: Language = "java"
    comment_rules: CommentRules | None = None
    """Set only for the comments of a model that reads context."""

    @staticmethod
    def from_rows(
        rows: ArrayLike,
        is_truncated: bool,
        oov_tokens: tuple[str, ...] = (),
        identifiers: tuple[str, ...] = (),
        language: Language = "java",
        comment_rules: CommentRules | None = None,
    ) -> "Encoding":
        array = np.asarray(rows, np.int16)
        return Encoding(
            array.tobytes(),
            len(array),
            is_truncated,
            oov_tokens,
            identifiers,
            language,
            comment_rules,
        )

    @property
    def rows(self) -> NDArray[np.int16]:
        return np.frombuffer(self.data, np.int16).reshape(self.length, -1)


class ExtendedVocabulary:
    """Maps one function's words to token IDs, and numbers its out-of-vocabulary words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._ids = vocabulary.ids
        self.oov_tokens: dict[str, int] = {}

    def get_token_id(self, word: str) -> int:
        token_id = self._ids.get(word) or self.oov_tokens.get(word)
        # The constraints identify numbers and keywords by ID, so neither can be copied.
        if (
            token_id is None
            and word.isalpha()
            and word not in RESERVED
            and len(self.oov_tokens) < MAX_OOV_TOKENS
        ):
            token_id = self.oov_tokens[word] = len(self._ids) + len(self.oov_tokens)
        return token_id or UNKNOWN


@lru_cache(maxsize=1 << 14)
def hash_to_bucket(start: int, end: int, *parts: str | None) -> int:
    """Hash `parts` to an ID in `range(start, end)`."""
    return start + zlib.crc32(repr(parts).encode()) % (end - start)
