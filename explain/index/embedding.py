"""Embeds key features by feature hashing: vectors are close if subtokens and node types match."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...syntax.context import ContextItem
from ...syntax.subtokens import split_lowercase
from ..explanation import Feature

DIMENSIONS = 128
_DIMENSIONS_PER_TERM = 4  # Several, so that a single hash collision has little effect.
_MAX_SUBTOKENS = 6
_MAX_FEATURE_CHARACTERS = 200
_LEXICAL_SUFFIXES = ("identifier", "literal", "string", "string_content", "integer", "float")
_COMMON_KINDS = frozenset(
    "void_type integral_type boolean_type public private primitive_type type_qualifier".split()
)


def get_feature_subtokens(feature: Feature | ContextItem) -> list[str]:
    """Return the first subtokens of a key token or a key context item, in lowercase."""
    return split_lowercase(feature.text[:_MAX_FEATURE_CHARACTERS])[:_MAX_SUBTOKENS]


def embed_features(
    features: Iterable[Feature], context: Iterable[ContextItem] = ()
) -> NDArray[np.int8]:
    """Return the vector of an explanation's `features` and `context`; zero if both are empty.

    Only its direction is meaningful. Stored indexes depend on the spelling of the hashed terms.
    """
    weights: Counter[str] = Counter()
    previous_parent = ""
    for feature in features:
        subtokens = get_feature_subtokens(feature)
        is_lexical = feature.kind.endswith(_LEXICAL_SUFFIXES)
        weight = 4 if is_lexical else 1 if feature.kind in _COMMON_KINDS else 2
        weights[f"token {subtokens or feature.text}"] += weight
        weights.update({f"word {subtoken}": weight * is_lexical // 2 for subtoken in subtokens})
        weights[f"node {feature.parent} {feature.kind}"] += 2
        weights[f"order {previous_parent} {feature.parent}"] += 1
        previous_parent = feature.parent
    # A set, so that many neighbors with one name do not outweigh the tokens.
    weights.update({f"word {part}": 2 for item in context for part in get_feature_subtokens(item)})
    vector = np.zeros(DIMENSIONS)
    for term, weight in weights.items():
        indices, signs = _hash_term(term)
        np.add.at(vector, indices, signs * weight)
    return (vector * min(1.0, 127 / (np.abs(vector).max() or 1))).round().astype(np.int8)


@lru_cache(maxsize=1 << 16)
def _hash_term(term: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the dimensions that `term` contributes to, and its sign in each."""
    digest = hashlib.blake2b(term.encode(errors="replace"), digest_size=_DIMENSIONS_PER_TERM)
    values = np.frombuffer(digest.digest(), np.uint8)
    return values.astype(np.int64) % DIMENSIONS, np.where(values < DIMENSIONS, 1, -1)


def normalize_vectors(vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    """Scale each vector to unit length. A zero vector stays zero."""
    floats = vectors.astype(np.float32)
    norms = np.sqrt(np.einsum("...i,...i", floats, floats))
    floats /= np.maximum(norms, 1)[..., None]
    return floats
