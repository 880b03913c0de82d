"""Arguments and results of index queries. They cross processes, so nothing here loads FAISS."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from ...syntax.functions import Function

OpenFileHashes = Mapping[str, frozenset[int]]
"""By resolved path, the content hashes of the methods that a queried or unsaved file has now.

An indexed method of such a file that has another hash is stale, and no query returns it: it may be
the queried method itself, before it was renamed, edited or moved.
"""


def hash_method(method: Function) -> int:
    """Return a checksum of the method's class name and text that ignores whitespace changes."""
    text = " ".join([method.class_name, *method.text.split()])
    return zlib.crc32(text.encode(errors="replace"))


class SimilarMethod(NamedTuple):
    """An indexed method whose code resembles the query's, for the reranker."""

    name: str
    path: str
    line: int
    similarity: float
    """The TF-IDF cosine similarity to the query."""
    has_same_signature: bool
    is_sibling: bool
    """Whether it is in the query's class."""
    shares_supertype: bool
    """Whether the two classes share a direct supertype, or one extends the other."""
    tokens: str
    """As `MethodProfile.tokens`."""
    rewritten_name: str | None
    """Its name with the query's identifiers substituted for its own, if that gives a new name."""
